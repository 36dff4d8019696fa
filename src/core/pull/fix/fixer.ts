import type { Point } from "../../ledger/events.ts";
import { pullFixId } from "../../ledger/names.ts";
import type { PullFix } from "../../ledger/state.ts";
import { pullFixCommit } from "../../messages/commits.ts";
import { blocks } from "../../messages/format.ts";
import { refusedHosts } from "../../messages/network.ts";
import * as say from "../../messages/pull-fix.ts";
import { couldNotFinish } from "../../messages/replanning.ts";
import type { CommitText } from "../../model/effects.ts";
import type { Plan, Slice } from "../../model/plan.ts";
import type { Report } from "../../model/reports.ts";
import type { Pull } from "../../model/snapshot.ts";
import { styled, titlesFor } from "../../runs/house-style.ts";
import type { JobProgress } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import { runWorker } from "../../worker/run-worker.ts";
import type { WorkSubject } from "../../worker/subject.ts";
import { describePoints, fixBrief, fixFacts } from "./briefing.ts";
import { giveUp } from "./end.ts";

/** Has the fixer write the next draft: for these points or, with none, to mend a failed verification. */
export function runFixer(turn: Turn, pull: Pull, fix: PullFix, points: readonly Point[]): JobProgress {
  const { config } = turn;
  const last = fix.drafts.at(-1);
  const failed = last?.verification?.passed === false ? last.verification.commands : [];
  const slice = sliceOf(pull, fix);
  const subject: WorkSubject = {
    id: pullFixId(fix.seq),
    branch: pull.headBranch,
    base: pull.baseBranch,
    slice,
    works: [],
    background: () => ({
      ...fixBrief(turn, pull, fix),
      titles: titlesFor(turn),
      pullTemplate: null,
      plan: planOf(slice),
      criteria: [],
      capsules: fix.drafts.map(({ report }) => ({ slice: slice.id, text: report.capsule })),
      scouting: [],
      research: [],
      mayRequestScope: true,
      isLight: true,
    }),
    commitText: (_, report) => commitText(turn, pull, fix, report),
    // The writer is at hand to answer, which costs less than a scout or a stronger model.
    onObjection(report, { refusals }) {
      giveUp(turn, pull, fix, blocks(say.agentObjects(report), refusedHosts(refusals)));
      return { outcome: "doubted", reason: couldNotFinish(report) };
    },
    trial: () => (config.docker ? undefined : { commands: config.verify, proof: null }),
    drafting: {
      activity: say.drafting(fix),
      parent: fix.head,
      needsIsolation: !turn.facts.isWriter(pull.author.login, { fresh: false }),
      facts: () => ({
        findings: describePoints(turn, pull, fix, points),
        failedVerification: failed,
        pullFix: fixFacts(turn, pull, fix, points),
      }),
      keep: ({ commit, report, leftOut = [] }, answers) =>
        turn.record("pull-fix.drafted", { commit, report, answers, leftOut }),
    },
  };
  return runWorker(turn, "fixer", subject, {
    purpose: failed.length > 0 ? "repair" : "fix",
    head: last?.commit ?? fix.head,
    findings: points.map(({ id }) => id),
  });
}

/** Each draft holds the whole fix, so the first one's subject stands. */
function commitText(turn: Turn, pull: Pull, fix: PullFix, report: Report<"builder">): CommitText {
  const first = fix.drafts[0]?.report ?? report;
  const summaries = [...fix.drafts.map((draft) => draft.report.summary), report.summary];
  const subject = styled(turn, first.subject, { type: "fix" });
  return {
    message: pullFixCommit(pull.number, fix.by, subject, summaries),
    signOff: turn.config.commits.signOff,
  };
}

/** There is no plan, but a custom agent's contract promises one, and a slice with the scope. */
function sliceOf({ number }: Pull, { scope }: PullFix): Slice {
  return {
    ...say.asSlice(number),
    id: "s1",
    scope,
    mustNotChange: [],
    criteria: [],
    testFiles: [],
    provingCommand: null,
    exemption: "refactor",
    checklist: [],
    blockedBy: [],
    integration: [],
    issue: null,
    tier: null,
  };
}

function planOf(slice: Slice): Plan {
  return {
    goal: slice.title,
    requirements: [slice.behaviour],
    validation: [],
    assumptions: [],
    approach: slice.behaviour,
    examples: [],
    alternatives: [],
    components: [],
    risks: [],
    criteria: [],
    slices: [slice],
  };
}
