import { AGENT_NAMES, type AgentName, AGENTS, modelKeyOf } from "../../ticket/agents.ts";
import { METHODS, usesKey } from "../../ticket/sign-ins.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import { SUBSCRIPTION_TOKEN } from "../../ticket/vendors.ts";
import { secretsOf } from "../isolation/environment.ts";
import { providerOf, PROVIDERS, type SignIn } from "../proxy/providers.ts";
import { signInTo } from "../sign-in/sign-in.ts";
import { REAL_CLOCK } from "../support/clock.ts";
import { messageOf, NeedsPerson, type Variables } from "../support/job.ts";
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
  const signInsFor = sharedSignIns(work);
  const adapterFor = async ({ agent }: AgentCall): Promise<AgentAdapter> => {
    const key = JSON.stringify(agent);
    const adapter = prepared.get(key) ?? (await prepare(work, agent, signInsFor));
    prepared.set(key, adapter);
    return adapter;
  };
  for (const call of calls) await adapterFor(call);
  return async (call, place) => (await adapterFor(call))(call, place);
}

type SignInsFor = (agent: AgentCall["agent"]) => SignIn[];

/** Agents that sign in alike get the same sign-in, so that they share its token. */
function sharedSignIns({ job, ticket }: Work): SignInsFor {
  const made = new Map<string, SignIn>();
  return (agent) => {
    const isCustom = typeof agent !== "string";
    const env = isCustom ? forCustomAgents(job.env, ticket.env) : job.env;
    return (isCustom ? PROVIDERS : [providerOf(AGENTS[builtIn(agent)].vendor)]).flatMap((provider) => {
      const signIn = signInTo(provider, { ...job, env });
      if (signIn && !made.has(signIn.variable)) made.set(signIn.variable, signIn);
      return made.get(signIn?.variable ?? "") ?? [];
    });
  };
}

/** A custom agent gets no subscription. It may reach a cloud by itself, with a switch that the config hands it. */
function forCustomAgents(env: Variables, named: readonly string[]): Variables {
  const itsOwn = Object.values(METHODS)
    .filter((method) => named.includes(method.chosenBy) && !usesKey(method, env))
    .map((method) => method.chosenBy);
  return { ...env, ...Object.fromEntries([SUBSCRIPTION_TOKEN, ...itsOwn].map((name) => [name, ""])) };
}

async function prepare(work: Work, agent: AgentCall["agent"], signInsFor: SignInsFor): Promise<AgentAdapter> {
  const { job } = work;
  const isCustom = typeof agent !== "string";
  let signIns: SignIn[];
  try {
    signIns = signInsFor(agent);
  } catch (error) {
    return unavailable(messageOf(error), { cause: "sign-in" });
  }
  const isRestricted = work.ticket.network !== undefined;
  const terms = { secrets: (): string[] => secretsOf(job), clock: job.clock ?? REAL_CLOCK, isRestricted };
  if (isCustom) return proxied(customAgent(agent.command), signIns, terms);

  const name = builtIn(agent);
  if (signIns.length === 0) {
    return unavailable(
      `There is no model key for ${AGENTS[name].title}. Add the secret ${modelKeyOf(name)} under the repository's Settings > Secrets and variables > Actions. For a cloud, or to store no key, run \`slicewise init --help\`.`,
      { cause: "sign-in" },
    );
  }
  try {
    return proxied(ADAPTERS[name](await install(work, name)), signIns, terms);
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
