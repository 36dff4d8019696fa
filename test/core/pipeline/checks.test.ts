import { expect } from "vitest";
import { causeKey, causeName, occasion, writeName } from "../../../src/core/ledger/names.ts";
import { sliceBranch } from "../../../src/core/model/branches.ts";
import { GATE_CHECK } from "../../../src/core/model/checks.ts";
import type { Check } from "../../../src/core/model/snapshot.ts";
import { HOUR, MINUTE } from "../../../src/core/model/time.ts";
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
  ciRun,
  cleared,
  config,
  done,
  finding,
  pull,
  recorded,
  refused,
  retried,
  reviewed,
  verified,
  workflow,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { AWAITS_A_PERSON, FIXES, merges, MERGES_SLICE, reviews, verifies, waitsFor } from "./outcomes.ts";
import { type Change, START, TASK, TASK_BRANCH } from "./scene.ts";
import { never, type Next, noted, table, waited } from "./table.ts";

const required = { isRequired: true };
const requires = (...requiredChecks: string[]) => branchRules({ requiredChecks });
const OVERDUE: Next = { phase: "review", asks: "A required check on #10 has not finished" };

function waived(keyOf: typeof causeKey.failingCheck, kind: "ci" | "check" = "check"): Change[] {
  const cause = causeName(kind, keyOf("head", "build"));
  return [finding("BLOCKER", { source: "slicewise", cause }), cleared("B1", "waived")];
}

/** The check that stands for a run whose jobs do not tell how it is doing. */
function wholeRun(state: Check["state"], cutShort: Check["cutShort"] = null): Change {
  return check("CI", state, {
    id: null,
    isJob: false,
    cutShort,
    run: ciRun({ isOver: state !== "pending" }),
  });
}

table("another check", loneSlice, [
  ["that passed holds nothing", [requires("build"), check("build", "success", required)], merges()],
  ["that was skipped holds nothing", [check("build", "neutral")], merges()],
  [
    "that is running is awaited for an hour",
    [after(30 * MINUTE), check("build", "pending")],
    { ...waitsFor("build"), wakesIn: 60 * MINUTE },
  ],
  [
    "that has not started is awaited from when it is first seen",
    [after(2 * HOUR), check("build", "pending", { startedAt: null }), waited(20 * MINUTE)],
    { ...waitsFor("build"), wakesIn: 40 * MINUTE },
  ],
  [
    "that is run again under its old start gets its hour",
    [after(2 * HOUR), check("build", "pending", { startedAt: START })],
    { ...waitsFor("build"), wakesIn: HOUR, event: { type: "wait.started", occasion: "checks/10/head" } },
  ],
  [
    "that starts late has an hour of its own",
    [check("lint", "pending", { startedAt: START + 50 * MINUTE }), waited(HOUR)],
    { ...waitsFor("lint"), wakesIn: 50 * MINUTE },
  ],
  [
    "that never ends goes to a person though another has just started",
    [check("build", "pending", required), waited(HOUR), check("lint", "pending")],
    OVERDUE,
  ],
  [
    "that never ends goes to a person",
    [check("build", "pending"), waited(60 * MINUTE)],
    { ...AWAITS_A_PERSON, records: ['BLOCKER: The check "build" has not finished in 1 hour'] },
  ],
  [
    "that never ends is passed over once that is waived, even after a retry",
    [check("build", "pending"), waited(60 * MINUTE), ...waived(causeKey.unfinishedCheck), retried()],
    merges(),
  ],
  [
    "that never ends gets another hour from a retry",
    [check("build", "pending"), waited(60 * MINUTE), retried()],
    { ...waitsFor("build"), wakesIn: 60 * MINUTE },
  ],
  [
    "that fails is not covered by a waiver for its slowness",
    [...waived(causeKey.unfinishedCheck), check("build", "failure", { isJob: false })],
    { ...AWAITS_A_PERSON, records: ['BLOCKER: The check "build" fails'] },
  ],
  [
    "that a rule requires is not missed while the jobs that it needs are running",
    [requires("build"), after(30 * MINUTE), wholeRun("pending")],
    waitsFor("CI"),
  ],
  [
    "that never ends goes to a person if it is required",
    [check("build", "pending", required), waited(60 * MINUTE)],
    OVERDUE,
  ],
  [
    "that a rule requires is given ten minutes to appear",
    [requires("build"), check("lint", "success")],
    { ...waitsFor("build"), wakesIn: 10 * MINUTE },
  ],
  [
    "that never appears goes to a person",
    [requires("build"), waited(10 * MINUTE)],
    { phase: "review", asks: "A required check on #10 never started" },
  ],
  [
    "that a new rule requires is given its ten minutes",
    [after(HOUR), requires("build")],
    { ...waitsFor("build"), wakesIn: 10 * MINUTE },
  ],
  [
    "that never appears gets ten more minutes from a retry",
    [requires("build"), waited(10 * MINUTE), retried()],
    { ...waitsFor("build"), wakesIn: 10 * MINUTE },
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
const silent = check("build", "failure", { title: "" });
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
    "that left no log goes to a person",
    [silent],
    { ...AWAITS_A_PERSON, records: FAILS, mentions: "left no log" },
  ],
  ["that has only a log goes to the fixer", [silent, logged], TO_FIXER],
  ["stays waived when its log expires", [silent, raisedFor("head"), cleared("B1", "waived")], MERGES_SLICE],
  [
    "of a signed agreement goes to a person, though it is required",
    [check("license/cla", "failure", { isJob: false, ...required })],
    { ...AWAITS_A_PERSON, records: ['BLOCKER: The check "license/cla" fails'] },
  ],
  [
    "of labels goes to a person",
    [check("Check PR labels", "failure")],
    { ...AWAITS_A_PERSON, records: ['BLOCKER: The check "Check PR labels" fails'] },
  ],
  [
    "of code that deals with labels goes to the fixer",
    [check("test (labels)", "failure")],
    { ...FIXES, records: ['BLOCKER: The check "test (labels)" fails'] },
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

const raisedAndWaived = all(noted("finding.raised"), cleared("B1", "waived"));
const inDocs = { id: 80, source: "workflow 2" };
const noChecks = pull({ checks: [] });

table("a namesake", sliceOfMany, [
  [
    "in another workflow is not covered by a waiver",
    [failing, raisedAndWaived, check("build", "failure", inDocs)],
    TO_FIXER,
  ],
  [
    "in the same run is not covered by a waiver",
    [
      failing,
      check("build", "pending", { id: 71 }),
      raisedAndWaived,
      noChecks,
      failing,
      check("build", "failure", { id: 71 }),
    ],
    TO_FIXER,
  ],
  [
    "that is only the same job's next attempt stays waived",
    [failing, raisedAndWaived, noChecks, check("build", "failure", { id: 71 })],
    MERGES_SLICE,
  ],
  [
    "that is slow is not covered by a waiver",
    [check("build", "pending"), waited(HOUR), raisedAndWaived, check("build", "pending", inDocs)],
    waitsFor("build"),
  ],
  [
    "that wants action is not covered by a waiver",
    [check("build", "action_required"), raisedAndWaived, check("build", "action_required", inDocs)],
    { ...AWAITS_A_PERSON, records: ['BLOCKER: The check "build" is waiting for a person'] },
  ],
  [
    "is not covered by a stored waiver that names no workflow, which stays with the check that it links to",
    [
      finding("BLOCKER", { source: "slicewise", cause: "ci:head build", url: "https://github.test/70" }),
      cleared("B1", "waived"),
      check("build", "failure", { url: "https://github.test/70" }),
      check("build", "failure", { ...inDocs, url: "https://github.test/80" }),
    ],
    { ...TO_FIXER, event: { finding: expect.objectContaining({ cause: "ci:[workflow 2] head build" }) } },
  ],
  [
    "that fails on the base excuses no failure here",
    [failing, (scene) => scene.checksByCommit.set("first", [checkOf("build", "failure", inDocs)])],
    TO_FIXER,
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
  check("build", state, { run: ciRun(), ...fields });
const RERUN = writeName.rerun("head", 7, { newestJob: 70, checks: ["build"] });
const stillGoing = { run: ciRun({ isOver: false }) };

table("a failed job", sliceOfMany, [
  ["is rerun before anyone is sent after it", [job("failure")], { ...waitsFor("build"), wants: ["rerun 7"] }],
  [
    "is rerun under a name that holds its own run's failures alone",
    [
      job("failure"),
      job("success", { id: 69, name: "lint" }),
      job("failure", { id: 80, name: "docs", run: ciRun({ id: 8 }) }),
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
    [job("failure", stillGoing)],
    { ...waitsFor("build"), wakesIn: HOUR, event: { type: "wait.started", occasion: "checks/10/head" } },
  ],
  ["goes to the fixer if that run never ends", [job("failure", stillGoing), after(60 * MINUTE)], TO_FIXER],
  [
    "is not rerun twice while the old failure shows",
    [job("failure"), done(RERUN)],
    { ...waitsFor("build"), records: ["wait.started"], wakesIn: 10 * MINUTE },
  ],
  [
    "goes to the fixer if the rerun never starts",
    [job("failure"), done(RERUN), after(10 * MINUTE)],
    TO_FIXER,
  ],
  [
    "is not awaited again after a retry, once it is waived",
    [job("failure"), done(RERUN), after(10 * MINUTE), raisedAndWaived, retried()],
    MERGES_SLICE,
  ],
  ["goes to the fixer if it fails again", [done(RERUN), job("failure", { id: 71 })], TO_FIXER],
  [
    "is not called flaky because a namesake passes",
    [done(RERUN), job("failure", { id: 71 }), job("success", { id: 72 })],
    TO_FIXER,
  ],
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
    [
      "is not flaky if it was another job that failed",
      [done(RERUN), job("success", { name: "lint" }), job("neutral", { id: 71 })],
      HELD,
    ],
    ["is not flaky if the App's rerun was refused", [refused(RERUN), job("success", { id: 71 })], HELD],
  ],
);

const toPerson = (title: string): Next => ({ ...AWAITS_A_PERSON, records: [`BLOCKER: ${title}`] });

const running = { run: ciRun({ isOver: false, isRunning: true }) };
const slow = finding("BLOCKER", {
  source: "slicewise",
  cause: causeName("check", causeKey.unfinishedCheck("head", "build")),
});
const patient = config({ limits: { checkMinutes: 90 } });

table("a long suite", sliceOfMany, [
  [
    "is awaited while a job is running",
    [job("pending", running), waited(6 * HOUR)],
    { ...waitsFor("build"), wakesIn: HOUR },
  ],
  [
    "goes to a person once it has outrun GitHub's own limit",
    [job("pending", running), waited(7 * HOUR)],
    toPerson('The check "build" has not finished in 7 hours'),
  ],
  [
    "goes to a person after an hour if no runner takes it",
    [job("pending", stillGoing), waited(HOUR)],
    { ...toPerson('The check "build" has not finished in 1 hour'), mentions: "limits.checkMinutes" },
  ],
  [
    "has a queued job timed from the end of the one before",
    [job("pending", { run: ciRun({ isOver: false, movedAt: START + 2 * HOUR }) }), waited(2 * HOUR)],
    { ...waitsFor("build"), wakesIn: HOUR },
  ],
  [
    "keeps a failed job from the fixer until it can be rerun",
    [job("failure", running), after(2 * HOUR)],
    waitsFor("build"),
  ],
  [
    "of another App has the time that the config gives",
    [patient, check("build", "pending", { isJob: false }), waited(90 * MINUTE)],
    toPerson('The check "build" has not finished in 90 minutes'),
  ],
  [
    "loses its blocker when the config gives it more time",
    [check("build", "pending"), waited(HOUR), slow, patient],
    { ...waitsFor("build"), records: ["B1 lapsed"], wakesIn: 30 * MINUTE },
  ],
  [
    "loses its blocker when it passes",
    [slow, check("build", "success")],
    { ...MERGES_SLICE, records: ["B1 lapsed"] },
  ],
]);

table("a rerun", sliceOfMany, [
  ["is awaited while GitHub shows nothing of its run", [done(RERUN)], waitsFor("build")],
  [
    "is awaited though the reply to it was lost",
    [job("failure"), noted("rerun.requested"), pull({ checks: [] })],
    waitsFor("build"),
  ],
  [
    "is awaited while GitHub shows only the jobs that had passed",
    [done(RERUN), job("success", { id: 71, name: "lint" })],
    waitsFor("build"),
  ],
  [
    "is not stood in for by a namesake in another run",
    [
      job("success", { id: 69, name: "lint" }),
      job("neutral", { id: 80, run: ciRun({ id: 8 }) }),
      after(MINUTE),
      done(RERUN),
    ],
    waitsFor("build"),
  ],
  [
    "that never shows goes to a person",
    [done(RERUN), waited(60 * MINUTE)],
    toPerson('The check "build" has not finished in 1 hour'),
  ],
  [
    "whose jobs come back under other names counts after ten minutes",
    [done(RERUN), job("success", { id: 71, name: "build (linux)" }), after(10 * MINUTE)],
    MERGES_SLICE,
  ],
  [
    "is over once a newer run has replaced it",
    [done(RERUN), job("success", { id: 80, run: ciRun({ id: 8 }) })],
    MERGES_SLICE,
  ],
  [
    "of a long run has its own hour, though the old failure still shows",
    [
      job("failure", { run: ciRun({ isOver: false, movedAt: START + 90 * MINUTE }) }),
      after(90 * MINUTE),
      done(RERUN),
    ],
    { ...waitsFor("build"), wakesIn: 60 * MINUTE },
  ],
  [
    "is not started while another run of the workflow is going",
    [job("failure"), job("pending", { id: 80, run: ciRun({ id: 8, isOver: false }) })],
    waitsFor("build"),
  ],
]);

const cancelled = { cutShort: "cancelled" } as const;
const elsewhere = (cutShort: Check["cutShort"]) =>
  check("build", "failure", { isJob: false, cutShort, ...required });
const jobsAwaited = recorded("wait.started", { occasion: occasion.jobsNotShown(7) });

table("a check that was cut short", sliceOfMany, [
  [
    "is rerun once",
    [job("failure", cancelled)],
    { ...waitsFor("build"), wants: ["rerun 7"], mentions: '"rerun/head/7/70"' },
  ],
  [
    "is rerun though it judges titles",
    [job("failure", { ...cancelled, name: "PR title" })],
    { ...waitsFor("PR title"), wants: ["rerun 7"] },
  ],
  [
    "goes to a person if it is cancelled again",
    [done(RERUN), job("failure", { ...cancelled, id: 71 })],
    toPerson('The check "build" was cancelled'),
  ],
  ["goes to a person if it is stale", [elsewhere("stale")], toPerson('The check "build" went stale')],
  ["goes to a person if it met an error", [elsewhere("errored")], toPerson('The check "build" met an error')],
  [
    "goes to a person if another App timed out",
    [elsewhere("timed-out")],
    toPerson('The check "build" timed out'),
  ],
  [
    "goes to a person if its end is new to Slicewise",
    [elsewhere("unknown")],
    toPerson('The check "build" ended in a way that Slicewise does not know'),
  ],
  ["goes to the fixer if a job timed out", [check("build", "failure", { cutShort: "timed-out" })], TO_FIXER],
  [
    "goes to a person at once if its run could not start",
    [wholeRun("failure", "unstarted")],
    toPerson('The workflow "CI" could not start'),
  ],
  [
    "is given two minutes if its run shows no failed job",
    [wholeRun("failure", "no-failed-job")],
    { ...waitsFor("CI"), records: ["wait.started"], wakesIn: 2 * MINUTE },
  ],
  [
    "goes to a person if its run shows no failed job and cannot be rerun",
    [wholeRun("failure", "no-failed-job"), jobsAwaited, after(2 * MINUTE), refused(RERUN)],
    toPerson('The workflow "CI" failed with no failed job'),
  ],
  [
    "is left to the fix of the job whose failure cancelled it",
    [refused(RERUN), job("failure"), job("failure", { ...cancelled, id: 71, name: "lint" })],
    TO_FIXER,
  ],
  [
    "is not covered by a waiver for the job whose failure cancelled it",
    [
      refused(RERUN),
      job("failure"),
      job("failure", { ...cancelled, id: 71, name: "lint" }),
      ...waived(causeKey.failingCheck, "ci"),
    ],
    toPerson('The check "lint" was cancelled'),
  ],
  [
    "stays waived if that was done while it counted as a failure",
    [check("build", "failure", cancelled), ...waived(causeKey.failingCheck, "ci")],
    MERGES_SLICE,
  ],
  [
    "on the base excuses no failure here",
    [failing, (scene) => scene.checksByCommit.set("first", [checkOf("build", "failure", cancelled)])],
    TO_FIXER,
  ],
]);

table("another App's check under one of our names", sliceOfMany, [
  [
    "is never the fixer's to mend",
    [check(GATE_CHECK, "failure", { isJob: false, ...required })],
    toPerson(`The check "${GATE_CHECK}" fails`),
  ],
  [
    "opens no merge",
    [checksLag, check(GATE_CHECK, "success", { isJob: false })],
    { ...MERGES_SLICE, wants: [] },
  ],
]);

const unsigned = (fields: Partial<Check> = {}) =>
  check("build", "action_required", { isJob: false, summary: "Legal must sign.", ...fields });
const ASKS_FOR_ACTION: Next = { phase: "review", asks: "A required check on #10 is waiting for a person" };

table("a check that wants action", sliceOfMany, [
  [
    "asks at once, in its own words",
    [unsigned(required)],
    { ...ASKS_FOR_ACTION, mentions: "Legal must sign." },
  ],
  [
    "asks while the review goes on",
    [never(reviewed), unsigned(required)],
    { ...ASKS_FOR_ACTION, wants: reviews(1).wants },
  ],
  ["asks while other checks run", [unsigned(required), check("lint", "pending")], ASKS_FOR_ACTION],
  [
    "is a finding if no rule requires it",
    [never(reviewed), unsigned()],
    {
      ...toPerson('The check "build" is waiting for a person'),
      wants: reviews(1).wants,
      mentions: "Legal must sign.",
    },
  ],
  ["holds nothing once that is waived", [unsigned(), ...waived(causeKey.actionForCheck)], MERGES_SLICE],
  [
    "may be a run that awaits approval",
    [wholeRun("action_required")],
    { ...toPerson('The workflow "CI" is waiting for a person'), mentions: "Approve its run" },
  ],
]);

const onAction = (type: string) => workflow(`name: Late\non: { pull_request: { types: [opened, ${type}] } }`);
const chained = workflow("name: Late\non: { workflow_run: { workflows: CI, types: [completed] } }");
const readied = pull({ readyAt: START });
const lateRun = (createdAt: number) => job("success", { run: ciRun({ workflow: "Late", createdAt }) });

table("a workflow with no run yet", sliceOfMany, [
  [
    "is given two minutes after the draft is marked ready",
    [onAction("ready_for_review"), readied],
    { ...waitsFor("Late"), wakesIn: 2 * MINUTE },
  ],
  [
    "is awaited before GitHub shows that the draft was marked ready",
    [onAction("ready_for_review"), done(writeName.ready(10))],
    waitsFor("Late"),
  ],
  [
    "is not stood in for by its earlier run",
    [onAction("ready_for_review"), readied, lateRun(START - MINUTE)],
    waitsFor("Late"),
  ],
  ["holds nothing once it has run", [onAction("ready_for_review"), readied, lateRun(START)], MERGES_SLICE],
  [
    "holds nothing if it never starts",
    [onAction("ready_for_review"), readied, after(2 * MINUTE)],
    MERGES_SLICE,
  ],
  ["holds nothing if something else starts it", [onAction("edited"), readied], MERGES_SLICE],
  ["holds nothing if its file is broken", [workflow("on: *ready_for_review"), readied], MERGES_SLICE],
  [
    "is awaited after the title changes",
    [
      onAction("edited"),
      pull({ renamed: { at: START, by: { login: "maintainer", isBot: false }, from: "A", to: "B" } }),
    ],
    waitsFor("Late"),
  ],
  [
    "is awaited after the run that it is chained to",
    [chained, job("success")],
    { ...waitsFor("Late"), wakesIn: 2 * MINUTE },
  ],
  [
    "holds nothing if it is chained to another",
    [chained, job("success", { run: ciRun({ workflow: "Docs" }) })],
    MERGES_SLICE,
  ],
]);
