import { mkdtemp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type AgentName, AGENTS } from "../../ticket/agents.ts";
import { carryNpmSettings } from "../home/settings.ts";
import { commandEnvironment } from "../isolation/environment.ts";
import { NeedsPerson, RunnerError } from "../support/job.ts";
import { isExecutable, runProcess } from "../support/process.ts";
import { excerpt } from "../support/text.ts";
import type { Work } from "../work.ts";
import { registryTokenOf } from "../workspace/registry-token.ts";

/**
 * Returns the path of the agent's program. PATH is not searched: its copy could be any version, or a person's
 * own.
 */
export async function install(
  { job, scratchDir, signal, isolation }: Work,
  name: AgentName,
): Promise<string> {
  const cli = AGENTS[name];
  const given = job.agentPaths?.[name];
  if (given) {
    const path = resolve(job.checkoutDir, given);
    if (isExecutable(path)) return path;
    throw new NeedsPerson(
      `${cli.title} could not be started: there is no program at ${path}. Correct or remove the repository variable ${cli.pathVariable}.`,
    );
  }

  job.log(`Installing ${cli.title} ${cli.version}.`);
  const dir = await mkdtemp(join(scratchDir, `${name}-`));
  const release = `${cli.package}@${cli.version}`;
  // An install script may have to put the binary in place, and newer npm wants such scripts named.
  await writeFile(join(dir, "package.json"), JSON.stringify({ allowScripts: { [release]: true } }));
  const env = commandEnvironment(job, ["NPM_CONFIG_REGISTRY", "npm_config_registry"], dir, isolation.isOn);
  // A mirror may want the registry token. npm sends it only to the address that setup-node was given.
  const hasMirror = env.NPM_CONFIG_REGISTRY || env.npm_config_registry;
  const signsIn = hasMirror && "NODE_AUTH_TOKEN" in (await carryNpmSettings(job, dir));
  const npm = await runProcess("npm", ["install", "--prefix", dir, "--no-audit", "--no-fund", release], {
    cwd: dir,
    env: { ...env, ...(signsIn && { NODE_AUTH_TOKEN: registryTokenOf(job) }) },
    signal,
    wrapper: isolation.confine({ write: [dir], network: "open" }),
  });
  if (npm.exitCode === 0) return join(dir, "node_modules", ".bin", name);
  throw new RunnerError(
    `${cli.title} ${cli.version} could not be installed. Check that the runner has npm and can reach its registry, or set the repository variable ${cli.pathVariable} to an installed copy.\n${excerpt(npm.output)}`,
  );
}
