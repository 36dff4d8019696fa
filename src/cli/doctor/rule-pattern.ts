import { z } from "zod";
import type { Rule } from "./protection.ts";

const patternRule = z.object({
  operator: z.enum(["starts_with", "ends_with", "contains", "regex"]),
  pattern: z.string(),
  negate: z.boolean().default(false),
});

const IN_JAVASCRIPT: Record<string, string> = { "\\A": "^", "\\z": "$", "(?P<": "(?<" };

/** JavaScript would accept these parts of RE2, and read them as something else. */
const ONLY_IN_RE2 = /\[:\^?\w+:\]|\\[pPQC]|\\x\{/;

/** Whether a rule on names or addresses admits the value. Returns null if its pattern cannot be tried here. */
export function admits({ parameters }: Rule, value: string): boolean | null {
  const { operator, pattern, negate } = patternRule.parse(parameters);
  const isMatch = {
    starts_with: () => value.startsWith(pattern),
    ends_with: () => value.endsWith(pattern),
    contains: () => value.includes(pattern),
    regex: () => fromRe2(pattern)?.test(value),
  }[operator]();
  return isMatch === undefined ? null : isMatch !== negate;
}

function fromRe2(pattern: string): RegExp | null {
  if (ONLY_IN_RE2.test(pattern)) return null;
  const source = pattern
    .replace(/^\(\?i\)/, "")
    .replace(/\\.|\(\?P</g, (token) => IN_JAVASCRIPT[token] ?? token);
  try {
    return new RegExp(source, pattern.startsWith("(?i)") ? "i" : "");
  } catch {
    return null;
  }
}
