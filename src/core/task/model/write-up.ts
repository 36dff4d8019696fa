import { jobName } from "../../ledger/names.ts";
import type { State, TicketRecord } from "../../ledger/state.ts";
import { MINUTE } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";

/** A write-up takes about two minutes, and starts two runs before the sheet is due. */
const WORTH_WAITING_FOR = 5 * MINUTE;

export function writeUpInFlight({ tickets }: State): TicketRecord | undefined {
  return tickets.findLast(({ job, settled }) => job === jobName.writeUp && !settled);
}

/** Whether the write-up is about to arrive. A late one is left out of the sheet, which has the builders' words. */
export function isWriteUpAtHand(turn: Turn): boolean {
  const ticket = writeUpInFlight(turn.state);
  return ticket !== undefined && !turn.hasReached(ticket.at + WORTH_WAITING_FOR);
}
