/** Where repositories are fetched from, and which token goes there. */

import { SUBMODULE_TOKEN } from "../isolation/environment.ts";
import { type Job, NeedsPerson } from "../support/job.ts";

export interface Remote {
  /** The URL holds no credential, so a workspace may keep it. */
  readonly url: string;
  /** A token is given only for a repository on the GitHub server. */
  readonly token?: string;
  /** What a person should do if the server refuses. */
  readonly ifRefused: string;
}

/** Any other protocol would read the runner's files, use its SSH keys or start a program. */
export const PROTOCOLS = ["https", "http", "git"];

export function ownRemote(job: Job): Remote {
  return {
    url: `${job.serverUrl}/${job.repository}.git`,
    token: job.token,
    ifRefused: "Check that the job has the permission `contents: read`.",
  };
}

/** `written` is the URL in the .gitmodules of `parent`. */
export function submoduleRemote(job: Job, parent: Remote, path: string, written: string): Remote {
  const server = new URL(job.serverUrl);
  const url = parseUrl(written, parent.url);
  if (url && isOn(server, url)) return remoteOnServer(job, server.origin + url.pathname.replace(/\/$/, ""));
  if (url && PROTOCOLS.includes(url.protocol.slice(0, -1))) {
    const ifRefused = `Slicewise sends a token only to ${server.host}, so a submodule elsewhere must be public.`;
    return { url: url.href, ifRefused };
  }
  throw new NeedsPerson(
    `The submodule ${JSON.stringify(path)} has the URL ${JSON.stringify(written)}, which a job cannot fetch. In .gitmodules, give it an https URL or one that starts with ../, or turn \`checkout.submodules\` off.`,
  );
}

function remoteOnServer(job: Job, url: string): Remote {
  const own = ownRemote(job);
  if ([url, `${url}.git`].includes(own.url)) return own;
  const token = job.env[SUBMODULE_TOKEN]?.trim();
  const ifRefused = token
    ? `Check that the secret ${SUBMODULE_TOKEN} has not expired, and can read that repository's contents.`
    : `A job's own token reads no other private repository. Save a token that can read its contents as the secret ${SUBMODULE_TOKEN}, and pass it to the Action in both jobs of the workflow.`;
  return { url, token: token || job.token, ifRefused };
}

function parseUrl(written: string, parentUrl: string): URL | null {
  // git takes the parent for a folder, so `../lib` is its sibling.
  const base = /^\.\.?\//.test(written) ? `${parentUrl}/` : undefined;
  const text = written.replace(/^([\w.-]+@[\w.-]+):\/?/, "ssh://$1/");
  return URL.canParse(text, base) ? new URL(text, base) : null;
}

/** SSH and git's own protocol use other ports than the web, so for them only the host's name is compared. */
function isOn(server: URL, url: URL): boolean {
  if (/^https?:$/.test(url.protocol)) return url.host === server.host;
  return /^(ssh|git|git\+ssh):$/.test(url.protocol) && url.hostname.toLowerCase() === server.hostname;
}
