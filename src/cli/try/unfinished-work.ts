import { branchPrefix } from "../../core/model/branches.ts";
import { TASK } from "../site/site.ts";
import { git, type Place } from "./git.ts";

const BASE = "refs/trial/base";
const BRANCHES = "refs/trial/branches/";

interface Work {
  readonly remote: string;
  /** What the default branch held before the task. */
  readonly start: string;
  /** A branch at one of these commits was squashed into another, and would conflict with later work there. */
  readonly mergedHeads: ReadonlySet<string>;
}

/**
 * Fetches the default branch and all the task's branches, and merges them. It returns one commit, or none if
 * nothing has changed. A branch that conflicts with the rest is returned beside it.
 */
export async function gatherWork(place: Place, { remote, start, mergedHeads }: Work): Promise<string[]> {
  const refspecs = [`+HEAD:${BASE}`, `+refs/heads/${branchPrefix(TASK)}*:${BRANCHES}*`];
  await git(place, ["fetch", "--quiet", "--no-tags", remote, ...refspecs]);
  // In this order the task's own branch comes before its slices'.
  const tips = await git(place, ["for-each-ref", "--sort=-refname", "--format=%(objectname)", BRANCHES]);

  let whole = await git(place, ["rev-parse", BASE]);
  const apart: string[] = [];
  for (const tip of tips.split("\n").filter((each) => each && !mergedHeads.has(each))) {
    const tree = await git(place, ["merge-tree", "--write-tree", whole, tip]).catch(() => null);
    if (tree === null) apart.push(tip);
    else whole = await git(place, ["commit-tree", tree, "-p", whole, "-p", tip], "Gather unfinished work\n");
  }
  const hasChanged = (await git(place, ["diff-tree", "--name-only", start, whole])) !== "";
  return hasChanged ? [whole, ...apart] : apart;
}
