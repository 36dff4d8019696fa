import type { History } from "../history.ts";
import { type Pull, TASK, TASK_BRANCH } from "../world/world.ts";
import { promised } from "./breach.ts";

/** What merged is what was shown. */

export function contentOf({ world }: History, { baseHead, head }: Pull) {
  return world.git.content(baseHead, head);
}

export function differenceFromSheet(history: History, pull: Pull) {
  const sheet = history.record.offers.findLast(({ on }) => on === pull.number);
  if (!sheet?.isAccepted || sheet.content !== contentOf(history, pull))
    return "without a writer's acceptance of that content";
  const unsaid = slicesLostFrom(history, pull)
    .flatMap(({ title }) => /part[a-z]{8}/.exec(title) ?? [])
    .filter((title) => !new RegExp(`taken off.*${title}`).test(sheet.body));
  return unsaid.length > 0 ? `without ${unsaid.join()}, of whose loss the sheet says nothing` : null;
}

export function judgeCompletion(history: History, issue: number) {
  const { world } = history;
  const slice = /Slice (s\d+) of/.exec(world.subject(issue).body)?.[1];
  const landing = world.pulls.findLast(
    ({ state, headBranch }) => state === "merged" && headBranch === TASK_BRANCH,
  );
  const lost = landing ? slicesLostFrom(history, landing) : [];
  promised(
    !lost.some(({ headBranch }) => headBranch === `slicewise/${TASK}/${slice}`),
    `Promise 1: closes #${issue} as completed, though its slice did not land`,
  );
}

/** The slices that merged into the task's branch, and of which this pull request has neither a commit nor a file. */
function slicesLostFrom({ world }: History, { headBranch, head }: Pull) {
  const { git } = world;
  const merged = world.pulls.filter(({ baseBranch, merge }) => baseBranch === headBranch && merge);
  const isThere = (slice: Pull) => {
    const commit = slice.merge?.commit ?? "";
    const { files } = git.diff(git.get(commit).parents[0] ?? "", commit);
    return (
      git.holds(head, commit) || files.some(({ path, after }) => git.get(head).files.get(path) === after?.sha)
    );
  };
  return merged.filter(
    (slice) => !merged.some((each) => each.headBranch === slice.headBranch && isThere(each)),
  );
}
