/** Plain text that the terminal and the pages share. */

import { LANDING } from "../ledger/names.ts";
import type { Clearance } from "../ledger/events.ts";
import { count, price } from "../messages/format.ts";
import { MINUTE } from "../model/time.ts";
import type { CostView } from "./cost.ts";
import type { CriterionState } from "./criteria.ts";
import type { RoundView } from "./records.ts";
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

/** The slices that count towards progress: all but the landing and those that were dropped. */
export function slicesToMerge(slices: readonly SliceView[]): SliceView[] {
  return slices.filter(({ id, state }) => id !== LANDING && state !== "dropped");
}

export function roundName({ kind, number, pull }: RoundView): string {
  return `#${pull}, ${kind} ${number}`;
}

export function roundResult({ raised, judged }: RoundView): string {
  const found = raised.length > 0 ? `Raised ${raised.join(", ")}` : "Raised nothing";
  return judged.length > 0 ? `${found}; judged ${judged.join(", ")}` : found;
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
