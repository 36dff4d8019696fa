import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";

const { string, int, array, object } = z;

/** What GitHub answered to a write. Which fields it has depends on the write. */
const receipt = object({
  /** The database id of a comment, review, issue or run. */
  id: string().optional(),
  number: int().optional(),
  url: string().optional(),
  /** The commit that a commit, sync or merge made. */
  sha: string().optional(),
  /** When GitHub created it, by GitHub's clock. */
  createdAt: z.number().optional(),
  /** The kinds of secret for which push protection refused a ticket, until it was redacted. */
  secrets: array(string()).optional(),
});

/** Where to look for a non-idempotent write whose reply was lost. */
const place = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment"), issue: int() }),
  object({ kind: z.literal("reply"), pull: int() }),
  object({ kind: z.literal("review"), pull: int() }),
  object({ kind: z.literal("issue") }),
  object({ kind: z.literal("pull"), head: string() }),
  object({ kind: z.literal("dispatch"), ticket: object({ id: string() }) }),
  object({ kind: z.literal("merge"), pull: int(), sha: string() }),
]);

export type WriteLocation = z.infer<typeof place>;

/** Strips a write down to the fields that are needed to look for it. */
export function locationOf(write: WriteLocation): WriteLocation {
  return place.parse(write);
}

const queuedWrite = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment"), issue: int(), body: string() }),
  object({ kind: z.literal("reply"), pull: int(), inReplyTo: string(), body: string() }),
  object({ kind: z.literal("react"), commentId: string() }),
]);

/** A signal is news that only a webhook can bring, because it leaves nothing on GitHub to read. */
export const signalSchema = z.discriminatedUnion("kind", [
  object({ kind: z.literal("comment-deleted"), id: string(), commentId: string(), by: string() }),
  object({ kind: z.literal("rerun"), id: string(), sha: string(), check: string().nullable() }),
]);

export const writeEvents = [
  event("write.queued", { name: stored.writeName, write: queuedWrite }),
  event("write.intended", { name: stored.writeName, marker: string(), place: place.optional() }),
  event("write.missed", { name: stored.writeName }),
  event("write.done", { name: stored.writeName, receipt }),
  event("write.refused", {
    name: stored.writeName,
    status: int(),
    message: string(),
    /** This is set if push protection refused the write, to the kinds of secret that it named. */
    secrets: array(string()).optional(),
  }),
  /** What bears on a refused write is now as this digest says, so the write is worth another try. */
  event("write.circumstances-seen", { name: stored.writeName, digest: string() }),
  /**
   * The new prints of text that is about to be posted. `after` is the time of the newest comment that anyone
   * else had made by then, which cannot be an echo of it.
   */
  event("posts.noted", { prints: string(), after: z.number() }),
  event("signal.seen", { signal: signalSchema }),
] as const;

export type Receipt = z.infer<typeof receipt>;
export type Signal = z.infer<typeof signalSchema>;
