import type { AgentCall } from "../../ticket/ticket.ts";
import { RunnerError } from "../job.ts";
import type { Work } from "../workspace.ts";
import type { AgentAdapter } from "./adapter.ts";
import { prepareClaude } from "./claude-install.ts";
import { customAgent } from "./custom.ts";

const BUILT_IN = new Map<string, (work: Work) => Promise<AgentAdapter>>([["claude", prepareClaude]]);

export function checkAgents(calls: readonly AgentCall[]): void {
  for (const { agent } of calls) if (typeof agent === "string") builtIn(agent);
}

/** Installs each agent that the calls need, once. Call it before any of the repository's code runs. */
export async function prepareAgents(work: Work, calls: readonly AgentCall[]): Promise<AgentAdapter> {
  const prepared = new Map<string, Promise<AgentAdapter>>();
  const adapterFor = async ({ agent }: AgentCall): Promise<AgentAdapter> => {
    if (typeof agent !== "string") return customAgent(agent.command);
    const adapter = prepared.get(agent) ?? builtIn(agent)(work);
    prepared.set(agent, adapter);
    return adapter;
  };
  await Promise.all(calls.map(adapterFor));
  return async (call, place) => (await adapterFor(call))(call, place);
}

function builtIn(name: string): (work: Work) => Promise<AgentAdapter> {
  const prepare = BUILT_IN.get(name);
  if (prepare) return prepare;
  throw new RunnerError(
    `This Action has no agent named ${JSON.stringify(name)}. In .github/slicewise.yml set \`agent\` to ${[...BUILT_IN.keys()].join(", ")} or { command: "…" }, or update the Action.`,
  );
}
