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
    const { exit, output } = runGit(objects.gitDirectory, ["merge-tree", "--write-tree", ours, theirs], {
      allowedExits: [0, 1],
    });
    return exit === 0 ? output.trim() : undefined;
  });
}
