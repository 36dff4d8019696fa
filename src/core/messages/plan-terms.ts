import { writablePaths } from "../change/scope.ts";
import type { Config } from "../config/schema.ts";
import { codeInTable, inline } from "../markdown/write/defuse.ts";
import type { Plan } from "../model/plan.ts";
import { plannedDependencies } from "./dependencies.ts";
import { table } from "./format.ts";
import { bytes } from "./room.ts";

/** What a person consents to in a plan: the paths that agents may write, what they install, and what will run. */

/** The terms may take half of a comment, which leaves room for the graph and for some of everything else. */
export const MAX_TERMS_BYTES = 32_000;
const MAX_CONFIG_BYTES = 4000;

/** The size of the terms that the planner wrote, and so can shorten. `merged` holds slice ids. */
export function termsBytes(plan: Plan, merged: readonly string[]): number {
  const commands = commandTable(plan, merged, { setup: [], verify: [] });
  return bytes(scopeTable(plan, merged) + plannedDependencies(plan) + changedTestTable(plan) + commands);
}

export function scopeTable({ slices }: Plan, merged: readonly string[]): string {
  const rows = slices.map(({ id, title, blockedBy, scope, issue, exemption }) => {
    const writable = writablePaths(scope);
    return [
      id,
      `${inline(title)}${issue === null ? "" : ` (#${issue})`}${exemption === null ? "" : `, with **no proof** (${exemption})`}`,
      inline([...new Set(blockedBy)].join(", ")),
      merged.includes(id) ? "✅ Merged" : writable.map(codeInTable).join(" "),
    ];
  });
  return table(["Slice", "What it adds", "After", "May write"], rows);
}

export function changedTestTable({ changedTests }: Pick<Plan, "changedTests">): string {
  const rows = (changedTests ?? []).map(({ path, reason }) => [codeInTable(path), inline(reason, 500)]);
  return table(["Test", "Why"], rows);
}

export function commandTable(
  { slices, criteria, cases }: Plan,
  merged: readonly string[],
  { setup, verify }: Pick<Config, "setup" | "verify">,
): string {
  const configured = [
    ...setup.map((command) => ["Setup", codeInTable(command)]),
    ...verify.map((command) => ["Every commit", codeInTable(command)]),
  ];
  const pointer = ["Setup, and every commit", "Too long to repeat here: see `.github/slicewise.yml`"];
  const proofs = slices
    .filter(({ id }) => !merged.includes(id))
    .map(({ id, provingCommand, exemption }) => [
      `Proof of ${id}`,
      exemption !== null || provingCommand === null
        ? `None: exempt as ${exemption}`
        : codeInTable(provingCommand),
    ]);
  return table(
    ["For", "Command"],
    [
      ...(bytes(configured.flat().join(" | ")) <= MAX_CONFIG_BYTES ? configured : [pointer]),
      ...proofs,
      ...criteria.map(({ id, command }) => [`Criterion ${id}`, codeInTable(command)]),
      ...(cases ?? []).flatMap(({ id, command }) => (command ? [[`Case ${id}`, codeInTable(command)]] : [])),
    ],
  );
}
