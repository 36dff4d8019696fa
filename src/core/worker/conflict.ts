import type { FileChange } from "../../ticket/result.ts";
import * as say from "../messages/merging.ts";
import type { TreeEntry } from "../model/facts.ts";
import { versionOf } from "../review/diff.ts";
import type { Turn } from "../turn/turn.ts";

/** A merge, file by file. The server works this out from GitHub's trees, and takes no agent's word for it. */
export interface Conflict {
  /** The paths that the two sides changed differently. The agent may write only these. */
  readonly both: readonly string[];
  /** The files that only the base changed, which are taken from it as they are. */
  readonly theirsAlone: readonly { readonly path: string; readonly entry: TreeEntry | null }[];
  readonly isComplete: boolean;
}

export function conflictBetween(turn: Turn, head: string, from: string): Conflict {
  turn.facts.require("diff", [
    { base: from, head },
    { base: head, head: from },
  ]);
  const [ours, theirs] = [turn.facts.diff(from, head), turn.facts.diff(head, from)];
  const ourVersions = new Map(ours.files.map((file) => [file.path, versionOf(file)]));
  const differing = theirs.files.filter((file) => ourVersions.get(file.path) !== versionOf(file));
  return {
    both: differing.filter(({ path }) => ourVersions.has(path)).map(({ path }) => path),
    theirsAlone: differing
      .filter(({ path }) => !ourVersions.has(path))
      .map(({ path, after }) => ({ path, entry: after })),
    isComplete: ours.isComplete && theirs.isComplete,
  };
}

export function checkResolution({ both }: Conflict, changes: readonly FileChange[]): string[] {
  return changes.flatMap((change) => {
    if (!both.includes(change.path)) return [say.notInConflict(change.path)];
    const hasMarkers = change.action === "write" && /^(?:<{7}|>{7})(?: |$)/m.test(atob(change.base64));
    return hasMarkers ? [say.markersLeft(change.path)] : [];
  });
}
