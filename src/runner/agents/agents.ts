import { AGENT_NAMES, type AgentName, AGENTS, modelKeyOf } from "../../ticket/agents.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import { SUBSCRIPTION_TOKEN } from "../../ticket/vendors.ts";
import { secretsOf } from "../isolation/environment.ts";
import { providerOf, PROVIDERS, type SignIn, signInTo } from "../proxy/providers.ts";
import { messageOf, NeedsPerson } from "../support/job.ts";
import type { Work } from "../work.ts";
import { type AgentAdapter, outage } from "./adapter.ts";
import { claudeAgent } from "./claude.ts";
import { codexAgent } from "./codex.ts";
import { customAgent } from "./custom.ts";
import { install } from "./install.ts";
import { proxied } from "./proxied.ts";

const ADAPTERS: Readonly<Record<AgentName, (executable: string) => AgentAdapter>> = {
  claude: claudeAgent,
  codex: codexAgent,
};

export function checkAgents(calls: readonly AgentCall[]): void {
  for (const { agent } of calls) if (typeof agent === "string") builtIn(agent);
}

/** Installs each agent that the calls need, once. Call it before any of the repository's code runs. */
export async function prepareAgents(work: Work, calls: readonly AgentCall[]): Promise<AgentAdapter> {
  const prepared = new Map<string, AgentAdapter>();
  const adapterFor = async ({ agent }: AgentCall): Promise<AgentAdapter> => {
    const key = JSON.stringify(agent);
    const adapter = prepared.get(key) ?? (await prepare(work, agent));
    prepared.set(key, adapter);
    return adapter;
  };
  for (const call of calls) await adapterFor(call);
  return async (call, place) => (await adapterFor(call))(call, place);
}

async function prepare(work: Work, agent: AgentCall["agent"]): Promise<AgentAdapter> {
  const { job } = work;
  const isCustom = typeof agent !== "string";
  const providers = isCustom ? PROVIDERS : [providerOf(AGENTS[builtIn(agent)].vendor)];
  let signIns: SignIn[];
  try {
    const env = isCustom ? { ...job.env, [SUBSCRIPTION_TOKEN]: "" } : job.env;
    signIns = providers.flatMap((provider) => signInTo(provider, env) ?? []);
  } catch (error) {
    return unavailable(messageOf(error), { cause: "sign-in" });
  }
  if (isCustom) return proxied(customAgent(agent.command), signIns, secretsOf(job));

  const name = builtIn(agent);
  if (signIns.length === 0) {
    return unavailable(
      `There is no model key for ${AGENTS[name].title}. Add the secret ${modelKeyOf(name)} under the repository's Settings > Secrets and variables > Actions.`,
      { cause: "sign-in" },
    );
  }
  try {
    return proxied(ADAPTERS[name](await install(work, name)), signIns, secretsOf(job));
  } catch (error) {
    if (error instanceof NeedsPerson) throw error;
    return unavailable(messageOf(error));
  }
}

function unavailable(reason: string, details: { cause?: "sign-in" } = {}): AgentAdapter {
  return (call) => Promise.resolve(outage(call, reason, details));
}

function builtIn(name: string): AgentName {
  const known = AGENT_NAMES.find((candidate) => candidate === name);
  if (known) return known;
  throw new NeedsPerson(
    `This Action has no agent named ${JSON.stringify(name)}. In .github/slicewise.yml set \`agent\` to ${AGENT_NAMES.join(", ")} or { command: "…" }, or update the Action.`,
  );
}
