import { z } from "zod";
import { inAnyCase } from "./expectations.ts";
import { fileSchema } from "./schema.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const EMPTY: JsonSchema = { type: "null" };
/** The words that zod's `stringbool` accepts. */
const YES_OR_NO = ["true", "false", "yes", "no", "on", "off", "y", "n", "enabled", "disabled"];

/** The config's JSON Schema in draft 7, which most editors read. It allows all that the parser allows. */
export function configJsonSchema(): JsonSchema {
  const { $schema, ...strict } = z.toJSONSchema(fileSchema, { io: "input", target: "draft-7" });
  return { $schema, title: "Slicewise configuration", ...setting(strict) };
}

/** Any setting may be left empty. */
function setting({ description, default: preset, ...schema }: JsonSchema): JsonSchema {
  return { description, default: preset, anyOf: [...formsOf(schema), EMPTY] };
}

function formsOf(schema: JsonSchema): JsonSchema[] {
  if (schema.anyOf) return schema.anyOf.flatMap(formsOf);
  if (schema.type === "object") return [section(schema)];
  if (schema.type === "array") {
    const entry = formsOf(schema.items as JsonSchema);
    return [{ type: "array", items: { anyOf: [...entry, EMPTY] } }, ...entry];
  }
  if (schema.type === "boolean") return [schema, anyOfWords(YES_OR_NO)];
  if (schema.type !== "string") return [schema];
  const choices = schema.enum ?? (schema.const === undefined ? null : [schema.const]);
  if (choices) return [schema, anyOfWords(choices.map(String))];
  // Text may look like another type: `true` is a valid command, and `4.1` a valid model name.
  return schema.pattern ? [schema] : [schema, { type: "number" }, { type: "boolean" }];
}

/** A record's keys are written out, since editors complete only `properties`. */
function section({ properties, propertyNames, additionalProperties, required }: JsonSchema): JsonSchema {
  const keys = (propertyNames as JsonSchema | undefined)?.enum ?? [];
  if (propertyNames && keys.length === 0) {
    const anyOf = formsOf(additionalProperties as JsonSchema);
    return { type: "object", propertyNames, additionalProperties: { anyOf } };
  }
  const entries = [
    ...Object.entries(properties ?? {}),
    ...keys.map((key) => [String(key), additionalProperties] as const),
  ];
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(([key, value]) => [key, setting(value as JsonSchema)])),
    required,
    additionalProperties: false,
  };
}

function anyOfWords(words: readonly string[]): JsonSchema {
  return { type: "string", pattern: `^(${inAnyCase(words)})$` };
}
