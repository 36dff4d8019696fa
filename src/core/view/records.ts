/** A task's findings, rounds and runs. */

import type { Clearance, Entry } from "../ledger/events.ts";
import { writeName } from "../ledger/names.ts";
import type { Tier } from "../model/roles.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";
import { type Finding, receiptOf, type State, type TicketRecord } from "../ledger/state.ts";
import { type CostView, costOf } from "./cost.ts";
import { openAfterRounds } from "./findings.ts";
import { isoTime, webUrl } from "./values.ts";

export interface FindingView {
  readonly id: string;
  readonly severity: Severity;
  readonly title: string;
  readonly author: string;
  readonly pull: number;
  /** The file and line, such as `src/cart.js:12`. */
  readonly place: string | null;
  readonly url: string | null;
  readonly cleared: Clearance | null;
  /** One that was never cleared is `left` once it holds nothing: its slice was dropped, or the task is done. */
  readonly state: "open" | "left" | "cleared";
}

export interface RoundView {
  readonly pull: number;
  readonly kind: "review" | "audit";
  /** The round's number among those of its kind on its pull request, counted from 1. */
  readonly number: number;
  readonly head: string;
  readonly at: string;
  readonly raised: readonly string[];
  readonly judged: readonly string[];
  /** The earlier findings that were still open after the round. */
  readonly stillOpen: readonly string[];
}

export interface RunView {
  readonly activity: string;
  readonly tier: Tier | null;
  readonly outcome: NonNullable<TicketRecord["settled"]>["outcome"] | "running";
  readonly startedAt: string;
  readonly url: string | null;
  /** The run's cost, or null until it ends. */
  readonly cost: CostView | null;
}

/** A task's findings: the open ones first, and then by severity. */
export function findingsOf({ findings }: State, counted: ReadonlySet<Finding>): FindingView[] {
  const rank = ({ state, severity }: FindingView): number =>
    (state === "open" ? 0 : SEVERITIES.length) + SEVERITIES.indexOf(severity);
  return [...findings.values()]
    .map((finding): FindingView => {
      const { id, severity, title, author, pull, path, line, url, cleared } = finding;
      const state = cleared ? "cleared" : counted.has(finding) ? "open" : "left";
      const place = path !== null && line !== null ? `${path}:${line}` : path;
      return { id, severity, title, author, pull, place, url: webUrl(url), cleared, state };
    })
    .sort((a, b) => rank(a) - rank(b));
}

export function roundsOf(ledger: readonly Entry[], state: State): RoundView[] {
  const { rounds } = state;
  const open = openAfterRounds(ledger, state);
  return rounds.map(({ pull, kind, head, seq, at, raised, judged }) => {
    const number = rounds.filter(
      (other) => other.pull === pull && other.kind === kind && other.seq <= seq,
    ).length;
    return { pull, kind, number, head, at: isoTime(at), raised, judged, stillOpen: open.get(seq) ?? [] };
  });
}

export function runsOf(state: State): RunView[] {
  return state.tickets.map((ticket) => ({
    activity: ticket.activity,
    tier: ticket.tier,
    outcome: ticket.settled?.outcome ?? "running",
    startedAt: isoTime(ticket.at),
    url: webUrl(ticket.settled?.url ?? receiptOf(state, writeName.dispatch(ticket.id))?.url),
    cost: ticket.settled ? costOf([ticket]) : null,
  }));
}
