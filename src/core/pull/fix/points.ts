/** What a `/sw fix` is to mend. It is settled at the command, so nothing that comes later is taken on unasked. */
import { saysSomething } from "../../briefing/comments.ts";
import { cut } from "../../briefing/omissions.ts";
import { commandsOf } from "../../commands/parse/of-comment.ts";
import { standingsOf } from "../../findings/authors.ts";
import { findingsAgainst, isOpen } from "../../findings/findings.ts";
import type { Point } from "../../ledger/events.ts";
import { isCauseOfKind } from "../../ledger/names.ts";
import type { Finding, PullFix } from "../../ledger/state.ts";
import { firstLine } from "../../messages/format.ts";
import type { ProofStanding } from "../../model/proof.ts";
import { SEVERITIES } from "../../model/severity.ts";
import type { Check, Comment, Pull, Thread } from "../../model/snapshot.ts";
import { targetOf } from "../../style/title-checks.ts";
import type { Turn } from "../../turn/turn.ts";
import { visibleBody } from "../../words/visible-words.ts";
import { hasVerdict, isBeyondCode, logOf, whyUnmendable } from "../../worker/mendable-checks.ts";
import { openSheetRequest } from "../acceptance/standing.ts";
import { provingOf } from "../proof/standing.ts";
import { resultsOf } from "./drafts.ts";

const MAX_POINTS = 30;
const MAX_CHECKS = 5;
const LONGEST_REMARK = 6000;
const LONGEST_LOG = 12_000;

const FAULTS_OF_TESTS: readonly ProofStanding[] = ["untested", "passes-on-base", "fails-on-head", "flaky"];
const ADDS_TO_THE_REST = /^(?:and|also)\s/i;
const NOWHERE = { path: null, line: null, url: null, threadId: null };

export interface Chosen {
  readonly points: Point[];
  /** How many more points there are than one fix takes. */
  readonly more: number;
  /** The failing checks that no change to the code would mend. */
  readonly unmendable: readonly Check[];
}

/**
 * The command alone asks for everything that is open, and in a thread for that thread. With words it asks for what
 * they say and the findings that they name, and the agent gets the rest as background.
 */
export function choosePoints(
  turn: Turn,
  pull: Pull,
  command: Comment,
  { text, threadId }: Pick<PullFix, "text" | "threadId">,
): Chosen {
  const thread = pull.threads.find(({ id }) => id === threadId);
  const { checks, unmendable } = failingChecks(turn, pull);
  const all = [
    ...checks,
    ...openFindings(turn, pull),
    ...faultsOnSheet(turn, pull),
    ...remarks(turn, pull, command, thread),
  ];

  const isBare = (text === "" || ADDS_TO_THE_REST.test(text)) && threadId === null;
  const named = new Set(text.toUpperCase().match(/\b[BIM]\d+\b/g));
  const isRequired = (point: Point): boolean =>
    isBare
      ? !awaitsItsAuthor(turn, pull, point)
      : named.has(point.id) || (threadId !== null && point.threadId === threadId);
  const required = all.filter(isRequired).map((point) => ({ ...point, isRequired: true }));
  const background = all.filter((point) => !isRequired(point));
  return {
    points: [
      ...(text === "" ? [] : [requestOf(command, text, thread)]),
      ...[...required, ...background].slice(0, MAX_POINTS),
    ],
    more: Math.max(0, required.length - MAX_POINTS),
    unmendable: isBare ? unmendable : [],
  };
}

function requestOf({ author, url }: Comment, text: string, thread: Thread | undefined): Point {
  return {
    ...NOWHERE,
    ...(thread && { path: thread.path, line: thread.line, threadId: thread.id }),
    id: "REQUEST",
    kind: "request",
    isRequired: true,
    severity: "BLOCKER",
    author: author.login,
    title: firstLine(text),
    detail: text,
    url,
  };
}

/** Of Slicewise's own blockers only a proof's can be mended. The others are about its records, the config or a review. */
function openFindings(turn: Turn, pull: Pull): Point[] {
  const open = findingsAgainst(turn, pull).filter(
    (finding) => isOpen(finding) && (finding.source !== "slicewise" || isMendableProof(turn, pull, finding)),
  );
  return SEVERITIES.flatMap((level) => open.filter(({ severity }) => severity === level)).map(pointOf);
}

function isMendableProof(turn: Turn, pull: Pull, { cause }: Finding): boolean {
  return isCauseOfKind(cause, "proof") && FAULTS_OF_TESTS.includes(provingOf(turn, pull).standing);
}

function pointOf({ id, severity, author, title, path, line, url, threadId }: Finding): Point {
  return {
    id,
    kind: "finding",
    isRequired: false,
    severity,
    author,
    title,
    detail: "",
    path,
    line,
    url,
    threadId,
  };
}

/** What the auditor found in this very change, unless a writer has accepted it as it is. */
function faultsOnSheet(turn: Turn, pull: Pull): Point[] {
  return (openSheetRequest(turn, pull)?.audit?.findings ?? []).map(({ problem, ...fault }, index) => ({
    ...NOWHERE,
    ...fault,
    id: `A${index + 1}`,
    kind: "fault",
    isRequired: false,
    author: turn.situation.self,
    detail: problem,
  }));
}

/** The open threads that writers began with no label. A listed bot's counts only if the command is given in it. */
function remarks(turn: Turn, pull: Pull, command: Comment, pointedAt: Thread | undefined): Point[] {
  const findings = findingsAgainst(turn, pull);
  const isTaken = (thread: Thread): boolean =>
    findings.some((finding) => finding.threadId === thread.id && (thread !== pointedAt || isOpen(finding)));
  const openers = pull.threads.flatMap((thread) => {
    const [first] = thread.comments;
    if (!first || isTaken(thread) || (thread.isResolved && thread !== pointedAt)) return [];
    const wasSeen = (first.edit?.at ?? first.createdAt) <= command.createdAt;
    return wasSeen && saysSomething(first) && commandsOf(first, turn.situation).length === 0
      ? [{ thread, first }]
      : [];
  });
  const standingOf = standingsOf(
    turn,
    openers.map(({ first }) => first.author),
  );
  return openers
    .filter(({ thread, first: { author } }) => {
      const standing = standingOf(author);
      return standing === "writer" || (standing === "bot" && thread === pointedAt);
    })
    .map(({ thread: { id: threadId, path, line }, first }, index) => {
      const { text } = visibleBody(first);
      return {
        id: `T${index + 1}`,
        kind: "remark",
        isRequired: false,
        severity: "MINOR",
        author: first.author.login,
        title: firstLine(text),
        detail: cut(text, LONGEST_REMARK),
        path,
        line,
        url: first.url,
        threadId,
      };
    });
}

function failingChecks(turn: Turn, pull: Pull): { checks: Point[]; unmendable: Check[] } {
  const checks: Point[] = [];
  const unmendable: Check[] = [];
  for (const check of pull.checks.filter(({ isOwn, state }) => !isOwn && state === "failure")) {
    // The failures of a matrix seldom differ, and each log costs a request.
    if (checks.length === MAX_CHECKS) break;
    const log = hasVerdict(check) && !isBeyondCode(check) ? logOf(turn, check) : null;
    if (log === null || whyUnmendable(check, log) || targetOf(check, log, [pull.title]) !== "code") {
      unmendable.push(check);
      continue;
    }
    checks.push({
      ...NOWHERE,
      id: `CI${checks.length + 1}`,
      kind: "check",
      isRequired: false,
      severity: "BLOCKER",
      author: "CI",
      title: `The check "${check.name}" fails`,
      detail: log.slice(-LONGEST_LOG),
      url: check.url,
    });
  }
  return { checks, unmendable };
}

/** Whether an earlier fix has mended this point, and its thread has had no reply since. */
function awaitsItsAuthor({ state, situation }: Turn, pull: Pull, { id, kind, threadId }: Point): boolean {
  const isSame = (other: Point): boolean =>
    other.kind === kind &&
    (kind === "finding" ? other.id === id : kind === "remark" && other.threadId === threadId);
  const undoneAt = state.findings.get(id)?.undone?.seq ?? 0;
  const wasMended = state.pullFixes
    .filter(({ outcome, seq }) => outcome === "pushed" && seq > undoneAt)
    .flatMap(resultsOf)
    .some(({ point, isMended }) => isMended && isSame(point));
  const last = pull.threads.find((thread) => thread.id === threadId)?.comments.at(-1);
  return wasMended && (last === undefined || last.author.login === situation.self);
}
