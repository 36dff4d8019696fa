/** Which comments agents may read, and how many of them fit. */
import { parseCommands } from "../commands/parse/parse.ts";
import type { Comment } from "../model/snapshot.ts";
import type { Remark } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";
import { visibleBody } from "../words/visible-words.ts";
import { LONGEST_TEXT, type Omissions } from "./omissions.ts";

/** Roughly what a comment's author and layout take in a prompt. */
const CHARACTERS_AROUND = 100;

export function byWriters<Kind extends Comment>(turn: Turn, comments: readonly Kind[]): Kind[] {
  const authors = comments.map(({ author }) => author.login);
  const writers = turn.facts.writers(authors, { fresh: false });
  return comments.filter(({ author }) => writers.has(author.login));
}

/** Whether a comment is shown, and has words beyond a command such as `/uat accept`. */
export function saysSomething(comment: Comment): boolean {
  if (comment.isHidden) return false;
  const text = visibleBody(comment).text.trim();
  return text !== "" && !(/^\/\w+(?: +\w+)?$/.test(text) && parseCommands(text).length > 0);
}

/** Writers' comments on an issue or a pull request. That others have spoken there is noted, but not who or what. */
export function writersComments<Kind extends Comment>(
  turn: Turn,
  number: number,
  comments: readonly Kind[],
  omissions: Omissions,
): Kind[] {
  const said = comments.filter(
    (comment) => comment.author.login !== turn.situation.self && saysSomething(comment),
  );
  const kept = byWriters(turn, said);
  if (kept.length < said.length) omissions.add(`some comments on #${number}`, "not-a-writer");
  return kept;
}

export function remarkOf(comment: Comment, omissions: Omissions, longest?: number): Remark {
  const { author, url } = comment;
  const { text, hidden } = visibleBody(comment);
  // What a bot hides is its own markers, which nobody misses.
  const body = omissions.pass(url, { text, hidden: author.isBot ? [] : hidden }, longest);
  return { author: author.login, body };
}

/** The room that comments take in a prompt. */
export function sizeOf(comments: readonly Comment[], longest = LONGEST_TEXT): number {
  const lengths = comments.map((comment) => Math.min(visibleBody(comment).text.length, longest));
  return lengths.reduce((sum, length) => sum + length + CHARACTERS_AROUND, 0);
}

/** The newest comments that fit in so many characters, oldest first. */
export function newestThatFit<Kind extends Comment>(
  comments: readonly Kind[],
  room: number,
  longest?: number,
): Kind[] {
  let left = room;
  return comments.slice(comments.findLastIndex((comment) => (left -= sizeOf([comment], longest)) < 0) + 1);
}
