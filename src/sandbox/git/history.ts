/** Questions about ancestry. */

import type { Commit, ObjectStore } from "./objects.ts";

/** A commit and all its ancestors, each after its parents. */
function ancestry(objects: ObjectStore, tip: string): ReadonlySet<string> {
  return objects.cached(`ancestry ${tip}`, () => {
    const done = new Set<string>();
    const path = [tip];
    for (let sha = path.at(-1); sha !== undefined; sha = path.at(-1)) {
      const parent = objects.commit(sha).parents.find((candidate) => !done.has(candidate));
      if (parent) path.push(parent);
      else {
        done.add(sha);
        path.pop();
      }
    }
    return done;
  });
}

export function isAncestor(objects: ObjectStore, ancestor: string, descendant: string): boolean {
  return ancestry(objects, descendant).has(ancestor);
}

export function mergeBase(objects: ObjectStore, one: string, other: string): string | undefined {
  return [...ancestry(objects, one)].findLast((sha) => isAncestor(objects, sha, other));
}

/** What `head` has and `base` lacks, oldest first. */
export function commitsBetween(objects: ObjectStore, base: string | undefined, head: string): Commit[] {
  return [...ancestry(objects, head)]
    .filter((sha) => base === undefined || !isAncestor(objects, sha, base))
    .map((sha) => objects.commit(sha));
}
