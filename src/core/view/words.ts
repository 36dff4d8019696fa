/** Plain text that the terminal and the pages share. */

import { LANDING } from "../ledger/names.ts";
import type { Clearance } from "../ledger/events.ts";
import { count, inWords, price } from "../messages/format.ts";
import { MINUTE } from "../model/time.ts";
import type { CostView } from "./cost.ts";
import type { CriterionState } from "./criteria.ts";
import type { FindingView, RoundView } from "./records.ts";
import type { SliceState, SliceView } from "./slices.ts";
import type { TaskName } from "./values.ts";

/** The number of days that the total of all costs covers. */
export const COST_DAYS = 30;

export const SLICE_STATES: Readonly<Record<SliceState, string>> = {
  proposed: "Proposed",
  blocked: "Blocked",
  ready: "Ready",
  building: "Building",
  review: "In review",
  waiting: "Needs a person",
  paused: "Paused",
  merged: "Merged",
  dropped: "Dropped",
};

export const CRITERION_STATES: Readonly<Record<CriterionState, string>> = {
  planned: "Planned",
  built: "Awaiting proof",
  proven: "Proven",
  failing: "Failing",
  doubted: "Doubted",
};

export function nameOf({ repository, number }: TaskName): string {
  return `${repository}#${number}`;
}

export function dollars({ usd, knownUsd }: CostView): string {
  return price({ usd: knownUsd, isComplete: usd !== null });
}

export function usage({ runs, tokens, minutes }: CostView): string {
  const parts = [
    count(runs, "finished run"),
    tokens > 0 && count(tokens, "token"),
    count(minutes, "Actions minute"),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The slices that count towards progress: all but the landing, and those that are or would be dropped. */
export function slicesToMerge(slices: readonly SliceView[]): SliceView[] {
  return slices.filter(({ id, state, isLeftOut }) => id !== LANDING && state !== "dropped" && !isLeftOut);
}

export function roundName({ kind, number, pull }: RoundView): string {
  return `#${pull}, ${kind} ${number}`;
}

export function roundResult({ raised, judged, stillOpen }: RoundView): string {
  const cleared = judged.filter((id) => !stillOpen.includes(id));
  const found = roundOutcome(raised, stillOpen).replace(/^r/, "R");
  return cleared.length > 0 ? `${found}; cleared ${inWords(cleared, 5)}` : found;
}

export function roundOutcome(raised: readonly string[], stillOpen: readonly string[]): string {
  if (stillOpen.length === 0) return `raised ${inWords(raised, 5) || "nothing"}`;
  return `raised ${inWords(raised, 5) || "nothing new"}, and left ${inWords(stillOpen, 5)} open`;
}

export function findingOutcome({ state, cleared }: FindingView): string {
  if (cleared) return clearanceText(cleared);
  return state === "open" ? "open" : "never cleared, and no longer part of the task's work";
}

export function gateCounts({ open, held }: { open: number; held: number }): string {
  if (open === 1) return `The one open pull request is ${held === 0 ? "not held" : "held"}`;
  return `${held === 0 ? "None" : held.toLocaleString("en-US")} of ${count(open, "open pull request")} ${held > 1 ? "are" : "is"} held`;
}

export function clearanceText({ how, by, reason }: Clearance): string {
  return {
    fixed: "fixed",
    addressed: "changed, and its bot says that it is fixed",
    superseded: "changed, and its bot no longer lists it",
    minimised: "changed, and its comment is minimised",
    "dispute-accepted": "disputed, and the reviewers agreed",
    resolved: `resolved by ${by}`,
    approved: `approved by ${by}`,
    withdrawn: `withdrawn by ${by}`,
    dismissed: "dismissed with its review",
    duplicate: "repeats a thread",
    waived: `waived by ${by}: ${reason}`,
    lapsed: "no longer applies",
  }[how];
}

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / MINUTE);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ago` : `${count(Math.floor(hours / 24), "day")} ago`;
}
