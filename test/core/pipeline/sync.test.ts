import { occasion, writeName } from "../../../src/core/ledger/names.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import { LONGEST_STANDSTILL } from "../../../src/core/runs/stall.ts";
import {
  accepted,
  after,
  all,
  allowsOnly,
  baseMoved,
  branchRules,
  config,
  conflicted,
  done,
  offered,
  pull,
  pushed,
  recorded,
  refused,
  retried,
  slice,
  synced,
  verified,
  worked,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { merges, MERGES_SLICE, RESOLVES, reviews, SYNCS, verifies } from "./outcomes.ts";
import { type Change, TASK_BRANCH } from "./scene.ts";
import { never, type Next, noted, table } from "./table.ts";

const SYNC = writeName.sync(10, "head", "moved");
const syncedOnce = all(baseMoved({ "src/other.ts": "earlier" }, "earlier"), synced, verified);
const syncUndone = all(
  baseMoved(),
  done(SYNC, { sha: "synced" }),
  recorded("wait.started", { occasion: occasion.syncNotShown(10, "head") }),
  after(5 * MINUTE),
);
const linearHead = branchRules({ mustBeLinear: true }, TASK_BRANCH);

table("a base that has moved", loneSlice, [
  ["is merged in once after the acceptance", [baseMoved()], SYNCS],
  [
    "keeps the review and the acceptance, once the result is verified",
    [syncedOnce],
    merges("squash", "synced"),
  ],
  ["is not chased a second time", [syncedOnce, baseMoved()], merges("squash", "synced")],
  [
    "is merged in again if the last sync came before the acceptance",
    [never(accepted), syncedOnce, accepted, baseMoved()],
    SYNCS,
  ],
  ["is chased where a rule insists", [syncedOnce, baseMoved(), branchRules({ mustBeUpToDate: true })], SYNCS],
  [
    "is chased where GitHub calls the pull request behind",
    [syncedOnce, baseMoved(), pull({ mergeState: "BEHIND" })],
    SYNCS,
  ],
  [
    "holds the merge until GitHub shows the sync",
    [baseMoved(), done(SYNC, { sha: "synced" })],
    { ...SYNCS, wants: [], records: ["wait.started"], wakesIn: 5 * SECOND },
  ],
  [
    "is a person's matter if the sync has not shown after five minutes",
    [syncUndone],
    { phase: "land", asks: "#10 has lost its update from the base", wakesIn: null },
  ],
  ["is merged in again after a retry", [syncUndone, retried()], { ...SYNCS, records: ["wait.ended"] }],
  [
    "is left to a merge queue",
    [baseMoved(), branchRules({ hasMergeQueue: true })],
    { phase: "land", says: "#10 is in the merge queue", wants: ["enqueue head"], isGateGreen: true },
  ],
  [
    "is left to a person where the branch takes no merge commit",
    [baseMoved(), linearHead],
    { phase: "land", asks: "#10 must be rebased" },
  ],
  [
    "goes to a person if GitHub refuses the sync",
    [baseMoved(), refused(SYNC, 403)],
    { phase: "land", asks: "GitHub refused to update a branch" },
  ],
]);

const auto = config({ process: "auto" });
const hasTheFile: Change = ({ commits }) => (commits.get("base")!.files["src/greet.ts"] = "old");
const sameFileMoved = baseMoved({ "src/greet.ts": "theirs" });
const mergedByPerson: Change = (scene) => scene.commit(TASK_BRANCH, "by-hand", {}, scene.pull.baseHead);
const baseRewound: Change = (scene) => {
  scene.branches.set("main", "base");
  scene.setPull({ baseHead: "base" });
};
const syncedAgain: Change = (scene) => {
  const { head, baseHead } = scene.pull;
  scene.commit(TASK_BRANCH, "again", {}, baseHead);
  done(writeName.sync(10, head, baseHead), { sha: "again" })(scene);
};
const stands = (head: string): Next => ({ ...verifies("land", head), records: ["offer.carried"] });
const ends = (mentions: string, head = "synced"): Next => ({
  ...verifies("review", head),
  wants: [`run verify on ${head}`, "comment: void"],
  records: ["offer.voided"],
  mentions,
});
const [BY_THE_BASE, OTHERWISE] = ["has changed the same files", "is not the one that was shown"];

table(
  "an acceptance under process: auto",
  [hasTheFile, ...loneSlice, auto],
  [
    ["outlives a sync that leaves its edits alone", [sameFileMoved, synced], stands("synced")],
    [
      "outlives a second one",
      [
        all(sameFileMoved, synced, noted("offer.carried")),
        all(baseMoved({ "src/greet.ts": "more" }, "further"), syncedAgain),
      ],
      stands("again"),
    ],
    ["does not under process: full", [never(auto), sameFileMoved, synced], ends(BY_THE_BASE)],
    [
      "ends if the sync alters its edits",
      [sameFileMoved, synced, ({ commits }) => (commits.get("synced")!.files["src/greet.ts"] = "mixed")],
      ends(BY_THE_BASE),
    ],
    [
      "ends if the change is too large to list",
      [sameFileMoved, synced, (scene) => scene.hugeCommits.add("synced")],
      ends(BY_THE_BASE),
    ],
    ["ends at a person's merge", [sameFileMoved, mergedByPerson], ends(OTHERWISE, "by-hand")],
    [
      "ends at a person's merge that a sync has covered",
      [sameFileMoved, mergedByPerson, baseMoved(undefined, "further"), synced],
      ends(OTHERWISE),
    ],
    ["ends if the base loses what the sync brought", [baseMoved(), synced, baseRewound], ends(OTHERWISE)],
    [
      "of a sync's own sheet ends if the base loses what that sync brought",
      [never(offered, accepted), baseMoved(), synced, verified, offered, accepted, baseRewound],
      {
        ...ends(OTHERWISE),
        ...reviews(2, "synced"),
        wants: ["run reviewer on synced", "comment: void"],
      },
    ],
    [
      "cannot be given to a sheet from before the sync",
      [never(accepted), sameFileMoved, synced],
      { ...ends(BY_THE_BASE), wants: ["run verify on synced"] },
    ],
  ],
);

table("the task's branch, when it moves under a slice,", sliceOfMany, [
  ["is not merged in", [baseMoved()], MERGES_SLICE],
  [
    "is merged in where a rule insists",
    [baseMoved(), branchRules({ mustBeUpToDate: true })],
    { ...SYNCS, phase: "review", wakesIn: LONGEST_STANDSTILL },
  ],
]);

const hugeTree: Change = (scene) => scene.hugeCommits.add("moved");
const toPerson = (mentions: string): Next => ({
  phase: "review",
  asks: "#10 conflicts with its base",
  mentions,
});
const NEEDS_REBASE: Next = { phase: "review", asks: "#10 conflicts with its base, and must be rebased" };

table("a conflict", loneSlice, [
  ["goes to an agent", [conflicted], { ...RESOLVES, ticket: { merge: { from: "moved", base: "base" } } }],
  ["shows in a refused sync too", [baseMoved({ "src/greet.ts": "theirs" }), refused(SYNC, 409)], RESOLVES],
  ["is not believed of a branch that is up to date", [pull({ mergeState: "DIRTY" })], merges()],
  [
    "in a protected file goes to a person",
    [conflicted, config({ protected: ["src/greet.ts"] })],
    {
      ...toPerson("No agent may write"),
      records: ["BLOCKER: An agent changed 1 file that is now protected"],
    },
  ],
  [
    "in an acceptance test goes to a person",
    [
      conflicted,
      recorded("test.written", {
        criterion: "C9",
        command: "run",
        commit: "tests",
        files: [{ path: "src/greet.ts", mode: "100644", sha: "code" }],
      }),
      (scene) => scene.record("test.failed-on-base", { test: scene.ledger.length }),
    ],
    toPerson("No agent may write"),
  ],
  [
    "outside the slice's scope goes to a person",
    [conflicted, slice({ scope: ["test/"] })],
    toPerson("No agent may write"),
  ],
  [
    "in no file that both sides changed goes to a person",
    [baseMoved(), pull({ mergeState: "DIRTY" })],
    toPerson("cannot tell which files"),
  ],
  [
    "in a tree too large to list goes to a person",
    [conflicted, hugeTree],
    toPerson("cannot tell which files"),
  ],
  [
    "goes to a person, with nothing paid, if the merge would bring in a workflow",
    [baseMoved({ ".github/workflows/ci.yml": "new" }, "bumped"), conflicted],
    toPerson("no agent was started"),
  ],
  ["must be rebased where pull requests are", [conflicted, allowsOnly("rebase")], NEEDS_REBASE],
  ["must be rebased where the branch takes no merge commit", [conflicted, linearHead], NEEDS_REBASE],
  [
    "that an agent resolved is told of, and verified",
    [pushed("merged", {}), worked("resolve")],
    { ...verifies("land", "merged"), wants: ["comment: resolved", "run verify on merged"] },
  ],
  [
    "is not told of once the head has moved on",
    [worked("resolve"), pushed("newer", {})],
    verifies("land", "newer"),
  ],
]);

table("a landing's conflict", landing, [
  [
    "goes to an agent, with no fix slice",
    [conflicted],
    { ...RESOLVES, says: "Resolving a conflict on the task's branch" },
  ],
]);
