import { changedLines, sizeLimit } from "../../change/size.ts";
import { writeName } from "../../ledger/names.ts";
import type { TicketRecord } from "../../ledger/state.ts";
import * as say from "../../messages/replanning.ts";
import { fixAwaitsPlan, sentBack, slicedOff, toKeepWhole } from "../../messages/size.ts";
import type { Settlement } from "../../runs/job.ts";
import type { Turn } from "../../turn/turn.ts";
import { HELD } from "../../worker/commit.ts";
import { addFixSlice } from "../model/fix-slice.ts";
import { type Lane, pullNumberOf, pullOf } from "../model/lanes.ts";
import { modeOf, type Task } from "../model/task.ts";
import { requestReplan } from "../plan/replan.ts";
import { promote, promoteForPaths } from "../plan/way.ts";

/**
 * Sends a first build back to the planner if it is too large, or no longer fits the light way. Its commit is on no
 * branch yet, so nobody has had to read it.
 */
export function replanIfOutgrown(
  turn: Turn,
  task: Task,
  lane: Lane,
  parent: string,
  commit: string,
): Settlement | null {
  const diff = turn.facts.diff(parent, commit);
  const lines = changedLines(diff, turn.config);
  const limit = sizeLimit(turn);
  if (lines > limit) {
    if (modeOf(turn.state) === "light")
      promote(turn, task, say.outgrewLight(lines, limit), toKeepWhole(lines));
    else turn.say(writeName.tooLarge(turn.state.seq), task.number, sentBack(lane.id, lines, limit));
    requestReplan(turn, say.tooLarge(lane.id, lines, limit));
    return HELD;
  }
  const paths = diff.files.map(({ path }) => path);
  if (!promoteForPaths(turn, task, paths)) return null;
  requestReplan(turn, say.notLight(lane.id));
  return HELD;
}

/** Promotes a light task under `process: auto` if a fix would take its change over the size limit. */
export function promoteIfOutgrown(
  turn: Turn,
  task: Task,
  lane: Lane,
  parent: string,
  commit: string,
): Settlement | null {
  const { config, state, facts } = turn;
  const pull = pullOf(turn, lane);
  if (!pull || config.process !== "auto" || modeOf(state) !== "light") return null;
  const linesAt = (head: string): number => changedLines(facts.diff(pull.baseHead, head), config);
  const [lines, limit] = [linesAt(commit), sizeLimit(turn)];
  if (lines <= Math.max(limit, linesAt(parent))) return null;
  promote(turn, task, say.outgrewLight(lines, limit), fixAwaitsPlan(pull.number));
  requestReplan(turn, say.fixOutgrewLight(lane.id));
  return HELD;
}

/** Gives a fix that is too large for the landing pull request a slice of its own, which takes over its run. */
export function sliceOffIfTooLarge(
  turn: Turn,
  lane: Lane,
  ticket: TicketRecord,
  commit: string,
): "pending" | null {
  const { state } = turn;
  const lines = changedLines(turn.facts.diff(ticket.head, commit), turn.config);
  const limit = sizeLimit(turn);
  const pull = pullNumberOf(state, lane);
  if (lines <= limit || pull === undefined) return null;
  const findings = ticket.findings.flatMap((id) => state.findings.get(id) ?? []);
  const slice = addFixSlice(turn, pull, findings, ticket.id);
  turn.say(writeName.tooLarge(state.seq), pull, slicedOff(slice, lines, limit));
  return "pending";
}
