import { writeName } from "../../../src/core/ledger/names.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import { PULL } from "../gate/situation.ts";
import {
  accepted,
  after,
  all,
  answered,
  audited,
  baseMoved,
  cleared,
  done,
  finding,
  fixSliceAdded,
  offered,
  pull,
  recorded,
  sliceMerged,
  verified,
  worked,
  writtenUp,
} from "./changes.ts";
import { landing } from "./mergeable.ts";
import { CATCHES_UP, verifies } from "./outcomes.ts";
import { type Change, type Files, SELF, TASK_BRANCH } from "./scene.ts";
import { decided, type Next, table } from "./table.ts";

const S1 = { "src/greet.ts": "greeting", "test/greet.test.ts": "its test", "src/name.ts": "names" };
const S2 = { "src/s2.ts": "second" };

/** A slice's own commit, and what its merge by this method adds to the task's branch. */
function merged(id: string, files: Files, method: "squash" | "merge" | "rebase"): Change {
  return (scene) => {
    const [head, number] = [`${id}-head`, 20 + Number(id.slice(1))];
    scene.branches.set(id, scene.branches.get(TASK_BRANCH) ?? "base");
    scene.commit(id, head, files);
    scene.branches.delete(id);
    if (method === "rebase")
      scene.commit(TASK_BRANCH, `${id}-part`, Object.fromEntries(Object.entries(files).slice(0, -1)));
    scene.commit(TASK_BRANCH, id, files, method === "merge" ? head : undefined);
    worked("build", { slice: id, commit: head })(scene);
    done(writeName.slicePull(id), { number })(scene);
    scene.record("pull.merged", { pull: number, head, commit: id, by: SELF, openGate: null });
  };
}

/** The task's branch is put at a commit, and any files are committed on top as `rewritten`. */
function rewritten(at: string, files?: Files): Change {
  return (scene) => {
    scene.branches.set(TASK_BRANCH, at);
    scene.setPull({ head: at });
    if (files) scene.commit(TASK_BRANCH, "rewritten", files);
  };
}

/** Closes the issue of a slice: #2 for s1, #3 for s2, and so on. */
function issueClosed(number: number, isOpen = false): Change {
  return (scene) => {
    const actor = { login: "maintainer", isBot: false };
    const timeline = isOpen ? [] : [{ id: "E9", kind: "closed" as const, label: null, actor, at: scene.now }];
    const blank = { url: "", title: "", body: "", edit: null, labels: [], comments: [] };
    scene.subIssues.push({ ...blank, databaseId: number, number, isOpen, timeline, withheld: [] });
  };
}

const opened = landing.slice(0, 3);
const noticed = all(decided, after(MINUTE));
const gone = (who: string): Next => ({ phase: "build", asks: `${who} gone from the task's branch` });
const GOES_ON = verifies("review", "rewritten");

for (const method of ["squash", "merge", "rebase"] as const) {
  table(
    `a slice that joined by ${method}`,
    [...opened, merged("s2", S2, method), merged("s1", S1, method), writtenUp],
    [
      ["is there while the branch only grows", [rewritten("s1", { "src/greet.ts": "theirs" })], GOES_ON],
      ["is gone after a reset", [rewritten("s2"), noticed], gone("s1 is")],
      ["is gone after a reset and a new commit", [rewritten("s2", { "a.ts": "a" }), noticed], gone("s1 is")],
      [
        "is gone from a branch that is made again",
        [baseMoved(), rewritten("moved"), noticed],
        gone("s2 and s1 are"),
      ],
      ["is gone if a rebase leaves it out", [rewritten("base", S1), noticed], gone("s2 is")],
      ["is there after an honest rebase", [baseMoved(), rewritten("moved", { ...S2, ...S1 })], GOES_ON],
      [
        "is there after a rebase onto changes to its file",
        [baseMoved({ "src/s2.ts": "theirs" }), rewritten("moved", { ...S1, "src/s2.ts": "theirs\nsecond" })],
        GOES_ON,
      ],
      [
        "is gone if such a rebase leaves it out",
        [baseMoved({ "src/s2.ts": "theirs" }), rewritten("moved", S1), noticed],
        gone("s2 is"),
      ],
    ],
  );
}

const bothMerged = [...opened, merged("s2", S2, "squash"), merged("s1", S1, "rebase"), writtenUp];
const s1Lost = all(rewritten("s2"), noticed);
const mergedByHand = pull({
  state: "merged",
  merge: { by: { login: "maintainer", isBot: false }, commit: "m" },
});
const WRITES_UP: Next = {
  phase: "review",
  says: "Verifying #10",
  wants: ["run scribe on s2", "run verify on s2"],
};

table("a slice that has left the task's branch", bothMerged, [
  [
    "may only be GitHub lagging",
    [rewritten("s2")],
    { phase: "build", ...CATCHES_UP, records: ["wait.started"], wakesIn: 5 * SECOND },
  ],
  ["is gone even if its first commit stays", [rewritten("s1-part"), noticed], gone("s1 is")],
  [
    "is back when the branch is put back",
    [s1Lost, rewritten("s1")],
    { ...verifies("review", "s1"), records: ["wait.ended"] },
  ],
  [
    "is dropped by closing its issue, and the rest is written up again",
    [s1Lost, issueClosed(2), noticed],
    {
      ...WRITES_UP,
      wants: ["run scribe on s2", "run verify on s2", "comment: dropped"],
      records: ["slice.dropped", "wait.ended"],
      event: { type: "slice.dropped", wasLost: true },
    },
  ],
  [
    "is not dropped because its issue was closed before",
    [issueClosed(2), after(MINUTE), s1Lost, noticed],
    gone("s1 is"),
  ],
  [
    "is planned again on request",
    [
      recorded("scouts.reported", { research: [] }),
      s1Lost,
      recorded("replan.requested", { reason: "Asked." }),
    ],
    {
      phase: "plan",
      says: "Revising the plan",
      wants: ["run planner on s2"],
      records: ["slice.dropped", "replan.requested", "wait.ended"],
      ticket: { calls: [{ context: { replan: { merged: [{ id: "s2" }], dropped: [] } } }] },
    },
  ],
  [
    "is closed as not planned if a person merges the rest",
    [issueClosed(2, true), rewritten("s2"), mergedByHand],
    {
      phase: "land",
      says: "Merged; tidying up and writing the report",
      wants: ["close-issue", "delete-branch"],
      records: ["pull.merged", "slice.dropped"],
      mentions: '"reason":"not_planned"',
      omits: '"reason":"completed"',
    },
  ],
  [
    "has landed if a person merged it into the base instead",
    [(scene) => scene.otherPulls.push({ ...PULL, number: 21, state: "merged" }), rewritten("s2")],
    verifies("review", "s2"),
  ],
  [
    "takes its fix with it",
    [
      finding("BLOCKER"),
      fixSliceAdded(["B1"]),
      sliceMerged("s3", "fix"),
      answered("B1"),
      cleared("B1", "fixed"),
      rewritten("s1"),
      noticed,
      issueClosed(4),
      noticed,
    ],
    {
      ...WRITES_UP,
      wants: ["run scribe on s1", "run verify on s1", "comment: dropped"],
      records: ["slice.dropped", "finding.reopened", "finding.upheld", "wait.ended"],
    },
  ],
]);

const closed = pull({ state: "closed" });
const madeAgain: Change = (scene) => {
  scene.commits.set("again", { parents: ["base"], files: { ...S1, ...S2 } });
  scene.branches.set(TASK_BRANCH, "again");
};

table(
  "a closed landing",
  [...bothMerged, verified, audited, offered, accepted],
  [
    ["waits to be reopened", [closed], { phase: "review", asks: "#10 was closed without merging" }],
    [
      "is replaced if its branch was made again, since GitHub will not reopen it",
      [closed, madeAgain],
      {
        phase: "review",
        says: "Opening the landing pull request",
        wants: ["pull"],
        records: ["landing.replaced"],
      },
    ],
  ],
);
