import { cleanOutput } from "../../ticket/output.ts";
import type { Result } from "../../ticket/result.ts";

/** The oldest Action reports the time-out of a command or an agent only in these words. */
const TIME_LIMIT = /the time limit of [\d.]+ minutes was reached|^The agent was stopped at the time limit/;

/** Gives any Action's result as the newest would have written it: with clean text, and its time-outs marked. */
export function asNewest(result: Result): Result {
  const timedOut = (text: string): { timedOut?: true } => (TIME_LIMIT.test(text) ? { timedOut: true } : {});
  const explained = (reason: string): { reason: string } => ({
    reason: cleanOutput(reason),
    ...timedOut(reason),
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
        call.outcome === "reported" ? call : { ...call, ...explained(call.reason) },
      );
      return { ...result, calls };
    }
    case "error":
      return { ...result, ...explained(result.reason) };
    case "duplicate":
      return result;
  }
}
