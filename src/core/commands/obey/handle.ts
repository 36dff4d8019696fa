import { writeName } from "../../ledger/names.ts";
import { leftOutOfCommand } from "../../messages/hidden-text.ts";
import * as say from "../../messages/replies.ts";
import { enoughReplies } from "../../messages/talk.ts";
import { type Comment, commentsIn, commentsOn, type Issue, type Pull } from "../../model/snapshot.ts";
import { HOUR } from "../../model/time.ts";
import { isMuted, MAX_EXCHANGES, replyTo } from "../../talk/replies.ts";
import type { Turn } from "../../turn/turn.ts";
import { isMarkedQuote } from "../../words/echoes.ts";
import type { Command } from "../parse/command.ts";
import { mentionOf } from "../parse/mention.ts";
import { commandsOf, isFromBeforeUpgrade } from "../parse/of-comment.ts";
import type { ParsedLine } from "../parse/parse.ts";

/** The commands that lead to a post later on, even when they get no reply and start no run. */
const DRAW_A_POST: readonly string[] = ["ask", "fix", "retry", "review"] satisfies Command["name"][];

/** A comment with commands in it, and where it was made. */
export interface CommandComment {
  readonly comment: Comment;
  readonly number: number;
  readonly pull: Pull | null;
}

/**
 * The outcome of one command. An obeyed one gets a reaction; `reply` explains a refusal, or answers a
 * request.
 */
export interface CommandResult {
  readonly isObeyed: boolean;
  readonly reply?: string;
}

export const OBEYED: CommandResult = { isObeyed: true };

export function declined(reply: string): CommandResult {
  return { isObeyed: false, reply };
}

/** People's comments that hold commands and have not been dealt with, oldest first. */
export function pendingCommands(
  turn: Turn,
  issues: readonly Issue[],
  pulls: readonly Pull[],
): CommandComment[] {
  const onIssues = issues.flatMap(({ number, comments }) =>
    comments.map((comment) => ({ comment, number, pull: null })),
  );
  const onPulls = pulls.flatMap((pull) =>
    commentsOn(pull).map((comment) => ({
      comment,
      number: pull.number,
      pull,
    })),
  );
  const isNew = ({ id, author, createdAt }: Comment): boolean =>
    !author.isBot && !turn.state.seen.has(id) && createdAt >= turn.situation.listeningSince;
  const needsAnswer = (comment: Comment): boolean =>
    commandsOf(comment, turn.situation).length > 0 ||
    (isUnclear(turn, comment) && !wasPassedOver(turn, comment));
  return [...onIssues, ...onPulls]
    .filter(({ comment }) => isNew(comment) && needsAnswer(comment))
    .sort(
      (a, b) =>
        a.comment.createdAt - b.comment.createdAt ||
        Number(a.comment.databaseId) - Number(b.comment.databaseId),
    );
}

/** Whether an e-mail has a command, a finding or its only mention where it may be part of the quoted message. */
function isUnclear({ situation }: Turn, comment: Comment): boolean {
  const { original } = comment;
  if (!original || original.isUnclear) return original !== undefined;
  if (!original.mayBeCut || isFromBeforeUpgrade(comment, situation)) return false;
  const cutOff = original.body.split("\n").slice(comment.body.split("\n").length);
  return (
    commandsOf(comment, situation).length === 0 &&
    cutOff.some(
      (line) => !isMarkedQuote(line) && mentionOf(situation.self).test(line.replace(/`[^`]*`/g, "")),
    )
  );
}

/** Whether Slicewise has posted long after a comment, as a release did that answered no unclear e-mail. */
function wasPassedOver({ snapshot, situation }: Turn, { createdAt, edit }: Comment): boolean {
  const since = (edit?.at ?? createdAt) + HOUR;
  return commentsIn(snapshot).some((post) => post.author.login === situation.self && post.createdAt > since);
}

export function holdsCommand({ situation }: Turn, comment: Comment, name: Command["name"]): boolean {
  return commandsOf(comment, situation).some((line) => line.kind === "command" && line.command.name === name);
}

/** Passes a writer's commands to `obey`, and answers the comment once for all of them. */
export function handleCommands(
  turn: Turn,
  source: CommandComment,
  obey: (command: Command) => CommandResult,
): void {
  const { comment } = source;
  const lines = commandsOf(comment, turn.situation);
  const results =
    refusals(turn, comment) ?? lines.flatMap((line) => respond(comment, line, line === lines.at(-1), obey));
  const commands = lines.map((line) => (line.kind === "command" ? line.command.name : "mistake"));
  acknowledge(turn, source, commands, results);
}

/** Records that a comment has had its effect, and gives it its reaction and its one reply. */
export function acknowledge(
  turn: Turn,
  { comment, number }: CommandComment,
  commands: readonly string[],
  results: readonly CommandResult[],
): void {
  const by = comment.author.login;
  const replies = new Set(results.flatMap(({ reply }) => reply ?? []));
  const isObeyed = results.some((result) => result.isObeyed);
  const isExchange = replies.size > 0 || (isObeyed && commands.some((name) => DRAW_A_POST.includes(name)));
  const wasMuted = isMuted(turn.state, by);
  turn.record("comment.handled", {
    commentId: comment.id,
    by,
    commands: [...commands],
    ...(isExchange && { isExchange }),
  });

  if (isObeyed) {
    turn.record("write.queued", {
      name: writeName.react(comment.id),
      write: { kind: "react", commentId: comment.id },
    });
  }
  if (wasMuted) return;
  if (isMuted(turn.state, by)) replies.add(enoughReplies(MAX_EXCHANGES));
  if (replies.size > 0)
    replyTo(turn, writeName.reply(comment.id), number, comment.id, say.reply(comment, [...replies]));
}

/** The refusals to give if a comment may not give commands, or null if it may. */
function refusals(turn: Turn, comment: Comment): CommandResult[] | null {
  const { author, edit } = comment;
  if (!turn.facts.isWriter(author.login, { fresh: true })) {
    // A person without write access is told only once, so that they cannot make the App fill the page.
    return turn.state.commanders.has(author.login) ? [] : [declined(say.NOT_A_WRITER)];
  }
  if (isUnclear(turn, comment)) return [declined(say.UNCLEAR_EMAIL)];
  return edit ? [declined(say.EDITED_COMMAND)] : null;
}

function respond(
  comment: Comment,
  line: ParsedLine,
  isLast: boolean,
  obey: (command: Command) => CommandResult,
): CommandResult[] {
  if (line.kind === "mistake") return [declined(say.mistake(line))];
  const result = obey(line.command);
  if (!result.isObeyed) return [result];
  const hasText = "text" in line.command || "reason" in line.command;
  const mayBeCut = hasText && comment.original?.mayBeCut && isLast;
  const notices = [
    ...(line.hidden.length > 0 ? [leftOutOfCommand(line.hidden)] : []),
    ...(mayBeCut ? [say.emailCut(comment.body.split("\n").length)] : []),
  ];
  return [result, ...notices.map((reply) => ({ isObeyed: true, reply }))];
}
