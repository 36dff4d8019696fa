import type { GateInput } from "../../gate/input.ts";
import { gating } from "../../gate/threshold.ts";
import { isInFamily, writeFamily, type WriteName, writeName } from "../../ledger/names.ts";
import { lastRetry, receiptOf, receiptsUnder, type State } from "../../ledger/state.ts";
import { mayHaveHappened } from "../../ledger/writes.ts";
import * as say from "../../messages/merging.ts";
import { ownGateIn } from "../../model/checks.ts";
import type { Pull } from "../../model/snapshot.ts";
import { HOUR, MINUTE } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { everMoreSeldom } from "../../turn/waits.ts";
import { circumstancesOfMerge } from "./merge-refusals.ts";

/** Joining a merge queue, and leaving it. A closed gate stops a queued merge only where a branch rule requires it. */

/** GitHub may be slow to show that the pull request has joined, or that it has merged. */
const QUEUE_SHOWS_WITHIN = MINUTE;

/**
 * Joins the merge queue once for each head. It joins again only after we left the queue, or after `/sw
 * retry`.
 */
export function enqueue(turn: Turn, pull: Pull): Progress {
  if (pull.isQueued) return pull.queue ? say.queued(pull) : awaitMergeGroup(turn, pull);
  const leftAt = receiptsUnder(turn.state, writeFamily.leavesOfQueue(pull.number)).at(-1)?.seq ?? 0;
  const joined = turn.write(
    writeName.enqueue(pull.number, pull.head, Math.max(lastRetry(turn.state), leftAt)),
    () => ({ kind: "enqueue", pullId: pull.id, sha: pull.head }),
    ({ status }) => ({
      circumstances: circumstancesOfMerge(turn, pull),
      remedy: status === 403 ? say.joinQueueYourself(pull) : undefined,
    }),
  );
  if (!joined) return say.queued(pull);
  const left = say.leftQueue(pull);
  return turn.waitThenAsk({
    occasion: left.ask.occasion,
    limit: QUEUE_SHOWS_WITHIN,
    movedAt: joined.at,
    meanwhile: say.queued(pull),
    overdue: () => left,
  });
}

/** The gate must report on the merge group's commit, which GitHub may name only some time after its webhook. */
function awaitMergeGroup(turn: Turn, pull: Pull): Progress {
  const overdue = say.mergeGroupNeverShown(pull);
  return turn.waitThenAsk({
    occasion: overdue.ask.occasion,
    limit: HOUR,
    lookAgainAfter: everMoreSeldom,
    meanwhile: say.queued(pull),
    overdue: () => overdue,
  });
}

/** Where the task stands on a pull request. It is `not-ours` if it belongs to no lane, as after a writer's stop. */
type Standing = "clear" | "held" | "not-ours";

/**
 * Takes a pull request out of the merge queue if it should no longer merge. GitHub may refuse that, so the input
 * comes back with the gate held meanwhile.
 */
export function reconsiderQueue(turn: Turn, input: GateInput, standing: Standing): GateInput {
  const { pull } = input;
  const joined = currentJoin(turn.state, pull);
  const leaving = joined ? followOwn(turn, input, standing, joined) : followPerson(turn, input, standing);
  if (!leaving) return input;
  turn.write(
    leaving,
    () => ({ kind: "dequeue", pullId: pull.id }),
    () => ({ circumstances: pull.queue?.head ?? null, remedy: say.leaveQueueYourself(pull) }),
  );
  return { ...input, hold: input.hold ?? say.LEAVING_QUEUE };
}

/** Follows the App's own entry. Gives the name of the write that takes it out, if it must leave. */
function followOwn(turn: Turn, input: GateInput, standing: Standing, joined: WriteName): WriteName | null {
  const { pull, findings, thresholds } = input;
  const isManual = turn.config.merge === "manual";
  const isWanted = standing === "clear" && !isManual;
  const leaving = writeName.leaveQueue(joined);
  const left = receiptOf(turn.state, leaving);
  if (left && !isWanted) {
    // A person may have queued it in the App's place, so they are told as they would be of their own entry.
    const holding = gating(findings, thresholds).map(({ id }) => id);
    const why = turn.state.stop ? "stopped" : isManual ? "manual" : "closed";
    turn.say(writeName.takenOutOfQueue(left.seq), pull.number, say.takenOutOfQueue(holding, why));
  }
  if (left || (!pull.isQueued && !mayYetShow(turn, joined, isWanted)))
    turn.record("queue.left", { pull: pull.number });
  return !left && pull.isQueued && !isWanted ? leaving : null;
}

/**
 * The App's last try at joining, unless the pull request has been out of the queue since. A refused try counts, as a
 * person who queues it because the App may not is acting for the App.
 */
function currentJoin(state: State, pull: Pull): WriteName | undefined {
  const family = writeFamily.enqueues(pull.number, pull.head);
  const [name, record] = [...state.writes].findLast(([each]) => isInFamily(each, family)) ?? [];
  if (!name) return undefined;
  const answer = mayHaveHappened(record) ? record?.receipt : record?.refusal;
  const lastStep = receiptOf(state, writeName.leaveQueue(name)) ?? answer;
  return lastStep && lastStep.seq < (state.leftQueueAt.get(pull.number) ?? 0) ? undefined : name;
}

/** Whether a try at joining may still put the pull request in the queue, where GitHub does not show it. */
function mayYetShow(turn: Turn, joined: WriteName, isWanted: boolean): boolean {
  const record = turn.state.writes.get(joined);
  if (record?.receipt) return !turn.hasReached(record.receipt.at + QUEUE_SHOWS_WITHIN);
  return isWanted || mayHaveHappened(record) || !record?.refusal;
}

/** A person who queues a pull request overrides what its gate shows then, but nothing that comes up later. */
function followPerson(
  turn: Turn,
  { pull, findings, thresholds }: GateInput,
  standing: Standing,
): WriteName | null {
  const { stop, queuedByPeople } = turn.state;
  const holding = gating(findings, thresholds);
  const queued = queuedByPeople.get(pull.number);
  if (!queued) {
    if (!pull.isQueued || standing === "not-ours") return null;
    turn.record("queue.noticed", {
      pull: pull.number,
      wasGreen: ownGateIn(pull.checks)?.state === "success",
      overridden: holding.filter((finding) => turn.isOld(finding)).map(({ id }) => id),
    });
    return null;
  }

  const unseen = holding.map(({ id }) => id).filter((id) => !queued.overridden.includes(id));
  const isStopped = stop?.byWriter === true && stop.seq > queued.seq;
  const leaving = writeName.undoQueuing(pull.number, queued.seq);
  const hasLeft = receiptOf(turn.state, leaving) !== undefined;
  if (hasLeft)
    turn.say(
      writeName.takenOutOfQueue(queued.seq),
      pull.number,
      say.takenOutOfQueue(unseen, isStopped ? "stopped" : "closed"),
    );
  if (hasLeft || !pull.isQueued) {
    turn.record("queue.left", { pull: pull.number });
    return null;
  }

  // A stranger's stop closes the gate too, and must not undo what a writer did.
  const hasGateClosed = queued.wasGreen && standing === "held" && !stop;
  return isStopped || hasGateClosed || unseen.length > 0 ? leaving : null;
}
