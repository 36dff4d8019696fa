/** Reads a comment by the rules that apply to it: those of its day, and the config's. */
import { createHash } from "node:crypto";
import { isFromBeforeUpgrade, type Listener } from "../commands/parse/of-comment.ts";
import type { Config } from "../config/schema.ts";
import { dialectOf, KNOWN_REVIEW_BOTS, sameBot } from "../dialects/bots.ts";
import { settingFor } from "../dialects/listed.ts";
import { readComment, type Reading } from "../dialects/read-comment.ts";
import { labelsIn, type Taught, unlabelledSeverity } from "../dialects/taught.ts";
import type { Finding } from "../ledger/state.ts";
import type { Comment, Original } from "../model/snapshot.ts";
import { isSameAuthor } from "./authors.ts";

/** The part of a turn that reading needs. */
export interface Reader {
  readonly config: Config;
  readonly situation: Listener;
}

/** Naming a bot in `review.moreBots` or `review.waitFor` is a person's choice, so it reaches that bot's older comments too. */
function isLegacy({ config, situation }: Reader, { author, createdAt, edit }: Comment): boolean {
  const { moreBots, waitFor } = config.review;
  const isChosen = author.isBot && [...moreBots, ...waitFor].some((login) => sameBot(login, author.login));
  return !isChosen && isFromBeforeUpgrade({ createdAt: edit?.at ?? createdAt }, situation);
}

/** Whether a comment is from before the upgrade that put its bot on the default list. */
export function predatesListing(reader: Reader, comment: Comment): boolean {
  return (
    comment.author.isBot &&
    dialectOf(comment.author.login)?.isRecent === true &&
    isLegacy(reader, comment) &&
    reader.config.review.bots.join() === KNOWN_REVIEW_BOTS.join()
  );
}

/** Readings are cached, because the rules run many times over one snapshot. */
const readings = new WeakMap<Comment | Original, { taught: Taught; isLegacy: boolean; reading: Reading }>();

function readText(reader: Reader, comment: Comment, text: Comment | Original): Reading {
  const options = { taught: reader.config.comments, isLegacy: isLegacy(reader, comment) };
  const known = readings.get(text);
  if (known?.taught === options.taught && known.isLegacy === options.isLegacy) return known.reading;
  const reading = readComment({ author: comment.author.login, kind: comment.kind, body: text.body }, options);
  readings.set(text, { ...options, reading });
  return reading;
}

export function read(reader: Reader, comment: Comment): Reading {
  return readText(reader, comment, comment);
}

/** Whether a finding is still in its comment, though in a part that is not taken for the author's words. */
export function isInEcho(
  reader: Reader,
  comment: Comment,
  { severity, title }: Pick<Finding, "severity" | "title">,
): boolean {
  const findings = comment.original ? readText(reader, comment, comment.original).findings : [];
  return findings.some((found) => found.severity === severity && found.title === title);
}

/** A digest of what the config teaches about this author's comments, if it teaches anything. */
export function teachingOf({ config: { comments } }: Reader, { author }: Comment): string | undefined {
  const labels = labelsIn(comments.labels);
  const markers = author.isBot ? settingFor(comments.markers, author.login) : undefined;
  const unlabelled = unlabelledSeverity(comments, author.login, author.isBot);
  if (labels.length === 0 && !markers && !unlabelled) return undefined;
  return createHash("sha256")
    .update(JSON.stringify([labels, markers, unlabelled]))
    .digest("hex")
    .slice(0, 8);
}

/**
 * Whether a comment's findings were recorded under another config, and so must follow this one. That is never
 * so once someone else has edited it, or a change of config would make their edit count.
 */
export function isReadAnew(reader: Reader, comment: Comment, recorded: readonly Finding[]): boolean {
  if (comment.edit && !isSameAuthor(comment.edit.by.login, comment.author.login)) return false;
  const teaching = recorded.length > 0 ? teachingOf(reader, comment) : undefined;
  return recorded.some(
    ({ comment: source, cleared }) =>
      source?.teaching !== teaching || (cleared?.how === "withdrawn" && cleared.by === reader.situation.self),
  );
}
