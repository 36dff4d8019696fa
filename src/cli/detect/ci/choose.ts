/** Which jobs to repeat, so that each suite runs once, in its most ordinary form. */

import { posix } from "node:path";
import type { Suite } from "./classify.ts";
import { ON_MAC } from "./jobs.ts";
import { isCheck, OBSTACLES, type Role, roleOfName } from "./programs.ts";
import { type JobPlan, NO_CHECK, UNKNOWN_ACTION } from "./read-job.ts";
import type { CiCommand } from "./read-run.ts";
import { RUST } from "./toolchains.ts";

/** A job or workflow of such a name tries the project in some special way, or does other work than checking. */
const SPECIAL =
  /\b(bench\w*|perf\w*|fuzz\w*|codspeed|deploy\w*|release|publish|pages|preview|autofix|codeql|downstream|external|nightly|canary|legacy|old\w*|lowest|minimal|msrv|miri|cross|wasm\w*|arm\w*|musl|32|pypy|jruby|android|native|valgrind|sanitizers?|([atm]|ub)san|compat\w*|multiple|reproducible|size|disabled|qemu|min version)\b/;
/** These commands disturb the one workspace that all jobs share, so only the main job may run them. */
const DISTURBS =
  /^(mv|rm|patch|git (apply|checkout)) |^(gem|cargo) install .*(\.gem|--path)|install .*--(prod|production|omit=dev|no-dev)\b/;
/** An action of such a name provides something that the commands after it need. */
const PREPARES =
  /set-?up|install|start|build|^\.|docker|kind|kube|emulator|sql|db\b|postgres|redis|elastic|auth|login|mise|nix|asdf|conda|pixi|devbox|credentials/;
const MAIN = /^(ci|tests?|build|main|unit|checks?|continuous integration)( tests?)?$/;

const REPEATS = "repeats a check that is taken, with other options";

export interface Choice {
  /** The main job comes first. Each job holds only the commands that those before it do not cover. */
  readonly chosen: readonly JobPlan[];
  readonly passedOver: readonly { readonly plan: JobPlan; readonly what?: string; readonly reason: string }[];
}

export function chooseJobs(plans: readonly JobPlan[]): Choice {
  const chosen: JobPlan[] = [];
  const passedOver: Choice["passedOver"][number][] = [];
  const ranked = plans.toSorted(
    (a, b) => Number(isTesting(b)) - Number(isTesting(a)) || oddity(a) - oddity(b),
  );

  for (const whole of ranked) {
    const plan = { ...whole, commands: newCommands(whole, chosen) };
    const isMain = chosen.length === 0 && isTesting(plan);
    const isPortable = isMain && plan.unfit === ON_MAC;
    const barred = (isPortable ? null : plan.unfit) ?? otherPurpose(whole, chosen);
    const reason = barred ?? conflictOf(plan, whole, chosen);
    // A linter needs little of its job, so it can be taken where the rest cannot.
    const commands = barred ? [] : reason ? lintingOf(plan, chosen) : plan.commands;
    // Even if the main job's tests cannot be taken, the guessed ones need its toolchain and services.
    const isChosen = commands.some(({ role }) => isCheck(role)) || (isMain && !reason);
    if (isChosen) chosen.push({ ...plan, commands, ...(reason && { services: {}, packages: [] }) });

    const lost = whole.commands.filter((command) => isCheck(command.role) && !commands.includes(command));
    for (const command of lost.filter(
      (one) => plan.commands.includes(one) || (!barred && one.role !== "build"),
    ))
      passedOver.push({
        plan,
        what: command.text,
        reason: plan.commands.includes(command) ? `is in a job that ${reason}` : REPEATS,
      });
    if (reason && plan.job.steps.length === 0) passedOver.push({ plan, reason });
    if (isChosen || !plan.readsCode || plan.unfit) continue;
    const checks = plan.leftOut.filter(({ check }) => check);
    for (const gap of checks.length + lost.length > 0 ? checks : mainOmission(plan))
      passedOver.push({ plan, ...gap });
  }
  const taken = chosen.flatMap(({ commands }) => commands.map(({ text }) => text));
  const isLeg = (plan: JobPlan): boolean => chosen.some(({ job }) => job.source === plan.job.source);
  return {
    chosen,
    passedOver: passedOver
      .filter(({ plan, what = "", reason }) => reason !== REPEATS || !(taken.includes(what) || isLeg(plan)))
      .toSorted((a, b) => Number(a.reason === REPEATS) - Number(b.reason === REPEATS)),
  };
}

/** Whether the job runs tests in CI, be they kept or left out. */
export function isTesting(plan: JobPlan): boolean {
  return has(plan, "test") || plan.leftOut.some(({ check }) => check === "test");
}

function newCommands(plan: JobPlan, chosen: readonly JobPlan[]): CiCommand[] {
  // Tests may skip cases that need a service, so they are run again in the first job that has one.
  const isFirstServed = hasServices(plan) && !chosen.some(hasServices);
  const covered = suitesOf(chosen).filter(({ role }) => !(isFirstServed && role === "test"));
  // Another leg of a chosen job adds checks, and never its own versions of the dependencies.
  const isLeg = chosen.some(({ job }) => job.source === plan.job.source);
  const fresh = plan.commands.filter(({ role, suites }) =>
    isCheck(role) ? !covers(covered, suites) : !(isLeg && role === "alters"),
  );
  return fresh.slice(0, fresh.findLastIndex(({ role }) => isCheck(role)) + 1);
}

/** The job's linters and type checks whose programs no chosen job runs, with what installs them. */
function lintingOf(plan: JobPlan, chosen: readonly JobPlan[]): CiCommand[] {
  if (disturbs(plan) || (isSpecial(plan) && (plan.job.event === "push" || gapsOf(plan).length > 0)))
    return [];
  const known = suitesOf(chosen);
  const isNewLinter = ({ suites, role, before }: CiCommand): boolean =>
    (role === "lint" || role === "types") &&
    !before.some((line) => line.endsWith("&")) &&
    suites.some(({ isNamed }) => !isNamed) &&
    !suites.some((its) => known.some((suite) => suite.tool === its.tool && suite.role === its.role));
  return plan.commands
    .slice(0, plan.commands.findLastIndex(isNewLinter) + 1)
    .filter((command) => isNewLinter(command) || command.role === "install");
}

/**
 * Picks the step to report for a job that has no known check. That is its last step, and if the job compares
 * files with git's history, also the step before, which made them.
 */
function mainOmission({ leftOut }: JobPlan): JobPlan["leftOut"] {
  return leftOut
    .filter(({ what }) => !/GITHUB_(OUTPUT|ENV)/.test(what))
    .toSorted((a, b) => Number(b.reason === NO_CHECK) - Number(a.reason === NO_CHECK))
    .slice(leftOut.some(({ reason }) => reason === OBSTACLES.history) ? -2 : -1);
}

function suitesOf(plans: readonly JobPlan[]): Suite[] {
  return plans.flatMap(({ commands }) => commands.flatMap(({ suites }) => suites));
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

function otherPurpose(plan: JobPlan, chosen: readonly JobPlan[]): string | null {
  const named = roleOfName(plan.job.source.job);
  if (named === "outside") return OBSTACLES.outside;
  if (named === "test" && chosen.length > 0 && !has(plan, "test") && needsDocker(plan.leftOut))
    return OBSTACLES.docker;
  if (isTesting(plan) || has(plan, "lint") || has(plan, "types")) return null;
  if (named === "publishes" || plan.leftOut.some(({ reason }) => reason === OBSTACLES.publishes))
    return OBSTACLES.publishes;
  return plan.job.event === "push" ? "only builds, and not for pull requests" : null;
}

/** Says why a job would likely fail beside the main job, or returns null. The main job is taken as it is. */
function conflictOf(plan: JobPlan, whole: JobPlan, chosen: readonly JobPlan[]): string | null {
  const [main] = chosen;
  if (!main) return null;
  const isLinting = has(plan, "lint") || has(plan, "types");
  if (compiles(whole) && chosen.some(compiles)) return "builds the same tree with other options";
  if (isSpecial(plan) || (!isLinting && (has(plan, "alters") || rustOf(plan) !== rustOf(main))))
    return "tries a special case";
  if (disturbs(plan)) return "changes files that other checks need";
  if (plan.commands.some(({ before }) => before.some((line) => line.endsWith("&"))))
    return "needs a program in the background";
  const missing = gapsOf(plan)[0];
  if (missing) return `depends on \`${missing.what.split("\n")[0]?.slice(0, 50)}\`, which ${missing.reason}`;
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

function disturbs({ commands, generates }: JobPlan): boolean {
  const isMade =
    generates &&
    commands.some(({ role, text }) => role !== "build" && /\b(new|create|init|clone|generate)\b/.test(text));
  return isMade || commands.some(({ text }) => DISTURBS.test(text));
}

function needsDocker(omissions: JobPlan["leftOut"]): boolean {
  return omissions.some(({ reason }) => reason === OBSTACLES.docker);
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
  const harmless: string[] = [OBSTACLES.publishes, OBSTACLES.outside, OBSTACLES.history, "may fail in CI"];
  return leftOut.filter(
    ({ what, reason, check, isLate }) =>
      !isLate &&
      (!check || check === "build" || /start|up\b/.test(what)) &&
      !harmless.includes(reason) &&
      !/GITHUB_(OUTPUT|ENV)|\bapt\b/.test(what) &&
      (reason !== UNKNOWN_ACTION || PREPARES.test(what)),
  );
}

function oddity(plan: JobPlan): number {
  const weights: [boolean, number][] = [
    [plan.unfit !== null, 40],
    [isSpecial(plan), 20],
    [plan.job.event === "push", 8],
    [has(plan, "alters"), 5],
    [plan.job.inContainer, 4],
    [plan.job.onArm, 4],
    [needsDocker(gapsOf(plan)), 4],
    [!has(plan, "test"), 4],
    [plan.commands.some(({ text, env }) => /-fsanitize|valgrind/.test(text + Object.values(env).join())), 6],
    [namesOf(plan).some((name) => name.includes("cov")), 3],
    [rustOf(plan).startsWith("nightly"), 4],
    [namesOf(plan).some((name) => /e2e|integration|browser|smoke|examples?|doc/.test(name)), 6],
    [
      !plan.leftOut.some(({ check }) => check === "test") &&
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
