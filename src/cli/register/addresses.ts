/** Where GitHub's pages are, and where GitHub can reach this server. */

import { BlockList, isIP } from "node:net";

export const WEBHOOK_PATH = "/api/github/webhooks";

const LOCAL_NAME = /^[^.]+$|\.(?:localhost|local|internal)$/;
const HOSTED_BY_GITHUB = /^https:\/\/(?:github\.com|[^.]+\.ghe\.com)$/;

const PRIVATE_ADDRESSES = new BlockList();
for (const range of "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 ::/127 fc00::/7 fe80::/10".split(
  " ",
)) {
  const [address = "", prefix] = range.split("/");
  PRIVATE_ADDRESSES.addSubnet(address, Number(prefix), familyOf(address));
}

/** The API is on a host of its own at GitHub, and under a path of the same host on Enterprise Server. */
export function webOrigin(apiUrl = "https://api.github.com"): string {
  const { origin } = new URL(apiUrl);
  const withoutApi = origin.replace("//api.", "//");
  return HOSTED_BY_GITHUB.test(withoutApi) ? withoutApi : origin;
}

/** The settings of the person who is signed in, or of an organization. */
export function settingsUrl(github: string, organization: string | null): string {
  return `${github}${organization ? `/organizations/${encodeURIComponent(organization)}` : ""}/settings`;
}

/** Reads the server's address as people write it: with or without the scheme, or the webhook's path. */
export function readPublicUrl(text: string, github: string): { url: string } | { problem: string } {
  if (text.trim() === "") return { problem: "is needed, since GitHub sends its webhooks there." };
  const written = /^\w+:\/\//.test(text.trim()) ? text.trim() : `https://${text.trim()}`;
  const url = URL.canParse(written) ? new URL(written) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    return {
      problem: "must be a web address with no password or query, such as https://slicewise.example.com.",
    };
  }
  // A GitHub of your own may well share a network with the server.
  if (HOSTED_BY_GITHUB.test(github) && isPrivate(url.hostname)) {
    return {
      problem: `names ${url.hostname}, which GitHub cannot reach. Give the address of a proxy or tunnel in front of this server, or start it as \`slicewise serve --poll\`, which needs none.`,
    };
  }
  const base = url.href.replace(/\/+$/, "");
  return { url: base.endsWith(WEBHOOK_PATH) ? base.slice(0, -WEBHOOK_PATH.length) : base };
}

function isPrivate(hostname: string): boolean {
  const address = hostname.replace(/^\[|\]$/g, "");
  return isIP(address) ? PRIVATE_ADDRESSES.check(address, familyOf(address)) : LOCAL_NAME.test(hostname);
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}
