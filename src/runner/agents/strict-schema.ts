import { z } from "zod";

type Schema = Readonly<Record<string, unknown>>;

/** These keywords are copied as they are. The report is still checked against the whole schema afterwards. */
const KEPT = new Set(["type", "description", "enum", "const", "pattern", "minItems", "maxItems", "$ref"]);

const schemaMap = z.record(z.string(), z.record(z.string(), z.unknown()));

/** The part of a JSON Schema that OpenAI's strict mode takes: closed objects whose every property is required. */
export function strictSchema(schema: Schema): Schema {
  const strict: Record<string, unknown> = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (KEPT.has(keyword)) strict[keyword] = value;
    else if (keyword === "items") strict.items = strictSchema(value as Schema);
    else if (keyword === "anyOf" || keyword === "oneOf") strict.anyOf = (value as Schema[]).map(strictSchema);
    else if (["properties", "definitions", "$defs"].includes(keyword)) {
      const entries = Object.entries(schemaMap.parse(value));
      strict[keyword] = Object.fromEntries(entries.map(([name, inner]) => [name, strictSchema(inner)]));
    }
  }

  const hints = [
    schema.description,
    typeof schema.minLength === "number" && schema.minLength > 0 && "Not empty",
    typeof schema.maxLength === "number" && `At most ${schema.maxLength} characters`,
    typeof schema.exclusiveMinimum === "number" && `More than ${schema.exclusiveMinimum}`,
  ].filter((hint) => typeof hint === "string");
  if (hints.length > 0) strict.description = hints.join(". ");

  if (schema.type !== "object") return strict;
  const properties = strict.properties ?? {};
  return { ...strict, properties, required: Object.keys(properties), additionalProperties: false };
}
