import type { CallResult, Usage } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import { Allowance } from "../proxy/allowance.ts";
import type { SignIn } from "../proxy/providers.ts";
import { type ModelProxy, type Obstacle, startProxy } from "../proxy/proxy.ts";
import type { Variables } from "../support/job.ts";
import { excerpt } from "../support/text.ts";
import { type AgentAdapter, failed, outage } from "./adapter.ts";

const SPENT = /credit balance|usage limit|(exceeded|insufficient).{0,20}quota|billing/i;

/** Gives each call a proxy of its own, whose account of a failure outranks the agent's. */
export function proxied(
  adapter: AgentAdapter,
  signIns: readonly SignIn[],
  secrets: readonly string[],
): AgentAdapter {
  if (signIns.length === 0) return adapter;
  return async (call, place) => {
    const allowance = new Allowance(call);
    const proxy = await startProxy(signIns, allowance, secrets);
    let result: CallResult;
    let obstacle: Obstacle | null;
    try {
      result = await adapter(call, {
        ...place,
        env: { ...place.env, ...variablesFor(proxy, signIns, place.env) },
        confine: (more) => place.confine({ ...more, ports: [proxy.port, ...(more.ports ?? [])] }),
      });
      obstacle = proxy.obstacle();
    } finally {
      await proxy.close();
    }
    // The proxy also counts what the agent's shell asked for.
    const usage = { ...result.usage, ...allowance.usage };
    return (
      (result.outcome !== "reported" && obstacle && explain(call, obstacle, usage)) || { ...result, usage }
    );
  };
}

function variablesFor({ url, token }: ModelProxy, signIns: readonly SignIn[], env: Variables): Variables {
  const direct = [...new Set([env.no_proxy, env.NO_PROXY, "127.0.0.1"])].filter(Boolean).join(",");
  const variables: Variables = { NO_PROXY: direct, no_proxy: direct };
  for (const signIn of signIns) Object.assign(variables, signIn.variablesFor(url, token));
  return variables;
}

/**
 * Words an obstacle as the call's result. Returns null if the request was at fault, which the agent explains
 * better.
 */
function explain(call: AgentCall, obstacle: Obstacle, usage: Usage): CallResult | null {
  if ("cap" in obstacle) {
    const reason = `The agent reached its cap of ${obstacle.cap} before it reported. Give it a smaller piece of work.`;
    return failed(call, reason, usage);
  }
  const { status, message, resumeAt } = obstacle.refusal;
  const { provider } = obstacle.signIn;
  const { refused, unknown } = obstacle.signIn.advice;
  const because = (advice: string, details: Parameters<typeof outage>[2] = {}): CallResult =>
    outage(call, `${advice}\n${excerpt(message)}`, { usage, ...details });
  const limit = { cause: "usage-limit", ...(resumeAt === undefined ? {} : { resumeAt }) } as const;

  if (obstacle.refusal.isOfSignIn) return outage(call, message, { usage, cause: "sign-in" });
  if (status === null) {
    return because(
      `The model provider could not be reached. If this lasts, check the repository variable ${provider.urlVariable} and the runner's network.`,
    );
  }
  if (status === 402 || (status !== 401 && status < 500 && SPENT.test(message))) {
    return because(
      `The model account is out of credit or at its usage limit (${status}). Add credit, raise the limit, or wait until it resets.`,
      limit,
    );
  }
  if (status === 401 || status === 403) {
    return because(`The model provider refused the key (${status}). ${refused}`, {
      cause: "sign-in",
    });
  }
  if (status === 429) {
    return because("The model provider is limiting requests (429). Wait, or lower `limits.parallel`.", limit);
  }
  if (status === 404 || (status >= 300 && status < 400)) {
    return because(`The model provider does not know the model or the address (${status}). ${unknown}`);
  }
  return status === 408 || status >= 500
    ? because(`The model provider is failing (${status}). Try again later.`)
    : null;
}
