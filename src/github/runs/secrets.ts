import type { Run } from "../../core/model/facts.ts";
import { type AgentResult, MAX_RESULT_BYTES } from "../../ticket/result.ts";
import type { Context } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";
import { readBlob, readTree } from "../facts/objects.ts";
import { type Match, scan } from "./scanner.ts";

type Secret = Run["secrets"][number];

/** One secret is enough to refuse a result. Listing more only helps to fix it. */
const MAX_SECRETS = 20;

/** Separates the texts of a report, so that each has its own line numbers. */
const SEPARATOR = "\n\0";

/** Only an agent's result is refused for a secret. Any other has its output withheld instead. */
export async function findSecrets(context: Context, result: Run["result"]): Promise<Secret[]> {
  if (result?.kind !== "agent") return [];
  const report = textsOf(result).join(SEPARATOR);
  const secrets = (await scan(report, "report.txt")).slice(0, MAX_SECRETS).map(({ kind, index }): Secret => {
    const start = report.lastIndexOf("\0", index) + 1;
    return { path: null, line: lineAtEnd(report.slice(start, index)), kind };
  });

  for (const change of result.changes) {
    if (change.action === "delete" || secrets.length >= MAX_SECRETS) continue;
    const { path } = change;
    // Binary files are scanned too, so that one NUL byte cannot hide the text around it.
    const content = Buffer.from(change.base64, "base64").toString("utf8");
    const added = await withoutPreexisting(context, result.head, path, await scan(content, path));
    for (const { kind, index } of added.slice(0, MAX_SECRETS - secrets.length)) {
      secrets.push({ path, line: lineAtEnd(content.slice(0, index)), kind });
    }
  }
  return secrets;
}

/** Drops the secrets that the file held before the agent touched it, since they are not the agent's doing. */
async function withoutPreexisting(
  context: Context,
  head: string,
  path: string,
  found: Match[],
): Promise<Match[]> {
  if (found.length === 0) return found;
  // The head comes from the untrusted job, so there may be no such commit.
  const entry = (await nullOn([404, 422], readTree(context, head)))?.entries.get(path);
  if (!entry || entry.size === 0 || entry.size > MAX_RESULT_BYTES) return found;
  const before = Buffer.from(await readBlob(context, entry.sha)).toString("utf8");
  const preexisting = new Set((await scan(before, path)).map(({ text }) => text));
  return found.filter(({ text }) => !preexisting.has(text));
}

/**
 * Every string of a result, except file contents and commands, whose output is not the agent's doing. A loop
 * collects them, since deep nesting would overflow the stack.
 */
function textsOf(result: AgentResult): string[] {
  const values: unknown[] = [
    { ...result, trial: null, failedSetup: null, changes: result.changes.map(({ path }) => path) },
  ];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    for (const item of Object.values(value)) values.push(item);
  }
  return values.filter((value) => typeof value === "string");
}

function lineAtEnd(text: string): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
