import * as say from "../../messages/landing.ts";
import type { Progress } from "../../model/progress.ts";
import { runAgents } from "../../runs/agent-job.ts";
import { DONE } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import { isSliceLane, type Lane, lanesOf, pullNumberOf, pullWrite, worksOf } from "../lanes.ts";
import { type Task, taskBrief } from "../task.ts";

/** Has the scribe sum up the merged slices, and opens the landing pull request. */
export function openLanding(turn: Turn, task: Task, lane: Lane, head: string): Progress {
  const { state } = turn;
  const slices = lanesOf(task.number, state).filter(isSliceLane);
  const built = slices.map((slice) => ({
    slice: slice.id,
    title: slice.slice.title,
    summary: worksOf(state, slice)[0]?.report.summary ?? "",
  }));

  const { writeUp } = state;
  if (!writeUp) {
    return runAgents(turn, {
      role: "scribe",
      name: "write-up",
      activity: say.WRITING_UP,
      head,
      calls: [{ name: "scribe", facts: () => ({ ...taskBrief(turn, task), plan: lane.plan, built }) }],
      receive: ({ reports: [{ report }] }) => {
        turn.record("scribe.reported", { report });
        return DONE;
      },
    });
  }

  turn.write(pullWrite(lane), () => ({
    kind: "pull",
    ...say.landingPull({
      task: task.number,
      title: task.start.title,
      summary: writeUp.summary,
      slices: slices.map((slice) => ({ title: slice.slice.title, pull: pullNumberOf(state, slice) })),
    }),
    head: lane.branch,
    base: lane.base,
    draft: false,
  }));
  return say.OPENING_LANDING;
}
