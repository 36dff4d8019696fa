/** A landing's audit runs beside its verification, unless it would need that run's screenshots. */

import type { CommandRun } from "../../../ticket/result.ts";
import type { Round, State, TicketRecord } from "../../ledger/state.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { commandsFor } from "../model/commands.ts";
import { type Lane, worksOf } from "../model/lanes.ts";
import { verificationOf } from "./verification.ts";

/**
 * What verified each slice, if the audit may start from that. As for a review, the Action must be one that tries
 * its work, and no verification may have had its say on the commit.
 */
export function runsForEarlyAudit(turn: Turn, lane: Lane, pull: Pull): CommandRun[] | undefined {
  const { state, config } = turn;
  if (lane.slice || state.verifications.some(({ head }) => head === pull.head)) return undefined;
  const trials = worksOf(state, lane).flatMap(({ trial = [] }) => trial);
  const runs = [...state.merges.values()]
    .flatMap(
      (merge) =>
        state.verifications.findLast(({ pull: slice, passed }) => passed && slice === merge.pull)?.commands ??
        [],
    )
    .filter(({ stage }) => stage !== "setup");
  const expectsScreenshots =
    hasScreenshots([...trials, ...state.verifications.flatMap(({ commands }) => commands)]) ||
    commandsFor(config, lane, { ownTests: true }).some((command) =>
      command.includes("SLICEWISE_SCREENSHOTS"),
    );
  return trials.length === 0 || runs.length === 0 || expectsScreenshots ? undefined : runs;
}

/** Whether a landing's ticket was issued with neither a trial nor a verification of its commit to go on. */
export function isEarly({ works, verifications }: State, lane: Lane, { head, seq }: TicketRecord): boolean {
  const wasTried = works.some(({ commit, trial }) => commit === head && trial);
  const wasVerified = verifications.some((item) => item.head === head && item.passed && item.seq < seq);
  return !lane.slice && !wasTried && !wasVerified;
}

/** Whether an early audit must be done again: it doubted a criterion, or there are screenshots after all. */
export function isOvertaken(turn: Turn, pull: Pull, round: Round): boolean {
  const verification = round.isEarly && verificationOf(turn, pull);
  if (!verification) return false;
  return hasScreenshots(verification.commands) || round.evidence.some(({ isProven }) => !isProven);
}

function hasScreenshots(runs: readonly CommandRun[]): boolean {
  return runs.some(({ screenshots }) => screenshots?.length);
}
