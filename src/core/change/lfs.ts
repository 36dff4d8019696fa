import { createHash } from "node:crypto";
import { Minimatch } from "minimatch";
import type { FileChange } from "../../ticket/result.ts";
import type { Tree } from "../model/facts.ts";
import { filesAbove, folderOf, quotePath } from "../model/paths.ts";

/**
 * No job holds a token that could upload to Git LFS, or the key of a filter that encrypts. So a file that
 * needs either filter is refused, or it would be committed as plain content.
 */

export const ATTRIBUTES = ".gitattributes";
const MACRO = "[attr]";
const ENCRYPTS = /crypt|sops|secret|^age/;
const GIT_GLOB = { dot: true, nobrace: true, nocomment: true, noext: true, nonegate: true };

/** The texts of `.gitattributes` files, by path. */
export type Attributes = ReadonlyMap<string, string>;

/** A line that sets or unsets the attribute `filter`. */
interface Rule {
  readonly pattern: string;
  /** The filter's name, or "" if the line unsets it. */
  readonly filter: string;
}

/** The patterns that send files to Git LFS, each prefixed with the folder of its `.gitattributes`. */
export function lfsPatterns(attributes: Attributes): string[] {
  return [...attributes].flatMap(([file, text]) =>
    rulesIn(text, attributes)
      .filter(({ pattern, filter }) => filter === "lfs" && !pattern.startsWith(MACRO))
      .map(({ pattern }) => folderOf(file) + pattern.replace(/^\//, "")),
  );
}

/** Every reason that a filter gives not to commit a change, each worded for its agent. */
export function checkLfs(changes: readonly FileChange[], tree: Tree, attributes: Attributes): string[] {
  const ruleFor = ruleFinder(attributes);
  return changes.flatMap((change) => {
    const content = Buffer.from(change.action === "write" ? change.base64 : "", "base64");
    if (change.path === folderOf(change.path) + ATTRIBUTES) {
      const [before, after] = [attributes.get(change.path) ?? "", content.toString()].map((text) =>
        JSON.stringify(rulesIn(text, attributes)),
      );
      const fault = "changes which files pass through a filter such as Git LFS, which only a person may do.";
      return before === after ? [] : [`${quotePath(change.path)} ${fault} Leave those lines as they were.`];
    }
    const rule = change.action === "write" ? ruleFor(change.path) : undefined;
    if (rule && ENCRYPTS.test(rule.filter)) {
      return [
        `${quotePath(change.path)} is stored encrypted, by the filter ${quotePath(rule.filter)}, so only a person may change it. Leave it as it was.`,
      ];
    }
    // LFS stores an empty file as it is.
    const isPlain = rule?.filter === "lfs" && content.length > 0 && !isKnownPointer(content, tree);
    return isPlain ? [lfsFault(change.path, rule.pattern)] : [];
  });
}

export function lfsFault(path: string, pattern?: string): string {
  const rule = pattern === undefined ? "" : ` (${quotePath(pattern)} in ${ATTRIBUTES})`;
  return `${quotePath(path)} belongs in Git LFS${rule}, to which Slicewise cannot upload. Do without it, or have the tests make it. If the repository must hold it, report BLOCKED: a person must add it.`;
}

/** Finds the filter rule for a path. Patterns are compiled once, since a repository may have a thousand. */
function ruleFinder(attributes: Attributes): (path: string) => Rule | undefined {
  const compile = (rule: Rule): Rule & { glob: Minimatch } => {
    const matchBase = !rule.pattern.includes("/");
    return { ...rule, glob: new Minimatch(rule.pattern.replace(/^\//, ""), { ...GIT_GLOB, matchBase }) };
  };
  const compiled = new Map(
    [...attributes].map(([file, text]) => [
      file,
      rulesIn(text, attributes)
        .filter(({ pattern }) => !pattern.startsWith(MACRO))
        .map(compile),
    ]),
  );
  return (path) =>
    filesAbove(path, ATTRIBUTES)
      .flatMap(
        (file) =>
          compiled.get(file)?.findLast(({ glob }) => glob.match(path.slice(folderOf(file).length))) ?? [],
      )
      .at(-1);
}

/** A file that is only moved or copied points at content that LFS has already. */
function isKnownPointer(content: Buffer, { entries }: Tree): boolean {
  if (!content.toString("latin1", 0, 40).startsWith("version https://git-lfs.github.com/spec/")) return false;
  const blob = createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
  return [...entries.values()].some(({ sha }) => sha === blob);
}

function rulesIn(text: string, attributes: Attributes): Rule[] {
  // Git takes macros, such as `[attr]lfs filter=lfs -text`, only from the root's file.
  const macros = new Map(
    linesOf(attributes.get(ATTRIBUTES) ?? "")
      .filter(({ pattern }) => pattern.startsWith(MACRO))
      .map(({ pattern, words }) => [pattern.slice(MACRO.length), words]),
  );
  return linesOf(text).flatMap(({ pattern, words }) => {
    const filter = words
      .flatMap((word) => macros.get(word) ?? word)
      .findLast((word) => /^[-!]?filter(?:=|$)/.test(word));
    return filter === undefined ? [] : [{ pattern, filter: filter.split("=")[1] ?? "" }];
  });
}

function linesOf(text: string): { pattern: string; words: string[] }[] {
  return text.split("\n").flatMap((line) => {
    const [, quoted, bare, rest = ""] = /^\s*(?:"([^"]*)"|([^\s#]\S*))(.*)/.exec(line) ?? [];
    const pattern = quoted ?? bare;
    return pattern === undefined ? [] : [{ pattern, words: rest.trim().split(/\s+/) }];
  });
}
