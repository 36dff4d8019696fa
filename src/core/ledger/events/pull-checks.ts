import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";
import { verification } from "./tasks.ts";

const { string, int, boolean, array, object } = z;

/** The checks that a writer's command can add to a person's pull request. */
export const askedCheck = z.enum(["proof", "uat"]);

const outcome = verification.omit({ pull: true });
/** Set if the code runs on a fork's terms, as a fork's always does. */
const isSealed = boolean().optional();
const description = object({ title: string(), body: string() });

const audit = object({
  summary: string(),
  deviations: array(string()),
  findings: array(
    object({
      severity: stored.severity,
      title: string(),
      problem: string(),
      path: string().nullable(),
      line: int().nullable(),
    }),
  ),
  evidence: array(stored.evidence),
});

/** The proof and the acceptance of a pull request that Slicewise is not building. */
export const pullCheckEvents = [
  /** The pull request has another head or base, or has been force-pushed, since it was last seen. */
  event("head.seen", { pull: int(), head: string(), base: string(), forcePush: string().optional() }),
  /** From now on the gate waits for this check, whatever is pushed. */
  event("check.required", { pull: int(), check: askedCheck }),
  /** `subject` is a digest of the commits and the settings. `by` is null if nobody had to ask. */
  event("proof.started", { pull: int(), subject: string(), by: string().nullable(), isSealed }),
  event("proof.ran", { pull: int(), outcome }),
  /** The proof's command ran on the base as it is, without the changed tests. */
  event("proof.controlled", { pull: int(), outcome }),
  /** `advice` is Markdown. */
  event("proof.abandoned", { pull: int(), headline: string(), advice: string() }),
  event("sheet.requested", {
    pull: int(),
    by: string(),
    /** When the command was written. */
    askedAt: z.number(),
    head: string(),
    content: string(),
    base: string(),
    /** The pull request as the writer saw it. */
    description,
    /** The issues that the points come from. With none, they come from the description. */
    issues: array(int()),
    points: array(string()),
    isSealed,
  }),
  /** `outcome` is null if the commands could not run, and `trouble` then says why. */
  event("sheet.verified", { pull: int(), outcome: outcome.nullable(), trouble: string().nullable() }),
  event("sheet.audited", { pull: int(), audit }),
  /** The sheet is no longer to be made or kept on offer. */
  event("sheet.closed", { pull: int(), how: z.enum(["accepted", "outdated", "abandoned"]) }),
] as const;
