import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { DEFAULT_CONFIG } from "../../core/config/schema.ts";
import { readConfigFile } from "../config-file.ts";
import { findRoot, readTree, repositoryName } from "./checkout.ts";
import { guessRepository } from "./guess/repository.ts";
import { type InstalledFile, install } from "./install.ts";
import { commitStep, type NextStep, stepsOnGitHub } from "./next-steps.ts";
import { formatterNotes, guessNotes, installationNotes } from "./notes.ts";

/** What `init --json` prints. */
export interface Report {
  readonly root: string;
  readonly projects: readonly string[];
  readonly files: readonly InstalledFile[];
  /** What was the matter with the Action that this run replaced. */
  readonly replaced: string | null;
  /** As the config now has them, guessed or not. */
  readonly setup: readonly string[];
  readonly verify: readonly string[];
  readonly notes: readonly string[];
  readonly steps: readonly NextStep[];
}

export async function setUp(directory: string, appId: number | undefined): Promise<Report> {
  const root = await findRoot(directory);
  const tree = await readTree(root);
  const guess = guessRepository(tree);
  const installation = await install(root, guess);

  const { previous } = installation;
  const { path, outcome } = installation.config;
  const read = await readConfigFile(join(root, path));
  const config = read.ok ? read.config : DEFAULT_CONFIG;
  const notes = [
    ...(await installationNotes(root, installation)),
    ...(read.ok ? [] : read.problems.map((problem) => `${path}: ${problem}`)),
    ...(outcome === "kept" ? [] : await guessNotes(root, guess)),
    // A base, which is on GitHub, may set it.
    ...(read.ok && read.base === null && config.verify.length === 0
      ? [noVerify(path, guess.setup, guess.verify)]
      : []),
    ...formatterNotes(tree),
  ];
  const commit = await commitStep(root, await realpath(directory), installation);
  return {
    root,
    projects: guess.projects,
    files: [installation.config, installation.workflow, ...installation.action],
    replaced: previous?.state === "older" || previous?.state === "too-old" ? previous.summary : null,
    setup: config.setup,
    verify: config.verify,
    notes,
    steps: [...(commit ? [commit] : []), ...stepsOnGitHub(config, appId, await repositoryName(root))],
  };
}

function noVerify(path: string, setup: readonly string[], verify: readonly string[]): string {
  const lead = `No task can start until \`verify\` in ${path} names the commands that check this repository.`;
  const guess = ` A guess:\nsetup: ${JSON.stringify(setup)}\nverify: ${JSON.stringify(verify)}`;
  return `${lead} If they need a toolchain, add its step to the workflow.${verify.length > 0 ? guess : ""}`;
}
