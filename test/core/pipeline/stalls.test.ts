import { occasion, writeName } from "../../../src/core/ledger/names.ts";
import { HOUR } from "../../../src/core/model/time.ts";
import { after, all, branchRules, done, pull, recorded, retried, verified } from "./changes.ts";
import { loneSlice } from "./mergeable.ts";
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
