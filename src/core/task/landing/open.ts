import { jobName, LANDING } from "../../ledger/names.ts";
import type { State } from "../../ledger/state.ts";
import * as say from "../../messages/landing.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { digest } from "../../review/diff.ts";
import { runAgents } from "../../runs/agent-job.ts";
import { DONE } from "../../runs/job.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { currentSheet } from "../acceptance/sheet.ts";
import {
  isSliceLane,
  type Lane,
  lanesOf,
  pullNumberOf,
  pullOf,
  summaryOf,
  ticketsOf,
  worksOf,
} from "../model/lanes.ts";
import { type Task, taskBrief } from "../model/task.ts";
import { templateFor, titleFor } from "../model/wording.ts";
import { writeUpInFlight } from "../model/write-up.ts";

/** Opens the landing pull request with the builders' summaries. Only a template needs the scribe's answers first. */
export function openLanding(turn: Turn, task: Task, lane: Lane, head: string): Progress {
  const { state } = turn;
  const { writeUp } = state;
  const template = templateFor(turn, task, lane);
  if (!writeUp && (template !== null || writeUpInFlight(state))) return runScribe(turn, task, lane, head);

  turn.write(lane.pullWrite, () => ({
    kind: "pull",
    title: titleFor(turn, task, lane),
    body: say.landingPull({
      task: task.number,
      plan: lane.plan,
      writeUp: writeUp ?? { summary: summaryOf(state, lane).built, howToTry: "" },
      template,
      slices: lanesOf(task.number, state)
        .filter(isSliceLane)
        .map((slice) => ({ title: slice.slice.title, pull: pullNumberOf(state, slice) })),
    }),
    head: lane.branch,
    base: lane.base,
    draft: false,
  }));
  return say.OPENING_LANDING;
}

/**
 * Has the scribe write the sheet's summary beside the landing's own runs. It starts only together with one of
 * those, so that it cannot take the slot which that run needs, and its troubles are nobody's to mend.
 */
export function writeUpBeside(turn: Turn, task: Task, lane: Lane, pull: Pull): void {
  const { state } = turn;
  if (lane.slice || state.writeUp || currentSheet(turn, pull)) return;
  const isAlongside = ticketsOf(state, lane).some((ticket) => !turn.isOld(ticket));
  if (isAlongside || writeUpInFlight(state)) runScribe(turn, task, lane, pull.head, { isOptional: true });
}

function runScribe(turn: Turn, task: Task, lane: Lane, head: string, { isOptional = false } = {}): Progress {
  const { state } = turn;
  const slices = lanesOf(task.number, state).filter(isSliceLane);
  return runAgents(turn, {
    role: "scribe",
    name: jobName.writeUp,
    activity: say.WRITING_UP,
    head,
    isOptional,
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
