import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";

const { string, boolean, array, object } = z;

const cost = object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** The dollars that are known. `isComplete` is false if there may be more. */
  usd: z.number(),
  isComplete: boolean(),
  /** What the limits count in place of the unknown part. It is never shown as a cost. */
  assumedUsd: z.number().optional(),
  /** The models whose tokens are in `assumedUsd` for want of a price. */
  unpriced: array(string()).optional(),
  minutes: z.number(),
});

/** Something that people can see on GitHub, and that an agent was not given, or not whole. */
const omission = object({
  /** An issue as `#12` or `owner/name#12`, the URL of a comment or an image, or a few words. */
  what: string(),
  why: z.enum([
    "not-a-writer",
    "hidden",
    "cut",
    "no-room",
    "not-vouched",
    "changed",
    "missing",
    "other-repository",
    "not-attached",
    "not-an-image",
    "not-shown",
    "too-large",
    "unavailable",
    "old-action",
  ]),
});

export const runEvents = [
  event("ticket.issued", {
    id: string(),
    job: stored.jobName,
    activity: string(),
    head: string(),
    tier: stored.tier.nullable(),
    capUsd: z.number(),
    /** What the run's calls are priced by. The model is null if a custom agent chooses its own. */
    calls: array(
      object({
        name: string(),
        role: string(),
        tier: stored.tier,
        model: string().nullable(),
        isBuiltIn: boolean(),
      }),
    ).optional(),
    /** The run's time limit. Where it is absent, the limit is 30 minutes. */
    minutes: z.number().optional(),
    /** Set if the config let verification use Docker when the ticket was issued. */
    hasDocker: boolean().optional(),
    /** A digest of the settings that the result depends on, for the jobs that have one. */
    basis: string().optional(),
    /** Set if the run is open, to learn which hosts this branch needs. */
    learns: stored.learning.pick({ branch: true, subject: true }).optional(),
    /** The findings that the run's agents must answer or judge. */
    findings: array(string()),
  }),
  /** The linked issues and the addresses of the images that a ticket's agents get, and what they lack. */
  event("ticket.briefed", {
    id: string(),
    issues: array(z.int()),
    images: array(string()),
    omitted: array(omission),
  }),
  /** For a job of several calls: a digest of the inputs of each that runs, and those whose kept reports stand. */
  event("ticket.panel-set", { id: string(), inputs: z.record(string(), string()), skipped: array(string()) }),
  /** The sound reports of a panel that still lacks others. They replace those that the job had. */
  event("reports.kept", {
    job: stored.jobName,
    reports: array(object({ name: string(), ticket: string(), inputs: string(), report: z.unknown() })),
  }),
  /** The installed Action ran the ticket without its images. */
  event("ticket.images-dropped", { id: string() }),
  /** The ticket's changes are to be committed on this newer commit, which differs in none of their paths. */
  event("ticket.rebased", { id: string(), onto: string() }),
  event("ticket.hosts-refused", { id: string(), refusals: stored.refusals }),
  event("hosts.learned", { learning: stored.learning }),
  /** Another task or pull request had learned the hosts from the same manifests. */
  event("hosts.recalled", { learning: stored.learning }),
  event("ticket.settled", {
    id: string(),
    /**
     * `doubted` means that the agent said it could not do the work. `dropped` means that nobody wants the
     * result.
     */
    outcome: z.enum(["done", "failed", "doubted", "outage", "dropped"]),
    reason: string(),
    /** The cause of an outage that a quick retry cannot fix. */
    obstacle: z.enum(["setup", "usage-limit"]).optional(),
    resumeAt: z.number().optional(),
    /** The time limit, if the run ended by reaching it. */
    outOfMinutes: z.number().optional(),
    /** The files that were left out of the commit, and that `reason` tells the next agent about. */
    leftOut: array(string()).optional(),
    /** How many of the run's unfinished files the next attempt may start from. */
    keptFiles: z.int().optional(),
    /** A digest of those files, which shows whether the next attempt has come any further. */
    keptDigest: string().optional(),
    /** A cap on dollars or turns stopped an agent. */
    atCap: boolean().optional(),
    /** The Action ran, and its result could not be uploaded. */
    isResultLost: boolean().optional(),
    /** What each role's calls cost together, if the run did its work and its cost is known. */
    usdByRole: z.record(string(), z.number()).optional(),
    url: string().nullable(),
    cost,
  }),
] as const;

export type Cost = z.infer<typeof cost>;
export type Learning = z.infer<typeof stored.learning>;
export type Omission = z.infer<typeof omission>;
