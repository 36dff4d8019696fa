import { jobName, LANDING } from "../../ledger/names.ts";
import type { State } from "../../ledger/state.ts";
import * as say from "../../messages/landing.ts";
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
import { isMeetingRequest } from "../model/requests.ts";
import { type Task, taskBrief } from "../model/task.ts";
import { templateFor, titleFor } from "../model/wording.ts";

/** Opens the landing pull request in the builders' words. Its template is filled at once, since CI may check that. */
export function openLanding(turn: Turn, task: Task, lane: Lane): Progress {
  const { state } = turn;
  turn.write(lane.pullWrite, () => ({
    kind: "pull",
    title: titleFor(turn, task, lane),
    body: say.landingPull({
      task: task.number,
      plan: lane.plan,
      summary: summaryOf(state, lane).built,
      answers: worksOf(state, lane).flatMap(({ report }) => report.templateAnswers ?? []),
      template: templateFor(turn, task, lane),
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
 * those, so that it cannot take the slot which that run needs. Nothing waits for it: once there is a sheet, it ends.
 */
export function writeUpBeside(turn: Turn, task: Task, lane: Lane): void {
  const { state, snapshot } = turn;
  const [pull, head] = [pullOf(turn, lane), snapshot.branches.get(lane.branch)];
  if (lane.slice || state.writeUp || !head || (pull && currentSheet(turn, pull))) return;
  const isRunning = state.tickets.some(({ job, settled }) => job === jobName.writeUp && !settled);
  const isAlongside = ticketsOf(state, lane).some((ticket) => !turn.isOld(ticket));
  // A `/uat fix` does not pay for a write-up that the first sheet did without.
  if (isRunning || (isAlongside && !isMeetingRequest(turn, lane))) runScribe(turn, task, lane, head);
}

function runScribe(turn: Turn, task: Task, lane: Lane, head: string): void {
  const { state } = turn;
  const slices = lanesOf(task.number, state).filter(isSliceLane);
  runAgents(turn, {
    role: "scribe",
    name: jobName.writeUp,
    activity: say.WRITING_UP,
    head,
    isOptional: true,
    basis: digest(slices.map(({ id }) => id)),
    calls: [
      {
        name: "scribe",
        facts: () => ({
          ...taskBrief(turn, task),
          plan: lane.plan,
          built: builtSlices(state, task),
          setbacks: [],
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
  const changes = state.works.filter(({ purpose, hasChanges }) => purpose !== "resolve" && hasChanges);
  const slices = lanesOf(task.number, state)
    .filter(isSliceLane)
    .flatMap(({ id, slice: { title } }) => {
      const summaries = changes.filter(({ slice }) => slice === id).map(({ report }) => report.summary);
      return summaries.length > 0 ? [{ slice: id, title, summary: summaries.join("\n\n") }] : [];
    });
  const fixes = changes
    .filter(({ slice }) => slice === LANDING)
    .map(({ report }) => ({ slice: LANDING, title: report.subject, summary: report.summary }));
  return [...slices, ...fixes];
}
