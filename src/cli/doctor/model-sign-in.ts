/** How the workflow's agents sign in to their models, and what that still lacks. */

import type { Config } from "../../core/config/schema.ts";
import { AGENTS, modelKeyOf } from "../../ticket/agents.ts";
import {
  chooseOne,
  type MethodName,
  METHODS,
  methodsChosenIn,
  missingFrom,
  usesKey,
} from "../../ticket/sign-ins.ts";
import { VENDOR_NAMES } from "../../ticket/vendors.ts";
import { WORKFLOW_PATH } from "../support/installation.ts";
import { builtInAgentsOf } from "../support/model-keys.ts";
import { fail, type Verdict, warn } from "./verdict.ts";
import type { Job } from "./workflow-file.ts";

type Env = Job["env"];

function agentJobIn(jobs: readonly Job[]): Job | undefined {
  return jobs.find(({ name }) => name === "agent");
}

function canMint(job: Job | undefined): boolean {
  return typeof job?.permissions === "object" && job.permissions["id-token"] === "write";
}

/** The title of a cloud or keyless sign-in that a built-in agent is to use, if the workflow chooses any. */
export function chosenSignIn(jobs: readonly Job[], config: Config): string | undefined {
  const env = agentJobIn(jobs)?.env ?? {};
  const [name] = builtInAgentsOf(config).flatMap((agent) => methodsChosenIn(env, AGENTS[agent].vendor));
  return name && METHODS[name].title;
}

export function judgeSignIns(jobs: readonly Job[], config: Config): Verdict[] {
  const env = agentJobIn(jobs)?.env ?? {};
  const builtIn = builtInAgentsOf(config).map((agent) => AGENTS[agent].vendor);
  const verdicts = VENDOR_NAMES.flatMap((vendor) => {
    // A switch that the config hands to a custom agent is that agent's own.
    const chosen = methodsChosenIn(env, vendor).filter(
      (name) => builtIn.includes(vendor) || !config.env.includes(METHODS[name].chosenBy),
    );
    if (chosen.length > 1) return fail(chooseOne(chosen), `Keep one in ${WORKFLOW_PATH}.`);
    return chosen.flatMap((name) => {
      const fix = signInPatch(name, jobs);
      return fix
        ? fail(`The workflow chooses ${METHODS[name].title}, and lacks part of that sign-in.`, fix)
        : [];
    });
  });

  if (
    env.CLAUDE_CODE_USE_BEDROCK &&
    builtIn.includes("anthropic") &&
    methodsChosenIn(env, "anthropic").length === 0
  ) {
    const summary = "CLAUDE_CODE_USE_BEDROCK has no effect: Slicewise uses Bedrock's Mantle endpoint.";
    verdicts.push(warn(summary, signInPatch("bedrock", jobs) ?? ""));
  }
  if (canMint(jobs.find(({ name }) => name === "verify"))) {
    verdicts.push(
      warn(
        "The job `verify` runs unreviewed code, and has `id-token: write`. Its tokens match the same trust rules as the agents'.",
        "Give that permission to the job `agent` alone.",
      ),
    );
  }
  return verdicts;
}

/** The lines that the workflow needs for a method. Returns null if it has them all. */
export function signInPatch(name: MethodName, jobs: readonly Job[]): string | null {
  const method = METHODS[name];
  const job = agentJobIn(jobs);
  const env = job?.env ?? {};
  const missing = missingFrom(method, env);
  const needsSwitch = !methodsChosenIn(env).includes(name) && !missing.includes(method.chosenBy);
  const variables = [
    ...(needsSwitch ? [`${method.chosenBy}: "1"`] : []),
    ...missing.map((variable) => `${variable}: \${{ vars.${variable} }}`),
  ];
  const needsPermission = !usesKey(method, env) && !canMint(job);
  if (variables.length === 0 && !needsPermission) return null;

  return [
    `Change ${WORKFLOW_PATH}, in the job \`agent\`:`,
    ...(needsPermission ? ["     permissions:", "+      id-token: write"] : []),
    ...(variables.length > 0 ? ["         env: # of the step that runs the ticket"] : []),
    ...variables.map((line) => `+          ${line}`),
    ...(method.key && !usesKey(method, env)
      ? [
          `To use a key, add \`${method.key}: \${{ secrets.${method.key} }}\` in place of the permission and ${method.identity.join(" and ")}.`,
        ]
      : []),
  ].join("\n");
}

/**
 * The commands that store what the built-in agents sign in with. A `wanted` method counts as if its patch had
 * been applied.
 */
export function signInCommands(jobs: readonly Job[], config: Config, wanted?: MethodName): string[] {
  const env = agentJobIn(jobs)?.env ?? {};
  const methods = new Set(wanted && [wanted]);
  const keys = builtInAgentsOf(config).flatMap((agent) => {
    const { vendor } = AGENTS[agent];
    const [chosen] = wanted && METHODS[wanted].vendor === vendor ? [wanted] : methodsChosenIn(env, vendor);
    if (!chosen) return `gh secret set ${modelKeyOf(agent)}`;
    methods.add(chosen);
    return [];
  });
  return [...new Set([...keys, ...[...methods].flatMap((name) => commandsFor(name, env))])];
}

/** A value that is written out in the workflow needs no command. */
function commandsFor(name: MethodName, env: Env): string[] {
  const method = METHODS[name];
  const credential = method.key && usesKey(method, env) ? [method.key] : method.identity;
  return [...method.settings, ...credential].flatMap((variable) => {
    const [, context, stored] = /\b(vars|secrets)\.(\w+)/.exec(env[variable] || `vars.${variable}`) ?? [];
    return stored ? `gh ${context === "vars" ? "variable" : "secret"} set ${stored}` : [];
  });
}
