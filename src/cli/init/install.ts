import { ACTION_FILES, ACTION_PATH, CONFIG_PATH, packagedFile, WORKFLOW_PATH } from "../installation.ts";
import { type ActionVersion, actionVersion } from "./action-version.ts";
import { readIfThere, refuseDetours, replaceFile } from "./files.ts";
import type { RepositoryGuess } from "./guess/repository.ts";
import { renderConfig, renderWorkflow } from "./render.ts";

export interface InstalledFile {
  readonly path: string;
  /** `kept` is a file that differs from what `init` would write, and stays as it is. */
  readonly outcome: "created" | "updated" | "unchanged" | "kept";
}

export interface Installation {
  readonly config: InstalledFile;
  readonly workflow: InstalledFile;
  readonly action: readonly InstalledFile[];
  /** The Action that was there before. */
  readonly previous: ActionVersion | null;
}

interface Planned extends InstalledFile {
  readonly content: string;
}

/** Writes the config and the workflow where there are none, and the Action unless it is newer. */
export async function install(root: string, guess: RepositoryGuess): Promise<Installation> {
  const owned = [CONFIG_PATH, WORKFLOW_PATH].flatMap((path) => [path, asYaml(path)]);
  for (const path of [...owned, ...ACTION_FILES]) refuseDetours(root, path);

  const installed = await readIfThere(root, ACTION_PATH);
  const previous = installed === undefined ? null : await actionVersion(installed);
  const ifDifferent = previous?.state === "newer" ? "kept" : "updated";
  const action = await Promise.all(
    ACTION_FILES.map(async (path) => plan(root, path, await packagedFile(path), ifDifferent)),
  );
  const config = await planOwned(root, CONFIG_PATH, renderConfig(guess));
  const workflow = await planOwned(
    root,
    WORKFLOW_PATH,
    renderWorkflow(await packagedFile(WORKFLOW_PATH), guess),
  );

  for (const { path, outcome, content } of [...action, config, workflow]) {
    if (outcome === "created" || outcome === "updated") await replaceFile(root, path, content);
  }
  return { config: listed(config), workflow: listed(workflow), action: action.map(listed), previous };
}

export function asYaml(path: string): string {
  return path.replace(/\.yml$/, ".yaml");
}

/** A file that is its owner's once it exists, under either extension. */
async function planOwned(root: string, path: string, content: string): Promise<Planned> {
  const usual = await plan(root, path, content, "kept");
  const other = await plan(root, asYaml(path), content, "kept");
  return usual.outcome === "created" && other.outcome !== "created" ? other : usual;
}

async function plan(
  root: string,
  path: string,
  content: string,
  ifDifferent: "kept" | "updated",
): Promise<Planned> {
  const present = await readIfThere(root, path);
  if (present === undefined) return { path, content, outcome: "created" };
  // git may have changed the line ends.
  return { path, content, outcome: present.replaceAll("\r\n", "\n") === content ? "unchanged" : ifDifferent };
}

function listed({ path, outcome }: Planned): InstalledFile {
  return { path, outcome };
}
