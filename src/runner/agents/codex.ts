import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { AGENTS } from "../../ticket/agents.ts";
import type { CallResult } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import type { LoopbackServer } from "../support/loopback.ts";
import { runProcess } from "../support/process.ts";
import { excerpt, parseJson } from "../support/text.ts";
import { type AgentAdapter, type AgentPlace, failed, MAX_EVENT_BYTES, OUT_OF_TIME } from "./adapter.ts";
import { codexConfig, READ_TOOLS_TOKEN } from "./codex-config.ts";
import { serveReadTools } from "./read-tools.ts";
import { strictSchema } from "./strict-schema.ts";
import { codexToolCalls } from "./tool-calls.ts";

const eventSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({ type: z.literal("turn.completed") }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);
type Event = z.infer<typeof eventSchema>;

export function codexAgent(executable: string): AgentAdapter {
  return async (call, place) => {
    if (call.access === "write") return runCodex(executable, call, place, null);
    const { workspace: cwd, env, signal } = place;
    const readTools = await serveReadTools({ cwd, env, signal, wrapper: place.confine({}) });
    try {
      return await runCodex(executable, call, place, readTools);
    } finally {
      await readTools.close();
    }
  };
}

async function runCodex(
  executable: string,
  call: AgentCall,
  place: AgentPlace,
  readTools: LoopbackServer | null,
): Promise<CallResult> {
  const home = join(place.tempDir, "codex");
  const emptyDir = join(place.tempDir, "empty");
  const schemaFile = join(home, "schema.json");
  await Promise.all([mkdir(home), mkdir(emptyDir)]);
  await writeFile(join(home, "config.toml"), await codexConfig(call, place, readTools?.url ?? null));
  await writeFile(schemaFile, JSON.stringify(strictSchema(call.schema)));

  const flags = [
    "exec",
    // This flag takes any number of values, so another must follow it.
    ...place.images.map((path) => `--image=${path}`),
    "--json",
    "--ephemeral",
    "--strict-config",
    "--ignore-rules",
    "--skip-git-repo-check",
    `--model=${call.model ?? AGENTS.codex.models[call.tier]}`,
    `--output-schema=${schemaFile}`,
    "-",
  ];
  const seen = new Set<string>();
  const { ending, exitCode, stdout, output } = await runProcess(executable, flags, {
    cwd: readTools ? emptyDir : place.workspace,
    env: { ...place.env, CODEX_HOME: home, [READ_TOOLS_TOKEN]: readTools?.token },
    signal: place.signal,
    input: call.prompt,
    maxStdout: MAX_EVENT_BYTES,
    onStdoutLine(line) {
      const event = parseJson(line) ?? line;
      place.onEvent(event, codexToolCalls(event, place.workspace, seen));
    },
    wrapper: place.confine({ programs: [executable], ports: readTools ? [readTools.port] : [] }),
  });
  if (output.trim()) place.log(output.trimEnd());

  if (ending === "stopped") return failed(call, OUT_OF_TIME);
  if (ending === "overflowed") {
    return failed(
      call,
      `Codex printed more than ${MAX_EVENT_BYTES} bytes. Avoid commands with endless output.`,
    );
  }
  const events = stdout
    .toString()
    .split("\n")
    .flatMap((line) => eventSchema.safeParse(parseJson(line)).data ?? []);
  const last = events.at(-1);
  if (last?.type === "turn.failed")
    return failed(call, `Codex stopped with an error.\n${excerpt(last.error.message)}`);
  if (last?.type === "turn.completed" && exitCode === 0) return judge(call, events);
  return failed(call, `Codex ended without an answer (exit code ${exitCode ?? "none"}).\n${excerpt(output)}`);
}

/** Codex sends the schema to the model, but does not check the answer against it. */
function judge(call: AgentCall, events: readonly Event[]): CallResult {
  const text = events.findLast((event) => event.type === "item.completed")?.item.text ?? "";
  const report = parseJson(text);
  if (report === undefined || report === null) {
    return failed(
      call,
      `Codex answered in prose, and gave no report in the required form:\n${excerpt(text)}`,
    );
  }
  const { error } = z.fromJSONSchema(call.schema).safeParse(report);
  if (!error) return { name: call.name, outcome: "reported", report, usage: {} };
  return failed(
    call,
    `Codex gave a report that does not fit the required form.\n${excerpt(z.prettifyError(error))}`,
  );
}
