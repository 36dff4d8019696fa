import { wentAsRequired } from "../../../ticket/result.ts";
import { holdsTest, standingTests } from "../../change/acceptance-tests.ts";
import { findingsOn, isOpen, pullsBehindLanding, setSystemBlockers } from "../../findings/findings.ts";
import { causeKey, causeName, jobName, writeName } from "../../ledger/names.ts";
import { type AcceptanceTest, type Dispute, type Finding, lastRetry } from "../../ledger/state.ts";
import * as say from "../../messages/acceptance-tests.ts";
import { leftUnjudged } from "../../messages/review.ts";
import { nameOf } from "../../model/paths.ts";
import type { Pull } from "../../model/snapshot.ts";
import { factsForAudit, type ReviewSubject } from "../../review/panel.ts";
import { refuse, runAgents } from "../../runs/agent-job.ts";
import { describeFindings } from "../../runs/brief.ts";
import { DONE } from "../../runs/job.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { runsOf, testsOn } from "../model/acceptance-tests.ts";
import type { Lane } from "../model/lanes.ts";
import { verificationOf } from "./verification.ts";

/** An acceptance test that fails, is disputed or was changed is a BLOCKER. So a writer can let it go with a waiver. */

const TROUBLES: readonly say.Trouble[] = ["changed", "fails", "disputed"];

interface Troubled {
  readonly test: AcceptanceTest;
  readonly trouble: say.Trouble;
  readonly finding: Finding;
}

/** Keeps the blockers true, and withdraws each test whose blocker a writer has waived. Returns those that are open. */
export function holdAcceptanceTests(turn: Turn, lane: Lane, pull: Pull): Troubled[] {
  const { state } = turn;
  // The landing runs every test itself.
  for (const slice of lane.slice ? [] : pullsBehindLanding(state))
    setSystemBlockers(turn, slice, "acceptance", []);

  const keyOf = ({ commit, criterion }: AcceptanceTest, trouble: say.Trouble): string =>
    causeKey.acceptanceTest(commit, criterion, trouble);
  const causesOf = (test: AcceptanceTest): (string | null)[] =>
    TROUBLES.map((trouble) => causeName("acceptance", keyOf(test, trouble)));
  for (const test of standingTests(state)) {
    const causes = causesOf(test);
    const waiver = [...state.findings.values()].find(
      ({ cause, cleared }) => cleared?.how === "waived" && causes.includes(cause),
    )?.cleared;
    if (waiver)
      turn.record("test.withdrawn", { test: test.seq, how: "waived", by: waiver.by, reason: waiver.reason });
  }

  const troubled = standingTests(state).flatMap((test) => {
    const trouble = troubleWith(turn, lane, pull, test);
    return trouble ? [{ test, trouble }] : [];
  });
  const blockers = troubled.map(({ test, trouble }) => ({
    key: keyOf(test, trouble),
    ...say.blocker(test, trouble),
  }));
  setSystemBlockers(turn, pull.number, "acceptance", blockers);
  const open = findingsOn(state, [pull.number]).filter(isOpen);
  return troubled.flatMap((each) => {
    const finding = open.find(({ cause }) => causesOf(each.test).includes(cause));
    return finding ? [{ ...each, finding }] : [];
  });
}

function troubleWith(turn: Turn, lane: Lane, pull: Pull, test: AcceptanceTest): say.Trouble | null {
  if (testsOn(turn, lane).includes(test)) {
    if (!holdsTest(turn.facts.get("tree", { commit: pull.head }), test)) return "changed";
    const last = runsOf(turn.state, test, pull.number).at(-1);
    if (last && last.exitCode !== 0) return "fails";
  }
  return openDispute(turn, lane, test) ? "disputed" : null;
}

/** A fix slice that changed nothing has no pull request, so the landing takes up its dispute. */
function openDispute({ state }: Turn, { id, slice }: Lane, test: AcceptanceTest): Dispute | undefined {
  const dispute = test.disputes.at(-1);
  if (!dispute) return undefined;
  const isOurs = dispute.lane === id || (!slice && !state.slices.get(dispute.lane)?.dropped);
  // Only the first dispute goes to a reviewer. A writer's retry answers any later one in the test's favour.
  const isAnswered = test.upheld !== null && (test.disputes.length === 1 || lastRetry(state) > dispute.seq);
  return isOurs && !isAnswered ? dispute : undefined;
}

/** Has a reviewer, and then a person, decide what no fixer may. Returns null if no test needs either. */
export function settleTests(
  turn: Turn,
  lane: Lane,
  troubled: readonly Troubled[],
  subject: () => ReviewSubject,
): Progress | null {
  for (const each of troubled) {
    const { test, trouble, finding } = each;
    if (trouble === "changed") return say.changedByPush(test, finding);
    const dispute = openDispute(turn, lane, test);
    if (!dispute) continue;
    return test.upheld === null
      ? hear(turn, lane, each, dispute, subject())
      : say.disputedAgain(test, dispute, finding);
  }
  return null;
}

function hear(
  turn: Turn,
  lane: Lane,
  { test, finding }: Troubled,
  dispute: Dispute,
  subject: ReviewSubject,
): Progress {
  const { criterion, command, files } = test;
  const { head, pull } = subject;
  const answer = { outcome: "disputed", explanation: dispute.evidence } as const;
  return runAgents(turn, {
    role: "reviewer",
    name: jobName.dispute(lane.id, test.seq),
    activity: say.hearing(criterion),
    head,
    calls: [
      {
        name: "reviewer",
        facts: (ticket) => ({
          ...factsForAudit(turn, subject, ticket),
          axes: ["tests"],
          openFindings: describeFindings(turn, [finding.id]).map((open) => ({
            ...open,
            range: null,
            answer,
          })),
          disputedTest: { criterion, command, files: files.map(({ path }) => path) },
        }),
      },
    ],
    receive: ({ reports: [{ name, report }] }) => {
      const judgement = report.judgements.find(({ id }) => id === finding.id);
      if (!judgement) return refuse([leftUnjudged(name, [finding.id])]);
      const { verdict, reason } = judgement;
      const isWrong = verdict === "dispute-accepted";
      if (isWrong) turn.record("test.withdrawn", { test: test.seq, how: "wrong", reason });
      else turn.record("test.upheld", { test: test.seq, reason });
      turn.say(writeName.testRuling(test.seq), pull.number, say.ruling(test, dispute, { isWrong, reason }));
      return DONE;
    },
  });
}

/** Adds the way out to whatever a person is asked, while a test may be the cause. Not every agent can dispute one. */
export function withWayOut<Step extends Progress>(
  turn: Turn,
  lane: Lane,
  pull: Pull,
  troubled: readonly Troubled[],
  step: Step,
): Step {
  const { ask } = step;
  if (!ask) return step;
  const failing = troubled.filter(({ trouble }) => trouble === "fails");
  if (failing.length > 0) return { ...step, ask: { ...ask, advice: say.withWaivers(ask.advice, failing) } };

  // A test that passes can still fail a formatter, a linter or a type check.
  const failures = verificationOf(turn, pull)?.commands.filter((run) => !wentAsRequired(run)) ?? [];
  const named = testsOn(turn, lane).filter(({ files }) =>
    files.some(({ path }) => failures.some(({ output }) => output.includes(nameOf(path)))),
  );
  return named.length > 0 ? { ...step, ask: { ...ask, advice: say.withMending(ask.advice, named) } } : step;
}
