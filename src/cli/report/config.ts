/** The config by which a report judges: the file that was named, or else the repository's own. */

import { readFile } from "node:fs/promises";
import { CONFIG_PATHS, idOf, type RepositoryName } from "../../core/config/location.ts";
import { type FileReader, resolveConfig } from "../../core/config/resolve.ts";
import { type Config, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import type { History } from "../../github/report/history.ts";
import { readConfigFile } from "../support/config-file.ts";

export interface ChosenConfig {
  readonly config: Config;
  /** The files that were read, nearest first. With none, the defaults apply. */
  readonly files: readonly string[];
  /** Why the repository's own config could not be used. */
  readonly problems: readonly string[];
}

export interface LocalConfig {
  readonly file: string;
  readonly config: Config;
  readonly hasBase: boolean;
}

export async function readLocalConfig(file: string): Promise<LocalConfig> {
  const result = await readConfigFile(file);
  if (!result.ok) throw new Error(result.problems.map((problem) => `${file}: ${problem}`).join("\n"));
  return { file, config: result.config, hasBase: result.base !== null };
}

export async function chooseConfig(
  history: History,
  home: RepositoryName,
  local: LocalConfig | undefined,
): Promise<ChosenConfig> {
  const fromGitHub: FileReader = (location) => history.configFile(location);
  if (local) return withBases(local, home, fromGitHub);
  if (history.opening.isConfigHidden)
    return defaults(["The token may not read the repository's files. Name a copy with --config FILE."]);
  const resolution = await resolveConfig(home, fromGitHub);
  return resolution.ok ? { ...resolution, problems: [] } : defaults(resolution.problems);
}

function defaults(problems: readonly string[]): ChosenConfig {
  return { config: DEFAULT_CONFIG, files: [], problems };
}

/** The file takes the place of the repository's own, so what it extends is read from GitHub. */
async function withBases(local: LocalConfig, home: RepositoryName, read: FileReader): Promise<ChosenConfig> {
  const { file, config, hasBase } = local;
  if (!hasBase) return { config, files: [file], problems: [] };
  const [own, otherSpelling] = CONFIG_PATHS.map((path) => idOf({ ...home, path }));
  const resolution = await resolveConfig(home, async (location) => {
    if (idOf(location) === own) return readFile(file);
    return idOf(location) === otherSpelling ? null : read(location);
  });
  if (!resolution.ok)
    throw new Error(resolution.problems.map((text) => text.replace(CONFIG_PATHS[0], () => file)).join("\n"));
  return { config: resolution.config, files: [file, ...resolution.files.slice(1)], problems: [] };
}
