import { type Attributes, attributeFilesOf, lfsPatterns } from "../change/lfs.ts";
import type { Tree } from "../model/facts.ts";
import type { Sandbox } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";

/** What a job's workspace has and lacks, as far as the server can tell from the commit and the config. */

export const SUBMODULE_MODE = "160000";
const MAX_LISTED = 30;

/** `paths` are those that the agent may write. */
export function sandboxAt(turn: Turn, commit: string, paths: readonly string[]): Sandbox {
  const { checkout, docker, limits } = turn.config;
  const tree = turn.facts.get("tree", { commit });
  const submodules = [...tree.entries].flatMap(([path, { mode }]) => (mode === SUBMODULE_MODE ? [path] : []));
  return {
    minutes: limits.runMinutes,
    checkout,
    submodules: submodules.slice(0, MAX_LISTED),
    lfsPatterns: lfsPatterns(attributesFor(turn, tree, paths)).slice(0, MAX_LISTED),
    verifiesWithDocker: docker,
  };
}

/** The root's `.gitattributes`, and those between it and these paths. */
export function attributesFor({ facts }: Turn, tree: Tree, paths: readonly string[]): Attributes {
  const files = [...new Set(["", ...paths].flatMap(attributeFilesOf))].flatMap((path) => {
    const entry = tree.entries.get(path);
    return entry?.mode.startsWith("100") ? [{ path, blob: entry.sha }] : [];
  });
  facts.require(
    "text",
    files.map(({ blob }) => ({ blob })),
  );
  return new Map(files.map(({ path, blob }) => [path, facts.get("text", { blob })]));
}
