import type { Finding, State, Verification } from "../../ledger/state.ts";
import type { Validation } from "../../messages/cases.ts";
import type { BlockerFix, ProofGaps } from "../../messages/empty-proof.ts";
import type { DiffFile } from "../../model/facts.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { casesOf, dataIn, keepsData, lackingFixtures, ownCommandOf } from "../model/cases.ts";
import { findingsOf, isSliceLane, type Lane, lanesOf, pullNumberOf, type SliceLane } from "../model/lanes.ts";
import { isBlockerToProve } from "../model/requests.ts";
import type { Task } from "../model/task.ts";

/** How far a sheet's proof reaches: its validation cases, and where it is empty. */

type VerifiedSlice = SliceLane & { readonly verified: Verification | undefined };

export function validationOn(
  turn: Turn,
  task: Task,
  lane: Lane,
  pull: Pull,
  { commands }: Verification,
): Validation {
  const lacking = lackingFixtures(turn, lane, pull.head);
  const slices = slicesBehind(turn.state, task, lane);
  const results = casesOf(lane).map((each) => {
    const wanted = each.command ?? lane.criteria.find(({ id }) => id === each.criterion)?.command;
    const own = ownCommandOf(turn, lane.plan, each);
    return {
      ...each,
      run: commands.find(({ stage, command }) => stage === "verify" && command === wanted),
      isOwnRun: own !== null,
      alreadyHeld: own !== null && heldBefore(slices, each.criterion, own),
      lacksFixture: lacking.includes(each),
    };
  });
  const { files } = turn.facts.diff(pull.baseHead, pull.head);
  return { results, untracked: lane.plan.validation, ...unkeptData(turn, task, lane, files) };
}

/** An issue's code blocks may be anything, so they count as data only if the plan has this change write a fixture. */
function unkeptData(
  turn: Turn,
  { start }: Task,
  lane: Lane,
  files: readonly DiffFile[],
): Pick<Validation, "unkeptData" | "lacksIssuesData"> {
  const { requestedFixes, interview } = turn.state;
  const fixtures = files
    .map(({ path }) => path)
    .filter((path) => casesOf(lane).some(({ fixture }) => fixture === path));
  const isUnkept = (...texts: string[]): boolean => {
    const blocks = texts.flatMap(dataIn);
    return blocks.length > 0 && !keepsData(files, blocks, fixtures);
  };
  const fixed = findingsOf(turn, lane).filter(isFixed);
  return {
    unkeptData: requestedFixes
      .filter(({ findingId, text }) => fixed.some(({ id }) => id === findingId) && isUnkept(text))
      .map(({ findingId }) => findingId),
    lacksIssuesData: fixtures.length > 0 && isUnkept(start.body, interview?.answer?.text ?? ""),
  };
}

export function gapsOn(turn: Turn, task: Task, lane: Lane): ProofGaps {
  const { state } = turn;
  const slices = slicesBehind(state, task, lane);
  return {
    overreaches: slices.flatMap(({ verified }) => verified?.overreach ?? []),
    alreadyHeld: lane.criteria
      .filter(({ id, command }) => heldBefore(slices, id, command))
      .map(({ id }) => id),
    blockerFixes: findingsOf(turn, lane)
      .filter((finding) => isBlockerToProve(state, finding.id) && isFixed(finding))
      .map((finding) => fixOf(state, finding, slices)),
    failures: [
      ...slices.flatMap(({ verified }) => verified?.commands ?? []),
      ...state.provenFixes
        .filter(({ findings }) => findingsOf(turn, lane).some(({ id }) => findings.includes(id)))
        .flatMap(({ failure }) => failure),
    ].filter(({ stage }) => stage === "proof-base"),
  };
}

/** A landing goes by the verifications of its slices. */
function slicesBehind(state: State, task: Task, lane: Lane): VerifiedSlice[] {
  return (lane.slice ? [lane] : lanesOf(task.number, state)).filter(isSliceLane).map((each) => ({
    ...each,
    verified: state.verifications.findLast(
      ({ pull, passed }) => passed && pull === pullNumberOf(state, each),
    ),
  }));
}

/** Of two slices that share a criterion, the second may find it met by the first. */
function heldBefore(slices: readonly VerifiedSlice[], criterion: string, command: string): boolean {
  const owners = slices.filter(({ slice }) => slice.criteria.includes(criterion));
  return owners.length > 0 && owners.every(({ verified }) => verified?.heldOnBase?.includes(command));
}

/** Only the last fix counts. The test of an earlier one passed while the fault was still there. */
function fixOf(state: State, finding: Finding, slices: readonly VerifiedSlice[]): BlockerFix {
  const answer = finding.answers.findLast(({ outcome }) => outcome === "fixed");
  const work = state.works.find(({ commit, hasChanges }) => hasChanges && commit === answer?.commit);
  const cause = answer?.cause ?? null;
  if (!work) return { finding, cause, isProven: false, fixedWith: [] };

  const isProvenAlone = state.provenFixes.some(
    ({ seq, findings }) => seq > work.seq && findings.includes(finding.id),
  );
  const isProvenBySlice = slices.some(
    ({ id, slice, record, verified }) =>
      id === work.slice &&
      slice.exemption === null &&
      record.fix?.findings.includes(finding.id) &&
      verified?.commands.some(({ stage }) => stage === "proof-base"),
  );
  const isFixedToo = (id: string): boolean =>
    state.findings
      .get(id)
      ?.answers.some(({ outcome, commit }) => outcome === "fixed" && commit === work.commit) ?? false;
  return {
    finding,
    cause,
    isProven: isProvenAlone || isProvenBySlice,
    fixedWith: work.findings.filter((id) => id !== finding.id && isFixedToo(id)),
  };
}

/** A person or a bot clears a finding in a way of their own, so there the fixer's answer tells. */
function isFixed({ cleared, answers }: Finding): boolean {
  if (!cleared || cleared.how === "waived" || cleared.how === "duplicate") return false;
  return cleared.how === "fixed" || answers.at(-1)?.outcome === "fixed";
}
