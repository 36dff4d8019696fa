import { isTestPath } from "../../../ticket/test-paths.ts";
import type { Config } from "../../config/schema.ts";
import type { Slice } from "../../model/plan.ts";
import { allOf } from "../../model/test-command.ts";
import { casesOf } from "./cases.ts";
import type { Lane } from "./lanes.ts";

/** What verification and a worker's trial have in common. */

/** The commands that must pass on a lane's head. Without `ownTests`, a proof runs the slice's own. */
export function commandsFor(config: Config, lane: Lane, { ownTests }: { ownTests: boolean }): string[] {
  const own = ownTests ? (lane.slice?.provingCommand ?? []) : [];
  const criteria = lane.lands
    ? [...lane.criteria, ...casesOf(lane)].flatMap(({ command }) => command ?? [])
    : [];
  return [...new Set([config.verify, own, criteria].flat())];
}

/** One command for tests that no plan could name: the repository's commands, and the slice's own. */
export function everyTest({ verify }: Config, slice: Slice | null): string {
  return allOf([...new Set([verify, slice?.provingCommand ?? []].flat())]);
}

export function testsAmong(files: readonly { readonly path: string }[], slice: Slice | null): string[] {
  return files.map(({ path }) => path).filter((path) => slice?.testFiles.includes(path) || isTestPath(path));
}
