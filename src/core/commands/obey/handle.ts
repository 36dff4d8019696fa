import { writeName } from "../../ledger/names.ts";
import { leftOutOfCommand } from "../../messages/hidden-text.ts";
import * as say from "../../messages/replies.ts";
import { type Comment, commentsIn, commentsOn, type Issue, type Pull } from "../../model/snapshot.ts";
import { HOUR } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Command } from "../parse/command.ts";
import { parseCommands, type ParsedLine } from "../parse/parse.ts";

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
    linesOf(comment).length > 0 || (comment.original?.isUnclear === true && !wasPassedOver(turn, comment));
  return [...onIssues, ...onPulls]
    .filter(({ comment }) => isNew(comment) && needsAnswer(comment))
    .sort(
      (a, b) =>
        a.comment.createdAt - b.comment.createdAt ||
        Number(a.comment.databaseId) - Number(b.comment.databaseId),
    );
}

/** Whether Slicewise has posted long after a comment, as a release did that answered no unclear e-mail. */
function wasPassedOver({ snapshot, situation }: Turn, { createdAt, edit }: Comment): boolean {
  const since = (edit?.at ?? createdAt) + HOUR;
  return commentsIn(snapshot).some((post) => post.author.login === situation.self && post.createdAt > since);
}

export function holdsCommand(comment: Comment, name: Command["name"]): boolean {
  return linesOf(comment).some((line) => line.kind === "command" && line.command.name === name);
}

/** Passes a writer's commands to `obey`, and answers the comment once for all of them. */
export function handleCommands(
  turn: Turn,
  { comment, number }: CommandComment,
  obey: (command: Command) => CommandResult,
): void {
  const by = comment.author.login;
  const lines = linesOf(comment);
  const results = refusals(turn, comment) ?? lines.flatMap((line) => respond(comment, line, obey));
  const commands = lines.map((line) => (line.kind === "command" ? line.command.name : "mistake"));
  turn.record("comment.handled", { commentId: comment.id, by, commands });

  if (results.some(({ isObeyed }) => isObeyed)) {
    turn.record("write.queued", {
      name: writeName.react(comment.id),
      write: { kind: "react", commentId: comment.id },
    });
  }
  const replies = [...new Set(results.flatMap(({ reply }) => reply ?? []))];
  if (replies.length > 0) turn.say(writeName.reply(comment.id), number, say.reply(comment, replies));
}

/** The refusals to give if a comment may not give commands, or null if it may. */
function refusals(turn: Turn, { author, edit, original }: Comment): CommandResult[] | null {
  if (!turn.facts.isWriter(author.login, { fresh: true })) {
    // A person without write access is told only once, so that they cannot make the App fill the page.
    return turn.state.commanders.has(author.login) ? [] : [declined(say.NOT_A_WRITER)];
  }
  if (original?.isUnclear) return [declined(say.UNCLEAR_EMAIL)];
  return edit ? [declined(say.EDITED_COMMAND)] : null;
}

function respond(
  comment: Comment,
  line: ParsedLine,
  obey: (command: Command) => CommandResult,
): CommandResult[] {
  if (line.kind === "mistake") return [declined(say.mistake(line))];
  const result = obey(line.command);
  if (!result.isObeyed) return [result];
  const hasText = "text" in line.command || "reason" in line.command;
  const mayBeCut = hasText && comment.original?.mayBeCut && line === linesOf(comment).at(-1);
  const notices = [
    ...(line.hidden.length > 0 ? [leftOutOfCommand(line.hidden)] : []),
    ...(mayBeCut ? [say.emailCut(comment.body.split("\n").length)] : []),
  ];
  return [result, ...notices.map((reply) => ({ isObeyed: true, reply }))];
}

/** Parsed commands are cached, because the rules run many times over one snapshot. */
const parsed = new WeakMap<Comment, readonly ParsedLine[]>();

function linesOf(comment: Comment): readonly ParsedLine[] {
  const lines = parsed.get(comment) ?? parseCommands(comment.body, comment);
  parsed.set(comment, lines);
  return lines;
}
