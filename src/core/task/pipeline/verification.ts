import type { CommandRun } from "../../../ticket/result.ts";
import type { Config } from "../../config/schema.ts";
import { jobName, writeFamily } from "../../ledger/names.ts";
import { lastRetry, receiptsUnder, type State, type Verification } from "../../ledger/state.ts";
import * as say from "../../messages/verification.ts";
import { VERIFY_CHECK } from "../../model/checks.ts";
import type { Pull } from "../../model/snapshot.ts";
import { digest } from "../../review/diff.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { basisOf, type CommandsJob, type Outcome, runCommands } from "../../verify/commands-job.ts";
import { testCommandsOn, testsOn } from "../model/acceptance-tests.ts";
import { commandsFor } from "../model/commands.ts";
import { type Lane, lanesOf, pullNumberOf } from "../model/lanes.ts";
import { criteriaOnBase, overreachOf, proofFor, proofOfFix } from "./proof.ts";

/** The verification that counts for the pull request's head. A retry, a re-run or new settings call for another. */
export function verificationOf(turn: Turn, pull: Pull): Verification | undefined {
  const { state, config } = turn;
  const last = lastOnHead(state, pull);
  if (!last || isOutdated(turn, last)) return undefined;
  // A pull request that lands is verified against the plan's criteria, which a new plan may have changed.
  if (pull.baseBranch === state.adopted?.defaultBranch && last.seq < state.adopted.seq) return undefined;
  const isRerun = state.reruns.some(
    ({ sha, check, seq }) => sha === pull.head && check === VERIFY_CHECK && seq > last.seq,
  );
  if (isRerun || (last.outOfMinutes ?? Infinity) < config.limits.runMinutes) return undefined;
  // After a time-out, `/sw retry` with advice goes to the fixer instead of starting the same run again.
  const isForFixer = last.outOfMinutes !== undefined && state.retries.at(-1)?.text !== "";
  return !last.passed && lastRetry(state) > last.seq && !isForFixer ? undefined : last;
}

/** Whether the head passed, but without a command that the config has gained since. */
export function hasNewCommands({ state, config }: Turn, pull: Pull): boolean {
  const last = lastOnHead(state, pull);
  return last !== undefined && passedWithoutCommands(last, config);
}

/**
 * The trial by the job that made the head, if reviewers may start from it: it ran every command that is now
 * wanted, and no verification has had its say on that commit.
 */
export function trialOf({ state, config }: Turn, lane: Lane, pull: Pull): readonly CommandRun[] | undefined {
  // Acceptance tests that have joined since leave the code as it was tried.
  const isHead = (commit: string): boolean =>
    commit === pull.head ||
    receiptsUnder(state, writeFamily.testCommitsOn(commit)).some(({ sha }) => sha === pull.head);
  const trial = state.works.findLast(({ commit, hasChanges }) => hasChanges && isHead(commit))?.trial;
  if (!trial || lastOnHead(state, pull)) return undefined;
  const wanted = commandsFor(config, lane, { ownTests: true });
  return wanted.every((command) => trial.some((run) => run.command === command)) ? trial : undefined;
}

function lastOnHead({ verifications }: State, { number, head }: Pull): Verification | undefined {
  return verifications.findLast((item) => item.pull === number && item.head === head);
}

/** A test can join or be dropped with no new commit, and that too calls for another verification. */
function basisFor(turn: Turn, pull: number): string {
  const { state, situation } = turn;
  const lanes = state.acceptanceTests.length > 0 ? lanesOf(situation.number, state) : [];
  const tests = lanes
    .filter((lane) => pullNumberOf(state, lane) === pull)
    .flatMap((lane) => testsOn(turn, lane));
  return tests.length > 0 ? digest([basisOf(turn), tests.map(({ seq }) => seq)]) : basisOf(turn);
}

function isOutdated(turn: Turn, verification: Verification): boolean {
  if (verification.basis !== undefined) return verification.basis !== basisFor(turn, verification.pull);
  // An older record has no digest, so it stands unless what it does hold shows a difference.
  const { config } = turn;
  return passedWithoutCommands(verification, config) || (verification.hadDocker === true && !config.docker);
}

function passedWithoutCommands({ passed, commands }: Verification, { setup, verify }: Config): boolean {
  return (
    passed && [...setup, ...verify].some((wanted) => !commands.some(({ command }) => command === wanted))
  );
}

/** The failed verifications since the pull request last passed, or since the last `/sw retry`. */
export function recentFailures(state: State, pull: Pull): Verification[] {
  const recent = state.verifications.filter(
    (item) => item.pull === pull.number && item.seq > lastRetry(state),
  );
  return recent.slice(recent.findLastIndex(({ passed }) => passed) + 1);
}

export function runVerification(turn: Turn, lane: Lane, pull: Pull): Progress {
  const last = lastOnHead(turn.state, pull);
  return {
    ...(last && isOutdated(turn, last) && { note: say.SETTINGS_CHANGED }),
    ...verifyHead(turn, lane, pull),
  };
}

function verifyHead(turn: Turn, lane: Lane, pull: Pull): Progress {
  const finish = (verification: Outcome): void =>
    turn.record("verification.finished", { verification: { ...verification, pull: pull.number } });
  const { proof, exemption, takesBack } = proofFor(turn, lane, pull);
  // The test reviewer is to see how a fix's tests failed, too.
  const failure = turn.state.provenFixes.findLast(({ head }) => head === pull.head)?.failure ?? [];
  const usual: CommandsJob = {
    name: jobName.verify(pull.number, pull.head),
    activity: say.verifying(pull.number),
    head: pull.head,
    basis: basisFor(turn, pull.number),
    // A slice that need not fail first must still pass its own tests.
    commands: [...commandsFor(turn.config, lane, { ownTests: !proof }), ...testCommandsOn(turn, lane)],
    proof,
    takesBack,
    comparesWith: () => turn.facts.diff(pull.baseHead, pull.head).mergeBase,
    onBase: criteriaOnBase(turn, lane, pull, proof),
    exemption: failure.length > 0 ? "" : exemption,
    record(verification) {
      const overreach = overreachOf(turn, lane, pull);
      finish({
        ...verification,
        commands: [...verification.commands, ...failure],
        ...(overreach && { overreach }),
      });
    },
  };

  const fix = proofOfFix(turn, lane, pull);
  if (!fix) return runCommands(turn, usual);
  return runBeside(turn, usual, {
    ...usual,
    name: jobName.proveFix(pull.number, pull.head),
    commands: [],
    proof: fix.proof,
    takesBack: fix.takesBack,
    onBase: undefined,
    exemption: "",
    record(verification) {
      // Reviewers judge a BLOCKER's fix anyway, so one that is not proven costs no round. The sheet names it.
      if (!verification.passed) return fix.isRequested ? finish(verification) : undefined;
      const onBase = verification.commands.filter(({ stage }) => stage === "proof-base");
      const { lineOutcomes } = verification;
      turn.record("uat.fix-proven", {
        findings: fix.findings,
        head: pull.head,
        failure: onBase,
        lineOutcomes,
      });
    },
  });
}

/**
 * Runs a job, and beside it the one that is to follow, whose result waits. That one starts only while the first is
 * running, so that it can never hold the slot which the first needs.
 */
function runBeside(turn: Turn, next: CommandsJob, first: CommandsJob): Progress {
  const progress = runCommands(turn, first);
  const open = turn.state.tickets.filter(({ settled }) => !settled);
  if (open.some(({ job }) => job === first.name)) runCommands(turn, { ...next, isHeld: true });
  else if (!progress.ask) for (const { id, job } of open) if (job === next.name) turn.keepRun(id);
  return progress;
}
