import { z } from "zod";
import { MAX_HUNKS, triedHunk } from "./hunks.ts";
import { networkReport } from "./network.ts";
import { commitSha, fileChange } from "./ticket.ts";

export const RESULT_VERSION = 1;

/** A run uploads one artifact of this name, holding one file. */
export const RESULT_ARTIFACT = "slicewise-result";
export const RESULT_FILE = "result.json";

/** A verify run may upload a second artifact, for people and the auditor: the pictures that its commands saved. */
export const SCREENSHOTS_ARTIFACT = "slicewise-screenshots";
/** Each command may save this many pictures. */
export const MAX_SCREENSHOTS = 10;

/** An agent run uploads this artifact, for people, if its ticket asks. It holds a file for each call. */
export const TRANSCRIPTS_ARTIFACT = "slicewise-transcripts";

export const MAX_RESULT_BYTES = 20 * 1024 * 1024;
export const MAX_CHANGED_FILES = 500;
/** Of a command's output the runner keeps the start and the end, and says what it cut. */
export const MAX_OUTPUT_CHARACTERS = 16_000;

export const MAX_UNPRICED = 5;
export const MAX_MODEL_NAME = 200;

export const usageSchema = z.object({
  inputTokens: z.number().nonnegative().optional(),
  outputTokens: z.number().nonnegative().optional(),
  /** The cost is absent if the agent does not know it, and is never guessed. */
  usd: z.number().nonnegative().optional(),
  /** All that the proxy counted against the cap. An older Action counts at one rate for each tier. */
  nominalUsd: z.number().nonnegative().optional(),
  /** The part of that count for models with a price, and the names of the others. */
  metered: z
    .object({
      usd: z.number().nonnegative(),
      unpriced: z.array(z.string().max(MAX_MODEL_NAME)).max(MAX_UNPRICED),
    })
    .optional(),
});

const callResult = z.discriminatedUnion("outcome", [
  z.object({ name: z.string(), outcome: z.literal("reported"), report: z.unknown(), usage: usageSchema }),
  z.object({
    name: z.string(),
    /** `failed` is the agent's fault (a crash, prose, a cap); `outage` is the provider's or the sign-in's. */
    outcome: z.enum(["failed", "outage"]),
    reason: z.string(),
    /**
     * Outages that trying again soon cannot mend: a spent allowance, or a key, model or request that is missing
     * or refused. A released server knows no third name.
     */
    cause: z.enum(["sign-in", "usage-limit"]).optional(),
    /** When the provider says to come back, in milliseconds since the epoch. */
    resumeAt: z.number().optional(),
    /** The ticket's time limit ended the call. */
    timedOut: z.boolean().optional(),
    /** A cap on dollars or turns ended the call. */
    atCap: z.boolean().optional(),
    usage: usageSchema,
  }),
]);

export const MAX_LEFT_OUT = 100;

/** Something that the agent wrote, and that its change does not hold as written. */
const leftOut = z.object({
  /** A folder ends in `/`, and stands for all that is in it. */
  path: z.string().max(1000),
  /**
   * An `ignored` path matches `rule`, a `submodule` path lies inside one, and `rule` sends an `lfs` path to
   * Git LFS. git took a `converted` file, but `rule` changed its line endings.
   */
  why: z.enum(["ignored", "submodule", "lfs", "converted"]),
  /** The rule's file, line and text, such as `.gitignore:3:build/`. */
  rule: z.string().max(1000).optional(),
});

export const commandRunSchema = z.object({
  /** A command must fail at the stage `proof-base`, and pass at every other. A `service` is listed only if it failed. */
  stage: z.enum(["setup", "verify", "proof-base", "proof-head", "service"]),
  command: z.string(),
  /** The code is null if the command was killed, as on a time-out. */
  exitCode: z.int().nullable(),
  output: z.string(),
  /** The command failed once, and passed when rerun. */
  flaky: z.boolean(),
  /** The ticket's time limit ended the command, or came before it could start. */
  timedOut: z.boolean().optional(),
  /** File names in the screenshots artifact. */
  screenshots: z.array(z.string().max(100)).max(MAX_SCREENSHOTS).optional(),
  /** The service's name, at the stage `service`. */
  service: z.string().max(100).optional(),
  /** Set if nothing shows that the service failed because of the change. */
  isOutage: z.boolean().optional(),
  /** The services that this commit could not start, and that the command therefore ran without. */
  without: z.array(z.string().max(100)).max(100).optional(),
  /** The services that the command connected to. It is known only under a restricted network. */
  reached: z.array(z.string().max(100)).max(100).optional(),
});

const common = { version: z.literal(RESULT_VERSION), ticket: z.string() };

/** Whether the work ran under bubblewrap. Code that did not could forge this, so only `doctor` reads it. */
const isIsolated = z.boolean().optional();

export const resultSchema = z.discriminatedUnion("kind", [
  z.object({
    ...common,
    kind: z.literal("agent"),
    head: commitSha,
    calls: z.array(callResult),
    /** Whole files, relative to the ticket's `head`. If their call gave no report, they are unfinished. */
    changes: z.array(fileChange).max(MAX_CHANGED_FILES),
    leftOut: z.array(leftOut).max(MAX_LEFT_OUT).optional(),
    /** How the ticket's trial went on these changes. The agent could have forged it, so it verifies nothing. */
    trial: z.array(commandRunSchema).optional(),
    /** The `setup` command that failed, if one did. The agents ran all the same. */
    failedSetup: commandRunSchema.optional(),
    isIsolated,
    /** Set if the ticket had images and the agents got them. An older Action drops them in silence. */
    hasImages: z.boolean().optional(),
    /** Set if the ticket had `network`. */
    network: networkReport.optional(),
  }),
  z.object({
    ...common,
    kind: z.literal("verify"),
    head: commitSha,
    commands: z.array(commandRunSchema),
    isIsolated,
    /** What the ticket's `hunkSearch` found. It decides nothing, so a malformed list is only dropped. */
    hunks: z.array(triedHunk).max(MAX_HUNKS).optional().catch(undefined),
    /** Those of the ticket's `onBase` commands that exited 0 there. */
    heldOnBase: z.array(z.string()).optional().catch(undefined),
    /** Set if the ticket had `network`. */
    network: networkReport.optional(),
  }),
  /** The runner could not start the work; `reason` names the cause and the fix. */
  z.object({
    ...common,
    kind: z.literal("error"),
    reason: z.string(),
    needsPerson: z.boolean().optional(),
    timedOut: z.boolean().optional(),
    /** What each call had used, if the job was cancelled or failed after they began. */
    usage: z.array(usageSchema).optional(),
  }),
  /** An earlier run has the same ticket, so this one did nothing. */
  z.object({ ...common, kind: z.literal("duplicate") }),
]);

export type Usage = z.infer<typeof usageSchema>;
export type CallResult = z.infer<typeof callResult>;
export type FileChange = z.infer<typeof fileChange>;
export type LeftOut = z.infer<typeof leftOut>;
export type CommandRun = z.infer<typeof commandRunSchema>;
export type Result = z.infer<typeof resultSchema>;
export type VerifyResult = Extract<Result, { kind: "verify" }>;
export type AgentResult = Extract<Result, { kind: "agent" }>;

/** The proof on the base must fail by itself: a time-out shows nothing. All else must exit 0. */
export function wentAsRequired({ stage, exitCode }: CommandRun): boolean {
  if (stage === "service") return false;
  return stage === "proof-base" ? exitCode !== null && exitCode !== 0 : exitCode === 0;
}
