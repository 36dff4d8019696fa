import { z } from "zod";
import { SEVERITIES } from "./severity.ts";
import { CHECK_STATES } from "./snapshot.ts";

const { string, int, boolean, array, object } = z;

/** One thing that keeps a gate from being green. */
const hold = object({
  what: string(),
  url: string().nullable(),
  finding: object({ id: string(), severity: z.enum(SEVERITIES), author: string() }).nullable(),
  /** Who can clear it, or null if it waits only for a run, a bot or another pull request. */
  who: string().nullable(),
  /** Markdown that says how, in the gate's own words. */
  how: string(),
});

/** An open pull request whose gate is not green, as the gate last decided. */
export const heldPullSchema = object({
  number: int(),
  /** These three are null if the gate was last decided by a release that did not keep them. */
  title: string().nullable(),
  author: string().nullable(),
  url: string().nullable(),
  /** The state and the title of the gate's check. */
  state: z.enum(CHECK_STATES),
  headline: string(),
  /** The task that is still working on the pull request, and so asks people itself. */
  task: int().nullable(),
  needsPerson: boolean(),
  holds: array(hold),
  /** How many more findings hold the merge than `holds` lists. */
  unlisted: int(),
});

export type Hold = z.infer<typeof hold>;
export type HeldPull = z.infer<typeof heldPullSchema>;
