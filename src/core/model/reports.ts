import { z } from "zod";
import { MAX_CRITERIA, MAX_LINES, MAX_SLICES, planSchema, questionSchema } from "./plan.ts";
import type { Role } from "./roles.ts";
import { SEVERITIES } from "./severity.ts";

/**
 * What each role must hand back. A field is required, so that silence is never read as "none", unless agents of
 * contract version 1 may not know it. Such a field also takes null, since Codex must give every field.
 */

const title = z.string().trim().min(1).max(200);
const text = z.string().trim().min(1).max(4000);
const notes = z.array(z.string().trim().min(1).max(1000)).max(20);
const vote = z.enum(["ACCEPT", "REVISE"]);

const templateAnswer = z.object({ heading: z.string().max(500), answer: z.string().trim().max(4000) });
const templateAnswers = z
  .array(templateAnswer)
  .max(30)
  .nullish()
  .describe("For the headings of the pull request template, if one is given");

export const scoutReport = z.object({
  answer: z.string().trim().min(1).max(8000),
  places: z.array(z.object({ path: z.string().max(500), line: z.int().nullable(), note: text })).max(40),
  isRequest: z
    .boolean()
    .nullish()
    .describe("When answering a person: whether their comment asks for a change"),
});

const edit = z.object({
  path: z.string().min(1).max(500),
  before: z
    .string()
    .max(20_000)
    .describe("Text that the file holds, exactly; every occurrence is replaced. Empty for a new file"),
  after: z.string().max(20_000),
});
const edits = z.array(edit).max(30).nullish();

const noChangeSchema = z.object({
  kind: z.enum(["already-done", "question", "duplicate", "cannot-reproduce", "needs-person"]),
  reason: text.describe("For the maintainer, with the paths and lines that show it"),
  edits: edits.describe("With needs-person: the change that a person is to apply"),
});
const noChange = noChangeSchema.nullish().describe("Null, unless there is nothing for an agent to build");

function mayBeEmpty<Item extends z.ZodType>(list: z.ZodArray<Item>, most: number): z.ZodArray<Item> {
  return z.array(list.element).max(most);
}

/** A planner that hands back something other than a plan leaves the plan's fields empty. */
const plannerReport = planSchema.extend({
  goal: z.string().trim().max(4000),
  requirements: mayBeEmpty(planSchema.shape.requirements, MAX_LINES),
  approach: z.string().trim().max(4000),
  criteria: mayBeEmpty(planSchema.shape.criteria, MAX_CRITERIA),
  slices: mayBeEmpty(planSchema.shape.slices, MAX_SLICES),
  noChange,
  editsForPerson: edits.describe("Beside a plan: the part of the change that a person is to apply"),
  scoutQuestions: z
    .array(z.string().trim().min(1).max(1000))
    .max(3)
    .nullish()
    .describe("In place of a plan, if scouts may be sent. Usually null"),
  questions: z.array(questionSchema).max(5).describe("Only decisions that are really open; usually none"),
});

export const planObjection = z.object({ severity: z.enum(SEVERITIES), title, problem: text, remedy: text });

const planReviewerReport = z.object({ vote, summary: text, findings: z.array(planObjection).max(20) });

/** What the builder and the fixer both report. */
export const workReport = z.object({
  status: z.enum(["DONE", "DONE_WITH_CONCERNS", "NEEDS_CONTEXT", "BLOCKED"]),
  subject: title.describe("The commit's subject: short and imperative"),
  summary: text.describe("What changed and why; if not done, what is missing or in the way"),
  decisions: notes,
  concerns: notes,
  scopeRequest: z
    .object({ paths: z.array(z.string().min(1).max(500)).min(1).max(20), evidence: text, alternative: text })
    .nullable()
    .describe("With BLOCKED: the paths outside the scope that the work needs. Otherwise null"),
  capsule: text.describe("At most 400 words for whoever works on this next"),
  templateAnswers,
});

const workItems = z
  .array(z.object({ number: z.int(), isDone: z.boolean() }))
  .nullish()
  .describe("One for every item of the slice's checklist, by its place in the list, counted from 1");

const builderReport = workReport.extend({ workItems, noChange });

const writtenTest = z.object({
  criterion: z.string().max(20),
  files: z.array(z.string().min(1).max(500)).min(1).max(50),
  command: z.string().trim().min(1).max(1000).describe("Runs this test alone, from the repository's root"),
});

/** A builder's report, where the builder is the tester. */
export const testerReport = workReport.extend({ tests: z.array(writtenTest).max(MAX_CRITERIA).nullish() });

const answers = z
  .array(
    z.object({
      id: z.string(),
      outcome: z.enum(["fixed", "disputed"]),
      explanation: text,
      cause: z.string().trim().max(1000).nullish().describe("For a BLOCKER that is fixed: its root cause"),
    }),
  )
  .describe("One for every finding given");

const fixerReport = workReport.extend({ answers });

export const testDisputes = z.object({
  disputedTests: z
    .array(z.object({ criterion: z.string().max(20), evidence: text }))
    .max(MAX_CRITERIA)
    .nullish(),
});

/** A fixer's report, on a task that has acceptance tests. */
export const disputingReport = fixerReport.extend(testDisputes.shape);

/** A scout's report, where the scout is to write a patch for code that no agent may run. */
export const patchReport = scoutReport.extend({ edits, answers: answers.nullish() });

export const REVIEW_AXES = ["correctness", "tests", "elegance"] as const;

const reviewFinding = z.object({
  severity: z.enum(SEVERITIES),
  axis: z.enum(REVIEW_AXES).nullish(),
  path: z.string().min(1).max(500).nullable(),
  line: z.int().positive().nullable().describe("In the file as it is at the head commit"),
  title,
  problem: text,
  consequence: text,
  remedy: text,
});

const reviewerReport = z.object({
  vote,
  summary: text,
  strengths: notes,
  deviations: notes.describe("Where the change departs from the plan or the request"),
  findings: z.array(reviewFinding).max(30).describe("New findings only"),
  notes: notes.nullish().describe("Remarks for the maintainer, which hold nothing"),
  judgements: z
    .array(z.object({ id: z.string(), verdict: z.enum(["fixed", "dispute-accepted", "open"]), reason: text }))
    .describe("One for every open finding given"),
  concernVerdicts: z
    .array(z.object({ number: z.int(), stands: z.boolean(), reason: text }))
    .nullish()
    .describe("One for every concern given, by its place in the list, counted from 1"),
});

export const evidenceSchema = z.object({ criterion: z.string(), isProven: z.boolean(), evidence: text });

const auditorReport = reviewerReport.extend({
  evidence: z.array(evidenceSchema).max(99).describe("One for every criterion"),
});

export const scribeReport = z.object({
  summary: text,
  howToTry: text,
  lessons: z
    .array(
      z.object({
        text: z.string().trim().min(1).max(500),
        paths: z.array(z.string().min(1).max(500)).max(10),
      }),
    )
    .max(5)
    .describe("Empty unless setbacks are given"),
});

export const REPORTS = {
  scout: scoutReport,
  planner: plannerReport,
  "plan-reviewer": planReviewerReport,
  builder: builderReport,
  fixer: fixerReport,
  reviewer: reviewerReport,
  auditor: auditorReport,
  scribe: scribeReport,
} as const satisfies Record<Role, z.ZodType>;

export type Report<R extends Role> = z.infer<(typeof REPORTS)[R]>;
export type WrittenTest = z.infer<typeof writtenTest>;
export type Edit = z.infer<typeof edit>;
export type ReviewFinding = z.infer<typeof reviewFinding>;
export type TemplateAnswer = z.infer<typeof templateAnswer>;
export type PlanObjection = z.infer<typeof planObjection>;
