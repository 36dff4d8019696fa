/** What later agents are told of earlier work. */

import { expect, test } from "vitest";
import { fold } from "../../../src/core/ledger/fold.ts";
import { builtSlices } from "../../../src/core/task/landing/open.ts";
import { lanesOf } from "../../../src/core/task/model/lanes.ts";
import { capsulesFor } from "../../../src/core/task/worker/hand-over.ts";
import { all, fixSliceAdded, planned, recorded, worked } from "../pipeline/changes.ts";
import { type Change, Scene, TASK } from "../pipeline/scene.ts";

function stateAfter(...changes: Change[]) {
  const scene = new Scene();
  all(planned(["s1", "s2"]), ...changes)(scene);
  return fold(scene.ledger);
}

function said(slice: string, purpose: Parameters<typeof worked>[0], words: string, hasChanges = true) {
  const texts = { subject: words, summary: words, capsule: words };
  const report = { status: "DONE" as const, ...texts, decisions: [], concerns: [], scopeRequest: null };
  return worked(purpose, { slice, hasChanges, report });
}

test("the scribe is told only of work that changed something", () => {
  const state = stateAfter(
    said("s1", "build", "It greets."),
    said("s1", "fix", "No files changed.", false),
    said("s1", "resolve", "Both sides are kept."),
    said("s1", "fix", "It is polite."),
    fixSliceAdded([]),
    said("s3", "build", "No files changed.", false),
    said("landing", "fix", "No files changed.", false),
  );
  expect(builtSlices(state, { number: TASK } as never)).toMatchObject([
    { slice: "s1", summary: "It greets.\n\nIt is polite." },
  ]);
});

test("a capsule says if its files were not kept, and that of a held commit is given once", () => {
  const state = stateAfter(
    recorded("capsule.left", { slice: "s1", text: "Refused." }),
    recorded("capsule.left", { slice: "s1", text: "Held, then used." }),
    said("s1", "build", "Held, then used."),
    said("s2", "build", "Closed."),
    recorded("slice.dropped", { slice: "s2", by: "maintainer" }),
  );
  expect(capsulesFor(state, lanesOf(TASK, state).at(-1)!).capsules).toEqual([
    { slice: "s1", text: "Held, then used." },
    { slice: "s2", text: "Closed.", isDiscarded: true },
    { slice: "s1", text: "Refused.", isDiscarded: true },
  ]);
});
