import type { EventData } from "../ledger/events.ts";
import { inline } from "../markdown/write/defuse.ts";
import { blocks, bullets, inWords, mention, toCopy } from "./format.ts";

/** A slice's work items, and what people change in its sub-issue. */

type SubIssueEdit = EventData<"sub-issue.edited">;

/** `done` holds places in the list, counted from 1. */
export function workItems(checklist: readonly string[], done: readonly number[] = []): string {
  return bullets(
    checklist.map((item, index) => `[${done.includes(index + 1) ? "x" : " "}] ${inline(item, 1000)}`),
  );
}

export function itemsLeftOpen(checklist: readonly string[], open: readonly number[]): string {
  const items = open.map((place) => `${place}. ${checklist[place - 1]}`);
  return `The report says that the work is done, but leaves work items open: ${items.join("; ")}. Finish them and list each in workItems by this number, or report BLOCKED and say why.`;
}

export function editIsNotBuilt({ by, slice }: Pick<SubIssueEdit, "by" | "slice">): string {
  return blocks(
    `${mention(by)} ${slice} is built from the plan, so your edit to this issue changes nothing yet. To have a new plan take it up, with any further edits:`,
    toCopy("/sw replan"),
  );
}

export function editForPlanner({ slice, part, text }: Omit<SubIssueEdit, "by">): string {
  return `The ${part} of the sub-issue of ${slice} was edited. Take up whatever differs from that slice. It now reads:\n\n${text}`;
}

/** A slice is given by its id, any other issue by its number, and one in another repository as null. */
export interface LinkChange {
  readonly added: readonly (string | number | null)[];
  readonly removed: readonly string[];
}

export function linksAreNotFollowed(labeller: string, slice: string, { added, removed }: LinkChange): string {
  const waits = [...new Set(added)].map((one) =>
    typeof one === "number" ? `#${one}` : (one ?? "an issue elsewhere"),
  );
  return blocks(
    `${mention(labeller)} this issue's blocked-by links differ from the plan, and Slicewise goes by the plan.`,
    bullets([
      waits.length > 0 && `${slice} does not wait for ${inWords(waits, 10)}.`,
      removed.length > 0 && `${slice} still comes after ${inWords(removed, 10)}.`,
    ]),
    "To have a new plan take up the links between its slices, comment `/sw replan`. To hold the task for other work, comment `/sw stop`, and later `/sw retry`.",
  );
}

/** Sentences for the planner and the plan. A plan can only order its own slices. */
export function linksForPlanner(slice: string, { added, removed }: LinkChange): string[] {
  const slices = added.filter((one) => typeof one === "string");
  return [
    slices.length > 0 && `By its links, ${slice} should wait for ${inWords(slices)}.`,
    removed.length > 0 && `By its links, ${slice} should no longer wait for ${inWords(removed)}.`,
  ].filter((sentence) => sentence !== false);
}
