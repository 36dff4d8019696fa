import { askIfStalled } from "../../runs/stall.ts";
import type { Turn } from "../../turn/turn.ts";
import { lanesOf, ticketsOf } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import type { Overview } from "./show-task.ts";

type Course = Pick<Overview, "overall" | "stages">;

/** Asks a person about the task, or any lane of it, that has stood still for too long. */
export function watchForStalls(turn: Turn, task: Task, { overall, stages }: Course): Course {
  const { state } = turn;
  if (state.isFinished || state.stop) return { overall, stages };
  const watched = new Map(stages);
  for (const lane of lanesOf(task.number, state)) {
    const stage = stages.get(lane.id);
    // A slice that waits for others needs no question of its own.
    if (stage && !stage.isQueued)
      watched.set(lane.id, askIfStalled(turn, lane.id, stage, ticketsOf(state, lane)));
  }
  return { overall: overall && askIfStalled(turn, "task", overall, state.tickets), stages: watched };
}
