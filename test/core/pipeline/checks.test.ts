import { causeKey, causeName, writeName } from "../../../src/core/ledger/names.ts";
import { sliceBranch } from "../../../src/core/model/branches.ts";
import { GATE_CHECK } from "../../../src/core/model/checks.ts";
import type { Check } from "../../../src/core/model/snapshot.ts";
import { MINUTE } from "../../../src/core/model/time.ts";
import {
  after,
  all,
  fixSliceAdded,
  pushed,
  worked,
  answered,
  branchRules,
  check,
  checkOf,
  checksLag,
  cleared,
  done,
  finding,
  pull,
  recorded,
  refused,
  verified,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { AWAITS_A_PERSON, FIXES, merges, MERGES_SLICE, verifies, waitsFor } from "./outcomes.ts";
import { type Change, TASK, TASK_BRANCH } from "./scene.ts";
import { never, type Next, table } from "./table.ts";

const required = { isRequired: true };
const requires = (...requiredChecks: string[]) => branchRules({ requiredChecks });
const OVERDUE: Next = { phase: "review", asks: "A required check on #10 has not finished" };

table("another check", loneSlice, [
  ["that passed holds nothing", [requires("build"), check("build", "success", required)], merges()],
  ["that was skipped holds nothing", [check("build", "neutral")], merges()],
  [
    "that is running is awaited for an hour",
    [after(30 * MINUTE), check("build", "pending")],
    { ...waitsFor("build"), wakesIn: 60 * MINUTE },
  ],
  ["that wants action is awaited too", [check("build", "action_required")], waitsFor("build")],
  [
    "that has not started is awaited from the verification on",
    [after(20 * MINUTE), check("build", "pending", { startedAt: null })],
    { ...waitsFor("build"), wakesIn: 40 * MINUTE },
  ],
  ["that never ends is passed over", [check("build", "pending"), after(60 * MINUTE)], merges()],
  [
    "that never ends goes to a person if it is required",
    [check("build", "pending", required), after(60 * MINUTE)],
    OVERDUE,
  ],
  [
    "that a rule requires is given ten minutes to appear",
    [requires("build"), check("lint", "success")],
    { ...waitsFor("build"), wakesIn: 10 * MINUTE },
  ],
  [
    "that never appears goes to a person",
    [requires("build"), after(10 * MINUTE)],
    { phase: "review", asks: "A required check on #10 never started" },
  ],
]);

const IS_CLEAR: Next = { ...merges(), wants: [] };

table(
  "the App's own check, as GitHub last showed it,",
  [...loneSlice, checksLag],
  [
    ["is not awaited", [check(GATE_CHECK, "pending", { isOwn: true })], IS_CLEAR],
    ["is not awaited where a rule requires it", [requires(GATE_CHECK)], IS_CLEAR],
    ["is no finding when it fails", [check(GATE_CHECK, "failure", { isOwn: true })], IS_CLEAR],
  ],
);

const FAILS = ['BLOCKER: The check "build" fails'];
const TO_FIXER: Next = { ...FIXES, records: FAILS };
const ALSO_ON_BASE: Next = {
  ...AWAITS_A_PERSON,
  records: ['BLOCKER: The check "build" fails, and on the base too'],
};
const failing = check("build", "failure");
const logged: Change = (scene) => scene.logs.set(70, "Expected a name.");
const raisedFor = (head: string) =>
  finding("BLOCKER", { source: "slicewise", cause: causeName("ci", causeKey.failingCheck(head, "build")) });

function on(commit: string, state: Check["state"], name = "build"): Change {
  return (scene) => scene.checksByCommit.set(commit, [checkOf(name, state)]);
}

table("a failing check", sliceOfMany, [
  ["goes to the fixer with its log", [failing, logged], { ...TO_FIXER, mentions: "Expected a name." }],
  [
    "of another App goes to the fixer with its summary, if it is required",
    [check("build", "failure", { isJob: false, summary: "Too slow.", ...required }), logged],
    { ...TO_FIXER, mentions: "Too slow." },
  ],
  [
    "of another App goes to a person otherwise",
    [check("build", "failure", { isJob: false })],
    { ...AWAITS_A_PERSON, records: FAILS },
  ],
  [
    "of commit messages goes to a person",
    [check("DCO", "failure")],
    { ...AWAITS_A_PERSON, records: [`BLOCKER: The check "DCO" refuses a commit's message`] },
  ],
  [
    "is a finding even before verification",
    [never(verified), failing],
    { ...verifies("review"), records: FAILS },
  ],
  ["goes to a person if it fails on the task's branch too", [failing, on("first", "failure")], ALSO_ON_BASE],
  [
    "goes to a person if it fails on main, and the task's branch has not run it",
    [failing, on("base", "failure")],
    ALSO_ON_BASE,
  ],
  [
    "goes to a person if it fails on main, and is still running on the task's branch",
    [failing, on("first", "pending"), on("base", "failure")],
    ALSO_ON_BASE,
  ],
  [
    "goes to the fixer if it passes on the task's branch",
    [failing, on("first", "success"), on("base", "failure")],
    TO_FIXER,
  ],
  [
    "goes to the fixer if it is another check that fails on the base",
    [failing, on("first", "failure", "lint")],
    TO_FIXER,
  ],
  [
    "goes to a person once the fixer has answered it",
    [failing, raisedFor("head"), answered("B1")],
    AWAITS_A_PERSON,
  ],
  ["holds nothing once it is waived", [failing, raisedFor("head"), cleared("B1", "waived")], MERGES_SLICE],
  [
    "is not covered by a waiver for another commit",
    [failing, raisedFor("older"), cleared("B1", "waived")],
    TO_FIXER,
  ],
  [
    "lapses when it passes",
    [check("build", "success"), raisedFor("head")],
    { ...MERGES_SLICE, records: ["B1 lapsed"] },
  ],
  [
    "lapses when people take the pull request over",
    [
      failing,
      raisedFor("head"),
      recorded("task.stopped", { by: "maintainer", byWriter: true, how: "command" }),
    ],
    { phase: undefined, says: "Stopped by maintainer", records: ["B1 lapsed"], isGateGreen: true },
  ],
]);

const onFixSlice = all(
  finding("MINOR"),
  fixSliceAdded(["M1"]),
  done(writeName.slicePull("s3"), { number: 23 }),
  (scene) => {
    scene.otherPulls.push(scene.pull);
    scene.setPull({
      number: 23,
      headBranch: sliceBranch(TASK, "s3"),
      baseBranch: TASK_BRANCH,
      baseHead: "head",
    });
  },
  pushed("mended"),
  worked("build", { slice: "s3" }),
);

table(
  "a failing check on a fix slice",
  [...landing, onFixSlice],
  [
    [
      "is not blamed on the task's branch, which the slice is there to mend",
      [failing, on("head", "failure")],
      { phase: "build", says: "Verifying #23", wants: ["run verify on mended"], records: FAILS },
    ],
  ],
);

const job = (state: Check["state"], fields: Partial<Check> = {}) =>
  check("build", state, { run: { id: 7, isOver: true }, ...fields });
const RERUN = writeName.rerun("head", 7, { newestJob: 70, checks: ["build"] });
const stillGoing = { run: { id: 7, isOver: false } };

table("a failed job", sliceOfMany, [
  ["is rerun before anyone is sent after it", [job("failure")], { ...waitsFor("build"), wants: ["rerun 7"] }],
  [
    "is rerun under a name that holds its own run's failures alone",
    [
      job("failure"),
      job("success", { id: 71, name: "lint" }),
      job("failure", { id: 80, name: "docs", run: { id: 8, isOver: true } }),
    ],
    {
      phase: "review",
      says: 'Waiting for "build" and "docs"',
      wants: ["rerun 7", "rerun 8"],
      mentions: `"${RERUN}"`,
    },
  ],
  [
    "waits for the rest of its run",
    [job("failure", stillGoing), after(MINUTE)],
    { ...waitsFor("build"), wakesIn: 59 * MINUTE },
  ],
  ["goes to the fixer if that run never ends", [job("failure", stillGoing), after(60 * MINUTE)], TO_FIXER],
  [
    "is not rerun twice while the old failure shows",
    [job("failure"), done(RERUN)],
    { ...waitsFor("build"), wakesIn: 10 * MINUTE },
  ],
  [
    "goes to the fixer if the rerun never starts",
    [job("failure"), done(RERUN), after(10 * MINUTE)],
    TO_FIXER,
  ],
  ["goes to the fixer if it fails again", [done(RERUN), job("failure", { id: 71 })], TO_FIXER],
  ["goes to the fixer if GitHub refuses the rerun", [job("failure"), refused(RERUN)], TO_FIXER],
  [
    "is rerun again on a new commit",
    [job("failure"), done(writeName.rerun("older", 7, { newestJob: 60, checks: ["build"] }))],
    { ...waitsFor("build"), wants: ["rerun 7"] },
  ],
]);

// A merge goes alone, so these rows hold it back to show the comment.
const unapproved = pull({ reviewDecision: "REVIEW_REQUIRED" });
const HELD: Next = { phase: "review", asks: "#10 needs approval on GitHub", isGateGreen: true };

table(
  "a job that passes",
  [...sliceOfMany, unapproved],
  [
    [
      "is reported as flaky if it had to be rerun",
      [done(RERUN), job("success", { id: 71 })],
      { ...HELD, wants: ["comment: flaky"] },
    ],
    ["is not flaky if it was another job that failed", [done(RERUN), job("success", { name: "lint" })], HELD],
    ["is not flaky if the App's rerun was refused", [refused(RERUN), job("success", { id: 71 })], HELD],
  ],
);
