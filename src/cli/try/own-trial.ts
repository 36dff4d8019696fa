import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { stringify } from "yaml";
import { CONFIG_PATHS } from "../../core/config/location.ts";
import { BOTH_FILES } from "../../core/config/resolve.ts";
import { type Config, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import { readConfigFile } from "../config-file.ts";
import { guessRepository } from "../init/guess/repository.ts";
import { CONFIG_PATH, installedFiles } from "../installation.ts";
import type { IssueText } from "../issue-text.ts";
import { builtInAgentsOf } from "../model-keys.ts";
import { shellQuote } from "../shell-quote.ts";
import type { SignIn } from "../site.ts";
import { paint, panel, printable } from "../terminal.ts";
import { LocalRepository } from "./local-repository.ts";
import { whatItCanReach } from "./reach.ts";
import { canSignIn, checkIsolation, checkSignIn, signInFrom } from "./sign-in.ts";
import type { Trial } from "./trial.ts";

const VERIFY_IS_NEEDED = "A task needs the commands that check this repository, such as: verify: [npm test]";

interface OwnTask {
  readonly directory: string;
  readonly task: IssueText;
  readonly agentCommand: string | undefined;
  readonly env: NodeJS.ProcessEnv;
}

/** A task on a person's own repository. All that can be refused is refused here, before anything runs. */
export async function ownTrial({ directory, task, agentCommand, env }: OwnTask): Promise<Trial> {
  const repository = await LocalRepository.open(directory);
  const signIn = await signInFrom(env);
  const written = await configOf(repository.root);
  const config = forTrying(written ?? (await guessedConfig(repository, signIn)), agentCommand);
  for (const agent of builtInAgentsOf(config)) checkSignIn(agent, signIn);
  await checkIsolation(signIn, env);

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
      ...(written ? [] : [`There is no ${CONFIG_PATH}, so the commands are a guess.`]),
      "",
      whatItCanReach(config, signIn),
    ].join("\n"),
    needsConsent: true,
    deferral: null,
    async finish(site) {
      const { branch, summary } = await repository.keepResult(site, task);
      console.log(panel("What changed", summary));
      console.log(paint(`The result is on the new branch ${branch}. To read it:`, "good"));
      const isHere = relative(directory, "") === "";
      console.log(printable(`  git ${isHere ? "" : `-C ${shellQuote(directory)} `}show ${branch}`));
    },
  };
}

/** From the work tree, so that a config can be tried before it is committed. */
async function configOf(root: string): Promise<Config | null> {
  const [file, second] = CONFIG_PATHS.map((path) => join(root, path)).filter((path) => existsSync(path));
  if (!file) return null;
  if (second) throw new Error(BOTH_FILES);
  const read = await readConfigFile(file);
  if (!read.ok) throw new Error(printable(read.problems.map((problem) => `${file}: ${problem}`).join("\n")));
  if (read.base !== null) {
    throw new Error(
      `${file} extends ${read.base}, which a trial cannot fetch. For the trial, replace its text with what this prints: slicewise config check ${file} --base COPY_OF_THE_BASE`,
    );
  }
  if (read.config.verify.length === 0) throw new Error(`${file} has no verify. ${VERIFY_IS_NEEDED}`);
  return read.config;
}

/** What `init` would write, with the agent that can sign in. */
async function guessedConfig(repository: LocalRepository, signIn: SignIn): Promise<Config> {
  const { setup, verify } = guessRepository(await repository.committedFiles());
  if (verify.length === 0) {
    throw new Error(
      `There is no ${join(repository.root, CONFIG_PATH)}, and the commit has no tests that Slicewise knows how to run. Create that file; it need not be committed. ${VERIFY_IS_NEEDED}`,
    );
  }
  const agent = canSignIn("codex", signIn) && !canSignIn("claude", signIn) ? "codex" : DEFAULT_CONFIG.agent;
  return { ...DEFAULT_CONFIG, setup: [...setup], verify: [...verify], agent };
}

/** The stand-in has no merge button to press, and a command given here plays every role. */
function forTrying(own: Config, command: string | undefined): Config {
  const config = { ...own, merge: "auto" } as const;
  if (command === undefined) return config;
  const roles = Object.entries(own.roles).map(([role, { agent: _agent, ...rest }]) => [role, rest] as const);
  return { ...config, agent: { command }, roles: Object.fromEntries(roles) };
}
