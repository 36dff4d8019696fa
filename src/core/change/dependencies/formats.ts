import type { TreeEntry } from "../../model/facts.ts";
import { foldPath, nameOf } from "../../model/paths.ts";
import { REQUIREMENTS } from "../manifests.ts";
import { readCargoToml } from "./cargo.ts";
import type { Declared, Reader } from "./declared.ts";
import { readGoMod } from "./go.ts";
import { readPackageJson } from "./npm.ts";
import { readPipfile, readPyproject, readRequirements } from "./python.ts";

/** Which manifests can be read, and how. They are untrusted, so they are only ever parsed. */

const MAX_MANIFEST_BYTES = 500_000;

export type Ecosystem = "npm" | "Python" | "Go" | "Cargo";

export interface Format {
  readonly ecosystem: Ecosystem;
  readonly read: Reader;
}

/** Returns the text of each of these blobs. */
export type ReadBlobs = (blobs: readonly string[]) => ReadonlyMap<string, string>;

const FORMATS = new Map<string, Format>([
  ["package.json", { ecosystem: "npm", read: readPackageJson }],
  ["pyproject.toml", { ecosystem: "Python", read: readPyproject }],
  ["pipfile", { ecosystem: "Python", read: readPipfile }],
  ["go.mod", { ecosystem: "Go", read: readGoMod }],
  ["go.work", { ecosystem: "Go", read: readGoMod }],
  ["cargo.toml", { ecosystem: "Cargo", read: readCargoToml }],
]);

export function formatOf(path: string): Format | undefined {
  const folded = foldPath(path);
  return REQUIREMENTS.test(folded)
    ? { ecosystem: "Python", read: readRequirements }
    : FORMATS.get(nameOf(folded));
}

/** A link's blob holds only the path that it leads to. */
export function isReadable({ mode, size }: TreeEntry): boolean {
  return mode.startsWith("100") && size <= MAX_MANIFEST_BYTES;
}

/** Null if the text is not UTF-8, or if `read` refuses it. */
export function tryReading<Result>(read: (text: string) => Result, text: string | undefined): Result | null {
  if (text === undefined || text.includes("\0")) return null;
  try {
    return read(text.replace(/^\uFEFF/, ""));
  } catch {
    return null;
  }
}

/** One spelling for all the names that a registry takes for the same package. */
export function canonicalName(ecosystem: Ecosystem | undefined, name: string): string {
  return ecosystem === "Python" || ecosystem === "Cargo" ? name.toLowerCase().replace(/[-_.]+/g, "-") : name;
}

/** Gives each package the source to which an override sends it, so that one that loses its override changes too. */
export function withOverridesApplied(ecosystem: Ecosystem, declared: readonly Declared[]): Declared[] {
  const namesOf = (some: readonly Declared[]): Set<string> =>
    new Set(some.map(({ name }) => canonicalName(ecosystem, name)));
  const isPlain = ({ kind, source }: Declared): boolean => kind === "package" && source === null;
  const isRedirect = ({ kind, source }: Declared): boolean => kind === "override" && source !== null;
  const [plain, redirected] = [namesOf(declared.filter(isPlain)), namesOf(declared.filter(isRedirect))];
  return declared.flatMap((one): Declared[] => {
    const name = canonicalName(ecosystem, one.name);
    if (isPlain(one) && redirected.has(name)) return [];
    return [isRedirect(one) && plain.has(name) ? { ...one, kind: "package" } : one];
  });
}
