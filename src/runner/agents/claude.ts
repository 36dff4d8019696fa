import { dirname } from "node:path";
import { z } from "zod";
import { AGENTS } from "../../ticket/agents.ts";
import type { CallResult } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import { runProcess } from "../support/process.ts";
import { excerpt, parseJson } from "../support/text.ts";
import { type AgentAdapter, atCap, failed, MAX_EVENT_BYTES, OUT_OF_TIME } from "./adapter.ts";
import { claudeToolCalls } from "./tool-calls.ts";

const WRITE_TOOLS = "Bash,Read,Edit,Write,Grep,Glob";
const ACCESS_FLAGS = {
  read: ["--restricted", "--tools=Read,Grep,Glob"],
  write: [`--tools=${WRITE_TOOLS}`, `--allowedTools=${WRITE_TOOLS}`],
} as const;

const SETTINGS = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  // With attachments on, `@path` in an issue's text would pull any file of the machine into the request.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  // The proxy retries all but a stream that is cut half-way, and tells Claude when to give up.
  CLAUDE_CODE_MAX_RETRIES: "10",
};

const answerSchema = z.object({
  is_error: z.boolean(),
  subtype: z.string(),
  result: z.string().nullish(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nonnegative().optional(),
});
type Answer = z.infer<typeof answerSchema>;

export function claudeAgent(executable: string): AgentAdapter {
  return async (call, place) => {
    const { ending, exitCode, stdout, output } = await runProcess(executable, flagsFor(call, place.images), {
      cwd: place.workspace,
      env: {
        ...place.env,
        ...SETTINGS,
        // Claude's folders stay out of HOME, where `setup` can write and concurrent calls would meet.
        CLAUDE_CONFIG_DIR: place.tempDir,
        CLAUDE_CODE_TMPDIR: place.tempDir,
      },
      signal: place.signal,
      input: call.prompt,
      maxStdout: MAX_EVENT_BYTES,
      onStdoutLine(line) {
        const event = parseJson(line) ?? line;
        place.onEvent(event, claudeToolCalls(event, place.workspace));
      },
      wrapper: place.confine({ programs: [executable] }),
    });
    if (output.trim()) place.log(output.trimEnd());

    if (ending === "stopped") return failed(call, OUT_OF_TIME);
    if (ending === "overflowed")
      return failed(
        call,
        `Claude Code printed more than ${MAX_EVENT_BYTES} bytes. Give it a smaller piece of work.`,
      );
    const lines = stdout.toString().trimEnd().split("\n");
    const answer = lines.flatMap((line) => answerSchema.safeParse(parseJson(line)).data ?? []).at(-1);
    if (answer) return judge(call, answer);
    const said = excerpt(output) || excerpt(lines.at(-1) ?? "");
    return failed(call, `Claude Code ended without an answer (exit code ${exitCode ?? "none"}).\n${said}`);
  };
}

function flagsFor(call: AgentCall, [image]: readonly string[]): string[] {
  // Claude Code's validator may not know the dialect that `$schema` names.
  const { $schema: _dialect, ...schema } = call.schema;
  return [
    "--print",
    "--output-format=stream-json",
    "--verbose",
    // These flags keep the workspace's settings, hooks, MCP servers, skills and CLAUDE.md files from loading.
    "--setting-sources",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--permission-mode=dontAsk",
    `--model=${call.model ?? AGENTS.claude.models[call.tier]}`,
    ...(call.effort === null ? [] : [`--effort=${call.effort}`]),
    // Without this, its tools read nothing outside the workspace.
    ...(image === undefined ? [] : [`--add-dir=${dirname(image)}`]),
    `--max-turns=${call.maxTurns}`,
    `--max-budget-usd=${call.maxUsd}`,
    `--json-schema=${JSON.stringify(schema)}`,
    ...ACCESS_FLAGS[call.access],
  ];
}

function judge(call: AgentCall, answer: Answer): CallResult {
  const usage = answer.total_cost_usd === undefined ? {} : { usd: answer.total_cost_usd };
  const said = excerpt(answer.result ?? answer.errors?.join("\n") ?? "");

  if (!answer.is_error) {
    const report = answer.structured_output;
    if (report !== undefined && report !== null)
      return { name: call.name, outcome: "reported", report, usage };
    return failed(call, `Claude answered in prose, and gave no report in the required form:\n${said}`, usage);
  }
  switch (answer.subtype) {
    case "error_max_turns":
      return atCap(call, "Claude", `${call.maxTurns} turns`, usage);
    case "error_max_budget_usd":
      return atCap(call, "Claude", `$${call.maxUsd}`, usage);
    case "error_max_structured_output_retries":
      return failed(call, `Claude kept giving reports that do not fit the required form.\n${said}`, usage);
    default:
      return failed(call, `Claude Code stopped with an error.\n${said}`, usage);
  }
}
