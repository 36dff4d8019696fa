import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

export const PACKAGE_ROOT = fileURLToPath(new URL("../../", import.meta.url));

export const CONFIG_PATH = ".github/slicewise.yml";
export const WORKFLOW_PATH = ".github/workflows/slicewise.yml";
export const ACTION_FOLDER = ".github/actions/slicewise/";

/** The Action's one script, in a repository. */
export const ACTION_PATH = `${ACTION_FOLDER}index.cjs` as const;
/** For editors. It is upgraded with the Action, and needs no published address. */
export const SCHEMA_PATH = `${ACTION_FOLDER}slicewise.schema.json` as const;
const METADATA_PATH = `${ACTION_FOLDER}action.yml` as const;

/** An upgrade replaces these. */
export const ACTION_FILES = [METADATA_PATH, ACTION_PATH, SCHEMA_PATH] as const;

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

export interface SignIn {
  readonly secrets: Readonly<Record<string, string>>;
  readonly variables: Readonly<Record<string, string>>;
  /** Every secret that the workflow reads, set or not. */
  readonly secretNames: readonly string[];
}

/** The secrets and variables that the workflow reads, as far as `env` has them. Nothing else is taken. */
export async function signInFrom(env: NodeJS.ProcessEnv): Promise<SignIn> {
  // Through the parser, so that a name in a comment does not count.
  const workflow = JSON.stringify(parse(await packagedFile(WORKFLOW_PATH)));
  const namesIn = (context: string): string[] =>
    [...new Set(workflow.match(new RegExp(`(?<=\\b${context}\\.)\\w+`, "g")))].filter(
      // GitHub reserves the prefix, and a person's own GITHUB_TOKEN is not for the stand-in.
      (name) => !name.startsWith("GITHUB_"),
    );
  const valuesOf = (names: readonly string[]): Record<string, string> =>
    Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
  const secretNames = namesIn("secrets");
  return { secrets: valuesOf(secretNames), variables: valuesOf(namesIn("vars")), secretNames };
}
