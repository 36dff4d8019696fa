import { expect } from "vitest";
import { causeName } from "../../../src/core/ledger/names.ts";
import {
  after,
  all,
  answered,
  audited,
  branchRules,
  check,
  cleared,
  commented,
  config,
  failedVerification,
  finding,
  fixSliceAdded,
  planned,
  recorded,
  requestedFix,
  retried,
  reviewed,
  times,
  verified,
  worked,
  writtenUp,
} from "./changes.ts";
import { MINUTE } from "../../../src/core/model/time.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { ADDS_FIX_SLICE, AWAITS_A_PERSON, FIXES, merges, MERGES_SLICE, waitsFor } from "./outcomes.ts";
import { type Next, table, waited } from "./table.ts";

const byWriter = { source: "writer", author: "maintainer" } as const;
const byBot = { source: "bot", author: "coderabbitai[bot]" } as const;
const bySystem = { source: "slicewise", cause: causeName("review", "unread") } as const;

table("a finding", loneSlice, [
  [
    "that is a BLOCKER goes to the fixer, and fails the gate",
    [finding("BLOCKER")],
    { ...FIXES, checks: { BLOCKER: "failure", gate: "failure" } },
  ],
  ["that is IMPORTANT goes to the fixer", [finding("IMPORTANT")], FIXES],
  ["that is MINOR goes to the fixer", [finding("MINOR")], FIXES],
  [
    "at the threshold goes to the fixer",
    [config({ gate: { slices: "IMPORTANT" } }), finding("IMPORTANT")],
    FIXES,
  ],
  [
    "below the threshold holds nothing",
    [config({ gate: { slices: "IMPORTANT" } }), finding("MINOR")],
    { ...merges(), checks: { MINOR: "neutral" } },
  ],
  ["that is waived holds nothing", [finding("BLOCKER"), cleared("B1", "waived")], merges()],
  [
    "in a writer's comment goes to the fixer",
    [commented("maintainer", "BLOCKER: It shouts.")],
    { ...FIXES, records: ["BLOCKER: It shouts."] },
  ],
  ["in a stranger's comment holds nothing", [commented("stranger", "BLOCKER: It shouts.")], merges()],
  ["of a review bot goes to the fixer", [finding("BLOCKER", byBot)], FIXES],
  [
    "of a writer is theirs to clear once it is answered",
    [finding("BLOCKER", byWriter), answered("B1")],
    { phase: "review", asks: "#10 is waiting for maintainer" },
  ],
  ["that no change of code can mend goes to a person", [finding("BLOCKER", bySystem)], AWAITS_A_PERSON],
  [
    "that the fixer can mend goes to it alone",
    [finding("BLOCKER", bySystem), finding("MINOR")],
    { ...FIXES, event: { findings: ["M1"] } },
  ],
]);

const open = finding("BLOCKER");
const fixRound = worked("fix");
const roundsSet = (rounds: number | "unlimited") =>
  recorded("budget.rounds-set", { by: "maintainer", rounds });
const spent = (rounds: string): Next => ({ phase: "review", asks: `#10 has used its budget of ${rounds}` });
const upheld = (id: string) => recorded("finding.upheld", { id, reason: "It is still there." });
const fixedInVain = all(worked("fix", { findings: ["B1"] }), answered("B1"), reviewed, upheld("B1"));
const IMPROVED_NOTHING: Next = { phase: "review", asks: "The last fix round on #10 improved nothing" };

table("a slice's fix rounds", sliceOfMany, [
  ["go on to a third", [open, times(2, fixRound)], FIXES],
  ["end after the third", [open, times(3, fixRound)], spent("3 fix rounds")],
  ["do not start with a budget of none", [open, config({ review: { rounds: 0 } })], spent("0 fix rounds")],
  ["go on when a writer raises the budget", [open, times(3, fixRound), roundsSet(4)], FIXES],
  ["go on without a limit", [open, times(9, fixRound), roundsSet("unlimited")], FIXES],
  ["do not count repairs", [open, times(3, worked("repair"))], FIXES],
  [
    "are not needed once the findings are fixed",
    [open, times(3, fixRound), cleared("B1", "fixed")],
    MERGES_SLICE,
  ],
  ["go past the budget for a /uat fix", [times(3, fixRound), requestedFix("B1")], FIXES],
  [
    "go past it only once for each request",
    [times(2, fixRound), requestedFix("B1"), fixedInVain],
    spent("3 fix rounds"),
  ],
  [
    "go past it for no other finding",
    [times(3, fixRound), requestedFix("B2"), cleared("B2", "fixed"), open],
    spent("3 fix rounds"),
  ],
  ["end when the reviewers uphold all that the last one answered", [open, fixedInVain], IMPROVED_NOTHING],
  [
    "end so even if it answered a writer too",
    [open, finding("MINOR", byWriter), worked("fix", { findings: ["B1", "M1"] }), upheld("B1")],
    IMPROVED_NOTHING,
  ],
  ["go on from there after a retry", [open, fixedInVain, retried()], FIXES],
  ["go on from there after a new budget", [open, fixedInVain, roundsSet(5)], FIXES],
  ["go on from there for a /uat fix", [open, fixedInVain, requestedFix("B2")], FIXES],
  [
    "go on if the last one cleared anything",
    [
      open,
      finding("MINOR"),
      worked("fix", { findings: ["B1", "M1"] }),
      upheld("B1"),
      upheld("M1"),
      cleared("M1", "fixed"),
    ],
    FIXES,
  ],
  [
    "go on if no reviewer has upheld what the last one answered",
    [open, worked("fix", { findings: ["B1"] })],
    FIXES,
  ],
]);

const addsSlice = (exemption: string | null): Next => ({
  ...ADDS_FIX_SLICE,
  event: { slice: expect.objectContaining({ id: "s3", exemption }) },
});

table("a finding on a landing", landing, [
  [
    "is mended by one more slice, with a failing test if our reviewers call it a BLOCKER",
    [open],
    addsSlice(null),
  ],
  ["needs no failing test if it is milder", [finding("IMPORTANT")], addsSlice("refactor")],
  [
    "needs no failing test if it is a failing check",
    [check("build", "failure")],
    { ...addsSlice("refactor"), records: ['BLOCKER: The check "build" fails', "fix-slice.added"] },
  ],
  [
    "reaches that slice without the words that GitHub does not draw",
    [commented("maintainer", "BLOCKER: slow <video>secret words</video>")],
    {
      ...ADDS_FIX_SLICE,
      records: [expect.stringContaining("BLOCKER: slow"), "fix-slice.added"],
      event: {
        slice: expect.objectContaining({ checklist: [expect.stringMatching(/^B1: slow(?!.*secret)/)] }),
      },
    },
  ],
  ["may have been raised on a merged slice", [finding("BLOCKER", { pull: 21 })], ADDS_FIX_SLICE],
  [
    "waits for running checks, so that one slice mends everything",
    [open, check("build", "pending")],
    waitsFor("build"),
  ],
  [
    "does not wait for a check that needs a person",
    [open, branchRules({ requiredChecks: ["build"] }), waited(10 * MINUTE)],
    ADDS_FIX_SLICE,
  ],
]);

/** A fix slice whose fixer disputed everything is finished, with nothing to merge. */
const disputedIn = (id: string, findings: string[]) =>
  all(fixSliceAdded(findings, id), worked("build", { slice: id, hasChanges: false }));
const closed = (by: string | null = "maintainer") =>
  all(
    retried(),
    after(MINUTE),
    recorded("closing.noticed", { slice: "s3", isClosed: true }),
    recorded("slice.dropped", { slice: "s3", by }),
  );
const oneRound = config({ review: { rounds: 1 } });
const STAYS_CLOSED: Next = { phase: "review", asks: "#10 is still held, and s3 was closed" };

table("a landing's fix slices", landing, [
  ["count as its fix rounds", [oneRound, open, disputedIn("s3", ["B1"])], spent("1 fix round")],
  ["do not count if they mended a verification", [oneRound, disputedIn("s3", []), open], ADDS_FIX_SLICE],
  [
    "end when one improves nothing",
    [open, disputedIn("s3", ["B1"]), answered("B1"), audited, upheld("B1")],
    IMPROVED_NOTHING,
  ],
  [
    "go on if the last one was dropped by a plan",
    [open, fixSliceAdded(["B1"]), upheld("B1"), recorded("slice.dropped", { slice: "s3", by: null })],
    ADDS_FIX_SLICE,
  ],
  ["are not added again for what a person closed", [open, fixSliceAdded(["B1"]), closed()], STAYS_CLOSED],
  [
    "are added again for a newer finding",
    [open, fixSliceAdded(["B1"]), closed(), finding("MINOR")],
    ADDS_FIX_SLICE,
  ],
  ["are added again after a retry", [open, fixSliceAdded(["B1"]), closed(), retried()], ADDS_FIX_SLICE],
  [
    "are added again after a new plan",
    [open, fixSliceAdded(["B1"]), closed(), planned(["s1", "s2"]), writtenUp, verified, audited],
    ADDS_FIX_SLICE,
  ],
  [
    "are not added again for a verification whose fix a person closed",
    [failedVerification, fixSliceAdded([]), closed(), failedVerification],
    { ...STAYS_CLOSED, phase: "land" },
  ],
  [
    "are added for a verification though a person closed one for findings",
    [open, fixSliceAdded(["B1"]), closed(), failedVerification],
    ADDS_FIX_SLICE,
  ],
]);
