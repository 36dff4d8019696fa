import { inline } from "../markdown/defuse.ts";
import type { Plan, Slice } from "../model/plan.ts";
import { inWords, some } from "./format.ts";

/** A plan at a glance: its graph, and how it differs from the last version. */

export function sliceGraph(slices: readonly Slice[]): string {
  if (slices.length < 2) return "";
  const ids = new Set(slices.map(({ id }) => id));
  const nodes = slices.map(({ id, title }) => `  ${id}["${id}: ${label(title)}"]`);
  const edges = slices.flatMap(({ id, blockedBy }) =>
    [...new Set(blockedBy)].filter((blocker) => ids.has(blocker)).map((blocker) => `  ${blocker} --> ${id}`),
  );
  return ["```mermaid", "flowchart LR", ...nodes, ...edges, "```"].join("\n");
}

/** Mermaid has its own syntax and can hold links, so a title keeps only its letters and digits. */
function label(title: string): string {
  const characters = Array.from((title.match(/[\p{L}\p{N}]+/gu) ?? []).join(" "));
  return characters.length > 40 ? `${characters.slice(0, 39).join("").trimEnd()}…` : characters.join("");
}

const SLICE_PARTS: readonly (readonly [keyof Slice, string])[] = [
  ["title", "title"],
  ["behaviour", "behaviour"],
  ["scope", "scope"],
  ["blockedBy", "order"],
  ["criteria", "criteria"],
  ["testFiles", "test files"],
  ["provingCommand", "proving command"],
  ["exemption", "exemption"],
  ["checklist", "work items"],
];

const PLAN_PARTS: readonly (readonly [keyof Plan, string])[] = [
  ["goal", "goal"],
  ["approach", "approach"],
  ["requirements", "requirements"],
  ["validation", "validation cases"],
  ["assumptions", "assumptions"],
  ["risks", "risks"],
];

export function changes(before: Plan, after: Plan): string[] {
  const slices = compare(
    before.slices,
    after.slices,
    ({ id, title }) => `${id} (${inline(title)})`,
    (old, now) => differing(SLICE_PARTS, old, now),
  );
  const criteria = compare(
    before.criteria,
    after.criteria,
    ({ id }) => `criterion ${id}`,
    (old, now) =>
      differing(
        [
          ["command", "command"],
          ["given", "wording"],
          ["when", "wording"],
          ["outcome", "wording"],
          ["shouldNot", "wording"],
        ],
        old,
        now,
      ),
  );
  const whole = differing(PLAN_PARTS, before, after);
  const lines = [...slices, ...criteria, ...(whole.length > 0 ? [`Changed: the ${inWords(whole)}`] : [])];
  return lines.length > 0 ? some(lines, 30) : ["Nothing in the slices, criteria or approach."];
}

function compare<Item extends { readonly id: string }>(
  before: readonly Item[],
  after: readonly Item[],
  name: (item: Item) => string,
  parts: (old: Item, now: Item) => string[],
): string[] {
  const removed = before.filter(({ id }) => !after.some((item) => item.id === id));
  const rest = after.flatMap((item) => {
    const old = before.find(({ id }) => id === item.id);
    if (!old) return [`Added: ${name(item)}`];
    const changed = parts(old, item);
    return changed.length > 0 ? [`Changed: the ${inWords(changed)} of ${name(item)}`] : [];
  });
  return [...removed.map((item) => `Removed: ${name(item)}`), ...rest];
}

function differing<Item>(parts: readonly (readonly [keyof Item, string])[], old: Item, now: Item): string[] {
  return [
    ...new Set(
      parts.filter(([key]) => JSON.stringify(old[key]) !== JSON.stringify(now[key])).map(([, word]) => word),
    ),
  ];
}
