import { mergeBase } from "./history.ts";
import type { ObjectStore } from "./objects.ts";
import { runGit } from "./run.ts";

/** The tree that merging two commits gives, or undefined if they conflict or are unrelated. */
export function mergeTrees(objects: ObjectStore, ours: string, theirs: string): string | undefined {
  return objects.cached(`merge ${ours} ${theirs}`, () => {
    const base = mergeBase(objects, ours, theirs);
    if (base === undefined) return undefined;
    if (base === ours) return objects.commit(theirs).tree;
    if (base === theirs) return objects.commit(ours).tree;
    const { tree, isClean } = attemptMerge(objects, ours, theirs);
    return isClean ? tree : undefined;
  });
}

/** Merges two commits. Files that conflict are in the tree with git's conflict markers. */
export function attemptMerge(
  objects: ObjectStore,
  ours: string,
  theirs: string,
): { tree: string; isClean: boolean; conflicts: string[] } {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const { exit, output } = runGit(objects.gitDirectory, args, { allowedExits: [0, 1] });
  const [tree = "", ...conflicts] = output.split("\0").filter(Boolean);
  return { tree, isClean: exit === 0, conflicts };
}
