import { scopeOverlap, writablePaths } from "../../change/scope.ts";
import { writeName } from "../../ledger/names.ts";
import { overlapWarning } from "../../messages/troubles.ts";
import type { Slice } from "../../model/plan.ts";
import type { Turn } from "../../turn/turn.ts";
import { isQuiet, type Task } from "../model/task.ts";

/** The other tasks that may write where these slices do, each with one path that they share. */
export function overlapsWith(turn: Turn, slices: readonly Slice[]): { task: number; path: string }[] {
  const scope = slices.flatMap((slice) => slice.scope);
  return turn.facts.get("footprints", {}).flatMap(({ task, paths }) => {
    const path = scopeOverlap(scope, paths);
    return path === null ? [] : [{ task, path }];
  });
}

/** Shares the paths that this task may write, and warns once about each other task that overlaps them. */
export function watchForOverlaps(turn: Turn, task: Task, slices: readonly Slice[]): void {
  turn.shareFootprint(slices.flatMap(({ scope }) => writablePaths(scope)));
  if (isQuiet(turn)) return;
  for (const other of overlapsWith(turn, slices)) {
    turn.tryWrite(writeName.overlap(other.task), () => ({
      kind: "comment",
      issue: task.number,
      body: overlapWarning(other),
    }));
  }
}
