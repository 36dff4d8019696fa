/** GitHub Actions' `${{ }}` and `if:`. The stand-in runs workflows with them, and `init` and `doctor` read CI. */

import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { truthy } from "@actions/expressions/result";

export type Variables = Readonly<Record<string, string>>;

/** The contexts that an expression may name. As on GitHub, naming any other is an error. */
export type Contexts = Readonly<Record<string, unknown>>;

export interface Status {
  readonly success: boolean;
  readonly failure: boolean;
  readonly cancelled: boolean;
}

/** Matches `${{ … }}`, allowing for a string literal inside that holds `}}`. */
const PLACEHOLDER = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;
const STATUS_CALL = /\b(success|failure|cancelled|always)\s*\(/i;

export function interpolate(template: string, contexts: Contexts): string {
  return template.replace(PLACEHOLDER, (_match, source: string) => evaluate(source, contexts).coerceString());
}

export function interpolateAll(templates: Variables, contexts: Contexts): Variables {
  return Object.fromEntries(
    Object.entries(templates).map(([name, text]) => [name, interpolate(text, contexts)]),
  );
}

/** Evaluates an `if:`. A condition that calls no status function also requires `success()`. */
export function holds(condition: string | undefined, contexts: Contexts, status: Status): boolean {
  const text = condition?.trim() || "success()";
  const source = /^\$\{\{(.*)\}\}$/s.exec(text)?.[1] ?? text;
  const guarded = STATUS_CALL.test(source.replace(/'[^']*'/g, "")) ? source : `success() && (${source})`;
  return truthy(evaluate(guarded, contexts, { ...status, always: true }));
}

function evaluate(
  source: string,
  contexts: Contexts,
  statusFunctions: Readonly<Record<string, boolean>> = {},
): data.ExpressionData {
  const functions = Object.entries(statusFunctions).map(([name, value]) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(value),
  }));
  try {
    const expression = new Parser(new Lexer(source).lex().tokens, Object.keys(contexts), functions).parse();
    const values = JSON.parse(JSON.stringify(contexts), data.reviver) as data.Dictionary;
    return new Evaluator(
      expression,
      values,
      new Map(functions.map((entry) => [entry.name, entry])),
    ).evaluate();
  } catch (error) {
    throw new Error(`Cannot evaluate \`${source.trim()}\`: ${String(error)}`, { cause: error });
  }
}
