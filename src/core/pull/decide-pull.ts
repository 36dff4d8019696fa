import { obeyAnywhere } from "../commands/obey/anywhere.ts";
import { handleCommands, pendingCommands } from "../commands/obey/handle.ts";
import { isOpen } from "../findings/findings.ts";
import type { GateInput } from "../gate/input.ts";
import { publishVerdict } from "../gate/publish.ts";
import type { Pull } from "../model/snapshot.ts";
import { noticeRestore } from "../restore/notice.ts";
import { dropUnwantedTickets } from "../runs/job.ts";
import { answerInquiries } from "../talk/answer.ts";
import type { Turn } from "../turn/turn.ts";
import { observePull } from "./observe-pull.ts";
import { judgeOrdinaryPull } from "./ordinary-pull.ts";

/** Decides for a pull request outside any task. It gets the gates, and a review when a writer asks for one. */
export function decidePull(turn: Turn, pull: Pull): { isActive: boolean } {
  const input = turn.settle(() => advance(turn, pull));
  if (!input) return { isActive: false };
  publishVerdict(turn, input);
  // Resolving or reopening a thread does not change `updated_at`, so each sweep must check the threads.
  const restsOnThreads = input.findings.some(
    (finding) => finding.threadId !== null && (isOpen(finding) || finding.cleared?.how === "resolved"),
  );
  // Nor does it change when GitHub shows an item that it had withheld.
  return { isActive: restsOnThreads || pull.withheld.length > 0 || pull.isQueued };
}

function advance(turn: Turn, pull: Pull): GateInput | null {
  noticeRestore(turn, { isPausing: false });
  const observed = pull.state === "open" ? observePull(turn, pull, { isOwn: false }) : null;
  for (const source of pendingCommands(turn, [], [pull])) {
    handleCommands(turn, source, (command) => obeyAnywhere(turn, command, source));
  }
  answerInquiries(turn);
  const input = observed && judgeOrdinaryPull(turn, observed);
  dropUnwantedTickets(turn);
  return input;
}
