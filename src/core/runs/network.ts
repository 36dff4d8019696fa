/** What each ticket may reach, and what its run was refused. */

import { covers, type NetworkReport, type NetworkTerms } from "../../ticket/network.ts";
import { type Ticket, versionFor } from "../../ticket/ticket.ts";
import { isRestricted } from "../config/network.ts";
import type { Config } from "../config/schema.ts";
import type { Refusals, TicketRecord, Verification } from "../ledger/state.ts";
import type { Turn } from "../turn/turn.ts";

/**
 * Gives a ticket the network that the config calls for. Every dispatch passes through here, so no kind of job can
 * be left open by an oversight.
 */
export function withNetwork(ticket: Ticket, config: Config, learned: readonly string[]): Ticket {
  if (!isRestricted(config)) return ticket;
  const runsCommands = ticket.kind === "verify" || ticket.calls.some(({ access }) => access === "write");
  const network = { mode: "restricted", hosts: runsCommands ? reachable(config, learned) : [] } as const;
  return { ...ticket, network, version: versionFor({ ...ticket, network }) } as Ticket;
}

/** Opens a ticket, to learn its hosts. It gets no cache, which would hide the hosts that fill one. */
export function forLearning(ticket: Ticket, config: Config): Ticket {
  if (ticket.kind !== "verify" || ticket.isFork) throw new Error("Only a base's own commands may run open.");
  const network: NetworkTerms = { mode: "learning", hosts: config.network.allow };
  return { ...ticket, caches: [], network, version: versionFor({ ...ticket, network }) };
}

export function hostsLearnedIn(report: NetworkReport | undefined): string[] {
  return [...new Set([...(report?.configured ?? []), ...(report?.reached ?? [])])].sort();
}

export function reachable({ network }: Config, learned: readonly string[]): string[] {
  return [...new Set([...network.allow, ...learned])];
}

/** Returns undefined if the run met no refusal. */
export function refusalsIn({
  refused = [],
  unproxied = [],
}: Partial<NetworkReport> = {}): Refusals | undefined {
  return refused.length + unproxied.length > 0 ? { hosts: refused, unproxied } : undefined;
}

/** What these runs were refused and would still be, newest first. Returns undefined if there is nothing. */
export function standingRefusals(
  { config, state }: Turn,
  runs: readonly Pick<TicketRecord, "refusals">[],
): Refusals | undefined {
  if (!isRestricted(config)) return undefined;
  const listed = reachable(config, state.learning?.hosts ?? []);
  const all = runs.flatMap(({ refusals }) => refusals ?? []).toReversed();
  const refused = all
    .flatMap(({ hosts }) => hosts)
    .filter(({ host, why }) => why !== "unlisted" || !isListed(listed, host))
    .filter(
      ({ host, why }, index, list) => list.findIndex((it) => it.host === host && it.why === why) === index,
    );
  return refusalsIn({ refused, unproxied: [...new Set(all.flatMap(({ unproxied }) => unproxied))] });
}

function isListed(listed: readonly string[], entry: string): boolean {
  const [, host = "", port = "443"] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  return covers(listed, { host, port: Number(port) });
}

/** Whether an agent's own account of a failure names a host that it was refused, and that could be allowed. */
export function namesRefusedHost(reason: string, refusals: Refusals | undefined): boolean {
  const words = new Set(reason.toLowerCase().match(/[\w-]+(?:\.[\w-]+)*/g));
  return unlistedIn(refusals).some((host) => words.has(host.replace(/:\d+$/, "")));
}

/** The refused hosts that a line of `network.allow` would let through. */
export function unlistedIn(refusals: Refusals | undefined): string[] {
  return refusals?.hosts.flatMap(({ host, why }) => (why === "unlisted" ? host : [])) ?? [];
}

/**
 * Whether the last two verifications failed, and each was refused a host that no pass has done without. One fixer
 * thus gets to drop the need, or to find that the failure has another cause.
 */
export function failsForHosts(runs: readonly Pick<Verification, "passed" | "refusals">[]): boolean {
  const needless = runs.filter(({ passed }) => passed).flatMap(({ refusals }) => unlistedIn(refusals));
  const lacking = runs
    .slice(-2)
    .filter(({ refusals }) => unlistedIn(refusals).some((host) => !needless.includes(host)));
  return lacking.length === 2;
}
