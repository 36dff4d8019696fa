import { MINUTE, SECOND } from "../../../../src/core/model/time.ts";
import type { Act, History } from "../history.ts";
import { DEFERRED, GUIDE, MANIFEST, STRANGERS_WORD } from "../record.ts";
import { type Issue, isWriter, type Pull, TASK } from "../world/world.ts";

export function command(history: History, login: string, on: Issue | Pull, text: string) {
  const { world, record } = history;
  // Nobody answers a notice in the instant that it is posted.
  if (record.wasRestored) world.now += SECOND;
  world.comment(on, login, isWriter(login) ? text : `${STRANGERS_WORD}\n\n${text}`);
  world.tell(`${login} on #${on.number}: ${text}`);
  if (!isWriter(login) || !text.startsWith("/")) return;

  const [, verb = "", argument = ""] = text.split(" ");
  if (verb === "accept") accept(history, login, on);
  if (verb === "fix") noteRequest(history, login, on);
  if (verb === "replan") for (const offers of offersNear(history, on)) offers.at(-1)?.answeredBy.push(login);
  // A deferral on an issue takes the item out of the plan, so it asks for a new version.
  if (verb === "defer" && !("headBranch" in on)) offersNear(history, on)[0]?.at(-1)?.answeredBy.push(login);
  if (verb === "fix" || verb === "retry") record.noteFilesIn(text, { isAdvice: verb === "retry" });
  if (["retry", "replan", "size"].includes(verb) || (verb === "answer" && argument))
    record.lastReply = world.nextId();
  if (verb === "size") record.linesAllowed = Math.max(record.linesAllowed, Number(argument));
  if (verb === "stop") record.stop();
  if (verb === "retry" && world.task.isOpen) record.isStopped = false;
  if (verb === "retry" || text === "/review") record.awaitsRetry = false;
  if (verb === "waive") record.waive(argument);
  if (verb === "budget" && argument.startsWith("$")) {
    record.usdAllowed = Math.max(record.usdAllowed, Number(argument.slice(1)));
  } else if (verb === "budget") {
    record.roundsAllowed = Math.max(
      record.roundsAllowed,
      argument === "unlimited" ? Infinity : Number(argument),
    );
  }
  if (text.includes("research: deep")) record.asked.research++;
  if (verb === "defer") record.asked.deferrals++;
  if (verb === "replan") record.asked.replans++;
  if (text === "/review") record.asked.reviews++;
}

/** A writer asks for a change, with `/uat fix` or in words that an agent takes for that. */
export function noteRequest(history: History, login: string, on: Issue | Pull) {
  const { world, record } = history;
  for (const offers of offersNear(history, on)) offers.at(-1)?.answeredBy.push(login);
  record.asked.fixes++;
  record.setbacks.clear();
  record.lastReply = world.nextId();
}

/** The plans and sheets that a command here may be about, for each place that has any. */
function offersNear({ world, record }: History, on: Issue | Pull) {
  const places = "headBranch" in on ? [on.number] : [TASK, ...world.pulls.map(({ number }) => number)];
  return places.map((place) => record.offers.filter((offer) => offer.on === place));
}

/**
 * An acceptance is of the newest plan or sheet before it. If that has only just replaced another, its giver must have
 * answered the old one, or have been told since that it was replaced.
 */
function accept(history: History, login: string, on: Issue | Pull) {
  const { world, record } = history;
  record.lastAccepts.set(login, world.nextId());
  for (const offers of offersNear(history, on)) {
    const [newest, old] = offers.toReversed();
    if (!newest || newest.isTampered) continue;
    const url = world.posted.find(({ databaseId }) => databaseId === newest.commentId)?.url;
    const wasTold = world.posted.some(
      ({ body, databaseId }) =>
        body.startsWith(`@${login} `) &&
        Number(databaseId) > Number(old?.commentId) &&
        (body.includes(`(${url})`) ||
          /sheet will follow|goes back to the planner|new plan is on its way/.test(body)),
    );
    if (old && world.now < newest.at + MINUTE && !old.answeredBy.includes(login) && !wasTold) continue;
    newest.isAccepted = true;
    newest.answeredBy.push(login);
    for (const entry of record.plans) entry.isApproved ||= entry.plan.goal === newest.content;
  }
}

export const FIXES = ["Round the total", `Say so in ${GUIDE}`, `Pin it in ${MANIFEST}`] as const;

export const anyCommand: Act = (history, login) => {
  const { world, record } = history;
  const { dice } = world;
  const on = (dice.chance(0.5) ? dice.among([...world.issues, ...world.pulls]) : undefined) ?? world.task;
  const text = dice.oneOf(
    "/uat accept",
    "/uat accept",
    "/uat",
    `/uat fix ${dice.oneOf(...FIXES)}`,
    `/uat defer ${DEFERRED}`,
    "/review",
    "/sw answer",
    "/sw answer Codes stack, research: deep",
    `/sw waive ${dice.among([...record.findings.keys()]) ?? "B99"} It is fine`,
    `/sw budget ${dice.oneOf("1", "4", "unlimited", "$3", "$80")}`,
    "/sw retry",
    `/sw retry ${dice.oneOf("Try harder", ...FIXES)}`,
    `/sw size ${dice.oneOf(10, 120, 500)}`,
    "/sw replan",
    "/sw stop",
    dice.oneOf("/sw help", "/sw lessons", "/sw forget L1-1", "/sw acept", "@slicewise stop"),
  );
  command(history, login, on, text);
};
