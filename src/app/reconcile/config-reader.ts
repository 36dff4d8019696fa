import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import {
  type FileLocation,
  fullNameOf,
  idOf,
  isConfigPath,
  usualFilesOf,
} from "../../core/config/location.ts";
import { type Resolution, resolveConfig } from "../../core/config/resolve.ts";
import { configSchema, DEFAULT_CONFIG } from "../../core/config/schema.ts";
import type { FoundFile, Repository } from "../../core/model/snapshot.ts";
import type { Situation } from "../../core/turn/decision.ts";
import type { RepositoryClient, RepositoryRef } from "../../github/github.ts";
import { parseStored } from "../../store/damage.ts";
import type { StoredRepository } from "../../store/tables/repositories.ts";
import type { Ports } from "../support/ports.ts";

const CACHED_CONFIGS = 1000;

type OwnFiles = Repository["configFiles"];
/** The inherited config files, by `idOf` their location. */
type Bases = Map<string, FoundFile>;

/** Reads a repository's config, and keeps the last valid one for when a bad one is pushed. */
export class ConfigReader {
  readonly #store: Ports["store"];
  readonly #resolved = new LRUCache<string, { resolution: Resolution; bases: Bases }>({
    max: CACHED_CONFIGS,
  });

  constructor({ store }: Ports) {
    this.#store = store;
  }

  async read(
    repository: StoredRepository,
    client: RepositoryClient,
    own: OwnFiles,
  ): Promise<Pick<Situation, "config" | "configProblems">> {
    const resolution = await this.#resolve(repository.ref, client, own);
    await this.#keep(repository, resolution);
    if (resolution.ok) return { config: resolution.config, configProblems: [] };
    const stored = parseStored(z.unknown(), repository.validConfig ?? "{}", "A stored config");
    const lastValid = configSchema.safeParse(stored);
    return { config: lastValid.data ?? DEFAULT_CONFIG, configProblems: resolution.problems };
  }

  async #keep(repository: StoredRepository, resolution: Resolution): Promise<void> {
    const { validConfig, configProblems, ref } = repository;
    const now = resolution.ok
      ? {
          validConfig: resolution.files.length > 0 ? JSON.stringify(resolution.config) : null,
          configProblems: null,
        }
      : { validConfig, configProblems: resolution.problems.join("\n") };
    if (isDeepStrictEqual(now, { validConfig, configProblems })) return;
    await this.#store.transaction(async ({ repositories, verdicts, keys }) => {
      await repositories.setConfig(ref.id, now);
      // Every verdict depends on the config, and nothing else would wake a quiet pull request.
      await keys.want(ref.id, await verdicts.tasks(ref.id));
      await keys.want(ref.id, await verdicts.keys(ref.id), "backlog");
    });
  }

  async #resolve(ref: RepositoryRef, client: RepositoryClient, own: OwnFiles): Promise<Resolution> {
    const key = JSON.stringify([ref, own]);
    const last = this.#resolved.get(key);
    if (last?.bases.size === 0) return last.resolution;
    const stored = await this.#store.configBases.list(ref.id);
    const known: Bases = new Map(stored.map(({ location, file }) => [idOf(location), file]));
    if (last && [...last.bases].every(([id, file]) => isDeepStrictEqual(known.get(id), file)))
      return last.resolution;

    const home = { owner: ref.owner, repo: ref.name };
    const bases: Bases = new Map();
    const find = async (location: FileLocation): Promise<FoundFile> => {
      if (fullNameOf(location) === fullNameOf(home) && isConfigPath(location.path)) {
        return own.find(({ path }) => path === location.path) ?? null;
      }
      const id = idOf(location);
      if (!known.has(id)) await this.#lookUp(ref.id, client, location, known);
      const file = known.get(id) ?? null;
      bases.set(id, file);
      return file;
    };
    const resolution = await resolveConfig(home, async (location) => {
      const file = await find(location);
      return file && "blob" in file ? client.configFile(location, file) : file;
    });
    this.#resolved.set(key, { resolution, bases });
    return resolution;
  }

  async #lookUp(
    repository: number,
    client: RepositoryClient,
    wanted: FileLocation,
    known: Bases,
  ): Promise<void> {
    // The config's other file extension would be asked for next, so both are looked up in one request.
    const locations = isConfigPath(wanted.path) ? usualFilesOf(wanted) : [wanted];
    const files = await client.findFiles(locations, "read");
    const bases = locations.map((location, index) => ({ repository, location, file: files[index] ?? null }));
    await this.#store.configBases.add(bases);
    for (const { location, file } of bases) known.set(idOf(location), file);
  }
}
