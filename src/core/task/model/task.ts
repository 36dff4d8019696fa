import { writeName } from "../../ledger/names.ts";
import { receiptOf, type State } from "../../ledger/state.ts";
import type { Issue } from "../../model/snapshot.ts";
import type { Brief } from "../../prompts/contexts.ts";
import { briefFor } from "../../runs/brief.ts";
import type { Turn } from "../../turn/turn.ts";

/** A started task: its issue as it is now, and as it stood when it was labelled. */
export interface Task {
  readonly number: number;
  readonly issue: Issue;
  readonly start: NonNullable<State["task"]>;
}

export function taskBrief(turn: Turn, { number, issue, start }: Task, paths: readonly string[] = []): Brief {
  const brief = briefFor(turn, { number, title: start.title, body: start.body }, issue.comments, paths);
  const comments = [...brief.request.comments, ...verdictsElsewhere(turn.state, issue)];
  return { ...brief, request: { ...brief.request, comments } };
}

/**
 * A `/uat fix` or `/uat defer` changes the request, wherever it was said. An auditor who had not heard of it would
 * call the change a departure, and the next fixer would undo it.
 */
function verdictsElsewhere(state: State, issue: Issue): Brief["request"]["comments"] {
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
    .filter(({ url }) => !issue.comments.some((comment) => comment.url === url))
    .map(({ author, body }) => ({ author, body }));
}

/** What `/uat fix` has asked of a result. To waive such a request is to take it back. */
export function standingFixes({ requestedFixes, findings }: State): State["requestedFixes"] {
  return requestedFixes.filter(({ findingId }) => findings.get(findingId)?.cleared?.how !== "waived");
}

export function modeOf({ task, isPromoted }: State): "full" | "light" | "afk" {
  if (task?.label === "slicewise:afk") return "afk";
  return task?.label === "slicewise:light" && !isPromoted ? "light" : "full";
}

/** There is no plan to build from, or the one that there was must be replaced. */
export function isPlanning({ adopted, replanReasons }: State): boolean {
  return adopted === null || replanReasons.length > 0;
}

/** The task's branch holds only an old base, or a dropped slice, whose closed pull request keeps the commits. */
export function isAbandoned(state: State): boolean {
  return state.generation > 0 && !receiptOf(state, writeName.abandon(state.generation));
}
