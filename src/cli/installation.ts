import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CONFIG_PATHS } from "../core/config/location.ts";
import { WORKFLOW_FILE } from "../ticket/ticket.ts";

export const PACKAGE_ROOT = fileURLToPath(new URL("../../", import.meta.url));

export const [CONFIG_PATH] = CONFIG_PATHS;
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}` as const;
export const ACTION_FOLDER = ".github/actions/slicewise/";

/** The Action's one script, in a repository. */
export const ACTION_PATH = `${ACTION_FOLDER}index.cjs` as const;
/** For editors. It is upgraded with the Action, and needs no published address. */
export const SCHEMA_PATH = `${ACTION_FOLDER}slicewise.schema.json` as const;
export const METADATA_PATH = `${ACTION_FOLDER}action.yml` as const;

/** An upgrade replaces these. */
export const ACTION_FILES = [METADATA_PATH, ACTION_PATH, SCHEMA_PATH] as const;

export const RUN_INIT =
  "Run `slicewise init` in the repository, and commit the result to the default branch.";

/** What a repository holds once Slicewise is set up in it, and where this package keeps each file. */
const INSTALLED = {
  [WORKFLOW_PATH]: "templates/slicewise.yml",
  [METADATA_PATH]: "templates/action.yml",
  [ACTION_PATH]: "dist/action/index.cjs",
  [SCHEMA_PATH]: "schema/slicewise.schema.json",
};

/** This package's copy of a file that is installed at `path`. */
export async function packagedFile(path: keyof typeof INSTALLED): Promise<string> {
  const source = INSTALLED[path];
  return readFile(join(PACKAGE_ROOT, source), "utf8").catch((cause: unknown) => {
    throw new Error(`Cannot read ${source} in ${PACKAGE_ROOT}. Run \`npm run build\` there.`, { cause });
  });
}

export type Files = Map<string, Uint8Array | string>;

/** The workflow, the Action and the config, by their paths in a repository. */
export async function installedFiles(configText: string): Promise<Files> {
  const files: Files = new Map([[CONFIG_PATH, configText]]);
  for (const path of [WORKFLOW_PATH, METADATA_PATH, ACTION_PATH] as const) {
    files.set(path, await packagedFile(path));
  }
  return files;
}
