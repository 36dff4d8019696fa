/** Samples of what is said about validation cases, and about proof that is empty. */

import * as cases from "../../../src/core/messages/cases.ts";
import * as emptyProof from "../../../src/core/messages/empty-proof.ts";
import { chapter } from "./catalogue.ts";
import { blocker, green } from "./fixtures.ts";

const half = { id: "V1", text: "1/2 tsp doubles to 1 tsp.", criterion: "C1", command: null, fixture: null };
const scones = {
  id: "V2",
  text: "The scones from the issue | doubled, need 3 cup flour.",
  criterion: "C1",
  command: "node --test test/scones.test.js",
  fixture: "test/fixtures/scones.txt",
};
const none = { results: [], untracked: [], unkeptData: [], lacksIssuesData: false };
const passed = { run: green, isOwnRun: true, alreadyHeld: false, lacksFixture: false };
const doubtful = {
  results: [
    { ...half, ...passed, isOwnRun: false },
    { ...scones, ...passed, run: undefined, lacksFixture: true },
    { ...scones, ...passed, id: "V3", alreadyHeld: true },
    { ...scones, ...passed, id: "V4" },
  ],
  untracked: ["Must fail: 1/0 tsp salt."],
  unkeptData: ["B2"],
  lacksIssuesData: true,
};

const cause = "The denominator was never checked.";
const gaps: emptyProof.ProofGaps = {
  overreaches: (["docs", "config", "generated", "refactor", "tests-only"] as const).map(
    (exemption, index) => ({
      slice: `s${index + 1}`,
      exemption,
      paths: ["src/units.js"],
    }),
  ),
  alreadyHeld: ["C1", "C3"],
  blockerFixes: [
    { finding: blocker, cause, isProven: true, fixedWith: [] },
    { finding: { ...blocker, id: "B4" }, cause, isProven: true, fixedWith: ["I1"] },
    { finding: { ...blocker, id: "B2" }, cause, isProven: false, fixedWith: [] },
    { finding: { ...blocker, id: "B3" }, cause: null, isProven: true, fixedWith: [] },
  ],
};

export const EVIDENCE = [
  chapter(cases, {
    plannedCases: [[{ cases: [half, scones], validation: [] }], [{ validation: [] }]],
    fixtureIsMissing: [[scones]],
    caseDoubts: [[doubtful]],
    caseResults: [[doubtful], [none]],
  }),
  chapter(emptyProof, { overreachLines: [[gaps]], gapLines: [[gaps]], wholeFixes: [[gaps]] }),
];
