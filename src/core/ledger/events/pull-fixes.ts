import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";
import { verification } from "./tasks.ts";

const { string, int, boolean, array, object } = z;

/** One thing that a fix may mend, and that its agent answers. */
const point = object({
  /** A finding's own id, or one that holds only within the fix, such as `CI1`. */
  id: string(),
  /** A `remark` is a thread with no finding, a `fault` is on a sheet, and an `objection` is to a draft. */
  kind: z.enum(["finding", "remark", "fault", "check", "request", "objection"]),
  /** If false, the point is mended only where the writer's words ask for it. */
  isRequired: boolean(),
  severity: stored.severity,
  author: string(),
  title: string(),
  /** It is empty for a finding, whose detail the ledger already holds. */
  detail: string(),
  path: string().nullable(),
  line: int().nullable(),
  url: string().nullable(),
  threadId: string().nullable(),
});

const answers = array(
  object({ id: string(), outcome: z.enum(["fixed", "disputed"]), explanation: string() }),
);

/** A `/sw fix` on a person's pull request. They go one at a time, so every later event is about the newest. */
export const pullFixEvents = [
  event("pull-fix.requested", {
    by: string(),
    url: string(),
    /** The writer's own words, as GitHub draws them, and the thread that they are in. */
    text: string(),
    threadId: string().nullable(),
    /** The pull request as it then stood. */
    head: string(),
    base: string(),
    description: object({ title: string(), body: string() }),
    /** Set if no commit may be added, so that the fix is offered as a patch. */
    isPatch: boolean(),
    points: array(point),
    scope: array(string()),
    /** Set if a `/sw retry` goes on from the drafts of the fix before. */
    resumes: boolean(),
  }),
  event("pull-fix.drafted", {
    commit: string(),
    report: stored.workReport,
    answers,
    leftOut: array(stored.leftOut),
  }),
  event("pull-fix.verified", { verification: verification.omit({ pull: true }) }),
  event("pull-fix.reviewed", {
    reviewers: int(),
    verdicts: array(
      object({ id: string(), verdict: z.enum(["fixed", "dispute-accepted", "open"]), reason: string() }),
    ),
    /** All that still stands against the draft. Those that are not required are too slight to hold it. */
    objections: array(point),
  }),
  event("pull-fix.patched", { summary: string(), patch: string().nullable(), answers }),
  event("pull-fix.ended", { outcome: z.enum(["pushed", "answered", "unfinished"]) }),

  /**
   * An agent's commit is about to reach a person's branch, at the command of `by`. It holds the gate from now on.
   * `from` is the pull request that it was made for, if that is another.
   */
  event("commit.held", { commit: string(), by: string(), from: int().optional() }),
  /** `by` is the writer who approved or accepted it, or null if it was seen elsewhere or never reached the branch. */
  event("commit.released", { commit: string(), by: string().nullable() }),
] as const;

export type Point = z.infer<typeof point>;
