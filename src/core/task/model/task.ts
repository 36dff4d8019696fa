import { writeName } from "../../ledger/names.ts";
import { receiptOf, type State } from "../../ledger/state.ts";
import type { Issue } from "../../model/snapshot.ts";
import type { Brief } from "../../prompts/contexts.ts";
import { briefFor } from "../../runs/brief.ts";
import type { Turn } from "../../turn/turn.ts";
import { issueNumberOf, type Lane, lanesOf, pullNumberOf } from "./lanes.ts";

/** A started task: its issue as it is now, and as it stood when it was labelled. */
export interface Task {
  readonly number: number;
  readonly issue: Issue;
  readonly start: NonNullable<State["task"]>;
}

/** With a lane, the discussion of the other slices is left out. */
export function taskBrief(turn: Turn, task: Task, paths: readonly string[] = [], lane?: Lane): Brief {
  const { number, issue, start } = task;
  const brief = briefFor(turn, { number, title: start.title, body: start.body }, issue.comments, paths, {
    places: placesFor(turn, task, lane),
    seenAt: issue.timeline.find(({ id }) => id === start.eventId)?.at ?? 0,
  });
  const comments = [...brief.request.comments, ...uatCommentsElsewhere(turn.state, issue)];
  return { ...brief, request: { ...brief.request, comments } };
}

function placesFor({ snapshot, state }: Turn, task: Task, own: Lane | undefined): number[] {
  const isWholeTask = !own?.record || own.record.fix !== null;
  const others = isWholeTask
    ? []
    : lanesOf(task.number, state).filter(({ id, slice }) => slice && id !== own.id);
  const theirs = others.flatMap((lane) => [issueNumberOf(state, lane), pullNumberOf(state, lane)]);
  return [...snapshot.issues, ...snapshot.pulls]
    .map(({ number }) => number)
    .filter((number) => !theirs.includes(number));
}

/**
 * The `/uat fix` and `/uat defer` comments made outside the issue, or minimised. They change the request: an auditor who
 * did not know would call the change a departure, and the next fixer would undo it.
 */
function uatCommentsElsewhere(state: State, issue: Issue): Brief["request"]["comments"] {
  const fixes = standingFixes(state).map(({ by, text, findingId }) => ({
    author: by,
    body: `/uat fix ${text}`,
    url: state.findings.get(findingId)?.url,
  }));
  const deferrals = state.deferrals.map(({ by, text, url }) => ({
    author: by,
    body: `/uat defer ${text}`,
    url,
  }));
  return [...fixes, ...deferrals]
    .filter(({ url }) => !issue.comments.some((comment) => comment.url === url && !comment.isHidden))
    .map(({ author, body }) => ({ author, body }));
}

/** The `/uat fix` requests that still stand. Waiving a request's finding takes the request back. */
export function standingFixes({ requestedFixes, findings }: State): State["requestedFixes"] {
  return requestedFixes.filter(({ findingId }) => findings.get(findingId)?.cleared?.how !== "waived");
}

export function modeOf(state: State): "full" | "light" | "afk" {
  if (state.way?.isLight || isLightByLabel(state)) return "light";
  return state.task?.label === "slicewise:afk" ? "afk" : "full";
}

/** Whether a plan that is adopted now gets acceptance tests. */
export function hasTester({ config, state }: Turn): boolean {
  return config.proof.acceptanceTests && modeOf(state) !== "light";
}

/** Whether the task is light because a writer said so, and not because code found it small. */
export function isLightByLabel({ task, isPromoted }: State): boolean {
  return task?.label === "slicewise:light" && !isPromoted;
}

/** Whether the task is light under `process: auto`, which spares it a sub-issue and warnings about other tasks. */
export function isQuiet({ config, state }: Turn): boolean {
  return config.process === "auto" && modeOf(state) === "light";
}

/** Whether the task has no adopted plan, or must replace the one that it has. */
export function isPlanning({ adopted, replanReasons }: State): boolean {
  return adopted === null || replanReasons.length > 0;
}

/**
 * Whether the task's branch still has to be deleted, because it was cut from an old base or holds only a
 * dropped slice. That slice's closed pull request keeps its commits.
 */
export function isAbandoned(state: State): boolean {
  return state.generation > 0 && !receiptOf(state, writeName.abandon(state.generation));
}
