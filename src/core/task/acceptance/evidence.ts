import type { Finding, State, Verification } from "../../ledger/state.ts";
import type { Validation } from "../../messages/cases.ts";
import type { BlockerFix, ProofGaps } from "../../messages/empty-proof.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { casesOf, dataIn, keepsData, lackingFixtures } from "../model/cases.ts";
import { findingsOf, isSliceLane, type Lane, lanesOf, pullNumberOf } from "../model/lanes.ts";
import { isBlockerToProve } from "../model/requests.ts";
import type { Task } from "../model/task.ts";

/** How far a sheet's proof reaches: its validation cases, and where it is empty. */

export function validationOn(turn: Turn, lane: Lane, pull: Pull, { commands }: Verification): Validation {
  const lacking = lackingFixtures(turn, lane, pull.head);
  const results = casesOf(lane).map((each) => {
    const wanted = each.command ?? lane.criteria.find(({ id }) => id === each.criterion)?.command;
    const run = commands.find(({ stage, command }) => stage === "verify" && command === wanted);
    return { ...each, run, lacksFixture: lacking.includes(each) };
  });
  const fixed = findingsOf(turn, lane).filter(isFixed);
  const { files } = turn.facts.diff(pull.baseHead, pull.head);
  const unkeptData = turn.state.requestedFixes.flatMap(({ findingId, text }) => {
    const blocks = fixed.some(({ id }) => id === findingId) ? dataIn(text) : [];
    return blocks.length > 0 && !keepsData(files, blocks) ? [findingId] : [];
  });
  return { results, untracked: lane.plan.validation, unkeptData };
}

/** A landing goes by the verifications of its slices. */
export function gapsOn(turn: Turn, task: Task, lane: Lane): ProofGaps {
  const { state } = turn;
  const slices = (lane.slice ? [lane] : lanesOf(task.number, state)).filter(isSliceLane).map((each) => ({
    ...each,
    verified: state.verifications.findLast(
      ({ pull, passed }) => passed && pull === pullNumberOf(state, each),
    ),
  }));
  // Of two slices that share a criterion, the second may find it met by the first.
  const alreadyHeld = lane.criteria.filter(({ id, command }) => {
    const owners = slices.filter(({ slice }) => slice.criteria.includes(id));
    return owners.length > 0 && owners.every(({ verified }) => verified?.heldOnBase?.includes(command));
  });
  const provenBySlices = slices.flatMap(({ slice, record, verified }) =>
    slice.exemption === null && verified?.commands.some(({ stage }) => stage === "proof-base")
      ? (record.fix?.findings ?? [])
      : [],
  );
  return {
    overreaches: slices.flatMap(({ verified }) => verified?.overreach ?? []),
    alreadyHeld: alreadyHeld.map(({ id }) => id),
    blockerFixes: blockerFixes(state, findingsOf(turn, lane), provenBySlices),
  };
}

function blockerFixes(
  state: State,
  findings: readonly Finding[],
  provenBySlices: readonly string[],
): BlockerFix[] {
  const proven = new Set([...provenBySlices, ...state.provenFixes.flatMap((fix) => fix.findings)]);
  return findings
    .filter((finding) => isBlockerToProve(state, finding.id) && isFixed(finding))
    .map((finding) => ({
      finding,
      cause: finding.answers.at(-1)?.cause ?? null,
      isProven: proven.has(finding.id),
    }));
}

/** A person or a bot clears a finding in a way of their own, so there the fixer's answer tells. */
function isFixed({ cleared, answers }: Finding): boolean {
  if (!cleared || cleared.how === "waived" || cleared.how === "duplicate") return false;
  return cleared.how === "fixed" || answers.at(-1)?.outcome === "fixed";
}
