import { obeyAnywhere } from "../commands/obey/anywhere.ts";
import { hear, unheard } from "../commands/obey/handle.ts";
import { isOpen } from "../findings/findings.ts";
import { observeFindings } from "../findings/observe.ts";
import type { Case } from "../gate/input.ts";
import { checkProposedConfig } from "../gate/proposed-config.ts";
import { publishVerdict } from "../gate/publish.ts";
import type { Pull } from "../model/snapshot.ts";
import { dropUnwantedTickets } from "../runs/job.ts";
import type { Turn } from "../turn/turn.ts";
import { judgeOrdinaryPull, requestAutomaticReview } from "./ordinary-pull.ts";

/** Anyone's pull request: it gets the gates, and a review when a writer asks for one. */
export function decidePull(turn: Turn, pull: Pull): { isActive: boolean } {
  const subject = turn.settle(() => advance(turn, pull));
  if (!subject) return { isActive: false };
  publishVerdict(turn, subject);
  // Resolving or reopening a thread moves no `updated_at`, so a sweep must look for itself.
  const restsOnThreads = subject.findings.some(
    (finding) => finding.threadId !== null && (isOpen(finding) || finding.cleared?.how === "resolved"),
  );
  return { isActive: restsOnThreads || pull.queue !== null };
}

function advance(turn: Turn, pull: Pull): Case | null {
  const isLive = pull.state === "open";
  const uncounted = isLive ? observeFindings(turn, pull, { isOwn: false }) : [];
  const proposedConfig = isLive ? checkProposedConfig(turn, pull) : null;
  for (const utterance of unheard(turn, [], [pull])) {
    hear(turn, utterance, (command) => obeyAnywhere(turn, command, utterance));
  }
  if (isLive) requestAutomaticReview(turn, pull);
  const subject = isLive ? judgeOrdinaryPull(turn, pull, uncounted) : null;
  dropUnwantedTickets(turn);
  return subject && { ...subject, proposedConfig };
}
