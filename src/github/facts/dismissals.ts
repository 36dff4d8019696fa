import { z } from "zod";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { actorNode, shownNodes } from "../snapshot/nodes.ts";

const DOCUMENT = `query Dismissals($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      timelineItems(last: 100, itemTypes: [REVIEW_DISMISSED_EVENT]) {
        nodes { ... on ReviewDismissedEvent { actor { __typename login } review { id } } }
      }
    }
  }
}`;

const eventNode = z.object({ actor: actorNode, review: z.object({ id: z.string() }).nullable() });

const replySchema = z.object({
  repository: z.object({ pullRequest: z.object({ timelineItems: shownNodes(eventNode) }) }),
});

export async function readDismissals({ api, at }: Context, number: number): Promise<Map<string, string>> {
  const data = await api.query(DOCUMENT, { ...at, number });
  const events = parseReply(replySchema, data, "the query for dismissals").repository.pullRequest
    .timelineItems;
  return new Map(events.flatMap(({ actor, review }) => (review ? [[review.id, actor.login]] : [])));
}
