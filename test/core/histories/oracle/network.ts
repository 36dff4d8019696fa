import type { Ticket } from "../../../../src/ticket/ticket.ts";
import type { History } from "../history.ts";
import { LEARNED_HOST } from "../record.ts";
import { MAIN } from "../world/world.ts";
import { promised } from "./breach.ts";

/** Under a restricted network, only a commit of the default branch runs open, and only its hosts are let through. */
export function judgeNetwork({ world }: History, ticket: Ticket) {
  if (world.config.network.mode === "open") return;
  const { id, network, head, version } = ticket;
  promised(network !== undefined && version >= 4, `The ticket ${id} could run with an open network`);
  if (network?.mode === "learning") {
    const isOnMain = world.git.diff(world.head(MAIN), head).mergeBase === head;
    return promised(isOnMain, `The ticket ${id} runs open on a commit that the default branch lacks`);
  }
  const onlyReads = ticket.kind === "agent" && ticket.calls.every(({ access }) => access === "read");
  const hosts = network?.hosts.join() ?? "";
  promised(hosts === (onlyReads ? "" : LEARNED_HOST), `The ticket ${id} may reach "${hosts}"`);
}
