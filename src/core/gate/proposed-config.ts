import { createHash } from "node:crypto";
import { CONFIG_PATHS } from "../config/location.ts";
import { parseFile } from "../config/parse.ts";
import { BOTH_FILES } from "../config/resolve.ts";
import { setSystemBlockers } from "../findings/findings.ts";
import * as say from "../messages/config.ts";
import type { ConfigChange } from "../model/facts.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import type { ProposedConfig } from "./input.ts";

/**
 * Checks the config that a pull request proposes, or returns null if it changes none. An invalid config would
 * pause every task, so it raises a BLOCKER.
 */
export function checkProposedConfig(turn: Turn, pull: Pull): ProposedConfig | null {
  const changes = mayChangeConfig(turn, pull)
    ? turn.facts.get("configChanges", { base: pull.baseHead, head: pull.head })
    : [];
  const proposed = changes.length > 0 ? check(turn, changes) : null;
  const problems = proposed?.problems ?? [];
  const key = createHash("sha256").update(problems.join("\n")).digest("hex").slice(0, 16);
  setSystemBlockers(turn, pull.number, "config", problems.length > 0 ? [{ key, ...say.BREAKS_CONFIG }] : []);
  return proposed;
}

/** The snapshot answers this for the key's own pull request. A task reads the diffs of its pull requests anyway. */
function mayChangeConfig({ situation, snapshot, facts }: Turn, pull: Pull): boolean {
  if (pull.number === situation.number) return snapshot.mayChangeConfig;
  const { files, isComplete } = facts.diff(pull.baseHead, pull.head);
  return !isComplete || files.some((file) => CONFIG_PATHS.some((path) => path === file.path));
}

function check({ snapshot }: Turn, changes: readonly ConfigChange[]): ProposedConfig {
  const untouched = snapshot.repository.configFiles.filter(
    (file) => !changes.some(({ path }) => path === file.path),
  );
  const written = changes.flatMap(({ path, content }) => (content ? [{ path, content }] : []));
  const fileCount = untouched.length + written.length;
  const problems = fileCount > 1 ? [BOTH_FILES] : [];
  let base: string | null = null;
  for (const { path, content } of written) {
    const parsed = parseFile(content);
    if (parsed.ok) base = parsed.base;
    else problems.push(...parsed.problems.map((problem) => `${path}: ${problem}`));
  }
  return { problems, isRemoved: fileCount === 0, base };
}
