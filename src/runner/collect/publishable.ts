import { MAX_RESULT_BYTES, type Result } from "../../ticket/result.ts";
import { RunnerError } from "../support/job.ts";
import { mapTexts, mask } from "../support/mask.ts";

/**
 * The server goes by these fields, which hold only the ticket's words or the runner's own. `changes` is refused if
 * it holds a secret, since a mask would alter a file.
 */
const VERBATIM = new Set(
  "ticket kind head name outcome cause stage command service without why changes hunks heldOnBase".split(" "),
);

/** The Actions runner masks secrets in logs, but not in artifacts. */
export function publishable(result: Result, secrets: readonly string[]): Result {
  const json = JSON.stringify(masked(result, (text) => mask(text, secrets)));
  if (Buffer.byteLength(json) > MAX_RESULT_BYTES) {
    throw new RunnerError(
      `The result is larger than ${MAX_RESULT_BYTES} bytes. Split the work into smaller parts.`,
    );
  }
  return JSON.parse(json) as Result;
}

function masked(value: unknown, hide: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => masked(item, hide));
  if (typeof value !== "object" || value === null) return mapTexts(value, hide);
  const fields = Object.entries(value).map(([name, item]: [string, unknown]) => {
    if (VERBATIM.has(name)) return [name, item] as const;
    // An agent names a report's fields as it likes, so none of them is spared.
    return [name, name === "report" ? mapTexts(item, hide) : masked(item, hide)] as const;
  });
  return Object.fromEntries(fields);
}
