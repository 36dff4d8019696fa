import { occasion, writeName } from "../../../src/core/ledger/names.ts";
import { HOUR } from "../../../src/core/model/time.ts";
import {
  after,
  all,
  branchRules,
  done,
  fixSliceAdded,
  pull,
  recorded,
  refused,
  retried,
  times,
  verified,
  worked,
} from "./changes.ts";
import { loneSlice, sliceOfMany } from "./mergeable.ts";
import { verifies } from "./outcomes.ts";
import { never, table } from "./table.ts";

const moving = recorded("wait.started", { occasion: occasion.moving("s1") });
const queued = all(
  branchRules({ hasMergeQueue: true }),
  done(writeName.enqueue(10, "head", 0)),
  pull({ isQueued: true, queue: { head: "group", checks: [], ahead: [] } }),
  moving,
);
const IN_QUEUE = { phase: "land", says: "#10 is in the merge queue", isGateGreen: true } as const;

table("a lane that asks nobody", loneSlice, [
  [
    "is looked at again when it has stood still for eight hours",
    [queued, after(7 * HOUR)],
    { ...IN_QUEUE, wakesIn: HOUR },
  ],
  [
    "then asks a person, and stays in its queue",
    [queued, after(8 * HOUR)],
    { phase: "land", asks: "Stalled: #10 is in the merge queue", isGateGreen: true, wakesIn: null },
  ],
  [
    "gets its eight hours anew after a retry",
    [queued, after(8 * HOUR), retried()],
    { ...IN_QUEUE, wakesIn: 8 * HOUR },
  ],
  [
    "asks too if GitHub never shows a merge that it has made",
    [moving, done(writeName.merge(10, "head")), after(8 * HOUR)],
    { phase: "land", asks: "Stalled: Merging #10", isGateGreen: true },
  ],
  ["has not stalled if a run has just started", [never(verified), moving, after(8 * HOUR)], verifies("land")],
]);

const MERGE = writeName.merge(10, "head");
const otherLaneRefused = all(
  fixSliceAdded([]),
  worked("build", { slice: "s3" }),
  refused(writeName.slicePull("s3")),
);

table(
  "a refused write",
  [...sliceOfMany, moving],
  [
    [
      "does not hide that another lane has stalled",
      [done(MERGE), after(8 * HOUR), otherLaneRefused],
      {
        phase: "build",
        asks: "GitHub refused to open a pull request · Stalled: Merging #10",
        isGateGreen: true,
      },
    ],
    [
      "is its own lane's only question",
      [after(8 * HOUR), times(2, refused(MERGE, 405))],
      {
        phase: "review",
        asks: "GitHub refused to merge a pull request",
        isGateGreen: true,
        omits: "Stalled",
      },
    ],
    [
      "that asks nobody does not hide a stall",
      [after(8 * HOUR), refused(MERGE, 405)],
      { phase: "review", asks: "Stalled: Merging #10", isGateGreen: true },
    ],
  ],
);
