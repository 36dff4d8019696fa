import { z } from "zod";
import type { BranchUse } from "../../core/model/facts.ts";
import { type Context, REPO } from "../client/context.ts";
import { followBranch } from "./branches.ts";
import { listRules } from "./rules.ts";

const pullsSchema = z.array(z.object({ number: z.int(), auto_merge: z.object({}).nullish() }));

/** These say what a commit or a name must look like, and let anyone push who keeps to that. */
const ABOUT_FORM =
  /^(?:\w+_pattern|required_(?:signatures|linear_history)|creation|copilot_code_review|file_\w+_restriction|max_file_\w+)$/;
/** These mark a branch as one to keep, unless every branch has them. */
const ABOUT_HISTORY = ["deletion", "non_fast_forward"];
/** GitHub gives the rules for a name whether or not a branch has it. */
const ANY_BRANCH = "any-branch-at-all";

export async function readBranchUse(context: Context, branch: string): Promise<BranchUse> {
  const { api, at } = context;
  const open = { ...at, state: "open" };
  const [isProtected, into, from] = await Promise.all([
    isGuarded(context, branch),
    api.get(pullsSchema, `${REPO}/pulls`, { ...open, base: branch, per_page: 1 }),
    api.list(pullsSchema, `${REPO}/pulls`, { ...open, head: `${at.owner}:${branch}` }),
  ]);
  return {
    isProtected,
    isBaseOfPull: into.length > 0,
    pulls: from.map(({ number, auto_merge: autoMerge }) => ({ number, hasAutoMerge: Boolean(autoMerge) })),
  };
}

/** A kind of rule that is not known counts as a guard. */
async function isGuarded(context: Context, branch: string): Promise<boolean> {
  const [shown, rules] = await Promise.all([followBranch(context, branch), listRules(context, branch)]);
  // A ruleset sets `protected` too, so only `enabled` tells classic protection from that.
  if (shown?.protected && (shown.protection?.enabled !== false || rules.length === 0)) return true;
  const guards = rules.filter(({ type }) => !ABOUT_FORM.test(type));
  if (guards.length === 0) return false;
  if (guards.some(({ type }) => !ABOUT_HISTORY.includes(type))) return true;
  const everywhere = await listRules(context, ANY_BRANCH);
  return guards.some(
    ({ type, ruleset_id: id }) => !everywhere.some((rule) => rule.type === type && rule.ruleset_id === id),
  );
}
