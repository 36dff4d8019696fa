import { LRUCache } from "lru-cache";
import { configSchema, DEFAULT_CONFIG } from "../core/config/schema.ts";
import type { Situation } from "../core/model/decision.ts";
import type { RepositoryClient } from "../github/github.ts";
import type { StoredRepository } from "../store/repositories.ts";
import type { ParsedConfig, Ports } from "./ports.ts";

const CACHED_CONFIGS = 1000;

/** Reads a repository's config, and keeps the last valid one for when a bad one is pushed. */
export class ConfigReader {
  readonly #ports: Ports;
  readonly #byBlob = new LRUCache<string, ParsedConfig>({ max: CACHED_CONFIGS });

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  async read(
    repository: StoredRepository,
    client: RepositoryClient,
    blob: string | null,
  ): Promise<Pick<Situation, "config" | "configProblems">> {
    const parsed = blob === null ? null : await this.#parse(client, blob);
    if (parsed && !parsed.ok) {
      const lastValid = configSchema.safeParse(JSON.parse(repository.validConfig ?? "{}"));
      return { config: lastValid.data ?? DEFAULT_CONFIG, configProblems: parsed.problems };
    }
    const json = parsed && JSON.stringify(parsed.config);
    if (json !== repository.validConfig) {
      const { id } = repository.ref;
      await this.#ports.store.transaction(async ({ repositories, verdicts, keys }) => {
        await repositories.setValidConfig(id, json);
        // Every verdict rests on the config, and a quiet pull request would hear of the change no other way.
        await keys.want(id, await verdicts.keys(id));
      });
    }
    return { config: parsed?.config ?? DEFAULT_CONFIG, configProblems: [] };
  }

  async #parse(client: RepositoryClient, blob: string): Promise<ParsedConfig> {
    const parsed = this.#byBlob.get(blob) ?? this.#ports.core.parseConfig(await client.blob(blob));
    this.#byBlob.set(blob, parsed);
    return parsed;
  }
}
