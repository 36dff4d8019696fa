import { blockTokens } from "../markdown/read/tokens.ts";
import { clean, head } from "../markdown/write/disarm.ts";
import type { Brief } from "../prompts/contexts.ts";
import { type File, fileAt, type Files, pathFrom } from "./files.ts";

/** The repository's instructions for whoever works in it, with the files that they point to. */

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const CONTRIBUTING = /^(?:\.github\/|docs\/)?contributing(?:\.(?:md|markdown|rst|adoc|txt))?$/i;
/** GitHub shows the first contributing guide that it finds, looking in this order. */
const CONTRIBUTING_PLACES = [/^\.github\//i, /^contributing/i, /^docs\//i];

const MAX_FILES = 20;
const MAX_FILE_CHARACTERS = 20_000;
const MAX_CHARACTERS = 100_000;
/** A larger file is not fetched. */
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_HOPS = 4;
const MAX_NAMED_AS_UNREAD = 50;

const IMPORT = /(?<=^|[\s(])@([\w./-]*[\w-])/g;
const LINK = /\]\(<?([^\s()<>#?]+)|^ {0,3}\[[^\]\n]+\]: *<?([^\s<>#?]+)/gm;
const DOCUMENT = /\.(?:md|mdc|mdx|markdown|rst|adoc|txt)$/i;
/** Files that guidelines often link to, but that say nothing of how to write the code. */
const NO_INSTRUCTIONS =
  /(?:^|\/)(?:code.of.conduct|licen[cs]e|copying|changelog|changes|history|security|authors|cla)\.\w+$|^readme\.|_template[./]/i;

interface Source extends File {
  /** A linked page's own links are not followed, or one link would bring in a whole manual. */
  readonly isLinked: boolean;
}

/** Reads the instructions that govern these paths. Linked files come last, so a limit drops the most distant. */
export function readConventions(
  files: Files,
  paths: readonly string[],
): Pick<Brief, "conventions" | "unreadConventions"> {
  const nearest = ["", ...paths].flatMap((path) => nearestInstructions(files, path));
  let sources = [...nearest, ...contributingGuide(files)].map((file) => ({ ...file, isLinked: false }));

  const conventions: { path: string; text: string; isCut: boolean }[] = [];
  const seen = new Set<string>();
  let room = MAX_CHARACTERS;
  for (let hops = 0; sources.length > 0; hops++) {
    const fresh = sources.filter(({ path }) => !seen.has(path) && seen.add(path));
    const places = hops > MAX_HOPS || room === 0 ? 0 : MAX_FILES - conventions.length;
    const wanted = fresh.filter(({ size }) => size <= MAX_FILE_BYTES).slice(0, places);
    const texts = files.read(wanted.map(({ sha }) => sha)).map(clean);
    sources = wanted.flatMap((source, index) => {
      if (room === 0) return [];
      const whole = texts[index] ?? "";
      const text = head(whole, Math.min(MAX_FILE_CHARACTERS, room));
      room -= Math.min(whole.length, MAX_FILE_CHARACTERS, room);
      conventions.push({ path: source.path, text, isCut: text.length < whole.length });
      return referencesIn(files, source, text);
    });
  }
  const unread = [...seen].filter((path) => !conventions.some((file) => file.path === path));
  return { conventions, unreadConventions: unread.slice(0, MAX_NAMED_AS_UNREAD) };
}

function nearestInstructions(files: Files, path: string): File[] {
  const folders = path.split("/").slice(0, -1);
  for (let depth = folders.length; depth >= 0; depth--) {
    const found = INSTRUCTION_FILES.flatMap(
      (name) => fileAt(files, [...folders.slice(0, depth), name].join("/")) ?? [],
    );
    if (found.length > 0) return found;
  }
  return [];
}

function contributingGuide(files: Files): File[] {
  const paths = [...files.tree.entries.keys()].filter((path) => CONTRIBUTING.test(path));
  return CONTRIBUTING_PLACES.flatMap((place) => paths.filter((path) => place.test(path)))
    .flatMap((path) => fileAt(files, path) ?? [])
    .slice(0, 1);
}

function referencesIn(files: Files, source: Source, text: string): Source[] {
  const prose = withoutCode(text);
  const imports = Array.from(prose.matchAll(IMPORT), ([, target = ""]) => target)
    .filter((target) => !target.startsWith("/"))
    .flatMap((target) => pathFrom(source.path, target) ?? []);
  const links = Array.from(
    source.isLinked ? [] : prose.matchAll(LINK),
    ([, inline, defined]) => inline ?? defined ?? "",
  )
    .filter((target) => DOCUMENT.test(target) && !/^(?:\w+:|\/\/)/.test(target))
    // GitHub reads a link that starts with a slash from the repository's root.
    .flatMap(
      (target) => pathFrom(target.startsWith("/") ? "" : source.path, target.replaceAll("%20", " ")) ?? [],
    )
    .filter((path) => !NO_INSTRUCTIONS.test(path));
  return [...imports, ...links].flatMap((path) => {
    const file = fileAt(files, path);
    return file ? [{ ...file, isLinked: source.isLinked || !imports.includes(path) }] : [];
  });
}

/** Blanks out code and HTML comments, since a path there is only an example. */
function withoutCode(text: string): string {
  const lines = text.split("\n");
  for (const { type, map } of blockTokens(text)) {
    if (map && ["fence", "code_block", "html_comment"].includes(type)) lines.fill("", ...map);
  }
  return lines.join("\n").replace(/`[^`\n]*`/g, "code");
}
