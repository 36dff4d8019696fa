import { servicesOf } from "../../config/services.ts";
import { needsSecondPerson } from "../../findings/second-person.ts";
import { writeName } from "../../ledger/names.ts";
import { type Offer, receiptOf, type Round, type State, type Verification } from "../../ledger/state.ts";
import * as say from "../../messages/acceptance.ts";
import { UAT_CHECK } from "../../model/checks.ts";
import type { Diff } from "../../model/facts.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { CheckView } from "../../model/verdict.ts";
import { unacceptedDependencies } from "../../review/dependencies.ts";
import { fingerprint, haveSameEdits } from "../../review/diff.ts";
import { currentRounds, fingerprintOf } from "../../review/rounds.ts";
import { totalCost } from "../../runs/cost.ts";
import { standingRefusals } from "../../runs/network.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { leftOutOf } from "../../worker/run-worker.ts";
import { absentSlices, findingsOf, type Lane, summaryOf, worksOf } from "../model/lanes.ts";
import { offer, offersFor, standingOffer } from "../../offer/offers.ts";
import type { Task } from "../model/task.ts";
import { syncCommits } from "../model/syncs.ts";
import { untestedOn } from "../model/untested.ts";
import { plannedRewrites } from "../model/planned-rewrites.ts";
import { concernsOf, lateFindingsOf } from "./concerns.ts";
import { gapsOn, validationOn } from "./evidence.ts";
import { testResultsOn } from "./test-results.ts";

/** The acceptance sheet for exactly what the pull request now holds, if there is one. */
export function currentSheet(turn: Turn, pull: Pull): Offer | undefined {
  if (offersFor(turn.state, pull.number).length === 0) return undefined;
  return standingOffer(turn.state, pull.number, fingerprintOf(turn, pull));
}

/**
 * Holds the last sheet against the pull request as it now is. An acceptance is carried over a merge of the base that
 * leaves the edits as they were. Any other change voids the sheet for good, and whoever accepted it is told.
 */
export function carryOrVoidSheet(turn: Turn, pull: Pull): void {
  const last = offersFor(turn.state, pull.number).at(-1);
  if (!last || last.voided !== null) return;
  if (currentSheet(turn, pull)) {
    // A merge is judged by the config as it stands, which may have come to ask for a second person.
    if (last.accepted && needsSecondPerson(turn, pull, last.accepted.by))
      turn.record("offer.voided", { name: last.name, reason: say.acceptedOwnWork(last.accepted.by) });
    return;
  }
  const unsynced = shownBeforeSync(turn, last, pull);
  if (unsynced && outlivesSync(turn, last, unsynced, pull)) {
    turn.record("offer.carried", { name: last.name, content: fingerprintOf(turn, pull) });
    return;
  }
  const reason = unsynced ? say.baseChangedSameFiles(pull) : say.contentChanged(last.head, pull.head);
  turn.record("offer.voided", { name: last.name, reason });
  if (last.accepted)
    turn.say(writeName.offerVoided(last.name), pull.number, say.acceptanceVoided(last.accepted.by, reason));
}

/**
 * The change as this sheet stands for it, if our own merge of the base is all that has altered it. A base that has
 * lost commits alters it too, since the pull request would bring them back.
 */
function shownBeforeSync({ state, facts }: Turn, { content }: Offer, { baseHead, head }: Pull): Diff | null {
  if (!syncCommits(state).includes(head)) return null;
  const { commits, mergeBase } = facts.diff(baseHead, head);
  const [ours, theirs] = commits.find(({ sha }) => sha === head)?.parents ?? [];
  if (ours === undefined || theirs !== mergeBase) return null;
  const before = facts.diff(baseHead, ours);
  return fingerprint(before, ours) === content ? before : null;
}

/**
 * Under `process: auto`, two small tasks in one file do not cost a second acceptance. The merged result is still
 * verified and reviewed.
 */
function outlivesSync({ config, facts }: Turn, { accepted }: Offer, shown: Diff, pull: Pull): boolean {
  if (config.process !== "auto" || !accepted) return false;
  return haveSameEdits(shown, facts.diff(pull.baseHead, pull.head));
}

export function askForAcceptance(
  turn: Turn,
  task: Task,
  lane: Lane,
  { pull, verification, audit }: { pull: Pull; verification: Verification; audit: Round | null },
): Progress {
  const { state } = turn;
  const body = (): string =>
    say.sheet({
      labeller: task.start.by,
      needsSecondPerson: turn.config.gate.secondPerson,
      pull,
      asked: lane.slice && lane.plan.slices.length > 1 ? lane.slice.behaviour : lane.plan.goal,
      ...summaryOf(state, lane),
      howToTry: howToTry(state, lane, pull),
      criteria: lane.criteria,
      verification,
      services: servicesOf(turn.config),
      untested: untestedOn(turn, lane, pull),
      validation: validationOn(turn, task, lane, pull, verification),
      gaps: gapsOn(turn, task, lane),
      tests: testResultsOn(turn, lane, pull),
      audit,
      findings: findingsOf(turn, lane),
      requestedFixes: state.requestedFixes.map(({ findingId }) => findingId),
      provenFixes: state.provenFixes.flatMap(({ findings }) => findings),
      unacceptedPlan: state.adopted?.by === null ? lane.plan : null,
      dependencies: unacceptedDependencies(turn, pull),
      rewrittenTests: plannedRewrites(turn, pull),
      concerns: concernsOf(state, lane, currentRounds(turn, pull, findingsOf(turn, lane))),
      late: lateFindingsOf(turn, lane, pull),
      leftOut: leftOutOf(turn, worksOf(turn.state, lane), pull.head),
      byProducts: [...new Set(worksOf(state, lane).flatMap(({ byProducts = [] }) => byProducts))],
      refusals: standingRefusals(turn, state.tickets),
      ungatedMerges: [...state.merges.values()].filter(({ openGate }) => openGate !== null),
      ...absentSlices(state),
      ...beyondThePlan(turn, pull),
      deferrals: state.deferrals,
      cost: totalCost(state.tickets),
      runs: state.tickets.length,
      isReplacement: offersFor(state, pull.number).length > 1,
    });
  const terms = { pull: pull.number, content: fingerprintOf(turn, pull), head: pull.head };
  const { url, asking } = offer(turn, terms, body);
  return url ? say.awaitingAcceptance(pull, url) : (asking ?? say.POSTING_SHEET);
}

function howToTry({ writeUp, slices }: State, lane: Lane, pull: Pull): string {
  if (lane.slice) return say.startFrom(pull, [lane.slice.entryPoint]);
  const built = lane.plan.slices.filter(({ id }) => !slices.get(id)?.dropped);
  return writeUp?.howToTry ?? say.startFrom(pull, [...new Set(built.map(({ entryPoint }) => entryPoint))]);
}

/** The paths that lanes were granted, and those of the files named by writers that have in fact changed. */
function beyondThePlan({ state, facts }: Turn, pull: Pull): Pick<say.Sheet, "grants" | "named"> {
  const records = [...[...state.slices.values()].filter(({ dropped }) => !dropped), state.landing];
  const changed = facts.diff(pull.baseHead, pull.head).files.map(({ path }) => path);
  return {
    grants: records.flatMap(({ granted }) => granted),
    named: changed.filter((path) => records.some(({ named }) => named.includes(path))),
  };
}

export function acceptanceCheck(turn: Turn, pull: Pull): CheckView {
  const sheet = currentSheet(turn, pull);
  const url = sheet && receiptOf(turn.state, sheet.name)?.url;
  if (sheet?.accepted) return { name: UAT_CHECK, state: "success", ...say.acceptedCheck(sheet.accepted) };
  if (url) return { name: UAT_CHECK, state: "action_required", ...say.awaitingCheck(url) };
  const voided = offersFor(turn.state, pull.number).at(-1)?.voided ?? null;
  return { name: UAT_CHECK, state: "pending", ...say.notReadyCheck(voided) };
}
