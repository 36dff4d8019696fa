import { z } from "zod";
import { weakeningSchema } from "./guarded.ts";
import type { HeldPull } from "./held-pull.ts";
import { CHECK_STATES } from "./snapshot.ts";

const checkView = z.object({
  name: z.string(),
  state: z.enum(CHECK_STATES),
  title: z.string(),
  summary: z.string(),
});

/** The checks that one pull request has earned by itself, before others on the same commit are counted. */
export const verdictSchema = z.object({
  pull: z.int(),
  head: z.string(),
  /** The merge group's commit, while the pull request is queued. */
  queueHead: z.string().nullable(),
  checks: z.array(checkView),
  /** This is kept so that the diff is not fetched again. */
  weakening: weakeningSchema.optional(),
});

export type CheckView = z.infer<typeof checkView>;
export type Verdict = z.infer<typeof verdictSchema>;

/** A verdict as its own key has it. What holds the gate is stored apart, since no other key depends on that. */
export type OwnVerdict = Verdict & { readonly held: HeldPull | null };
