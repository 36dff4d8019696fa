import { isAcceptanceTest } from "../../change/acceptance-tests.ts";
import { isProtected } from "../../change/protected.ts";
import { changedLines, sizeLimit } from "../../change/size.ts";
import { isOpen } from "../../findings/findings.ts";
import type { HeldWork, TicketRecord } from "../../ledger/state.ts";
import { working } from "../../messages/slice.ts";
import type { Diff } from "../../model/facts.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { isPushed, writesOf } from "../../worker/commit.ts";
import { finishWork } from "../../worker/run-worker.ts";
import { setBranch, startOn } from "../../worker/set-branch.ts";
import { branchHead } from "../../worker/subject.ts";
import { hasOtherWorkflows } from "../../worker/workflows.ts";
import { type Lane, ticketsOf } from "../model/lanes.ts";

/** A commit that sent its task back to planning is on no branch. If the next plan keeps its slice, it is used. */

export interface Held extends HeldWork {
  readonly record: TicketRecord;
  readonly diff: Diff;
}

/** The commit that a lane's last run made, if it was held back and has not been used since. */
export function heldOn({ state, facts }: Turn, lane: Lane): Held | null {
  const record = ticketsOf(state, lane).at(-1);
  const held = record?.held;
  if (!held || state.works.some(({ commit }) => commit === held.work.commit)) return null;
  return { ...held, record, diff: facts.diff(parentOf(record), held.work.commit) };
}

/** Pushes a lane's held commit, in place of a run that would make it again. Returns null if none will do. */
export function useHeldWork(turn: Turn, lane: Lane): Progress | null {
  const held = heldOn(turn, lane);
  if (!held) return null;
  const { record, work } = held;
  if (isPushed(turn, lane.branch, record)) finishWork(turn, held);
  else if (stillServes(turn, lane, held)) setBranch(turn, writesOf(record).push, lane, work.commit);
  else return null;
  return { headline: working(lane.id, work.purpose) };
}

function stillServes(turn: Turn, lane: Lane, { record, work, diff }: Held): boolean {
  const { state, config, facts } = turn;
  if (diff.files.some(({ path }) => isProtected(path, config) || isAcceptanceTest(state, path))) return false;
  if (work.purpose === "build" && changedLines(diff, config) > sizeLimit(turn)) return false;
  if (!work.findings.flatMap((id) => state.findings.get(id) ?? []).every(isOpen)) return false;
  // Push protection would refuse the same commit for ever.
  if (state.writes.get(writesOf(record).push)?.refusal?.secrets) return false;

  const head = branchHead(turn, lane.branch);
  if (head !== undefined) return head === parentOf(record);
  // A new branch must bring nothing that its base has lost, and GitHub refuses one with outdated workflows.
  const start = startOn(turn, lane.base);
  return (
    start !== undefined &&
    facts.diff(parentOf(record), start).behindBy === 0 &&
    !hasOtherWorkflows(turn, work.commit)
  );
}

function parentOf({ head, rebasedOn }: TicketRecord): string {
  return rebasedOn ?? head;
}
