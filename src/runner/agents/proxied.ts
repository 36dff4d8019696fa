import type { CallResult } from "../../ticket/result.ts";
import { Allowance } from "../proxy/allowance.ts";
import type { SignIn } from "../proxy/providers.ts";
import { type ModelProxy, type Obstacle, type ProxyTerms, startProxy } from "../proxy/proxy.ts";
import type { Variables } from "../support/job.ts";
import type { AgentAdapter } from "./adapter.ts";
import { explain } from "./obstacles.ts";

/** Gives each call a proxy of its own, whose account of a failure outranks the agent's. */
export function proxied(
  adapter: AgentAdapter,
  signIns: readonly SignIn[],
  terms: Omit<ProxyTerms, "log">,
): AgentAdapter {
  if (signIns.length === 0) return adapter;
  return async (call, place) => {
    const allowance = new Allowance(
      call,
      signIns.flatMap(({ models }) => models),
    );
    const proxy = await startProxy(signIns, allowance, { ...terms, log: (text) => place.log(text) });
    let result: CallResult;
    let obstacle: Obstacle | null;
    try {
      result = await adapter(call, {
        ...place,
        signal: AbortSignal.any([place.signal, proxy.givenUp]),
        env: { ...place.env, ...variablesFor(proxy, signIns, place.env) },
        confine: (more) => place.confine({ ...more, ports: [proxy.port, ...(more.ports ?? [])] }),
      });
      obstacle = proxy.obstacle();
    } finally {
      await proxy.close();
    }
    // The proxy also counts what the agent's shell asked for.
    const usage = { ...result.usage, ...allowance.usage };
    const isExplained = result.outcome === "reported" || result.atCap;
    return { ...(obstacle && !isExplained ? explain(call, obstacle) : result), usage };
  };
}

function variablesFor({ url, token }: ModelProxy, signIns: readonly SignIn[], env: Variables): Variables {
  const direct = [...new Set([env.no_proxy, env.NO_PROXY, "127.0.0.1"])].filter(Boolean).join(",");
  const variables: Variables = { NO_PROXY: direct, no_proxy: direct };
  for (const signIn of signIns) Object.assign(variables, signIn.variablesFor(url, token));
  return variables;
}
