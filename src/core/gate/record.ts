import { isOpen } from "../findings/findings.ts";
import {
  encodeRecord,
  type GateRecord,
  MAX_FINDINGS_BYTES,
  MAX_RECORDS,
  recordsIn,
  withRecords,
} from "../ledger/gate-record.ts";
import type { Finding, State } from "../ledger/state.ts";
import { readsBackAs } from "../model/same-text.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";
import type { Turn } from "../turn/turn.ts";
import type { GateInput } from "./input.ts";
import { gating } from "./threshold.ts";

/** Keeps the record that a gate holds for the day when the ledger is lost. */

/** The gate's summary with this pull request's record, and whether the summary that is shown will do instead. */
export function recordOnGate(
  turn: Turn,
  input: GateInput,
  summary: string,
  shownSummary: string,
): { summary: string; isShown: boolean } {
  const record = recordOf(turn.state, input);
  const shown = recordsIn(shownSummary);
  const earlier = shown.find(({ pull }) => pull === record.pull);
  const others = shown.filter((other) => other !== earlier).slice(1 - MAX_RECORDS);
  // A gate without records was written before there were any, and an upgrade does not rewrite it.
  const isOutdated = earlier
    ? encodeRecord(earlier) !== encodeRecord(record)
    : shown.length > 0 && shown.length < MAX_RECORDS;
  // A task's runs show in its status comment, so its gates are not rewritten for the record alone.
  const isOwnKey = record.pull === turn.situation.number;
  return {
    summary: withRecords(summary, [...others, record]),
    isShown: readsBackAs(shownSummary, withRecords(summary, shown)) && !(isOutdated && isOwnKey),
  };
}

export function countsOf({ findings }: State): Record<Severity, number> {
  const counts = { BLOCKER: 0, IMPORTANT: 0, MINOR: 0 };
  for (const { severity } of findings.values()) counts[severity]++;
  return counts;
}

function recordOf(state: State, { pull, findings, thresholds }: GateInput): GateRecord {
  const open = SEVERITIES.flatMap((level) =>
    findings.filter(isOpen).filter(({ severity }) => severity === level),
  );
  const kept = thatFit(open);
  const ticket = state.tickets.at(-1);
  const request = state.reviewRequests.findLast((candidate) => candidate.pull === pull.number);
  const round = state.rounds.findLast((candidate) => candidate.pull === pull.number);
  const obeyed = state.outbox.flatMap(({ write }) => (write.kind === "react" ? [write.commentId] : []));
  const required = state.requiredChecks.filter((each) => each.pull === pull.number).map(({ check }) => check);
  return {
    pull: pull.number,
    at: kept.reduce((newest, { at }) => Math.max(newest, at), ticket?.at ?? 0),
    counts: countsOf(state),
    open: kept,
    isCut: gating(open.slice(kept.length), thresholds).length > 0,
    ticket: ticket?.id ?? null,
    command: obeyed.at(-1) ?? null,
    isReviewing: request !== undefined && !request.isWithdrawn && request.seq > (round?.seq ?? 0),
    reviewed: [request?.head, round?.fingerprint].filter((id) => id !== undefined),
    unseen: [...state.unseenCommits.values()].at(-1),
    ...(required.length > 0 && { required }),
  };
}

function thatFit(findings: readonly Finding[]): Finding[] {
  let bytes = 0;
  const firstLeftOut = findings.findIndex((finding) => {
    bytes += Buffer.byteLength(JSON.stringify({ ...finding, detail: "", answers: [], upheld: null }));
    return bytes > MAX_FINDINGS_BYTES;
  });
  return findings.slice(0, firstLeftOut < 0 ? undefined : firstLeftOut);
}
