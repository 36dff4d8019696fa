import type { Issue } from "../model/snapshot.ts";
import type { State } from "../model/state.ts";
import type { Brief } from "../prompts/contexts.ts";
import { briefFor } from "../runs/brief.ts";
import type { Turn } from "../turn/turn.ts";

/** A started task: its issue as it is now, and as it stood when it was labelled. */
export interface Task {
  readonly number: number;
  readonly issue: Issue;
  readonly start: NonNullable<State["task"]>;
}

export function taskBrief(turn: Turn, { number, issue, start }: Task, paths: readonly string[] = []): Brief {
  return briefFor(turn, { number, title: start.title, body: start.body }, issue.comments, paths);
}

export function modeOf({ task, isPromoted }: State): "full" | "light" | "afk" {
  if (task?.label === "slicewise:afk") return "afk";
  return task?.label === "slicewise:light" && !isPromoted ? "light" : "full";
}

/** There is no plan to build from, or the one that there was must be replaced. */
export function isPlanning({ adopted, replanReasons }: State): boolean {
  return adopted === null || replanReasons.length > 0;
}
