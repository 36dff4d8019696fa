import type { LeftOut } from "../../ticket/result.ts";
import { isToolOutput } from "../../ticket/tool-output.ts";
import { quotePath } from "../model/paths.ts";
import type { Slice } from "../model/plan.ts";
import { isLockfile } from "./manifests.ts";
import { lfsFault } from "./lfs.ts";
import { isInScope, writablePaths } from "./scope.ts";

/** Rules for files that an agent wrote, but that git would not commit as they were written. */

/**
 * The left-out files that later agents and the maintainer should hear of. An ignored folder outside the scope
 * is taken for build output, and could not have been committed anyway.
 */
export function worthTelling(leftOut: readonly LeftOut[], slice: Slice): LeftOut[] {
  return leftOut.filter((file) => {
    const { path } = file;
    const isBuildFolder = path.endsWith("/") && !isInScope(`${path}any`, slice.scope);
    return isMeant(file, slice, "") || !(isToolOutput(path) || isLockfile(path) || isBuildFolder);
  });
}

/** Whether an ignored file is outside the scope, and unmentioned. That is how a build's output looks. */
export function isByProduct({ path, why }: LeftOut, { scope }: Slice, summary: string): boolean {
  const isHeld =
    isInScope(path.endsWith("/") ? `${path}any` : path, scope) ||
    writablePaths(scope).some((entry) => entry.startsWith(path));
  return why === "ignored" && !isHeld && !summary.includes(path);
}

/** Whether the agent plainly meant a file to be committed: the plan names it, or the agent's own summary does. */
export function isMeant({ path, why }: LeftOut, { scope, testFiles }: Slice, summary: string): boolean {
  // Converting line ends is what the repository asks for, and is seldom a loss.
  if (why === "lfs" || why === "converted") return why === "lfs";
  const covers = (named: string): boolean => named === path || (path.endsWith("/") && named.startsWith(path));
  if ([...writablePaths(scope), ...testFiles].some(covers)) return true;
  return !path.endsWith("/") && isInScope(path, scope) && summary.includes(path);
}

/** Why a file was left out, worded for the agent's next attempt. */
export function leftOutFault({ path, why, rule }: LeftOut): string {
  const by = rule === undefined ? "" : ` (${quotePath(rule)})`;
  switch (why) {
    case "lfs":
      return lfsFault(path);
    case "submodule":
      return `${quotePath(path)} was left out of the change: it belongs to a submodule, which is another repository. Do without it, or report BLOCKED.`;
    case "ignored":
      return `${quotePath(path)} was left out of the change, because git ignores it${by}. Give it a path that is not ignored, or add an exception to .gitignore, asking for that file if the scope lacks it.`;
    default:
      return `${quotePath(path)} would be committed with other line ends than you wrote${by}. If they matter, mark it -text in .gitattributes.`;
  }
}
