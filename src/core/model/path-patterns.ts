import { braceExpand, Minimatch } from "minimatch";
import { foldPath, parentsOf } from "./paths.ts";

const MAX_PATTERN_LENGTH = 300;
const MAX_EXPANSIONS = 64;

/** Advice for a pattern in the config that would not match as its author meant, or null. */
export function patternProblem(pattern: string): string | null {
  if (pattern.length > MAX_PATTERN_LENGTH) return `Keep it within ${MAX_PATTERN_LENGTH} characters.`;
  if (pattern.startsWith("!")) return "Entries cannot be negated; list only the paths that should match.";
  if (pattern.includes("\\")) return "Separate directories with /.";
  if (pattern.split("/").includes("..")) return "Give the path from the repository's root, without `..`.";
  if (/^\.?\/?$/.test(pattern)) return 'Name a path, or write "**" for every file.';
  if (braceExpand(pattern, { braceExpandMax: MAX_EXPANSIONS + 1 }).length > MAX_EXPANSIONS) {
    return `Its braces give more than ${MAX_EXPANSIONS} patterns; use * instead.`;
  }
  return null;
}

/**
 * A pattern is a path from the root or a glob, in any letter case, and covers all that is under what it
 * matches. A glob with no slash, such as `*.pem`, applies at any depth.
 */
export function matchesAny(path: string, patterns: readonly string[]): boolean {
  const folded = foldPath(path);
  const candidates = [folded, ...parentsOf(folded)];
  return patterns.some((pattern) => {
    const plain = foldPath(pattern.replace(/^\.?\//, "").replace(/\/$/, ""));
    // The pattern is also tried literally, since `app/[id]` is more likely a directory than a character
    // class.
    if (candidates.includes(plain)) return true;
    if (!/[*?[{]/.test(plain)) return false;
    const matchBase = !pattern.slice(0, -1).includes("/");
    const glob = new Minimatch(plain, { dot: true, nocomment: true, noext: true, nonegate: true, matchBase });
    return candidates.some((candidate) => glob.match(candidate));
  });
}
