import { z } from "zod";
import { TIERS } from "./roles.ts";

export const MAX_SLICES = 30;
export const MAX_CRITERIA = 99;
export const MAX_LINES = 50;

const line = z.string().trim().min(1).max(500);
const paragraph = z.string().trim().min(1).max(4000);
const command = z.string().trim().min(1).max(1000);
const lines = z.array(line).max(MAX_LINES);

const criterionSchema = z.object({
  id: z.string().regex(/^C[1-9]\d?$/, "must be C1, C2 and so on"),
  given: line,
  when: line,
  outcome: line.describe("The Then: what can be observed"),
  shouldNot: line,
  command: command.describe("Exits 0 only if the criterion holds; run from the repository's root"),
});

const caseSchema = z.object({
  id: z.string().regex(/^V[1-9]\d?$/, "must be V1, V2 and so on"),
  text: line.describe("The input, and what must come of it"),
  criterion: line.describe("The id of the criterion that it is a case of"),
  command: command
    .nullable()
    .describe("Runs this case alone; null if its criterion's command checks little else"),
  fixture: line.nullable().describe("For real data that failed: the file in which it is to be committed"),
});

export const sliceSchema = z.object({
  id: z.string().regex(/^s[1-9]\d{0,5}$/, "must be s1, s2 and so on"),
  title: z.string().trim().min(1).max(100),
  behaviour: paragraph,
  entryPoint: line,
  scope: z
    .array(line)
    .min(1)
    .max(200)
    .describe("Files, and directories ending in /, that the slice may write; ro: marks one to read only"),
  mustNotChange: lines,
  criteria: lines.describe("Ids of the criteria that this slice meets"),
  testFiles: lines,
  provingCommand: command.nullable().describe("Fails before the slice and passes after; null if exempt"),
  exemption: z
    .enum(["docs", "config", "generated", "refactor", "tests-only"])
    .nullable()
    .describe("Why no test can fail first; null for any change of behaviour"),
  checklist: lines,
  blockedBy: lines.describe("Ids of the slices that must merge first"),
  integration: lines.describe("Contracts that are not among the plan's integrationPoints; usually empty"),
  issue: z.int().positive().nullable().describe("The existing sub-issue that this slice builds, or null"),
  tier: z
    .enum(TIERS)
    .nullable()
    .describe("The builder's model: null for the usual one, unless the slice is unusually easy or hard"),
});

const dependencySchema = z.object({
  kind: z.enum(["package", "install-script"]),
  manifest: line.describe("The path of the file that will declare it"),
  name: line,
  source: line
    .nullable()
    .describe("Null for the usual registry; else its alias, URL or path, or a script's command"),
  reason: line,
});

const integrationPointSchema = z.object({
  owner: line.describe("The id of the slice that provides it"),
  consumers: lines.describe("The ids of the slices that use it"),
  contract: paragraph.describe("Its names, signatures and errors"),
});

export const planSchema = z.object({
  title: z.string().trim().max(200).nullish().describe("Heads the pull request that lands the whole task"),
  goal: paragraph,
  requirements: lines.min(1),
  validation: lines.describe("Empty if `cases` is given"),
  cases: z
    .array(caseSchema)
    .max(MAX_LINES)
    .nullish()
    .describe("At least one: what must pass, what must fail, real data"),
  assumptions: lines,
  approach: paragraph,
  examples: z
    .array(z.object({ title: line, before: paragraph, after: paragraph }))
    .max(5)
    .describe("Interfaces and behaviour, before and after, as plain text or code"),
  alternatives: z.array(z.object({ approach: line, whyNot: line })).max(5),
  components: z.array(z.object({ name: line, status: z.enum(["existing", "modified", "new"]) })).max(100),
  risks: lines.describe(
    "Irreversible steps, schema changes and breaks of a public interface. An ordinary bug fix has none",
  ),
  dependencies: z
    .array(dependencySchema)
    .max(MAX_LINES)
    .nullish()
    .describe("Each direct dependency and install script that the task will add"),
  changedTests: z
    .array(z.object({ path: line, reason: line }))
    .max(MAX_LINES)
    .nullish()
    .describe("Each existing test file that will have to expect something else"),
  integrationPoints: z
    .array(integrationPointSchema)
    .max(MAX_LINES)
    .nullish()
    .describe("Each interface that one slice provides and others use"),
  criteria: z.array(criterionSchema).min(1).max(MAX_CRITERIA),
  slices: z.array(sliceSchema).min(1).max(MAX_SLICES),
});

export const questionSchema = z.object({
  question: line,
  options: z
    .array(z.object({ answer: line, example: line, tradeOff: line }))
    .min(2)
    .max(4)
    .describe("The first is the recommended one, which the plan assumes"),
});

export type Question = z.infer<typeof questionSchema>;
export type Criterion = z.infer<typeof criterionSchema>;
export type PlannedDependency = z.infer<typeof dependencySchema>;
export type Slice = z.infer<typeof sliceSchema>;
export type Plan = z.infer<typeof planSchema>;
export type Exemption = NonNullable<Slice["exemption"]>;
export type ValidationCase = z.infer<typeof caseSchema>;

/** The ids of a slice's blockers, and of theirs in turn. */
export function predecessors(slice: Slice, slices: readonly Slice[]): Set<string> {
  const found = new Set(slice.blockedBy);
  // A Set's iterator also visits what is added on the way.
  for (const id of found) {
    for (const blocker of slices.find((candidate) => candidate.id === id)?.blockedBy ?? [])
      found.add(blocker);
  }
  return found;
}

/** Whether another agent will write acceptance tests for the slices that are not `merged`. */
export function needsTester({ slices }: Plan, merged: readonly string[], isOn: boolean): boolean {
  return (
    isOn &&
    slices.some(
      ({ id, exemption, criteria }) => !merged.includes(id) && exemption === null && criteria.length > 0,
    )
  );
}
