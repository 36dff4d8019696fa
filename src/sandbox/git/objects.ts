/**
 * A bare repository's objects, read and written without starting git.
 * That works because they are loose: pushes are unpacked, and nothing repacks. Only an import brings packs.
 */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { type ObjectType, readPacked, type StoredObject } from "./packs.ts";

export interface TreeEntry {
  readonly name: string;
  readonly mode: string;
  readonly type: ObjectType;
  readonly sha: string;
}

export interface Signature {
  readonly name: string;
  readonly email: string;
  readonly date: string;
}

export interface CommitDraft {
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Signature;
  readonly committer: Signature;
  readonly message: string;
  /** Whether GitHub itself signed the commit. */
  readonly verified: boolean;
}

export interface Commit extends CommitDraft {
  readonly sha: string;
}

export const TREE_MODE = "040000";
export const NO_COMMIT = "0".repeat(40);

export function typeOfMode(mode: string): ObjectType {
  if (mode === TREE_MODE) return "tree";
  return mode === "160000" ? "commit" : "blob";
}

export class ObjectStore {
  readonly gitDirectory: string;
  readonly #facts = new Map<string, unknown>();
  readonly #types = new Map<string, ObjectType>();
  readonly #signed = new Set<string>();
  readonly #signings = new Map<string, number>();
  /** The objects read from packs so far, or undefined while there is no pack. */
  #packed: Map<string, StoredObject> | undefined;
  /** The commits of a shallow import whose parents are missing. */
  #shallow = new Set<string>();

  constructor(gitDirectory: string) {
    this.gitDirectory = gitDirectory;
  }

  /** Whatever follows from object ids alone never changes, so it is worked out once. */
  cached<T>(key: string, compute: () => T): T {
    if (!this.#facts.has(key)) this.#facts.set(key, compute());
    return this.#facts.get(key) as T;
  }

  /** Takes note of packs that were put in the directory, and reads the `expected` objects in one go. */
  adoptPacks(expected: readonly string[]): void {
    this.#packed = readPacked(this.gitDirectory, expected);
    const shallow = join(this.gitDirectory, "shallow");
    if (existsSync(shallow)) this.#shallow = new Set(readFileSync(shallow, "utf8").split("\n"));
  }

  /** The object that an annotated tag names. Any other object is returned as it is. */
  peel(sha: string): string {
    if (this.typeOf(sha) !== "tag") return sha;
    return this.peel(this.#read(sha).toString("latin1", "object ".length, "object ".length + 40));
  }

  typeOf(sha: string): ObjectType | undefined {
    if (!/^[0-9a-f]{40}$/.test(sha)) return undefined;
    return this.#types.get(sha) ?? this.#find(sha)?.type;
  }

  blob(sha: string): Buffer {
    return this.#read(sha);
  }

  sizeOf(sha: string): number {
    return this.cached(`size ${sha}`, () => this.#read(sha).length);
  }

  tree(sha: string): readonly TreeEntry[] {
    return this.cached(`tree ${sha}`, () => parseTree(this.#read(sha)));
  }

  commit(sha: string): Commit {
    return this.cached(`commit ${sha}`, () => ({
      ...parseCommit(this.#read(sha).toString()),
      ...(this.#shallow.has(sha) && { parents: [] }),
      sha,
      verified: this.#signed.has(sha),
    }));
  }

  writeBlob(content: Uint8Array | string): string {
    return this.#write("blob", Buffer.from(content));
  }

  writeTree(entries: readonly TreeEntry[]): string {
    const sortKey = (entry: TreeEntry): Buffer =>
      Buffer.from(entry.name + (entry.type === "tree" ? "/" : ""));
    const records = entries
      .toSorted((a, b) => sortKey(a).compare(sortKey(b)))
      .flatMap(({ mode, name, sha }) => [Buffer.from(`${Number(mode)} ${name}\0`), Buffer.from(sha, "hex")]);
    return this.#write("tree", Buffer.concat(records));
  }

  writeCommit(draft: CommitDraft): string {
    const headers = [
      `tree ${draft.tree}`,
      ...draft.parents.map((parent) => `parent ${parent}`),
      `author ${formatSignature(draft.author)}`,
      `committer ${formatSignature(draft.committer)}`,
    ];
    if (draft.verified) headers.push(`gpgsig ${this.#sign([...headers, draft.message].join("\n"))}`);
    const sha = this.#write("commit", Buffer.from(`${headers.join("\n")}\n\n${draft.message}`));
    if (draft.verified) this.#signed.add(sha);
    return sha;
  }

  /**
   * Each signature differs, so a retried commit gets a new id, as it may on GitHub. A counter stands in for
   * randomness, so that the same requests make the same commits in another stand-in.
   */
  #sign(content: string): string {
    const count = (this.#signings.get(content) ?? 0) + 1;
    this.#signings.set(content, count);
    return `-----BEGIN PGP SIGNATURE-----\n \n ${btoa(String(count))}\n -----END PGP SIGNATURE-----`;
  }

  #pathOf(sha: string): string {
    return join(this.gitDirectory, "objects", sha.slice(0, 2), sha.slice(2));
  }

  #read(sha: string): Buffer {
    const object = this.#find(sha);
    if (!object) throw new Error(`${this.gitDirectory} has no object ${sha}.`);
    return object.content;
  }

  #find(sha: string): StoredObject | undefined {
    const object = this.#packed?.get(sha) ?? this.#readLoose(sha) ?? this.#readPacked(sha);
    if (object) this.#types.set(sha, object.type);
    return object;
  }

  #readLoose(sha: string): StoredObject | undefined {
    if (!existsSync(this.#pathOf(sha))) return undefined;
    const raw = inflateSync(readFileSync(this.#pathOf(sha)));
    const type = raw.toString("latin1", 0, raw.indexOf(" ")) as ObjectType;
    return { type, content: raw.subarray(raw.indexOf(0) + 1) };
  }

  #readPacked(sha: string): StoredObject | undefined {
    const object = this.#packed && readPacked(this.gitDirectory, [sha]).get(sha);
    if (object) this.#packed?.set(sha, object);
    return object;
  }

  #write(type: ObjectType, content: Buffer): string {
    const raw = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const sha = createHash("sha1").update(raw).digest("hex");
    const path = this.#pathOf(sha);
    if (!existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, deflateSync(raw, { level: 1 }));
    }
    this.#types.set(sha, type);
    return sha;
  }
}

function parseTree(raw: Buffer): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let at = 0; at < raw.length; ) {
    const [space, end] = [raw.indexOf(" ", at), raw.indexOf(0, at)];
    const mode = raw.toString("latin1", at, space).padStart(6, "0");
    at = end + 21;
    const [name, sha] = [raw.toString("utf8", space + 1, end), raw.toString("hex", end + 1, at)];
    entries.push({ mode, type: typeOfMode(mode), name, sha });
  }
  return entries;
}

function parseCommit(text: string): Omit<CommitDraft, "verified"> {
  const split = text.indexOf("\n\n");
  const headers = text.slice(0, split).split("\n");
  const values = (key: string): string[] =>
    headers.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1));
  return {
    tree: values("tree").join(),
    parents: values("parent"),
    author: parseSignature(values("author").join()),
    committer: parseSignature(values("committer").join()),
    message: text.slice(split + 2).trimEnd(),
  };
}

function parseSignature(line: string): Signature {
  const [, name = "", email = "", seconds = "0"] = /^(.*?) ?<(.*)> (\d+)/.exec(line) ?? [];
  return { name, email, date: new Date(Number(seconds) * 1000).toISOString().replace(".000", "") };
}

function formatSignature({ name, email, date }: Signature): string {
  const clean = (text: string): string => text.replace(/[<>\n]/g, "");
  return `${clean(name)} <${clean(email)}> ${Math.floor(Date.parse(date) / 1000)} +0000`;
}
