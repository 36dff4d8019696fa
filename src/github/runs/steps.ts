/** Works out from its jobs' steps how far a run with no result came. */

import { parse } from "yaml";
import { z } from "zod";
import type { Breakdown } from "../../core/model/facts.ts";
import { RESULT_ARTIFACT } from "../../ticket/result.ts";
import { WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { type Context, timestamp } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";
import { readBlob, readTree } from "../facts/objects.ts";

/** GitHub refuses a run at once. One that lasted longer had jobs, though the list may not show them yet. */
const REFUSED_WITHIN_MS = 60_000;
const THE_ACTION = /^\.\/\.github\/actions\/slicewise\/?$/;

export const jobSchema = z.object({
  name: z.string(),
  conclusion: z.string().nullable(),
  started_at: timestamp.nullable(),
  completed_at: timestamp.nullable(),
  runner_name: z.string().nullish(),
  steps: z.array(z.object({ name: z.string(), conclusion: z.string().nullable() })).default([]),
});

export type Job = z.infer<typeof jobSchema>;
type Step = Job["steps"][number];

interface EndedRun {
  readonly conclusion: string | null;
  readonly head_sha: string;
  readonly created_at: number;
  readonly updated_at: number;
}

const writtenStep = z.object({
  name: z.coerce.string().optional(),
  uses: z.string().default(""),
  with: z.object({ name: z.unknown().optional() }).nullish(),
});
const workflowSchema = z.object({
  jobs: z.record(z.string(), z.object({ steps: z.array(writtenStep).default([]) })),
});
type WrittenStep = z.infer<typeof writtenStep>;

export async function readBreakdown(
  context: Context,
  run: EndedRun,
  jobs: readonly Job[],
): Promise<Breakdown> {
  const workflow = jobs.some(({ steps }) => steps.length > 0)
    ? await readWorkflow(context, run.head_sha)
    : "";
  return breakdownOf(run, jobs, workflow);
}

/** GitHub gives only a step's name, which is the user's to change, so the workflow's text says which is which. */
export function breakdownOf(run: EndedRun, jobs: readonly Job[], workflow: string): Breakdown {
  const started = jobs.filter(
    ({ conclusion, runner_name, steps }) =>
      conclusion !== "skipped" && (conclusion === "success" || runner_name || steps.length > 0),
  );
  if (started.length === 0) {
    if (jobs.some(({ conclusion }) => conclusion !== "skipped")) return { at: "queue", step: null };
    if (run.conclusion === "cancelled") return { at: "queue", step: null };
    const isRefused = run.conclusion !== "success" && run.updated_at - run.created_at <= REFUSED_WITHIN_MS;
    return { at: isRefused || run.conclusion === "startup_failure" ? "start" : "unknown", step: null };
  }

  const written = stepsIn(workflow);
  const among = (steps: readonly Step[], is: (step: WrittenStep) => boolean): Step[] =>
    steps.filter(({ name }) => written.some((step) => is(step) && isShownAs(step, name)));
  const all = started.flatMap(({ steps }) => steps);
  const step = all.find(hasStopped)?.name ?? null;

  const skippedAction = ({ steps }: Job): boolean => {
    // The first step is GitHub's own. If it fails, as at an action that a policy bars, no other is listed.
    if (steps[0]?.conclusion === "failure") return true;
    const action = among(steps, isAction);
    return action.length > 0 && action.every(({ conclusion }) => conclusion === "skipped");
  };
  if (started.every(skippedAction)) return { at: "set-up", step };

  const upload = among(all, isUpload).find(({ conclusion }) => conclusion === "failure");
  const [action, namesake] = among(all, isAction);
  if (!upload || namesake) return { at: "unknown", step };
  if (action?.conclusion === "failure") return { at: "action-and-upload", step: upload.name };
  return action?.conclusion === "success" ? { at: "upload", step: upload.name } : { at: "unknown", step };
}

function hasStopped({ conclusion }: Step): boolean {
  return conclusion !== "success" && conclusion !== "skipped";
}

function isAction({ uses }: WrittenStep): boolean {
  return THE_ACTION.test(uses);
}

function isUpload(step: WrittenStep): boolean {
  return step.uses.startsWith("actions/upload-artifact@") && step.with?.name === RESULT_ARTIFACT;
}

/** Of a name with expressions, only the start and the end are known. */
function isShownAs({ name, uses }: WrittenStep, shown: string): boolean {
  if (!name) return shown === `Run ${uses}` || shown === `Run /${uses}`;
  if (!name.includes("${{")) return shown === name;
  return (
    shown.startsWith(name.slice(0, name.indexOf("${{"))) &&
    shown.endsWith(name.slice(name.lastIndexOf("}}") + 2))
  );
}

function stepsIn(workflow: string): WrittenStep[] {
  try {
    const { jobs } = workflowSchema.parse(parse(workflow, { logLevel: "error" }));
    return Object.values(jobs).flatMap(({ steps }) => steps);
  } catch {
    // No step is then recognised, so the run is charged in full.
    return [];
  }
}

async function readWorkflow(context: Context, commit: string): Promise<string> {
  const tree = await nullOn([404, 422], readTree(context, commit));
  const file = tree?.entries.get(`.github/workflows/${WORKFLOW_FILE}`);
  return file ? Buffer.from(await readBlob(context, file.sha)).toString() : "";
}
