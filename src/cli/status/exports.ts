/** Output for other programs, which may well end up on a terminal too. */

import { directBlockers, type SliceState } from "../../core/view/slices.ts";
import type { TaskView } from "../../core/view/task.ts";
import { nameOf, SLICE_STATES } from "../../core/view/words.ts";
import { oneLine } from "../support/terminal.ts";

const FILLS: Partial<Record<SliceState, string>> = {
  building: "#dbe9ff",
  review: "#dbe9ff",
  waiting: "#ffe9c2",
  merged: "#d9f2df",
};

/** Writes one line of JSON, and also escapes DEL, the C1 controls and direction marks, which JSON lets through. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** An arrow leads from a slice to one that waits for it. */
export function toDot(task: TaskView): string {
  const nodes = task.slices.map(({ id, title, state }) => {
    const label = quoted(`${id}: ${title}`, SLICE_STATES[state]);
    return `  ${quoted(id)} [label=${label}, fillcolor="${FILLS[state] ?? "white"}"];`;
  });
  const edges = [...directBlockers(task.slices)].flatMap(([id, blockers]) =>
    blockers.map((blocker) => `  ${quoted(blocker)} -> ${quoted(id)};`),
  );
  return [
    `digraph ${quoted(nameOf(task))} {`,
    `  graph [label=${quoted(`${nameOf(task)}: ${task.title}`)}, labelloc=t, rankdir=LR, fontname="sans-serif"];`,
    '  node [shape=box, style="rounded,filled", fontname="sans-serif"];',
    ...nodes,
    ...edges,
    "}",
  ].join("\n");
}

/** Even in quotes, Graphviz expands `\N` and the like, and HTML's entities. */
function quoted(...lines: readonly string[]): string {
  const escape = (line: string): string => oneLine(line).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
  return `"${lines.map(escape).join("\\n")}"`;
}
