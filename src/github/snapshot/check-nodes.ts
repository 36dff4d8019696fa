/** Check runs, suites and commit statuses as GraphQL gives them, and what each of their outcomes means. */

import { z } from "zod";
import type { Check } from "../../core/model/snapshot.ts";
import { timestamp } from "../client/context.ts";

const withId = z.object({ databaseId: z.int().nullable() });

export const suiteNode = withId.extend({
  status: z.string(),
  conclusion: z.string().nullable(),
  createdAt: timestamp,
  updatedAt: timestamp,
  workflowRun: withId
    .extend({ event: z.string(), url: z.string(), workflow: withId.extend({ name: z.string() }) })
    .nullable(),
  /** `shownPart` adds this where GitHub forbids the run, as it may for an organization's required workflow. */
  isRunWithheld: z.boolean().default(false),
});

const checkRunNode = z.object({
  __typename: z.literal("CheckRun"),
  databaseId: z.int(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullable(),
  title: z.string().nullable(),
  summary: z.string().nullable(),
  detailsUrl: z.string().nullable(),
  startedAt: timestamp.nullable(),
  completedAt: timestamp.nullable(),
  isRequired: z.boolean().default(false),
  /** `app` is null if the App is private, and that may go for this App too. */
  checkSuite: suiteNode.extend({ app: withId.nullable() }),
});

const statusNode = z.object({
  __typename: z.literal("StatusContext"),
  context: z.string(),
  state: z.string(),
  description: z.string().nullable(),
  targetUrl: z.string().nullable(),
  createdAt: timestamp,
  isRequired: z.boolean().default(false),
});

export const contextNode = z.discriminatedUnion("__typename", [checkRunNode, statusNode]);

export type SuiteNode = z.infer<typeof suiteNode>;
export type CheckRunNode = z.infer<typeof checkRunNode>;
export type StatusNode = z.infer<typeof statusNode>;

export type Outcome = Pick<Check, "state" | "cutShort">;

const PENDING: Outcome = { state: "pending", cutShort: null };
const NEEDS_ACTION: Outcome = { state: "action_required", cutShort: null };

/** The conclusions of check runs and suites, and the states of commit statuses. */
const OUTCOMES: ReadonlyMap<string | null, Outcome> = new Map<string, Outcome>([
  ["SUCCESS", { state: "success", cutShort: null }],
  ["NEUTRAL", { state: "neutral", cutShort: null }],
  ["SKIPPED", { state: "neutral", cutShort: null }],
  ["FAILURE", { state: "failure", cutShort: null }],
  ["CANCELLED", { state: "failure", cutShort: "cancelled" }],
  ["TIMED_OUT", { state: "failure", cutShort: "timed-out" }],
  ["STALE", { state: "failure", cutShort: "stale" }],
  ["STARTUP_FAILURE", { state: "failure", cutShort: "unstarted" }],
  ["ERROR", { state: "failure", cutShort: "errored" }],
  ["ACTION_REQUIRED", NEEDS_ACTION],
  ["PENDING", PENDING],
  ["EXPECTED", PENDING],
]);

/** A word that GitHub adds later is never a pass. */
export function outcomeNamed(word: string | null): Outcome {
  return OUTCOMES.get(word) ?? { state: "failure", cutShort: "unknown" };
}

export function outcomeOf({ status, conclusion }: Pick<SuiteNode, "status" | "conclusion">): Outcome {
  if (status === "COMPLETED") return outcomeNamed(conclusion);
  // A job that is waiting is held by its environment's rules, such as a required reviewer.
  return status === "WAITING" ? NEEDS_ACTION : PENDING;
}
