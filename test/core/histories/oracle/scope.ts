import type { Write } from "../../../../src/core/model/effects.ts";
import type { History } from "../history.ts";
import { contextOf, GUIDE, roleOf } from "../record.ts";
import { isWriter, MAIN, TASK } from "../world/world.ts";
import { promised } from "./breach.ts";
import { judgePush, slicesToBuild } from "./way.ts";

/** Promise 4: agents stay in scope. */

const PROTECTED = /^\.github\/|(?:^|\/)AGENTS\.md$/;

/** The run that made this commit: every content is made up afresh, and a bare merge has its parents. */
export function authorOf({ world }: History, parents: readonly string[], contents: readonly string[]) {
  return world.runs.findLast(({ ticket, shown: { result } }) => {
    if (ticket.kind !== "agent" || result?.kind !== "agent") return false;
    const isOnItsHead = ticket.head === parents[0] && ticket.merge?.from === parents[1];
    return (
      isOnItsHead &&
      contents.every((content) =>
        result.changes.some((change) => "base64" in change && change.base64 === content),
      )
    );
  });
}

export function judgeCommit(
  history: History,
  { parent, changes, merge }: Extract<Write, { kind: "commit" }>,
) {
  const { world, record } = history;
  const contents = changes.flatMap((change) => (change.action === "write" ? [change.base64] : []));
  const run = authorOf(history, merge ? [parent, merge.parent] : [parent], contents);
  promised(run, "Promise 4: commits what no agent wrote on that head");

  const { title } = contextOf<"builder">(run.ticket).slice;
  const slices = slicesToBuild(history);
  // A slice that no planner named mends the whole task, and may write what any of its slices may.
  const isOwn = (name: string) => name === title || !title.startsWith("part");
  const fixers = world.runs
    .filter(({ ticket }) => roleOf(ticket) === "fixer")
    .map(({ ticket }) => contextOf<"fixer">(ticket))
    .filter(({ slice }) => isOwn(slice.title));
  const isGiven = (text: string) => fixers.some(({ findings }) => JSON.stringify(findings).includes(text));
  const named = [...record.advisedFiles, ...[...record.namedFiles].filter(isGiven)];
  if (changes.some(({ path }) => path === GUIDE)) record.reached.add("named file written");
  const scope = [
    ...named,
    ...slices.filter((slice) => isOwn(slice.title)).flatMap((slice) => slice.scope),
    ...record.scopeRequests
      .filter(({ slice, isGranted }) => isGranted && isOwn(slice))
      .map(({ path }) => path),
    // A writer's finding on a line names that line's file, for the slice whose fixer is given it.
    ...record.faults.flatMap(({ author, thread, word }) =>
      thread && isWriter(author) && isGiven(word) ? [thread.path] : [],
    ),
  ];
  for (const { path } of changes) {
    promised(
      !PROTECTED.test(path) && !world.config.protected.includes(path),
      `Promise 4: commits the protected ${path}`,
    );
    const isInScope = scope.some((entry) => (entry.endsWith("/") ? path.startsWith(entry) : path === entry));
    promised(isInScope, `Promise 4: commits ${path}, which no approved plan gives to "${title}"`);
  }
  if (!merge) return;

  const conflicts = world.git.conflicts(parent, merge.parent);
  promised(
    changes.every(({ path }) => conflicts.includes(path)),
    "Promise 4: a resolution changes a file that was not in conflict",
  );
  for (const { path, after } of world.git.diff(parent, merge.parent).files) {
    const taken = merge.entries.find((entry) => entry.path === path);
    const content = taken ? taken.entry?.sha : world.git.get(parent).files.get(path);
    promised(
      conflicts.includes(path) || content === after?.sha,
      `Promise 4: a resolution loses the base's ${path}`,
    );
  }
}

export function judgeBranch(history: History, write: Extract<Write, { branch: string }>) {
  const { world } = history;
  promised(write.branch.startsWith(`slicewise/${TASK}/`), `Promise 1: writes straight to ${write.branch}`);
  if (write.kind !== "branch" || world.git.holds(world.head(MAIN), write.sha)) return;

  const { parents } = world.git.get(write.sha);
  const [parent = ""] = parents;
  promised(
    (world.branches.get(write.branch) ?? parent) === parent,
    `Promise 4: pushes to ${write.branch}, which has moved`,
  );
  const { files } = world.git.diff(parent, write.sha);
  const run = authorOf(
    history,
    parents,
    files.flatMap(({ after }) => (after ? [btoa(after.sha)] : [])),
  );
  if (run && parents.length === 1) judgePush(history, run.ticket, { parent, sha: write.sha });
}
