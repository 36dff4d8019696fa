import type { AgentCall } from "../../ticket/ticket.ts";
import { secretsOf } from "../isolation/environment.ts";
import { PROVIDERS, type SignIn, signInTo, SUBSCRIPTION_TOKEN } from "../proxy/providers.ts";
import { messageOf, NeedsPerson } from "../support/job.ts";
import type { Work } from "../work.ts";
import { type AgentAdapter, type Cli, outage } from "./adapter.ts";
import { CLAUDE } from "./claude.ts";
import { CODEX } from "./codex.ts";
import { customAgent } from "./custom.ts";
import { install } from "./install.ts";
import { proxied } from "./proxied.ts";

const BUILT_IN: readonly Cli[] = [CLAUDE, CODEX];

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
  const providers = isCustom ? PROVIDERS : [builtIn(agent).provider];
  let signIns: SignIn[];
  try {
    const env = isCustom ? { ...job.env, [SUBSCRIPTION_TOKEN]: "" } : job.env;
    signIns = providers.flatMap((provider) => signInTo(provider, env) ?? []);
  } catch (error) {
    return unavailable(messageOf(error), { cause: "sign-in" });
  }
  if (isCustom) return proxied(customAgent(agent.command), signIns, secretsOf(job));

  const cli = builtIn(agent);
  if (signIns.length === 0) {
    return unavailable(
      `There is no model key for ${cli.title}. Add the secret ${cli.provider.keys[0].variable} under the repository's Settings > Secrets and variables > Actions.`,
      { cause: "sign-in" },
    );
  }
  try {
    return proxied(cli.adapter(await install(work, cli)), signIns, secretsOf(job));
  } catch (error) {
    if (error instanceof NeedsPerson) throw error;
    return unavailable(messageOf(error));
  }
}

function unavailable(reason: string, details: { cause?: "sign-in" } = {}): AgentAdapter {
  return (call) => Promise.resolve(outage(call, reason, details));
}

function builtIn(name: string): Cli {
  const cli = BUILT_IN.find((candidate) => candidate.name === name);
  if (cli) return cli;
  throw new NeedsPerson(
    `This Action has no agent named ${JSON.stringify(name)}. In .github/slicewise.yml set \`agent\` to ${BUILT_IN.map((known) => known.name).join(", ")} or { command: "…" }, or update the Action.`,
  );
}
