/** Classic branch protection, as far as an App without `administration` can read it. */

import { z } from "zod";
import type { BranchRules } from "../../core/model/facts.ts";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { partialReply } from "../client/withheld.ts";
import { classicChecksOf, followBranch } from "./branches.ts";

/** This is a query of its own, so that a refusal of it cannot make a snapshot unreadable. */
const QUERY = `query Protection($owner: String!, $repo: String!, $ref: String!, $branch: String!) {
  repository(owner: $owner, name: $repo) {
    mergeQueue(branch: $branch) { entries(first: 1) { totalCount } }
    ref(qualifiedName: $ref) {
      refUpdateRule {
        requiredApprovingReviewCount requiresConversationResolution requiresLinearHistory requiresSignatures
      }
    }
  }
}`;

const ruleNode = z.object({
  requiredApprovingReviewCount: z.int().nullable(),
  requiresConversationResolution: z.boolean(),
  requiresLinearHistory: z.boolean(),
  requiresSignatures: z.boolean(),
});

const replySchema = z.object({
  repository: z
    .object({
      mergeQueue: z.object({}).nullable(),
      ref: z.object({ refUpdateRule: ruleNode.nullable() }).nullable(),
    })
    .nullable(),
});

/** Whether a branch must be up to date is never shown here, but a pull request's merge state tells. */
export type ClassicRules = Omit<BranchRules, "mustBeUpToDate" | "mergeMethods">;

/** Returns null if the branch is not protected. */
export async function readClassicRules(context: Context, name: string): Promise<ClassicRules | null> {
  const branch = await followBranch(context, name);
  if (branch?.name !== name || !branch.protected) return null;
  const data = await context.api
    .query(QUERY, { ...context.at, ref: `refs/heads/${name}`, branch: name })
    .catch(whatWasShown);
  const { repository } = parseReply(replySchema, data, "the query for a branch's protection");
  const rule = repository?.ref?.refUpdateRule;
  return {
    requiredChecks: classicChecksOf(branch).map((check) => check.context),
    approvals: rule?.requiredApprovingReviewCount ?? 0,
    mustResolveThreads: rule?.requiresConversationResolution ?? false,
    mustBeSigned: rule?.requiresSignatures ?? false,
    mustBeLinear: rule?.requiresLinearHistory ?? false,
    hasMergeQueue: Boolean(repository?.mergeQueue),
    ...(!rule && branch.protection?.enabled === true && { isPartlyHidden: true }),
  };
}

/** Any field of this query can be done without. */
function whatWasShown(error: unknown): unknown {
  return partialReply(error, ({ type }) => type === "FORBIDDEN").data ?? { repository: null };
}
