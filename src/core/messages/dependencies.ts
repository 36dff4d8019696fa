import type { Addition, DependencyChanges } from "../change/dependencies/changes.ts";
import { code, codeInTable, inline } from "../markdown/write/defuse.ts";
import { head } from "../markdown/write/disarm.ts";
import { groupBy } from "../model/group-by.ts";
import { nameOf } from "../model/paths.ts";
import type { Plan } from "../model/plan.ts";
import { inWords, table } from "./format.ts";

/** Dependencies and install scripts: those that a plan proposes, and those that a sheet finds unaccepted. */

const MAX_NAMED = 100;
const MAX_CHARACTERS = 300;

export function plannedDependencies({ dependencies }: Pick<Plan, "dependencies">): string {
  const rows = (dependencies ?? []).map(({ kind, manifest, name, source, reason }) => [
    described({ kind: kind === "package" ? kind : "script", name, source }, codeInTable) +
      (kind === "package" ? "" : " (install script)"),
    codeInTable(manifest),
    inline(reason),
  ]);
  return table(["Adds", "In", "Why"], rows);
}

/** A sheet's lines. A pull request that has no plan has none to be measured against. */
export function dependencyLines(changes: DependencyChanges | null | undefined, hasPlan: boolean): string[] {
  if (!changes) return [];
  const { added, loneLockfiles, others, unreadable } = changes;
  const unaccepted = hasPlan ? " that nobody accepted in a plan" : "";
  const scripts = added.filter(({ kind }) => kind === "script");
  const packages = added.filter(({ kind }) => kind !== "script");
  const paths = (all: readonly string[]): string => inWords(all.map(excerpt), 20);
  return [
    packages.length > 0 &&
      `⚠️ **New ${packages.length === 1 ? "dependency" : "dependencies"}**${unaccepted}: ${byManifest(packages)}`,
    scripts.length > 0 &&
      `⚠️ **New install ${scripts.length === 1 ? "script" : "scripts"}**${unaccepted}: ${byManifest(scripts)}`,
    loneLockfiles.length > 0 &&
      `⚠️ Changed without its manifest, and no reviewer reads a lockfile: ${paths(loneLockfiles)}`,
    unreadable.length > 0 &&
      `⚠️ Changed, but malformed or too large to read, so look for new dependencies yourself: ${paths(unreadable)}`,
    others.length > 0 &&
      `Changed, and may install or run something new, which Slicewise cannot tell: ${paths(others)}`,
  ].filter((line) => line !== false);
}

function byManifest(added: readonly Addition[]): string {
  const groups = [...groupBy(added.slice(0, MAX_NAMED), ({ manifest }) => [manifest])].map(
    ([manifest, own]) =>
      // A script such as `build.rs` is a file of its own.
      own.every(({ kind, name, source }) => kind === "script" && name === nameOf(manifest) && !source)
        ? excerpt(manifest)
        : `${inWords(own.map((one) => described(one, excerpt)))} in ${excerpt(manifest)}`,
  );
  return [...groups, ...(added.length > MAX_NAMED ? [`and ${added.length - MAX_NAMED} more`] : [])].join(
    "; ",
  );
}

function described(
  { kind, name, source }: Omit<Addition, "manifest">,
  show: (text: string) => string,
): string {
  if (kind === "script") return source === null ? show(name) : `${show(name)} running ${show(source)}`;
  if (kind === "index") return source === null ? show(name) : `packages from ${show(source)}`;
  const from = source === null || source === name ? "" : ` from ${show(source)}`;
  return `${kind === "override" ? "an override of " : ""}${show(name)}${from}`;
}

function excerpt(text: string): string {
  return code(text.length > MAX_CHARACTERS ? `${head(text, MAX_CHARACTERS)}…` : text);
}
