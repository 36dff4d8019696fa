import { filesNamedIn } from "../../change/named-files.ts";
import { isProtected } from "../../change/protected.ts";
import { type CommandComment, type CommandResult, declined } from "../../commands/obey/handle.ts";
import type { Command } from "../../commands/parse/command.ts";
import { needsSecondPerson } from "../../findings/second-person.ts";
import { jobName } from "../../ledger/names.ts";
import type { State } from "../../ledger/state.ts";
import { STARTING_AGAIN } from "../../messages/no-change.ts";
import * as say from "../../messages/replies.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { issueNumberOf, lanesOf, pullOf } from "../model/lanes.ts";
import { accept, raiseRequestedFix, show } from "../../offer/answers.ts";
import { objectionToAccepting, offersFor, standingOffer } from "../../offer/offers.ts";
import { isPlanning, type Task } from "../model/task.ts";
import { isAwaitingReply } from "../plan/no-change.ts";
import { adoptPlan } from "../plan/proposal.ts";
import { answer, isOpenTo, objectionToAnswering } from "../plan/questions.ts";
import { returnPlan } from "../plan/replan.ts";
import { currentSheet } from "./sheet.ts";

type UatCommand = Extract<Command, { name: `uat${string}` }>;

/** `/uat` serves the plan until one is adopted, and then the pull request that lands. */
export function obeyUat(turn: Turn, task: Task, command: UatCommand, source: CommandComment): CommandResult {
  const { comment } = source;
  const by = comment.author.login;
  if (command.name === "uat-defer") {
    turn.record("uat.deferred", { by, text: command.text, url: comment.url });
    if (source.pull || !hasPlanInHand(turn.state))
      return { isObeyed: true, reply: say.deferred(command.text) };
    returnPlan(turn, by, say.leaveOut(command.text));
    return { isObeyed: true, reply: say.deferredFromPlan(command.text) };
  }
  // A `/uat` on a pull request never refers to the plan.
  if (isPlanning(turn.state) && source.pull) return declined(say.nothingAwaits(turn.state.status?.headline));
  if (isPlanning(turn.state)) return obeyForPlan(turn, task, command, comment);

  // Only a pull request that lands can be accepted, but a change can be asked of a slice's too.
  const own = source.pull?.state === "open" ? source.pull : null;
  const isLive = lanesOf(task.number, turn.state).some((lane) => pullOf(turn, lane) === own);
  if (command.name === "uat-fix" && own && isLive) return requestFix(turn, own, command.text, comment);

  const candidates = landingPulls(turn, task, source);
  const [pull] = candidates;
  if (!pull) return declined(say.nothingAwaits(turn.state.status?.headline));
  if (candidates.length > 1) return declined(say.whichPull(`/${command.name.replace("-", " ")}`, candidates));
  if (command.name === "uat-fix") return requestFix(turn, pull, command.text, comment);

  const objection = command.name === "uat-accept" && objectionToAccepting(turn, pull.number, comment);
  if (objection) return declined(objection);
  const sheet = currentSheet(turn, pull);
  if (!sheet && offersFor(turn.state, pull.number).length > 0) return declined(say.SHEET_IS_OUTDATED);
  if (sheet?.accepted) return declined(say.alreadyAccepted(sheet.accepted.by));
  if (command.name === "uat") return show(turn, sheet, comment);
  return needsSecondPerson(turn, pull, by)
    ? declined(say.ownWork("accept it"))
    : accept(turn, sheet, comment);
}

/** Whether a plan that is not yet adopted exists or is being written. A planner that starts later reads the comment. */
function hasPlanInHand(state: State): boolean {
  const isBeingWritten = state.tickets.some(
    ({ job, settled }) => !settled && job === jobName.plan(1, state.planInputs),
  );
  return isPlanning(state) && !isAwaitingReply(state) && (state.plans.length > 0 || isBeingWritten);
}

function obeyForPlan(turn: Turn, task: Task, command: UatCommand, comment: Comment): CommandResult {
  const { state } = turn;
  const by = comment.author.login;
  if (command.name === "uat-fix") {
    const reply = isAwaitingReply(state) ? STARTING_AGAIN : null;
    if (!reply && offersFor(state, null).length === 0) return declined(say.NO_PLAN_YET);
    returnPlan(turn, by, command.text);
    return { isObeyed: true, reply: reply ?? say.planReturned(command.text) };
  }
  // While questions are open no plan is on offer, so "accept" means taking their recommended answers.
  if (command.name === "uat-accept" && isOpenTo(state, comment)) {
    const objection = objectionToAnswering(turn, comment);
    if (objection) return declined(objection);
    answer(turn, by, "");
    return { isObeyed: true, reply: say.RECOMMENDATIONS_TAKEN };
  }
  const plan = state.plans.at(-1)?.isOutdated
    ? undefined
    : standingOffer(state, null, String(state.plans.length));
  if (command.name === "uat") return show(turn, plan, comment);
  const objection = objectionToAccepting(turn, null, comment);
  if (objection) return declined(objection);
  const result = accept(turn, plan, comment);
  if (result.isObeyed) adoptPlan(turn, task, by);
  return result;
}

/**
 * The open pull requests that a `/uat` can refer to. On a slice's pull request or sub-issue, only that
 * slice's.
 */
function landingPulls(turn: Turn, task: Task, source: CommandComment): Pull[] {
  const isOnSubIssue = !source.pull && source.number !== task.number;
  const open = lanesOf(task.number, turn.state)
    .filter(({ lands }) => lands)
    .filter((lane) => !isOnSubIssue || !lane.slice || issueNumberOf(turn.state, lane) === source.number)
    .flatMap((lane) => pullOf(turn, lane) ?? [])
    .filter(({ state }) => state === "open");
  return source.pull ? open.filter(({ number }) => number === source.number) : open;
}

function requestFix(turn: Turn, pull: Pull, text: string, comment: Comment): CommandResult {
  const sheet = currentSheet(turn, pull);
  if (sheet)
    turn.record("offer.voided", { name: sheet.name, reason: say.changesAskedBy(comment.author.login) });
  const findingId = raiseRequestedFix(turn, pull, text, comment);
  const named = filesNamedIn(text, turn.facts.get("tree", { commit: pull.head }));
  const offLimits = named.filter((path) => isProtected(path, turn.config));
  return { isObeyed: true, reply: say.fixRequested(findingId, text, offLimits) };
}
