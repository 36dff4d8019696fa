import type { Diff, Tree, TreeEntry } from "../../../../src/core/model/facts.ts";

/** Contents by path. A file's content is also its blob id. */
export type Files = ReadonlyMap<string, string>;

interface Commit {
  readonly parents: readonly string[];
  readonly files: Files;
  /** With itself. */
  readonly ancestors: ReadonlySet<string>;
}

/** Commits as maps of files. Two sides that change one file differently conflict. */
export class Git {
  readonly #commits = new Map<string, Commit>();
  readonly #diffs = new Map<string, Diff>();

  /** An undefined content deletes the file. */
  commit(parents: readonly string[], changes: Iterable<readonly [string, string | undefined]>) {
    const files = new Map(parents[0] ? this.get(parents[0]).files : []);
    for (const [path, content] of changes) {
      if (content === undefined) files.delete(path);
      else files.set(path, content);
    }
    const sha = String(this.#commits.size + 1)
      .padStart(7, "0")
      .padEnd(40, "a");
    const ancestors = new Set([sha, ...parents.flatMap((parent) => [...this.get(parent).ancestors])]);
    this.#commits.set(sha, { parents, files, ancestors });
    return sha;
  }

  get(sha: string) {
    const commit = this.#commits.get(sha);
    if (!commit) throw new Error(`There is no commit ${sha}.`);
    return commit;
  }

  holds(head: string, commit: string) {
    return this.get(head).ancestors.has(commit);
  }

  /** Ids rise with time, so the greatest common ancestor is the nearest. */
  mergeBase(a: string, b: string) {
    return [...this.get(a).ancestors].reduce(
      (best, sha) => (sha > best && this.holds(b, sha) ? sha : best),
      "",
    );
  }

  diff(base: string, head: string): Diff {
    const known = this.#diffs.get(base + head);
    if (known) return known;
    const mergeBase = this.mergeBase(base, head);
    const [before, after] = [this.get(mergeBase).files, this.get(head).files];
    const only = (a: string, b: string) => [...this.get(a).ancestors].filter((sha) => !this.holds(b, sha));
    const diff = {
      mergeBase,
      behindBy: only(base, head).length,
      commits: only(head, base).map((sha) => ({ sha, parents: this.get(sha).parents })),
      files: [...new Set([...before.keys(), ...after.keys()])]
        .filter((path) => before.get(path) !== after.get(path))
        .sort()
        .map((path) => ({
          path,
          before: entryOf(before.get(path)),
          after: entryOf(after.get(path)),
          patch: `@@ -1,9999 +1,9999 @@\n+${after.get(path)?.trim() ?? ""}`,
          lines: after.get(path)?.split("\n").length ?? 1,
          renamed: null,
        })),
      isComplete: true,
    };
    this.#diffs.set(base + head, diff);
    return diff;
  }

  /** What merging `head` would bring to `base`, as text that can be compared. */
  content(base: string, head: string) {
    return this.diff(base, head)
      .files.map(({ path, after }) => `${path}=${after?.sha}`)
      .join();
  }

  conflicts(a: string, b: string) {
    const ours = this.diff(b, a).files;
    return this.diff(a, b)
      .files.filter((file) =>
        ours.some(({ path, after }) => path === file.path && after?.sha !== file.after?.sha),
      )
      .map(({ path }) => path);
  }

  /** Takes `from`'s side of any conflict. */
  merge(into: string, from: string, { isSquash } = { isSquash: false }) {
    const changes = this.diff(into, from).files.map(({ path, after }) => [path, after?.sha] as const);
    return this.commit(isSquash ? [into] : [into, from], changes);
  }

  tree(sha: string): Tree {
    const entries = [...this.get(sha).files].map(([path, content]) => [path, blob(content)] as const);
    return { entries: new Map(entries), isTruncated: false };
  }
}

function entryOf(content: string | undefined) {
  return content === undefined ? null : blob(content);
}

function blob(content: string): TreeEntry {
  return { mode: "100644", sha: content, size: content.length };
}
