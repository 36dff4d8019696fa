import { z } from "zod";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { graphqlErrorsOf } from "../client/failures.ts";

export const QUEUE_DOCUMENTS = {
  enqueue: `mutation Enqueue($id: ID!, $sha: GitObjectID!) {
    enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $sha }) { clientMutationId }
  }`,
  dequeue: "mutation Dequeue($id: ID!) { dequeuePullRequest(input: { id: $id }) { clientMutationId } }",
  place: "query Place($id: ID!) { node(id: $id) { ... on PullRequest { isInMergeQueue headRefOid } } }",
};

const placeSchema = z.object({ node: z.object({ isInMergeQueue: z.boolean(), headRefOid: z.string() }) });

type Place = z.infer<typeof placeSchema>["node"];

export function enqueue(context: Context, id: string, sha: string): Promise<void> {
  const isDone = (place: Place): boolean => place.isInMergeQueue && place.headRefOid === sha;
  return move(context, QUEUE_DOCUMENTS.enqueue, { id, sha }, isDone);
}

export function dequeue(context: Context, id: string): Promise<void> {
  return move(context, QUEUE_DOCUMENTS.dequeue, { id }, (place) => !place.isInMergeQueue);
}

/**
 * Enqueues or dequeues. GitHub refuses a change that is already made, in undocumented words, so a refusal is
 * checked against the queue.
 */
async function move(
  { api }: Context,
  document: string,
  variables: { readonly id: string; readonly sha?: string },
  isDone: (place: Place) => boolean,
): Promise<void> {
  try {
    await api.mutate(document, variables);
  } catch (error) {
    if (graphqlErrorsOf(error)[0]?.type !== "UNPROCESSABLE") throw error;
    const data = await api.query(QUEUE_DOCUMENTS.place, { id: variables.id });
    if (!isDone(parseReply(placeSchema, data, "the query for a place in the merge queue").node)) throw error;
  }
}
