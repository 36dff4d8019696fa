import { z } from "zod";
import type { BranchUse } from "../../core/model/facts.ts";
import { type Context, REPO } from "../client/context.ts";
import { followBranch } from "./branches.ts";
import { listRules } from "./rules.ts";

const pullsSchema = z.array(z.object({ number: z.int(), auto_merge: z.object({}).nullish() }));

export async function readBranchUse(context: Context, branch: string): Promise<BranchUse> {
  const { api, at } = context;
  const open = { ...at, state: "open" };
  const [shown, rules, into, from] = await Promise.all([
    followBranch(context, branch),
    listRules(context, branch),
    api.get(pullsSchema, `${REPO}/pulls`, { ...open, base: branch, per_page: 1 }),
    api.list(pullsSchema, `${REPO}/pulls`, { ...open, head: `${at.owner}:${branch}` }),
  ]);
  return {
    isProtected: shown?.protected === true || rules.length > 0,
    isBaseOfPull: into.length > 0,
    pulls: from.map(({ number, auto_merge: autoMerge }) => ({ number, hasAutoMerge: Boolean(autoMerge) })),
  };
}
