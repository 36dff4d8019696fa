import type { Clearance, NewFinding } from "../ledger/events.ts";
import { type CauseKind, causeName, isCauseOfKind } from "../ledger/names.ts";
import type { Finding, State } from "../ledger/state.ts";
import { taskBranch } from "../model/branches.ts";
import type { Severity } from "../model/severity.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

const NOT_INHERITED: readonly CauseKind[] = ["check", "ci", "config", "protected", "awaited-bot"];

type Essentials = "pull" | "severity" | "source" | "author" | "title" | "detail";

/** Records a finding under the next id of its severity, and returns that id. */
export function raise(
  turn: Turn,
  finding: Pick<NewFinding, Essentials> & Partial<Omit<NewFinding, Essentials | "id">>,
): string {
  const id = nextId(turn.state, finding.severity);
  const nowhere = { path: null, line: null, url: null, threadId: null, comment: null, cause: null };
  turn.record("finding.raised", { finding: { id, ...nowhere, ...finding } });
  return id;
}

/** Ids of one severity have no gaps, so the first free one can be found by halving. */
function nextId({ findings }: State, severity: Severity): string {
  const letter = severity.charAt(0);
  let [low, high] = [1, findings.size + 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (findings.has(`${letter}${middle}`)) low = middle + 1;
    else high = middle;
  }
  return `${letter}${low}`;
}

export function clear(turn: Turn, { id }: Finding, how: Clearance["how"], by: string, reason = ""): void {
  turn.record("finding.cleared", { id, clearance: { how, by, reason } });
}

/** Clears a finding in a way that may rest on the pull request's code, so that undoing the change reopens it. */
export function clearAt(
  turn: Turn,
  { head }: Pull,
  { id }: Finding,
  how: Clearance["how"],
  by: string,
): void {
  turn.record("finding.cleared", { id, clearance: { how, by, reason: "", head } });
}

export function findingsOn(state: State, pulls: readonly number[]): Finding[] {
  return [...state.findings.values()].filter(({ pull }) => pulls.includes(pull));
}

/** A pull request's own findings and, if it lands a task, those on the slices that it holds. */
export function findingsAgainst({ state, situation }: Turn, pull: Pull): Finding[] {
  const slices = pull.headBranch === taskBranch(situation.number) ? pullsBehindLanding(state) : [];
  return findingsWithSlices(state, pull.number, slices);
}

/** The pull requests whose findings a landing answers for: the merged slices, and the landings that it replaced. */
export function pullsBehindLanding({ merges, formerLandings }: State): number[] {
  return [...merges.keys(), ...formerLandings];
}

/**
 * The findings on a pull request and on these slices. What the landing pull request checks for itself, such
 * as its CI and its config, is not inherited from them.
 */
export function findingsWithSlices(
  state: State,
  own: number | undefined,
  slices: readonly number[],
): Finding[] {
  return findingsOn(state, own === undefined ? slices : [own, ...slices]).filter(
    ({ pull, cause }) => pull === own || !NOT_INHERITED.some((kind) => isCauseOfKind(cause, kind)),
  );
}

export function isOpen(finding: Finding): boolean {
  return finding.cleared === null;
}

/** Whether an approval was of a fix that has since been undone. */
export function predatesUndoing({ createdAt }: { createdAt: number }, { undone }: Finding): boolean {
  return undone !== undefined && createdAt <= undone.at;
}

export interface SystemBlocker {
  /** Identifies exactly what is wrong. A waiver holds for as long as this stays the same. */
  readonly key: string;
  readonly title: string;
  readonly detail: string;
  readonly url?: string | null;
}

/**
 * Makes these the only open system blockers of their kind on a pull request. A system blocker is a lasting
 * reason to fail closed. It is raised as a BLOCKER finding, so that a writer can waive it.
 */
export function setSystemBlockers(
  turn: Turn,
  pull: number,
  kind: CauseKind,
  blockers: readonly SystemBlocker[],
): void {
  const wanted = new Map(blockers.map((blocker) => [causeName(kind, blocker.key), blocker]));
  const { self } = turn.situation;
  for (const finding of findingsOn(turn.state, [pull])) {
    if (!isCauseOfKind(finding.cause, kind) || finding.cleared?.how === "lapsed") continue;
    const stillHolds = wanted.delete(finding.cause);
    if (!stillHolds && isOpen(finding)) clear(turn, finding, "lapsed", self);
  }
  for (const [cause, { title, detail, url = null }] of wanted) {
    raise(turn, { pull, severity: "BLOCKER", source: "slicewise", author: self, title, detail, url, cause });
  }
}

/** Whether a person has cleared this system blocker, which then stays cleared while its cause lasts. */
export function wasWaived(state: State, pull: number, kind: CauseKind, key: string): boolean {
  return findingsOn(state, [pull]).some(
    ({ cause, cleared }) => cause === causeName(kind, key) && cleared !== null && cleared.how !== "lapsed",
  );
}
