import { standingTests } from "../../change/acceptance-tests.ts";
import { jobName, writeName } from "../../ledger/names.ts";
import { type AcceptanceTest, receiptOf } from "../../ledger/state.ts";
import * as say from "../../messages/tester.ts";
import { quoted } from "../../model/test-command.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { runCommands } from "../../verify/commands-job.ts";
import { ticketThatMade } from "../../worker/commit.ts";

/** The verify job sees each acceptance test fail on the base. It gets plain commands, which the released Action can run. */

/** How `failsAlone` exits if the test passes. Any other failure of it means that the test did not run. */
const PASSED = 3;

type Test = Pick<AcceptanceTest, "command" | "files">;

/**
 * A script that passes if the test runs and fails. The other tests of its commit are taken away, since in a package
 * that they share, one that does not compile would fail them all.
 */
export function failsAlone(test: Test, others: readonly Test[]): string {
  const paths = (tests: readonly Test[]): string =>
    tests.flatMap(({ files }) => files.map(({ path }) => quoted(path))).join(" ");
  const alone = [
    `git --literal-pathspecs checkout --quiet HEAD -- ${paths([test])}`,
    `rm -f -- ${paths(others)}`,
  ];
  const command = quoted(test.command);
  return [
    ...(others.length > 0 ? alone : []),
    `bash -n -c -- ${command}`,
    `if bash -eo pipefail -c -- ${command}; then exit ${PASSED}; else case $? in 126|127) exit 127;; esac; fi`,
  ].join("\n");
}

function untried({ state }: Turn): AcceptanceTest[] {
  return standingTests(state).filter(({ failsOnBase }) => !failsOnBase);
}

export function tryOnBase(turn: Turn): Progress | null {
  const commit = untried(turn)[0]?.commit;
  if (commit === undefined) return null;
  // GitHub serves a commit that no ref holds, though it does not promise to. So a refusal here stops nothing.
  if (!turn.tryWrite(writeName.keepTests(commit), () => ({ kind: "scratch-ref", sha: commit, isKept: true })))
    return { headline: say.TRYING_ON_BASE };

  const inCommit = turn.state.acceptanceTests.filter((test) => test.commit === commit);
  const tests = untried(turn).filter((test) => inCommit.includes(test));
  const scriptOf = (test: AcceptanceTest): string =>
    failsAlone(
      test,
      inCommit.filter((other) => other !== test),
    );
  return runCommands(turn, {
    name: jobName.tryTests(commit),
    activity: say.TRYING_ON_BASE,
    head: commit,
    commands: tests.map(scriptOf),
    proof: null,
    exemption: "",
    // A service that is down here was down without the tests, and that is an outage.
    comparesWith: () => ticketThatMade(turn.state, commit)?.head ?? commit,
    record({ commands, note }) {
      for (const test of tests) {
        const run = commands.find(({ stage, command }) => stage === "verify" && command === scriptOf(test));
        const withdraw = (reason: string): void =>
          turn.record("test.withdrawn", { test: test.seq, how: "hollow", reason });
        if (!run) withdraw(say.notRunOnBase(note));
        else if (run.flaky || run.exitCode === PASSED) withdraw(say.PASSED_ON_BASE);
        else if (run.exitCode === null) withdraw(say.UNFINISHED_ON_BASE);
        else if (run.exitCode !== 0) withdraw(say.commandIsBroken(run.output));
        else turn.record("test.failed-on-base", { test: test.seq });
      }
    },
  });
}

/** Deletes each ref as soon as no job needs it, since a builder could read it in a public repository. */
export function dropTestRefs(turn: Turn): void {
  const { state } = turn;
  const needed = state.stop || state.isFinished ? [] : untried(turn).map(({ commit }) => commit);
  for (const sha of new Set(state.acceptanceTests.map(({ commit }) => commit))) {
    if (!needed.includes(sha) && receiptOf(state, writeName.keepTests(sha)))
      turn.tryWrite(writeName.dropTests(sha), () => ({ kind: "scratch-ref", sha, isKept: false }));
  }
}
