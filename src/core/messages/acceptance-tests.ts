import { LANDING, occasion } from "../ledger/names.ts";
import type { AcceptanceTest, Dispute, Finding } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { quotePath } from "../model/paths.ts";
import type { Asking, Progress } from "../turn/progress.ts";
import { blocks, bullets, inWords, short, toCopy } from "./format.ts";

/** Acceptance tests on a lane: how they join it, and what happens when one stands in its way. */

export type Trouble = "changed" | "fails" | "disputed";

type Test = Pick<AcceptanceTest, "seq" | "criterion" | "command" | "files" | "upheld">;
type Blocker = Pick<Finding, "id" | "pull">;

export const IN_THE_PLAN =
  "Beside the first builds, another agent writes acceptance tests for the criteria. Verification runs those too.";

export function awaitingTests(lane: string): Progress {
  return { headline: `Waiting for ${lane === LANDING ? "the" : `${lane}'s`} acceptance tests` };
}

export function awaitingPartners(slices: readonly string[]): Progress {
  return { headline: `Waiting for ${inWords(slices, 4)}, without which an acceptance test cannot pass` };
}

export function joining(lane: string): Progress {
  return { headline: `Committing ${lane === LANDING ? "the" : `${lane}'s`} acceptance tests` };
}

export function neverShown(lane: string, commit: string): Asking {
  return {
    headline: `The branch of ${lane} lacks the commit of its acceptance tests`,
    ask: {
      occasion: occasion.testsNotShown(commit),
      advice: blocks(
        `Slicewise pushed ${short(commit)}, and GitHub does not show it. Someone may have put the branch back. To push it again:`,
        toCopy("/sw retry"),
      ),
    },
  };
}

export function isLocked(path: string): string {
  return `${quotePath(path)} belongs to an acceptance test, which only the tester may change. Leave it as it was, or give a new file of yours another name. A fixer who finds the test wrong can say so in disputedTests.`;
}

export function noSuchTest(criterion: string): string {
  return `${quotePath(criterion)} has no acceptance test in this workspace, so none can be disputed. Name a criterion from acceptanceTests.`;
}

const TITLES: Readonly<Record<Trouble, string>> = {
  changed: "was changed by a push",
  fails: "fails",
  disputed: "is disputed",
};

export function blocker(test: Test, trouble: Trouble): { title: string; detail: string } {
  return {
    title: `The acceptance test of ${test.criterion} ${TITLES[trouble]}`,
    detail: `Another agent wrote ${filesOf(test)} from the plan alone, and ${code(test.command)} must pass on that as written. Waiving this drops the test, and the sheet says so.`,
  };
}

export function hearing(criterion: string): string {
  return `Judging the disputed acceptance test of ${criterion}`;
}

export function ruling(
  test: Test,
  { evidence }: Pick<Dispute, "evidence">,
  { isWrong, reason }: { isWrong: boolean; reason: string },
): string {
  return blocks(
    `**The acceptance test of ${test.criterion} ${isWrong ? "is wrong" : "stands"},** a reviewer finds. It is in ${filesOf(test)}.`,
    sides(evidence, reason),
    isWrong
      ? "It is taken off the branch. The tester writes a criterion's test at most twice, and the sheet says what came of this one."
      : "The fixer tries again. If it disputes the test once more, a person decides.",
  );
}

export function disputedAgain(
  test: Test,
  dispute: Pick<Dispute, "evidence" | "seq">,
  { id, pull }: Blocker,
): Asking {
  return {
    headline: `The acceptance test of ${test.criterion} is disputed on #${pull}`,
    ask: {
      occasion: occasion.testDisputed(dispute.seq),
      advice: blocks(
        `A reviewer upheld ${filesOf(test)}, and the fixer disputes it again.`,
        sides(dispute.evidence, test.upheld ?? ""),
        "If the test is wrong, drop it:",
        toCopy(`/sw waive ${id} REASON`),
        "If it is right, send the fixer back, with advice if you have any:",
        toCopy("/sw retry"),
        "If the criterion itself is wrong, comment `/sw replan` and what should hold.",
      ),
    },
  };
}

export function changedByPush(test: Test, { id, pull }: Blocker): Asking {
  return {
    headline: `A push to #${pull} changed the acceptance test of ${test.criterion}`,
    ask: {
      occasion: occasion.testChanged(id),
      advice: blocks(
        `The branch no longer holds ${filesOf(test)} as the tester wrote it. Put that back, or go on without an acceptance test for ${test.criterion}, which leaves the files as they now are:`,
        toCopy(`/sw waive ${id} REASON`),
      ),
    },
  };
}

export function withWaivers(advice: string, failing: readonly { test: Test; finding: Blocker }[]): string {
  const criteria = failing.map(({ test }) => test.criterion);
  return blocks(
    advice,
    `No fixer may change the acceptance test of ${inWords(criteria, 10)}, which fails. If the test is wrong, drop it:`,
    toCopy(`/sw waive ${failing[0]?.finding.id} REASON`),
  );
}

export function withMending(advice: string, named: readonly Test[]): string {
  const files = filesOf({ files: named.flatMap((test) => test.files) });
  return blocks(
    advice,
    `The failing output names ${files}, which no fixer may change. If the fault is there, push a correction, and waive the BLOCKER that your push raises.`,
  );
}

function sides(evidence: string, reason: string): string {
  return bullets([`**The fixer:** ${inline(evidence, 2000)}`, `**The reviewer:** ${inline(reason, 2000)}`]);
}

function filesOf({ files }: Pick<Test, "files">): string {
  return inWords(
    files.map(({ path }) => code(path)),
    5,
  );
}
