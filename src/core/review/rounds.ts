import { isGenerated } from "../change/generated.ts";
import type { Config } from "../config/schema.ts";
import { isOpen } from "../findings/findings.ts";
import type { Finding, Round, State } from "../ledger/state.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { fingerprint } from "./diff.ts";

/** Which review rounds a pull request has had, and which of them still count. */

export function roundsOn(state: State, pull: number): Round[] {
  return state.rounds.filter((round) => round.pull === pull);
}

export function fingerprintOf(turn: Turn, { baseHead, head }: Pull): string {
  return fingerprint(turn.facts.diff(baseHead, head), head);
}

/**
 * A count that rises with each `/review` and each answer to judge. A round counts only for its own epoch, so
 * every fix is reviewed.
 */
export function epochOf(state: State, pull: number, findings: readonly Finding[]): number {
  const requests = state.reviewRequests.filter((request) => request.pull === pull).length;
  // A task is reviewed afresh after a restore, since its lost rounds may have found more than its gates show.
  const causes = requests + (state.task ? state.restores.length : 0);
  return findings.filter(isForRoundsToJudge).reduce((sum, { answers }) => sum + answers.length, causes);
}

/** The latest rounds, back to the first that saw other code or came before a request or an answer. */
export function currentRounds(turn: Turn, pull: Pull, findings: readonly Finding[]): Round[] {
  const rounds = roundsOn(turn.state, pull.number);
  if (rounds.length === 0) return [];
  const content = fingerprintOf(turn, pull);
  const epoch = epochOf(turn.state, pull.number, findings);
  return rounds.slice(
    rounds.findLastIndex((round) => round.fingerprint !== content || round.epoch !== epoch) + 1,
  );
}

/** A review may be of both kinds. */
export function isOfKind(round: Round, kind: Round["kind"]): boolean {
  return round.kind === kind || (kind === "audit" && round.hasAudit === true);
}

/** Whether a round had this many reviewers, and left out only files that the config still calls generated. */
export function isThorough(
  { kind, opinions, standsFor = 0, skipped = [] }: Round,
  reviewers: number,
  config: Config,
): boolean {
  if (kind === "audit") return true;
  const panel = Math.max(opinions.length, config.review.quickFixes ? standsFor : 0);
  return panel >= reviewers && skipped.every((path) => isGenerated(path, config));
}

/** The last `/review`, if no round has come of it yet. */
export function openRequest(state: State, pull: number): State["reviewRequests"][number] | undefined {
  const request = state.reviewRequests.findLast((candidate) => candidate.pull === pull);
  const lastReview = roundsOn(state, pull).findLast(({ kind }) => kind === "review");
  return request && !request.isWithdrawn && request.seq > (lastReview?.seq ?? 0) ? request : undefined;
}

/** Whether reviewers may clear a finding. An agent never clears a person's. */
export function isForRoundsToJudge({ source }: Finding): boolean {
  return source === "reviewer" || source === "bot";
}

/**
 * The findings that a round may clear. Each must have a new answer or changed code, or asking for round after
 * round would in time find a reviewer who lets it through.
 */
export function findingsToJudge(findings: readonly Finding[], hasCodeChanged: boolean): Finding[] {
  return findings.filter((finding) => {
    if (!isOpen(finding) || !isForRoundsToJudge(finding)) return false;
    const isAnswered = finding.answers.length > 0;
    if (isAnswered && finding.upheld === null) return true;
    return hasCodeChanged && (isAnswered || finding.source === "reviewer");
  });
}
