/** Which jobs to repeat, so that each suite runs once, in its most ordinary form. */

import { posix } from "node:path";
import type { Suite } from "./classify.ts";
import { isCheck, OBSTACLES, type Role, roleOfName } from "./programs.ts";
import { ON_MAC } from "./jobs.ts";
import type { JobPlan } from "./read-job.ts";
import { type CiCommand, NO_CHECK } from "./read-run.ts";
import { RUST } from "./toolchains.ts";

/** A job or workflow of such a name tries the project in some special way, or does other work than checking. */
const SPECIAL =
  /\b(bench\w*|perf\w*|fuzz\w*|codspeed|deploy\w*|release|publish|pages|preview|autofix|codeql|downstream|external|nightly|canary|legacy|old\w*|lowest|minimal|msrv|miri|cross|wasm\w*|arm\w*|musl|32|pypy|jruby|android|native|valgrind|sanitizers?|([atm]|ub)san|compat\w*|multiple|reproducible|size|disabled|qemu|min version)\b/;
/** All jobs share one workspace, so only the main job may do this to it. */
const DISTURBS =
  /^(mv|rm|patch|git (apply|checkout)) |^(gem|cargo) install .*(\.gem|--path)|install .*--(prod|production|omit=dev|no-dev)\b/;
const MAIN = /^(ci|tests?|build|main|unit|checks?|continuous integration)( tests?)?$/;

export interface Choice {
  /** The first is the main job. Each holds only the commands that those before it do not cover. */
  readonly chosen: readonly JobPlan[];
  readonly passedOver: readonly { readonly plan: JobPlan; readonly what?: string; readonly reason: string }[];
}

export function chooseJobs(plans: readonly JobPlan[]): Choice {
  const chosen: JobPlan[] = [];
  const passedOver: Choice["passedOver"][number][] = [];
  const ranked = plans.toSorted(
    (a, b) => Number(isTesting(b)) - Number(isTesting(a)) || oddity(a) - oddity(b),
  );

  for (const plan of ranked) {
    const covered = chosen.flatMap(({ commands }) => commands.flatMap(({ suites }) => suites));
    // Another leg of a chosen job adds checks, and never its own versions of the dependencies.
    const isLeg = chosen.some(({ job }) => job.source === plan.job.source);
    const commands = plan.commands.filter(({ role, suites }) =>
      isCheck(role) ? !covers(covered, suites) : !(isLeg && role === "alters"),
    );
    const isNew = commands.some(({ role }) => isCheck(role));
    const isMain = chosen.length === 0 && isTesting(plan);
    const isPortable = isMain && plan.unfit === ON_MAC && commands.some(({ suites }) => suites.length > 0);
    const reason =
      (isPortable ? null : plan.unfit) ??
      (compiles(plan) && chosen.some(compiles)
        ? "builds the same tree with other options"
        : reasonAgainst({ ...plan, commands }, chosen));
    // Even if the main job's tests cannot be taken, the guessed ones need its toolchain and services.
    if (!reason && (isNew || isMain)) chosen.push({ ...plan, commands });
    else if (reason && (isNew || plan.job.steps.length === 0)) passedOver.push({ plan, reason });
    else if (!isNew && has(plan, "test") && hasServices(plan) && !isLeg)
      passedOver.push({ plan, reason: "repeats tests with other services" });
    else if (plan.commands.length === 0 && plan.readsCode && !plan.unfit) {
      const gap =
        plan.leftOut.findLast(({ isTest }) => isTest) ??
        plan.leftOut.find(({ reason }) => reason !== NO_CHECK) ??
        plan.leftOut[0];
      if (gap) passedOver.push({ plan, ...gap });
    }
  }
  return { chosen, passedOver };
}

/** Whether the job runs tests in CI, be they kept or left out. */
export function isTesting(plan: JobPlan): boolean {
  return has(plan, "test") || plan.leftOut.some(({ isTest }) => isTest);
}

/** A command of no known suite is never covered. */
export function covers(covered: readonly Suite[], suites: readonly Suite[]): boolean {
  return (
    suites.length > 0 &&
    suites.every((suite) =>
      covered.some(
        ({ tool, part, role }) => tool === suite.tool && role === suite.role && part === suite.part,
      ),
    )
  );
}

export function has({ commands }: Pick<JobPlan, "commands">, role: Role): boolean {
  return commands.some(
    (command) => command.role === role || command.suites.some((suite) => suite.role === role),
  );
}

export function rustOf({ steps }: JobPlan): string {
  return String(
    steps.find((step) => step.name === RUST && step.with?.toolchain)?.with?.toolchain ?? "stable",
  );
}

/** The main job is taken as it is. Another must be likely to pass beside it. */
function reasonAgainst(plan: JobPlan, chosen: readonly JobPlan[]): string | null {
  const isLinting = has(plan, "lint") || has(plan, "types");
  const named = roleOfName(plan.job.source.job);
  if (named === "outside") return OBSTACLES.outside;
  const publishes =
    named === "publishes" || plan.leftOut.some(({ reason }) => reason === OBSTACLES.publishes);
  if (!isTesting(plan) && !isLinting && (publishes || plan.job.event === "push")) return OBSTACLES.publishes;
  const [main] = chosen;
  if (!main) return null;

  if (isSpecial(plan) || (!isLinting && (has(plan, "alters") || rustOf(plan) !== rustOf(main))))
    return "tries a special case";
  if (plan.commands.some(({ text, role }) => role === "noise" || DISTURBS.test(text)))
    return "changes files that other checks need";
  if (plan.commands.some(({ before }) => before.some((line) => line.endsWith("&"))))
    return "needs a program in the background";

  const needsDocker = plan.leftOut.some(({ reason }) => reason === OBSTACLES.docker);
  if (isLinting && !isTesting(plan) && !(needsDocker && named === "test")) return null;
  const isStrange = ({ role, suites }: CiCommand): boolean => suites.length === 0 && role !== "install";
  // What prepares a database is seldom a known program.
  if (plan.commands.some(isStrange) && !(has(plan, "test") && hasServices(plan)))
    return "runs programs that Slicewise does not know";
  const missing = gapsOf(plan)[0];
  if (missing) return `depends on ${missing.what.split("\n")[0]}, which ${missing.reason}`;
  const taken = chosen.flatMap(({ services }) => Object.entries(services));
  const clashes = Object.entries(plan.services).some(([name, { image, ports }]) =>
    taken.some(
      ([other, service]) =>
        (other === name || service.ports.some((port) => ports.includes(port))) && service.image !== image,
    ),
  );
  return clashes ? "needs other services than the main job" : null;
}

/** C's build tools keep one configuration in a folder, so a second job would spoil the first one's. */
function compiles({ commands }: JobPlan): boolean {
  return commands.some(
    ({ suites, env, text }) =>
      suites.some(({ tool }) => / (cmake|ctest|configure|meson|ninja|cc|gcc|clang)$/.test(tool)) ||
      (/\bmake\b/.test(text) && /\b(CC|CXX|C(XX)?FLAGS|clean)\b/.test([text, ...Object.keys(env)].join(" "))),
  );
}

function hasServices({ services }: JobPlan): boolean {
  return Object.keys(services).length > 0;
}

function namesOf({ job }: JobPlan): string[] {
  return [posix.parse(job.source.workflow).name, job.source.job].map((name) =>
    name.toLowerCase().replace(/[\W_]+/g, " "),
  );
}

function isSpecial(plan: JobPlan): boolean {
  return namesOf(plan).some(
    (name) => SPECIAL.test(name) && !/\b(ci|tests?|build) (and )?(release|publish|deploy)/.test(name),
  );
}

/** What is left out of a job and may have prepared its checks. */
function gapsOf({ leftOut }: JobPlan): JobPlan["leftOut"] {
  const harmless: string[] = [
    OBSTACLES.publishes,
    OBSTACLES.outside,
    OBSTACLES.history,
    "may fail in CI",
    NO_CHECK,
  ];
  return leftOut.filter(
    ({ what, reason }) => !harmless.includes(reason) && !/GITHUB_(OUTPUT|ENV)/.test(what),
  );
}

function oddity(plan: JobPlan): number {
  const weights: [boolean, number][] = [
    [plan.unfit !== null, 40],
    [isSpecial(plan), 20],
    [plan.job.event === "push", 8],
    [has(plan, "alters"), 5],
    [plan.job.inContainer, 4],
    [plan.commands.some(({ text, env }) => /-fsanitize|valgrind/.test(text + Object.values(env).join())), 6],
    [namesOf(plan).some((name) => name.includes("cov")), 3],
    [rustOf(plan).startsWith("nightly"), 4],
    [namesOf(plan).some((name) => /e2e|integration|browser|smoke|examples?|doc/.test(name)), 6],
    [
      !plan.leftOut.some(({ isTest }) => isTest) &&
        !plan.commands.some(({ suites }) =>
          suites.some(({ role, tool, part }) => role === "test" && part === "" && tool.startsWith(". ")),
        ),
      3,
    ],
    ...namesOf(plan).map((name): [boolean, number] => [!MAIN.test(name), 1]),
  ];
  return weights.reduce(
    (sum, [applies, weight]) => sum + (applies ? weight : 0),
    Math.min(gapsOf(plan).length, 3),
  );
}
