import { LRUCache } from "lru-cache";
import type { BranchRules, Diff, HouseStyle, Image, Run, Tree } from "../../core/model/facts.ts";
import type { FoundFile } from "../../core/model/snapshot.ts";
import { HOUR } from "../../core/model/time.ts";
import { commitSha } from "../../ticket/ticket.ts";
import type { ApiOptions } from "./api.ts";

/** All repositories share these caches, so that memory does not grow with their number. */
export interface Caches {
  readonly etags: ApiOptions["etags"];
  readonly diffs: LRUCache<string, Diff>;
  readonly trees: LRUCache<string, Tree>;
  readonly blobs: LRUCache<string, Uint8Array>;
  readonly configChanges: LRUCache<string, { readonly path: string; readonly file: FoundFile }[]>;
  readonly runs: LRUCache<string, Run>;
  readonly logs: LRUCache<string, { readonly text: string }>;
  readonly images: LRUCache<string, { readonly askedAt: number; readonly image: Image }>;
  readonly rules: LRUCache<string, { readonly askedAt: number; readonly rules: BranchRules }>;
  readonly houseStyles: LRUCache<string, { readonly askedAt: number; readonly style: HouseStyle }>;
  /** The name and address under which GitHub writes the App's commits. */
  readonly authors: LRUCache<number, string>;
  readonly writers: LRUCache<string, { readonly askedAt: number; readonly answer: Promise<boolean> }>;
  readonly labels: LRUCache<string, true>;
  /** For each repository and kind of query, the size that worked after GitHub gave up on a larger one. */
  readonly querySizes: LRUCache<string, { readonly size: number; readonly until: number }>;
  /** The optional keys of a request that this GitHub is too old for. */
  readonly refusedKeys: Set<string>;
  /** The check suites that are known to be the App's. */
  readonly ownSuites: LRUCache<string, true>;
}

const MEGABYTE = 1024 * 1024;
/** Roughly what a key, or a tree entry with its path, takes in memory. */
const ENTRY_BYTES = 256;

export function createCaches(): Caches {
  return {
    etags: bounded(16, jsonLength),
    diffs: bounded(16, jsonLength),
    trees: bounded(32, (tree) => tree.entries.size * ENTRY_BYTES),
    blobs: bounded(16, (blob) => blob.byteLength),
    configChanges: bounded(1, jsonLength),
    runs: bounded(32, jsonLength),
    logs: bounded(4, (log) => log.text.length),
    images: bounded(32, ({ image }) => ("bytes" in image ? image.bytes.length : 0)),
    rules: new LRUCache({ max: 10_000 }),
    houseStyles: bounded(4, jsonLength),
    authors: new LRUCache({ max: 10_000, ttl: HOUR }),
    writers: new LRUCache({ max: 10_000 }),
    ownSuites: new LRUCache({ max: 10_000 }),
    labels: new LRUCache({ max: 10_000, ttl: HOUR }),
    querySizes: new LRUCache({ max: 10_000 }),
    refusedKeys: new Set(),
  };
}

/** Caches a read by the git object ids that it depends on, since those objects never change. */
export async function cached<T extends object>(
  repository: { readonly id: number },
  cache: LRUCache<string, T>,
  ids: readonly string[],
  read: () => Promise<T>,
): Promise<T> {
  // A branch name or a short id can come to mean another object, so only full ids are cached.
  if (!ids.every((id) => commitSha.safeParse(id).success)) return read();
  const key = [repository.id, ...ids].join(" ");
  const value = cache.get(key) ?? (await read());
  cache.set(key, value);
  return value;
}

function bounded<T extends object>(
  megabytes: number,
  sizeOf: (value: NoInfer<T>) => number,
): LRUCache<string, T> {
  return new LRUCache<string, T>({
    maxSize: megabytes * MEGABYTE,
    sizeCalculation: (value) => ENTRY_BYTES + sizeOf(value),
  });
}

function jsonLength(value: object): number {
  // Octokit reads very large ids as BigInt, which JSON.stringify refuses.
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === "bigint" ? 0 : item)).length;
}
