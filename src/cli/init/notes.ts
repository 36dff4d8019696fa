import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeText } from "../../core/config/parse.ts";
import { BOTH_FILES } from "../../core/config/resolve.ts";
import type { Config } from "../../core/config/schema.ts";
import type { Folder } from "../detect/guess/guess.ts";
import { submodulesOf } from "../detect/guess/needs.ts";
import type { RepositoryGuess } from "../detect/repository.ts";
import { judgeSignIns } from "../doctor/model-sign-in.ts";
import { networkPatches } from "../doctor/network.ts";
import { settingPatches, submoduleTokenPatch } from "../doctor/patches.ts";
import { jobsIn, judgeWorkflow } from "../doctor/workflow.ts";
import { ACTION_FOLDER, CONFIG_PATH, WORKFLOW_PATH } from "../support/installation.ts";
import { ignoredByRepository } from "./checkout.ts";
import { ENTERPRISE_NEEDS, enterpriseVersionFor } from "./enterprise.ts";
import { configGaps, workflowGaps } from "./gaps.ts";
import { asYaml, type Installation } from "./install.ts";
import { ACTIONLINT_IGNORES } from "./linters/actionlint.ts";
import { lintersOf } from "./linters/detect.ts";

/** What keeps the installed files from working. `init` mends none of it, since those files are a person's. */
export async function installationNotes(
  root: string,
  tree: Folder,
  installation: Installation,
  settings: Config,
  guess: RepositoryGuess,
  isEnterpriseServer: boolean,
): Promise<string[]> {
  const { config, workflow, previous } = installation;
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
  const text = decodeText(await readFile(join(root, workflow.path)));
  notes.push(
    ...(isEnterpriseServer ? [ENTERPRISE_NEEDS] : []),
    ...workflowNotes(text, settings, enterpriseVersionFor(text, isEnterpriseServer)),
    ...submoduleNotes(tree, text, installation, settings),
  );
  if (workflow.outcome === "kept") notes.push(...workflowGaps(text, guess, config.outcome !== "kept"));
  if (config.outcome === "kept") notes.push(...configGaps(tree, guess, settings));
  if (config.path === CONFIG_PATH && existsSync(join(root, asYaml(CONFIG_PATH)))) {
    notes.push(BOTH_FILES);
  }
  return [...notes, ...linterNotes(tree, installation)];
}

/** One note for each fix, since an unrelated workflow of that name lacks a dozen things. */
function workflowNotes(text: string, settings: Config, enterpriseVersion: string | null): string[] {
  const jobs = jobsIn(text);
  const problems = [
    ...judgeWorkflow(text, enterpriseVersion),
    ...settingPatches(jobs, settings),
    ...networkPatches(jobs, settings),
    ...judgeSignIns(jobs, settings),
  ];
  return [...new Set(problems.map(({ fix }) => fix))].map((fix) =>
    [...problems.filter((problem) => problem.fix === fix).map(({ summary }) => summary), fix].join("\n"),
  );
}

/** Only GitHub knows whether a submodule is private. A new workflow's own comments cover the unlikely case. */
function submoduleNotes(
  tree: Folder,
  text: string,
  { workflow }: Installation,
  { checkout }: Config,
): string[] {
  const mayBePrivate = submodulesOf(tree).some(
    (address) => workflow.outcome === "kept" || !address.startsWith("https://"),
  );
  const patch = checkout.submodules && mayBePrivate ? submoduleTokenPatch(jobsIn(text)) : null;
  return patch ? [`If a submodule is private, a job's own token cannot read it. ${patch}`] : [];
}

/** What would make the guessed commands fail, or litter an agent's change. */
export async function guessNotes(root: string, guess: RepositoryGuess): Promise<string[]> {
  // Many repositories ignore Python's bytecode by its ending.
  const sampleOf = (folder: string): string => folder.replace(/__pycache__\/$/, "$&module.pyc");
  const ignored = await ignoredByRepository(root, guess.leaves.map(sampleOf));
  const exposed = guess.leaves.filter((folder) => !ignored.includes(sampleOf(folder)));
  const litter = `Add ${exposed.join(", ")} to .gitignore, or what commands leave there becomes part of an agent's change.`;
  return [...guess.notes, ...(exposed.length > 0 ? [litter] : [])];
}

/** Names the linters that `init` could not keep off its files. */
function linterNotes(tree: Folder, { workflow, ignores }: Installation): string[] {
  const ignore = JSON.stringify(ACTIONLINT_IGNORES);
  const notes = ignores
    .filter(({ outcome }) => outcome === "kept")
    .map(
      ({ path }) =>
        `actionlint will refuse the workflow. Under \`paths\` in ${path}, add:\n${WORKFLOW_PATH}: { ignore: ${ignore} }`,
    );
  if (workflow.outcome === "created" && lintersOf(tree).has("reuse")) {
    notes.push(
      `REUSE needs a licence for ${ACTION_FOLDER}**. Declare it as MIT, with the copyright of The Slicewise authors.`,
    );
  }
  return notes;
}
