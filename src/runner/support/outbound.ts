/**
 * The runner's connections to the outside, through the machine's proxy if it has one. Node's `fetch` will not
 * do: it ignores that proxy unless the process started with a switch, and gives up after 300 silent seconds.
 * Nor will a proxy agent, which passes the proxy's refusal off as the host's, and gives the filter no bare tunnel.
 */

import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { BlockList, connect, isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { connect as connectTls } from "node:tls";
import { NeedsPerson, RunnerError, type Variables } from "./job.ts";

const TUNNEL_TIMEOUT_MS = 30_000;
/** A model may think for longer than a firewall keeps a silent connection. */
const KEEP_ALIVE_MS = 60_000;
const LOOPBACK = ["localhost", "127.0.0.0/8", "::1"];
const WITHOUT_BODY = [204, 205, 304];

export interface Outgoing {
  readonly method: "GET" | "POST";
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Buffer | string | undefined;
  readonly signal: AbortSignal;
}

/** Makes one request. It follows no redirect, and waits for as long as the signal allows. */
export async function send(url: URL, outgoing: Outgoing, env: Variables): Promise<Response> {
  const { method, body, signal } = outgoing;
  const proxy = proxyFor(url, env);
  // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded without one.
  const forwarder = url.protocol === "http:" ? proxy : null;
  const tunnelled = proxy && !forwarder ? await tunnel(proxy, hostOf(url), portOf(url), signal) : undefined;
  const sent = request({
    method,
    signal,
    path: (forwarder ? url.origin : "") + url.pathname + url.search,
    headers: {
      ...outgoing.headers,
      ...(forwarder && signInToProxy(forwarder)),
      host: url.host,
      "accept-encoding": "identity",
    },
    createConnection: () => open(forwarder ?? url, tunnelled),
  });
  // An error that comes after the headers also ends the body, whose reader hears of it.
  sent.on("error", () => {}).end(body);

  const [reply] = (await once(sent, "response").catch((cause: unknown) => {
    if (proxy || !settingFor(url, env)) throw cause;
    // The value is not quoted, since it may hold a password.
    const advice = `${variableFor(url)} is not an http or https URL, so ${url.host} was tried directly`;
    throw new RunnerError(advice, { cause });
  })) as [IncomingMessage];
  const status = reply.statusCode ?? 0;
  if (forwarder && status === 407) {
    sent.destroy();
    throw refusedBy(forwarder, url.host, status);
  }
  const headers = Object.entries(reply.headers).map(([name, value]) => [name, String(value)]);
  if (WITHOUT_BODY.includes(status)) reply.resume();
  return new Response(WITHOUT_BODY.includes(status) ? null : reply, { status, headers });
}

/**
 * Returns null if the target is reached directly. So it is past a proxy of another kind, such as SOCKS, which a
 * runner may have only for git and its package managers.
 */
export function proxyFor(target: URL, env: Variables): URL | null {
  const given = settingFor(target, env);
  const proxy = given ? URL.parse(given.includes("://") ? given : `http://${given}`) : null;
  return proxy && /^https?:$/.test(proxy.protocol) ? proxy : null;
}

/** Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY in either case, as git does. */
function settingFor(target: URL, env: Variables): string | undefined {
  const direct = [...LOOPBACK, ...`${env.no_proxy ?? ""},${env.NO_PROXY ?? ""}`.split(/[,\s]+/)];
  if (direct.some((entry) => covers(entry.toLowerCase(), target))) return undefined;
  const name = variableFor(target);
  return env[name.toLowerCase()]?.trim() || env[name]?.trim();
}

function variableFor({ protocol }: URL): string {
  return protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
}

/** An entry is `*`, a range of addresses, or a host with an optional port. A name covers its subdomains. */
function covers(entry: string, target: URL): boolean {
  const host = hostOf(target);
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (bits) {
    const family = isIP(host) === 6 ? "ipv6" : "ipv4";
    if (!isIP(host) || isIP(host) !== isIP(network) || Number(bits) > (family === "ipv6" ? 128 : 32))
      return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const name = entry.replace(/^\*?\./, "");
  const spellings = [host, target.hostname, `${target.hostname}:${portOf(target)}`];
  return entry === "*" || (name !== "" && spellings.some((one) => `.${one}`.endsWith(`.${name}`)));
}

/** Asks the proxy for a connection to the host, whose name the proxy resolves. */
export async function tunnel(proxy: URL, host: string, port: number, signal?: AbortSignal): Promise<Socket> {
  const path = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const asked = request({
    method: "CONNECT",
    path,
    headers: { host: path, ...signInToProxy(proxy) },
    signal,
    createConnection: () => open(proxy),
  });
  const timer = setTimeout(() => asked.destroy(new Error("It did not answer in time.")), TUNNEL_TIMEOUT_MS);
  try {
    const [{ statusCode }, socket, head] = (await once(asked.end(), "connect")) as [
      IncomingMessage,
      Socket,
      Buffer,
    ];
    if (statusCode === 200) {
      if (head.length > 0) socket.unshift(head);
      return socket;
    }
    socket.destroy();
    if (statusCode === 403 || statusCode === 407) throw refusedBy(proxy, path, statusCode);
    throw new Error(`It answered ${statusCode}.`);
  } catch (cause) {
    if (cause instanceof NeedsPerson) throw cause;
    throw new RunnerError(`The proxy ${proxy.host} gave no connection to ${path}`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

function refusedBy(proxy: URL, target: string, status: number): NeedsPerson {
  const fix = status === 407 ? "Put its user and password in its URL" : "Have it allow that host";
  return new NeedsPerson(
    `The proxy ${proxy.host} refused a connection to ${target} (${status}). ${fix}, or add the host to NO_PROXY.`,
  );
}

/** Connects to the URL's host, or over a tunnel to it, with TLS if the URL asks for that. */
export function open(url: URL, tunnelled?: Socket): Socket {
  const host = hostOf(url);
  const socket = tunnelled ?? connect(portOf(url), host);
  socket.setKeepAlive(true, KEEP_ALIVE_MS);
  return url.protocol === "https:"
    ? connectTls({ socket, host, servername: isIP(host) ? "" : host })
    : socket;
}

/** The header that signs in to a proxy whose URL holds a password. */
export function signInToProxy({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return {
    "proxy-authorization": `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString("base64")}`,
  };
}

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : 80);
}
