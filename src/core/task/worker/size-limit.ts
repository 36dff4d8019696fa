import { isGenerated } from "../../change/generated.ts";
import * as say from "../../messages/replanning.ts";
import { DROPPED, type Settlement } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { modeOf, type Task } from "../model/task.ts";
import { promote } from "../plan/planning.ts";
import { requestReplan } from "../plan/replan.ts";

/** A file whose lines GitHub will not count is taken to have lines of this length. */
const BYTES_PER_LINE = 40;

/** Sends an oversized slice back to be split. Its commit is on no branch yet, so nobody has had to read it. */
export function replanIfTooLarge(
  turn: Turn,
  task: Task,
  lane: Lane,
  parent: string,
  commit: string,
): Settlement | null {
  const lines = linesIn(turn, parent, commit);
  const { sliceLines } = turn.config.limits;
  if (lines <= sliceLines) return null;
  if (modeOf(turn.state) === "light") promote(turn, task, say.outgrewLight(lines, sliceLines));
  requestReplan(turn, say.tooLarge(lane.id, lines, sliceLines));
  return DROPPED;
}

function linesIn(turn: Turn, parent: string, commit: string): number {
  return turn.facts
    .diff(parent, commit)
    .files.filter(({ path }) => !isGenerated(path, turn.config))
    .reduce((sum, { lines, after }) => sum + (lines ?? Math.ceil((after?.size ?? 0) / BYTES_PER_LINE)), 0);
}
