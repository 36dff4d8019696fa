import { z } from "zod";

/** What the server and the Action agree on about taking hunks back, to find the lines that no test needs. */

export const MAX_HUNKS = 500;

/** The search may take a fifth as long as the verification before it, or by default half a minute if that is more. */
export const TIME_FOR_HUNKS = { share: 0.2, leastSeconds: 30 };

/** `count` lines from `start`, which counts from 1. An empty range lies just before that line. */
const range = z.object({ start: z.int().positive(), count: z.int().nonnegative() });

/** To take a hunk back is to put the base's lines `before` in place of the head's lines `after`. */
const hunk = z.object({ path: z.string(), basePath: z.string(), before: range, after: range });

export const hunkSearch = z.object({
  command: z.string(),
  /** The hunks in the order to try them. Each comes before the smaller ones inside it. */
  hunks: z.array(hunk),
  share: z.number().nonnegative(),
  leastSeconds: z.number().nonnegative(),
});

/** Without a `needed` hunk the command failed, and without an `unneeded` one it passed. */
export const triedHunk = hunk.extend({ outcome: z.enum(["needed", "unneeded", "unclear"]) });

export type Hunk = z.infer<typeof hunk>;
export type HunkSearch = z.infer<typeof hunkSearch>;
export type TriedHunk = z.infer<typeof triedHunk>;

export function secondsForHunks({ share, leastSeconds }: typeof TIME_FOR_HUNKS, verifying: number): number {
  return Math.max(leastSeconds, share * verifying);
}

export function isInside({ path, after }: Hunk, outer: Hunk): boolean {
  const { start, count } = outer.after;
  return (
    path === outer.path &&
    after.count > 0 &&
    after.start >= start &&
    after.start + after.count <= start + count
  );
}
