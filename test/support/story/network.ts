/**
 * Plays the runner's network from a script, since the real one needs bubblewrap. It enforces nothing: the story
 * says which hosts a run asks for, and the result reports them as the ticket's terms would have them.
 */

import { covers } from "../../../src/ticket/network.ts";
import type { Ticket } from "../../../src/ticket/ticket.ts";
import type { Finished } from "./shortcuts.ts";

export interface Traffic {
  readonly asksFor: readonly string[];
  /** Whether a verification fails when it is refused one of them. */
  readonly isNeeded?: boolean;
}

export function playNetwork(ticket: Ticket, { result, passed }: Finished, traffic: Traffic): Finished {
  const { network } = ticket;
  if (!network || (result.kind !== "verify" && result.kind !== "agent")) return { result, passed };
  if (network.mode === "learning")
    return { result: { ...result, network: { refused: [], reached: [...traffic.asksFor] } }, passed };

  const by = ticket.kind === "verify" ? (ticket.commands[0] ?? "proof") : ticket.calls[0]!.role;
  const refused = traffic.asksFor
    .filter((host) => !covers(network.hosts, { host, port: 443 }))
    .map((host) => ({ host, by, why: "unlisted" as const }));
  if (result.kind === "agent" || !traffic.isNeeded || refused.length === 0)
    return { result: { ...result, network: { refused } }, passed };
  const commands = result.commands.map((run) => ({ ...run, exitCode: 1, output: "403 from the proxy" }));
  return { result: { ...result, commands, network: { refused } }, passed: false };
}
