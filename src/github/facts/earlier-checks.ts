import { z } from "zod";
import type { Check } from "../../core/model/snapshot.ts";
import { lastJudged } from "../../core/restore/last-judged.ts";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { checkedCommitNode, readChecks } from "../snapshot/checks.ts";
import { EARLIER_HEADS } from "../snapshot/documents.ts";
import { Pager, queryPages } from "../snapshot/pages.ts";

/** GitHub gives null for a commit that it no longer has. */
const commit = checkedCommitNode.extend({ oid: z.string() }).nullable();
const commits = z.object({ nodes: z.array(z.object({ commit }).nullable()) });
const reply = z.object({
  repository: z.object({ pullRequest: z.object({ commits, timelineItems: commits }) }),
});

export async function readEarlierChecks(context: Context, number: number): Promise<Check[]> {
  const data = await queryPages(context, EARLIER_HEADS, { ...context.at, number });
  const { pullRequest } = parseReply(reply, data, "the query for earlier checks").repository;
  const heads = [...pullRequest.commits.nodes, ...pullRequest.timelineItems.nodes];
  const checks: Check[][] = [];
  for (const head of heads.flatMap((node) => node?.commit ?? []))
    checks.push(await readChecks(context, new Pager(context), { commit: head.oid }, head));
  return lastJudged(number, checks);
}
