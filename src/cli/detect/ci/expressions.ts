/** `${{ }}` and `if:`, evaluated as far as they can be without a run. No result holds an expression. */

import { holds, interpolate } from "../../../expressions/evaluate.ts";

export type Variables = Readonly<Record<string, string>>;

/** These words take the place of a secret, and of a value that only a run has. Both are plain words to a shell. */
export const SECRET = "__SECRET__";
export const UNKNOWN = "__UNKNOWN__";

/** `hashFiles` stays in a text in this form, for the key of a cache. */
export const HASHED_FILES = /__UNKNOWN__<([^<>]*)>/g;

const MAX_TEXT = 16_000;
const MAX_EXPRESSION = 600;
/** Each of these calls can multiply the length of a text when they are nested. */
const GROWING_CALL = /\b(format|toJSON|join)\s*\(/gi;
const MAX_GROWING_CALLS = 3;

const PLACEHOLDER = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;
const OF_A_RUN =
  /\b(steps|needs|vars)\.|\bgithub\.(event\.|run_|repository|actor|workflow|job)|\brunner\.tool_cache/;
const COMPARED = String.raw`\s*(==|!=)\s*('[^']*'|[\w.]+)`;

export interface Scope {
  readonly event: string;
  readonly branch: string;
  readonly env: Variables;
  readonly inputs: Readonly<Record<string, unknown>>;
  /** The matrix is null if another job computes it. */
  readonly matrix: Readonly<Record<string, unknown>> | null;
  readonly job?: unknown;
  readonly actionPath?: string;
}

export function isKnown(text: string): boolean {
  return !text.includes(SECRET) && !text.includes(UNKNOWN);
}

export function fill(template: string, scope: Scope): string {
  if (template.length > MAX_TEXT) return UNKNOWN;
  const text = template.replace(PLACEHOLDER, (_match, source: string) => valueOf(source.trim(), scope));
  return text.length > MAX_TEXT ? UNKNOWN : text.replaceAll("${{", UNKNOWN);
}

export function fillAll(templates: Variables, scope: Scope): Variables {
  return Object.fromEntries(Object.entries(templates).map(([name, text]) => [name, fill(text, scope)]));
}

/**
 * Works like `fill`, but a text that is one expression keeps its type. A value that cannot be known is
 * undefined.
 */
export function fillValue(value: unknown, scope: Scope): unknown {
  if (typeof value !== "string") return value;
  const whole = /^\$\{\{((?:(?!\}\}).)*)\}\}$/s.exec(value.trim())?.[1];
  if (whole === undefined) return fill(value, scope);
  try {
    return JSON.parse(valueOf(`toJSON(${whole})`, scope)) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Judges an `if:` for a run in the repository itself, where all went well and every file has changed. */
export function isMet(condition: string | undefined, scope: Scope): boolean {
  if (condition === undefined) return true;
  if (isTooClever(condition)) return false;
  const assumed = condition
    .replace(
      new RegExp(String.raw`[\w.]*repo(?:sitory(?:_owner)?|\.full_name)${COMPARED}`, "g"),
      (_match, operator) => String(operator === "=="),
    )
    .replace(
      new RegExp(String.raw`\b(?:needs|steps)\.[\w-]+\.outputs\.(?!cache-hit)[\w-]+(?:${COMPARED})?`, "g"),
      (_match, operator, value) => String(!(operator === "==" && /^'?false/.test(String(value)))),
    )
    .replace(/\b(needs|steps)\.[\w-]+\.(result|outcome|conclusion)\b/g, "'success'")
    .replace(/\bhashFiles\([^)]*\)/g, "'found'");
  try {
    return holds(assumed, contextsOf(scope), { success: true, failure: false, cancelled: false });
  } catch {
    return false;
  }
}

function valueOf(source: string, scope: Scope): string {
  if (isTooClever(source)) return UNKNOWN;
  if (/\bsecrets\b|\bgithub\.token\b/i.test(source)) return SECRET;
  const hashed = /^hashFiles\(([^()<>]*)\)$/.exec(source)?.[1];
  if (hashed) return `${UNKNOWN}<${hashed}>`;
  try {
    const value = interpolate(`\${{ ${source} }}`, contextsOf(scope));
    const needsRun = OF_A_RUN.test(source) || (scope.matrix === null && source.includes("matrix."));
    // An expression with a fallback, such as `vars.NODE || 22`, has a value even without a run.
    return needsRun && !source.includes("||") ? UNKNOWN : value;
  } catch {
    return UNKNOWN;
  }
}

function isTooClever(source: string): boolean {
  return source.length > MAX_EXPRESSION || (source.match(GROWING_CALL) ?? []).length > MAX_GROWING_CALLS;
}

function contextsOf({
  event,
  branch,
  env,
  inputs,
  matrix,
  job = {},
  actionPath = ".",
}: Scope): Record<string, unknown> {
  const isPush = event === "push";
  return {
    github: {
      event_name: event,
      event: isPush ? {} : { pull_request: { draft: false, base: { ref: branch } } },
      ref: isPush ? `refs/heads/${branch}` : "refs/pull/1/merge",
      ref_name: isPush ? branch : UNKNOWN,
      ref_type: "branch",
      base_ref: isPush ? "" : branch,
      head_ref: isPush ? "" : UNKNOWN,
      sha: "HEAD",
      workspace: "$GITHUB_WORKSPACE",
      action_path: `$GITHUB_WORKSPACE/${actionPath}`,
    },
    runner: { os: "Linux", arch: "X64", temp: "$RUNNER_TEMP" },
    strategy: { "job-index": 0, "job-total": 1 },
    env,
    inputs,
    matrix,
    job,
    steps: {},
    needs: {},
    vars: {},
    secrets: {},
  };
}
