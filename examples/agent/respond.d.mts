export interface AgentInput {
  readonly role: string;
  readonly context: object;
  /** The absolute path of the code to work on. */
  readonly workspace: string;
  readonly version?: number;
  readonly prompt?: string;
  readonly schema?: object;
  readonly model?: string | null;
}

/** Plays one role. Rejects for a role, or a task to plan, that the script does not cover. */
export function respond(
  input: AgentInput,
): Promise<{ report: Record<string, unknown>; usage: { usd: number } }>;
