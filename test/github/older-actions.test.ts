import { expect, test } from "vitest";
import { asNewest } from "../../src/github/runs/older-actions.ts";
import type { AgentResult, CallResult } from "../../src/ticket/result.ts";

const LIMITING = "The model provider is limiting requests (429). Wait, or lower `limits.parallel`.";
const limited = { outcome: "outage", cause: "usage-limit", reason: LIMITING };
const claude = (said: string) => ({ reason: `Claude Code stopped with an error.\nAPI Error: ${said}` });
const codex = (error: object) => ({ reason: `Codex stopped with an error.\n${JSON.stringify({ error })}` });

test.each<[string, object, string, string?]>([
  ["a 429 pauses nothing", limited, "outage"],
  ["a 429 that names a time pauses until then", { ...limited, resumeAt: 5 }, "outage", "usage-limit"],
  ["Claude's first 400 goes to a person", claude("400 No such field."), "outage", "sign-in"],
  ["Codex's first 400 goes to a person", codex({ message: "No such field." }), "outage", "sign-in"],
  ["a later 400 stays a failure", { ...claude("400 Bad image."), usage: { inputTokens: 9 } }, "failed"],
  ["too long a prompt stays a failure", codex({ code: "context_length_exceeded" }), "failed"],
])("from the released Action, %s", (_name, fields, outcome, cause) => {
  const call = { name: "builder", outcome: "failed", usage: {}, ...fields } as CallResult;
  const result = asNewest({ version: 1, ticket: "t", kind: "agent", head: "h", calls: [call], changes: [] });

  const [read] = (result as AgentResult).calls as { outcome: string; cause?: string }[];
  expect([read?.outcome, read?.cause]).toEqual([outcome, cause]);
});
