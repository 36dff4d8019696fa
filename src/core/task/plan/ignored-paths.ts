import { ignoredBy } from "../../change/ignored.ts";
import { isInScope, writablePaths } from "../../change/scope.ts";
import { quotePath } from "../../model/paths.ts";
import type { Plan } from "../../model/plan.ts";
import { textsAbove } from "../../runs/workspace.ts";
import type { Turn } from "../../turn/turn.ts";

/**
 * A fault, worded for the planner, for each new path in a plan that a `.gitignore` would keep out of commits.
 */
export function ignoredPathFaults(turn: Turn, { slices }: Plan, commit: string): string[] {
  const tree = turn.facts.get("tree", { commit });
  const tracked = [...tree.entries.keys()];
  const isNew = (path: string): boolean =>
    !tree.entries.has(path) && !tracked.some((file) => file.startsWith(path.replace(/\/?$/, "/")));
  const paths = [...new Set(slices.flatMap(({ scope }) => writablePaths(scope)))];
  const texts = textsAbove(turn, tree, ".gitignore", paths);

  return paths.flatMap((path) => {
    const file = ignoredBy(path, texts);
    if (!file || !isNew(path) || slices.some(({ scope }) => isInScope(file, scope))) return [];
    return `${quotePath(path)} could never be committed, because ${quotePath(file)} ignores it. Choose another path, leave it out if a tool makes it, or put that file in the slice's scope and plan an exception.`;
  });
}
