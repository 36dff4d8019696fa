import { countsOf } from "../gate/record.ts";
import { encodeRecord, type GateRecord } from "../ledger/gate-record.ts";
import { idsUsedByTitle, type Markers, markersIn } from "../ledger/marks.ts";
import { seenId } from "../ledger/names.ts";
import type { State } from "../ledger/state.ts";
import { severityCheck } from "../model/checks.ts";
import { PHASES, phaseLabel } from "../model/labels.ts";
import { SEVERITIES } from "../model/severity.ts";
import type { Check, Comment, Pull } from "../model/snapshot.ts";
import { digest } from "../review/diff.ts";
import { roundsOn } from "../review/rounds.ts";
import type { Turn } from "../turn/turn.ts";
import { recordIn } from "./last-judged.ts";

/**
 * What shows that a ledger is an old copy, or a new one in place of a lost one. Everything is recorded before it
 * is sent, so whatever GitHub has from this App and the ledger lacks was lost.
 */

/** A pull request whose gate knows more than the ledger. */
export interface Loss {
  /** Names the evidence, so that it is acted on once. */
  readonly id: string;
  readonly pull: Pull;
  readonly record: GateRecord;
}

/** The markers that the ledger lacks, in our comments since this time. */
export function unknownMarkers(turn: Turn, after: number): string[] {
  const { state, snapshot } = turn;
  const comments = [
    ...snapshot.issues.flatMap((issue) => issue.comments),
    ...snapshot.pulls.flatMap((pull) => [...pull.comments, ...pull.reviews]),
  ];
  const found = comments
    .filter(({ createdAt, edit }) => (edit?.at ?? createdAt) > after)
    .flatMap((comment) => markersOf(turn, comment) ?? [])
    .flatMap(({ ticket, write }) => (ticket === undefined ? [write] : [ticket, write]));
  if (found.length === 0) return [];
  const known = new Set([
    ...state.tickets.map(({ id }) => id),
    ...[...state.writes.values()].map(({ marker }) => marker),
  ]);
  return found.filter((marker) => !known.has(marker) && !state.seen.has(marker));
}

/**
 * The event in which this App last gave the issue a phase, if the ledger has no task. Nobody can take that off the
 * timeline, whereas a status comment can be edited or deleted.
 */
export function phaseOfLostTask({ state, snapshot, situation }: Turn): string | undefined {
  if (state.task) return undefined;
  return snapshot.issues
    .find(({ number }) => number === situation.number)
    ?.timeline.findLast(
      ({ kind, label, actor }) =>
        kind === "labeled" &&
        actor.login === situation.self &&
        PHASES.some((phase) => phaseLabel(phase) === label),
    )?.id;
}

/** The markers in a comment that only this App has written or edited. Anyone else could have copied them in. */
export function markersOf({ situation: { self } }: Turn, { author, edit, body }: Comment): Markers | null {
  const isOurs = author.isBot && author.login === self && (edit === null || edit.by.login === self);
  return isOurs ? markersIn(body) : null;
}

/** The newest comes first. A head that was put back has an older record, of findings on this very code. */
export function lossesOn(turn: Turn, pull: Pull): Loss[] {
  const onHead = pull.checks.filter(({ isOwn }) => isOwn);
  const shown = mayHaveNewerGate(turn, pull)
    ? [turn.facts.get("earlierChecks", { pull: pull.number }), onHead]
    : [onHead];
  const records = shown
    .map((checks) => recordIn(checks, pull.number) ?? recordFromTitles(turn.state, pull, checks))
    .filter((record) => !isKnown(turn.state, record));
  return [...new Map(records.map((record) => [seenId.gateRecord(digest(encodeRecord(record))), record]))]
    .filter(([id]) => !turn.state.seen.has(id))
    .map(([id, record]) => ({ id, pull, record }));
}

/** Whether the ledger has this very finding, and not another that was given its id. */
export function hasFinding({ findings }: State, recorded: GateRecord["open"][number]): boolean {
  const finding = findings.get(recorded.id);
  return (
    finding?.pull === recorded.pull &&
    finding.source === recorded.source &&
    finding.cause === recorded.cause &&
    finding.comment?.id === recorded.comment?.id
  );
}

function isKnown(state: State, { counts, open, ticket, command, unseen }: GateRecord): boolean {
  const known = countsOf(state);
  return (
    SEVERITIES.every((severity) => counts[severity] <= known[severity]) &&
    open.every((finding) => hasFinding(state, finding)) &&
    (ticket === null || state.tickets.some(({ id }) => id === ticket)) &&
    (unseen === undefined || state.seen.has(seenId.heldCommit(unseen.commit))) &&
    (command === null || state.seen.has(command))
  );
}

/** Whether a push, while no server could judge it, may have left the last record on another commit. */
function mayHaveNewerGate({ state, situation }: Turn, pull: Pull): boolean {
  // A restored task finds its pull requests only after its first look.
  const isRecovered = state.task && state.restores.length > 0 && roundsOn(state, pull.number).length === 0;
  if (pull.state !== "open" || pull.isFirstHead || !(situation.isFirstLook || isRecovered)) return false;
  return pull.wasForcePushed === true || !recordIn(pull.checks, pull.number);
}

/** Makes do with the severity checks' titles, for a gate that was written before there were records. */
function recordFromTitles(state: State, { number }: Pull, checks: readonly Check[]): GateRecord {
  const known = countsOf(state);
  const counts = { BLOCKER: 0, IMPORTANT: 0, MINOR: 0 };
  let isCut = false;
  for (const severity of SEVERITIES) {
    const check = checks.find(
      ({ name, url }) => name === severityCheck(severity) && url?.endsWith(`/${number}`),
    );
    counts[severity] = idsUsedByTitle(check?.title ?? "", number);
    isCut ||= check?.state === "failure" && counts[severity] > known[severity];
  }
  const nothing = { open: [], ticket: null, command: null, isReviewing: false, reviewed: [] };
  return { pull: number, at: 0, counts, isCut, ...nothing };
}
