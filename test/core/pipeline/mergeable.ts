/** The three kinds of pull request that a task has, each with nothing left to do but merge #10 at `head`. */

import { writeName } from "../../../src/core/ledger/names.ts";
import { sliceBranch } from "../../../src/core/model/branches.ts";
import {
  accepted,
  audited,
  built,
  done,
  offered,
  passingRun,
  planned,
  reviewed,
  sliceMerged,
  verified,
  writtenUp,
} from "./changes.ts";
import { type Change, TASK, TASK_BRANCH, TITLE } from "./scene.ts";

const started: Change = (scene) => {
  scene.record("task.started", {
    by: "maintainer",
    label: "slicewise",
    title: TITLE,
    body: "",
    eventId: "E1",
  });
  scene.record("base.verified", { verification: { ...passingRun, head: "base" } });
};

function opened(headBranch: string, baseBranch: string): Change {
  return (scene) => {
    scene.setPull({ headBranch, baseBranch, baseHead: scene.branches.get(baseBranch)! });
    const name = headBranch === TASK_BRANCH ? writeName.taskPull(0) : writeName.slicePull("s1");
    done(name, { number: scene.pull.number })(scene);
  };
}

/** A task's only slice, which goes from the task's branch straight into `main`. */
export const loneSlice: Change[] = [
  started,
  planned(["s1"]),
  opened(TASK_BRANCH, "main"),
  built,
  verified,
  reviewed,
  audited,
  offered,
  accepted,
];

/** The last of two slices, which goes into the task's branch and so needs no audit or acceptance. */
export const sliceOfMany: Change[] = [
  started,
  planned(["s1", "s2"]),
  sliceMerged("s2", "first"),
  opened(sliceBranch(TASK, "s1"), TASK_BRANCH),
  built,
  verified,
  reviewed,
];

/** The task's branch with both slices merged. Each was reviewed, so the audit is all the review it needs. */
export const landing: Change[] = [
  started,
  planned(["s1", "s2"]),
  opened(TASK_BRANCH, "main"),
  sliceMerged("s2", "first"),
  sliceMerged("s1", "head"),
  writtenUp,
  verified,
  audited,
  offered,
  accepted,
];
