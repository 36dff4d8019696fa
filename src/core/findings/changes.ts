import type { Pull } from "../model/snapshot.ts";
import { fingerprint } from "../review/diff.ts";
import type { Turn } from "../turn/turn.ts";

/** Whether two commits of a pull request make the same change to its base, as after a plain rebase. */
export function isSameChange({ facts }: Turn, { baseHead: base }: Pull, a: string, b: string): boolean {
  if (a === b) return true;
  facts.require("diff", [
    { base, head: a },
    { base, head: b },
  ]);
  return fingerprint(facts.diff(base, a), a) === fingerprint(facts.diff(base, b), b);
}

/**
 * Whether the file that a finding names differs between two commits. A bot may give only the end of a path. If it
 * names no file that either commit has, any change counts. A file that has only moved has not changed.
 */
export function hasChanged(turn: Turn, pull: Pull, path: string | null, from: string, to: string): boolean {
  if (from === to) return false;
  if (path === null) return !isSameChange(turn, pull, from, to);
  turn.facts.require("tree", [{ commit: from }, { commit: to }]);
  const [before, after] = [turn.facts.get("tree", { commit: from }), turn.facts.get("tree", { commit: to })];
  const named =
    before.entries.has(path) || after.entries.has(path)
      ? [path]
      : [...before.entries.keys(), ...after.entries.keys()].filter((file) => file.endsWith(`/${path}`));
  // A listing that is cut short does not show that a file is absent.
  const isWhole = !before.isTruncated && !after.isTruncated;
  if (named.length === 0) return isWhole && !isSameChange(turn, pull, from, to);
  return named.some((file) => {
    const [was, is] = [before.entries.get(file), after.entries.get(file)];
    if (was && is) return was.sha !== is.sha || was.mode !== is.mode;
    const [entry, other, own] = was ? [was, after, before] : [is, before, after];
    return (
      isWhole && ![...other.entries].some(([name, { sha }]) => sha === entry?.sha && !own.entries.has(name))
    );
  });
}
