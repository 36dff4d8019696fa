/** A config on this machine's disk, with local copies of its bases. */

import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { mergeSettings, withDefaults } from "../../core/config/merge.ts";
import { DOCKER_IS_OPEN, hasDockerConflict } from "../../core/config/network.ts";
import { MAX_CONFIG_BYTES, parseFile, type Refused } from "../../core/config/parse.ts";
import type { Config, Settings } from "../../core/config/schema.ts";

/** `base` is what the last file's `_extends` names. While there is one, `config` lacks whatever that sets. */
type LocalConfig = { ok: true; config: Config; settings: Settings; base: string | null } | Refused;

/** Problems in `file` do not name it; those in a base do. */
export async function readConfigFile(file: string, bases: readonly string[] = []): Promise<LocalConfig> {
  const chain: Settings[] = [];
  let base: string | null = null;
  for (const path of [file, ...bases]) {
    if (chain.length > 0 && base === null) {
      return { ok: false, problems: [`No _extends leads to ${path}. Add one, or leave out that --base.`] };
    }
    // `end` is inclusive, so an oversize file shows itself without being read whole.
    const parsed = parseFile(
      await buffer(createReadStream(path, { end: MAX_CONFIG_BYTES })).catch(unreadable),
    );
    const prefix = chain.length > 0 ? `In its base ${path}: ` : "";
    if (!parsed.ok) return { ok: false, problems: parsed.problems.map((problem) => prefix + problem) };
    chain.push(parsed.settings);
    base = parsed.base;
  }
  const settings = mergeSettings(chain);
  if (hasDockerConflict(settings)) return { ok: false, problems: [DOCKER_IS_OPEN] };
  return { ok: true, config: withDefaults(settings), settings, base };
}

function unreadable({ code, message }: NodeJS.ErrnoException): { unreadable: string } {
  const known: Readonly<Record<string, string>> = {
    ENOENT: "There is no such file. Check the path; it is usually .github/slicewise.yml.",
    EISDIR: "This is a directory. Name the file, usually .github/slicewise.yml.",
  };
  return {
    unreadable: known[code ?? ""] ?? `The file cannot be read (${message}). Check its path and permissions.`,
  };
}
