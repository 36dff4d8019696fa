import { changedLines, sizeLimit } from "../../change/size.ts";
import { writeName } from "../../ledger/names.ts";
import * as say from "../../messages/replanning.ts";
import { sentBack, toKeepWhole } from "../../messages/size.ts";
import { DROPPED, type Settlement } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { modeOf, type Task } from "../model/task.ts";
import { requestReplan } from "../plan/replan.ts";
import { promote, promoteForPaths } from "../plan/way.ts";

/**
 * Sends a first build back to the planner if it is too large, or no longer fits the light way. Its commit is on no
 * branch yet, so nobody has had to read it.
 */
export function replanIfOutgrown(
  turn: Turn,
  task: Task,
  lane: Lane,
  parent: string,
  commit: string,
): Settlement | null {
  const diff = turn.facts.diff(parent, commit);
  const lines = changedLines(diff, turn.config);
  const limit = sizeLimit(turn);
  if (lines > limit) {
    if (modeOf(turn.state) === "light")
      promote(turn, task, say.outgrewLight(lines, limit), toKeepWhole(lines));
    else turn.say(writeName.tooLarge(turn.state.seq), task.number, sentBack(lane.id, lines, limit));
    requestReplan(turn, say.tooLarge(lane.id, lines, limit));
    return DROPPED;
  }
  const paths = diff.files.map(({ path }) => path);
  if (!promoteForPaths(turn, task, paths)) return null;
  requestReplan(turn, say.notLight(lane.id));
  return DROPPED;
}
