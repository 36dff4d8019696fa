import { isJobOfLane, TESTER } from "../../ledger/names.ts";
import { askIfStalled, noteRefusals } from "../../runs/stall.ts";
import type { Turn } from "../../turn/turn.ts";
import { lanesOf, ticketsOf } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import type { Overview } from "./show-task.ts";

type Course = Pick<Overview, "overall" | "stages">;

/** Steers the task, and asks a person if it, or any lane of it, has stood still for too long. */
export function watchForStalls(turn: Turn, task: Task, steer: () => Course): Course {
  const { state } = turn;
  const [{ overall, stages }, isRefused] = noteRefusals(turn, steer);
  // A refused write has its own question, but that speaks only for the work which wanted the write.
  if (state.isFinished || state.stop || (overall && isRefused)) return { overall, stages };
  const watched = new Map(stages);
  for (const lane of lanesOf(task.number, state)) {
    const stage = stages.get(lane.id);
    // A slice that waits for others needs no question of its own.
    if (stage && !stage.isQueued && !stage.isRefused)
      watched.set(lane.id, askIfStalled(turn, lane.id, stage, ticketsOf(state, lane)));
  }
  const testing = stages.get(TESTER);
  if (testing && !testing.isRefused) {
    const tickets = state.tickets.filter(({ job }) => isJobOfLane(job, TESTER, undefined));
    watched.set(TESTER, askIfStalled(turn, TESTER, testing, tickets));
  }
  return { overall: overall && askIfStalled(turn, "task", overall, state.tickets), stages: watched };
}
