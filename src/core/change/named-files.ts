import type { Tree } from "../model/facts.ts";
import { groupBy } from "../model/group-by.ts";
import { pathProblem } from "./scope.ts";

const MAX_NAMED_FILES = 20;
/** A new file may be of one of these kinds, or of any that the repository has. */
const COMMON_EXTENSIONS = ["md", "rst", "txt", "json", "toml", "yaml", "yml"];

/**
 * The files that a person's words name: by their path, by an end of it that only one file has, or as "the README".
 * A path that could be a file's counts too, since the request may be to create it. Code cannot tell
 * "don't touch it" from "it doesn't work", so a file that shares a sentence with any negation is left out. That
 * errs on the safe side: an agent that needs the file asks for it.
 */
export function filesNamedIn(text: string, { entries }: Tree): string[] {
  const paths = [...entries.keys()];
  const byName = groupBy(paths, (path) => [nameOf(path).toLowerCase()]);
  const extensions = new Set([...COMMON_EXTENSIONS, ...paths.map(extensionOf)]);
  const atTheRoot = paths.filter((path) => !path.includes("/"));

  const filesFor = ({ word, isCode }: Word): string[] => {
    // In prose, a word such as "test" or "build" is not the file of that name.
    if (!isCode && /^[a-z]+$/.test(word) && !/^(?:readme|changelog)$/.test(word)) return [];
    if (entries.has(word)) return [word];
    const ending = `/${word.toLowerCase()}`;
    const namesakes = byName.get(nameOf(ending)) ?? [];
    const matches = namesakes.filter((path) => `/${path.toLowerCase()}`.endsWith(ending));
    if (extensionOf(word) === "") return atTheRoot.filter((path) => isDocumentCalled(word, path));
    if (matches.length > 0) return matches.length === 1 ? matches : [];
    return extensions.has(extensionOf(word)) && !NOT_A_FILE.test(word) ? [word] : [];
  };
  return namedIn(text, filesFor);
}

/** The folders that a person's words name, each by its whole path and a final slash. */
export function foldersNamedIn(text: string, { entries }: Tree): string[] {
  const paths = [...entries.keys()];
  const folders = namedIn(text, ({ word }) => (word.endsWith("/") ? [word] : []));
  return folders.filter((folder) => paths.some((path) => path.startsWith(folder)));
}

function namedIn(text: string, pathsFor: (word: Word) => string[]): string[] {
  const pathsIn = (words: string): string[] => wordsIn(words).flatMap(pathsFor);
  const own = text.replace(QUOTED_LINE, "");
  const doubtful = new Set(own.split(SENTENCE_BREAK).filter(hasNegation).flatMap(pathsIn));
  return [...new Set(pathsIn(own))]
    .filter((path) => !doubtful.has(path) && pathProblem(path) === null)
    .slice(0, MAX_NAMED_FILES);
}

/** Matches a product such as Node.js, an address with no scheme, and an entry that a scope would take as read-only. */
const NOT_A_FILE = /^[A-Z][a-z]+\.js$|^[\w-]+(?:\.[\w-]+)+\/|[\s:]/;

/** What a person quotes may be a stranger's words. A quote can stand in a list. */
const QUOTED_LINE = /^(?:[ \t*+-]|\d+[.)])*>.*/gm;

const CODE_SPAN = /`([^`\n]+)`/g;

/** A line's end is no break, so a list belongs to the words that lead into it. */
const SENTENCE_BREAK = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|incl)\.|^\s*\d+\.)\s+(?=\p{Lu})/mu;

/** English words that negate or exclude, and the commonest negations of some other languages. */
const NEGATIONS = new Set(
  `no not never nor neither none nothing cannot dont without except but instead rather than avoid skip ignore
  leave keep stay stays remain remains alone untouched unchanged intact off-limits
  nicht kein keine ne pas sans non não sin sem niet geen nie inte не нет`.split(/\s+/),
);
const NEGATING_PARTS = /n['’]t\b|[不别別勿]|ない|ません/i;

function hasNegation(sentence: string): boolean {
  const words = sentence.toLowerCase().split(/[\s,;:!?()"*_]+|\.(?!\w)/);
  return NEGATING_PARTS.test(sentence) || words.some((word) => NEGATIONS.has(word));
}

interface Word {
  readonly word: string;
  readonly isCode: boolean;
}

function wordsIn(text: string): Word[] {
  const spans = Array.from(text.matchAll(CODE_SPAN), ([, word = ""]) => ({ word, isCode: true }));
  const words = text
    .replace(CODE_SPAN, " ")
    .split(/[\s`"“”‘,;<>|]+|\]\(/)
    .map((word) => ({ word, isCode: false }));
  return [...spans, ...words]
    .filter(({ word }) => word.length <= 500)
    .map(({ word, isCode }) => ({ word: bare(word), isCode }));
}

/** A word without the punctuation around it, a leading `./` or a line number. */
function bare(word: string): string {
  return word
    .replace(/^(?:[([']|\*\*|\.\/)+/, "")
    .replace(/(?:['’]s)?(?:[)\]'’.:!?]|\*\*)*$/, "")
    .replace(/(?::\d+(?:[:-]\d+)?|#L\d+(?:-L\d+)?)$/, "");
}

/** Documents at the root are called by their name in capitals, and two of them in any case. */
function isDocumentCalled(word: string, path: string): boolean {
  const isName = /^[A-Z_]{4,}$/.test(word) || /^(?:readme|changelog)$/i.test(word);
  return isName && path.replace(/\.(?:md|rst|txt|adoc)$/i, "").toUpperCase() === word.toUpperCase();
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function extensionOf(path: string): string {
  return /[^/]\.([a-z][a-z\d]*)$/i.exec(path)?.[1] ?? "";
}
