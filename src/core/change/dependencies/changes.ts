import type { DiffFile, Tree, TreeEntry } from "../../model/facts.ts";
import { folderOf, nameOf, parentsOf } from "../../model/paths.ts";
import type { PlannedDependency } from "../../model/plan.ts";
import { isLockfile, isManifest } from "../manifests.ts";
import type { Declared } from "./declared.ts";
import {
  canonicalName,
  type Format,
  formatOf,
  isReadable,
  type ReadBlobs,
  tryReading,
  withOverridesApplied,
} from "./formats.ts";
import { loneLockfiles } from "./lockfiles.ts";

/** What a change does to the project's dependencies, beyond what a person has accepted. */

/** Each costs two requests. Any more are named as unread. */
const MAX_MANIFESTS = 50;

/** Files that run on an install just by being there, each with the manifest that must be beside it. */
const SCRIPT_FILES = new Map([
  ["build.rs", "Cargo.toml"],
  ["binding.gyp", "package.json"],
  ["setup.py", "setup.py"],
]);

export interface Addition extends Declared {
  readonly manifest: string;
}

export interface DependencyChanges {
  readonly added: readonly Addition[];
  readonly loneLockfiles: readonly string[];
  /** The changed manifests of a format that Slicewise does not read, and the install scripts that were edited. */
  readonly others: readonly string[];
  /** The changed manifests that are malformed, too large or too many. */
  readonly unreadable: readonly string[];
}

interface Reading {
  readonly path: string;
  readonly before: readonly Declared[];
  readonly after: readonly Declared[];
}

export function bearsOnDependencies({ path }: DiffFile): boolean {
  return isManifest(path) || isLockfile(path) || SCRIPT_FILES.has(nameOf(path));
}

/** `tree` is the head's. */
export function dependencyChanges(
  files: readonly DiffFile[],
  tree: Tree,
  readBlobs: ReadBlobs,
  accepted: readonly PlannedDependency[],
): DependencyChanges {
  const edited = files.filter(({ before, after }) => before?.sha !== after?.sha);
  const manifests = edited.filter(({ path }) => formatOf(path));
  const readings = readAll(manifests, readBlobs);
  const scripts = edited.filter(({ path, after }) => after && isScriptFile(path, tree));
  const newScripts = scripts
    .filter(({ before }) => !before)
    .map(({ path }): Addition => ({ kind: "script", name: nameOf(path), source: null, manifest: path }));
  const isOther = (file: DiffFile): boolean =>
    isManifest(file.path) ? !formatOf(file.path) : file.before !== null && scripts.includes(file);
  return {
    added: [...additionsIn(readings, files), ...newScripts].filter(
      (addition) => !accepted.some((planned) => covers(planned, addition)),
    ),
    loneLockfiles: loneLockfiles(edited, tree, readBlobs),
    others: edited.filter(isOther).map(({ path }) => path),
    unreadable: manifests
      .filter(({ path, after }) => after && !readings.some((reading) => reading.path === path))
      .map(({ path }) => path),
  };
}

function isScriptFile(path: string, { entries }: Tree): boolean {
  const manifest = SCRIPT_FILES.get(nameOf(path));
  return manifest !== undefined && entries.has(folderOf(path) + manifest);
}

function readAll(manifests: readonly DiffFile[], readBlobs: ReadBlobs): Reading[] {
  const versionsOf = ({ before, after }: DiffFile): TreeEntry[] => [before ?? [], after ?? []].flat();
  const chosen = manifests.filter((file) => versionsOf(file).every(isReadable)).slice(0, MAX_MANIFESTS);
  const texts = readBlobs(chosen.flatMap(versionsOf).map(({ sha }) => sha));
  const declaredIn = ({ ecosystem, read }: Format, entry: TreeEntry | null): Declared[] | null =>
    entry ? tryReading((text) => withOverridesApplied(ecosystem, read(text)), texts.get(entry.sha)) : [];
  return chosen.flatMap((file) => {
    const format = formatOf(file.path);
    const [before, after] = [file.before, file.after].map((entry) => format && declaredIn(format, entry));
    return before && after ? [{ path: file.path, before, after }] : [];
  });
}

/** A manifest that was renamed adds nothing by that, and nor does a registry's package that moved between two. */
function additionsIn(readings: readonly Reading[], files: readonly DiffFile[]): Addition[] {
  const moved = new Set(
    readings.flatMap(({ path, before, after }) => {
      const kept = new Set(after.map((one) => keyOf(path, one)));
      const plain = before.filter(({ kind, source }) => kind === "package" && source === null);
      return plain.map((one) => keyOf(path, one)).filter((key) => !kept.has(key));
    }),
  );
  const imported = importsIn(files);
  return readings.flatMap(({ path, before, after }) => {
    const renamed = files.find((file) => file.path === path)?.renamed;
    const origin =
      renamed && "from" in renamed ? readings.find((other) => other.path === renamed.from) : undefined;
    const known = new Set((origin?.before ?? before).map((one) => keyOf(path, one)));
    // `go get` marks a module as indirect until `go mod tidy` has seen it imported, and anyone can write `# via`.
    const isImported = ({ name }: Declared): boolean =>
      imported.has(canonicalName(formatOf(path)?.ecosystem, name));
    const direct = after.flatMap((one): Declared[] =>
      one.kind !== "indirect" ? [one] : isImported(one) ? [{ ...one, kind: "package" }] : [],
    );
    return [...new Map(direct.map((one) => [keyOf(path, one), one]))]
      .filter(([key]) => !known.has(key) && !moved.has(key))
      .map(([, one]) => ({ ...one, manifest: path }));
  });
}

/** Every module that the added lines of Go or Python may import from. */
function importsIn(files: readonly DiffFile[]): Set<string> {
  const matches = (extension: string, pattern: RegExp): string[] =>
    files
      .filter(({ path }) => path.endsWith(extension))
      .flatMap(({ patch }) => [...(patch ?? "").matchAll(pattern)].map(([, name = ""]) => name));
  return new Set([
    ...matches(".go", /^\+[^"`\n]*["`]([\w.~/-]{1,300})["`]/gm).flatMap((path) => [...parentsOf(path), path]),
    ...matches(".py", /^\+[ \t]*(?:from|import) (\w+)/gm).map((name) => canonicalName("Python", name)),
  ]);
}

function keyOf(manifest: string, { kind, name, source }: Declared): string {
  const ecosystem = formatOf(manifest)?.ecosystem;
  const place = kind === "script" || source === null ? source : withoutVersion(source);
  return JSON.stringify([ecosystem, kind, canonicalName(ecosystem, name), place]);
}

/** The version of an alias, or of a Go module's replacement. */
function withoutVersion(source: string): string {
  return source.replace(/^((?:npm|jsr):@?[^@]+)@[^:/]*$|^([\w.~/-]+) v\d\S*$/, "$1$2");
}

/** A name is accepted only from the source that the plan showed, and a script only with that command, in that place. */
function covers({ kind, manifest, name, source }: PlannedDependency, addition: Addition): boolean {
  const isScript = addition.kind === "script";
  if (isScript !== (kind === "install-script")) return false;
  if (isScript)
    return (
      folderOf(manifest) === folderOf(addition.manifest) &&
      name === addition.name &&
      source === addition.source
    );
  return keyOf(manifest, { kind: addition.kind, name, source }) === keyOf(addition.manifest, addition);
}
