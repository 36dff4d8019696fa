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
  /** By GitHub's clock. */
  createdAt: z.number().optional(),
});

/** Where a creation will be, if it was made. */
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

/** Keeps only what is needed to look for it. */
export function locationOf(creation: WriteLocation): WriteLocation {
  return place.parse(creation);
}

const queuedWrite = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment"), issue: int(), body: string() }),
  object({ kind: z.literal("react"), commentId: string() }),
]);

/** What only a webhook can tell, because it leaves no trace to read. */
export const signalSchema = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment-deleted"), id: string(), commentId: string(), by: string() }),
  object({ kind: z.literal("rerun"), id: string(), sha: string(), check: string().nullable() }),
]);

const writeEvents = [
  event("write.queued", { name: stored.writeName, write: queuedWrite }),
  event("write.intended", { name: stored.writeName, marker: string(), place: place.optional() }),
  event("write.missed", { name: stored.writeName }),
  event("write.done", { name: stored.writeName, receipt }),
  event("write.refused", { name: stored.writeName, status: int(), message: string() }),
  event("signal.seen", { signal: signalSchema }),
] as const;

const steeringEvents = [
  event("comment.handled", { commentId: string(), by: string(), commands: array(string()) }),
  /** Something that must have its effect only once, such as a label event, has had it. */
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
  /** What agents reported; `isComplete` is false if any did not know. */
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
    /** Its time limit. Absent means 30. */
    minutes: z.number().optional(),
    /** Set if the config let verification use Docker when this was issued. */
    hasDocker: boolean().optional(),
    /** The findings that its agents must answer or judge. */
    findings: array(string()),
  }),
  event("ticket.settled", {
    id: string(),
    /** `doubted`: the agent said that it could not. `dropped`: nobody wants the result any more. */
    outcome: z.enum(["done", "failed", "doubted", "outage", "dropped"]),
    reason: string(),
    /** For an outage that trying again soon cannot mend. */
    obstacle: z.enum(["setup", "usage-limit"]).optional(),
    resumeAt: z.number().optional(),
    /** The time limit, if that is what ended it. */
    outOfMinutes: z.number().optional(),
    /** The paths that `reason` tells the next agent were left out. */
    leftOut: array(string()).optional(),
    url: string().nullable(),
    cost,
  }),
] as const;

const newFinding = object({
  id: string(),
  pull: int(),
  severity: stored.severity,
  /** `slicewise` is a lasting reason to fail closed, such as a diff that went unread. */
  source: z.enum(["reviewer", "writer", "bot", "slicewise"]),
  author: string(),
  title: string(),
  detail: string(),
  path: string().nullable(),
  line: int().nullable(),
  url: string().nullable(),
  threadId: string().nullable(),
  /** The comment that it was read from, and the review that holds that comment. */
  comment: object({
    id: string(),
    reviewId: string().nullable(),
    createdAt: z.number(),
    requestsChanges: boolean(),
  }).nullable(),
  /** For `slicewise` findings: what must go away for this to clear. */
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
  /** Of the diff's paths, modes and blob ids. */
  fingerprint: string(),
  /** The files that it read, each with its blob id, so that the next round knows what is new. */
  files: array(z.tuple([string(), string()])),
  /** How many requests and fixes came before it; another one calls for another round. */
  epoch: int(),
  raised: array(string()),
  /** Those of `raised` that sit on a line of the diff. */
  anchored: array(string()),
  judged: array(string()),
  opinions: array(
    object({ name: string(), summary: string(), strengths: array(string()), deviations: array(string()) }),
  ),
  evidence: array(stored.evidence),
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
  /** Why it failed, in one line; or why no test had to fail first. */
  note: string(),
  commands: array(stored.commandRun),
  url: string(),
  /** The time limit, if nothing else was wrong. */
  outOfMinutes: z.number().optional(),
  hadDocker: boolean().optional(),
});

const offer = object({
  /** Also the name of the write that posts it. */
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
  /** Null if it holds up the whole task. */
  lane: string().nullable(),
  /** Who must act, if not the labeller. */
  logins: array(string()),
  /** The plan, sheet or questions. Any other wait has a comment of its own. */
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
  /** GitHub shows these markers of ours, which the ledger lacks: it is an old copy. */
  event("restore.noticed", { markers: array(string()) }),
  event("status.changed", {
    headline: string(),
    phase: stored.phase.optional(),
    waits: array(wait).optional(),
  }),
  /** A light task turned out to need a full one. */
  event("task.promoted", {}),
  /** A writer took the issue's text as it now stands. */
  event("request.updated", { by: string(), title: string(), body: string() }),
  event("scouts.reported", { research: array(stored.research) }),
  event("questions.asked", { questions: array(stored.question) }),
  /** Empty text takes the recommended options. */
  event("questions.answered", {
    by: string(),
    text: string(),
    depth: z.enum(["quick", "standard", "deep"]).nullable(),
  }),
  event("replan.requested", { reason: string() }),
  event("base.chosen", {
    /** Null goes back to the default branch. */
    branch: string().nullable(),
    /** Null if the config chose it. */
    by: string().nullable(),
    /** It is another branch than before, so what was learned of that one no longer holds. */
    isMove: boolean(),
  }),
  event("base.verified", { verification: verification.omit({ pull: true }) }),
  event("closing.noticed", { slice: string(), isClosed: boolean() }),
  /** `by` is null if a new plan left it out. */
  event("slice.dropped", { slice: string(), by: string().nullable() }),
  event("scope.granted", { slice: string(), paths: array(string()) }),
  event("context.requested", { slice: string(), question: string() }),
  event("context.supplied", { slice: string(), research: stored.research }),
  event("plan.drafted", { plan: stored.plan }),
  event("plan.reviewed", { objections: array(stored.planObjection) }),
  event("plan.returned", { by: string(), text: string() }),
  event("plan.adopted", {
    /** Null where the task's mode needs no acceptance. */
    by: string().nullable(),
    landing: z.enum(["task-branch", "trunk"]),
    /** The task's base, which need not be the default branch. */
    defaultBranch: string(),
    /** Its one slice builds on the task's branch. */
    isLone: boolean(),
  }),
  event("fix-slice.added", {
    slice: stored.slice,
    /** The landing pull request that it mends. */
    pull: int(),
    /** Empty if it is the verification that failed. */
    findings: array(string()),
  }),
  /** From an attempt that came to nothing; a finished one's capsule is in its report. */
  event("capsule.left", { slice: string(), text: string() }),
  event("work.finished", {
    slice: string(),
    purpose: z.enum(PURPOSES),
    hasChanges: boolean(),
    commit: string(),
    report: stored.workReport,
    /** What the agent wrote, and the commit does not hold as written. */
    leftOut: array(stored.leftOut).optional(),
    findings: array(string()),
  }),
  event("verification.finished", { verification }),
  event("scribe.reported", { report: stored.writeUp }),
  event("offer.made", { offer }),
  event("offer.accepted", { name: stored.writeName, by: string(), url: string() }),
  event("offer.voided", { name: stored.writeName, reason: string() }),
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
  /** Such as `L12-1`: the task that taught it, and a count. */
  id: string(),
  text: string(),
  /** Files and directories that it bears on; empty for the whole repository. */
  paths: array(string()),
});

/** These belong to the repository, so the store also keeps them outside the ledger that holds them. */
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
  /** Counted from 1, with no gaps. */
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
