import { z } from "zod";
import type { JobName, Occasion, WriteName } from "./names.ts";

/**
 * What agents and jobs reported, as a ledger holds it. The schemas that check their output may gain a required
 * field or a tighter limit. These have no limits and gain only optional fields, so every old ledger still opens.
 */

const { string, int, boolean, array, object } = z;
const strings = array(string());

function nameOf<Name extends string>(): z.ZodType<Name> {
  return string() as z.ZodType as z.ZodType<Name>;
}

export const writeName = nameOf<WriteName>();
export const jobName = nameOf<JobName>();
export const occasion = nameOf<Occasion>();

export const tier = z.enum(["small", "medium", "large"]);
export const severity = z.enum(["BLOCKER", "IMPORTANT", "MINOR"]);
export const phase = z.enum(["understand", "plan", "build", "review", "uat", "land", "done"]);
export const exemption = z.enum(["docs", "config", "generated", "refactor", "tests-only"]);

// Slices and criteria are compared as JSON with an agent's, so their keys stay in the agent's order.
export const slice = object({
  id: string(),
  title: string(),
  behaviour: string(),
  entryPoint: string(),
  scope: strings,
  mustNotChange: strings,
  criteria: strings,
  testFiles: strings,
  provingCommand: string().nullable(),
  exemption: exemption.nullable(),
  checklist: strings,
  blockedBy: strings,
  integration: strings,
  issue: int().nullable(),
  tier: tier.nullable(),
});

const criterion = object({
  id: string(),
  given: string(),
  when: string(),
  outcome: string(),
  shouldNot: string(),
  command: string(),
});

const dependency = object({
  kind: z.enum(["package", "install-script"]),
  manifest: string(),
  name: string(),
  source: string().nullable(),
  reason: string(),
});

const validationCase = object({
  id: string(),
  text: string(),
  criterion: string(),
  command: string().nullable(),
  fixture: string().nullable(),
});

export const plan = object({
  title: string().nullish(),
  goal: string(),
  requirements: strings,
  validation: strings,
  cases: array(validationCase).nullish(),
  assumptions: strings,
  approach: string(),
  examples: array(object({ title: string(), before: string(), after: string() })),
  alternatives: array(object({ approach: string(), whyNot: string() })),
  components: array(object({ name: string(), status: z.enum(["existing", "modified", "new"]) })),
  risks: strings,
  dependencies: array(dependency).nullish(),
  changedTests: array(object({ path: string(), reason: string() })).nullish(),
  integrationPoints: array(object({ owner: string(), consumers: strings, contract: string() })).nullish(),
  criteria: array(criterion),
  slices: array(slice),
});

export const question = object({
  question: string(),
  options: array(object({ answer: string(), example: string(), tradeOff: string() })),
});

export const research = object({
  answer: string(),
  places: array(object({ path: string(), line: int().nullable(), note: string() })),
  isRequest: boolean().nullish(),
  question: string(),
});

export const planObjection = object({ severity, title: string(), problem: string(), remedy: string() });

export const planVote = object({ name: string(), vote: z.enum(["ACCEPT", "REVISE"]), summary: string() });

const templateAnswers = array(object({ heading: string(), answer: string() })).nullish();

export const workReport = object({
  status: z.enum(["DONE", "DONE_WITH_CONCERNS", "NEEDS_CONTEXT", "BLOCKED"]),
  subject: string(),
  summary: string(),
  decisions: strings,
  concerns: strings,
  scopeRequest: object({ paths: strings, evidence: string(), alternative: string() }).nullable(),
  capsule: string(),
  templateAnswers,
});

export const leftOut = object({ path: string(), why: string(), rule: string().optional() });

export const evidence = object({ criterion: string(), isProven: boolean(), evidence: string() });

export const writeUp = object({
  summary: string(),
  howToTry: string(),
  templateAnswers,
  lessons: array(object({ text: string(), paths: strings })),
});

/** A changed line, and whether the proof needs it. `text` is a digest of the line, and `place` of its neighbours. */
export const lineOutcome = object({
  text: string(),
  place: string(),
  outcome: z.enum(["needed", "unneeded", "unclear", "no-time"]),
});

export const commandRun = object({
  stage: z.enum(["setup", "verify", "proof-base", "proof-head", "service"]),
  command: string(),
  exitCode: int().nullable(),
  output: string(),
  flaky: boolean(),
  timedOut: boolean().optional(),
  screenshots: strings.optional(),
  /** The workflow run whose artifact holds the screenshots. */
  runId: int().optional(),
  service: string().optional(),
  isOutage: boolean().optional(),
  without: strings.optional(),
  reached: strings.optional(),
});

/** What a restricted network kept from a run. `unproxied` names the commands and roles that ignored its proxy. */
export const refusals = object({
  hosts: array(object({ host: string(), by: string(), why: z.enum(["unlisted", "reader", "address"]) })),
  unproxied: strings,
});

/** The hosts of an open run on a branch. `subject` is a digest of its manifests and the settings. */
export const learning = object({
  branch: string(),
  subject: string(),
  head: string(),
  hosts: strings,
  /** False if the run failed, and so may have stopped short of some hosts. */
  isComplete: boolean(),
  url: string(),
});
