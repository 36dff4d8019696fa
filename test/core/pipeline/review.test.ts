import { writeName } from "../../../src/core/ledger/names.ts";
import { fingerprint } from "../../../src/core/review/diff.ts";
import {
  accepted,
  all,
  allowsOnly,
  answered,
  audited,
  baseMoved,
  config,
  done,
  finding,
  offered,
  planned,
  pushed,
  recorded,
  retried,
  reviewed,
  reviewRequested,
  round,
  sliceMerged,
  synced,
  verified,
  writtenUp,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { audits, merges, MERGES_SLICE, reviews } from "./outcomes.ts";
import { type Change, TASK_BRANCH } from "./scene.ts";
import { never, table } from "./table.ts";

const PENDING = { BLOCKER: "pending", IMPORTANT: "pending", MINOR: "pending" };
const light: Change = (scene) =>
  Object.assign(scene.recorded("task.started")[0]!, { label: "slicewise:light" });
const panel = (...names: string[]) => ({ calls: names.map((name) => ({ name })) });

table("a review", sliceOfMany, [
  [
    "that is missing is run by three reviewers, and holds every severity",
    [never(reviewed)],
    { ...reviews(1), checks: PENDING, ticket: { calls: [{}, {}, {}] } },
  ],
  [
    "that is missing is not claimed by the gate",
    [never(reviewed)],
    { ...reviews(1), omits: "reviewed the change as it stands" },
  ],
  ["that is current is named by the gate", [], { ...MERGES_SLICE, mentions: "reviewed by Slicewise" }],
  [
    "is run by one reviewer in a light task",
    [never(reviewed), light],
    { ...reviews(1), ticket: panel("reviewer") },
  ],
  [
    "of other content does not count",
    [pushed("newer"), verified],
    { ...reviews(2, "newer"), checks: PENDING },
  ],
  ["of another pull request does not count", [never(reviewed), round({ pull: 22 })], reviews(1)],
  [
    "stands through a commit that leaves the change as it was",
    [baseMoved(), synced, verified],
    { ...MERGES_SLICE, wants: ["squash #10 at synced"] },
  ],
  [
    "is run again after a sync that alters the change",
    [baseMoved({ "src/greet.ts": "theirs" }), synced, verified],
    reviews(2, "synced"),
  ],
  ["stands through a new plan", [planned(["s1", "s2"])], MERGES_SLICE],
  ["is run again after a later /review", [reviewRequested], reviews(2)],
  ["is run once for each /review", [reviewRequested, reviewed], MERGES_SLICE],
  ["is run again to judge the fixer's answer", [finding("BLOCKER"), answered("B1")], reviews(2)],
  [
    "is posted before anything merges",
    [round({}, { isPosted: false })],
    { phase: "review", says: "Posting the review", wants: ["review"] },
  ],
]);

table("a lone slice's audit", loneSlice, [
  [
    "that is missing is run",
    [never(audited)],
    { ...audits(), checks: { BLOCKER: "success", gate: "pending" } },
  ],
  ["does not stand in for its review", [never(reviewed)], { ...reviews(1), checks: PENDING }],
  [
    "of other content does not count",
    [never(offered, accepted), pushed("newer"), verified, reviewed],
    audits("newer"),
  ],
  ["from before the plan does not count", [planned(["s1"]), verified], audits()],
  [
    "is not held up by a finding that holds nothing",
    [never(audited), config({ gate: { slices: "IMPORTANT" } }), finding("MINOR")],
    audits(),
  ],
  ["is skipped in a light task", [never(audited), light], merges()],
]);

table("a landing's audit", landing, [
  ["that is missing is run, and holds every severity", [never(audited)], { ...audits(), checks: PENDING }],
  ["judges the findings, since no review does", [never(audited), finding("BLOCKER", { pull: 21 })], audits()],
  ["is run even in a light task", [never(audited), light], audits()],
  ["does not answer a /review", [reviewRequested, audited], { ...reviews(1), checks: PENDING }],
  [
    "is not enough after the ledger was restored",
    [recorded("restore.noticed", { markers: [] }), retried(), audited],
    reviews(1),
  ],
]);

const unaudited = landing.filter((step) => ![audited, offered, accepted].includes(step));
const third = [planned(["s1", "s2", "s3"]), writtenUp];
const byPerson = { by: "maintainer" };
const AUDIT_IS_ENOUGH = audits("last");
const NEEDS_A_REVIEW = reviews(1, "last");

/** s3 was rebased in as the commits `middle` and `last`. Its reviewers read what lies between `from` and `last`. */
function rebasedIn(from: string): Change {
  return all(pushed("middle", { "src/middle.ts": "code" }), sliceMerged("s3", "last"), (scene) =>
    round({ pull: 23, head: "s3-head", fingerprint: fingerprint(scene.diff(from, "last"), "last") })(scene),
  );
}

function reset(branch: string, sha: string): Change {
  return (scene) => {
    scene.branches.set(branch, sha);
    scene.setPull({ baseHead: scene.branches.get("main")! });
  };
}

/** GitHub lists 250 commits at most, and these fill that list with the App's own syncs. */
function syncs(count: number): Change {
  return (scene) => {
    for (let index = count - 1; index >= 0; index--) {
      const sha = index === 0 ? "last" : `sync${index}`;
      all(done(writeName.sync(10, scene.pull.head, "base"), { sha }), pushed(sha, {}))(scene);
    }
  };
}

table("a landing", unaudited, [
  ["needs a review for a person's commit on top", [pushed("last"), verified], NEEDS_A_REVIEW],
  [
    "needs a review for a person's commit beneath a slice",
    [pushed("theirs"), ...third, sliceMerged("s3", "last"), verified],
    NEEDS_A_REVIEW,
  ],
  [
    "needs no second review for that commit",
    [pushed("theirs"), reviewed, ...third, sliceMerged("s3", "last"), verified],
    AUDIT_IS_ENOUGH,
  ],
  [
    "needs a review for a commit that was only audited",
    [pushed("theirs"), audited, ...third, sliceMerged("s3", "last"), verified],
    NEEDS_A_REVIEW,
  ],
  [
    "needs a second review to judge an answer on the same commit",
    [pushed("last"), verified, reviewed, finding("BLOCKER"), answered("B1")],
    reviews(2, "last"),
  ],
  ["needs no review for the App's own sync", [baseMoved(), synced, verified], audits("synced")],
  [
    "needs a review for a slice that a person merged past its gate",
    [
      ...third,
      round({ pull: 23, head: "s3-head" }),
      sliceMerged("s3", "last", { ...byPerson, openGate: "Not verified yet" }),
      verified,
    ],
    NEEDS_A_REVIEW,
  ],
  [
    "needs a review for a slice that a person merged unreviewed, under a green gate",
    [...third, sliceMerged("s3", "last", byPerson), verified],
    NEEDS_A_REVIEW,
  ],
  [
    "needs none for a reviewed slice that a person merged",
    [...third, round({ pull: 23, head: "s3-head" }), sliceMerged("s3", "last", byPerson), verified],
    AUDIT_IS_ENOUGH,
  ],
  [
    "needs none for a slice that a person merged after the App's sync",
    [
      ...third,
      done(writeName.sync(23, "older", "head"), { sha: "s3-head" }),
      sliceMerged("s3", "last", byPerson),
      verified,
    ],
    AUDIT_IS_ENOUGH,
  ],
  [
    "needs none for a slice that was rebased in as it was reviewed",
    [...third, rebasedIn("head"), verified],
    AUDIT_IS_ENOUGH,
  ],
  [
    "needs none for a slice that was rebased straight onto the base",
    [
      ...["s1", "s2"].map((slice) => recorded("slice.dropped", { slice, by: null })),
      reset(TASK_BRANCH, "base"),
      ...third,
      rebasedIn("base"),
      verified,
    ],
    AUDIT_IS_ENOUGH,
  ],
  [
    "needs none if the base has taken in an earlier slice",
    [reset("main", "first"), ...third, sliceMerged("s3", "last"), verified],
    AUDIT_IS_ENOUGH,
  ],
  [
    "needs none for a slice that was rebased onto a reviewed commit",
    [pushed("theirs"), reviewed, ...third, rebasedIn("theirs"), verified],
    AUDIT_IS_ENOUGH,
  ],
  [
    "needs a review if the rebased commits hold more than was reviewed",
    [...third, rebasedIn("middle"), verified],
    NEEDS_A_REVIEW,
  ],
  [
    "needs a review for such commits where nothing can be rebased",
    [allowsOnly("squash", "merge"), ...third, rebasedIn("head"), verified],
    NEEDS_A_REVIEW,
  ],
  ["needs none while GitHub can list all its commits", [syncs(247), verified], AUDIT_IS_ENOUGH],
  ["needs a review once that list may be cut short", [syncs(248), verified], NEEDS_A_REVIEW],
]);
