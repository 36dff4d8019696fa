import { jobName } from "../ledger/names.ts";
import { CLOSED_MEANWHILE } from "../messages/proof.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { openSheetRequest } from "./acceptance/standing.ts";

/** Ends a closed pull request's sheet and proof for good, or its author could start their runs by reopening it. */
export function endWorkOnClosed(turn: Turn, pull: Pull): void {
  const { number } = pull;
  const { proofs, tickets } = turn.state;
  if (openSheetRequest(turn, pull)?.audit === null)
    turn.record("sheet.closed", { pull: number, how: "outdated" });

  const attempt = proofs.get(number);
  if (!attempt || attempt.abandoned) return;
  const job = jobName.proof(number, attempt.seq, attempt.run ? "control" : "change");
  if (tickets.some((ticket) => ticket.job === job && !ticket.settled))
    turn.record("proof.abandoned", { pull: number, ...CLOSED_MEANWHILE });
}
