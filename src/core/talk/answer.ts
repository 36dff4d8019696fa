/** Has inquiries answered, each by one call of a scout in one run. */
import { omittedFrom } from "../briefing/notice.ts";
import { jobName, writeName } from "../ledger/names.ts";
import type { Inquiry, State, TicketRecord } from "../ledger/state.ts";
import { runRefused } from "../messages/review.ts";
import * as say from "../messages/talk.ts";
import { runAgents } from "../runs/agent-job.ts";
import { usagePause } from "../runs/attempts.ts";
import { hiddenTextIn } from "../runs/brief.ts";
import { DONE } from "../runs/job.ts";
import { LONGEST_STANDSTILL } from "../runs/stall.ts";
import type { Turn } from "../turn/turn.ts";
import { citationsOf } from "./citations.ts";
import { commentsAround, inquiryFacts, pullOfInquiry, type TaskFacts } from "./conversation.ts";
import { closeInquiry, isAnsweredOnGitHub, openInquiries, placeOf } from "./inquiries.ts";
import { rescueReplies } from "./replies.ts";

type Report = NonNullable<Inquiry["report"]>;

export interface TaskTalk extends TaskFacts {
  /** Acts on a request, and returns what the answer says was made of the comment. */
  conclude(inquiry: Inquiry, isRequest: boolean | null): string;
  /** What the task does about the comment whatever the answer, if anything. */
  whatStands(inquiry: Inquiry): string | null;
}

/** Moves the oldest open inquiry on. They go one at a time, so that a follow-up's agent reads the answer before it. */
export function answerInquiries(turn: Turn, task?: TaskTalk): void {
  rescueReplies(turn);
  const [inquiry] = openInquiries(turn.state);
  if (!inquiry) return;
  if (!placeOf(turn, inquiry.on) || isAnsweredOnGitHub(turn, inquiry.commentId))
    return closeInquiry(turn, inquiry, null);
  if (turn.state.restores.some(({ seq }) => seq > inquiry.seq))
    return closeInquiry(turn, inquiry, say.noAnswer(inquiry, say.BEFORE_RESTORE));

  const ticket = turn.state.tickets.find(({ job }) => job === jobName.inquiry(inquiry.seq));
  if (inquiry.report && ticket?.settled)
    return closeInquiry(turn, inquiry, answerOf(turn, inquiry, inquiry.report, ticket.settled, task));
  // A run is never repeated unasked: the writer is there to read why it failed, and to ask again.
  const failure = ticket?.settled ? say.runFailed(ticket.settled) : run(turn, inquiry, ticket, task);
  if (failure) closeInquiry(turn, inquiry, say.noAnswer(inquiry, failure, task?.whatStands(inquiry)));
}

/** Starts or follows the run. Returns the reason if it cannot start. */
function run(
  turn: Turn,
  inquiry: Inquiry,
  ticket: TicketRecord | undefined,
  task: TaskTalk | undefined,
): string | null {
  const pause = usagePause(turn.state);
  if (!ticket && pause && turn.now < pause.until) return say.providerIsPaused(pause.until);
  if (!ticket && turn.hasReached(inquiry.at + LONGEST_STANDSTILL)) return say.NO_SLOT;
  if (!ticket && isPostingAnAnswer(turn.state)) return null;
  const progress = runAgents(turn, {
    role: "scout",
    name: jobName.inquiry(inquiry.seq),
    activity: say.answering(inquiry.by),
    head: inquiry.head,
    isFork: pullOfInquiry(turn, inquiry)?.isFork ?? false,
    isOptional: true,
    calls: [{ name: "scout", facts: () => inquiryFacts(turn, inquiry, task) }],
    receive: ({ reports: [{ report }] }) => {
      const { answer, places, isRequest = null } = report;
      turn.record("inquiry.answered", {
        commentId: inquiry.commentId,
        report: { answer, places, isRequest },
      });
      return DONE;
    },
  });
  const obstacle = progress.refusal ? runRefused(progress.refusal) : progress;
  return obstacle.ask ? say.cannotStart(obstacle) : null;
}

function isPostingAnAnswer({ inquiries, outbox, writes }: State): boolean {
  const answers = new Set([...inquiries.keys()].map(writeName.answerTo));
  return outbox.some(
    ({ name }) => answers.has(name) && !writes.get(name)?.receipt && !writes.get(name)?.refusal,
  );
}

function answerOf(
  turn: Turn,
  inquiry: Inquiry,
  { answer, places, isRequest }: Report,
  settled: NonNullable<TicketRecord["settled"]>,
  task: TaskTalk | undefined,
): string {
  const place = placeOf(turn, inquiry.on);
  const { shown, unread } = commentsAround(turn, inquiry);
  const described = inquiry.description && place ? { text: inquiry.description, url: place.url } : null;
  const isOpen = place && ("isOpen" in place ? place.isOpen : place.state === "open");
  const where = `${isOpen ? "" : "closed-"}${inquiry.pull === null ? "issue" : "pull"}` as const;
  return say.answer({
    inquiry,
    answer,
    citations: citationsOf(turn, inquiry.head, places),
    conclusion: task?.conclude(inquiry, isRequest) ?? say.concludedElsewhere(isRequest, where),
    unread,
    hiddenText: hiddenTextIn(turn, described, shown),
    // A task tells of its own in the status comment.
    omitted: task ? [] : omittedFrom(turn.state.tickets.filter(({ id }) => id === settled.id)),
    run: settled,
  });
}
