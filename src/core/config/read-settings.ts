import { isAlias, isMap, isNode, isScalar, isSeq, type Document, type Node, type YAMLMap } from "yaml";
import { z } from "zod";
import {
  alternatives,
  choicesOf,
  describe,
  formsOf,
  isOpenSection,
  keysOf,
  nearMiss,
  type Schema,
} from "./expectations.ts";
import { command } from "./schema.ts";
import { listSlip, RUN_TOGETHER, WRITE_COLON } from "./slips.ts";

export interface Problem {
  /** The problem's position in the file's text. */
  readonly offset: number;
  readonly message: string;
}

/** `1.000` is one to YAML, and a thousand to much of the world. */
const THOUSANDS = /^[1-9]\d{0,2}\.\d{3}$/;

interface Reading {
  readonly document: Document;
  readonly source: string;
  readonly root: Schema;
  readonly problems: Problem[];
}

/**
 * Walks the document beside the schema, so that every problem has a position. The walk goes no deeper than
 * the schema, so no alias can make it expand. An empty setting is left out, and so takes its default.
 */
export function readSettings(
  document: Document,
  source: string,
  root: Schema,
): { value: unknown; problems: Problem[] } {
  const reading: Reading = { document, source, root, problems: [] };
  return { value: read(reading, document.contents, root, ""), problems: reading.problems };
}

function read(reading: Reading, written: unknown, schema: Schema, name: string): unknown {
  const node = isAlias(written) ? written.resolve(reading.document) : written;
  if (!isNode(node) || (isScalar(node) && node.value === null)) return undefined;

  const forms = formsOf(schema);
  const list = forms.find((form) => form instanceof z.ZodArray);
  if (list) {
    const slip = listSlip(node, reading.source, { ofCommands: list.element === command });
    if (slip) {
      reading.problems.push({ offset: offsetOf(node), message: `${name} ${slip}` });
      return [];
    }
    const items = isSeq(node) ? node.items : [node];
    const values = items.map((item) => read(reading, item, list.element, `An entry of ${name}`));
    return values.filter((value) => value !== undefined);
  }

  const problemsBefore = reading.problems.length;
  const section = forms.find((form) => isOpenSection(form) || keysOf(form));
  const value = section && isMap(node) ? readSection(reading, node, section, name) : readScalar(node, schema);
  const { error } = z.safeParse(schema, value);
  if (error && reading.problems.length === problemsBefore) {
    reading.problems.push({ offset: offsetOf(node), message: wrongValue(node, schema, name, error) });
  }
  return value;
}

function readSection(
  reading: Reading,
  section: YAMLMap,
  form: Schema,
  name: string,
): Record<string, unknown> {
  const values = new Map<string, unknown>();
  for (const pair of section.items) {
    const typed = isScalar(pair.key) ? (pair.key.source ?? "") : null;
    const offset = offsetOf(isNode(pair.key) ? pair.key : section);
    const found = isOpenSection(form)
      ? chosenKey(typed, pair.value, form, name)
      : fixedKey(typed ?? "?", form, name, reading.root);
    if ("message" in found) {
      reading.problems.push({ offset, ...found });
      continue;
    }
    const { key, schema } = found;
    const fullName = name ? `${name}.${key}` : key;
    if (values.has(key)) {
      reading.problems.push({ offset, message: `${fullName} is set twice. Merge the two, or remove one.` });
    } else {
      values.set(key, read(reading, pair.value, schema, fullName));
    }
  }
  return Object.fromEntries([...values].filter(([, value]) => value !== undefined));
}

type Key = { readonly key: string; readonly schema: Schema } | { readonly message: string };

function fixedKey(typed: string, form: Schema, section: string, root: Schema): Key {
  const keys = keysOf(form) ?? new Map<string, Schema>();
  const schema = keys.get(typed);
  return schema ? { key: typed, schema } : { message: unknownKey(typed, [...keys.keys()], section, root) };
}

/** An entry with no value is refused, since it has no default to take and was surely meant to do something. */
function chosenKey(typed: string | null, value: unknown, form: z.ZodRecord, section: string): Key {
  if (typed === null)
    return {
      message: `${section} has a list or a section for a name. Give each name an entry of its own, in quotes.`,
    };
  const cause = `${section} cannot have the entry ${quote(typed)}.`;
  if (!isNode(value) || (isScalar(value) && value.value === null)) {
    const fix = typed.includes(":") ? WRITE_COLON : `Give it a value: ${describe(form.valueType)}.`;
    return { message: `${cause} ${fix}` };
  }
  const { data, error } = z.safeParse(form.keyType, typed);
  if (!error) return { key: String(data), schema: form.valueType };
  return { message: `${cause} ${adviceIn(error) ?? "Give it a name."}` };
}

function adviceIn({ issues }: z.ZodError): string | undefined {
  return issues.find(({ code }) => code === "custom" || code === "invalid_format")?.message;
}

/** Reads a scalar as the type that its setting wants. Any other node gives null, which no setting accepts. */
function readScalar(node: Node, schema: Schema): unknown {
  if (!isScalar(node)) return null;
  const typed = (node.source ?? "").trim();
  const forms = formsOf(schema);
  // `true` is a command and `4.10` a model's name, whatever YAML makes of them.
  if (forms.some((form) => form instanceof z.ZodString)) return typed;
  if (forms.some((form) => form instanceof z.ZodBoolean)) return z.stringbool().safeParse(typed).data ?? null;
  if (THOUSANDS.test(typed)) return null;
  if (/^\d+(\.\d+)?$/.test(typed)) return Number(typed);
  return choicesOf(schema).find((choice) => choice.toLowerCase() === typed.toLowerCase()) ?? node.value;
}

function unknownKey(key: string, keys: readonly string[], section: string, root: Schema): string {
  const cause = `${quote(key)} is not a setting${section ? ` of ${section}` : ""}.`;
  const topLevel = keysOf(root) ?? new Map<string, Schema>();
  const homes = [...topLevel].flatMap(([name, schema]) =>
    formsOf(schema).some((form) => keysOf(form)?.has(key)) ? [name] : [],
  );
  const meant = nearMiss(key, keys);
  const [, outer = "", inner] = /^(\w+)\.(.+)/.exec(key) ?? [];
  if (RUN_TOGETHER.test(key)) return `${cause} ${WRITE_COLON}`;
  if (keys.includes(outer))
    return `${cause} Write ${outer}: on a line of its own, and indent ${quote(inner ?? "")} under it.`;
  if (topLevel.has(key)) return `${cause} It belongs at the top level: remove its indentation.`;
  if (homes.length > 0 && meant?.toLowerCase() !== key.toLowerCase())
    return `${cause} Indent it under ${alternatives(homes)}.`;
  return meant ? `${cause} Did you mean ${meant}?` : `${cause} Use ${alternatives(keys)}.`;
}

function wrongValue(node: Node, schema: Schema, name: string, error: z.ZodError): string {
  const typed = isScalar(node) ? (node.source ?? "") : null;
  const subject = name || "The file";
  const choices = choicesOf(schema);
  const collection = isSeq(node) ? "a list" : "a section";
  const cause = `${subject} cannot be ${typed === null ? collection : quote(typed)}.`;
  const advice = adviceIn(error);
  if (advice) return `${cause} ${advice}`;
  if (isMap(node) && formsOf(schema).some(keysOf)) {
    return `${subject} is incomplete. It must be ${describe(schema)}.`;
  }
  if (isMap(node) && describe(schema) === "text") return `${cause} Put text that holds a colon in quotes.`;
  if (typed?.trim() === "") return `${subject} is blank. Give it a value, or remove it.`;
  if (typed && RUN_TOGETHER.test(typed)) return `${cause} ${WRITE_COLON}`;
  if (
    typed &&
    formsOf(schema).some((form) => form instanceof z.ZodNumber) &&
    /\d/.test(typed) &&
    /[^\d.-]|\.\d{3}$/.test(typed)
  ) {
    return `${cause} It must be ${describe(schema)}. Write it with no unit and no thousands separator.`;
  }
  const meant = typed === null ? undefined : nearMiss(typed, choices);
  return meant ? `${cause} Did you mean ${meant}?` : `${cause} It must be ${describe(schema)}.`;
}

function offsetOf(node: Node): number {
  return node.range?.[0] ?? 0;
}

function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
