import { writeName } from "../../ledger/names.ts";
import type { NoChange, State, TicketRecord } from "../../ledger/state.ts";
import * as say from "../../messages/no-change.ts";
import type { Comment } from "../../model/snapshot.ts";
import { refuse } from "../../runs/agent-job.ts";
import { DONE, type Settlement } from "../../runs/job.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { isMarkedQuote } from "../../words/echoes.ts";
import { visibleBody } from "../../words/visible-words.ts";
import { patchAt } from "../../worker/patch-at.ts";
import type { NothingToBuild } from "../../worker/subject.ts";
import { isSliceLane, type Lane, lanesOf } from "../model/lanes.ts";
import { isAfter } from "../../offer/tampering.ts";
import type { Task } from "../model/task.ts";
import { dropSlice } from "./drop-slices.ts";
import { handOver } from "./handover.ts";
import { requestReplan } from "./replan.ts";

/** An agent finds that there is nothing to build. Its reason is posted, and a person has the last word. */

/** A comment made only of these words agrees with the finding, and gives the planner nothing new. */
const AGREEMENT = new Set(
  "thanks thank you thx ok okay great good right yes indeed agreed done applied closing this it now".split(
    " ",
  ),
);

/** A machine user looks like a person, and may answer each finding. So only a command follows this many. */
const MAX_FINDINGS = 5;

export function isAwaitingReply({ noChange }: State): boolean {
  return noChange?.isAnswered === false;
}

export function takePlannersFinding(turn: Turn, found: NothingToBuild, ticket: TicketRecord): Settlement {
  const { kind, reason, edits } = found;
  const result = patchAt(turn, ticket.head, edits ?? []);
  if ("faults" in result) return refuse(result.faults);
  turn.record("no-change.found", { by: "planner", kind, reason, patch: result.patch, since: ticket.at });
  return DONE;
}

/** A builder sees only its own slice, so the planner judges what that means for any others. */
export function takeBuildersFinding(
  turn: Turn,
  task: Task,
  lane: Lane,
  { kind, reason, edits }: NothingToBuild,
  ticket: TicketRecord,
): Settlement {
  const result = patchAt(turn, ticket.head, edits ?? []);
  if ("faults" in result) return refuse(result.faults);
  const { patch } = result;
  requestReplan(turn, say.foundByBuilder(lane.id, reason));
  if (lanesOf(task.number, turn.state).filter(isSliceLane).length > 1) {
    if (patch) handOver(turn, task, patch);
  } else {
    dropSlice(turn, lane, null);
    turn.record("no-change.found", { by: "builder", kind, reason, patch, since: ticket.at });
  }
  return DONE;
}

/** Posts the finding, and waits until a writer replies. */
export function awaitReply(turn: Turn, task: Task, noChange: NoChange): Progress {
  const needsCommand = noChange.count >= MAX_FINDINGS;
  const posted = turn.write(writeName.noChange(noChange.seq), () => ({
    kind: "comment",
    issue: task.number,
    body: say.noChangeComment(task.start.by, noChange, needsCommand),
  }));
  if (!posted) return say.POSTING;
  if (needsCommand) return say.awaitingReply(noChange, posted.url, needsCommand);
  // A comment that was made while the agent ran is as new to it as a later one.
  const replies = task.issue.comments
    .filter((comment) => comment.createdAt > noChange.since || isAfter(comment, posted))
    .filter((comment) => !turn.state.seen.has(comment.id) && addsDetail(comment))
    .filter(({ author }) => turn.facts.isWriter(author.login, { fresh: true }));
  for (const { id, author } of replies) {
    turn.record("item.seen", { id });
    turn.record("write.queued", { name: writeName.react(id), write: { kind: "react", commentId: id } });
    startAgain(turn, author.login);
  }
  return say.awaitingReply(noChange, posted.url);
}

/** Whether a comment is meant for the planner. One that opens with a command or a mention is not, nor is an echo. */
function addsDetail(comment: Comment): boolean {
  const { author, edit, isHidden, isByEmail, original } = comment;
  if (author.isBot || isHidden || (edit && edit.by.login !== author.login)) return false;
  if (original?.isWhole === false && !isByEmail) return false;
  // A quote of someone else can be the detail, but in a comment with an echo the quote is ours.
  const lines = visibleBody(comment).text.split("\n");
  const text = lines
    .filter((line) => !original || !isMarkedQuote(line))
    .join("\n")
    .trim();
  const words = text.toLowerCase().match(/\p{L}+|\d{2,}/gu) ?? [];
  return !/^[/@]/.test(text) && words.some((word) => !AGREEMENT.has(word));
}

/** Has the planner look again, if a finding awaits a reply. Returns whether one did. */
export function startAgain(turn: Turn, by: string): boolean {
  const wasWaiting = isAwaitingReply(turn.state);
  if (wasWaiting) turn.record("no-change.answered", { by });
  return wasWaiting;
}
