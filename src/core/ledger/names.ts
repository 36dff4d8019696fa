/**
 * Every name that a ledger stores, and the functions that parse them. A write, a job or a question happens
 * once for its name, so a task in flight would repeat whatever was renamed. Add names here, and never change
 * one.
 */

declare const brand: unique symbol;

/** A branded string that only this file can make, so that a name spelled out anywhere else does not compile. */
type Name<Kind extends string> = string & { readonly [brand]: Kind };

export type WriteName = Name<"write">;
export type JobName = Name<"job">;
/** A reason to ask a person. Each gets one comment. */
export type Occasion = Name<"occasion">;

type Part = string | number | null | undefined;

function joined<Result extends string>(parts: readonly Part[]): Result {
  return parts.map(String).join("/") as Result;
}

const write = (...parts: Part[]): WriteName => joined(parts);
const job = (...parts: Part[]): JobName => joined(parts);
const asked = (...parts: Part[]): Occasion => joined(parts);

export const writeName = {
  // Runs.
  dispatch: (ticket: string) => write("dispatch", ticket),
  cancel: (ticket: string) => write("cancel", ticket),
  commit: (ticket: string) => write("commit", ticket),
  push: (ticket: string) => write("push", ticket),
  commitRebased: (ticket: string, onto: string) => write("commit", ticket, onto),
  pushRebased: (ticket: string, onto: string) => write("push", ticket, onto),

  // Acceptance tests.
  keepTests: (commit: string) => write("keep-tests", commit),
  dropTests: (commit: string) => write("drop-tests", commit),
  commitTests: (parent: string, files: string) => write("commit", "tests", parent, files),
  pushTests: (commit: string, retry: number) => write("push", "tests", commit, retry),
  testRuling: (test: number) => write("ruling", test),

  // Branches, issues and pull requests.
  taskBranch: (generation: number) => write("task-branch", generation),
  cutBranch: (lane: string, start: string) => write("cut", lane, start),
  abandon: (generation: number) => write("abandon", generation),
  deleteBranch: (branch: string) => write("delete", branch),
  subIssue: (slice: string) => write("issue", slice),
  blockedBy: (slice: string, blocker: string) => write("blocked-by", slice, blocker),
  followUp: write("follow-up"),
  followUpItem: (index: number) => write("follow-up", "item", index),
  slicePull: (slice: string) => write("pull", slice),
  taskPull: (generation: number) => write("pull", "task", generation),
  landingAgain: (former: number) => write("pull", "landing", former),
  ready: (pull: number) => write("ready", pull),
  /** The name holds the failed checks that the new title answers, since they show until they have run again. */
  retitle: (pull: number, failures: readonly CheckAttempt[]) =>
    write("retitle", pull, ...failures.map(attemptName)),
  restyleTitle: (pull: number) => write("restyle", pull),
  close: (number: number) => write("close", number),
  sync: (pull: number, head: string, base: string) => write("sync", pull, head, base),
  syncAgain: (pull: number, head: string, base: string, retry: number) =>
    write("sync", pull, head, base, retry),
  syncTaskBranch: (head: string, base: string) => write("sync", "task", head, base),
  merge: (pull: number, head: string) => write("merge", pull, head),
  enqueue: (pull: number, head: string, since: number) => write("enqueue", pull, head, since),
  leaveQueue: (enqueued: WriteName) => write("leave", enqueued),
  undoQueuing: (pull: number, noticed: number) => write("leave", "enqueue", pull, "person", noticed),
  /** The name holds the jobs that had failed, which GitHub no longer shows once the rerun has begun. */
  rerun: (head: string, run: number, { newestJob, checks }: Rerun) =>
    write("rerun", head, run, newestJob, ...checks.map(encodeURIComponent)),

  // Reviews.
  round: (seq: number) => write("round", seq),
  roundAsComment: (seq: number) => write("round", seq, "comment"),
  answer: (finding: string, index: number) => write("answer", finding, index),
  resolveThread: (thread: string) => write("resolve", thread),
  reviewFailed: (request: number) => write("review-failed", request),
  botMissing: (finding: string) => write("bot-missing", finding),

  // Fixes on people's pull requests, each named by the ledger position of its command.
  keepDraft: (fix: number, commit: string) => write("keep-draft", fix, commit),
  dropDraft: (fix: number, commit: string) => write("drop-draft", fix, commit),
  pushFix: (fix: number) => write("push-fix", fix),
  fixReport: (fix: number) => write("fix-report", fix),
  fixAnswer: (fix: number, thread: string) => write("fix-answer", fix, thread),

  // Comments and reactions.
  status: (count: number) => write("status", count),
  /** The name holds the last retry, so that a person is asked again if a retry meets the same trouble. */
  ask: (reason: Occasion, lastRetry: number) => write("ask", reason, lastRetry),
  questions: write("questions"),
  questionsAgain: (count: number) => write("questions", count),
  offer: (count: number) => write("offer", count),
  offerVoided: (offer: WriteName) => write("void", offer),
  noSheet: (request: number) => write("no-sheet", request),
  followUpTold: write("follow-up", "told"),
  react: (comment: string) => write("react", comment),
  reply: (comment: string) => write("reply", comment),
  answerTo: (comment: string) => write("answer-to", comment),
  hint: (comment: string) => write("hint", comment),
  outsideThread: (reply: WriteName) => write("outside-thread", reply),
  notStarted: (event: string) => write("not-started", event),
  modeIsFixed: (event: string) => write("mode", event),
  edited: (requestUpdates: number) => write("edited", requestUpdates),
  subIssueEdited: (slice: string, plansAdopted: number) => write("edited", slice, plansAdopted),
  linksEdited: (slice: string, plansAdopted: number) => write("links", slice, plansAdopted),
  promoted: write("promoted"),
  redBase: (baseJob: JobName) => write("red", baseJob),
  tooLarge: (seq: number) => write("too-large", seq),
  noChange: (seq: number) => write("no-change", seq),
  handover: (patch: string) => write("handover", patch),
  overlap: (otherTask: number) => write("overlap", otherTask),
  sliceDetails: (slice: string) => write("details", slice),
  sliceDropped: (slice: string) => write("dropped", slice),
  scopeGranted: (slice: string) => write("granted", slice),
  scopeGrantedAgain: (slice: string, seq: number) => write("granted", slice, seq),
  conflictResolved: (commit: string) => write("resolved", commit),
  flaky: (head: string, check: string) => write("flaky", head, check),
  takenOutOfQueue: (seq: number) => write("unqueued", seq),
  secretRemoved: (kinds: readonly string[]) => write("secret", ...kinds),
  report: write("report"),
  restored: (seq: number) => write("restored", seq),
  keepsFailing: (day: string) => write("distress", day),
} as const;

/** The prefix that a family of write names shares. */
export type WriteFamily = Name<"family">;

const family = (...parts: Part[]): WriteFamily => joined([...parts, ""]);

export const writeFamily = {
  cuts: family("cut"),
  testCommitsOn: (parent: string) => family("commit", "tests", parent),
  merges: family("merge"),
  mergesOf: (pull: number) => family("merge", pull),
  syncs: family("sync"),
  syncsOf: (pull: number) => family("sync", pull),
  syncsFrom: (pull: number, head: string) => family("sync", pull, head),
  enqueues: (pull: number, head: string) => family("enqueue", pull, head),
  leavesOfQueue: (pull: number) => family("leave", "enqueue", pull),
  reruns: (head: string, run: number) => family("rerun", head, run),
  rerunsOn: (head: string) => family("rerun", head),
  retitles: (pull: number) => family("retitle", pull),
} as const;

export function isInFamily(name: WriteName, start: WriteFamily): boolean {
  return name.startsWith(start);
}

/** The first part of a write's name, such as `merge` or `task-branch`. */
export function kindOfWrite(name: WriteName): string {
  return name.split("/")[0] ?? "";
}

export interface Rerun {
  readonly newestJob: number;
  readonly checks: readonly string[];
}

export function rerunIn(name: WriteName): Rerun {
  const [newestJob, ...checks] = name.split("/").slice(3);
  return { newestJob: Number(newestJob), checks: checks.map(decodeURIComponent) };
}

export function runOfRerun(name: WriteName): number {
  return Number(name.split("/")[2]);
}

/**
 * One attempt of a check. A commit status has no id, and some Apps reuse a check run, so the start time
 * counts too.
 */
interface CheckAttempt {
  readonly id: number | null;
  readonly startedAt: number | null;
}

function attemptName({ id, startedAt }: CheckAttempt): string {
  return `${id}@${startedAt}`;
}

export function answersAttempt(retitle: WriteName, failure: CheckAttempt): boolean {
  return retitle.split("/").includes(attemptName(failure));
}

/** The id of the lane that takes a task's slices to its base. */
export const LANDING = "landing";

/** The id under which the tester works, in place of a lane's. */
export const TESTER = "tests";

/** The id under which a fixer works on a person's pull request, in place of a lane's. */
export function pullFixId(fix: number): string {
  return `fix-${fix}`;
}

export const PURPOSES = ["build", "repair", "fix", "resolve"] as const;

export interface WorkJob {
  readonly lane: string;
  readonly purpose: (typeof PURPOSES)[number];
  /** For `resolve`: the base's commit to merge in. */
  readonly mergeFrom?: string | undefined;
}

/** A job's name holds whatever its result depends on: under a new name, the run in flight is cancelled. */
export const jobName = {
  scout: (depth: string, restarts: number) => job("scout", depth, restarts),
  plan: (version: number, inputs: number) => job("plan", version, inputs),
  planReview: (version: number) => job("plan-review", version),
  /** `setUp` is a digest of the config, the workflow and the Action. Older ledgers have `baseAlone`. */
  base: (head: string, setUp: string) => job("base", head, setUp),
  baseAlone: (head: string) => job("base", head),
  /** `request` is the job that waits for the hosts, unless all of a task's jobs share the attempts. */
  learn: (subject: string, request: JobName | null) => job("learn", subject, ...(request ? [request] : [])),
  /** `head` is null until the lane has a branch, so attempts at its first commit are one job. */
  work: ({ lane, purpose, mergeFrom }: WorkJob, head: string | null) =>
    job(lane, purpose, head ?? "new", ...(mergeFrom ? [mergeFrom] : [])),
  context: (slice: string) => job(slice, "context"),
  /** `wanted` is a digest of the criteria, and of how many tests each has had. */
  writeTests: (plansAdopted: number, wanted: string) => job(TESTER, "write", plansAdopted, wanted),
  tryTests: (commit: string) => job(TESTER, "base", commit),
  dispute: (lane: string, test: number) => job(lane, "dispute", test),
  verify: (pull: number, head: string) => job("verify", pull, head),
  proveFix: (pull: number, head: string) => job("verify", pull, head, "fix"),
  round: (kind: "review" | "audit", pull: number, epoch: number, head: string, fingerprint: string) =>
    job(kind, pull, epoch, head, fingerprint),
  fixReview: (review: JobName) => job(review, "fix"),
  verifyDraft: (fix: number, commit: string) => job("verify-draft", fix, commit),
  reviewDraft: (fix: number, draft: number) => job("review-draft", fix, draft),
  patch: (fix: number) => job("patch", fix),
  proof: (pull: number, attempt: number, run: "change" | "control") => job("proof", pull, attempt, run),
  sheet: (pull: number, request: number, run: "verify" | "audit") => job("sheet", pull, request, run),
  inquiry: (seq: number) => job("inquiry", seq),
  writeUp: job("write-up"),
  lessons: job("lessons"),
} as const;

/** Whether a job is a review or an audit of this pull request. */
export function isRoundJob(name: JobName, pull: number): boolean {
  return name.startsWith(`review/${pull}/`) || name.startsWith(`audit/${pull}/`);
}

export function isInquiryJob(name: JobName): boolean {
  return name.startsWith("inquiry/");
}

export function isJobOfFix(name: JobName, fix: number): boolean {
  const [first = "", second] = name.split("/");
  return (
    first === pullFixId(fix) ||
    (["verify-draft", "review-draft", "patch"].includes(first) && second === `${fix}`)
  );
}

export function isLearningJob(name: JobName): boolean {
  return name.startsWith("learn/");
}

export function isBaseJob(name: JobName): boolean {
  return name.startsWith("base/");
}

/** Parses the name of a job in which an agent changes a lane's code. Any other job gives undefined. */
export function workIn(name: JobName): WorkJob | undefined {
  const [lane = "", second, , mergeFrom] = name.split("/");
  const purpose = PURPOSES.find((candidate) => candidate === second);
  return purpose && { lane, purpose, mergeFrom };
}

export function isJobOfLane(name: JobName, lane: string, pull: number | undefined): boolean {
  const [first = "", second] = name.split("/");
  return first === lane || (["verify", "review", "audit"].includes(first) && second === String(pull));
}

export const occasion = {
  // The task as a whole.
  stopped: (seq: number) => asked("stopped", seq),
  restore: (seq: number) => asked("restore", seq),
  invalidConfig: (blob: string | null, problems: string) => asked("config", blob, problems),
  noVerify: (blob: string | null) => asked("verify", blob),
  noWorkflow: asked("workflow"),
  questions: asked("questions"),
  noChange: asked("no-change"),
  plan: asked("plan"),
  sheet: asked("sheet"),
  tampering: (unposted: WriteName) => asked("tampering", unposted),
  tooManyFiles: asked("too-many-files"),
  noBase: (branch: string) => asked("no-base", branch),
  redBase: (baseJob: JobName) => asked(`red-${baseJob}`),
  nothingLeft: (plansAdopted: number) => asked("nothing-left", plansAdopted),
  branchDeleted: (branch: string) => asked("branch", branch),
  slicesLost: (ids: readonly string[]) => asked("lost", ...ids),
  pullNotShown: (pull: number) => asked("lag", `#${pull}`),
  commitNotShown: (pull: number, after: string) =>
    asked("lag", `the commit after ${after.slice(0, 7)} on #${pull}`),
  syncNotShown: (pull: number, head: string) => asked("sync-undone", pull, head),
  /** `what` is a lane's id, `task`, or a word such as `review-` and a pull request's number. */
  moving: (what: string) => asked("moving", what),
  stalled: (what: string, since: number) => asked("stalled", what, since),
  runSlot: asked("run-slot"),
  taskBranchNotShown: asked("lag", "the task's branch"),
  refused: (name: WriteName) => asked("refused", name),
  reviewRefused: asked("refused"),

  // Runs, named by their last ticket, and the limits on runs.
  run: (
    trouble: "failures" | "outages" | "stuck" | "setup" | "time" | "host" | "caps",
    ticket: string | undefined,
  ) => asked(trouble, ticket),
  runLimit: (limit: number) => asked("runs", limit),
  usdLimit: (limit: number) => asked("usd", limit),
  dailyLimit: (key: "dailyRuns" | "dailyUsd", day: string) => asked(key, day),

  // Pull requests.
  atHead: (wait: WaitAtHead, pull: number, head: string) => asked(wait, pull, head),
  checksWantAction: (pull: number, head: string, checks: readonly string[]) =>
    asked("action", pull, head, ...checks.map(encodeURIComponent)),
  jobsNotShown: (run: number) => asked("jobs", run),
  rerunNotStarted: (run: number) => asked("rerun", run),
  botReview: (pull: number, bot: string, change: string) => asked("bot", pull, bot, change),
  sharedHead: (pull: number, other: number) => asked("shared", pull, other),
  wrongBase: (pull: number, base: string) => asked("base", pull, base),
  baseNotShown: (pull: number, base: string) => asked("base-lag", pull, base),
  noMergeMethod: (pull: number) => asked("method", pull),
  slowVerification: (pull: number, seq: number) => asked("slow", pull, seq),
  refusedHost: (pull: number, seq: number) => asked("host", pull, seq),
  neverVerifies: (pull: number, seq: number | undefined) => asked("unverified", pull, seq),
  roundsSpent: (pull: number, used: number) => asked("rounds", pull, used),
  noImprovement: (pull: number, used: number) => asked("no-improvement", pull, used),
  fixSliceClosed: (slice: string) => asked("fix-closed", slice),
  testsNotShown: (commit: string) => asked("tests-undone", commit),
  testDisputed: (dispute: number) => asked("test-disputed", dispute),
  testChanged: (finding: string) => asked("test-changed", finding),
  unseenCommit: (commit: string) => asked("unseen", commit),
  findingsOfPeople: (pull: number, newest: Part) => asked("people", pull, newest),
} as const;

/** The waits about which a person is asked again for each new head commit. */
type WaitAtHead =
  | "absent"
  | "approval"
  | "checks"
  | "closed"
  | "conflict"
  | "draft"
  | "merge"
  | "merge-group"
  | "queue"
  | "rebase"
  | "threads"
  | "title";

/** What `item.seen` holds, besides GitHub's own ids of comments and timeline events. */
export const seenId = {
  review: (review: string) => `review ${review}`,
  reviewAgainst: (review: string, base: string) => `review ${review} against ${base}`,
  /** Stands for a review's id where a bot edits one comment for each commit. */
  commentOn: (comment: string, commit: string) => `${comment} on ${commit}`,
  /** This differs from the review's own id, which marks the review's commands as handled. */
  approval: (review: string) => `approval ${review}`,
  changeRequest: (review: string) => `change request ${review}`,
  duplicate: (comment: string, { severity, title }: Wording) => `duplicate ${comment} ${severity} ${title}`,
  hint: (post: string, login: string) => `hint ${post} ${login}`,
  bodyEdit: (issue: number, digest: string) => `edit ${issue} ${digest}`,
  heldCommit: (commit: string) => `held ${commit}`,
  /** A writer has been told what a `/uat accept` with no sheet would now accept. */
  toldOfHead: (seen: number, login: string) => `told of head ${seen} ${login}`,
  gateRecord: (digest: string) => `record ${digest}`,
  /** A head or a fingerprint whose review was paid for in a part of the ledger that is lost. */
  paidReview: (content: string) => `paid review ${content}`,
  repeatOfFinding: (comment: string, finding: string) => `repeat ${comment} ${finding}`,
  repeatOfWords: (comment: string, { severity, path, title }: Wording) =>
    `repeat ${comment} ${JSON.stringify([severity, path, title])}`,
} as const;

interface Wording {
  readonly severity: string;
  readonly path: string | null;
  readonly title: string;
}

/** `review` means that files went unread, and `failed-review` that a review never finished. */
export type CauseKind =
  | "overflow"
  | "config"
  | "protected"
  | "guarded"
  | "acceptance"
  | "review"
  | "failed-review"
  | "awaited-bot"
  | "ci"
  | "check"
  | "proof"
  | "restore"
  | "retired"
  | "email";

/** Ledgers spell both kinds of review blocker alike, and only the key tells them apart. */
const FAILED_REVIEW = "review:failed-";

/** The stored `cause` of a system blocker. A waiver holds for as long as the cause stays the same. */
export function causeName(kind: CauseKind, key: string): string {
  return `${kind === "failed-review" ? "review" : kind}:${key}`;
}

export function isCauseOfKind(cause: string | null, kind: CauseKind): cause is string {
  if (cause?.startsWith(FAILED_REVIEW)) return kind === "failed-review";
  return cause?.startsWith(`${kind}:`) ?? false;
}

export const causeKey = {
  failingCheck: (head: string, check: string) => `${head} ${check}`,
  lostAt: (seq: number) => `lost-${seq}`,
  unfinishedCheck: (head: string, check: string) => `unfinished ${head} ${check}`,
  actionForCheck: (head: string, check: string) => `action ${head} ${check}`,
  /** Narrows the key of a check to one source, and with `id` to one of that source's checks. */
  fromSource: (key: string, source: string, id: number | null) =>
    `[${source}${id === null ? "" : ` #${id}`}] ${key}`,
  /** The count is in the key, so that a waiver never covers a BLOCKER that an edit adds. */
  unclearEmail: (comment: string, blockers: number) => `${comment} ${blockers}`,
  awaitedBot: (bot: string, change: string) => `${bot} ${change}`,
  guardedTest: (path: string, content: string) => `${JSON.stringify(path)} ${content}`,
  acceptanceTest: (commit: string, criterion: string, trouble: string) => `${commit} ${criterion} ${trouble}`,
  failedReview: (request: number) => `failed-${request}`,
} as const;

/** The id that follows the highest of these, such as `s5`. */
export function sliceIdAfter(ids: readonly string[]): string {
  return `s${Math.max(0, ...ids.map((id) => Number(id.slice(1)))) + 1}`;
}

/** A ticket's id starts with its key's number, so a run's title leads back to the ledger. */
export function ticketId(number: number, count: number, nonce: string): string {
  return `${number}-${count}-${nonce}`;
}

export function numberOfTicket(text: string): number | null {
  const digits = /(?:^|\s)(\d+)-\d+-[a-z0-9]+$/.exec(text)?.[1];
  return digits ? Number(digits) : null;
}
