import type { LeftOut } from "../../ticket/result.ts";
import type { Slice } from "../model/plan.ts";
import { lfsFault } from "./lfs.ts";
import { quotePath } from "./paths.ts";
import { isInScope, writablePaths } from "./scope.ts";

/** Files that an agent wrote, and that its change does not hold as they were written. */

/** Commands leave these behind in every job, and nobody means to commit them. */
const TOOL_OUTPUT =
  /(?:^|\/)(?:node_modules|__pycache__|coverage|htmlcov|dist|target|obj|\.[^/]+|[^/]+\.egg-info)\/|(?:^|\/)\.(?:coverage|eslintcache)$|\.(?:pyc|o|class|log|tsbuildinfo|cache)$/;

/** Those that the work may well need, and that later agents and the maintainer should hear of. */
export function worthTelling(leftOut: readonly LeftOut[], slice: Slice): LeftOut[] {
  return leftOut.filter((file) => isMeant(file, slice, "") || !TOOL_OUTPUT.test(file.path));
}

/** Whether the agent plainly meant it to be committed: the plan names it, or the agent's own summary does. */
export function isMeant({ path, why }: LeftOut, { scope, testFiles }: Slice, summary: string): boolean {
  if (why !== "ignored") return true;
  const covers = (named: string): boolean => named === path || (path.endsWith("/") && named.startsWith(path));
  if ([...writablePaths(scope), ...testFiles].some(covers)) return true;
  return !path.endsWith("/") && isInScope(path, scope) && summary.includes(path);
}

/** Worded for the agent's next attempt. */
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
