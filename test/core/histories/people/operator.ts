import { MINUTE } from "../../../../src/core/model/time.ts";
import type { Act, History } from "../history.ts";

/** Puts an earlier state of the store in its place, or now and then an empty one. */
export const restoreBackup: Act = (history) => {
  const { dice } = history.world;
  restore(history, dice.chance(0.1) ? Infinity : dice.between(1, dice.oneOf(6, 30, history.store.commits)));
};

/** `age` is how many of the store's commits are lost. */
export function restore({ world, record, store }: History, age: number) {
  world.now += MINUTE;
  const lost = store.restore(age, world.now);
  const lostIssue = (id: string) =>
    lost.some(({ event }) => event.type === "ticket.issued" && event.id === id);
  const lostDispatch = (id: string) =>
    lost.some(({ event }) => event.type === "write.done" && event.name === `dispatch/${id}`);
  for (const run of world.runs) run.isForgotten ||= lostIssue(run.ticket.id) || lostDispatch(run.ticket.id);
  record.restore({
    hasLostRuns: world.runs.some(({ ticket }) => lostIssue(ticket.id)),
    moment: world.nextId(),
  });
  world.tell(
    `the store is restored, and loses ${lost.length} of ${lost.length + store.ledger.length} events`,
  );
}
