import type { Ticket } from "../../../../src/ticket/ticket.ts";
import type { History } from "../history.ts";
import { contextOf, roleOf } from "../record.ts";
import { promised } from "./breach.ts";

/** That there is nothing to build is an answer: it is posted, and only a writer's reply starts more work. */

/** The finding that no writer has replied to. Until it is posted, anything that people do may void its run. */
function standing({ record }: History) {
  return record.nothingToBuild.find(({ since, postedAt, isFinal }) =>
    postedAt === null
      ? isFinal && since > Math.max(record.lastReply, record.lastAct)
      : since > record.lastReply,
  );
}

export function judgeWorkAfterNothing(history: History, ticket: Ticket) {
  const { record } = history;
  const isAskedFor = record.asked.reviews > 0 && contextOf<"reviewer">(ticket).plan === null;
  promised(isAskedFor || !standing(history), `Nothing to build: dispatches ${ticket.id} all the same`);
  if (roleOf(ticket) === "planner" && contextOf<"planner">(ticket).earlierNoChange)
    record.reached.add("started again by a reply");
}

export function witnessNothingToBuild({ record }: History, body: string, id: string) {
  const found = record.nothingToBuild.find(({ word }) => body.includes(word));
  if (!found) return;
  found.postedAt = Number(id);
  record.reached.add(`nothing to build, by the ${found.role}`);
}

export function judgeNothingAtEnd(history: History) {
  const { world, record } = history;
  promised(standing(history)?.postedAt !== null || record.isRefused, "Nothing to build: nobody is told");
  const shown = record.nothingToBuild.find(({ postedAt }) => world.status.includes(`comments/${postedAt})`));
  promised(
    record.lastDetail < (shown?.postedAt ?? Infinity) || record.isRefused,
    "Nothing to build: a writer's reply does not start the task again",
  );
}
