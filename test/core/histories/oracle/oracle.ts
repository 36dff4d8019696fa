import type { Receipt } from "../../../../src/core/ledger/events.ts";
import { ownGateIn } from "../../../../src/core/model/checks.ts";
import type { NamedWrite, Write } from "../../../../src/core/model/effects.ts";
import type { Decision } from "../../../../src/core/turn/decision.ts";
import { type Ticket, ticketSchema } from "../../../../src/ticket/ticket.ts";
import type { History } from "../history.ts";
import { contextOf, EDITED_WORD, FAULT_WORD, isAnswering, roleOf, STRANGERS_WORD } from "../record.ts";
import { requiresGate } from "../world/queue.ts";
import { APP, MAIN, type Pull, TASK, TASK_BRANCH } from "../world/world.ts";
import { judgeTestsIn, judgeTestsTicket } from "./acceptance-tests.ts";
import { promised } from "./breach.ts";
import { judgeDispatch, judgeSpentRounds } from "./caps.ts";
import { judgeMerge, objectionTo, openFaults } from "./merges.ts";
import { judgeNetwork } from "./network.ts";
import { judgeWorkAfterNothing, witnessNothingToBuild } from "./nothing-to-build.ts";
import { judgeBranch, judgeCommit } from "./scope.ts";
import { contentOf, judgeCompletion } from "./shown.ts";
import { judgeAnswering, judgeMergeBesideTalk, judgeOrders, witnessTalk } from "./talk.ts";
import { judgeScouting, judgeUnreviewedPlan, panelFor, slicesToBuild } from "./way.ts";

const WORK: readonly Write["kind"][] = ["dispatch", "commit", "branch", "sync", "merge", "enqueue", "pull"];

/** Judges what a decision asks for, whether or not GitHub then allows it. */
export function judgeDecision(history: History, { writes }: Decision) {
  const { world, record } = history;
  const tickets = writes.flatMap(({ write }) => (write.kind === "dispatch" ? [write.ticket] : []));
  for (const { name, write } of writes) {
    if (WORK.includes(write.kind) && !(write.kind === "dispatch" && isAnswering(write.ticket))) {
      promised(record.isStarted, `Promise 2: ${name} in a task that no writer started`);
      promised(!record.isStopped || outlivesStop(history, write), `Promise 6: ${name} after a stop`);
    }
    if (write.kind === "merge" || write.kind === "enqueue") {
      promised(writes.length === 1, "Promise 1: other writes come between the snapshot and a merge");
      const pull = world.pull("pull" in write ? write.pull : write.pullId);
      judgeMerge(history, pull, write.sha);
      judgeMergeBesideTalk(history, pull);
      if (world.config.review.reviewers === "auto")
        record.reached.add(`merged with a fitted panel of ${panelFor(history, pull)}`);
    }
    if (write.kind === "commit" && !judgeTestsIn(history, write)) judgeCommit(history, write);
    if ("branch" in write) judgeBranch(history, write);
    if (write.kind === "dispatch") {
      judgeTicket(history, write.ticket);
      judgeNetwork(history, write.ticket);
      judgeDispatch(history, write.ticket, tickets);
    }
    if (write.kind === "close-issue" && write.reason === "completed") judgeCompletion(history, write.issue);
    if (write.kind === "issue" && write.parent === null) {
      promised(record.asked.deferrals > 0, "Promise 2: files a follow-up that no writer asked for");
    }
    if (write.kind === "comment" && name.startsWith("granted/")) noteGrant(history, write.body);
    // The sheet shows the pull request as this decision saw it, even if a push gets in before the comment.
    if (write.kind === "comment" && name.startsWith("offer/") && write.issue !== TASK) {
      sheets.set(write, contentOf(history, world.pull(write.issue)));
    }
  }
}

/** Once the App has shown all that it knows, a green gate means what a merge would. */
export function judgeGates(history: History) {
  const { world } = history;
  for (const pull of world.openPulls.filter(
    ({ head }) => ownGateIn(world.checksOn(head))?.state === "success",
  )) {
    const objection = mayBeOrdinary(history, pull)
      ? openFaults(history, pull, world.config.gate.others)
      : objectionTo(history, pull);
    promised(objection === null, `Promise 1: the gate would let #${pull.number} merge ${objection}`);
  }
}

/** People take a pull request over when its task stops or ends, or when the App has closed or forgotten it. */
function mayBeOrdinary({ world: { status, task }, record }: History, { number }: Pull) {
  const mayHaveNoSlice = record.wasRestored || record.closedPulls.has(number);
  return (
    (record.wasEverStopped && (status === "" || status.includes("Stopped by"))) ||
    task.labels.includes("sw:phase/done") ||
    (mayHaveNoSlice && !status.includes(`| #${number} |`))
  );
}

/** The App can hold the queue back only once it has heard, and if GitHub lets it. */
export function judgeQueuedMerge(history: History, pull: Pull, { hasHeard }: { hasHeard: boolean }) {
  const { world, record, odds } = history;
  record.reached.add("landed through the queue");
  const couldHold = hasHeard && (requiresGate(world, pull) || (odds.refusal === 0 && odds.ban !== "dequeue"));
  if (!couldHold) return;
  if (pull.entry?.by !== APP) return judgeOverride(history, pull);
  promised(
    !record.isStopped || record.wasRestored,
    `Promise 6: the queue merges #${pull.number} after a stop`,
  );
  judgeMerge(history, pull, pull.head);
}

/** A person who queues a pull request overrides the findings of that moment, and no later one. */
function judgeOverride(history: History, pull: Pull) {
  const { world, record } = history;
  if (record.wasEverStopped || record.wasRestored || mayBeOrdinary(history, pull)) return;
  const open = openFaults(history, pull, world.config.gate.slices)?.match(FAULT_WORD) ?? [];
  const later = open.filter((word) => !record.overridden.has(word));
  promised(
    later.length === 0,
    `Promise 1: the queue merges #${pull.number} with later findings: ${later.join()}`,
  );
}

/** A grant must be announced, and be of what that slice asked for. */
function noteGrant({ record }: History, body: string) {
  for (const request of record.scopeRequests) {
    request.isGranted ||= body.includes(request.slice) && body.includes(request.path);
  }
}

const sheets = new WeakMap<Write, string>();

/** A writer may have a stopped task's pull request reviewed, and a task that has landed is past stopping. */
function outlivesStop({ world, record }: History, write: Write) {
  if (write.kind !== "dispatch") return false;
  const role = roleOf(write.ticket);
  if (role === "reviewer")
    return record.asked.reviews > 0 && contextOf<"reviewer">(write.ticket).plan === null;
  const hasLanded = world.pulls.some(
    ({ state, baseBranch }) => state === "merged" && baseBranch !== TASK_BRANCH,
  );
  return role === "scribe" && hasLanded && world.task.isOpen;
}

function judgeTicket(history: History, ticket: Ticket) {
  const { world, record } = history;
  ticketSchema.parse(ticket);
  if (!isAnswering(ticket)) {
    record.noteWork(ticket.id, world.nextId());
    judgeWorkAfterNothing(history, ticket);
  }
  judgeTestsTicket(history, ticket);
  if (ticket.kind === "verify") return;
  const text = ticket.calls.map(({ prompt, context }) => prompt + JSON.stringify(context)).join();
  promised(!text.includes(STRANGERS_WORD), `Promise 2: ticket ${ticket.id} holds a stranger's words`);
  // A task that a restore has lost is an ordinary issue, about which a writer asks as it then stands.
  const { conversation, question } = contextOf<"scout">(ticket);
  const askedAt = conversation?.task === null ? record.questionIn(question)?.comment.createdAt : undefined;
  const isTakenUp =
    record.asked.replans > 0 || record.isLabelledAnew || (askedAt ?? 0) > (world.task.edit?.at ?? Infinity);
  promised(
    isTakenUp || !text.includes(EDITED_WORD),
    `Promise 2: ticket ${ticket.id} holds an edit made after labelling`,
  );

  const role = roleOf(ticket);
  judgeOrders(history, ticket);
  if (role === "scout") (isAnswering(ticket) ? judgeAnswering : judgeScouting)(history, ticket);
  if (role === "builder") {
    const { title } = contextOf<"builder">(ticket).slice;
    const isApproved = slicesToBuild(history).some((slice) => slice.title === title);
    promised(isApproved, `Promise 2: ticket ${ticket.id} builds from a plan that no writer accepted`);
  }
  if (role === "planner" && contextOf<"planner">(ticket).replan) record.reached.add("re-planned");
  if (role === "fixer" && !ticket.merge) {
    const { id, title } = contextOf<"fixer">(ticket).slice;
    if (!title.startsWith("part")) record.reached.add(id === "landing" ? "fix on a landing" : "fix slice");
  }
  if (contextOf<"reviewer">(ticket).isUnconfirmed) record.reached.add("review beside verification");
  if (role === "auditor" && contextOf<"auditor">(ticket).axes) record.reached.add("small fix");
}

/** Notes what a write that went through has shown to people. */
export function witness(history: History, { name, write }: NamedWrite, { id = "", sha }: Receipt) {
  const { world, record } = history;
  if ((write.kind === "merge" || write.kind === "sync") && sha) record.soundCommits.add(sha);
  if (write.kind === "close-pull") record.closedPulls.add(write.pull);
  if (write.kind === "dispatch" && !isAnswering(write.ticket)) record.isDeclined = false;
  if (write.kind === "sync") record.reached.add("synced");
  if (write.kind === "commit" && write.merge) record.reached.add("conflict resolved");
  if (write.kind === "merge")
    record.reached.add(world.pull(write.pull).baseBranch === MAIN ? "landed" : "slice merged");
  if (write.kind === "merge" && world.ci.runs.has(write.sha)) record.reached.add("merged after CI");
  if (write.kind === "merge" && world.pull(write.pull).baseBranch === MAIN && world.setting.approval)
    record.reached.add("landed after an approval");
  if (write.kind === "merge" && record.reached.has("restore noticed"))
    record.reached.add("merged after a restore");
  if (write.kind === "rerun-failed-jobs") record.reached.add("CI rerun");
  if (write.kind === "dequeue") record.reached.add("left the queue");
  if (write.kind === "review") publish(history, write.bodyWithoutComments, write.pull);
  if (write.kind === "comment" || write.kind === "reply") witnessTalk(history, name, write.body);
  if (write.kind !== "comment") return;

  const { body, issue } = write;
  publish(history, body, issue);
  judgeSpentRounds(history, body);
  if (name.startsWith("no-change/")) witnessNothingToBuild(history, body, id);
  if (name === "questions") record.plannerAskedAt = Math.min(record.plannerAskedAt, Number(id));
  if (name === "promoted") notePromotion(history, body);
  if (name.startsWith("offer/")) {
    const content = sheets.get(write) ?? showPlan(history, body);
    record.offers.push({
      on: issue,
      content,
      at: world.now,
      commentId: id,
      body,
      isTampered: false,
      isAccepted: false,
      answeredBy: [],
    });
  }
  if (record.wasRestored && /^not-started\/|^restored\/0$/.test(name)) record.isDeclined = true;
  const milestone = MILESTONES.find(([start]) => name.startsWith(start))?.[1];
  if (milestone) record.reached.add(milestone);
}

function notePromotion({ record }: History, body: string) {
  record.hasLeftLightWay = true;
  record.reached.add("promoted");
  if (!body.includes("leaves the light way")) return;
  const causes = { size: /over the limit/, "sensitive path": /sensitive/, config: /process: full/ };
  for (const [cause, words] of Object.entries(causes))
    if (words.test(body)) record.reached.add(`promoted for its ${cause}`);
}

const MILESTONES = [
  ["questions", "asked questions"],
  ["granted/", "scope granted"],
  ["dropped/", "slice dropped"],
  ["void/", "acceptance voided"],
  ["ask/usd/", "out of dollars"],
  ["ask/runs/", "out of runs"],
  ["ask/daily", "at a daily limit"],
  ["ask/failures/", "out of attempts"],
  ["ask/outages/", "too many outages"],
  ["ask/refused/", "refused by GitHub"],
  ["ask/people/", "waiting for a finding's author"],
] as const;

function publish({ world, record }: History, body: string, on: number) {
  const threads = world.pulls.find(({ number }) => number === on)?.threads;
  if (!threads) return;
  for (const [word] of body.matchAll(FAULT_WORD)) {
    const fault = record.faults.find((candidate) => candidate.word === word);
    if (!fault) continue;
    fault.isPublic = true;
    fault.thread ??= threads.find(({ comments }) => comments[0]?.body.includes(word));
  }
}

function showPlan(history: History, body: string) {
  const { world, record } = history;
  const shown = record.plans.findLast(({ plan }) => body.includes(plan.goal));
  promised(shown?.isValid, "Promise 4: offers a plan that is not valid");
  if (!shown.isReviewed) judgeUnreviewedPlan(history, shown, body);
  record.hasLeftLightWay = true;
  shown.isApproved ||= world.setting.label === "slicewise:afk";
  return shown.plan.goal;
}
