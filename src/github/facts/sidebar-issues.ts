import { z } from "zod";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { withoutWithheld } from "../client/withheld.ts";
import { shownNodes } from "../snapshot/nodes.ts";

const DOCUMENT = `query SidebarIssues($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      closingIssuesReferences(first: 10, userLinkedOnly: true) { nodes { url } }
    }
  }
}`;

const issues = shownNodes(z.object({ url: z.string() })).nullable();

const replySchema = z.object({
  repository: z.object({ pullRequest: z.object({ closingIssuesReferences: issues }) }),
});

export async function readSidebarIssues({ api, at }: Context, number: number): Promise<string[]> {
  const data = await api.query(DOCUMENT, { ...at, number }).catch(withoutWithheld);
  const { pullRequest } = parseReply(replySchema, data, "the query for linked issues").repository;
  return (pullRequest.closingIssuesReferences ?? []).map(({ url }) => url);
}
