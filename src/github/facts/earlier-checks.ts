import { z } from "zod";
import { GATE_CHECK } from "../../core/model/checks.ts";
import type { Check } from "../../core/model/snapshot.ts";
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
  let newest = { gateId: 0, checks: [] as Check[] };
  for (const head of heads.flatMap((node) => node?.commit ?? [])) {
    const all = await readChecks(context, new Pager(context), { commit: head.oid }, head);
    const checks = all.filter(({ isOwn }) => isOwn);
    const gateId = checks.find(({ name }) => name === GATE_CHECK)?.id ?? 0;
    if (gateId > newest.gateId) newest = { gateId, checks };
  }
  return newest.checks;
}
