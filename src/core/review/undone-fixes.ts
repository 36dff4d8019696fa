import { hasChanged } from "../findings/changes.ts";
import { findingsAgainst, findingsOn } from "../findings/findings.ts";
import { lastStatement, wasMended } from "../findings/statements.ts";
import { isRoundJob } from "../ledger/names.ts";
import type { Finding, Fix, Round, State } from "../ledger/state.ts";
import { FIX_UNDONE } from "../messages/review.ts";
import type { Diff } from "../model/facts.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { fingerprint, versionOf } from "./diff.ts";
import { roundsOn } from "./rounds.ts";

type Code = Pick<Round, "fingerprint" | "files">;

/**
 * Notes the code on which each fixed finding was cleared, and reopens the finding if the change, or its file, goes
 * back to how it was before the fix. A fresh review might not find it a second time.
 */
export function reopenUndoneFixes(turn: Turn, pull: Pull): void {
  for (const finding of findingsOn(turn.state, [pull.number])) {
    if (!wasFixed(finding) && isReverted(turn, pull, finding)) reopen(turn, finding);
  }
  const fixed = findingsAgainst(turn, pull).filter(wasFixed);
  if (fixed.length === 0) return;
  const diff = turn.facts.diff(pull.baseHead, pull.head);
  const now = codeOf(diff, pull.head);
  for (const finding of fixed) {
    const { fix } = finding;
    const merge = turn.state.merges.get(finding.pull);
    // A slice's fix cannot be undone in a landing that does not show the slice yet, or that has lost it.
    if (merge && !holds(diff, merge.commit)) continue;
    if (!fix) {
      // A round that has just finished may have read an older commit.
      const round = confirmingRound(turn.state, finding);
      noteFix(turn, finding, round && !turn.isOld(round) ? round : now);
    } else if (isBack(turn, pull, finding, fix, now)) {
      if (wasAskedFor(turn.state, pull, finding, diff)) noteFix(turn, finding, now);
      else reopen(turn, finding);
    }
  }
}

function reopen(turn: Turn, { id }: Finding): void {
  turn.record("finding.reopened", { id, isUndone: true });
  turn.record("finding.upheld", { id, reason: FIX_UNDONE });
}

/** Whether a finding that no agent fixed was cleared once its file had changed, and the file is now back as it was. */
function isReverted(turn: Turn, pull: Pull, finding: Finding): boolean {
  const clearedOn = finding.cleared?.head;
  if (clearedOn === undefined || clearedOn === pull.head) return false;
  const faulty = lastStatement(pull, finding)?.commit;
  if (!faulty || !hasChanged(turn, pull, finding.path, faulty, clearedOn)) return false;
  return !hasChanged(turn, pull, finding.path, faulty, pull.head);
}

/** Whoever accepts a finding's answer, or resolves or approves after it, means the fix if the answer was one. */
function wasFixed(finding: Finding): boolean {
  const { cleared, answers } = finding;
  const isAccepted = cleared?.how === "dispute-accepted" || wasMended(finding);
  return cleared?.how === "fixed" || (isAccepted && answers.at(-1)?.outcome === "fixed");
}

function confirmingRound({ rounds }: State, { id, cleared }: Finding): Round | undefined {
  const isByRound = cleared?.how === "fixed" || cleared?.how === "dispute-accepted";
  return isByRound ? rounds.findLast(({ judged }) => judged.includes(id)) : undefined;
}

function noteFix(turn: Turn, { id, path }: Finding, code: Code): void {
  turn.record("finding.fix-noted", { id, fingerprint: code.fingerprint, version: versionIn(code, path) });
}

function isBack(turn: Turn, pull: Pull, finding: Finding, fix: Fix, now: Code): boolean {
  const { id, seq, path } = finding;
  if (now.fingerprint === fix.fingerprint) return false;
  const fixedAt = (confirmingRound(turn.state, finding) ?? fix).seq;
  const rounds = turn.state.rounds.filter(
    (round) =>
      round.seq < fixedAt && (round.pull === finding.pull || (round.pull === pull.number && round.seq > seq)),
  );
  // A finding that no round raised, such as a `/uat fix`, is about the code of the round before it, if any.
  const first = rounds.findLastIndex((round) => round.raised.includes(id) || round.seq < seq);
  const faulty = [...rounds.slice(Math.max(first, 0)), ...codeCommentedOn(turn, finding, rounds)];
  const version = versionIn(now, path);
  return (
    [...rounds, ...faulty].some((code) => code.fingerprint === now.fingerprint) ||
    (version !== fix.version && faulty.some((code) => versionIn(code, path) === version))
  );
}

/** The code of the review that holds a finding, unless one of these rounds has read it. */
function codeCommentedOn(turn: Turn, finding: Finding, rounds: readonly Round[]): Code[] {
  const pull = turn.snapshot.pulls.find(({ number }) => number === finding.pull);
  const commit = pull?.reviews.find(({ id }) => id === finding.comment?.reviewId)?.commit;
  if (!pull || !commit || rounds.some(({ head }) => head === commit)) return [];
  return [codeOf(turn.facts.diff(pull.baseHead, commit), commit)];
}

/**
 * Whether the code went back in a fixer's answer to a writer's later finding, as when one `/uat fix` takes back
 * another. That answer is new since the last round, and was added to the branch, which a force-push would not be.
 */
function wasAskedFor(state: State, pull: Pull, finding: Finding, diff: Diff): boolean {
  const isLaterRequest = (id: string): boolean => {
    const { seq = 0, source } = state.findings.get(id) ?? {};
    const isWriters = source === "writer" || state.requestedFixes.some(({ findingId }) => findingId === id);
    return isWriters && seq > finding.seq;
  };
  const work = state.tickets.findLast(
    ({ job, findings }) =>
      !isRoundJob(job, pull.number) && findings.some((id) => id === finding.id || isLaterRequest(id)),
  );
  if (!work || work.findings.includes(finding.id)) return false;
  const isNew = work.seq > (roundsOn(state, pull.number).at(-1)?.seq ?? 0);
  return isNew && work.head !== pull.head && holds(diff, work.head);
}

function codeOf(diff: Diff, head: string): Code {
  return {
    fingerprint: fingerprint(diff, head),
    files: diff.files.map((file) => [file.path, versionOf(file)]),
  };
}

/** Null if the change leaves the file alone. */
function versionIn({ files }: Code, path: string | null): string | null {
  return files.find(([name]) => name === path)?.[1] ?? null;
}

function holds({ commits }: Diff, commit: string | null): boolean {
  return commits.some(({ sha }) => sha === commit);
}
