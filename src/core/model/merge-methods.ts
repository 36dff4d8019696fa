import type { BranchRules } from "./facts.ts";
import type { MergeMethod } from "./snapshot.ts";

/** Whether a branch's rules let a pull request merge this way. GitHub cannot sign what it rebases. */
export function rulesAllow(rules: BranchRules, method: MergeMethod): boolean {
  return (
    (rules.mergeMethods?.includes(method) ?? true) &&
    !(method === "merge" && rules.mustBeLinear) &&
    !(method === "rebase" && rules.mustBeSigned)
  );
}
