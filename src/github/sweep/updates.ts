import { z } from "zod";
import { type Context, formatTime, REPO, restLabel, restUser, timestamp } from "../client/context.ts";

export interface Updated {
  readonly number: number;
  readonly isPull: boolean;
  readonly labels: string[];
  readonly updatedAt: number;
}

const issuesSchema = z.array(
  z.object({
    number: z.int(),
    pull_request: z.object({}).nullish(),
    labels: z.array(restLabel),
    updated_at: timestamp,
  }),
);

export async function listUpdated({ api, at }: Context, since: number | null): Promise<Updated[]> {
  const filter = since === null ? { state: "open" } : { state: "all", since: formatTime(since) };
  // Listing newest first, a change between two pages only repeats an item. Oldest first, it would skip one.
  const order = { sort: "updated", direction: "desc" };
  const updated = new Map<number, Updated>();
  for (const issue of await api.list(issuesSchema, `${REPO}/issues`, { ...at, ...filter, ...order })) {
    const { number, labels } = issue;
    if (updated.has(number)) continue;
    updated.set(number, { number, isPull: Boolean(issue.pull_request), labels, updatedAt: issue.updated_at });
  }
  return [...updated.values()];
}

export interface RecentComment {
  /** The issue or pull request that the comment is on. */
  readonly number: number;
  readonly body: string;
}

const commentsSchema = z.array(
  z.object({ issue_url: z.string(), body: z.string().nullish(), user: restUser }),
);

/** People's comments, anywhere in the repository. */
export async function listCommentsSince({ api, at }: Context, since: number): Promise<RecentComment[]> {
  const comments = await api.list(commentsSchema, `${REPO}/issues/comments`, {
    ...at,
    since: formatTime(since),
  });
  return comments
    .filter(({ user }) => user?.type !== "Bot")
    .map(({ issue_url: url, body }) => ({ number: Number(url.split("/").at(-1)), body: body ?? "" }));
}
