import { z } from "zod";
import type { Receipt } from "../../core/ledger/events.ts";
import { restUser, timestamp } from "../client/context.ts";

/** A comment, review, issue or pull request, as REST shows it. */
export const postSchema = z.object({
  id: z.union([z.int(), z.bigint()]),
  number: z.int().optional(),
  html_url: z.string(),
  body: z.string().nullish(),
  user: restUser,
  state: z.string().optional(),
  created_at: timestamp.optional(),
  submitted_at: timestamp.nullish(),
});

export const postsSchema = z.array(postSchema);

export type Post = z.infer<typeof postSchema>;

export function receiptOf(post: Post): Receipt {
  const createdAt = post.submitted_at ?? post.created_at;
  return {
    id: String(post.id),
    url: post.html_url,
    ...(post.number === undefined ? {} : { number: post.number }),
    ...(createdAt === undefined ? {} : { createdAt }),
  };
}
