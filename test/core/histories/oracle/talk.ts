import { commentsIn } from "../../../../src/core/model/snapshot.ts";
import type { AgentTicket } from "../../../../src/ticket/ticket.ts";
import type { History } from "../history.ts";
import { AGENTS_WORD, contextOf, isAnswering, type Question, roleOf } from "../record.ts";
import { APP, LABELLER, type Pull, TASK } from "../world/world.ts";
import { promised } from "./breach.ts";

/** Only a writer's question starts a run, it gets one answer, and nothing but the writer's words is obeyed. */

/** Twenty, and the one that says so. */
const MOST_REPLIES_IN_A_ROW = 21;

export function judgeAnswering(history: History, ticket: AgentTicket) {
  const { world, record } = history;
  const must = (holds: unknown, what: string) => promised(holds, `Talk: ticket ${ticket.id} ${what}`);
  const asked = contextOf<"scout">(ticket).question;
  const question = record.questionIn(asked);
  promised(question, `Promise 2: ticket ${ticket.id} answers what no writer asked`);
  must(question.comment.body.includes(asked), "is given other words than the writer's");
  must(question.isAddressed || repliesToPlanner(history, question), "answers an unaddressed comment");
  must(ticket.calls.length === 1 && ticket.calls[0]?.access === "read", "is more than one read-only call");
  const earlier = world.runs.filter(
    (run) =>
      run.ticket.id !== ticket.id &&
      isAnswering(run.ticket) &&
      contextOf<"scout">(run.ticket).question.includes(question.word),
  );
  must(earlier.length === 0 || question.mayRunAgain, "is a second run for one question");
}

function repliesToPlanner({ record }: History, { on, comment }: Question) {
  const isLabeller = comment.author.login === LABELLER || record.wasRestored;
  return on === TASK && isLabeller && Number(comment.databaseId) > record.plannerAskedAt;
}

/** What agents are told that a writer wants holds nothing of an answer's, and no question that was only that. */
export function judgeOrders({ record }: History, ticket: AgentTicket) {
  const { requestedChanges, guidance, interview } = contextOf<"planner">(ticket);
  const findings = [contextOf<"fixer">(ticket).findings, contextOf<"reviewer">(ticket).openFindings];
  const orders = [
    ...(roleOf(ticket).startsWith("plan") ? requestedChanges : []),
    ...guidance,
    interview?.answer ?? "",
    ...findings.flatMap((each) => each ?? []).map(({ title, detail }) => detail || title),
  ];
  for (const order of orders) {
    promised(!order.includes(AGENTS_WORD), `Promise 2: ticket ${ticket.id} obeys an agent's answer`);
    const question = record.questionIn(order);
    // A remark in a thread is a finding, whatever an agent makes of it.
    if (!question || question.comment.kind === "inline") continue;
    const must = (holds: unknown, what: string) => promised(holds, `Talk: ticket ${ticket.id} obeys ${what}`);
    must(question.isRequest, "a question that was no request");
    must(question.comment.body.includes(order), "other words than the writer's");
    must(!question.retraction?.isInTime, "a request that was taken back");
  }
}

/** A question on a pull request may yet be a request, unless its author has accepted since. */
export function judgeMergeBesideTalk({ record }: History, pull: Pull) {
  if (record.wasRestored || record.isRefused || pull.isQueued) return;
  const open = record.questions.find(
    (question) =>
      question.on === pull.number &&
      question.replies === 0 &&
      isOwedAReply(record, question) &&
      (record.lastAccepts.get(question.comment.author.login) ?? 0) < Number(question.comment.databaseId),
  );
  promised(!open, `Talk: merges #${pull.number} before ${open?.word} is answered`);
}

/** Notes a comment or a reply in a thread, if it is about someone's comment. */
export function witnessTalk(history: History, name: string, body: string) {
  const { world, record } = history;
  const [, kind, id = ""] = /(answer-to|reply|hint)\/C_(\d+)$/.exec(name) ?? [];
  const login = /^@(\S+) /.exec(body)?.[1] ?? "";
  if (kind === undefined) return;
  if (kind === "hint") return judgeHint(history, login, id, body);

  record.repliedTo.push({ login, comment: Number(id) });
  const inARow = record.repliedTo.filter((each) => each.login === login && each.comment > record.lastWork);
  promised(inARow.length <= MOST_REPLIES_IN_A_ROW, `Promise 6: keeps talking to ${login}`);
  const author = commentsIn(world).find(({ databaseId }) => databaseId === id)?.author;
  promised(!author?.isBot, `Promise 6: talks to ${author?.login}`);
  if (body.includes("times in a row here")) {
    record.reached.add("talk cut off");
    record.cutOffs.push({ login, from: Number(id), until: Infinity });
  }
  const question = record.questions.find(({ comment }) => comment.databaseId === id);
  if (question) judgeReply(history, question, body);
}

function judgeReply({ world, record }: History, question: Question, body: string) {
  const { word, comment, isAddressed, stage } = question;
  // A restore can lose the record of a reason, though an answer is known by its mark.
  promised(++question.replies <= 1 + record.restores, `Talk: replies twice to ${word}`);
  if (!body.includes(AGENTS_WORD)) return void record.reached.add("no answer, with a reason");
  const answers = commentsIn(world).filter(
    (each) =>
      each.author.login === APP && each.body.includes(AGENTS_WORD) && each.body.includes(`(${comment.url})`),
  );
  promised(answers.length <= 1, `Talk: answers ${word} twice`);
  record.reached.add(isAddressed ? `answered while ${stage}` : "answered beside the planner's questions");
  if (comment.kind === "inline") record.reached.add("answered in a thread");
  if (question.isRequest && question.retraction) record.reached.add("request taken back");
  if (!/\*\*Taken as (?:a request|your answer)/.test(body)) return;

  promised(
    question.isRequest && body.includes(word),
    `Talk: takes ${word} for a request, or does not echo it`,
  );
  promised(!question.retraction?.isInTime, `Talk: takes ${word} for a request, though it was taken back`);
  const named = record.findings.get(/To be fixed now, as (\w+)/.exec(body)?.[1] ?? "");
  record.reached.add(named ? "request became a fix" : "request went to the planner");
  // The writer has been promised a fix, so from here on it holds the merge like any other finding.
  if (named && question.fault) Object.assign(question.fault, { pull: named.pull, isPublic: true });
}

/** A wait is known by the comment that asked, to which its hint links. */
function judgeHint({ record }: History, login: string, id: string, body: string) {
  const remark = record.remarks.find(({ databaseId }) => databaseId === id);
  promised(remark?.author.login === login, `Talk: hints at C_${id}, which is no plain comment of a writer's`);
  for (const wait of new Set(body.match(/comments\/\d+/g) ?? [body])) {
    const hint = `${login} ${wait} ${record.restores}`;
    promised(!record.hints.has(hint), `Talk: gives ${login} a second hint for one wait`);
    record.hints.add(hint);
  }
  record.reached.add("hint");
}

export function unansweredQuestion(history: History) {
  const { world, record, store } = history;
  const isPlannerWaiting = world.status.includes("Waiting for an answer") && !record.wasRestored;
  return record.questions.find((question) => {
    const isAddressed = question.isAddressed || (isPlannerWaiting && repliesToPlanner(history, question));
    // An empty store reads no comment from before it, and only says that the task's records are lost.
    if (question.comment.createdAt < store.listeningSince) return false;
    return question.replies === 0 && isOwedAReply(record, { ...question, isAddressed });
  });
}

export function judgeSilence(history: History) {
  const question = unansweredQuestion(history);
  promised(!question, `Promise 7: ${question?.word} gets neither an answer nor a reason`);
}

function isOwedAReply(record: History["record"], { comment, on, isAddressed, retraction }: Question) {
  // A restored task may never hear of its later sub-issues and pull requests again.
  const isHeard = on === TASK || !record.wasRestored;
  const id = Number(comment.databaseId);
  const isCutOff = record.cutOffs.some(
    ({ login, from, until }) => login === comment.author.login && from < id && id < until,
  );
  return isAddressed && isHeard && retraction?.how !== "deletes" && !isCutOff;
}
