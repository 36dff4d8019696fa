import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { CONFIG_PATHS } from "../../core/config/location.ts";
import { BOTH_FILES } from "../../core/config/resolve.ts";
import type { Config } from "../../core/config/schema.ts";
import { readConfigFile } from "../config-file.ts";
import { CONFIG_PATH, installedFiles } from "../installation.ts";
import type { IssueText } from "../issue-text.ts";
import { LocalRepository } from "./local-repository.ts";
import { agentsOf } from "../model-keys.ts";
import { whatItCanReach } from "./reach.ts";
import { signInFrom } from "./sign-in.ts";
import { paint, panel, printable } from "../terminal.ts";
import type { Trial } from "./trial.ts";

interface OwnTask {
  readonly directory: string;
  readonly task: IssueText;
  readonly agentCommand: string | undefined;
}

/** A task on a person's own repository. All that can be refused is refused here, before anything runs. */
export async function ownTrial({ directory, task, agentCommand }: OwnTask): Promise<Trial> {
  const repository = await LocalRepository.open(directory);
  const config = forTrying(await configOf(repository.root), agentCommand);
  const signIn = await signInFrom(process.env);
  const builtIn = agentsOf(config).find((agent) => typeof agent === "string");
  if (builtIn && Object.keys(signIn.secrets).length === 0) {
    throw new Error(
      `The agent ${builtIn} has no way to sign in. Set its variable (${signIn.secretNames.join(", ")}), or give --agent-command.`,
    );
  }

  return {
    project: {
      name: "trial",
      config,
      files: await installedFiles(stringify(config, { lineWidth: 0 })),
      task,
      signIn,
      addCode: (site) => repository.copyTo(site),
    },
    introduction: [
      paint(`Slicewise, on ${printable(repository.root)} at ${repository.start.slice(0, 7)}`, "heading"),
      "GitHub is a stand-in on this machine, and gets that commit without any uncommitted changes.",
      "The result goes on a new local branch. Slicewise changes nothing else in your repository.",
      "",
      whatItCanReach(config, signIn),
    ].join("\n"),
    needsConsent: true,
    deferral: null,
    async finish(site) {
      const { branch, summary } = await repository.keepResult(site, task);
      console.log(panel("What changed", summary));
      console.log(paint(`The result is on the new branch ${branch}. To read it:`, "good"));
      console.log(`  git show ${branch}`);
    },
  };
}

/** From the work tree, so that a config can be tried before it is committed. */
async function configOf(root: string): Promise<Config> {
  const [file, second] = CONFIG_PATHS.map((path) => join(root, path)).filter((path) => existsSync(path));
  const needed = "A task needs the commands that check this repository, such as: verify: [npm test]";
  if (!file) throw new Error(`There is no ${join(root, CONFIG_PATH)}. Create it. ${needed}`);
  if (second) throw new Error(BOTH_FILES);
  const read = await readConfigFile(file);
  if (!read.ok) throw new Error(printable(read.problems.map((problem) => `${file}: ${problem}`).join("\n")));
  if (read.base !== null) {
    throw new Error(
      `${file} extends ${read.base}, which a trial cannot fetch. For the trial, replace its text with what this prints: slicewise config check ${file} --base COPY_OF_THE_BASE`,
    );
  }
  if (read.config.verify.length === 0) throw new Error(`${file} has no verify. ${needed}`);
  return read.config;
}

/** The stand-in has no merge button to press, and a command given here plays every role. */
function forTrying(own: Config, command: string | undefined): Config {
  const config = { ...own, merge: "auto" } as const;
  if (command === undefined) return config;
  const roles = Object.entries(own.roles).map(([role, { agent: _agent, ...rest }]) => [role, rest] as const);
  return { ...config, agent: { command }, roles: Object.fromEntries(roles) };
}
