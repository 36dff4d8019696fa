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
