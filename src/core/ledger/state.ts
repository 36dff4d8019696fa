import type { Plan, Question, Slice } from "../model/plan.ts";
import type { PlanObjection } from "../model/reports.ts";
import type {
  Clearance,
  Cost,
  EventData,
  Learning,
  Lesson,
  NewFinding,
  Receipt,
  Signal,
  WriteLocation,
} from "./events.ts";
import {
  isInFamily,
  type JobName,
  LANDING,
  type Occasion,
  type WriteFamily,
  type WriteName,
} from "./names.ts";

/** What a ledger adds up to. Only `fold.ts` and `writes.ts` change it. */

/** Where in the ledger something was recorded, and when. */
export interface Stamp {
  readonly seq: number;
  readonly at: number;
}

/** A non-idempotent write that has been sent, or was about to be, and has no receipt. */
export interface Intent {
  /** Where to look for the write. Older ledgers lack this. */
  readonly location: WriteLocation | undefined;
  readonly firstAt: number;
  readonly sends: number;
  /** The times at which the last send was looked for and not found. */
  readonly missedAt: number[];
  /** GitHub refused the last send, so there is nothing to find. */
  isRefused: boolean;
}

export interface WriteRecord {
  /** The first intent's marker serves every later one, so that any copy which reached GitHub can be found. */
  marker?: string;
  intent?: Intent | undefined;
  receipt?: Receipt & Stamp;
  refusal?: Stamp & {
    readonly status: number;
    readonly message: string;
    readonly secrets?: readonly string[] | undefined;
    readonly count: number;
  };
  /** Each reason that GitHub has given for refusing the write, and the ledger position at which it last did. */
  reasons?: Map<string, number>;
  circumstances?: Stamp & { readonly digest: string };
}

export interface TicketRecord extends EventData<"ticket.issued">, Stamp {
  settled?: EventData<"ticket.settled"> & Stamp;
  /** The commit that the ticket's changes go on, if that is no longer `head`. */
  rebasedOn?: string;
  briefing?: EventData<"ticket.briefed">;
  droppedImages?: true;
  refusals?: Refusals | undefined;
  held?: HeldWork;
  panel?: EventData<"ticket.panel-set">;
}

export type KeptReport = EventData<"reports.kept">["reports"][number];

export interface HeldWork extends EventData<"work.held"> {
  /** The count of planning's inputs once the work had sent the task back. */
  readonly planInputs: number;
}

export interface Finding extends NewFinding, Stamp {
  cleared: Clearance | null;
  answers: EventData<"finding.answered">["answer"][];
  /** Why a reviewer kept the finding open, if one has since its last answer. */
  upheld: string | null;
  fix?: Fix | undefined;
  /** Set once a bot has restated it, or if its comment names no commit. */
  statement?: EventData<"finding.stated">["statement"];
  /** When its bot last said that it is still there. No resolution from before then clears it. */
  repeated?: Stamp;
  /** When it was last reopened, for whatever reason. */
  reopened?: Stamp;
  /** When it was last put in other words, which may be those of another fault. */
  reworded?: Stamp;
  /** When its fix was last undone. No resolution or approval from before then clears it. */
  undone?: Stamp;
}

export type Refusals = EventData<"ticket.hosts-refused">["refusals"];
export type Fix = EventData<"finding.fix-noted"> & Stamp;
export type Round = EventData<"round.finished">["round"] & Stamp;
export type Verification = EventData<"verification.finished">["verification"] & Stamp;
export type Work = EventData<"work.finished"> & Stamp;
export type Tampering = EventData<"post.tampered"> & Stamp;
export type UnseenCommit = EventData<"commit.held"> & Stamp;
export type FixSlice = EventData<"fix-slice.added"> & Stamp;

export interface ReviewRequest extends EventData<"review.requested">, Stamp {
  isWithdrawn: boolean;
}

export interface NoChange extends EventData<"no-change.found">, Stamp {
  /** Whether planning has been told something new since. */
  isAnswered: boolean;
  /** How many such findings there have been since the last plan, this one included. */
  readonly count: number;
}

export interface Inquiry extends EventData<"inquiry.opened">, Stamp {
  report: EventData<"inquiry.answered">["report"] | null;
  isClosed: boolean;
}

/** One go of the fixer at a `/sw fix`. Its commit holds the whole fix so far, and is on no branch. */
export interface Draft extends EventData<"pull-fix.drafted">, Stamp {
  verification: (EventData<"pull-fix.verified">["verification"] & Stamp) | null;
  review: EventData<"pull-fix.reviewed"> | null;
}

/** A `/sw fix` on a person's pull request. */
export interface PullFix extends EventData<"pull-fix.requested">, Stamp {
  readonly drafts: Draft[];
  patch: EventData<"pull-fix.patched"> | null;
  outcome: EventData<"pull-fix.ended">["outcome"] | null;
}

export type PlanVote = NonNullable<EventData<"plan.reviewed">["votes"]>[number];

export interface PlanVersion {
  readonly plan: Plan;
  readonly patch: string | undefined;
  /** The plan reviewers' objections, or null until they have reported. */
  objections: readonly PlanObjection[] | null;
  votes?: readonly PlanVote[] | undefined;
  /** Whether the review was skipped, for a small change. The list of objections is then empty. */
  isUnread: boolean;
  /** The count of planning's inputs when this version was written. */
  readonly inputs: number;
  /** The changes that writers asked for in this version. */
  readonly returns: EventData<"plan.returned">[];
  /** Whether something has happened since this version was written that calls for another. */
  isOutdated: boolean;
}

/** What a lane's workers have been given beyond the plan. */
export interface LaneRecord {
  /** The paths that workers asked for and got, and where in the ledger they last did. */
  readonly granted: string[];
  lastGrant: number | null;
  /** The files outside the scope that writers named. */
  readonly named: string[];
  /** What a worker asked to know, until a scout has answered. */
  question: string | null;
  readonly research: Research[];
}

export interface SliceRecord extends LaneRecord {
  /** The slice, with any extra scope that it was granted. */
  slice: Slice;
  /** Set if the slice fixes the landing pull request. */
  readonly fix: FixSlice | null;
  readonly isLone: boolean;
  /** The task branch's generation when the slice was added. */
  readonly generation: number;
  /** When the slice's issue or pull request was seen to be closed, or null while it is open. */
  closedAt: number | null;
  dropped: EventData<"slice.dropped"> | null;
}

export interface Dispute extends Stamp {
  readonly lane: string;
  readonly evidence: string;
}

/** One version of a criterion's acceptance test. */
export interface AcceptanceTest extends EventData<"test.written">, Stamp {
  failsOnBase: boolean;
  /** The lanes that it has joined, and where in the ledger it did. */
  readonly lanes: Map<string, number>;
  readonly disputes: Dispute[];
  /** Why a reviewer found for the test, if one has. */
  upheld: string | null;
  withdrawn: EventData<"test.withdrawn"> | null;
  /** Whether a later plan has changed its criterion, or one of that criterion's cases. */
  isOutdated: boolean;
}

export type Research = EventData<"context.supplied">["research"];

export type Offer = EventData<"offer.made">["offer"] &
  Stamp & {
    accepted: (EventData<"offer.accepted"> & Stamp) | null;
    voided: string | null;
    /** The writers who accepted the offer, or asked for a change while it was the newest. */
    readonly answeredBy: string[];
    readonly pointers: EventData<"offer.pointed-out">[];
  };

export interface SeenHead extends EventData<"head.seen">, Stamp {
  readonly isFirst: boolean;
}

export interface ProofAttempt extends EventData<"proof.started">, Stamp {
  run: EventData<"proof.ran">["outcome"] | null;
  control: EventData<"proof.controlled">["outcome"] | null;
  abandoned: EventData<"proof.abandoned"> | null;
}

export interface SheetRequest extends EventData<"sheet.requested">, Stamp {
  verified: EventData<"sheet.verified"> | null;
  audit: EventData<"sheet.audited">["audit"] | null;
  closed: EventData<"sheet.closed">["how"] | null;
}

export interface State {
  seq: number;
  readonly writes: Map<WriteName, WriteRecord>;
  readonly outbox: (EventData<"write.queued"> & Stamp)[];
  readonly posts: EventData<"posts.noted">[];
  /** Ids of the comments, timeline events and signals that have had their effect. */
  readonly seen: Set<string>;
  readonly commanders: Set<string>;
  /** How many of each account's comments have drawn a post since the last run that was not an answer. */
  readonly exchanges: Map<string, number>;
  /** The comments that addressed Slicewise, by their ids, oldest first. */
  readonly inquiries: Map<string, Inquiry>;
  /** Who deleted each comment. */
  readonly deletions: Map<string, string>;
  readonly reruns: (Extract<Signal, { kind: "rerun" }> & Stamp)[];
  /** When each wait that is still going on began. */
  readonly waits: Map<Occasion, number>;
  readonly retries: (EventData<"retry.requested"> & Stamp)[];
  roundBudget: (EventData<"budget.rounds-set"> & Stamp) | null;
  usdBudget: number | null;
  /** The limit on a slice's lines that `/sw size` set. */
  raisedSize: number | null;

  readonly tickets: TicketRecord[];
  /** The hosts that this key last learned, or took over from another. */
  learning: (Learning & Stamp) | null;
  readonly keptReports: Map<JobName, readonly KeptReport[]>;
  readonly findings: Map<string, Finding>;
  readonly resolutions: Map<string, { readonly by: string } & Stamp>;
  readonly commentCommits: Map<string, EventData<"comment.commit-noted">>;
  readonly reviewRequests: ReviewRequest[];
  readonly rounds: Round[];
  readonly pullFixes: PullFix[];
  /** The agents' commits on a person's pull request that no writer has approved or accepted yet, by their ids. */
  readonly unseenCommits: Map<string, UnseenCommit>;

  /** These four are about pull requests that Slicewise is not building. The maps hold the latest for each. */
  readonly heads: Map<number, SeenHead>;
  readonly requiredChecks: EventData<"check.required">[];
  readonly proofs: Map<number, ProofAttempt>;
  readonly sheetRequests: Map<number, SheetRequest>;

  task: (EventData<"task.started"> & Stamp) | null;
  stop: (EventData<"task.stopped"> & Stamp) | null;
  isFinished: boolean;
  issueSeen: (EventData<"task.issue-seen"> & Stamp) | null;
  /** The moments at which the ledger was found to have been restored from a backup. */
  readonly restores: Stamp[];
  status: (EventData<"status.changed"> & Stamp) | null;
  /** The way that code chose for the task, or promoted it to. */
  way: EventData<"way.chosen"> | null;
  isPromoted: boolean;
  /** How often an edit of the issue has replaced the task's request. */
  requestUpdates: number;
  /** What the planner asked to know, until scouts have answered. */
  scoutQuestions: readonly string[] | null;
  research: readonly Research[] | null;
  interview: {
    readonly questions: readonly Question[];
    answer: EventData<"questions.answered"> | null;
  } | null;
  /** The last finding that there is nothing to build, until a plan is drafted. */
  noChange: NoChange | null;
  /** How often planning has been told something new, which restarts a draft in flight. */
  planInputs: number;
  /** Why the adopted plan must be replaced; empty while it holds. */
  replanReasons: string[];
  adoptions: number;
  /** How often the task's branch has been abandoned, because its lone slice was dropped or the base changed. */
  generation: number;
  base: (EventData<"base.chosen"> & Stamp) | null;
  /** How often the base has become another branch. */
  baseMoves: number;
  /** The present name of the base, by each name that it has had. */
  readonly renamedBases: Map<string, string>;
  baseVerification: (EventData<"base.verified">["verification"] & Stamp) | null;
  earlyVerification: EventData<"base.verified-early"> | null;
  /** Every slice that there has ever been, by id. */
  readonly slices: Map<string, SliceRecord>;
  readonly landing: LaneRecord;
  lessons: readonly Lesson[] | null;
  /** How many lessons the task has ever left, since no id is used twice. */
  lessonCount: number;
  /** Whether `lessons` are those of giving up, which go if the task is taken up again. */
  isGivenUp: boolean;
  linksRead: Stamp | null;
  /** The guards that followed the tests which each pull request moved. */
  readonly movedTests: Map<number, EventData<"guarded-tests.moved">["tests"]>;
  readonly subIssueEdits: EventData<"sub-issue.edited">[];
  readonly plans: PlanVersion[];
  adopted: (EventData<"plan.adopted"> & Stamp & { readonly plan: Plan }) | null;
  readonly works: Work[];
  readonly acceptanceTests: AcceptanceTest[];
  /** Why the tester gave no test under the adopted plan, by criterion. */
  readonly forgoneTests: Map<string, string>;
  readonly failedCapsules: EventData<"capsule.left">[];
  readonly verifications: Verification[];
  writeUp: (EventData<"scribe.reported">["report"] & Stamp) | null;
  /** The landing pull requests that others have replaced. */
  readonly formerLandings: number[];
  readonly offers: Offer[];
  readonly tamperings: Map<WriteName, Tampering>;
  readonly requestedFixes: EventData<"uat.fix-requested">[];
  readonly provenFixes: (EventData<"uat.fix-proven"> & Stamp)[];
  readonly deferrals: EventData<"uat.deferred">[];
  readonly queuedByPeople: Map<number, EventData<"queue.noticed"> & Stamp>;
  /** The ledger position at which each pull request was last found to have left the merge queue. */
  readonly leftQueueAt: Map<number, number>;
  /** When each rerun of CI was first asked for, by the name of its write. */
  readonly rerunsRequested: Map<WriteName, number>;
  readonly merges: Map<number, EventData<"pull.merged">>;
}

export const NO_COST: Cost = { inputTokens: 0, outputTokens: 0, usd: 0, isComplete: true, minutes: 0 };

export function receiptOf(state: State, name: WriteName): (Receipt & Stamp) | undefined {
  return state.writes.get(name)?.receipt;
}

export function receiptsUnder(
  { writes }: State,
  family: WriteFamily,
): (Receipt & Stamp & { name: WriteName })[] {
  return [...writes].flatMap(([name, { receipt }]) =>
    isInFamily(name, family) && receipt ? [{ ...receipt, name }] : [],
  );
}

export function laneRecordOf({ slices, landing }: State, lane: string): LaneRecord {
  const record = lane === LANDING ? landing : slices.get(lane);
  if (!record) throw new Error("The ledger refers to a slice that it never recorded.");
  return record;
}

/** The ledger position of the last `/sw retry`, after which failures are counted afresh. */
export function lastRetry(state: State): number {
  return state.retries.at(-1)?.seq ?? 0;
}

/** A branch's name, or its new one if it is the task's base and has been renamed. */
export function presentName({ renamedBases }: State, branch: string): string {
  return renamedBases.get(branch) ?? branch;
}
