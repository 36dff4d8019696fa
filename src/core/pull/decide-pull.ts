import { handleCommands, pendingCommands } from "../commands/obey/handle.ts";
import { isOpen } from "../findings/findings.ts";
import { lastStatement } from "../findings/statements.ts";
import { followMovedTests } from "../gate/guarded-tests.ts";
import type { GateInput } from "../gate/input.ts";
import { publishVerdict } from "../gate/publish.ts";
import type { Pull } from "../model/snapshot.ts";
import { markSuperseded } from "../offer/offers.ts";
import { noticeRestore } from "../restore/notice.ts";
import { dropUnwantedTickets } from "../runs/job.ts";
import { answerInquiries } from "../talk/answer.ts";
import type { Turn } from "../turn/turn.ts";
import { openFollowUp } from "./acceptance/follow-up.ts";
import { endWorkOnClosed } from "./closing.ts";
import { obeyOnPull } from "./commands.ts";
import { advanceFix } from "./fix/advance.ts";
import { awaitWriter } from "./fix/hold.ts";
import { closeGateAhead } from "./fix/push.ts";
import { observePull } from "./observe-pull.ts";
import { judgeOrdinaryPull } from "./ordinary-pull.ts";

/** Decides for a pull request outside any task. It gets the gates, and whatever else a writer asks for. */
export function decidePull(turn: Turn, pull: Pull): { isActive: boolean } {
  const input = turn.settle(() => advance(turn, pull));
  if (!input) return { isActive: false };
  publishVerdict(turn, input);
  closeGateAhead(turn, input);
  markSuperseded(turn);
  // Resolving or reopening a thread does not change `updated_at`, so each sweep must check the threads.
  const restsOnThreads = input.findings.some(
    (finding) => finding.threadId !== null && (isOpen(finding) || finding.cleared?.how === "resolved"),
  );
  // Nor does minimising a comment, which can clear a bot's finding once the head has moved on.
  const restsOnHiding = input.findings.some(
    (finding) =>
      finding.cleared?.how === "minimised" ||
      (finding.source === "bot" && isOpen(finding) && lastStatement(pull, finding)?.commit !== pull.head),
  );
  // Nor does it change when GitHub shows an item that it had withheld.
  return { isActive: restsOnThreads || restsOnHiding || pull.withheld.length > 0 || pull.isQueued };
}

function advance(turn: Turn, pull: Pull): GateInput | null {
  noticeRestore(turn, { isPausing: false });
  const observed = pull.state === "open" ? observePull(turn, pull, { isOwn: false }) : null;
  for (const source of pendingCommands(turn, [], [pull])) {
    handleCommands(turn, source, (command) => obeyOnPull(turn, command, source));
  }
  answerInquiries(turn);
  const fixing = advanceFix(turn, pull);
  if (pull.state !== "open") endWorkOnClosed(turn, pull);
  openFollowUp(turn, pull);
  followMovedTests(turn, pull);
  const input = observed && judgeOrdinaryPull(turn, observed);
  dropUnwantedTickets(turn);
  if (!input) return null;
  const unseen = awaitWriter(turn, pull);
  return { ...input, hold: fixing ?? input.hold ?? unseen };
}
