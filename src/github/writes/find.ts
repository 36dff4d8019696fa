import { z } from "zod";
import type { Receipt, WriteLocation } from "../../core/ledger/events.ts";
import { markerComment } from "../../core/ledger/marks.ts";
import type { OwnPull } from "../../core/model/facts.ts";
import type { Params } from "../client/api.ts";
import { type Context, formatTime, isApp, REPO, restUser, timestamp } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";
import { findEarliestRun } from "../runs/runs.ts";
import { type Post, postsSchema, receiptOf } from "./posts.ts";

/** This margin covers a server in the wrong time zone. Looking too far back only costs a longer list. */
const CLOCK_SKEW_MS = 24 * 3_600_000;

const mergedSchema = z.object({
  number: z.int(),
  html_url: z.string(),
  head: z.object({ sha: z.string() }),
  merged_at: timestamp.nullable(),
  merge_commit_sha: z.string().nullable(),
});

const pullsSchema = z.array(
  z.object({
    number: z.int(),
    user: restUser,
    state: z.string(),
    merged_at: timestamp.nullable(),
    base: z.object({ ref: z.string() }),
  }),
);

export async function find(
  context: Context,
  write: WriteLocation,
  marker: string,
  sentAt: number,
): Promise<Receipt | null> {
  const earliest = sentAt - CLOCK_SKEW_MS;
  const since = formatTime(earliest);
  const among = async (path: string, params: Params): Promise<Receipt | null> =>
    // On an issue that has been deleted since, there is nothing to find.
    markedReceipt((await nullOn([410], listOwn(context, path, params))) ?? [], marker);

  switch (write.kind) {
    case "comment":
      return among("issues/{number}/comments", { number: write.issue, since });
    case "reply":
      return among("pulls/{number}/comments", { number: write.pull, since });
    case "review":
      return among("pulls/{number}/reviews", { number: write.pull });
    case "issue":
      return among("issues", { state: "all", since });
    case "pull":
      return among("pulls", { state: "all", head: `${context.at.owner}:${write.head}` });
    case "dispatch": {
      const run = await findEarliestRun(context, write.ticket.id, earliest);
      return run && { id: String(run.id), url: run.html_url, createdAt: run.created_at };
    }
    case "merge":
      return findMerge(context, write.pull, write.sha);
  }
}

/** This App's posts in a list under the repository. Anyone can copy a marker, so no other author counts. */
export async function listOwn(context: Context, path: string, params: Params): Promise<Post[]> {
  const identity = await context.identity();
  const posts = await context.api.list(postsSchema, `${REPO}/${path}`, { ...context.at, ...params });
  return posts.filter(({ user }) => isApp(user, identity));
}

export async function listOwnPulls({ api, at, identity }: Context, branch: string): Promise<OwnPull[]> {
  const self = await identity();
  const params = { ...at, state: "all", head: `${at.owner}:${branch}`, direction: "asc" };
  return (await api.list(pullsSchema, `${REPO}/pulls`, params))
    .filter(({ user }) => isApp(user, self))
    .map(({ number, state, merged_at: mergedAt, base }) => ({
      number,
      baseBranch: base.ref,
      isOpen: state === "open",
      isMerged: mergedAt !== null,
    }));
}

/** The oldest published post with the marker. */
export function markedReceipt(posts: readonly Post[], marker: string): Receipt | null {
  const [oldest] = posts
    .filter(({ body, state }) => state !== "PENDING" && body?.includes(markerComment(marker)))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return oldest ? receiptOf(oldest) : null;
}

async function findMerge({ api, at }: Context, number: number, sha: string): Promise<Receipt | null> {
  const pull = await api.get(mergedSchema, `${REPO}/pulls/{number}`, { ...at, number });
  if (pull.merged_at === null || pull.head.sha !== sha) return null;
  const commit = pull.merge_commit_sha === null ? {} : { sha: pull.merge_commit_sha };
  return { number, url: pull.html_url, createdAt: pull.merged_at, ...commit };
}
