import { existsSync } from "node:fs";
import { lstat, mkdir, readFile, realpath, rm, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Hunk } from "../../ticket/hunks.ts";
import { fileIn, type GitPlace } from "../support/git.ts";
import { RunnerError } from "../support/job.ts";
import { isWithin } from "../support/paths.ts";
import { restoreFolders, type Workspace } from "./workspace.ts";

/** A deleted file that comes back may have been a script. */
const EXECUTABLE = 0o755;

/** The languages in which a block may not be empty: how one opens, and the statement that does nothing. */
const NO_EMPTY_BLOCKS = [
  { path: /\.py$/, opener: /:\s*(?:#.*)?$/, nothing: "pass" },
  { path: /\.(?:ba)?sh$/, opener: /(?:\b(?:then|else|do)|\{)\s*(?:#.*)?$/, nothing: ":" },
];

/** Texts have one character for each byte, so that no encoding is damaged. */
interface Versions {
  readonly base: string;
  /** The file as the workspace holds it, or null if the change deletes it. */
  readonly head: { readonly text: string; readonly mode: number } | null;
  /** The modification time that the file was last given, in seconds. */
  time: number;
}

/** Takes changed lines back in a workspace that holds the head, for the length of one command. */
export class ChangedFiles {
  readonly #workspace: Workspace;
  readonly #files = new Map<string, Versions>();

  private constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  static async read(
    store: GitPlace,
    workspace: Workspace,
    commits: { base: string; head: string },
    hunks: readonly Hunk[],
  ): Promise<ChangedFiles> {
    const files = new ChangedFiles(workspace);
    for (const [path, basePath] of new Map(hunks.map((hunk) => [hunk.path, hunk.basePath]))) {
      const file = await files.#locate(path);
      if (file === null) continue;
      const stats = await lstat(file).catch(() => null);
      if (stats && !stats.isFile()) continue;
      const head = stats && { text: await readFile(file, "latin1"), mode: stats.mode };
      const committed = (await fileIn(store, commits.head, path)).toString("latin1");
      // Once a command has rewritten the file, the hunks' line numbers mean nothing in it.
      if ((head?.text ?? "").replaceAll("\r\n", "\n") !== committed.replaceAll("\r\n", "\n")) continue;
      const base = (await fileIn(store, commits.base, basePath)).toString("latin1");
      files.#files.set(path, { base, head, time: 0 });
    }
    return files;
  }

  has({ path }: Hunk): boolean {
    return this.#files.has(path);
  }

  without<T>({ path, before, after }: Hunk, run: () => Promise<T>): Promise<T> {
    const { base = "", head } = this.#files.get(path) ?? {};
    const restored = linesOf(base).slice(before.start - 1, before.start - 1 + before.count);
    const lines = linesOf(head?.text ?? "");
    const above = lines.slice(0, after.start - 1);
    const instead =
      restored.length > 0 ? restored : emptyStatement(path, above, lines[after.start - 1] ?? "");
    const text = [above, instead, lines.slice(after.start - 1 + after.count)];
    return this.#with(new Map([[path, text.flat().join("")]]), run);
  }

  withoutAny<T>(run: () => Promise<T>): Promise<T> {
    return this.#with(new Map([...this.#files].map(([path, { base }]) => [path, base])), run);
  }

  async #with<T>(texts: ReadonlyMap<string, string>, run: () => Promise<T>): Promise<T> {
    const newFolders: string[] = [];
    try {
      for (const [path, text] of texts) newFolders.push(...(await this.#write(path, text)));
      return await run();
    } finally {
      await restoreFolders(this.#workspace);
      for (const path of texts.keys()) await this.#write(path, this.#files.get(path)?.head?.text ?? null);
      for (const folder of newFolders) await rm(folder, { recursive: true, force: true });
    }
  }

  /** Writes or removes a file, and returns any folder that it had to make. */
  async #write(path: string, text: string | null): Promise<string[]> {
    const [file, versions] = [await this.#locate(path), this.#files.get(path)];
    if (file === null || !versions) throw new RunnerError(`${JSON.stringify(path)} now lies behind a link.`);
    await rm(file, { force: true });
    if (text === null) return [];
    const folder = await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { encoding: "latin1", flag: "wx", mode: versions.head?.mode ?? EXECUTABLE });
    // Python's bytecode and some build tools go by whole seconds, so each version gets a later one to itself.
    versions.time = Math.max(versions.time, Math.floor(Date.now() / 1000)) + 1;
    await utimes(file, versions.time, versions.time);
    return folder ? [folder] : [];
  }

  /** Null if a link leads to the file. A command could have left one, and the runner writes outside the sandbox. */
  async #locate(path: string): Promise<string | null> {
    const file = join(this.#workspace.dir, path);
    let folder = dirname(file);
    while (!existsSync(folder)) folder = dirname(folder);
    return isWithin(folder, this.#workspace.dir) && (await realpath(folder)) === folder ? file : null;
  }
}

/** What takes the place of a block's first lines. The syntax error of an empty block would pass for a failing test. */
function emptyStatement(path: string, above: readonly string[], first: string): string[] {
  const previous = above.findLast((line) => !/^\s*(?:#|$)/.test(line)) ?? "";
  const language = NO_EMPTY_BLOCKS.find(
    (each) => each.path.test(path) && each.opener.test(previous.trimEnd()),
  );
  return language ? [`${/^[ \t]*/.exec(first)?.[0]}${language.nothing}\n`] : [];
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
