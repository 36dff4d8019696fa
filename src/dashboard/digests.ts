import { setImmediate as letOthersRun } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Entry } from "../core/ledger/events.ts";
import { type Key, keyId } from "../store/key.ts";
import type { TaskIndex } from "../store/tables/task-index.ts";
import type { Topic } from "../store/topics.ts";

const CACHED_KEYS = 100_000;
const KEYS_AT_ONCE = 200;

export interface Digest<Value> {
  readonly key: Key;
  readonly value: Value;
}

/** What each ledger's entries on one topic add up to. They are read again only for a key that has new ones. */
export class Digests<Value> {
  readonly #index: TaskIndex;
  readonly #topic: Topic;
  readonly #digest: (entries: readonly Entry[]) => Value;
  readonly #known = new LRUCache<string, Digest<Value> & { version: string }>({ max: CACHED_KEYS });

  constructor(index: TaskIndex, topic: Topic, digest: (entries: readonly Entry[]) => Value) {
    this.#index = index;
    this.#topic = topic;
    this.#digest = digest;
  }

  /** By key id, the digests of the ledgers whose last entry on the topic is no older than `since`. */
  async read(since = 0): Promise<Map<string, Digest<Value>>> {
    const digests = new Map<string, Digest<Value>>();
    const changed: (Key & { version: string })[] = [];
    for (const key of await this.#index.versionsOn(this.#topic, since)) {
      const known = this.#known.get(keyId(key));
      if (known?.version === key.version) digests.set(keyId(key), known);
      else changed.push(key);
    }
    for (let start = 0; start < changed.length; start += KEYS_AT_ONCE) {
      // SQLite answers synchronously, so without this yield no webhook would be served meanwhile.
      await letOthersRun();
      const batch = changed.slice(start, start + KEYS_AT_ONCE);
      const entries = await this.#index.entriesOn(this.#topic, batch);
      for (const { version, ...key } of batch) {
        const digest = { key, version, value: this.#digest(entries.get(keyId(key)) ?? []) };
        this.#known.set(keyId(key), digest);
        digests.set(keyId(key), digest);
      }
    }
    return digests;
  }
}
