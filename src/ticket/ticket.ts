import { z } from "zod";
import { hunkSearch } from "./hunks.ts";
import { networkTerms } from "./network.ts";
import { rateSchema } from "./prices.ts";
import { serviceSchema } from "./services.ts";

/**
 * The newest version. An Action drops the fields that it does not know, and refuses a version past its own.
 * So each ticket has the lowest version that can run it correctly: see `versionFor`.
 */
export const TICKET_VERSION = 4;

export const WORKFLOW_FILE = "slicewise.yml";

/** The workflow's `run-name`. A run has no record of its inputs, so this is how one is found again. */
export function runTitle(ticketId: string): string {
  return `Slicewise ${ticketId}`;
}

export const commitSha = z.string().regex(/^[0-9a-f]{40}$/, "must be a full commit SHA");

export const fileChange = z.discriminatedUnion("action", [
  z.object({ action: z.literal("write"), path: z.string(), mode: z.string(), base64: z.base64() }),
  z.object({ action: z.literal("delete"), path: z.string() }),
]);

const agentCall = z.object({
  /** The name is unique in its ticket, and the result repeats it. */
  name: z.string().min(1),
  role: z.string().min(1),
  agent: z.union([z.string(), z.object({ command: z.string().min(1) })]),
  tier: z.enum(["small", "medium", "large"]),
  /** Null leaves the choice to the agent's default for the tier. */
  model: z.string().nullable(),
  effort: z.string().nullable(),
  /** With `read` there is no shell, and no change is collected. A `write` call is alone in its ticket. */
  access: z.enum(["read", "write"]),
  prompt: z.string(),
  /** JSON Schema of the report. */
  schema: z.record(z.string(), z.unknown()),
  /** The prompt's facts as data, for custom agents. */
  context: z.record(z.string(), z.unknown()),
  maxUsd: z.number().positive(),
  maxTurns: z.int().positive(),
  /** Rates by model. If an Action drops them, the server prices its tokens. */
  prices: z.record(z.string(), rateSchema).optional(),
});

const checkout = z.object({
  history: z.enum(["recent", "full"]),
  submodules: z.boolean(),
  lfs: z.boolean(),
});

const common = {
  version: z.literal([1, 2, 3, TICKET_VERSION]),
  id: z.string().min(1),
  /** The commit that the workspace holds. */
  head: commitSha,
  /** Commands that prepare the workspace. The list is empty if the commit's code must not run. */
  setup: z.array(z.string()),
  /** Names of the job's variables that commands and agents may see. */
  env: z.array(z.string()),
  /** Names of the variables whose values must not leave the job. Only those that `env` has too are handed out. */
  secrets: z.array(z.string()).optional(),
  /** The runner gives up after this long, and still reports. */
  timeoutMinutes: z.number().positive(),
  /** Without this field, the workspace has recent history and no submodule or LFS content. */
  checkout: checkout.optional(),
  /** The workspace has both branches under `origin`. Only the base's `.gitmodules` is trusted. */
  branches: z.object({ default: z.string().min(1), base: z.string().min(1) }).optional(),
  /** Folders in the runner's home, such as `~/.npm`, of which each workspace gets a copy. */
  caches: z.array(z.string()).optional(),
  /** What must be up wherever commands run, in the order in which it starts. */
  services: z.array(serviceSchema).optional(),
  /** Without this field, the network is open. */
  network: networkTerms.optional(),
};

/** `command` must fail on `base` with only `testFiles` taken from the change. */
const proof = z.object({ base: commitSha, testFiles: z.array(z.string()), command: z.string() });

const trial = z.object({
  /** Each command should exit 0 on the change. */
  commands: z.array(z.string()),
  /** With `addsChangedTests`, every test that the call changes joins `testFiles`. */
  proof: proof.extend({ addsChangedTests: z.boolean() }).nullable(),
});

const agentTicket = z.object({
  ...common,
  kind: z.literal("agent"),
  /** The calls run at the same time, each in a fresh context. */
  calls: z.array(agentCall).min(1),
  /**
   * To repair a conflict: the workspace holds `from` merged into `head` over their merge base, with conflict
   * markers. Changes are then against `head` plus whatever `from` alone changed.
   */
  merge: z.object({ from: commitSha, base: commitSha }).optional(),
  /** An earlier attempt's unfinished files, to start from. If an Action drops them, the call starts afresh. */
  edits: z.array(fileChange).optional(),
  /** What to try on a `write` call's change. If an Action drops this, review waits for verification. */
  trial: trial.optional(),
  /** Each call leaves a transcript. */
  transcripts: z.boolean().optional(),
  /** The head is not a writer's, so the job may not turn off the isolation that keeps the model key from it. */
  needsIsolation: z.boolean().optional(),
  /** People's attachments and verification's screenshots, for every call. The prompts still hold if an Action drops them. */
  images: z
    .array(z.object({ file: z.string().regex(/^[\w-]+\.(?:png|jpg|gif|webp)$/), base64: z.string() }))
    .optional(),
});

const verifyTicket = z.object({
  ...common,
  kind: z.literal("verify"),
  /** Each command must exit 0 on the head. */
  commands: z.array(z.string()),
  /** The proof's command must also pass on the head. */
  proof: proof.nullable(),
  /** The hunks to take back once all has passed. If an Action drops this, nothing is said of untested lines. */
  hunkSearch: hunkSearch.optional(),
  /** Commands to try on `base`, to learn which passed already. If an Action drops this, nothing is said of that. */
  onBase: z.object({ base: commitSha, commands: z.array(z.string()) }).optional(),
  /** The commit that shows whether a service is down because of the change. By default, the proof's base. */
  comparesWith: commitSha.optional(),
  /** Commands may reach the Docker daemon, and through it the whole machine. */
  docker: z.boolean().optional(),
  /** The head is a fork's, or as little trusted, so the run is isolated or refused, and its commands get no token. */
  isFork: z.boolean().optional(),
});

export const ticketSchema = z.discriminatedUnion("kind", [agentTicket, verifyTicket]);

export type AgentCall = z.infer<typeof agentCall>;
export type AgentTicket = z.infer<typeof agentTicket>;
export type VerifyTicket = z.infer<typeof verifyTicket>;
export type Ticket = z.infer<typeof ticketSchema>;
export type Trial = z.infer<typeof trial>;
export type Checkout = z.infer<typeof checkout>;

/** Returns the oldest version whose Action would drop nothing that the config relies on. */
export function versionFor(
  needs: Pick<VerifyTicket, "checkout" | "docker" | "isFork"> &
    Pick<AgentTicket, "needsIsolation" | "transcripts"> & {
      readonly secrets?: readonly string[] | undefined;
      readonly services?: object | undefined;
      readonly network?: { readonly mode: string } | undefined;
    },
): Ticket["version"] {
  if (Object.keys(needs.services ?? {}).length > 0) return 4;
  if (needs.secrets?.length || needs.transcripts) return 4;
  if (needs.network && needs.network.mode !== "open") return 4;
  if (needs.isFork || needs.needsIsolation) return 3;
  const { history, submodules, lfs } = needs.checkout ?? {};
  return history === "full" || submodules || lfs || needs.docker ? 2 : 1;
}
