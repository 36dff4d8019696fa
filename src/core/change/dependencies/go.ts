import type { Declared } from "./declared.ts";

const WORD = /\/\/.*|"[^"]*"|`[^`]*`|[()]|=>|(?:(?!\/\/|=>)[^\s()])+/gs;
const INDIRECT = /^\/\/\s*indirect(?:;|\s*$)/;

/** Reads `go.mod` or `go.work`, in which each line is a directive, or belongs to the block of one. */
export function readGoMod(text: string): Declared[] {
  if (/\r[^\n]/.test(text)) throw new Error("Go ends a line only at a line feed.");
  let block: string | null = null;
  const declared = text.split("\n").flatMap((line) => {
    const words = line.trim().match(WORD) ?? [];
    const comment = words.at(-1)?.startsWith("//") ? (words.pop() ?? "") : "";
    if (words.length === 0) return [];
    if (block === null && words[1] === "(" && words.length === 2) block = words[0] ?? null;
    else if (block !== null && words[0] === ")") block = null;
    else return directive([...(block === null ? [] : [block]), ...words.map(unquoted)], comment);
    return [];
  });
  if (block !== null) throw new Error("A block is not closed.");
  return declared;
}

function unquoted(word: string): string {
  return /^["`]/.test(word) ? word.slice(1, -1) : word;
}

function directive([verb = "", name = "", ...rest]: readonly string[], comment: string): Declared[] {
  if (!/^[a-z]+$/.test(verb)) throw new Error("A line is no directive.");
  if (name === "(" && rest[0] === ")") return [];
  switch (verb) {
    case "require":
      if (rest.length !== 1) throw new Error("A requirement needs one version.");
      return [{ kind: INDIRECT.test(comment) ? "indirect" : "package", name, source: null }];
    case "tool":
      return [{ kind: "package", name, source: null }];
    case "replace":
      if (!rest.includes("=>")) throw new Error("A replacement needs an arrow.");
      return [{ kind: "override", name, source: rest.slice(rest.indexOf("=>") + 1).join(" ") }];
    case "use":
      return [{ kind: "index", name: "use", source: name }];
    default:
      return [];
  }
}
