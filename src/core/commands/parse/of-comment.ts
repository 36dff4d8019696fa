import type { Comment } from "../../model/snapshot.ts";
import { type ParsedLine, parseCommands } from "./parse.ts";

/** The App, as people address it. */
export interface Listener {
  /** This App's login, ending in `[bot]`. */
  readonly self: string;
  /** When the server was upgraded to a release that answers people. Nothing older starts a run or gets a hint. */
  readonly answersSince?: number;
}

export function isFromBeforeUpgrade(
  { createdAt }: Pick<Comment, "createdAt">,
  { answersSince }: Listener,
): boolean {
  return answersSince !== undefined && createdAt <= answersSince;
}

/** Parsed commands are cached, because the rules run many times over one snapshot. */
const parsed = new WeakMap<Comment, readonly ParsedLine[]>();

/** A comment's commands, among which a mention is one unless it was written when mentions meant nothing. */
export function commandsOf(comment: Comment, listener: Listener): readonly ParsedLine[] {
  const self = isFromBeforeUpgrade(comment, listener) ? undefined : listener.self;
  const lines = parsed.get(comment) ?? parseCommands(comment.body, { isByEmail: comment.isByEmail, self });
  parsed.set(comment, lines);
  return lines;
}
