import type { FileContent } from "../model/facts.ts";
import {
  CONFIG_PATHS,
  type FileLocation,
  filesNamedBy,
  fullNameOf,
  idOf,
  isConfigPath,
  OWNERS_REPOSITORY,
  type RepositoryName,
  usualFilesOf,
} from "./location.ts";
import { mergeSettings, withDefaults } from "./merge.ts";
import { DOCKER_IS_OPEN, hasDockerConflict } from "./network.ts";
import { parseFile, type Refused } from "./parse.ts";
import type { Config, Settings } from "./schema.ts";

const MAX_BASES = 4;

export const BOTH_FILES = `There are both ${CONFIG_PATHS.join(" and ")}. Keep one.`;

/**
 * Reads a file from its repository's default branch. It gives null if there is no such file or repository, as
 * far as the reader may see. Its errors are not caught here.
 */
export type FileReader = (file: FileLocation) => Promise<FileContent | null>;

/** `files` names the config files that were read, nearest first. Each problem starts with its file's name. */
export type Resolution =
  { readonly ok: true; readonly config: Config; readonly files: readonly string[] } | Refused;

interface Found {
  readonly ok: true;
  readonly name: string;
  readonly settings: Settings;
  readonly base: string | null;
}

/** A repository's config: its own file or else its owner's, laid over the bases that `_extends` leads to. */
export async function resolveConfig(home: RepositoryName, read: FileReader): Promise<Resolution> {
  const find = (files: readonly FileLocation[]): Promise<Found | Refused | null> =>
    findOne(files, home, read);
  const chain: Found[] = [];
  let file =
    (await find(usualFilesOf(home))) ?? (await find(usualFilesOf({ ...home, repo: OWNERS_REPOSITORY })));
  while (file) {
    if (!file.ok) return file;
    chain.push(file);
    const { name, base } = file;
    if (base === null) break;
    if (chain.length > MAX_BASES) {
      return refuse(name, `_extends leads through more than ${MAX_BASES} bases. Shorten the chain.`);
    }
    const candidates = filesNamedBy(base, home);
    const names = candidates.map((candidate) => nameOf(candidate, home));
    const repeated = chain.find((earlier) => names.includes(earlier.name));
    if (repeated)
      return refuse(name, `_extends leads back to ${repeated.name}. Remove it, or name another base.`);
    file =
      (await find(candidates)) ??
      refuse(
        name,
        `_extends names ${names[0]}, which is not on that repository's default branch, or is hidden from the App. Correct the name, or install the App there.`,
      );
  }
  const config = withDefaults(mergeSettings(chain.map(({ settings }) => settings)));
  if (chain[0] && hasDockerConflict(config)) return refuse(chain[0].name, DOCKER_IS_OPEN);
  return { ok: true, config, files: chain.map(({ name }) => name) };
}

async function findOne(
  candidates: readonly FileLocation[],
  home: RepositoryName,
  read: FileReader,
): Promise<Found | Refused | null> {
  let found: Found | Refused | null = null;
  for (const file of candidates) {
    const content = await read(file);
    if (content === null) continue;
    const name = nameOf(file, home);
    if ("unreadable" in content) return refuse(name, content.unreadable);
    if (found) return refuse(name, BOTH_FILES);
    const parsed = parseFile(content);
    if (parsed.ok) found = { ...parsed, name };
    else found = refuse(name, ...(isConfigPath(file.path) ? parsed.problems : [unquoted(parsed.problems)]));
  }
  return found;
}

/**
 * Words a problem without quoting the file. `_extends` can name any YAML file that the App may read, and a
 * quote would show its keys to people who may not.
 */
function unquoted([first = ""]: readonly string[]): string {
  const line = /^Line \d+: /.exec(first)?.[0] ?? "";
  return `${line}This is not a valid config. Run slicewise config check on it to see why.`;
}

function nameOf(file: FileLocation, home: RepositoryName): string {
  return fullNameOf(file) === fullNameOf(home) ? file.path : idOf(file);
}

function refuse(name: string, ...problems: string[]): Refused {
  return { ok: false, problems: problems.map((problem) => `${name}: ${problem}`) };
}
