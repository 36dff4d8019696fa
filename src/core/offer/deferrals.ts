import type { EventData } from "../ledger/events.ts";
import { writeName } from "../ledger/names.ts";
import { receiptOf, type State } from "../ledger/state.ts";
import { followUpItem } from "../messages/landing.ts";
import { DAY } from "../model/time.ts";
import { ownerOf } from "../runs/house-style.ts";
import type { Turn } from "../turn/turn.ts";

/** What `/uat defer` left, with each text once. */
export function deferredItems({ deferrals }: State): EventData<"uat.deferred">[] {
  return deferrals.filter(({ text }, index) => deferrals.findIndex((item) => item.text === text) === index);
}

/**
 * Gives the follow-up issue a sub-issue for each item, and returns true once GitHub has answered for all. The
 * follow-up holds every item's text too, so a refusal loses nothing.
 */
export function fileDeferredItems(turn: Turn, from: number): boolean {
  const parent = receiptOf(turn.state, writeName.followUp)?.id;
  if (parent === undefined) return true;
  return deferredItems(turn.state)
    .map((item, index) =>
      turn.tryWrite(writeName.followUpItem(index), () => ({
        kind: "issue",
        ...followUpItem(from, ownerOf(turn), item),
        parent: Number(parent),
      })),
    )
    .every(Boolean);
}

/** Whether the follow-up was opened in a part of the ledger that a restore lost. It links to each deferral. */
export function isInLostRecords({ state, facts, situation }: Turn): boolean {
  const [first] = state.deferrals;
  if (!first || state.restores.length === 0 || state.writes.has(writeName.followUp)) return false;
  const since = situation.ledger.find(({ event }) => event.type === "uat.deferred")?.at ?? 0;
  return facts.get("ownIssues", { since: since - DAY }).some(({ body }) => body.includes(first.url));
}
