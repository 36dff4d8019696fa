import { foldPath, pathFault } from "../model/paths.ts";

/** A scope lists files, and directories ending in `/`. This prefix marks an entry that is only for reading. */
const READ_ONLY = "ro:";

/** Why a plan may not name this scope entry or test file, as in "it is absolute. Give…"; null if it may. */
export function pathProblem(entry: string): string | null {
  const path = pathOf(entry);
  const fault = pathFault(path.replace(/(?<=.)\/$/, "")) ?? globFault(path);
  return fault && `it ${fault}`;
}

/** Square brackets pass, because routes such as `app/[id]/page.tsx` are real files. */
function globFault(path: string): string | null {
  return /[*?]|\{[^{}]*,[^{}]*\}/.test(path)
    ? "is a glob. Name each file, or a directory ending in /."
    : null;
}

export function writablePaths(scope: readonly string[]): string[] {
  return scope.filter((entry) => !entry.startsWith(READ_ONLY));
}

/** The narrowest entry decides, so `ro:src/api.js` takes that file out of `src/`. */
export function isInScope(path: string, scope: readonly string[]): boolean {
  if (pathFault(path) !== null) return false;
  const covering = scope.filter((entry) => covers(pathOf(entry), path));
  const narrowest = Math.max(...covering.map((entry) => pathOf(entry).length));
  return writablePaths(covering).some((entry) => entry.length === narrowest);
}

/** Whether a scope holds this path, but only for reading. */
export function isReadOnly(path: string, scope: readonly string[]): boolean {
  return scope.some((entry) => covers(pathOf(entry), path)) && !isInScope(path, scope);
}

/** A path that both scopes may write, or null. Where two entries nest, the inner one is returned. */
export function scopeOverlap(a: readonly string[], b: readonly string[]): string | null {
  const others = claimsOf(b);
  for (const one of claimsOf(a)) {
    for (const other of others) {
      if (one.prefix.startsWith(other.prefix)) return one.entry;
      if (other.prefix.startsWith(one.prefix)) return other.entry;
    }
  }
  return null;
}

/** Files count as directories here, since a file `a` and a directory `a/` cannot both exist. */
function claimsOf(scope: readonly string[]): { entry: string; prefix: string }[] {
  return writablePaths(scope).map((entry) => ({ entry, prefix: foldPath(entry).replace(/\/?$/, "/") }));
}

export function pathOf(entry: string): string {
  return entry.startsWith(READ_ONLY) ? entry.slice(READ_ONLY.length).trimStart() : entry;
}

function covers(entry: string, path: string): boolean {
  return entry.endsWith("/") ? path.startsWith(entry) : path === entry;
}
