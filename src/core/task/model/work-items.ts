import type { State } from "../../ledger/state.ts";
import { workItems } from "../../messages/sub-issues.ts";
import { type Lane, worksOf } from "./lanes.ts";

/** Ticks what the lane's builder reported as done, and leaves the rest of the text as it is. */
export function withTicks(state: State, lane: Lane, text: string): string {
  const checklist = lane.slice?.checklist ?? [];
  const blank = workItems(checklist).split("\n");
  const ticked = workItems(checklist, worksOf(state, lane)[0]?.doneItems).split("\n");
  return text.replace(/^- \[ \] .*$/gm, (line) => ticked[blank.indexOf(line)] ?? line);
}
