import type { AgentName } from "../../ticket/agents.ts";
import type { Result, Usage } from "../../ticket/result.ts";
import type { Clock } from "./clock.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

/** All that the runner knows of the Actions job it runs in. */
export interface Job {
  readonly ticketId: string;
  readonly blob: string;
  readonly kind: string;
  readonly token: string;
  readonly apiUrl: string;
  readonly serverUrl: string;
  /** The repository's full name, as `owner/name`. */
  readonly repository: string;
  readonly runId: number;
  readonly runAttempt: number;
  /** The default branch's checkout. */
  readonly checkoutDir: string;
  readonly tempDir: string;
  /** The job's variables. Children see only an allow-listed part of them. */
  readonly env: Variables;
  /** The installed copies that the workflow names. The Action installs any other agent itself. */
  readonly agentPaths?: Readonly<Partial<Record<AgentName, string>>>;
  /**
   * The mode is `on`, `off` or `with-secrets`. The last is the default, and isolates only if the job holds a
   * secret.
   */
  readonly isolation?: string | undefined;
  /** The tokens that the job has been issued so far. They are masked like its secrets. */
  readonly obtained?: Set<string>;
  /** The values of the variables that the config marks as secret, once the ticket is known. */
  readonly marked?: Set<string>;
  /** What each call has used so far, in the ticket's order. It counts even if the job then fails. */
  readonly spent?: Map<string, Usage>;
  /** Takes whole lines, without the last line break. */
  log(text: string): void;
  /** Gets the result as soon as it is known. */
  save?(result: Result): Promise<void>;
  readonly signal?: AbortSignal | undefined;
  /** The clock on which the model proxy waits, if not the real one. */
  readonly clock?: Clock | undefined;
}

/** A failure whose message is written for the user: it names the cause and the fix. */
export class RunnerError extends Error {}

/** A failure that running the job again cannot mend. */
export class NeedsPerson extends RunnerError {}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // fetch says only "fetch failed", and keeps the reason in the cause.
  return error.cause instanceof Error ? `${error.message} (${error.cause.message})` : error.message;
}
