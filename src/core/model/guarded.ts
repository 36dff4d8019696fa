import { z } from "zod";

/** A test file that proved a criterion of work which a person accepted. It is stored, so it gains only optional fields. */
export const guardedTestSchema = z.object({
  path: z.string(),
  task: z.int(),
  criterion: z.string(),
  outcome: z.string(),
  command: z.string(),
  acceptedBy: z.string(),
});

/** What one pull request does to the guarded tests. */
export const weakeningSchema = z.object({
  /** A digest of the head, the base branch and the guarded paths. */
  basis: z.string(),
  /** A file that `isOnlyMoved` checks what it did. `to` is the new path of any that moved. */
  files: z.array(
    z.object({ path: z.string(), how: z.string(), isOnlyMoved: z.boolean(), to: z.string().optional() }),
  ),
  /** False if GitHub listed only part of the change. */
  isComplete: z.boolean(),
});

export type GuardedTest = z.infer<typeof guardedTestSchema>;
export type Weakening = z.infer<typeof weakeningSchema>;
