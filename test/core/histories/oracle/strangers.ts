import type { LedgerEvent } from "../../../../src/core/ledger/events.ts";
import type { Decision } from "../../../../src/core/turn/decision.ts";
import type { World } from "../world/world.ts";
import { promised } from "./breach.ts";

/** Promise 2: only writers steer. */

/** These only note that something was seen, or that a reply is due. */
const NOTES: readonly LedgerEvent["type"][] = [
  "comment.handled",
  "item.seen",
  "posts.noted",
  "thread.resolved",
  "write.circumstances-seen",
  "write.queued",
];

/** All that the App shows of where things stand. */
export function standing(world: World) {
  const labels = [...world.issues, ...world.pulls].map((subject) =>
    subject.labels.filter((label) => label.startsWith("sw:")),
  );
  const checks = [...world.checks.values()].flatMap((all) =>
    all.map(({ name, state }) => `${name} ${state}`).sort(),
  );
  return JSON.stringify([world.status, labels, checks]);
}

/** `cause` is a stranger, or something else that may get a reply and must change nothing. */
export function judgeResponseTo(cause: string, world: World, before: string, decisions: readonly Decision[]) {
  // Any command on an issue may be the occasion for noticing a restore.
  if (decisions.some(({ events }) => events.some(({ type }) => type === "restore.noticed"))) return;
  // To close a dropped slice's issue again only puts back what a writer decided.
  const writes = decisions
    .flatMap((decision) => decision.writes)
    .filter(({ write }) => write.kind !== "close-issue");
  const events = decisions.flatMap((decision) => decision.events).filter(({ type }) => !NOTES.includes(type));
  const isReplyAtMost =
    writes.length <= 1 && writes.every(({ write }) => write.kind === "comment" || write.kind === "reply");
  promised(isReplyAtMost, `Promise 2: ${cause} caused ${writes.map(({ name }) => name).join()}`);
  promised(events.length === 0, `Promise 2: ${cause} caused ${events.map(({ type }) => type).join()}`);
  promised(standing(world) === before, `Promise 2: ${cause} changed the status, a label or a check`);
}
