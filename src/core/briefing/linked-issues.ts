/** The issues and pull requests that a request points to. Each needs a writer who wrote it, or who linked it. */
import type { Omission } from "../ledger/events.ts";
import type { LinkedIssue } from "../model/facts.ts";
import { groupBy } from "../model/group-by.ts";
import type { Brief } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";
import { withOwnWords } from "../words/own-words.ts";
import { visibleDescription } from "../words/visible-words.ts";
import { newestThatFit, remarkOf, writersComments } from "./comments.ts";
import type { Omissions } from "./omissions.ts";
import { commentSource, descriptionSource, inTurns, type Source } from "./sources.ts";

const MAX_LINKED = 5;
const ROOM_FOR_COMMENTS = 4000;
const LONGEST_COMMENT = 3000;

const IN_SHORT = /^(?<name>[\w.-]+\/[\w.-]+)?#(?<number>[1-9]\d{0,8})$/;
const AS_PATH = /^\/(?<name>[\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(?<number>[1-9]\d{0,8})(?:[/?#]|$)/;

interface Link {
  readonly number: number;
  readonly source: Source;
  readonly isQuoted: boolean;
}

interface Linked {
  readonly issues: Brief["linkedIssues"];
  /** Their texts, whose images are passed on too. Their own links are not followed. */
  readonly sources: readonly Source[];
}

/**
 * `seenAt` is when a writer last took the request up, and so could see all that it pointed to by then. With `only`,
 * links to any other issue are passed over.
 */
export function linkedIssuesOf(
  turn: Turn,
  sources: readonly Source[],
  seenAt: number,
  omissions: Omissions,
  only?: ReadonlySet<number>,
): Linked {
  const links = groupBy(inTurns(sources.map((source) => linksIn(turn, source, omissions))), ({ number }) =>
    only?.has(number) === false ? [] : [number],
  );
  const numbers = [...links.keys()].slice(0, MAX_LINKED);
  for (const number of [...links.keys()].slice(MAX_LINKED)) omissions.add(`#${number}`, "no-room");
  turn.facts.require(
    "issue",
    numbers.map((number) => ({ number })),
  );

  const read = numbers.flatMap((number) => {
    const issue = turn.facts.get("issue", { number });
    const objection = issue ? objectionTo(turn, issue, links.get(number) ?? [], seenAt) : "missing";
    if (objection) omissions.add(`#${number}`, objection);
    return issue && !objection ? [readIssue(turn, issue, omissions)] : [];
  });
  return { issues: read.flatMap(({ issues }) => issues), sources: read.flatMap((each) => each.sources) };
}

/** A text's links into this repository, apart from those to the key's own issues and pull requests. */
export function linksIn({ snapshot }: Turn, source: Source, omissions: Omissions): Link[] {
  const [, origin = "", own = ""] =
    /^(.*)\/([^/]+\/[^/]+)$/.exec(snapshot.repository.url.toLowerCase()) ?? [];
  const known = new Set([...snapshot.issues, ...snapshot.pulls].map(({ number }) => number));
  return source.references.flatMap(({ kind, address, isQuoted }) => {
    const path = address.toLowerCase().startsWith(`${origin}/`) ? address.slice(origin.length) : address;
    const { name = own, number } = (IN_SHORT.exec(path) ?? AS_PATH.exec(path))?.groups ?? {};
    if (kind !== "link" || number === undefined) return [];
    if (name.toLowerCase() === own)
      return known.has(Number(number)) ? [] : [{ number: Number(number), source, isQuoted }];
    omissions.add(`${name}#${number}`, "other-repository");
    return [];
  });
}

/** Why agents may not read an issue, or null if they may. */
function objectionTo(
  turn: Turn,
  issue: LinkedIssue,
  links: readonly Link[],
  seenAt: number,
): Omission["why"] | null {
  const isWriter = (login: string): boolean => turn.facts.isWriter(login, { fresh: false });
  if (isWriter(issue.author.login)) return null;
  const times = links.flatMap((link) => (link.isQuoted ? [] : (linkedByWriterAt(turn, link) ?? [])));
  if (times.length === 0) return "not-vouched";

  // Its author can rewrite it at any time, or open it under a number that a writer has already typed. GitHub's
  // times are whole seconds, so a change in the same second counts.
  const linkedAt = Math.max(seenAt, ...times);
  const changes = [{ at: issue.createdAt, by: issue.author }, issue.edit, issue.renamed];
  const isChanged = changes.some(
    (change) =>
      change &&
      change.at >= linkedAt &&
      change.by.login !== turn.situation.self &&
      !isWriter(change.by.login),
  );
  return isChanged ? "changed" : null;
}

/** When a writer made this link, or null if it is in a description that no writer wrote. */
function linkedByWriterAt({ facts }: Turn, { source }: Link): number | null {
  if (source.writtenAt !== null) return source.writtenAt;
  const described = facts.get("issue", { number: source.post.on });
  return described && facts.isWriter(described.author.login, { fresh: false }) ? described.createdAt : null;
}

function readIssue(turn: Turn, issue: LinkedIssue, omissions: Omissions): Linked {
  const { number, url, state, isPull } = issue;
  const { title, body, hidden } = visibleDescription(issue);
  // A reply by e-mail may quote a stranger's comment whole.
  const ownWords = issue.comments.map((comment) =>
    withOwnWords(
      comment,
      () => false,
      () => false,
    ),
  );
  const said = writersComments(turn, number, ownWords, omissions);
  const kept = newestThatFit(said, ROOM_FOR_COMMENTS, LONGEST_COMMENT);
  if (issue.hasOlderComments || kept.length < said.length)
    omissions.add(`older comments on #${number}`, "no-room");
  return {
    issues: [
      {
        number,
        kind: isPull ? "pull request" : "issue",
        state,
        title,
        body: omissions.pass(url, { text: body, hidden }),
        comments: kept.map((comment) => remarkOf(comment, omissions, LONGEST_COMMENT)),
      },
    ],
    sources: [descriptionSource(number, body), ...kept.map((comment) => commentSource(number, comment))],
  };
}
