/** Keeps what looks like a credential out of all that the server quotes from a job. */

import type { Run } from "../../core/model/facts.ts";
import type { CommandRun } from "../../ticket/result.ts";
import { type Match, scan } from "./scanner.ts";

const STARTS_WITH_LOGIN = /^[\w+:]+:\/\/[^\s/:@]*:[^\s/]+@/;
/** The user's name goes too, since some hosts take a token there. */
const LOGIN_IN_URL = /:\/\/[^\s/:@]*:[^\s/]+@/g;
/** The scanner needs both ends of a key, and a cut through long output may have left only one. */
const CUT_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s+[\w+/=]{40,80})+|^(?:[\w+/=]{1,80}\n){1,100}-----END [A-Z ]{0,20}PRIVATE KEY-----/gm;

/** Output is withheld here, where it enters, so that no check, comment, prompt or ledger can come to hold it. */
export async function withoutSecrets(result: Run["result"], url: string): Promise<Run["result"]> {
  const log = `the job's log at ${url}`;
  const inRuns = (runs: readonly CommandRun[]): Promise<CommandRun[]> =>
    Promise.all(runs.map(async (run) => ({ ...run, output: await withhold(run.output, log) })));
  switch (result?.kind) {
    case "verify":
      return { ...result, commands: await inRuns(result.commands) };
    case "agent": {
      // A secret anywhere else in an agent's result has all of it refused.
      const [failedSetup] = await inRuns(result.failedSetup ? [result.failedSetup] : []);
      const trial = result.trial && (await inRuns(result.trial));
      return { ...result, ...(failedSetup && { failedSetup }), ...(trial && { trial }) };
    }
    case "error":
    case "malformed":
      return { ...result, reason: await withhold(result.reason, log) };
    default:
      return result;
  }
}

/**
 * Replaces each stretch of lines that hold a secret with a note. Whole lines go, since the scanner may match only
 * part of a credential. A URL loses only its login: tests often print one in the very line that a fixer needs.
 */
export async function withhold(output: string, log: string): Promise<string> {
  const found = output ? await scan(output, "output.txt") : [];
  const cutKeys = Array.from(output.matchAll(CUT_KEY), ({ 0: text, index }) => ({
    kind: "private key",
    index,
    text,
  }));
  const others = found.filter(({ text }) => !STARTS_WITH_LOGIN.test(text));
  const rest = withoutLines(
    output,
    [...others, ...cutKeys].sort((a, b) => a.index - b.index),
    log,
  );
  return others.length < found.length ? rest.replace(LOGIN_IN_URL, "://[withheld]@") : rest;
}

function withoutLines(output: string, matches: readonly Match[], log: string): string {
  let [kept, position] = ["", 0];
  for (const { kind, index, text } of matches) {
    if (index + text.length <= position) continue;
    const start = output.lastIndexOf("\n", index) + 1;
    if (position === 0 || start > position + 1)
      kept += `${output.slice(position, start)}[Withheld: output that looks like a credential (${kind}). See ${log}, or run the command.]`;
    const end = output.indexOf("\n", index + text.trimEnd().length);
    position = end === -1 ? output.length : end;
  }
  return kept + output.slice(position);
}
