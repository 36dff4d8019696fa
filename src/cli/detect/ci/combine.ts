/** The chosen jobs of CI as one workspace: one list of commands, one of steps, and the variables that they share. */

import { AGENT_NAMES } from "../../../ticket/agents.ts";
import { secretNamesOf, VENDORS } from "../../../ticket/vendors.ts";
import type { Step } from "../guess/guess.ts";
import { assemble } from "./adapt.ts";
import { has, rustOf } from "./choose.ts";
import type { Suite } from "./classify.ts";
import type { Variables } from "./expressions.ts";
import type { Source } from "./jobs.ts";
import { isCheck } from "./programs.ts";
import type { JobPlan } from "./read-job.ts";
import type { CiCommand } from "./read-run.ts";
import { isPlain, type Services } from "./services.ts";
import { mergeRust, RUST, withLists, withVersionsOf } from "./toolchains.ts";

/** The first word of each variable that an agent or a vendor reads, such as CLAUDE and OPENAI. */
const AGENT_PREFIXES = [
  ...AGENT_NAMES,
  ...Object.values(VENDORS).flatMap((vendor) => [vendor.urlVariable, ...secretNamesOf(vendor)]),
].map((name) => name.split(/[_-]/)[0]);

/** In the workflow these variables would steer the Action, which holds the secrets. So they stay in their commands. */
const STEERS_THE_ACTION = new RegExp(
  String.raw`^(NODE_(?!ENV$)|LD_|BASH|GIT|NPM_|SSL|OPENSSL|CURL|XDG_|SLICEWISE|${AGENT_PREFIXES.join("|")}|GCONV|GLIBC|TAR_|SSH|DOCKER|(CI|ENV|PATH|SHELL\w*|PS4|IFS|TE?MP(DIR)?)$)|PROXY|HOME$`,
  "i",
);

const PROJECT_INSTALL = /^(npm|pnpm|yarn|bun|bundle|composer)(?: (?:ci|i|install|update))?(?: +-\S+)*$/;

export interface Combined {
  readonly setup: readonly string[];
  readonly verify: readonly string[];
  readonly sources: Readonly<Record<string, Source>>;
  readonly suites: readonly Suite[];
  readonly steps: readonly Step[];
  readonly caches: readonly string[];
  readonly services: Services;
  readonly variables: Variables;
}

/** `chosen` has the main job first, and `order` is that of the workflows. */
export function combine(chosen: readonly JobPlan[], order: readonly Source[]): Combined {
  const plans = chosen.map((plan) => ({
    ...plan,
    // `composer remove` saves one job time, but may remove what another job needs.
    commands: plan.commands
      .filter(({ text }) => chosen.length === 1 || !text.startsWith("composer remove"))
      .map((command) => settled(command, plan, chosen)),
  }));
  const variables = sharedVariables(plans);
  const sources = new Map<string, Source>();
  const taken = (plan: JobPlan, commands: readonly CiCommand[]): string[] =>
    commands.flatMap((command) => {
      const text = assemble(command, variables);
      return sources.has(text) ? [] : (sources.set(text, plan.job.source), text);
    });

  const installed = new Set<string>();
  const setup = plans.flatMap((plan) => {
    const fresh = plan.commands.filter(
      (command) => isSetup(command, plan) && !installed.has(installOf(command)),
    );
    for (const command of fresh) installed.add(installOf(command));
    return taken(plan, fresh);
  });
  // A job may check what another job has built, and linters fail faster than tests.
  const isNeeded = ({ job }: JobPlan): boolean =>
    plans.some(
      (other) =>
        other.job.source.workflow === job.source.workflow && other.job.needs.includes(job.source.job),
    );
  const verify = plans
    .toSorted(
      (a, b) =>
        Number(isNeeded(b)) - Number(isNeeded(a)) ||
        Number(has(a, "test")) - Number(has(b, "test")) ||
        order.indexOf(a.job.source) - order.indexOf(b.job.source),
    )
    .flatMap((plan) =>
      taken(
        plan,
        plan.commands.filter((command) => !isSetup(command, plan)),
      ),
    );
  return {
    setup,
    verify,
    sources: Object.fromEntries(sources),
    suites: plans.flatMap(({ commands }) => commands.flatMap(({ suites }) => suites)),
    ...stepsOf(plans),
    services: Object.fromEntries(plans.toReversed().flatMap(({ services }) => Object.entries(services))),
    variables,
  };
}

/** The name of the package manager, if the command installs the project's own dependencies. */
export function installerOf(text: string): string | undefined {
  return PROJECT_INSTALL.exec(text)?.[1];
}

function installOf({ text, directory, env }: CiCommand): string {
  return `${directory} ${installerOf(text) ?? text} ${env.BUNDLE_GEMFILE} ${env.BUNDLE_WITH} ${env.BUNDLE_WITHOUT}`;
}

/** A command that follows a check stays out of `setup`, unless it installs something that the job has not built. */
function isSetup(command: CiCommand, { commands }: JobPlan): boolean {
  const earlier = commands.slice(0, commands.indexOf(command));
  if (command.role !== "install" && command.role !== "alters")
    return ![...earlier, command].some(({ role }) => isCheck(role));
  const mayBeBuilt = /^(pwsh|c?make|ninja|\S*\/)|\b(artifacts|target|build)\//.test(command.text);
  return (
    !/\bdist\/|\.whl\b|\.tgz\b/.test(command.text) && !(mayBeBuilt && has({ commands: earlier }, "build"))
  );
}

/** The command as it must be to share a workspace with the main job, and to reach services from outside a container. */
function settled(command: CiCommand, plan: JobPlan, [main = plan]: readonly JobPlan[]): CiCommand {
  const hosts = plan.job.inContainer ? Object.keys(plan.services) : [];
  const local = (name: string, value: string): string =>
    hosts.reduce(
      (text, host) =>
        /HOST/i.test(name) && text === host
          ? "localhost"
          : text.replace(new RegExp(`(?<=@|//)${host}(?=:\\d|/|$)`), "localhost"),
      value,
    );
  const env = Object.fromEntries(
    Object.entries(command.env).map(([name, value]) => [name, local(name, value)]),
  );
  if (rustOf(plan) !== rustOf(main) && command.suites.some(({ tool }) => tool.includes(" cargo")))
    env.RUSTUP_TOOLCHAIN = rustOf(plan);
  // `uv sync` removes whatever it was not asked for.
  const text =
    plan === main ? command.text : command.text.replace(/^uv sync\b(?!.*--inexact)/, "$& --inexact");
  return { ...command, env, text };
}

/**
 * A variable goes into the workflow if no command has another value, and the main job has it throughout or
 * it tells tests where their services are.
 */
function sharedVariables(plans: readonly JobPlan[]): Variables {
  const all = plans.flatMap(({ commands }) => commands);
  const main = plans.find(({ commands }) => commands.length > 0)?.commands ?? [];
  const tests = plans
    .filter(({ services }) => Object.keys(services).length > 0)
    .flatMap(({ commands }) => commands.filter(({ role }) => role === "test"));
  const isShared = ([name, value]: [string, string]): boolean =>
    isPlain(value) &&
    !STEERS_THE_ACTION.test(name) &&
    // The sandbox shows commands any folder that a variable of the config names.
    !/(^|:)[/~](?!\/)/.test(value) &&
    // Bundler's variables choose the gems, so a job that lacks one must go on lacking it.
    all.every(({ env }) => (env[name] ?? (name.startsWith("BUNDLE_") ? null : value)) === value) &&
    (main.every(({ env }) => env[name] === value) ||
      (!name.endsWith("_ENV") && tests.some(({ env }) => env[name] === value)));
  return Object.fromEntries(all.flatMap(({ env }) => Object.entries(env)).filter(isShared));
}

/** A job has one version of each tool, and the main job's wins. Rust can have several, of which the last is the default. */
function stepsOf(plans: readonly JobPlan[]): Pick<Combined, "steps" | "caches"> {
  const rustSteps = (some: readonly JobPlan[]): Step[] =>
    some.flatMap(({ steps }) => steps.filter(({ name }) => name === RUST));
  const toolchains = rustSteps(plans).length > 0 ? [...new Set(plans.map(rustOf))].toReversed() : [];
  const rust = toolchains.map((toolchain) =>
    mergeRust(rustSteps(plans.filter((plan) => rustOf(plan) === toolchain))),
  );
  const steps = new Map<string, readonly Step[]>();
  const caches = new Set<string>();
  for (const plan of plans) {
    // Of two steps for one tool in a job, the later one counts.
    for (const [name, its] of new Map(plan.steps.map((one) => [one.name, one]))) {
      if (name === RUST || steps.has(name)) continue;
      const step = withLists(
        withVersionsOf(plan.steps, its),
        plans.flatMap((other) => other.steps.filter((one) => one.name === name)),
      );
      // The cache's step asks pnpm where its store is, so it needs pnpm's step before it.
      const cache =
        plan.caches.get(name)?.inputs?.cache === "pnpm" && !steps.has("Set up pnpm")
          ? undefined
          : plan.caches.get(name);
      steps.set(name, [
        cache ? { ...step, with: { ...step.with, ...cache.inputs } } : step,
        ...(cache?.steps ?? []),
      ]);
      for (const folder of cache?.folders ?? []) caches.add(folder);
    }
  }
  const own = plans[0]?.caches.get("");
  const restored = own && !own.inputs && own.folders.some((folder) => !caches.has(folder)) ? own : undefined;
  return {
    steps: [...rust, ...[...steps.values()].flat(), ...(restored?.steps ?? [])],
    caches: [...new Set([...caches, ...(restored?.folders ?? [])])],
  };
}
