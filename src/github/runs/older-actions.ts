import { cleanOutput } from "../../ticket/output.ts";
import type { CallResult, Result } from "../../ticket/result.ts";

/** The oldest Action reports the time-out of a command or an agent only in these words. */
const TIME_LIMIT = /the time limit of [\d.]+ minutes was reached|^The agent was stopped at the time limit/;
const AT_CAP = /^(Claude|The agent) reached its cap of /;

const RATE_LIMIT = /^The model provider is limiting requests \(429\)/;
/** What each CLI says of a 400. */
const BAD_REQUEST = /^(Claude Code|Codex) stopped with an error\.\n(API Error: 400 |\{)/;
const TOO_LONG = /too (long|large)|context.(length|window|limit)/i;

type Unreported = Exclude<CallResult, { outcome: "reported" }>;

/** Older Actions take every 429 for a spent allowance, and every 400 for the agent's fault. */
function blameFor({ reason, resumeAt, usage }: Unreported): Partial<Unreported> {
  const wasAnswered = usage.inputTokens !== undefined;
  if (BAD_REQUEST.test(reason) && !TOO_LONG.test(reason) && !wasAnswered)
    return { outcome: "outage", cause: "sign-in" };
  return RATE_LIMIT.test(reason) && resumeAt === undefined ? { cause: undefined } : {};
}

/** Gives any Action's result as the newest would have written it: with clean text, and its time-outs and caps marked. */
export function asNewest(result: Result): Result {
  const timedOut = (text: string): { timedOut?: true } => (TIME_LIMIT.test(text) ? { timedOut: true } : {});
  const explained = (reason: string): { reason: string } => ({
    reason: cleanOutput(reason),
    ...timedOut(reason),
    ...(AT_CAP.test(reason) && { atCap: true }),
  });
  switch (result.kind) {
    case "verify": {
      const commands = result.commands.map((run) => ({
        ...run,
        output: cleanOutput(run.output),
        ...(run.exitCode === null && timedOut(run.output)),
      }));
      return { ...result, commands };
    }
    case "agent": {
      const calls = result.calls.map((call) =>
        call.outcome === "reported" ? call : { ...call, ...explained(call.reason), ...blameFor(call) },
      );
      return { ...result, calls };
    }
    case "error":
      return { ...result, ...explained(result.reason) };
    case "duplicate":
      return result;
  }
}
