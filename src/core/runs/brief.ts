import { scopeOverlap } from "../change/scope.ts";
import { parseCommands } from "../commands/parse/parse.ts";
import type { Finding } from "../ledger/state.ts";
import type { Comment } from "../model/snapshot.ts";
import type { Brief, OpenFinding, Request } from "../prompts/contexts.ts";
import type { Files } from "../style/files.ts";
import { readConventions } from "../style/instruction-files.ts";
import type { Turn } from "../turn/turn.ts";
import { baseHeadOf } from "./base.ts";

/** What agents are told about the request and the repository. */

export const MAX_COMMENTS = 50;
const MAX_LESSONS = 15;

export function briefFor(
  turn: Turn,
  request: Omit<Request, "comments">,
  comments: readonly Comment[],
  paths: readonly string[],
): Brief {
  const authors = comments.map(({ author }) => author.login);
  const writers = turn.facts.writers(authors, { fresh: false });
  const byWriters = comments.filter(({ author }) => writers.has(author.login)).slice(-MAX_COMMENTS);
  return {
    request: {
      number: request.number,
      title: request.title,
      body: request.body,
      comments: byWriters
        .filter(({ body }) => !isBareCommand(body))
        .map(({ author, body }) => ({ author: author.login, body })),
    },
    ...readConventions(baseFiles(turn), paths),
    lessons: lessonsFor(turn, paths),
  };
}

/** Whether a comment is only a command, such as `/uat accept`, and so says nothing about the work. */
function isBareCommand(body: string): boolean {
  return /^\/\w+(?: +\w+)?$/.test(body.trim()) && parseCommands(body).length > 0;
}

function lessonsFor(turn: Turn, paths: readonly string[]): Brief["lessons"] {
  return turn.facts
    .get("lessons", {})
    .filter((lesson) => lesson.paths.length === 0 || scopeOverlap(lesson.paths, paths) !== null)
    .slice(0, MAX_LESSONS)
    .map(({ text, paths: about }) => ({ text, paths: about }));
}

/** Conventions are read from the base, so that no pull request can rewrite the rules that it is judged by. */
function baseFiles(turn: Turn): Files {
  return {
    tree: turn.facts.get("tree", { commit: baseHeadOf(turn) }),
    read(blobs) {
      const queries = blobs.map((blob) => ({ blob }));
      turn.facts.require("text", queries);
      return queries.map((query) => turn.facts.get("text", query));
    },
  };
}

export function describeFindings({ state }: Turn, ids: readonly string[]): OpenFinding[] {
  return ids.flatMap((id) => state.findings.get(id) ?? []).map(describeFinding);
}

function describeFinding({
  id,
  severity,
  author,
  path,
  line,
  title,
  detail,
  ...finding
}: Finding): OpenFinding {
  const last = finding.answers.at(-1);
  const answer = last ? { outcome: last.outcome, explanation: last.explanation } : null;
  return { id, severity, author, path, line, title, detail, answer, keptOpenBecause: finding.upheld };
}
