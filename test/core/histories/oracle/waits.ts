import { HOUR } from "../../../../src/core/model/time.ts";
import type { History } from "../history.ts";
import { promised } from "./breach.ts";

/** Promises 6 and 7: nothing waits a day without asking. */

export const DAY = 24 * HOUR;

/** Whether the task has ended, or has told people that it needs them. */
export function isUpToPeople({ world: { task, status } }: History) {
  const labels = ["sw:needs-you", "sw:phase/done"];
  return (
    labels.some((label) => task.labels.includes(label)) || status.startsWith("### Slicewise: Stopped by")
  );
}

/** Judges a sleep, in which nothing but the App's own timer will wake it. */
export function judgeSleep(history: History, { since, until }: { since: number; until: number }) {
  promised(isUpToPeople(history) || until < since + DAY, "Promise 7: waits for a day without asking");
}

/** A day after the last thing moved, one lane's question must not hide another's wait, and nothing may still poll. */
export function judgeNextDay({ world, record }: History, wakeAt: number | null) {
  if (record.isRefused || record.isDeclined) return;
  promised((wakeAt ?? Infinity) > world.now + HOUR / 2, "Promise 6: still polls after a day");
  const [asked = "", rows = ""] = world.status.split("| Slice |");
  for (const { number } of world.openPulls) {
    const state = new RegExp(`\\| #${number} \\| (.*?) \\|`).exec(rows)?.[1] ?? "Waiting";
    const isAsked = /^Waiting( for s\d.*| for the acceptance tests)?$/.test(state) || asked.includes(state);
    promised(isAsked, `Promise 7: #${number} has waited for a day without asking, at "${state}"`);
  }
}
