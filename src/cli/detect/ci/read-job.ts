/** One job of CI, as the commands, steps and settings that would repeat it. */

import { posix } from "node:path";
import type { Checkout } from "../../../ticket/ticket.ts";
import type { Folder } from "../guess/guess.ts";
import { asCommand } from "./actions.ts";
import { withoutRewriting } from "./adapt.ts";
import { type Cache, cacheOf } from "./caches.ts";
import type { CiJob, CiStep } from "./jobs.ts";
import { judgedAs } from "./judge.ts";
import { isCheck, OBSTACLES } from "./programs.ts";
import { type CiCommand, leaveOut, type Reading, readRun } from "./read-run.ts";
import { isOldGolangci, toolchainSteps } from "./toolchains.ts";

/** A checkout of this many commits wants more than a workspace's recent history. */
const DEEP = 50;

export const NO_CHECK = "seems to prepare or report, and no check follows it";
export const UNKNOWN_ACTION = "is an action that Slicewise does not know";

export interface JobPlan extends Omit<Reading, "carried"> {
  readonly job: CiJob;
  /** Whether the job checks the repository out. A job that does not can only label, comment or report. */
  readonly readsCode: boolean;
  /** Whether the job works in a folder that the repository does not have. */
  readonly generates: boolean;
  /** Each cache is listed under the name of the step that it belongs to. */
  readonly caches: ReadonlyMap<string, Cache>;
  /** Why none of the job's commands can be used. */
  readonly unfit: string | null;
}

export function readJob(job: CiJob, root: Folder, branch: string): JobPlan {
  const reading: Reading = {
    commands: [],
    steps: [],
    services: { ...job.services },
    checkout: {},
    packages: [],
    leftOut: [],
    carried: [],
  };
  const caches = new Map<string, Cache>();
  let { unfit } = job;
  let home: string | undefined;
  let hasArtifact = false;
  const judgesDiff = job.steps.some(({ run }) =>
    /git diff.*--(exit-code|quiet)|git status --porcelain/.test(run),
  );

  for (const written of job.steps) {
    if (written.action === "actions/checkout") {
      const { repository, path = "" } = written.with;
      // A fork's own name is an expression, and so is not known.
      if (repository && /^[\w.-]+\/[\w.-]+$/.test(repository)) unfit ??= `works on ${repository}`;
      else {
        home = path.replace("$GITHUB_WORKSPACE", "");
        Object.assign(reading.checkout, checkoutOf(written));
      }
      continue;
    }
    hasArtifact ||= written.action === "actions/download-artifact";
    const steps = toolchainSteps(written, root);
    const cache = cacheOf(written, root);
    reading.steps.push(...(steps ?? []));
    if (cache) caches.set(steps?.[0]?.name ?? "", cache);

    const step = written.action ? asCommand(written) : written;
    if (!step && !steps) leaveOut(reading, written.action, UNKNOWN_ACTION);
    if (!step?.run) continue;
    const directory = posix.relative(
      posix.join("/", home ?? ""),
      posix.join("/", step.directory.replace("$GITHUB_WORKSPACE", "")),
    );
    const run = withoutRewriting(withInstall(step), judgesDiff);
    readRun({ ...step, run, directory }, reading, {
      root,
      branch,
      hasArtifact,
      job: job.source.job,
    });
  }
  // A job that cleans up after its tests starts over with other options.
  const tested = reading.commands.findIndex(({ role }) => role === "test");
  const again = reading.commands.findIndex(
    ({ text }, index) => tested >= 0 && index > tested && /^make (dist)?clean\b/.test(text),
  );
  for (const { text } of again < 0 ? [] : reading.commands.splice(again))
    leaveOut(reading, text, "builds the same tree again");
  // Where a job compares or commits what its programs have written, they write and do not check.
  const writes =
    judgesDiff ||
    reading.leftOut.some(({ what }) => /^git (commit|push)|commit|create-pull-request|autofix/.test(what));
  if (writes && !judgesDiff && job.event === "push" && tested < 0) unfit ??= "commits what it makes";
  const commands =
    (job.event === "push" && tested < 0) || writes || home === undefined
      ? reading.commands
      : withOtherChecks(reading.commands);
  // What follows a job's last check reports on it or clears up.
  const after = commands.splice(commands.findLastIndex(({ role }) => isCheck(role)) + 1);
  for (const { text, role, mayCheck } of after)
    if (role === "unknown") leaveOut(reading, text, mayCheck && writes ? OBSTACLES.rewrites : NO_CHECK);
  const folders = [...new Set(commands.map(({ directory }) => directory))].filter(Boolean);
  const generates = folders.some((folder) => !root.files.some((file) => file.startsWith(`${folder}/`)));
  return {
    ...reading,
    commands: job.inContainer ? withBrowsers(commands) : commands,
    job,
    generates,
    readsCode: home !== undefined,
    caches,
    unfit,
  };
}

/** Counts a job's unknown commands as checks, unless an install still follows and no check has begun. */
function withOtherChecks(commands: readonly CiCommand[]): CiCommand[] {
  const first = commands.findIndex(({ role }) => isCheck(role));
  const installed = commands
    .slice(0, first < 0 ? undefined : first)
    .findLastIndex(({ role }) => role === "install" || role === "alters");
  return commands.map((command, index) =>
    command.mayCheck && index > installed ? { ...command, ...judgedAs("other", command) } : command,
  );
}

/** Adds an install of Playwright's browsers, which in CI come with the job's image. */
function withBrowsers(commands: readonly CiCommand[]): CiCommand[] {
  const first = commands.find(({ suites }) => suites.some(({ tool }) => tool.endsWith(" playwright")));
  if (!first || commands.some(({ text, scripts }) => /playwright install/.test(text + scripts)))
    return [...commands];
  const install: CiCommand = {
    ...first,
    text: "npx playwright install",
    role: "install",
    suites: [],
    env: {},
  };
  return commands.flatMap((command) => (command === first ? [install, command] : command));
}

function checkoutOf({ with: inputs }: CiStep): Partial<Checkout> {
  const depth = Number(inputs["fetch-depth"] || 1);
  return {
    ...((depth === 0 || depth > DEEP || inputs["fetch-tags"] === "true") && { history: "full" }),
    ...(/^(true|recursive)$/.test(inputs.submodules ?? "") && { submodules: true }),
    ...(inputs.lfs === "true" && { lfs: true }),
  };
}

function withInstall(step: CiStep): string {
  if (!step.action.includes("golangci") || !isOldGolangci(step)) return step.run;
  const version = step.with.version?.startsWith("v1") ? step.with.version : "v1";
  return `go install github.com/golangci/golangci-lint/cmd/golangci-lint@${version}\n${step.run}`;
}
