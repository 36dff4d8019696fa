/** What a sheet may claim for validation cases, criteria and fixes, and what verification is asked to find out. */

import type { ValidationCase } from "../../../src/core/model/plan.ts";
import {
  accepted,
  all,
  answered,
  audited,
  cleared,
  config,
  finding,
  fixSliceAdded,
  offered,
  pushed,
  recorded,
  reviewed,
  slice,
  sliceMerged,
  verification,
  verified,
  worked,
} from "./changes.ts";
import { landing, loneSlice } from "./mergeable.ts";
import { POSTS_SHEET, verifies } from "./outcomes.ts";
import type { Change, Files } from "./scene.ts";
import { never, type Next, table } from "./table.ts";

const says = (mentions: string, omits?: string): Next => ({ ...POSTS_SHEET, mentions, omits });
const omits = (words: string): Next => says("", words);
const unoffered = (steps: Change[]) => steps.filter((step) => step !== offered && step !== accepted);
const ran = (command: string, stage: "verify" | "proof-base" = "verify") => ({
  stage,
  command,
  exitCode: stage === "verify" ? 0 : 1,
  output: "",
  flaky: false,
});

const [ALONE, CRITERION, FIXTURE] = ["npm test ana", "npm run criterion", "data/ana.txt"];
const passed = (...heldOnBase: string[]) =>
  verification({
    commands: ["npm test", "npm test greet", CRITERION, ALONE].map((command) => ran(command)),
    heldOnBase,
  });
const changed = (sha: string, files?: Files) => all(pushed(sha, files), passed(), reviewed, audited);

function cases(...each: Partial<ValidationCase>[]): Change {
  const usual = { text: "Ana is greeted.", criterion: "C1", command: ALONE, fixture: null };
  return (scene) =>
    (scene.recorded("plan.drafted")[0]!.plan.cases = each.map((fields, index) => ({
      id: `V${index + 1}`,
      ...usual,
      ...fields,
    })));
}

table(
  "a validation case",
  [...unoffered(loneSlice), passed()],
  [
    ["passes by its own command", [cases({})], says("1 validation case: 1 passed<")],
    ["has no result without one", [cases({ command: null })], says("1 not run alone<", "1 passed")],
    ["has none by its criterion's", [cases({ command: CRITERION })], says("No result of its own")],
    ["has none by the whole suite", [cases({ command: "npm test" })], says("No result of its own")],
    ["has none by the proof", [cases({ command: "npm test greet" })], says("No result of its own")],
    ["has none by one that it shares", [cases({}, {})], says("2 not run alone<")],
    ["is a doubt if it was not run", [cases({ command: "other" })], says("not shown to pass: V1")],
    [
      "is told apart if it passed on the base",
      [cases({}), passed(ALONE)],
      says("1 passed before the change too<", "The real data"),
    ],
    [
      "is tried on the base",
      [never(verified), cases({}, { command: null }), pushed("new")],
      { ...verifies("review", "new"), ticket: { onBase: { commands: [CRITERION, ALONE] } } },
    ],
  ],
);

/** The scene's issue has no body, so the App also says that it was edited. */
const quoted: Change = (scene) => (scene.recorded("task.started")[0]!.body = "Fails:\n```\nAña\n```");
const told = (next: Next): Next => ({ ...next, wants: ["comment: edited", "comment: offer"] });
const UNKEPT = "holds the data quoted in the issue";

table(
  "real data",
  [...unoffered(loneSlice), quoted, cases({ fixture: FIXTURE }), slice({ testFiles: [FIXTURE] })],
  [
    ["is kept in its fixture", [changed("new", { [FIXTURE]: "Aña" })], told(omits(" data "))],
    ["needs that file", [changed("new")], told(says("The real data of V1 is not committed"))],
    ["may be another slice's to commit", [slice({ testFiles: [] }), changed("new")], told(omits(" data "))],
    ["is not made up", [changed("new", { [FIXTURE]: "Ana" })], told(says(UNKEPT))],
    ["is not looked for if the plan names no fixture", [cases({}), changed("new")], told(omits(UNKEPT))],
    [
      "must fail without the change",
      [changed("new", { [FIXTURE]: "Aña" }), passed(ALONE)],
      told(says("The real data of V1 passes without the change too")),
    ],
  ],
);

const unowned: Change = (scene) =>
  scene.recorded("plan.drafted")[0]!.plan.slices.forEach((each) => (each.criteria = []));
const heldIn = (pull: number, ...heldOnBase: string[]) => verification({ pull, head: "old", heldOnBase });

table("a criterion that two slices share", unoffered(landing), [
  [
    "already held if it did for both",
    [heldIn(21, CRITERION), heldIn(22, CRITERION)],
    says("C1 already held"),
  ],
  ["did not if neither has it", [unowned], omits("already held")],
  ["may be met by the first", [heldIn(21, CRITERION), heldIn(22)], omits("already held")],
]);

const forgone = all(
  (scene) => (scene.recorded("plan.adopted")[0]!.hasTester = true),
  recorded("test.forgone", { criterion: "C1", reason: "It holds today." }),
);

table(
  "a criterion with no acceptance test",
  [...unoffered(loneSlice), forgone],
  [
    ["is a doubt", [passed()], says("**C1:** no acceptance test. It holds today.")],
    [
      "is still one doubt if it already held",
      [passed(CRITERION)],
      says("nothing new is proven; no acceptance test. It holds today.", "C1 already held"),
    ],
  ],
);

const UNSERVED = [{ ...ran("npm test greet", "proof-base"), without: ["web"] }];
const MAY_BE_EMPTY = "⚠️ The code before the change cannot start `web`";

table("a proof that may have failed only for want of a service", unoffered(landing), [
  [
    "is named on the landing's sheet",
    [verification({ pull: 21, head: "old", commands: UNSERVED })],
    says(MAY_BE_EMPTY),
  ],
  [
    "is named if it was a fix's",
    [
      finding("BLOCKER"),
      cleared("B1", "fixed"),
      recorded("uat.fix-proven", { findings: ["B1"], head: "old", failure: UNSERVED }),
    ],
    says(MAY_BE_EMPTY),
  ],
]);

const fixed = (sha: string, ...findings: string[]) =>
  all(pushed(sha), worked("fix", { findings }), ...findings.map(answered), passed(), reviewed, audited);
const proven = (...findings: string[]) => recorded("uat.fix-proven", { findings, head: "any", failure: [] });
const NO_TEST = "No test was seen to fail without the fix";

table(
  "the fix of a BLOCKER",
  [...unoffered(loneSlice), finding("BLOCKER"), cleared("B1", "fixed")],
  [
    ["has a test", [fixed("new", "B1"), proven("B1")], says("A test fails without the fix", NO_TEST)],
    ["is not proven by another's", [fixed("new", "B1"), proven("B2")], says(NO_TEST)],
    [
      "is not proven by the test of a fix that fell short",
      [fixed("new", "B1"), proven("B1"), fixed("newer", "B1")],
      says(NO_TEST),
    ],
    [
      "may owe its test to another finding in the commit",
      [finding("IMPORTANT"), fixed("new", "B1", "I1"), proven("B1"), cleared("I1", "fixed")],
      says("may be for I1", "A test fails without the fix"),
    ],
    ["is not asked of one that is waived", [fixed("new", "B1"), cleared("B1", "waived")], omits(NO_TEST)],
  ],
);

table(
  "the fix of a landing's BLOCKER",
  [
    ...unoffered(landing),
    finding("BLOCKER"),
    fixSliceAdded(["B1"]),
    sliceMerged("s3", "fix"),
    (scene) => (scene.recorded("work.finished").at(-1)!.commit = "fix"),
    answered("B1"),
    cleared("B1", "fixed"),
    verified,
    audited,
  ],
  [
    [
      "is proven by its slice",
      [verification({ pull: 23, commands: [ran("npm test", "proof-base")] })],
      says("A test fails without the fix"),
    ],
    ["is not if that had no proof", [verification({ pull: 23 })], says(NO_TEST)],
  ],
);

table("the lines of an exempt slice", unoffered(loneSlice), [
  ["are listed for a refactoring", [slice({ exemption: "refactor" })], says("whether a test needs 1 line")],
  ["are not for another", [slice({ exemption: "config" })], omits("whether a test needs")],
]);

const searches = (leastSeconds: number): Next => ({
  ...verifies("land"),
  ticket: { hunkSearch: { share: 0.2, leastSeconds } },
});

table(
  "the time for hunks",
  loneSlice.filter((step) => step !== verified),
  [
    ["is half a minute at least", [], searches(30)],
    ["can be raised", [config({ limits: { hunkSeconds: 600 } })], searches(600)],
    ["stays within the run", [config({ limits: { hunkSeconds: 600, runMinutes: 10 } })], searches(300)],
  ],
);
