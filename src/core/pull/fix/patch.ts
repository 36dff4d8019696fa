import { isInScope } from "../../change/scope.ts";
import { jobName } from "../../ledger/names.ts";
import type { PullFix } from "../../ledger/state.ts";
import * as say from "../../messages/pull-fix.ts";
import { leftUnanswered } from "../../messages/slice.ts";
import { patchReport } from "../../model/reports.ts";
import type { Pull } from "../../model/snapshot.ts";
import { type AgentOutput, refuse, runAgents } from "../../runs/agent-job.ts";
import { DONE, type JobProgress, type Settlement } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import { patchAt } from "../../worker/patch-at.ts";
import { describePoints, fixBrief, fixFacts } from "./briefing.ts";

/**
 * Has a patch written by an agent that only reads. Its role is the scout's, because a custom agent takes the
 * fixer's as leave to run the tests. The code may be a stranger's, so it always gets a fork's terms.
 */
export function writePatch(turn: Turn, pull: Pull, fix: PullFix): JobProgress {
  const points = fix.points.filter(({ isRequired }) => isRequired);
  return runAgents(turn, {
    role: "scout",
    tier: turn.config.roles.scout?.tier ?? "medium",
    report: patchReport,
    name: jobName.patch(fix.seq),
    activity: say.drafting(fix),
    head: fix.head,
    isFork: true,
    findings: points.map(({ id }) => id),
    calls: [
      {
        name: "scout",
        facts: () => ({
          ...fixBrief(turn, pull, fix),
          question: say.howToMend(fix),
          patch: {
            ...fixFacts(turn, pull, fix, points),
            findings: describePoints(turn, pull, fix, points),
            scope: fix.scope,
          },
        }),
      },
    ],
    receive: (output) => takePatch(turn, fix, output),
  });
}

function takePatch(
  turn: Turn,
  fix: PullFix,
  { reports: [{ report }], ticket }: AgentOutput<"scout">,
): Settlement {
  const { answer: summary, edits, answers } = patchReport.parse(report);
  const strays = (edits ?? []).map(({ path }) => path).filter((path) => !isInScope(path, fix.scope));
  if (strays.length > 0) return refuse([...new Set(strays)].map(say.outOfScope));
  const result = patchAt(turn, fix.head, edits ?? []);
  if ("faults" in result) return refuse(result.faults);

  // An agent that knows only the scout's usual report gives neither field, and its words are shown as they are.
  const unanswered = answers ? ticket.findings.filter((id) => !answers.some((each) => each.id === id)) : [];
  if (unanswered.length > 0) return refuse([leftUnanswered(unanswered)]);
  if (result.patch === null && answers?.some(({ outcome }) => outcome === "fixed"))
    return refuse([say.NO_EDITS]);
  turn.record("pull-fix.patched", { summary, patch: result.patch, answers: answers ?? [] });
  return DONE;
}
