/** How a trial's agents sign in: with the person's own variables, in place of a repository's secrets. */

import { execa } from "execa";
import { parse } from "yaml";
import { type AgentName, AGENTS } from "../../ticket/agents.ts";
import { secretNamesOf, VENDORS } from "../../ticket/vendors.ts";
import type { SignIn } from "../site/site.ts";
import { packagedFile, WORKFLOW_PATH } from "../support/installation.ts";

export interface LocalSignIn extends SignIn {
  /** Every secret that the workflow reads, set or not. */
  readonly secretNames: readonly string[];
}

/** The secrets and variables that the workflow reads, as far as `env` has them. Nothing else is taken. */
export async function signInFrom(env: NodeJS.ProcessEnv): Promise<LocalSignIn> {
  // The workflow is parsed first, so that a name in a comment does not count.
  const workflow = JSON.stringify(parse(await packagedFile(WORKFLOW_PATH)));
  const namesIn = (context: string): string[] =>
    [...new Set(workflow.match(new RegExp(`(?<=\\b${context}\\.)\\w+`, "g")))].filter(
      // GitHub reserves the prefix, and a person's own GITHUB_TOKEN is not for the stand-in.
      (name) => !name.startsWith("GITHUB_"),
    );
  const valuesOf = (names: readonly string[]): Record<string, string> =>
    Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
  const secretNames = namesIn("secrets");
  return { secrets: valuesOf(secretNames), variables: valuesOf(namesIn("vars")), secretNames };
}

function signsIn(agent: AgentName, secret: string): boolean {
  return secretNamesOf(VENDORS[AGENTS[agent].vendor]).includes(secret);
}

export function canSignIn(agent: AgentName, { secrets }: SignIn): boolean {
  return Object.keys(secrets).some((name) => signsIn(agent, name));
}

export function checkSignIn(agent: AgentName, signIn: LocalSignIn): void {
  if (canSignIn(agent, signIn)) return;
  const names = signIn.secretNames.filter((name) => signsIn(agent, name));
  throw new Error(
    `The agent ${agent} has no way to sign in. Set one of ${names.join(", ")}, or give --agent-command.\n${AGENTS[agent].signInHint ?? ""}`.trim(),
  );
}

/**
 * Refuses early if bubblewrap is missing. The first job would refuse too, but in words meant for a runner's
 * owner.
 */
export async function checkIsolation({ secrets }: SignIn, env: NodeJS.ProcessEnv): Promise<void> {
  const names = Object.keys(secrets);
  if (names.length === 0 || env.SLICEWISE_ISOLATION === "off") return;
  const probe = await execa("bwrap", ["--version"], {
    env: { PATH: env.PATH },
    extendEnv: false,
    reject: false,
  });
  if (!probe.failed) return;
  throw new Error(
    `To keep ${names.join(", ")} from the agent, jobs run under bubblewrap (bwrap), which is not on PATH. ` +
      "Install it, on Linux. Or set SLICEWISE_ISOLATION=off, and then the agent and the code that it writes can read the key.",
  );
}
