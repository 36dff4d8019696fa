import { z } from "zod";
import type { HouseStyle } from "../../core/model/facts.ts";
import { MINUTE } from "../../core/model/time.ts";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { shownNodes } from "../snapshot/nodes.ts";

/** How long a style is cached. Habits change slowly, and every title of a task asks for them. */
const RECENT = 10 * MINUTE;
const LONGEST_SUBJECT = 300;

/** `messageHeadline` is cut at about 70 characters, so the whole message is read. */
export const HOUSE_STYLE_QUERY = `query HouseStyle($owner: String!, $repo: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    pullRequestTemplates { filename body }
    ref(qualifiedName: $ref) {
      target { ... on Commit { history(first: 50) { nodes { message author { name } } } } }
    }
  }
}`;

const commitNode = z.object({
  message: z.string(),
  author: z.object({ name: z.string().nullable() }).nullable(),
});

const replySchema = z.object({
  repository: z.object({
    pullRequestTemplates: z
      .array(z.object({ filename: z.string().nullable(), body: z.string().nullable() }))
      .nullable(),
    ref: z.object({ target: z.object({ history: shownNodes(commitNode) }) }).nullable(),
  }),
});

export async function readHouseStyle(context: Context, branch: string): Promise<HouseStyle> {
  const key = `${context.id} ${branch}`;
  const askedAt = context.now();
  const known = context.caches.houseStyles.get(key);
  if (known && askedAt - known.askedAt < RECENT) return known.style;

  const data = await context.api.query(HOUSE_STYLE_QUERY, { ...context.at, ref: `refs/heads/${branch}` });
  const { ref, pullRequestTemplates } = parseReply(
    replySchema,
    data,
    "the query for recent commits",
  ).repository;
  const commits = (ref?.target.history ?? []).map(({ message, author }) => ({
    subject: (message.split("\n", 1)[0] ?? "").slice(0, LONGEST_SUBJECT).trim(),
    isByBot: author?.name?.endsWith("[bot]") ?? false,
  }));
  const templates = (pullRequestTemplates ?? []).map(({ filename, body }) => ({
    name: filename ?? "",
    text: body ?? "",
  }));
  const style = { commits, templates };
  context.caches.houseStyles.set(key, { askedAt, style });
  return style;
}
