/** Finds the tool calls in the events that each CLI prints. */

import { z } from "zod";
import type { ToolCall } from "./call-record.ts";

/** The fields of a tool's input that say what it works on. A file's new content is not among them. */
const TARGETS = ["command", "pattern", "file_path", "path"];

const input = z.record(z.string(), z.unknown()).catch({});

const claudeMessage = z.object({
  type: z.literal("assistant"),
  message: z.object({ content: z.array(z.unknown()) }),
});
const claudeToolUse = z.object({ type: z.literal("tool_use"), name: z.string(), input });

const codexEvent = z.object({
  item: z.looseObject({
    id: z.string(),
    type: z.string().refine((type) => !["agent_message", "reasoning", "error"].includes(type)),
    tool: z.string().optional(),
    arguments: input,
    changes: z.array(z.object({ path: z.string() })).catch([]),
  }),
});

export function claudeToolCalls(event: unknown, workspace: string): ToolCall[] {
  return (claudeMessage.safeParse(event).data?.message.content ?? [])
    .flatMap((block) => claudeToolUse.safeParse(block).data ?? [])
    .map((use) => ({ tool: use.name, target: targetOf([use.input], workspace) }));
}

/** Codex tells of an item when it starts, when it ends, or both. `seen` collects their ids. */
export function codexToolCalls(event: unknown, workspace: string, seen: Set<string>): ToolCall[] {
  const item = codexEvent.safeParse(event).data?.item;
  if (!item || seen.has(item.id)) return [];
  seen.add(item.id);
  return [
    { tool: item.tool ?? item.type, target: targetOf([item, item.arguments, ...item.changes], workspace) },
  ];
}

function targetOf(inputs: readonly Record<string, unknown>[], workspace: string): string {
  return inputs
    .flatMap((fields) => TARGETS.map((name) => fields[name]))
    .filter((value) => typeof value === "string")
    .join(" ")
    .replaceAll(`${workspace}/`, "");
}
