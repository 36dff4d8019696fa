import { z } from "zod";
import { PURPOSES } from "../names.ts";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";

const { string, int, boolean, array, object } = z;

export const verification = object({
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
  refusals: stored.refusals.optional(),
  /** A digest of the settings, workflow and Action that it ran under. Older ledgers lack this. */
  basis: string().optional(),
  /** Absent unless the job took hunks back. */
  lineOutcomes: array(stored.lineOutcome).optional(),
  /** Set if a slice that did not have to fail first changed more than its exemption covers. */
  overreach: object({ slice: string(), exemption: stored.exemption, paths: array(string()) }).optional(),
  /** The criteria's commands that were seen to pass on the base. */
  heldOnBase: array(string()).optional(),
});

const work = object({
  slice: string(),
  purpose: z.enum(PURPOSES),
  hasChanges: boolean(),
  commit: string(),
  report: stored.workReport,
  /** The files that the agent wrote and that the commit does not hold as written. */
  leftOut: array(stored.leftOut).optional(),
  /** Ignored files outside the scope, which `leftOut` omits. */
  byProducts: array(string()).optional(),
  /** The commands that the agent's own job ran on this commit, if all went as required. They verify nothing. */
  trial: array(stored.commandRun).optional(),
  /** The places in the slice's checklist, from 1, of the items that the builder reported as done. */
  doneItems: array(int()).optional(),
  /** The acceptance tests that a fixer holds to be wrong. */
  disputes: array(object({ test: int(), evidence: string() })).optional(),
  findings: array(string()),
});

const offer = object({
  /** The offer's name, which is also the name of the write that posts it. */
  name: stored.writeName,
  /** The pull request whose content is on offer; null for a plan. */
  pull: int().nullable(),
  /** The plan's version, or the diff's fingerprint. */
  content: string(),
  head: string().nullable(),
  /** The branch that a person's pull request was to merge into. */
  base: string().optional(),
  /** Set if a writer accepted a person's pull request with no sheet, so that nothing is posted. */
  hasNoSheet: boolean().optional(),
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

export const taskEvents = [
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
  /** The issue has a new title, has been deleted or moved away, or is back. The request stays as it was. */
  event("task.issue-seen", { title: string(), isGone: boolean() }),
  /** GitHub shows these markers of ours and the ledger lacks them, so the ledger is an old copy. */
  event("restore.noticed", { markers: array(string()) }),
  event("status.changed", {
    headline: string(),
    phase: stored.phase.optional(),
    waits: array(wait).optional(),
  }),
  /** Under `process: auto`, code has weighed the task's first plan. */
  event("way.chosen", { isLight: boolean(), reason: string() }),
  /** A light task turned out to need a full one. Older ledgers lack the reason. */
  event("task.promoted", { reason: string().optional() }),
  /** A writer made the issue's edited text the task's request. */
  event("request.updated", { by: string(), title: string(), body: string() }),
  event("scouts.requested", { questions: array(string()) }),
  event("scouts.reported", { research: array(stored.research) }),
  event("questions.asked", { questions: array(stored.question) }),
  /** An empty `text` takes the recommended options. */
  event("questions.answered", {
    by: string(),
    text: string(),
    depth: z.enum(["quick", "standard", "deep"]).nullable(),
  }),
  /** `by` is set if a writer asked for the new plan. */
  event("replan.requested", { reason: string(), by: string().optional() }),
  event("base.chosen", {
    /** The chosen branch, or null to go back to the default branch. */
    branch: string().nullable(),
    /** The writer who chose the branch, or null if the config did. */
    by: string().nullable(),
    /** Whether the base is now a different branch, so that research and verification must be redone. */
    isMove: boolean(),
  }),
  event("base.renamed", { from: string(), to: string() }),
  /** The verification that building waits for. Older ledgers lack its job. */
  event("base.verified", { verification: verification.omit({ pull: true }), job: stored.jobName.optional() }),
  /** A verification that ended while the task was being planned. It counts if its job is still the one needed. */
  event("base.verified-early", { verification: verification.omit({ pull: true }), job: stored.jobName }),
  event("closing.noticed", { slice: string(), isClosed: boolean() }),
  /** `by` is null if a new plan left the slice out. A slice `wasLost` if it merged and then left the branch. */
  event("slice.dropped", { slice: string(), by: string().nullable(), wasLost: boolean().optional() }),
  /** The landing pull request is closed and cannot be reopened, so another takes its place. */
  event("landing.replaced", { pull: int() }),
  event("scope.granted", { slice: string(), paths: array(string()) }),
  /** A writer named these files, so the lane may write them. */
  event("scope.named", { slice: string(), paths: array(string()) }),
  event("context.requested", { slice: string(), question: string() }),
  event("context.supplied", { slice: string(), research: stored.research }),
  event("no-change.found", {
    by: z.enum(["planner", "builder"]),
    /** Null if a builder changed nothing, and named no kind. */
    kind: z.enum(["already-done", "question", "duplicate", "cannot-reproduce", "needs-person"]).nullable(),
    reason: string(),
    /** A unified diff for a person to apply. */
    patch: string().nullable(),
    /** When the agent's run was asked for. It may not have seen a later comment. */
    since: z.number(),
  }),
  event("no-change.answered", { by: string() }),
  /** `patch` is the part of the change that a person is to apply. */
  event("plan.drafted", { plan: stored.plan, patch: string().optional() }),
  /** Older ledgers lack the votes. */
  event("plan.reviewed", {
    objections: array(stored.planObjection),
    votes: array(stored.planVote).optional(),
  }),
  /** The latest draft differs so little from a reviewed one that no reviewer reads it. */
  event("plan.review-skipped", {}),
  event("plan.returned", { by: string(), text: string() }),
  event("plan.adopted", {
    /** Who accepted the plan, or null where the task's mode needs no acceptance. */
    by: string().nullable(),
    landing: z.enum(["task-branch", "trunk"]),
    /** The task's base, which need not be the default branch. */
    defaultBranch: string(),
    /** Whether the plan has a single slice, which is built directly on the task's branch. */
    isLone: boolean(),
    /** Older ledgers lack this, so that an upgrade answers no edit that is long past. */
    watchesSubIssues: boolean().optional(),
    /** Set if the plan's criteria are to get acceptance tests. */
    hasTester: boolean().optional(),
  }),
  /** A writer changed a slice's sub-issue. `text` is that part as they left it, without what GitHub does not draw. */
  event("sub-issue.edited", {
    slice: string(),
    by: string(),
    part: z.enum(["title", "body"]),
    text: string(),
  }),
  /** The blocked-by links of the unfinished slices have been compared with the plan. */
  event("links.read", {}),
  event("fix-slice.added", {
    slice: stored.slice,
    /** The landing pull request that the slice fixes. */
    pull: int(),
    /** The findings to fix. The list is empty if the slice fixes a failed verification. */
    findings: array(string()),
    /** The run whose commit was too large for the landing pull request, and becomes the slice's first. */
    ticket: string().optional(),
  }),
  /**
   * A capsule is an agent's note for the next one. This is a failed attempt's; a finished one's is in its
   * report.
   */
  event("capsule.left", { slice: string(), text: string() }),
  event("work.finished", work.shape),
  /** A run's commit is kept off its branch while the task is planned again. */
  event("work.held", {
    ticket: string(),
    work,
    answers: array(
      object({
        id: string(),
        outcome: z.enum(["fixed", "disputed"]),
        explanation: string(),
        cause: string().nullish(),
      }),
    ),
  }),
  event("verification.finished", { verification }),
  event("scribe.reported", { report: stored.writeUp }),
  event("offer.made", { offer }),
  event("offer.accepted", { name: stored.writeName, by: string(), url: string() }),
  /** The comment `reply` gives this writer a link to the offer. */
  event("offer.pointed-out", { name: stored.writeName, to: string(), reply: stored.writeName }),
  /** The base was merged in and left the accepted lines as they were, so the acceptance holds for this content. */
  event("offer.carried", { name: stored.writeName, content: string() }),
  event("offer.voided", { name: stored.writeName, reason: string() }),
  /** A posted plan, sheet or set of questions no longer shows what was written. Only an edit names who did it. */
  event("post.tampered", {
    name: stored.writeName,
    how: z.enum(["edited", "deleted", "hidden"]),
    by: string().nullable(),
  }),
  event("uat.fix-requested", { pull: int(), by: string(), text: string(), findingId: string() }),
  /** Tests that answer these requests or BLOCKERs failed on the code from before the fix, and passed on `head`. */
  event("uat.fix-proven", {
    findings: array(string()),
    head: string(),
    failure: array(stored.commandRun),
    lineOutcomes: verification.shape.lineOutcomes,
  }),
  event("uat.deferred", { by: string(), text: string(), url: string() }),
  /** A person has put the pull request in the merge queue, despite the `overridden` findings. */
  event("queue.noticed", { pull: int(), wasGreen: boolean(), overridden: array(string()) }),
  /** The pull request is out of the merge queue, whoever put it there. */
  event("queue.left", { pull: int() }),
  /** This is recorded before the write, since a rerun may withdraw the failure though its reply is lost. */
  event("rerun.requested", { name: stored.writeName }),
  /** A merged pull request, of a task or a person, moved guarded tests. These are their guards at the new paths. */
  event("guarded-tests.moved", {
    pull: int(),
    tests: array(
      object({
        path: string(),
        task: int(),
        criterion: string(),
        outcome: string(),
        command: string(),
        acceptedBy: string(),
      }),
    ),
  }),
  event("pull.merged", {
    pull: int(),
    head: string(),
    commit: string().nullable(),
    by: string(),
    /** The gate's title, if a person merged before it was green. */
    openGate: string().nullable(),
  }),
] as const;
