import { jobName, LANDING } from "../../ledger/names.ts";
import type { State } from "../../ledger/state.ts";
import * as say from "../../messages/landing.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { digest } from "../../review/diff.ts";
import { runAgents } from "../../runs/agent-job.ts";
import { DONE } from "../../runs/job.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { isSliceLane, type Lane, lanesOf, pullNumberOf, pullOf, worksOf } from "../model/lanes.ts";
import { type Task, taskBrief } from "../model/task.ts";
import { templateFor, titleFor } from "../model/wording.ts";

/** Has the scribe sum up the merged slices, and opens the landing pull request. */
export function openLanding(turn: Turn, task: Task, lane: Lane, head: string): Progress {
  const { state } = turn;
  const slices = lanesOf(task.number, state).filter(isSliceLane);
  const { writeUp } = state;
  if (!writeUp) {
    return runAgents(turn, {
      role: "scribe",
      name: jobName.writeUp,
      activity: say.WRITING_UP,
      head,
      basis: digest(slices.map(({ id }) => id)),
      calls: [
        {
          name: "scribe",
          facts: () => ({
            ...taskBrief(turn, task),
            plan: lane.plan,
            built: builtSlices(state, task),
            setbacks: [],
            pullTemplate: pullOf(turn, lane) ? null : templateFor(turn, task, lane),
          }),
        },
      ],
      receive: ({ reports: [{ report }] }) => {
        turn.record("scribe.reported", { report });
        return DONE;
      },
    });
  }

  turn.write(lane.pullWrite, () => ({
    kind: "pull",
    title: titleFor(turn, task, lane),
    body: say.landingPull({
      task: task.number,
      plan: lane.plan,
      writeUp,
      template: templateFor(turn, task, lane),
      slices: slices.map((slice) => ({ title: slice.slice.title, pull: pullNumberOf(state, slice) })),
    }),
    head: lane.branch,
    base: lane.base,
    draft: false,
  }));
  return say.OPENING_LANDING;
}

export function builtSlices(state: State, task: Task): RoleFacts["scribe"]["built"] {
  const slices = lanesOf(task.number, state)
    .filter(isSliceLane)
    .map((lane) => ({
      slice: lane.id,
      title: lane.slice.title,
      summary: worksOf(state, lane)
        .map(({ report }) => report.summary)
        .join("\n\n"),
    }));
  const fixes = state.works
    .filter(({ slice, purpose, hasChanges }) => slice === LANDING && purpose !== "resolve" && hasChanges)
    .map(({ report }) => ({ slice: LANDING, title: report.subject, summary: report.summary }));
  return [...slices, ...fixes];
}
