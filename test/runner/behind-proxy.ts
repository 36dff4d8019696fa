import type { AgentPlace } from "../../src/runner/agents/adapter.ts";
import { proxied } from "../../src/runner/agents/proxied.ts";
import { credentialsIn, PROVIDERS } from "../../src/runner/proxy/providers.ts";
import { signInTo } from "../../src/runner/sign-in/sign-in.ts";
import type { Clock } from "../../src/runner/support/clock.ts";
import type { Variables } from "../../src/runner/support/job.ts";
import type { AgentCall } from "../../src/ticket/ticket.ts";
import { InstantClock } from "../support/instant-clock.ts";
import { agentCall } from "./origin.ts";

/** Gives the reply's status, once it has been read. */
export type Ask = (path?: string, init?: RequestInit) => Promise<number>;
type Send = (path?: string, init?: RequestInit) => Promise<Response>;

interface Options {
  readonly call?: Partial<AgentCall>;
  readonly env?: Variables;
  readonly clock?: Clock;
  readonly isRestricted?: boolean;
  readonly log?: string[];
}

const BODY = JSON.stringify({ model: "claude-opus-5-6", messages: [], stream: true });

/** Runs an agent that talks to its proxy, and then gives up. */
export async function behindProxy(
  model: { url: string; key: string },
  agent: (ask: Ask, env: Variables, send: Send, signal: AbortSignal) => Promise<unknown>,
  { call = {}, env = {}, clock = new InstantClock(), isRestricted = false, log = [] }: Options = {},
): Promise<any> {
  const jobEnv = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: model.key, ...env };
  const adapter = proxied(
    async ({ name }, place) => {
      const send: Send = (path = "/v1/messages", init = {}) => {
        const headers = { "x-api-key": place.env.ANTHROPIC_API_KEY ?? "", ...(init.headers as object) };
        return fetch(place.env.ANTHROPIC_BASE_URL + path, { method: "POST", body: BODY, ...init, headers });
      };
      const ask: Ask = async (path, init) => {
        const reply = await send(path, init);
        await reply.text();
        return reply.status;
      };
      await agent(ask, place.env, send, place.signal);
      return { name, outcome: "failed", reason: "It gave up.", usage: {} };
    },
    PROVIDERS.flatMap((provider) => signInTo(provider, { env: jobEnv }) ?? []),
    { secrets: () => credentialsIn(jobEnv), clock, isRestricted },
  );
  return adapter(agentCall(call), {
    env: {},
    signal: new AbortController().signal,
    log: (line) => void log.push(line),
  } as AgentPlace);
}
