import { scopeOverlap } from "../change/scope.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import type { Criterion, Plan, Slice, ValidationCase } from "../model/plan.ts";
import { inWords, some } from "./format.ts";

/** A plan at a glance: its graph, the reasons for its order, and how it differs from the last version. */

export function sliceGraph(slices: readonly Slice[]): string {
  const ids = new Set(slices.map(({ id }) => id));
  const nodes = slices.map(({ id, title }) => `  ${id}["${id}: ${label(title)}"]`);
  const edges = slices.flatMap(({ id, blockedBy }) =>
    [...new Set(blockedBy)].filter((blocker) => ids.has(blocker)).map((blocker) => `  ${blocker} --> ${id}`),
  );
  // With no order to draw, it would only repeat the table.
  if (edges.length === 0) return "";
  return ["```mermaid", "flowchart LR", ...nodes, ...edges, "```"].join("\n");
}

/** Mermaid has its own syntax and can hold links, so a title keeps only its letters and digits. */
function label(title: string): string {
  const characters = Array.from((title.match(/[\p{L}\p{N}]+/gu) ?? []).join(" "));
  return characters.length > 40 ? `${characters.slice(0, 39).join("").trimEnd()}…` : characters.join("");
}

export function reasonsForOrder(slices: readonly Slice[]): string {
  const reasons = slices.flatMap(({ id, blockedBy, scope }) =>
    slices
      .filter((other) => blockedBy.includes(other.id))
      .flatMap((blocker) => {
        const path = scopeOverlap(scope, blocker.scope);
        return path === null ? [] : `${id} waits for ${blocker.id}, as both may write ${code(path)}.`;
      }),
  );
  return some(reasons, 5).join(" ");
}

/** A field, what people call it, and how to show a value of it that is new. Long prose is only named. */
type Field<Item> = readonly [key: keyof Item, word: string, show?: (value: string) => string];

const quoted = (text: string): string => `"${inline(text, 200)}"`;

const SLICE_FIELDS: readonly Field<Slice>[] = [
  ["title", "title"],
  ["behaviour", "behaviour"],
  ["entryPoint", "entry point", quoted],
  ["scope", "scope", code],
  ["mustNotChange", "things to preserve", quoted],
  ["blockedBy", "order"],
  ["criteria", "criteria"],
  ["testFiles", "test files"],
  ["provingCommand", "proving command", code],
  ["exemption", "exemption", code],
  ["checklist", "work items"],
  ["integration", "integration points"],
  ["issue", "sub-issue"],
  ["tier", "model tier", code],
];

const CRITERION_FIELDS: readonly Field<Criterion>[] = [
  ["command", "command", code],
  ["given", "Given", quoted],
  ["when", "When", quoted],
  ["outcome", "Then", quoted],
  ["shouldNot", "Should not", quoted],
];

const CASE_FIELDS: readonly Field<ValidationCase>[] = [
  ["text", "text", quoted],
  ["criterion", "criterion", code],
  ["command", "command", code],
  ["fixture", "fixture", code],
];

const PLAN_FIELDS: readonly Field<Plan>[] = [
  ["goal", "goal"],
  ["approach", "approach"],
  ["examples", "examples"],
  ["requirements", "requirements", quoted],
  ["validation", "validation cases", quoted],
  ["assumptions", "assumptions", quoted],
  ["risks", "risks", quoted],
];

export function changes(before: Plan, after: Plan): string[] {
  const lines = [
    ...compare(before.slices, after.slices, SLICE_FIELDS, ({ id, title }) => `${id} (${inline(title)})`),
    ...compare(before.criteria, after.criteria, CRITERION_FIELDS, ({ id }) => `criterion ${id}`),
    ...compare(before.cases ?? [], after.cases ?? [], CASE_FIELDS, ({ id }) => `validation case ${id}`),
    ...changed(PLAN_FIELDS, before, after, ""),
    ...changed([["names", "new dependencies", code]], dependenciesOf(before), dependenciesOf(after), ""),
    ...changed([["names", "tests to be rewritten", code]], testsOf(before), testsOf(after), ""),
  ];
  return lines.length > 0 ? some(lines, 30) : ["Nothing in the slices, criteria or approach."];
}

function testsOf({ changedTests }: Plan): { names: string[] } {
  return { names: (changedTests ?? []).map(({ path }) => path) };
}

function dependenciesOf({ dependencies }: Plan): { names: string[] } {
  return { names: (dependencies ?? []).map(({ name, source }) => `${name} ${source ?? ""}`.trim()) };
}

function compare<Item extends { readonly id: string }>(
  before: readonly Item[],
  after: readonly Item[],
  fields: readonly Field<Item>[],
  name: (item: Item) => string,
): string[] {
  const removed = before.filter(({ id }) => !after.some((item) => item.id === id));
  const rest = after.flatMap((item) => {
    const old = before.find(({ id }) => id === item.id);
    return old ? changed(fields, old, item, ` of ${name(item)}`) : [`Added: ${name(item)}`];
  });
  return [...removed.map((item) => `Removed: ${name(item)}`), ...rest];
}

function changed<Item>(fields: readonly Field<Item>[], old: Item, now: Item, owner: string): string[] {
  const differing = fields.filter(([key]) => JSON.stringify(old[key]) !== JSON.stringify(now[key]));
  if (differing.length === 0) return [];
  const details = differing.flatMap(([key, word, show]) =>
    show ? detail(word, old[key], now[key], show) : [],
  );
  const summary = `Changed: the ${inWords(differing.map(([, word]) => word))}${owner}`;
  return [[summary, ...details].join("\n  - ")];
}

function detail(word: string, old: unknown, now: unknown, show: (value: string) => string): string[] {
  if (!Array.isArray(old) || !Array.isArray(now))
    return [`The ${word} is now ${typeof now === "string" ? show(now) : "none"}`];
  const lacking = (label: string, from: unknown[], other: unknown[]): string[] => {
    const items = from.filter((item) => !other.includes(item)).map(String);
    return items.length > 0 ? [`${label} the ${word}: ${inWords(items.map(show), 5)}`] : [];
  };
  return [...lacking("New in", now, old), ...lacking("Gone from", old, now)];
}
