import type { Config } from "../../core/config/schema.ts";
import type { AgentName } from "../../ticket/agents.ts";

export function agentsOf({ agent, roles }: Config): Config["agent"][] {
  return [agent, ...Object.values(roles).flatMap((role) => role.agent ?? [])];
}

export function builtInAgentsOf(config: Config): AgentName[] {
  return [...new Set(agentsOf(config).filter((agent) => typeof agent === "string"))];
}
