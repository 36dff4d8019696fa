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
  return `The report says that the work is done, but leaves work items open: ${items.join("; ")}. Finish them, or report BLOCKED and say why.`;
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

/** `added` holds null for an issue in another repository, and `removed` holds slices' ids. */
export function linksAreNotFollowed(
  labeller: string,
  slice: string,
  { added, removed }: { added: readonly (number | null)[]; removed: readonly string[] },
): string {
  const waits = [...new Set(added)].map((number) => (number === null ? "an issue elsewhere" : `#${number}`));
  return blocks(
    `${mention(labeller)} this issue's blocked-by links differ from the plan, and Slicewise goes by the plan.`,
    bullets([
      waits.length > 0 && `${slice} does not wait for ${inWords(waits, 10)}.`,
      removed.length > 0 && `${slice} still comes after ${inWords(removed, 10)}.`,
    ]),
    "For another order, comment `/sw replan` and the order that you want. To hold the task for other work, comment `/sw stop`, and later `/sw retry`.",
  );
}
