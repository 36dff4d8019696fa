/** A workflow's jobs as they would run on Linux, with local actions and called workflows opened. */

import { posix } from "node:path";
import type { Folder } from "../guess/guess.ts";
import {
  fill,
  fillAll,
  fillValue,
  isKnown,
  isMet,
  type Scope,
  UNKNOWN,
  type Variables,
} from "./expressions.ts";
import { distinctWork, legsOf } from "./matrix.ts";
import { type Services, servicesOfJob } from "./services.ts";
import {
  readAction,
  readCalledWorkflow,
  Unreadable,
  type Workflow,
  type WrittenJob,
  type WrittenStep,
} from "./workflow.ts";

const MAX_DEPTH = 5;
const MAX_LEGS = 256;
const MAX_STEPS = 2000;
/** Ranking this many legs counts as one step, so that the limit also bounds the work on matrices. */
const LEGS_FOR_A_STEP = 8;

export const ON_MAC = "runs only on macOS";

const NOT_LINUX = /windows|\bwin\b/i;
const LINTING =
  /lint|type|mypy|format|fmt|style|standard|clippy|vet|check|analy|stan|psalm|rubocop|flake8|ruff|black|pyright|tsc|spell|prettier|pre-commit/i;
const LOCAL = /^[.$]\//;
const EXPORT = /^([ \t]*)echo +["']?(\w+)=(.*?)["']? *>> *"?\$\{?GITHUB_ENV\}?"? *$/gm;

export interface Source {
  readonly workflow: string;
  readonly job: string;
}

export interface CiStep {
  readonly name: string;
  /** The action's name, in lower case and without its ref. It is empty for a `run`. */
  readonly action: string;
  readonly ref: string;
  readonly with: Variables;
  readonly run: string;
  readonly shell: string;
  readonly directory: string;
  readonly env: Variables;
  /** The names in `env` that the step sets itself. */
  readonly ownNames: readonly string[];
  readonly mayFail: boolean;
  /** Whether the step's `if` needs an output that only a run has, other than which files changed. */
  readonly isUnsure: boolean;
}

export interface CiJob {
  readonly source: Source;
  readonly name: string;
  readonly event: string;
  readonly needs: readonly string[];
  readonly steps: readonly CiStep[];
  readonly services: Services;
  /** Each pair is a service's name, and a clause on what it has lost. */
  readonly serviceGaps: readonly (readonly [string, string])[];
  readonly inContainer: boolean;
  readonly onArm: boolean;
  readonly minutes: number;
  /** Why the job cannot serve as a check, whatever its steps are. */
  readonly unfit: string | null;
}

interface Walk {
  readonly root: Folder;
  readonly depth: number;
  readonly count: { steps: number };
}

/** Each job is read for the first of `events` on which it runs. */
export function jobsOf(
  root: Folder,
  path: string,
  workflow: Workflow,
  events: readonly string[],
  branch: string,
): CiJob[] {
  const scopes = events.map((event) => ({ event, branch, env: {}, inputs: {}, matrix: {} }));
  return openWorkflow({ root, depth: 0, count: { steps: 0 } }, path, workflow, scopes);
}

function openWorkflow(
  walk: Walk,
  path: string,
  workflow: Omit<Workflow, "on">,
  scopes: readonly Scope[],
): CiJob[] {
  return Object.entries(workflow.jobs).flatMap(([id, job]) => {
    const outer = scopes.find((scope) => isMet(job.if, scope));
    if (!outer) return [];
    const base = { ...outer, env: fillAll(workflow.env, outer) };
    const unfitness = (matrix: Scope["matrix"]): string | null => {
      const scope = { ...base, matrix };
      const runner = job.uses ? JSON.stringify(matrix) : fill(JSON.stringify(job["runs-on"] ?? ""), scope);
      if (fill(job["continue-on-error"] ?? "", scope) === "true") return "may fail in CI";
      if (/macos/i.test(runner)) return ON_MAC;
      return NOT_LINUX.test(runner) ? "does not run on Linux" : null;
    };
    const all = legsOf(job.strategy.matrix, base);
    spend(walk, all.length / LEGS_FOR_A_STEP);
    // Linters often run on one leg only.
    const conditions = job.steps
      .filter((step) => step.if?.includes("matrix") && LINTING.test([step.name, step.run, step.uses].join()))
      .slice(0, 10);
    const fit = distinctWork(
      all.slice(0, MAX_LEGS).filter((leg) => unfitness(leg) === null),
      (matrix) => conditions.map((step) => isMet(step.if, { ...base, matrix })).join(),
    );
    const source = { workflow: path, job: id };
    const withDefaults = { ...job, defaults: job.defaults ?? workflow.defaults };
    return (fit.length > 0 ? fit : all.slice(0, 1)).flatMap((matrix) =>
      openJob(walk, source, withDefaults, { ...base, matrix }).map((opened) => ({
        ...opened,
        unfit: unfitness(matrix) ?? opened.unfit,
      })),
    );
  });
}

function openJob(walk: Walk, source: Source, job: WrittenJob, outer: Scope): CiJob[] {
  spend(walk);
  if (job.uses && LOCAL.test(job.uses)) {
    const path = job.uses.slice(2);
    const called = readCalledWorkflow(walk.root, path);
    const scope = { ...outer, inputs: inputsOf(called.on.workflow_call.inputs, job.with, outer) };
    return openWorkflow(deeper(walk), path, called, [scope]);
  }
  const { services, serviceGaps, context } = servicesOfJob(job, outer);
  const scope = { ...outer, job: context, env: { ...outer.env, ...fillAll(job.env, outer) } };
  const steps = job.steps.map((step) => ({ ...job.defaults?.run, ...step }));
  const remote = job.uses && `runs in ${job.uses.split("@")[0]}, another repository's workflow`;
  return [
    {
      source,
      name: fill(job.name ?? "", scope),
      event: scope.event,
      needs: job.needs,
      steps: openSteps(walk, steps, scope, {}),
      services,
      serviceGaps,
      inContainer: Boolean(fillValue(job.container, scope)),
      onArm: /\barm/i.test(fill(JSON.stringify(job["runs-on"] ?? ""), scope)),
      minutes: Number(fill(job["timeout-minutes"] ?? "", scope)) || 0,
      unfit: remote ?? (job.environment ? "deploys, or needs an environment's secrets" : null),
    },
  ];
}

/** `exported` collects what steps write to GITHUB_ENV, which the steps after them see. */
function openSteps(
  walk: Walk,
  steps: readonly WrittenStep[],
  outer: Scope,
  exported: Record<string, string>,
): CiStep[] {
  return steps.flatMap((step): CiStep[] => {
    spend(walk);
    const before = { ...outer, env: { ...outer.env, ...exported } };
    const scope = { ...before, env: { ...before.env, ...fillAll(step.env, before) } };
    if (!isMet(step.if, scope)) return [];

    const folder = posix.normalize(step.uses?.slice(2) ?? "");
    const file = ["action.yml", "action.yaml"]
      .map((name) => posix.join(folder, name))
      .find((path) => walk.root.has(path));
    const local = file && LOCAL.test(step.uses ?? "") ? readAction(walk.root, file) : undefined;
    if (local?.runs.steps) {
      // An action's inputs are always texts.
      const defaults = Object.entries(local.inputs).map(
        ([name, input]) => [name, input.default ?? ""] as const,
      );
      const inputs = fillAll({ ...Object.fromEntries(defaults), ...step.with }, scope);
      const inner = { ...scope, inputs, actionPath: folder };
      return openSteps(deeper(walk), local.runs.steps, inner, exported).map((opened) => ({
        ...opened,
        ownNames: [...opened.ownNames, ...Object.keys(step.env)],
      }));
    }
    const [action = "", ref = ""] = (step.uses ?? "").split("@");
    const run = fill(step.run ?? "", scope).replaceAll("\r\n", "\n");
    Object.assign(exported, exportsOf(run));
    return [
      {
        name: fill(step.name ?? "", scope),
        action: action.toLowerCase(),
        ref,
        with: fillAll(step.with, scope),
        run,
        shell: fill(step.shell ?? "bash", scope),
        directory: step.run ? fill(step["working-directory"] ?? "", scope) : "",
        env: scope.env,
        ownNames: Object.keys(step.env),
        isUnsure: /\.outputs\./.test(step.if ?? "") && !/change|filter|cache/i.test(step.if ?? ""),
        // A step that continues on error still counts if a later step reads its outcome.
        mayFail:
          fill(step["continue-on-error"] ?? "", scope) === "true" &&
          !steps.some((other) => other.if?.includes(`steps.${step.id}.outcome`)),
      },
    ];
  });
}

/** A value is known if it is a literal, and its line is not indented under some condition. */
function exportsOf(run: string): Variables {
  const lines = run.split("\n").filter((line) => line.length < 500);
  return Object.fromEntries(
    [...lines.join("\n").matchAll(EXPORT)].map(([, indent, name = "", written = ""]) => {
      const value = written.replace(/\$\(pwd\)|\$PWD\b/g, "$GITHUB_WORKSPACE").replace(/^["']/, "");
      const isLiteral = !indent && isKnown(value) && !/["'`\\]|\$(?!GITHUB_WORKSPACE|HOME\b)/.test(value);
      return [name, isLiteral ? value : UNKNOWN];
    }),
  );
}

function inputsOf(
  declared: Readonly<Record<string, { default?: unknown }>>,
  given: Readonly<Record<string, unknown>>,
  scope: Scope,
): Record<string, unknown> {
  const defaults = Object.entries(declared).map(([name, input]) => [name, input.default ?? ""] as const);
  return Object.fromEntries(
    [...defaults, ...Object.entries(given)].map(([name, value]) => [
      name,
      fillValue(value, scope) ?? UNKNOWN,
    ]),
  );
}

function deeper(walk: Walk): Walk {
  if (walk.depth === MAX_DEPTH)
    throw new Unreadable(`its actions or workflows call each other more than ${MAX_DEPTH} deep`);
  return { ...walk, depth: walk.depth + 1 };
}

function spend({ count }: Walk, steps = 1): void {
  count.steps += steps;
  if (count.steps > MAX_STEPS) throw new Unreadable(`it comes to more than ${MAX_STEPS} steps`);
}
