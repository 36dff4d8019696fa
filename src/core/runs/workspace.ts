import { ATTRIBUTES, lfsPatterns } from "../change/lfs.ts";
import { isRestricted } from "../config/network.ts";
import { SUBMODULE_MODE, type Tree } from "../model/facts.ts";
import { filesAbove } from "../model/paths.ts";
import type { Sandbox } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";
import { reachable, standingRefusals } from "./network.ts";

/** What a job's workspace has and lacks, as far as the server can tell from the commit and the config. */

const MAX_LISTED = 30;

/** Describes the workspace at a commit. `paths` are the paths that the agent may write. */
export function sandboxAt(turn: Turn, commit: string, paths: readonly string[]): Sandbox {
  const { checkout, docker, limits } = turn.config;
  const tree = turn.facts.get("tree", { commit });
  const submodules = [...tree.entries].flatMap(([path, { mode }]) => (mode === SUBMODULE_MODE ? [path] : []));
  return {
    minutes: limits.runMinutes,
    checkout,
    submodules: submodules.slice(0, MAX_LISTED),
    lfsPatterns: lfsPatterns(textsAbove(turn, tree, ATTRIBUTES, paths)).slice(0, MAX_LISTED),
    verifiesWithDocker: docker,
    ...(isRestricted(turn.config) && { network: networkOf(turn) }),
  };
}

function networkOf(turn: Turn): NonNullable<Sandbox["network"]> {
  const { learning, tickets } = turn.state;
  const { hosts = [], unproxied = [] } = standingRefusals(turn, tickets) ?? {};
  return {
    hosts: reachable(turn.config, learning?.hosts ?? []),
    refused: hosts.slice(0, MAX_LISTED).map(({ host, by }) => ({ host, by })),
    unproxied: unproxied.slice(0, MAX_LISTED),
  };
}

/** The texts of the files of this name, such as `.gitattributes`, from the root down to each of these paths. */
export function textsAbove(
  { facts }: Turn,
  tree: Tree,
  name: string,
  paths: readonly string[],
): Map<string, string> {
  const places = ["", ...paths].flatMap((path) => filesAbove(path, name));
  const files = [...new Set(places)].flatMap((path) => {
    const entry = tree.entries.get(path);
    return entry?.mode.startsWith("100") ? [{ path, blob: entry.sha }] : [];
  });
  facts.require(
    "text",
    files.map(({ blob }) => ({ blob })),
  );
  return new Map(files.map(({ path, blob }) => [path, facts.get("text", { blob })]));
}
