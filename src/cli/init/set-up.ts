import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { decodeText } from "../../core/config/parse.ts";
import { type Config, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import type { MethodName } from "../../ticket/sign-ins.ts";
import type { Source } from "../detect/ci/jobs.ts";
import type { LeftOut } from "../detect/ci/read-ci.ts";
import { guessRepository } from "../detect/repository.ts";
import { judgeCi } from "../doctor/ci.ts";
import { jobsIn } from "../doctor/workflow.ts";
import { readConfigFile } from "../support/config-file.ts";
import { defaultBranchOf, findRoot, readTree, repositoryName } from "./checkout.ts";
import { install, type InstalledFile } from "./install.ts";
import { commitStep, type NextStep, signInStep, stepsOnGitHub } from "./next-steps.ts";
import { guessNotes, installationNotes } from "./notes.ts";

/** What `init --json` prints. */
export interface Report {
  readonly root: string;
  readonly projects: readonly string[];
  readonly files: readonly InstalledFile[];
  /** What was the matter with the Action that this run replaced. */
  readonly replaced: string | null;
  /** The commands are those that the config now has, guessed or not. */
  readonly setup: readonly string[];
  readonly verify: readonly string[];
  /** These settings are also those that the config now has. */
  readonly checkout: Config["checkout"];
  readonly env: readonly string[];
  readonly caches: readonly string[];
  readonly network: Config["network"]["mode"];
  /** Each of the config's commands that CI has too is listed with its workflow and job. */
  readonly sources: readonly (Source & { readonly command: string })[];
  /** The images of the workflow's services, by name. There are none if the workflow was kept. */
  readonly services: Readonly<Record<string, string>>;
  /** The parts of CI that are not in the config. There are none if the config was kept. */
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
  readonly steps: readonly NextStep[];
}

export async function setUp(
  directory: string,
  appId: number | undefined,
  isEnterpriseServer = false,
  method?: MethodName,
): Promise<Report> {
  const root = await findRoot(directory);
  const tree = await readTree(root);
  const defaultBranch = await defaultBranchOf(root);
  const guess = guessRepository(tree, defaultBranch);
  const installation = await install(root, tree, guess, isEnterpriseServer);

  const { previous } = installation;
  const { path, outcome } = installation.config;
  const read = await readConfigFile(join(root, path));
  const config = read.ok ? read.config : DEFAULT_CONFIG;
  const notes = [
    ...(await installationNotes(root, tree, installation, config, guess, isEnterpriseServer)),
    ...(read.ok ? [] : read.problems.map((problem) => `${path}: ${problem}`)),
    ...(outcome === "kept" ? [] : await guessNotes(root, guess)),
    ...guess.workflows
      .flatMap((file) =>
        judgeCi(file, tree.read(file), {
          base: config.base ?? defaultBranch,
          landing: config.landing,
          required: [],
          checks: true,
        }),
      )
      .map(({ summary, fix }) => `${summary}\n${fix}`),
    // A config that extends another may inherit `verify`, which cannot be checked here.
    ...(read.ok && read.base === null && config.verify.length === 0
      ? [noVerify(path, guess.setup, guess.verify)]
      : []),
  ];
  const services = installation.workflow.outcome === "kept" ? [] : Object.entries(guess.services);
  const commit = await commitStep(root, await realpath(directory), installation, config);
  const workflow = decodeText(await readFile(join(root, installation.workflow.path)));
  const signIn = signInStep(jobsIn(workflow), config, method);
  return {
    root,
    projects: guess.projects,
    files: [installation.config, installation.workflow, ...installation.action, ...installation.ignores],
    replaced: previous?.state === "older" || previous?.state === "too-old" ? previous.summary : null,
    setup: config.setup,
    verify: config.verify,
    checkout: config.checkout,
    env: config.env,
    caches: config.caches,
    network: config.network.mode,
    sources: Object.entries(guess.sources)
      .filter(([command]) => [...config.setup, ...config.verify].includes(command))
      .map(([command, source]) => ({ command, ...source })),
    services: Object.fromEntries(services.map(([name, { image }]) => [name, image])),
    leftOut: outcome === "kept" ? [] : guess.leftOut,
    notes,
    steps: [
      ...[commit, signIn].filter((step) => step !== null),
      ...stepsOnGitHub(config, appId, await repositoryName(root)),
    ],
  };
}

function noVerify(path: string, setup: readonly string[], verify: readonly string[]): string {
  const lead = `No task can start until \`verify\` in ${path} names the commands that check this repository.`;
  const guess = ` A guess:\nsetup: ${JSON.stringify(setup)}\nverify: ${JSON.stringify(verify)}`;
  return `${lead} If they need a toolchain, add its step to the workflow.${verify.length > 0 ? guess : ""}`;
}
