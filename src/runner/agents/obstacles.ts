/** Words what the proxy met as a call's result, with the fix. */

import type { CallResult } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import type { Obstacle } from "../proxy/proxy.ts";
import { excerpt } from "../support/text.ts";
import { atCap, failed, outage } from "./adapter.ts";

/** The newest large model whose maker lets an account keep no data. */
const WITHOUT_RETENTION = "claude-opus-5-5";

type Refused = Extract<Obstacle, { refusal: unknown }>;

export function explain(call: AgentCall, obstacle: Obstacle): CallResult {
  if ("cap" in obstacle) return atCap(call, "The agent", obstacle.cap);
  if ("problem" in obstacle) return outage(call, obstacle.problem, { cause: "sign-in" });

  const { kind, status, message, resumeAt } = obstacle.refusal;
  const quoting = (advice: string): string => `${advice}\n${excerpt(message)}`;
  const when = resumeAt === undefined ? {} : { resumeAt };
  switch (kind) {
    case "hiccup":
      return outage(call, quoting(adviceOnHiccup(obstacle)), when);
    case "spent": {
      const advice = `The model account is out of credit or at its usage limit (${status}). Add credit, raise the limit, or wait until it resets.`;
      return outage(call, quoting(advice), { cause: "usage-limit", ...when });
    }
    case "too-long":
      return failed(
        call,
        quoting("The conversation is too long for the model. Give it a smaller piece of work."),
      );
    case "lasting": {
      const advice = adviceOnSetUp(call, obstacle);
      // A fresh conversation may not meet this refusal. If it does at once, a person is asked then.
      const midway = `The model provider refused a request half-way through the call (${status}).`;
      return outage(call, quoting(advice ?? midway), advice ? { cause: "sign-in" } : {});
    }
  }
}

function adviceOnHiccup({ refusal: { status }, signIn }: Refused): string {
  if (status === null)
    return `The model provider could not be reached, or broke off. If this lasts, check the repository variable ${signIn.provider.urlVariable} and the runner's network.`;
  return status === 429
    ? "The model provider kept limiting requests (429). If this lasts, lower `limits.parallel`."
    : `The model provider kept failing (${status}).`;
}

/** Returns null if the set-up has been seen to work, so that the fault may be this conversation's. */
function adviceOnSetUp({ tier }: AgentCall, { refusal, signIn, wasAnswered }: Refused): string | null {
  const { status, message } = refusal;
  const { advice, provider } = signIn;
  if (provider.vendor === "anthropic" && /retention/i.test(message)) {
    return `The model needs an account that keeps its data (${status}). Turn on data retention, or choose another model in .github/slicewise.yml, such as with \`models: { ${tier}: ${WITHOUT_RETENTION} }\`.`;
  }
  if (status === 401 || status === 403)
    return `The model provider refused the key (${status}). ${advice.refused}`;
  if (status === 404 || (status ?? 0) < 400)
    return `The model provider does not know the model or the address (${status}). ${advice.unknown}`;
  if (wasAnswered) return null;
  if (provider.vendor === "anthropic" && /extra inputs|anthropic-beta/i.test(message)) {
    return `The model provider refused a field of the call's first request (${status}). Have any gateway in ${provider.urlVariable} pass requests on unchanged, or set the repository variable CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS to 1.`;
  }
  if (/schema/i.test(message)) {
    return `The model provider refused the report's schema (${status}). Choose a model with structured output under \`models\` in .github/slicewise.yml, and check that any gateway in ${provider.urlVariable} passes requests on unchanged.`;
  }
  const fix = /model/i.test(message)
    ? advice.unknown
    : `Check \`models\` and \`roles\` in .github/slicewise.yml, and that any gateway in ${provider.urlVariable} passes requests on unchanged.`;
  return `The model provider refused the call's first request (${status}). ${fix}`;
}
