/** Samples of what is said about acceptance tests. */

import * as onLanes from "../../../src/core/messages/acceptance-tests.ts";
import * as results from "../../../src/core/messages/test-results.ts";
import * as tester from "../../../src/core/messages/tester.ts";
import { chapter } from "./catalogue.ts";
import { HEAD } from "./fixtures.ts";

const path = "test/acceptance/units.test.js";
const test = {
  seq: 40,
  criterion: "C3",
  command: `node --test ${path}`,
  files: [{ path, mode: "100644", sha: HEAD }],
  upheld: "C3 asks for kilograms from 1000 g up.",
};
const dispute = { seq: 50, evidence: "It expects 1 kg, and the plan's example has 1000 g." };
const finding = { id: "B2", pull: 7 };
const passed = { kind: "passed", firstTry: "passed", isUpheld: false, replaces: null } as const;
const wrong = { how: "wrong", reason: "The plan fixes no order." } as const;

const of = (settings: string[], ...all: results.TestResult[]) => ({
  criteria: all.map((result, index) => ({ id: `C${index + 1}`, ...result })),
  settings,
});

export const ACCEPTANCE_TESTS = [
  chapter(results, {
    testSummary: [
      [of([], passed, passed, passed)],
      [of([], passed, { kind: "exempt" }, { kind: "elsewhere", lane: "s3" })],
    ],
    testDoubts: [
      [
        of(
          ["vitest.config.ts"],
          { ...passed, firstTry: "failed", isUpheld: true },
          { ...passed, firstTry: "seen" },
          { ...passed, replaces: wrong },
          { kind: "dropped", withdrawn: { how: "waived", by: "maintainer", reason: "Order is free." } },
          { kind: "dropped", withdrawn: { how: "hollow", reason: tester.PASSED_ON_BASE } },
          { kind: "none", reason: tester.UNKNOWN_TO_AGENT },
          { kind: "none", reason: tester.UNKNOWN_TO_AGENT },
          { kind: "none", reason: tester.TURNED_OFF },
        ),
      ],
    ],
  }),
  chapter(onLanes, {
    awaitingTests: [["s3"], ["landing"]],
    awaitingPartners: [[["s1", "s2"]]],
    joining: [["s3"]],
    neverShown: [["s3", HEAD]],
    isLocked: [[path]],
    noSuchTest: [["C9"]],
    blocker: [[test, "fails"]],
    hearing: [["C3"]],
    ruling: [
      [test, dispute, { isWrong: true, reason: "The plan leaves the unit of 1000 g open." }],
      [test, dispute, { isWrong: false, reason: test.upheld }],
    ],
    disputedAgain: [[test, dispute, finding]],
    changedByPush: [[test, finding]],
    withMending: [["Push a fix to its branch yourself.", [test]]],
    withWaivers: [["Push a fix to its branch yourself.", [{ test, finding }]]],
  }),
  chapter(tester, {
    writing: [[["C1", "C2", "C3"]]],
    testersSlice: [[["C1"]]],
    notNew: [["test/scale.test.js"]],
    notATest: [["src/units.js"]],
    pathIsTaken: [["test/units.test.js"]],
    notListedOnce: [[path]],
    notWritten: [[path]],
    notAskedFor: [["C9", ["C1", "C2"]]],
    commandIsShared: [["C2"]],
    commandIsBroken: [["bash: line 1: pytset: command not found\n"]],
    notRunOnBase: [['"npm ci" exited with 1']],
    gaveUp: [[3, "The agent crashed."]],
    leftUntested: [
      ["C2", "C1 is covered. C2 holds today, e.g. for pears.\nC21 is covered too. All 63 tests fail.", true],
      ["C2", "All 63 tests fail.", true],
      ["C2", "Nothing here can fail today.", false],
    ],
  }),
];
