import { fit } from "../markdown/write/defuse.ts";
import { blocks, type Part } from "./format.ts";

/** Fitting a long message into GitHub's limit, without losing what happens to come last. */

/** This is under GitHub's limit on a body by enough for a marker and a line that says "Superseded". */
const MESSAGE_BYTES = 64_000;

const SEPARATOR_BYTES = 2;

export interface Cuttable {
  /** The part's name in the notice that it was cut, such as "the risks". */
  readonly what: string;
  readonly text: string;
}

export function cuttable(what: string, text: Part): Cuttable {
  return { what, text: text || "" };
}

/** One fold around parts that are each cut by themselves, or nothing if all are empty. */
export function foldedParts(summary: string, parts: readonly Cuttable[]): (Part | Cuttable)[] {
  return parts.some(({ text }) => text)
    ? [`<details><summary>${summary}</summary>`, ...parts, "</details>"]
    : [];
}

export function bytes(text: string): number {
  return Buffer.byteLength(text);
}

/**
 * Joins parts as `blocks` does. Plain parts stay whole; cuttable ones share the room left, so the longest
 * lose most.
 */
export function fitted(parts: readonly (Part | Cuttable)[], maxBytes = MESSAGE_BYTES): string {
  const texts = parts.map((part) => (isCuttable(part) ? part.text : part || ""));
  const whole = blocks(...texts);
  if (bytes(whole) <= maxBytes) return whole;

  const shortestFirst = parts
    .flatMap((part, index) => (isCuttable(part) && part.text ? { part, index, size: bytes(part.text) } : []))
    .sort((a, b) => a.size - b.size);
  let room = maxBytes - bytes(blocks(...parts.map((part) => !isCuttable(part) && part)));
  for (const [done, { part, index, size }] of shortestFirst.entries()) {
    const share = Math.floor(room / (shortestFirst.length - done)) - SEPARATOR_BYTES;
    const text = size <= share ? part.text : shortened(part, share);
    texts[index] = text;
    room -= bytes(text) + SEPARATOR_BYTES;
  }
  return blocks(...texts);
}

function isCuttable(part: Part | Cuttable): part is Cuttable {
  return typeof part === "object" && part !== null;
}

function shortened({ what, text }: Cuttable, maxBytes: number): string {
  const notice = `_Cut to fit GitHub's size limit: the rest of ${what}._`;
  const cut = fit(text, maxBytes - bytes(notice));
  // The last paragraph is dropped, because it is `fit`'s own notice, which speaks of a whole message.
  return blocks(cut.slice(0, Math.max(0, cut.lastIndexOf("\n\n"))), notice);
}
