import { createHash } from "node:crypto";

/** Null parts are left out, so a prompt never mentions what it does not have. */
export type Part = string | null;

export function paragraphs(...parts: readonly Part[]): string {
  return parts.filter((part) => part !== null).join("\n\n");
}

export function section(heading: string, ...parts: readonly Part[]): string {
  return paragraphs(`## ${heading}`, ...parts);
}

export function bullets(...items: readonly Part[]): string {
  return items.flatMap((item) => (item === null ? [] : [`- ${item}`])).join("\n");
}

/**
 * Encloses text that Slicewise did not write. The tag carries the text's own hash, which the text cannot
 * contain, so nothing in it can close the block. `label` must be our own words.
 */
export function data(label: string, text: string): string {
  const tag = `data-${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
  return `<${tag} label="${label}">\n${text}\n</${tag}>`;
}

/** Structured data, where a line break in one value cannot pass for another field. */
export function record(label: string, value: unknown): string {
  return data(label, JSON.stringify(value, null, 1));
}

/** A section about a list, or nothing if the list is empty. */
export function listSection(heading: string, lead: string, items: readonly unknown[]): Part {
  return items.length === 0 ? null : section(heading, lead, record(heading.toLowerCase(), items));
}
