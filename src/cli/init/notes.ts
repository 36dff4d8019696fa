import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeText } from "../../core/config/parse.ts";
import { BOTH_FILES } from "../../core/config/resolve.ts";
import { judgeWorkflow } from "../doctor/workflow.ts";
import { ACTION_FOLDER, CONFIG_PATH, WORKFLOW_PATH } from "../installation.ts";
import { ignoredByRepository } from "./checkout.ts";
import type { Folder } from "./guess/guess.ts";
import type { RepositoryGuess } from "./guess/repository.ts";
import { asYaml, type Installation } from "./install.ts";

/** What keeps the installed files from working. `init` mends none of it, since those files are a person's. */
export async function installationNotes(
  root: string,
  { config, workflow, previous }: Installation,
): Promise<string[]> {
  const notes: string[] = [];
  if (previous?.state === "newer") {
    notes.push(
      `${previous.summary} It was kept. Upgrade Slicewise, or to go back, delete ${ACTION_FOLDER} and run this again.`,
    );
  }
  if (workflow.path !== WORKFLOW_PATH) {
    notes.push(
      `Slicewise starts its workflow by the name ${WORKFLOW_PATH}. Rename ${workflow.path} to that.`,
    );
  }
  if (workflow.outcome === "kept") notes.push(...workflowNotes(await readFile(join(root, workflow.path))));
  if (config.path === CONFIG_PATH && existsSync(join(root, asYaml(CONFIG_PATH)))) {
    notes.push(BOTH_FILES);
  }
  return notes;
}

/** One note for each fix, since an unrelated workflow of that name lacks a dozen things. */
function workflowNotes(content: Uint8Array): string[] {
  const problems = judgeWorkflow(decodeText(content));
  return [...new Set(problems.map(({ fix }) => fix))].map((fix) =>
    [...problems.filter((problem) => problem.fix === fix).map(({ summary }) => summary), fix].join("\n"),
  );
}

/** What would make the guessed commands fail, or litter an agent's change. */
export async function guessNotes(root: string, guess: RepositoryGuess): Promise<string[]> {
  const ignored = await ignoredByRepository(root, guess.leaves);
  const exposed = guess.leaves.filter((folder) => !ignored.includes(folder));
  const litter = `Add ${exposed.join(", ")} to .gitignore, or what commands leave there becomes part of an agent's change.`;
  return [...guess.notes, ...(exposed.length > 0 ? [litter] : [])];
}

/** ESLint is turned off in the Action's first lines. These two have no such comment for a whole file. */
export function formatterNotes(tree: Folder): string[] {
  const covers = (...files: string[]): boolean =>
    !files.some((file) => /\.github\/?(\*|actions|["\r\n]|$)/.test(tree.read(file)));
  const biome = ["biome.json", "biome.jsonc"].find((file) => tree.has(file));
  return [
    ...(tree.read("package.json").includes('"prettier"') && covers(".prettierignore")
      ? [`Add ${ACTION_FOLDER} to .prettierignore, so that a format check passes over the Action.`]
      : []),
    ...(biome && covers(biome)
      ? [`Leave ${ACTION_FOLDER} out of the files in ${biome}, so that Biome passes over the Action.`]
      : []),
  ];
}
