/** How a ticket names the hosts that its code may reach, and how a result tells which it asked for. */

import { z } from "zod";

/** A host with no port stands for these two. */
const WEB_PORTS = [80, 443];
const MAX_PORT = 65_535;
/** Only root may listen below this port, and the runner's own ports are opened anew inside the sandbox. */
export const FIRST_FREE_PORT = 1024;

const LABEL = "[a-z0-9_][a-z0-9_-]{0,62}";
const FORM = new RegExp(`^(\\*\\.)?(${LABEL}(?:\\.${LABEL})*|\\[[0-9a-f:]+\\])(?::([1-9]\\d*))?$`);
const MAX_ENTRY_LENGTH = 260;

/** A result lists at most this many refusals, and this many hosts of each other kind. */
export const MAX_REFUSALS = 20;
export const MAX_LEARNED_HOSTS = 200;
export const MAX_ASKER_LENGTH = 200;

/** Where a connection goes. `host` is as a URL has it: in lower case, and an IPv6 address in brackets. */
export interface Destination {
  readonly host: string;
  readonly port: number;
}

export function isLocal(host: string): boolean {
  return ["localhost", "127.0.0.1", "[::1]"].includes(host);
}

/** Says why a list of hosts cannot have this entry, and what to write instead. Returns null for a good entry. */
export function hostProblem(entry: string): string | null {
  const [, wildcard, host, port] = FORM.exec(entry) ?? [];
  // A URL rewrites odd spellings of an address, such as 0x7f.1, so they could never match.
  if (!host || entry.length > MAX_ENTRY_LENGTH || URL.parse(`http://${host}`)?.hostname !== host)
    return "Name a host in lower case, with no scheme or path, such as example.com, *.example.com or example.com:8443.";
  if (Number(port) > MAX_PORT) return `Name a port up to ${MAX_PORT}.`;
  if (wildcard && !/\.[^.]*[a-z][^.]*$/.test(host))
    return "Put a domain of two parts or more after the star, such as *.example.com.";
  if (isLocal(host) && !(Number(port) >= FIRST_FREE_PORT))
    return `Name a port of ${FIRST_FREE_PORT} or above on the runner itself, such as localhost:4873.`;
  return null;
}

/** Whether one of the entries covers the destination. `*.example.com` covers all below example.com, but not it. */
export function covers(entries: readonly string[], { host, port }: Destination): boolean {
  return entries.some((entry) => {
    const [, wildcard, name, listed] = FORM.exec(entry) ?? [];
    const ports = listed ? [Number(listed)] : WEB_PORTS;
    return ports.includes(port) && (wildcard ? host.endsWith(`.${name}`) : host === name);
  });
}

/** The narrowest entry that covers the destination. */
export function entryFor({ host, port }: Destination): string {
  return WEB_PORTS.includes(port) ? host : `${host}:${port}`;
}

/** The ports that the entries name on the runner itself. */
export function localPortsIn(entries: readonly string[]): number[] {
  return entries.flatMap((entry) => {
    const [, , host = "", port] = FORM.exec(entry) ?? [];
    return isLocal(host) && port ? [Number(port)] : [];
  });
}

const hostEntry = z.string().refine((entry) => hostProblem(entry) === null, "must name a host");
const exactHost = hostEntry.refine((entry) => !entry.startsWith("*"));

export const networkTerms = z.object({
  /** While learning, the proxy lets every host through, and the result lists them. */
  mode: z.enum(["restricted", "learning"]),
  /** A call that only reads reaches none of these. A learning run needs them for the runner's own ports. */
  hosts: z.array(hostEntry),
});

const refusal = z.object({
  host: exactHost,
  /** The command, or the role of the call, that first asked for it. */
  by: z.string().max(MAX_ASKER_LENGTH),
  /**
   * Listing the host mends `unlisted` alone. A `reader` reaches no host, and `address` means that the host
   * leads to the runner itself, or to a cloud's metadata.
   */
  why: z.enum(["unlisted", "reader", "address"]),
});

/** One malformed item, such as a host in which a secret was masked, must not cost the whole result. */
function listOf<Item extends z.ZodType>(item: Item, max: number): z.ZodType<z.output<Item>[]> {
  return z
    .array(z.unknown())
    .transform((items) => items.flatMap((one) => item.safeParse(one).data ?? []).slice(0, max));
}

export const networkReport = z.object({
  refused: listOf(refusal, MAX_REFUSALS),
  /** The commands and roles in which a program ignored the proxy, and so reached nothing. */
  unproxied: listOf(z.string().max(MAX_ASKER_LENGTH), MAX_REFUSALS).optional(),
  /** Only a learning run has these: the hosts that it reached, and those in the package managers' settings. */
  reached: listOf(exactHost, MAX_LEARNED_HOSTS).optional(),
  configured: listOf(exactHost, MAX_LEARNED_HOSTS).optional(),
});

export type NetworkTerms = z.infer<typeof networkTerms>;
export type Refusal = z.infer<typeof refusal>;
export type NetworkReport = z.infer<typeof networkReport>;
