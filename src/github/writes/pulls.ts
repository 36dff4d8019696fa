import { z } from "zod";
import type { Receipt } from "../../core/ledger/events.ts";
import { withMarker } from "../../core/ledger/marks.ts";
import type { NonIdempotentWrite, ReviewComment } from "../../core/model/effects.ts";
import { type Context, isApp, REPO } from "../client/context.ts";
import { isInvalid, nullOn, statusOf } from "../client/failures.ts";
import { listOwn, markedReceipt } from "./find.ts";
import { type Post, postSchema, postsSchema, receiptOf } from "./posts.ts";
import { messageOf } from "./sign-off.ts";

type Of<Kind extends NonIdempotentWrite["kind"]> = Extract<NonIdempotentWrite, { kind: Kind }>;

const mergeSchema = z.object({ merged: z.literal(true), sha: z.string() });

export async function postReview(context: Context, review: Of<"review">, marker: string): Promise<Receipt> {
  const { api } = context;
  const pull = { ...context.at, number: review.pull };
  const submit = async (body: string, comments: readonly ReviewComment[]): Promise<Receipt> =>
    receiptOf(
      await api.write(postSchema, `POST ${REPO}/pulls/{number}/reviews`, {
        ...pull,
        commit_id: review.commit,
        event: "COMMENT",
        body: withMarker(body, marker),
        comments: comments.map((comment) => ({ ...comment, side: "RIGHT" })),
      }),
    );

  try {
    return await pastDrafts(context, review.pull, () => submit(review.body, review.comments));
  } catch (error) {
    if (statusOf(error) !== 422 || review.comments.length === 0) throw error;
  }

  // GitHub can store a review that it refused: in public, or as a draft that blocks the next one.
  const own = await listOwn(context, "pulls/{number}/reviews", pull).catch((cause: unknown) => {
    // The error is wrapped, because callers take a rate limit or a 4xx to mean that nothing was stored.
    throw new Error("GitHub refused a review, and then did not say whether it had stored it.", { cause });
  });
  const stored = markedReceipt(own, marker);
  if (stored) return stored;
  await deleteDrafts(context, review.pull, own);
  return submit(review.bodyWithoutComments, []);
}

/** A throttled review or reply can leave a draft that blocks the next. The draft goes, and the write goes whole. */
export async function pastDrafts(
  context: Context,
  number: number,
  write: () => Promise<Receipt>,
): Promise<Receipt> {
  try {
    return await write();
  } catch (error) {
    if (!isInvalid(error, /one pending review/i)) throw error;
  }
  await deleteDrafts(context, number, await listOwn(context, "pulls/{number}/reviews", { number }));
  return write();
}

async function deleteDrafts({ api, at }: Context, number: number, own: readonly Post[]): Promise<void> {
  for (const { id } of own.filter(({ state }) => state === "PENDING")) {
    const route = `DELETE ${REPO}/pulls/{number}/reviews/{id}`;
    await nullOn([404], api.write(z.unknown(), route, { ...at, number, id: String(id) }));
  }
}

export async function openPull(context: Context, pull: Of<"pull">, marker: string): Promise<Receipt> {
  const { api, at } = context;
  const { title, head, base, draft } = pull;
  try {
    const params = { ...at, title, head, base, draft, body: withMarker(pull.body, marker) };
    return receiptOf(await api.write(postSchema, `POST ${REPO}/pulls`, params));
  } catch (error) {
    if (draft && isInvalid(error, /draft pull requests/i))
      return openPull(context, { ...pull, draft: false }, marker);
    if (!isInvalid(error, /already exists/i)) throw error;

    const params = { ...at, state: "open", head: `${at.owner}:${head}`, base };
    const [existing] = await api.list(postsSchema, `${REPO}/pulls`, params);
    // A refusal is final, so none is thrown until the list shows whose pull request this is.
    if (!existing) throw new Error(`GitHub has a pull request from ${head}, but does not list it yet.`);
    if (!isApp(existing.user, await context.identity())) throw error;
    return receiptOf(existing);
  }
}

export async function mergePull(context: Context, merge: Of<"merge">): Promise<Receipt> {
  const { api, at } = context;
  const { sha } = await api.write(mergeSchema, `PUT ${REPO}/pulls/{number}/merge`, {
    ...at,
    number: merge.pull,
    sha: merge.sha,
    merge_method: merge.method,
    commit_title: merge.title,
    commit_message: await messageOf(context, merge, merge.sha),
  });
  return { number: merge.pull, sha };
}
