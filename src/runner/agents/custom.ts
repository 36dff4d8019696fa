import { existsSync } from "node:fs";
import { z } from "zod";
import { type CallResult, usageSchema } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import { runShell } from "../support/process.ts";
import { excerpt, parseJson } from "../support/text.ts";
import { type AgentAdapter, failed, MAX_ANSWER_BYTES, OUT_OF_TIME } from "./adapter.ts";

const CONTRACT_VERSION = 1;
const HOW_TO_ANSWER =
  'It must print one JSON object, {"report": …}, on standard output, and anything else on standard error.';

const answerSchema = z.object({ report: z.unknown().optional(), usage: z.unknown().optional() });

export function customAgent(command: string): AgentAdapter {
  return async (call, place) => {
    const { role, prompt, schema, model, context } = call;
    const request = {
      version: CONTRACT_VERSION,
      role,
      prompt,
      schema,
      model,
      context,
      workspace: place.workspace,
      ...(place.images.length > 0 && { images: place.images }),
    };
    const { ending, exitCode, stdout, output } = await runShell(command, {
      // The command runs in the default branch's checkout, so that no pull request can replace its own
      // reviewer.
      cwd: place.checkoutDir,
      env: place.env,
      wrapper: place.confine({ read: [place.checkoutDir], programs: absolutePathsIn(command) }),
      signal: place.signal,
      input: `${JSON.stringify(request)}\n`,
      maxStdout: MAX_ANSWER_BYTES,
    });
    if (output.trim()) place.log(output.trimEnd());

    if (ending === "stopped") return failed(call, OUT_OF_TIME);
    if (ending === "overflowed") {
      return failed(call, `The agent printed more than ${MAX_ANSWER_BYTES} bytes. ${HOW_TO_ANSWER}`);
    }
    if (exitCode !== 0) {
      const how = exitCode === null ? "did not finish" : `exited with code ${exitCode}`;
      const said = excerpt(output) || excerpt(stdout.toString());
      const reason = `The agent command ${how}. Fix it, or \`agent.command\` in .github/slicewise.yml.\n${said}`;
      return failed(call, reason.trim());
    }
    return readAnswer(call, stdout.toString());
  };
}

/** The command comes from the default branch, so it may name a program anywhere on the machine. */
function absolutePathsIn(command: string): string[] {
  const words = command.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|<>()=])+/g) ?? [];
  return words
    .map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3"))
    .filter((word) => word.startsWith("/") && existsSync(word));
}

function readAnswer(call: AgentCall, text: string): CallResult {
  if (!text.trim()) return failed(call, `The agent printed nothing. ${HOW_TO_ANSWER}`);
  const answer = answerSchema.safeParse(parseJson(text)).data;
  if (!answer) {
    return failed(call, `The agent's output is not a JSON object. ${HOW_TO_ANSWER}\n${excerpt(text)}`);
  }

  const usage = usageSchema.omit({ metered: true }).safeParse(answer.usage ?? {}).data;
  if (!usage) {
    return failed(
      call,
      "The agent's `usage` is malformed. Give inputTokens, outputTokens and usd as numbers of 0 or more, and leave out what is unknown.",
    );
  }
  if (answer.report === undefined || answer.report === null) {
    return failed(call, `The agent's answer has no \`report\`. ${HOW_TO_ANSWER}`, usage);
  }
  return { name: call.name, outcome: "reported", report: answer.report, usage };
}
