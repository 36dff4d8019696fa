import type { EventData } from "../../ledger/events.ts";
import { LANDING } from "../../ledger/names.ts";
import type { DiffFile, TreeEntry } from "../../model/facts.ts";
import type { Turn } from "../../turn/turn.ts";
import { ticketThatMade } from "../../worker/commit.ts";
import { isSliceLane, type Lane, pullNumberOf, type SliceLane } from "./lanes.ts";

/** Finds the slices that merged into the task's branch, and that a rewrite of its history has taken off it. */

/** A larger file is not downloaded to look for a slice's lines. */
const MAX_SEARCHED_BYTES = 1_000_000;

interface Merged extends Pick<EventData<"pull.merged">, "head"> {
  readonly lane: SliceLane;
  readonly commit: string;
}

/** The merged slices that the task's branch lacks or, once it has landed, lacked then. */
export function lostSlices(turn: Turn, lanes: readonly Lane[]): SliceLane[] {
  const { state, snapshot, facts } = turn;
  const landing = lanes.find((lane) => !isSliceLane(lane));
  if (!landing) return [];
  const head =
    state.merges.get(pullNumberOf(state, landing) ?? 0)?.head ?? snapshot.branches.get(landing.branch);
  const merged = [...state.merges.values()].flatMap(({ pull, commit, head: sliceHead }): Merged[] => {
    const lane = lanes.filter(isSliceLane).find((each) => pullNumberOf(state, each) === pull);
    // A slice that a person merged straight into the task's base has landed without the branch.
    const hasLanded = snapshot.pulls.some(
      ({ number, baseBranch }) => number === pull && baseBranch === landing.base,
    );
    return lane && commit !== null && !hasLanded ? [{ lane, commit, head: sliceHead }] : [];
  });
  const [oldest] = merged;
  if (head === undefined || !oldest) return [];

  // One comparison usually lists every later slice, so that only a rewritten branch costs more.
  const listed = oldest.commit === head ? [] : facts.diff(oldest.commit, head).commits.map(({ sha }) => sha);
  return merged
    .filter(({ commit }) => commit !== head && !listed.includes(commit))
    .filter((slice) => isGone(turn, slice, merged.slice(merged.indexOf(slice) + 1), head))
    .map(({ lane }) => lane);
}

/** A rebase gives a slice other commits, so one whose own have left is gone only if its content is too. */
function isGone(turn: Turn, slice: Merged, later: readonly Merged[], head: string): boolean {
  const { behindBy, mergeBase } = turn.facts.diff(slice.commit, head);
  if (behindBy === 0) return false;
  if (mergeBase === head) return true;

  const { entries } = turn.facts.get("tree", { commit: head });
  const laterFiles = [...later.flatMap((each) => filesOf(turn, each)), ...filesFixedInPlace(turn)];
  const files = filesOf(turn, slice);
  const gone = files.filter((file) => {
    const since = laterFiles.filter(({ path }) => path === file.path);
    return !isKept(turn, file, since, entries.get(file.path) ?? null);
  });
  // Someone who only amends a file or two out of a slice has not removed it.
  return gone.length > 0 && gone.length * 2 >= files.length;
}

/** What a slice's merge changed, whichever method was used. */
function filesOf({ facts }: Turn, { commit, head }: Merged): readonly DiffFile[] {
  const diff = facts.diff(commit, head);
  if (diff.mergeBase !== head) return diff.files;
  // A merge commit holds the slice's own commits, so they are compared with its first parent.
  const parent = facts.diff(head, commit).commits.find(({ sha }) => sha === commit)?.parents[0];
  return parent === undefined ? [] : facts.diff(parent, head).files;
}

/** What fixers changed on the landing pull request itself. */
function filesFixedInPlace({ state, facts }: Turn): DiffFile[] {
  return state.works.flatMap((work) => {
    const isFix = work.slice === LANDING && work.purpose !== "resolve";
    const start = isFix ? ticketThatMade(state, work.commit)?.head : undefined;
    return start === undefined ? [] : facts.diff(start, work.commit).files;
  });
}

/** Whether a file still has a slice's change. `since` is what later slices did to it. */
function isKept(turn: Turn, file: DiffFile, since: readonly DiffFile[], now: TreeEntry | null): boolean {
  const isNow = (entry: TreeEntry | null): boolean => entry?.sha === now?.sha && entry?.mode === now?.mode;
  if ([file, ...since].some(({ after }) => isNow(after))) return true;
  if (now === null || isNow(file.before)) return false;

  // The base has changed the file too, so most of the slice's lines must be there.
  const removedSince = new Set(since.flatMap((each) => linesOf(each, "-")));
  const added = linesOf(file, "+").filter((line) => !removedSince.has(line));
  const removed = linesOf(file, "-");
  if (added.length + removed.length === 0 || now.size > MAX_SEARCHED_BYTES) return true;
  const text = turn.facts.get("text", { blob: now.sha });
  const lines = new Set(text.split("\n").map((line) => line.trim()));
  const isMostlyThere = (wanted: readonly string[]): boolean =>
    wanted.filter((line) => lines.has(line)).length * 2 > wanted.length;
  if (added.length > 0) return isMostlyThere(added);
  return linesOf(file, "+").length > 0 || !isMostlyThere(removed);
}

/** The lines that a patch adds or removes, less those of only brackets and spaces, which any file has. */
function linesOf({ patch }: DiffFile, sign: "+" | "-"): string[] {
  return (patch ?? "")
    .split("\n")
    .filter((line) => line.startsWith(sign) && /[\p{L}\p{N}]/u.test(line))
    .map((line) => line.slice(1).trim());
}
