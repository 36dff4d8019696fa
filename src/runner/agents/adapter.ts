import type { CallResult, Usage } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import type { Access } from "../isolation/view.ts";
import type { Variables } from "../support/job.ts";
import type { Wrapper } from "../support/process.ts";
import type { ToolCall } from "./call-record.ts";

/** The most that an agent may print as its answer. */
export const MAX_ANSWER_BYTES = 2 * 1024 * 1024;
/** This limit is higher because a CLI's events repeat the output of every tool that it ran. */
export const MAX_EVENT_BYTES = 64 * 1024 * 1024;

export interface AgentPlace {
  /** The absolute path of the code to work on. */
  readonly workspace: string;
  /** The default branch's checkout. */
  readonly checkoutDir: string;
  /** An empty folder that no other call uses. */
  readonly tempDir: string;
  /** The paths of the ticket's images, which are all in one folder. */
  readonly images: readonly string[];
  /** What the repository's commands see, with the address and the token of this call's proxy. */
  readonly env: Variables;
  /**
   * Isolates a program, with the workspace and the network as the call's access allows, its home, `tempDir`,
   * `images` and `more`. It can always reach `ports`, on which the Action serves it.
   */
  readonly confine: (more: Omit<Access, "write"> & { readonly ports?: readonly number[] }) => Wrapper;
  /** The signal aborts at the ticket's time limit, or when the job is cancelled. */
  readonly signal: AbortSignal;
  log(text: string): void;
  /** Takes each event that the agent's CLI prints, with the tool calls in it, for the log and the transcript. */
  onEvent(event: unknown, toolCalls: readonly ToolCall[]): void;
}

/** Carries out one call in a fresh context. A write call leaves its change in the workspace. */
export type AgentAdapter = (call: AgentCall, place: AgentPlace) => Promise<CallResult>;

export function failed({ name }: { name: string }, reason: string, usage: Usage = {}): CallResult {
  return { name, outcome: "failed", reason, usage };
}

export function atCap(call: { name: string }, who: string, cap: string, usage: Usage = {}): CallResult {
  const reason = `${who} reached its cap of ${cap} before it reported. Give it a smaller piece of work.`;
  return { name: call.name, outcome: "failed", reason, atCap: true, usage };
}

export function outage(
  { name }: { name: string },
  reason: string,
  details: { cause?: "sign-in" | "usage-limit"; resumeAt?: number } = {},
): CallResult {
  return { name, outcome: "outage", reason, usage: {}, ...details };
}

export const OUT_OF_TIME = "The agent was stopped at the time limit. Give it a smaller piece of work.";
