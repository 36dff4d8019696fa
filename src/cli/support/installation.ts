import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { CONFIG_PATHS } from "../../core/config/location.ts";
import { WORKFLOW_FILE } from "../../ticket/ticket.ts";

export const PACKAGE_ROOT = fileURLToPath(new URL("../../../", import.meta.url));

export const [CONFIG_PATH] = CONFIG_PATHS;
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}` as const;
export const ACTION_FOLDER = ".github/actions/slicewise/";

/** The Action's one script. It has no extension, so that no linter, compiler or test runner picks it up. */
export const ACTION_PATH = `${ACTION_FOLDER}run-ticket` as const;
/** The config's schema, for editors. It is upgraded with the Action, and no formatter knows its extension. */
export const SCHEMA_PATH = `${ACTION_FOLDER}config.schema` as const;
export const METADATA_PATH = `${ACTION_FOLDER}action.yml` as const;

/** Version 0.1.0 used these names. An upgrade keeps them, since a repository's own files may refer to them. */
export const FIRST_ACTION_PATH = `${ACTION_FOLDER}index.cjs` as const;
export const FIRST_SCHEMA_PATH = `${ACTION_FOLDER}slicewise.schema.json` as const;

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

/** The text of `action.yml`, for an Action whose script is at `scriptPath`. */
export async function metadataFor(scriptPath: string): Promise<string> {
  return (await packagedFile(METADATA_PATH)).replace(/(?<=^ +main: ).*/m, posix.basename(scriptPath));
}

/** The workflow, the Action and the config, by their paths in a repository. */
export async function installedFiles(configText: string): Promise<Files> {
  return new Map([
    [CONFIG_PATH, configText],
    [WORKFLOW_PATH, await packagedFile(WORKFLOW_PATH)],
    [METADATA_PATH, await metadataFor(ACTION_PATH)],
    [ACTION_PATH, await packagedFile(ACTION_PATH)],
  ]);
}
