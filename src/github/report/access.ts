/** Who may write to a repository today, in few requests. GitHub tells this only to those who may. */

import { z } from "zod";
import type { Access } from "../../core/report/writers.ts";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { partialReply } from "../client/withheld.ts";
import { aliasOf } from "../snapshot/documents.ts";
import { accessDocument } from "./documents.ts";

export const PEOPLE_PER_QUERY = 100;

const WRITING = ["WRITE", "MAINTAIN", "ADMIN"];

const listed = z.object({
  edges: z.array(z.object({ permission: z.string(), node: z.object({ login: z.string() }) }).nullable()),
});

function entriesOf({ edges }: z.infer<typeof listed>): [string, boolean][] {
  return edges
    .filter((edge) => edge !== null)
    .map((edge) => [edge.node.login, WRITING.includes(edge.permission)]);
}

export const accessNode = listed.extend({ pageInfo: z.object({ hasNextPage: z.boolean() }) }).transform(
  (list): Access => ({
    canWrite: new Map(entriesOf(list)),
    isComplete: !list.pageInfo.hasNextPage && !list.edges.includes(null),
  }),
);

const replySchema = z.object({ repository: z.record(z.string(), listed.nullable()) });

/** Whether each of these people may write. Anyone about whom GitHub gives no answer is left out. */
export async function readAccess(
  { api, at }: Context,
  people: readonly string[],
): Promise<[string, boolean][]> {
  const variables = Object.fromEntries(people.map((login, index) => [aliasOf(index), login]));
  const data = await api
    .query(accessDocument(people.length), { ...at, ...variables })
    .catch(
      (error: unknown) =>
        partialReply(error, ({ type }) => type === "NOT_FOUND" || type === "FORBIDDEN").data,
    );
  const { repository } = parseReply(replySchema, data, "the query for collaborators");
  return people.flatMap((login, index): [string, boolean][] => {
    const answer = repository[aliasOf(index)];
    return answer ? [[login, entriesOf(answer).some(([, canWrite]) => canWrite)]] : [];
  });
}
