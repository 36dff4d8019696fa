import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";

/** What a part of the config schema accepts, as data and in words. */

export type Schema = z.core.$ZodType;

/** The forms that a setting may take, without the wrappers that give it a default. */
export function formsOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional) {
    return formsOf(schema.unwrap());
  }
  return schema instanceof z.ZodUnion ? schema.options.flatMap(formsOf) : [schema];
}

/** Whether a form is a section whose keys the user chooses, such as logins or paths. */
export function isOpenSection(form: Schema): form is z.ZodRecord {
  return form instanceof z.ZodRecord && choicesOf(form.keyType).length === 0;
}

/** A section's keys with their schemas, or null if the form is not a section with fixed keys. */
export function keysOf(form: Schema): ReadonlyMap<string, Schema> | null {
  if (form instanceof z.ZodObject) return new Map(Object.entries<Schema>(form.shape));
  if (form instanceof z.ZodRecord && choicesOf(form.keyType).length > 0)
    return new Map(choicesOf(form.keyType).map((key) => [key, form.valueType]));
  return null;
}

export function choicesOf(schema: Schema): string[] {
  return formsOf(schema).flatMap((form) => {
    if (form instanceof z.ZodEnum) return form.options.map(String);
    return form instanceof z.ZodLiteral ? [...form.values].map(String) : [];
  });
}

/** Describes what a schema accepts, in words that complete "It must be …". */
export function describe(schema: Schema): string {
  return alternatives(formsOf(schema).flatMap(describeForm));
}

function describeForm(form: Schema): string[] {
  const keys = keysOf(form);
  if (keys?.size === 1) return [`{ ${[...keys.keys()].join("")}: "…" }`];
  if (keys) return [`a section with keys such as ${[...keys.keys()].slice(0, 3).join(", ")}`];
  if (isOpenSection(form)) return [`a section with entries such as ${exampleOf(form)}`];
  if (form instanceof z.ZodArray) return ["a list"];
  if (form instanceof z.ZodBoolean) return ["true", "false"];
  if (form instanceof z.ZodString) return ["text"];
  if (form instanceof z.ZodNumber) {
    const kind = form.format === "safeint" ? "a whole number" : "a number";
    return [`${kind} ${form.safeParse(0).success ? "from 0 up" : "above 0"}`];
  }
  return choicesOf(form);
}

function exampleOf(section: z.ZodRecord): string {
  const [choice] = choicesOf(section.valueType);
  const [key] = formsOf(section.valueType).flatMap((form) => [...(keysOf(form)?.keys() ?? [])]);
  return `{ NAME: ${choice ?? `{ ${key}: … }`} }`;
}

export function alternatives(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}

/** The choice that `typed` is probably a typo of. */
export function nearMiss(typed: string, choices: readonly string[]): string | undefined {
  if (choices.length === 0) return undefined;
  const wanted = typed.toLowerCase();
  const lowered = choices.map((choice) => choice.toLowerCase());
  const best = closest(wanted, lowered);
  const isNear = distance(wanted, best) <= Math.min(Math.max(2, best.length / 3), best.length - 1);
  return isNear ? choices[lowered.indexOf(best)] : undefined;
}

/** A pattern for any of these words in any letter case, since JSON Schema's patterns take no flags. */
export function inAnyCase(words: readonly string[]): string {
  const eitherCase = (letter: string): string => `[${letter.toUpperCase()}${letter.toLowerCase()}]`;
  return words.map((word) => word.replace(/[a-z]/gi, eitherCase)).join("|");
}
