import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { stringify } from "yaml";
import { CONFIG_PATHS } from "../../core/config/location.ts";
import { BOTH_FILES } from "../../core/config/resolve.ts";
import { type Config, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import { UNCHECKED } from "../../core/config/services.ts";
import { readConfigFile } from "../support/config-file.ts";
import { installedFiles, WORKFLOW_PATH } from "../support/installation.ts";
import type { IssueText } from "../support/issue-text.ts";
import { builtInAgentsOf } from "../support/model-keys.ts";
import { shellQuote } from "../support/shell-quote.ts";
import { oneLine, paint, panel, printable } from "../support/terminal.ts";
import { asWritten, guessFor, VERIFY_IS_NEEDED } from "./guessed.ts";
import { LocalRepository } from "./local-repository.ts";
import { withTrialNetwork } from "./network.ts";
import { whatItCanReach } from "./reach.ts";
import { checkIsolation, checkSignIn, signInFrom } from "./sign-in.ts";
import type { Mode, Trial } from "./trial.ts";

interface OwnTask {
  readonly directory: string;
  readonly task: IssueText;
  readonly mode?: Mode | undefined;
  readonly agentCommand: string | undefined;
  readonly env: NodeJS.ProcessEnv;
}

/** A task on a person's own repository. All that can be refused is refused here, before anything runs. */
export async function ownTrial({ directory, task, mode, agentCommand, env }: OwnTask): Promise<Trial> {
  const repository = await LocalRepository.open(directory);
  const signIn = await signInFrom(env);
  const written = await configOf(repository.root);
  const own = written ? await asWritten(repository, written) : await guessFor(repository, signIn);
  const tried = forTrying(mode === "full" ? withFullProcess(own.config) : own.config, agentCommand);
  const { config, remarks } = withTrialNetwork(tried, signIn);
  for (const agent of builtInAgentsOf(config)) checkSignIn(agent, signIn);
  await checkIsolation(signIn, env);
  const where = relative(directory, "") === "" ? "" : `-C ${shellQuote(directory)} `;
  const toShow = (branch: string): string => `git ${where}show ${branch}`;

  return {
    project: {
      name: "trial",
      defaultBranch: repository.defaultBranch,
      config,
      files: (await installedFiles(stringify(config, { lineWidth: 0 }))).set(WORKFLOW_PATH, own.workflow),
      task,
      signIn,
      addCode: (site) => repository.copyTo(site),
    },
    introduction: [
      paint(`Slicewise, on ${printable(repository.root)} at ${repository.start.slice(0, 7)}`, "heading"),
      "GitHub is a stand-in on this machine, and gets that commit without any uncommitted changes.",
      "What is built goes on a new local branch, even if you stop early. Slicewise changes nothing else in your repository.",
      ...[...own.remarks, ...remarks].map(oneLine),
      "",
      whatItCanReach(config, signIn, own.sources),
    ].join("\n"),
    needsConsent: true,
    remarks: [],
    async finish(site) {
      const { branch, summary } = await repository.keepResult(site, task);
      console.log(panel("What changed", summary));
      console.log(paint(`The result is on the new branch ${branch}. To read it:`, "good"));
      console.log(printable(`  ${toShow(branch)}`));
    },
    async keep(site, mergedHeads) {
      return (await repository.keepUnfinished(site, task, mergedHeads)).map(({ branch, summary }) => ({
        place: `on the new branch ${branch}`,
        command: toShow(branch),
        summary,
      }));
    },
  };
}

/** Reads the config from the work tree, so that it can be tried before it is committed. */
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

/** The label `slicewise` alone would let `process: auto` skip the plan, the scouts and two reviewers. */
function withFullProcess(config: Config): Config {
  if (config.process === "full") return config;
  const { research, review } = config;
  const reviewers = review.reviewers === "auto" ? DEFAULT_CONFIG.review.reviewers : review.reviewers;
  return {
    ...config,
    process: "full",
    research: research === "auto" ? DEFAULT_CONFIG.research : research,
    review: { ...review, reviewers },
  };
}

/** The stand-in has one branch and no merge button to press, and a command given here plays every role. */
function forTrying({ base: _base, ...own }: Config, command: string | undefined): Config {
  // No workflow provides a service here, so the commands reach whichever of those happens to run.
  const services = Object.entries(own.services).map(
    ([name, service]) =>
      [name, service.run === undefined ? { ...service, health: UNCHECKED } : service] as const,
  );
  const config = { ...own, merge: "auto", services: Object.fromEntries(services) } as const;
  if (command === undefined) return config;
  const roles = Object.entries(own.roles).map(([role, { agent: _agent, ...rest }]) => [role, rest] as const);
  return { ...config, agent: { command }, roles: Object.fromEntries(roles) };
}
