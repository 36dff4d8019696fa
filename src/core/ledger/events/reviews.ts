import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";

const { string, int, boolean, array, object } = z;

const lateFinding = object({
  severity: stored.severity,
  title: string(),
  detail: string(),
  path: string().nullable(),
  line: int().nullable(),
});

const round = object({
  pull: int(),
  kind: z.enum(["review", "audit"]),
  /** Set if one reviewer read a small fix. It is how many the rest of the change has had. */
  standsFor: int().optional(),
  /** Set on a review that was the audit too. */
  hasAudit: boolean().optional(),
  /** Set on a landing's audit that ran beside its verification, and so saw only the slices' runs. */
  isEarly: boolean().optional(),
  head: string(),
  /** A digest of the diff's paths, modes and blob ids. */
  fingerprint: string(),
  /** The files that the round read, each with its blob id, so that the next round knows what is new. */
  files: array(z.tuple([string(), string()])),
  /** The paths that were left out as generated. */
  skipped: array(string()).optional(),
  /** How many review requests and answers came before the round. A further one calls for another round. */
  epoch: int(),
  raised: array(string()),
  /** The findings in `raised` that sit on a line of the diff. */
  anchored: array(string()),
  judged: array(string()),
  opinions: array(
    object({ name: string(), summary: string(), strengths: array(string()), deviations: array(string()) }),
  ),
  evidence: array(stored.evidence),
  /** What the reviewers made of the builders' concerns. One that none of them judged is not listed. */
  concerns: array(object({ text: string(), stands: boolean(), reason: string() })).optional(),
  /** Findings below BLOCKER on code that an earlier round passed. They hold nothing. */
  late: array(lateFinding).optional(),
  /** Reviewers' remarks, which hold nothing either. */
  notes: array(string()).optional(),
  /** The ledger positions of the agents' work that this round was the first to read. */
  works: array(int()).optional(),
});

export const reviewEvents = [
  event("review.requested", { pull: int(), head: string(), by: string() }),
  event("review.withdrawn", { pull: int() }),
  event("round.finished", { round }),
] as const;
