import { z } from "zod";
import { PURPOSES } from "./names.ts";
import * as stored from "./shapes.ts";

/** Everything that a ledger can hold. Stored ledgers must always open: add, but never rename or remove. */

function event<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const { string, int, boolean, array, object } = z;

/** What GitHub answered to a write. Which fields it has depends on the write. */
const receipt = object({
  /** The database id of a comment, review, issue or run. */
  id: string().optional(),
  number: int().optional(),
  url: string().optional(),
  /** The commit that a commit, sync or merge made. */
  sha: string().optional(),
  /** When GitHub created it, by GitHub's clock. */
  createdAt: z.number().optional(),
  /** The kinds of secret for which push protection refused a ticket, until it was redacted. */
  secrets: array(string()).optional(),
});

/** Where to look for a non-idempotent write whose reply was lost. */
const place = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment"), issue: int() }),
  object({ kind: z.literal("reply"), pull: int() }),
  object({ kind: z.literal("review"), pull: int() }),
  object({ kind: z.literal("issue") }),
  object({ kind: z.literal("pull"), head: string() }),
  object({ kind: z.literal("dispatch"), ticket: object({ id: string() }) }),
  object({ kind: z.literal("merge"), pull: int(), sha: string() }),
]);

export type WriteLocation = z.infer<typeof place>;

/** Strips a write down to the fields that are needed to look for it. */
export function locationOf(write: WriteLocation): WriteLocation {
  return place.parse(write);
}

const queuedWrite = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment"), issue: int(), body: string() }),
  object({ kind: z.literal("react"), commentId: string() }),
]);

/** A signal is news that only a webhook can bring, because it leaves nothing on GitHub to read. */
export const signalSchema = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment-deleted"), id: string(), commentId: string(), by: string() }),
  object({ kind: z.literal("rerun"), id: string(), sha: string(), check: string().nullable() }),
]);

const writeEvents = [
  event("write.queued", { name: stored.writeName, write: queuedWrite }),
  event("write.intended", { name: stored.writeName, marker: string(), place: place.optional() }),
  event("write.missed", { name: stored.writeName }),
  event("write.done", { name: stored.writeName, receipt }),
  event("write.refused", {
    name: stored.writeName,
    status: int(),
    message: string(),
    /** This is set if push protection refused the write, to the kinds of secret that it named. */
    secrets: array(string()).optional(),
  }),
  /** What bears on a refused write is now as this digest says, so the write is worth another try. */
  event("write.circumstances-seen", { name: stored.writeName, digest: string() }),
  /**
   * The new prints of text that is about to be posted. `after` is the time of the newest comment that a person
   * had made by then, which cannot be an echo of it.
   */
  event("posts.noted", { prints: string(), after: z.number() }),
  event("signal.seen", { signal: signalSchema }),
] as const;

const steeringEvents = [
  event("comment.handled", { commentId: string(), by: string(), commands: array(string()) }),
  /** Marks something that must take effect only once, such as a label event, as dealt with. */
  event("item.seen", { id: string() }),
  event("wait.started", { occasion: stored.occasion }),
  event("wait.ended", { occasion: stored.occasion }),
  event("retry.requested", { by: string(), text: string() }),
  event("budget.rounds-set", { by: string(), rounds: z.union([int(), z.literal("unlimited")]) }),
  event("budget.usd-set", { by: string(), usd: z.number() }),
] as const;

const cost = object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** The dollars that agents reported. `isComplete` is false if any did not know its cost. */
  usd: z.number(),
  isComplete: boolean(),
  /** What the limits count in place of the unknown part. It is never shown as a cost. */
  assumedUsd: z.number().optional(),
  minutes: z.number(),
});

const runEvents = [
  event("ticket.issued", {
    id: string(),
    job: stored.jobName,
    activity: string(),
    head: string(),
    tier: stored.tier.nullable(),
    capUsd: z.number(),
    /** The run's time limit. Where it is absent, the limit is 30 minutes. */
    minutes: z.number().optional(),
    /** Set if the config let verification use Docker when the ticket was issued. */
    hasDocker: boolean().optional(),
    /** A digest of the settings that the result depends on, for the jobs that have one. */
    basis: string().optional(),
    /** The findings that the run's agents must answer or judge. */
    findings: array(string()),
  }),
  /** The ticket's changes are to be committed on this newer commit, which differs in none of their paths. */
  event("ticket.rebased", { id: string(), onto: string() }),
  event("ticket.settled", {
    id: string(),
    /**
     * `doubted` means that the agent said it could not do the work. `dropped` means that nobody wants the
     * result.
     */
    outcome: z.enum(["done", "failed", "doubted", "outage", "dropped"]),
    reason: string(),
    /** The cause of an outage that a quick retry cannot fix. */
    obstacle: z.enum(["setup", "usage-limit"]).optional(),
    resumeAt: z.number().optional(),
    /** The time limit, if the run ended by reaching it. */
    outOfMinutes: z.number().optional(),
    /** The files that were left out of the commit, and that `reason` tells the next agent about. */
    leftOut: array(string()).optional(),
    url: string().nullable(),
    cost,
  }),
] as const;

export const newFinding = object({
  id: string(),
  pull: int(),
  severity: stored.severity,
  /** A `slicewise` finding is a system blocker: a lasting reason to fail closed, such as an unread diff. */
  source: z.enum(["reviewer", "writer", "bot", "slicewise"]),
  author: string(),
  title: string(),
  detail: string(),
  path: string().nullable(),
  line: int().nullable(),
  url: string().nullable(),
  threadId: string().nullable(),
  /** The comment that the finding was read from, and the review that holds that comment. */
  comment: object({
    id: string(),
    reviewId: string().nullable(),
    createdAt: z.number(),
    requestsChanges: boolean(),
  }).nullable(),
  /** The cause of a system blocker. The finding clears when its cause goes away. */
  cause: string().nullable(),
});

const clearance = object({
  how: z.enum([
    "fixed",
    "dispute-accepted",
    "resolved",
    "approved",
    "withdrawn",
    "dismissed",
    "duplicate",
    "waived",
    "lapsed",
  ]),
  by: string(),
  reason: string(),
});

const answer = object({ outcome: z.enum(["fixed", "disputed"]), explanation: string(), commit: string() });

const findingEvents = [
  event("finding.raised", { finding: newFinding }),
  event("finding.reworded", { id: string(), title: string(), detail: string() }),
  event("finding.threaded", { id: string(), threadId: string(), url: string() }),
  event("finding.linked", { id: string(), url: string() }),
  event("finding.answered", { id: string(), answer }),
  event("finding.upheld", { id: string(), reason: string() }),
  event("finding.cleared", { id: string(), clearance }),
  event("finding.reopened", { id: string() }),
  event("thread.resolved", { threadId: string(), by: string() }),
  event("thread.reopened", { threadId: string() }),
] as const;

const round = object({
  pull: int(),
  kind: z.enum(["review", "audit"]),
  head: string(),
  /** A digest of the diff's paths, modes and blob ids. */
  fingerprint: string(),
  /** The files that the round read, each with its blob id, so that the next round knows what is new. */
  files: array(z.tuple([string(), string()])),
  /** The paths that were left out as generated. */
  skipped: array(string()).optional(),
  /** How many review requests and answers came before the round. A further one calls for another round. */
  epoch: int(),
  raised: array(string()),
  /** The findings in `raised` that sit on a line of the diff. */
  anchored: array(string()),
  judged: array(string()),
  opinions: array(
    object({ name: string(), summary: string(), strengths: array(string()), deviations: array(string()) }),
  ),
  evidence: array(stored.evidence),
  /** What the reviewers made of the builders' concerns. One that none of them judged is not listed. */
  concerns: array(object({ text: string(), stands: boolean(), reason: string() })).optional(),
});

const reviewEvents = [
  event("review.requested", { pull: int(), head: string(), by: string() }),
  event("review.withdrawn", { pull: int() }),
  event("round.finished", { round }),
] as const;

const verification = object({
  pull: int(),
  head: string(),
  passed: boolean(),
  /** Why the verification failed, in one line, or why no test had to fail first. */
  note: string(),
  commands: array(stored.commandRun),
  url: string(),
  /** The time limit, if running out of time was the only failure. */
  outOfMinutes: z.number().optional(),
  hadDocker: boolean().optional(),
  /** A digest of the settings, workflow and Action that it ran under. Older ledgers lack this. */
  basis: string().optional(),
});

const offer = object({
  /** The offer's name, which is also the name of the write that posts it. */
  name: stored.writeName,
  /** The pull request whose content is on offer; null for a plan. */
  pull: int().nullable(),
  /** The plan's version, or the diff's fingerprint. */
  content: string(),
  head: string().nullable(),
});

/** Something that only a person can do. */
const wait = object({
  headline: string(),
  occasion: stored.occasion,
  /** The lane that waits, or null if the whole task does. */
  lane: string().nullable(),
  /** Who must act, if not the labeller. */
  logins: array(string()),
  /** The URL of the plan, sheet or questions that await an answer. Any other wait gets a comment of its own. */
  askedAt: string().nullable(),
});

const taskEvents = [
  event("task.started", {
    by: string(),
    label: string(),
    title: string(),
    body: string(),
    /** The label event, in the issue's timeline. */
    eventId: string(),
  }),
  event("task.stopped", { by: string(), byWriter: boolean(), how: z.enum(["command", "label", "closed"]) }),
  event("task.resumed", { by: string() }),
  event("task.finished", {}),
  /** GitHub shows these markers of ours and the ledger lacks them, so the ledger is an old copy. */
  event("restore.noticed", { markers: array(string()) }),
  event("status.changed", {
    headline: string(),
    phase: stored.phase.optional(),
    waits: array(wait).optional(),
  }),
  /** A light task turned out to need a full one. */
  event("task.promoted", {}),
  /** A writer made the issue's edited text the task's request. */
  event("request.updated", { by: string(), title: string(), body: string() }),
  event("scouts.reported", { research: array(stored.research) }),
  event("questions.asked", { questions: array(stored.question) }),
  /** An empty `text` takes the recommended options. */
  event("questions.answered", {
    by: string(),
    text: string(),
    depth: z.enum(["quick", "standard", "deep"]).nullable(),
  }),
  event("replan.requested", { reason: string() }),
  event("base.chosen", {
    /** The chosen branch, or null to go back to the default branch. */
    branch: string().nullable(),
    /** The writer who chose the branch, or null if the config did. */
    by: string().nullable(),
    /** Whether the base is now a different branch, so that research and verification must be redone. */
    isMove: boolean(),
  }),
  event("base.renamed", { from: string(), to: string() }),
  event("base.verified", { verification: verification.omit({ pull: true }) }),
  event("closing.noticed", { slice: string(), isClosed: boolean() }),
  /** `by` is null if a new plan left the slice out. A slice `wasLost` if it merged and then left the branch. */
  event("slice.dropped", { slice: string(), by: string().nullable(), wasLost: boolean().optional() }),
  /** The landing pull request is closed and cannot be reopened, so another takes its place. */
  event("landing.replaced", { pull: int() }),
  event("scope.granted", { slice: string(), paths: array(string()) }),
  event("context.requested", { slice: string(), question: string() }),
  event("context.supplied", { slice: string(), research: stored.research }),
  event("plan.drafted", { plan: stored.plan }),
  event("plan.reviewed", { objections: array(stored.planObjection) }),
  event("plan.returned", { by: string(), text: string() }),
  event("plan.adopted", {
    /** Who accepted the plan, or null where the task's mode needs no acceptance. */
    by: string().nullable(),
    landing: z.enum(["task-branch", "trunk"]),
    /** The task's base, which need not be the default branch. */
    defaultBranch: string(),
    /** Whether the plan has a single slice, which is built directly on the task's branch. */
    isLone: boolean(),
  }),
  event("fix-slice.added", {
    slice: stored.slice,
    /** The landing pull request that the slice fixes. */
    pull: int(),
    /** The findings to fix. The list is empty if the slice fixes a failed verification. */
    findings: array(string()),
  }),
  /**
   * A capsule is an agent's note for the next one. This is a failed attempt's; a finished one's is in its
   * report.
   */
  event("capsule.left", { slice: string(), text: string() }),
  event("work.finished", {
    slice: string(),
    purpose: z.enum(PURPOSES),
    hasChanges: boolean(),
    commit: string(),
    report: stored.workReport,
    /** The files that the agent wrote and that the commit does not hold as written. */
    leftOut: array(stored.leftOut).optional(),
    findings: array(string()),
  }),
  event("verification.finished", { verification }),
  event("scribe.reported", { report: stored.writeUp }),
  event("offer.made", { offer }),
  event("offer.accepted", { name: stored.writeName, by: string(), url: string() }),
  event("offer.voided", { name: stored.writeName, reason: string() }),
  /** A posted plan, sheet or set of questions no longer shows what was written. Only an edit names who did it. */
  event("post.tampered", {
    name: stored.writeName,
    how: z.enum(["edited", "deleted", "hidden"]),
    by: string().nullable(),
  }),
  event("uat.fix-requested", { pull: int(), by: string(), text: string(), findingId: string() }),
  /** Tests that answer these `/uat fix` findings failed on the code that was shown, and passed on `head`. */
  event("uat.fix-proven", { findings: array(string()), head: string(), failure: array(stored.commandRun) }),
  event("uat.deferred", { by: string(), text: string(), url: string() }),
  event("pull.merged", {
    pull: int(),
    head: string(),
    commit: string().nullable(),
    by: string(),
    /** The gate's title, if a person merged before it was green. */
    openGate: string().nullable(),
  }),
] as const;

export const lessonSchema = object({
  /** The number of the task that taught the lesson and a count, such as `L12-1`. */
  id: string(),
  text: string(),
  /** The files and directories that the lesson is about. An empty list means the whole repository. */
  paths: array(string()),
});

/**
 * Lessons belong to the repository, so the store also keeps them outside the ledger that holds these events.
 */
const memoryEvents = [
  event("lessons.learned", { lessons: array(lessonSchema) }),
  event("lessons.forgotten", { by: string(), ids: array(string()) }),
] as const;

export const eventSchema = z.discriminatedUnion("type", [
  ...writeEvents,
  ...steeringEvents,
  ...runEvents,
  ...findingEvents,
  ...reviewEvents,
  ...taskEvents,
  ...memoryEvents,
]);

export type LedgerEvent = z.infer<typeof eventSchema>;

/** An event's own fields. */
export type EventData<Type extends LedgerEvent["type"]> = Omit<Extract<LedgerEvent, { type: Type }>, "type">;

export interface Entry {
  /** The entry's position in the ledger, counted from 1 with no gaps. */
  readonly seq: number;
  readonly at: number;
  readonly event: LedgerEvent;
}

export type Receipt = z.infer<typeof receipt>;
export type Signal = z.infer<typeof signalSchema>;
export type Cost = z.infer<typeof cost>;
export type NewFinding = z.infer<typeof newFinding>;
export type Clearance = z.infer<typeof clearance>;
export type Lesson = z.infer<typeof lessonSchema>;
