import type { History } from "../history.ts";
import { DEFERRED } from "../record.ts";
import { type Issue, LABELLER, WRITERS } from "../world/world.ts";
import { promised } from "./breach.ts";

/** Once nothing more will happen by itself, the task is done, stopped, or waiting for a named person. */
export function judgeEnding({ world, record, odds }: History): "done" | "stopped" | "waiting" {
  const { task, status } = world;
  const must = (holds: unknown, what: string) => promised(holds, `Ending: ${what}`);

  if (task.labels.includes("sw:phase/done") && !status.includes("Paused: Slicewise's records")) {
    const report = world.posted.map(({ body }) => /Landed on `(.+)`/.exec(body)?.[1]).find(Boolean);
    const hasLanded = world.pulls.some(
      ({ state, baseBranch }) => state === "merged" && baseBranch === report,
    );
    must(hasLanded, `done, though nothing has landed on ${report}`);
    const isRefusing = odds.refusal > 0 || odds.ban !== null;
    const wasClosed = ({ timeline }: Issue) => timeline.some(({ kind }) => kind === "closed");
    must(
      isRefusing || world.issues.filter(({ body }) => !body.includes(DEFERRED)).every(wasClosed),
      "done, with an issue left open",
    );
    return "done";
  }
  if (status.startsWith("### Slicewise: Stopped by")) {
    must(record.wasEverStopped, "stopped, though nobody stopped it");
    must(status.includes("To resume,"), "stopped, without saying how to resume");
    return "stopped";
  }

  // A task that is lost with its label, or with the text that was labelled, asks to be labelled again.
  if (record.isDeclined) return "waiting";
  // One that is closed is left in peace until someone reopens it.
  if (record.wasRestored && !task.isOpen && !task.labels.includes("sw:needs-you")) return "stopped";

  must(task.labels.includes("sw:needs-you"), "silently stuck");
  must(
    /\*\*Needs you(?:\.\*\*|:\*\*.*\n)\s+[^\s|]/.test(status),
    "waiting, but the status gives no next step",
  );
  // A task that starts again after a restore belongs to whoever labelled it last.
  const labellers = record.wasRestored ? WRITERS : [LABELLER];
  const isAsked = world.posted
    .filter(({ body }) => labellers.some((login) => body.includes(`@${login}`)))
    .some(({ url, body }) => status.includes(`(${url})`) || asksTheSame(body, status));
  must(isAsked, "waiting, but no comment asks the labeller for that");
  return "waiting";
}

/** But for counts and names: one thread or one person fewer to wait for is no new occasion. */
function asksTheSame(comment: string, status: string) {
  const gist = (text: string) => text.replace(/(?<= )\d+(?= )|s\b|(?<=is waiting for ).*/g, "");
  const headline = /^@.*? \*\*(.+)\.\*\*/.exec(comment)?.[1];
  return headline !== undefined && gist(status).includes(gist(headline));
}
