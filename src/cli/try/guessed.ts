/** A trial's config and workflow: the repository's own config, or else what `init` would write. */

import { join } from "node:path";
import { parse } from "yaml";
import { withDefaults } from "../../core/config/merge.ts";
import type { Config, Settings } from "../../core/config/schema.ts";
import { AGENT_NAMES, DEFAULT_AGENT } from "../../ticket/agents.ts";
import { guessRepository, type RepositoryGuess } from "../detect/repository.ts";
import { defaultBranchOf } from "../init/checkout.ts";
import { renderConfig, renderWorkflow } from "../init/render.ts";
import type { SignIn } from "../site/site.ts";
import { CONFIG_PATH, packagedFile, WORKFLOW_PATH } from "../support/installation.ts";
import type { LocalRepository } from "./local-repository.ts";
import { canSignIn } from "./sign-in.ts";

export const VERIFY_IS_NEEDED =
  "A task needs the commands that check this repository, such as: verify: [npm test]";

export interface TrialSettings extends Pick<RepositoryGuess, "sources"> {
  readonly config: Config;
  readonly workflow: string;
  /** A person reads these sentences before they agree to the trial. */
  readonly remarks: readonly string[];
}

export async function guessFor(repository: LocalRepository, signIn: SignIn): Promise<TrialSettings> {
  const guess = await guessOf(repository);
  if (guess.verify.length === 0) {
    throw new Error(
      `There is no ${join(repository.root, CONFIG_PATH)}, and the commit has no tests that Slicewise knows how to run. Create that file; it need not be committed. ${VERIFY_IS_NEEDED}`,
    );
  }
  const config = withDefaults(parse(renderConfig(guess)) as Settings);
  const agent = [DEFAULT_AGENT, ...AGENT_NAMES].find((name) => canSignIn(name, signIn)) ?? config.agent;
  const origin =
    Object.keys(guess.sources).length > 0
      ? "come from the repository's CI. Read them: they will run here"
      : "are a guess";
  const remarks = [`There is no ${CONFIG_PATH}, so the commands ${origin}.`, ...remarksOn(guess)];
  return {
    config: { ...config, agent },
    workflow: await workflowFor(guess),
    sources: guess.sources,
    remarks,
  };
}

/** `init` puts the values of CI's variables in a workflow that no trial runs, so they are read from CI again. */
export async function asWritten(repository: LocalRepository, config: Config): Promise<TrialSettings> {
  const whole = await guessOf(repository);
  const named = Object.entries(whole.variables).filter(([name]) => config.env.includes(name));
  const guess = { ...whole, variables: Object.fromEntries(named) };
  const base = config.base ? [`That commit stands in for the config's base, ${config.base}.`] : [];
  return { config, workflow: await workflowFor(guess), sources: {}, remarks: [...base, ...remarksOn(guess)] };
}

async function guessOf(repository: LocalRepository): Promise<RepositoryGuess> {
  return guessRepository(await repository.committedFiles(), await defaultBranchOf(repository.root));
}

/** A toolchain step would install programs on the person's own machine, and the stand-in has no services. */
async function workflowFor(guess: RepositoryGuess): Promise<string> {
  return renderWorkflow(await packagedFile(WORKFLOW_PATH), { ...guess, steps: [], services: {} });
}

function remarksOn({ variables, services }: RepositoryGuess): string[] {
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const servers = Object.keys(services);
  return [
    ...(settings.length > 0 ? [`As in CI, the commands get ${settings.join(", ")}.`] : []),
    ...(servers.length > 0
      ? [
          `CI also starts ${servers.join(", ")}. A trial starts no container, so the commands reach any that runs here.`,
        ]
      : []),
  ];
}
