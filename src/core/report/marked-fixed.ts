/** A bot may mark a finding as fixed by editing its comment, which then reads as no finding at all. */
import { readComment } from "../dialects/read-comment.ts";
import type { Taught } from "../dialects/taught.ts";
import type { InlineComment } from "../model/snapshot.ts";
import type { Merge } from "./merge.ts";

/** Turns each such edit into a reply, so that the rules first see the finding, and then the bot's word on it. */
export function withEditsAsReplies(merge: Merge, taught: Taught): Merge {
  const threads = merge.pull.threads.map((thread) => ({
    ...thread,
    comments: thread.comments.flatMap((comment, index) => (index === 0 ? split(comment, taught) : [comment])),
  }));
  return { ...merge, pull: { ...merge.pull, threads } };
}

function split(comment: InlineComment, taught: Taught): InlineComment[] {
  const { id, author, body, edit } = comment;
  const saysFixed = (text: string): boolean =>
    readComment({ author: author.login, kind: "inline", body: text }, { taught }).saysFixed;
  if (!author.isBot || !edit || !saysFixed(body)) return [comment];
  const lines = body.split("\n").filter((line) => !saysFixed(line));
  return [
    { ...comment, body: lines.join("\n"), edit: null },
    { ...comment, id: `${id}/edit`, createdAt: edit.at },
  ];
}
