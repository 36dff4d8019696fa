/** Diffs between commits, file by file, as GitHub reports them. */

import { NO_COMMIT, type ObjectStore } from "./objects.ts";
import { runGit } from "./run.ts";

export interface FileDiff {
  readonly path: string;
  readonly previousPath: string | undefined;
  readonly status: "added" | "removed" | "modified" | "renamed" | "changed";
  readonly sha: string;
  readonly additions: number;
  readonly deletions: number;
  /** The diff's hunks, with no file header. Binary and very large files have none. */
  readonly patch: string | undefined;
}

export interface DiffLine {
  /** Line numbers on each side; null where the line does not exist. */
  readonly before: number | null;
  readonly after: number | null;
  /** This line's index among the patch's lines. `hunkStart` is the index of its hunk's header. */
  readonly position: number;
  readonly hunkStart: number;
}

const MAX_PATCH_BYTES = 500_000;
const STATUSES: Record<string, FileDiff["status"]> = { A: "added", D: "removed", R: "renamed", T: "changed" };

/** With no `base`, everything in `head` is new. */
export function diffCommits(
  objects: ObjectStore,
  base: string | undefined,
  head: string,
): readonly FileDiff[] {
  const [from, to] = [base ? objects.commit(base).tree : objects.writeTree([]), objects.commit(head).tree];
  if (from === to) return [];
  return objects.cached(`diff ${from} ${to}`, () =>
    parseDiff(runGit(objects.gitDirectory, ["diff-tree", "-r", "-M", "-z", "--raw", "-p", from, to]).output),
  );
}

function parseDiff(output: string): FileDiff[] {
  const split = output.indexOf("\0\0");
  const fields = output.slice(0, split).split("\0");
  const sections = output.slice(split + 2, -1).split("\ndiff --git ");
  const files: FileDiff[] = [];
  while (fields.length > 0) {
    const [, , oldSha = "", newSha = "", code = ""] = (fields.shift() ?? "").split(" ");
    const status = STATUSES[code.charAt(0)] ?? "modified";
    const previousPath = status === "renamed" ? fields.shift() : undefined;
    // Git prints a change of type as a deletion followed by an addition.
    const hunks = sections.splice(0, status === "changed" ? 2 : 1).flatMap((section) => {
      const start = section.indexOf("\n@@ ");
      return start === -1 ? [] : [section.slice(start + 1)];
    });
    const patch = hunks.join("\n");
    const lines = patch.split("\n");
    files.push({
      path: fields.shift() ?? "",
      previousPath,
      status,
      sha: newSha === NO_COMMIT ? oldSha : newSha,
      additions: lines.filter((line) => line.startsWith("+")).length,
      deletions: lines.filter((line) => line.startsWith("-")).length,
      patch: patch === "" || Buffer.byteLength(patch) > MAX_PATCH_BYTES ? undefined : patch,
    });
  }
  return files;
}

export function linesOf(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after, hunkStart] = [0, 0, 0];
  for (const [position, text] of patch.split("\n").entries()) {
    const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(text);
    if (header) [before, after, hunkStart] = [Number(header[1]), Number(header[2]), position];
    else if (/^[ +-]/.test(text)) {
      lines.push({
        before: text.startsWith("+") ? null : before++,
        after: text.startsWith("-") ? null : after++,
        position,
        hunkStart,
      });
    }
  }
  return lines;
}
