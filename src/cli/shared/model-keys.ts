import type { Config } from "../../core/config/schema.ts";

/** Each built-in agent's usual secret. */
export const MODEL_KEYS = { claude: "ANTHROPIC_API_KEY", codex: "OPENAI_API_KEY" } as const;

export type BuiltInAgent = keyof typeof MODEL_KEYS;

export function agentsOf({ agent, roles }: Config): Config["agent"][] {
  return [agent, ...Object.values(roles).flatMap((role) => role.agent ?? [])];
}

export function builtInAgentsOf(config: Config): BuiltInAgent[] {
  return [...new Set(agentsOf(config).filter((agent) => typeof agent === "string"))];
}

/** The secrets that this config's agents sign in with. */
export function modelKeysOf(config: Config): string[] {
  return builtInAgentsOf(config).map((agent) => MODEL_KEYS[agent]);
}
