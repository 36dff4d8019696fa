import { z } from "zod";
import { type FileLocation, fullNameOf, type RepositoryName } from "../../core/config/location.ts";
import type { FoundFile } from "../../core/model/snapshot.ts";
import { parseStored } from "../damage.ts";
import type { Database } from "../schema.ts";

const fileSchema: z.ZodType<FoundFile> = z.union([
  z.object({ blob: z.string(), size: z.number() }),
  z.object({ unreadable: z.string() }),
  z.null(),
]);

export interface ConfigBase {
  /** The repository whose config depends on this file. */
  readonly repository: number;
  readonly location: FileLocation;
  readonly file: FoundFile;
}

/**
 * The file, or its absence, at each place that a repository's config may inherit from. With these stored, a
 * decision needs no request for them, and a change there can be traced to the repositories that inherit it.
 */
export class ConfigBases {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Lists the bases of one repository, or of all. */
  async list(repository?: number): Promise<ConfigBase[]> {
    const all = this.#db.selectFrom("config_bases").selectAll();
    const rows = await (repository === undefined ? all : all.where("repository", "=", repository)).execute();
    return rows.map((row) => {
      const [owner = "", repo = ""] = row.source.split("/");
      const location = { owner, repo, path: row.path };
      return {
        repository: row.repository,
        location,
        file: parseStored(fileSchema, row.file, "A stored config base"),
      };
    });
  }

  async add(bases: readonly ConfigBase[]): Promise<void> {
    const rows = bases.map(({ repository, location, file }) => ({
      repository,
      source: fullNameOf(location),
      path: location.path,
      file: JSON.stringify(file),
    }));
    await this.#db
      .insertInto("config_bases")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** Forgets what was found in `source`, and gives the repositories that depended on it. */
  async forget(source: RepositoryName): Promise<number[]> {
    const rows = await this.#db
      .deleteFrom("config_bases")
      .where("source", "=", fullNameOf(source))
      .returning("repository")
      .execute();
    return [...new Set(rows.map(({ repository }) => repository))];
  }
}
