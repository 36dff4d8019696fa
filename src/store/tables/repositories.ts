import { MINUTE } from "../../core/model/time.ts";
import type { Database } from "../schema.ts";

interface RepositoryRef {
  readonly id: number;
  readonly owner: string;
  readonly name: string;
  readonly installationId: number;
}

export interface StoredRepository {
  readonly ref: RepositoryRef;
  readonly firstSeenAt: number;
  /**
   * When a release that answers mentions and unclear e-mails took over from one that did not. It is 0 for a
   * repository seen since.
   */
  readonly answersSince: number;
  /**
   * When the newest change that a sweep listed was made, by GitHub's clock. Null makes the next sweep start
   * afresh.
   */
  readonly sweptAt: number | null;
  /** The last valid config as JSON, or null if the repository had no config file. */
  readonly validConfig: string | null;
  /** What was wrong with the config when it was last read, one problem a line. */
  readonly configProblems: string | null;
}

export class Repositories {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Notes a new repository, or follows a known one's rename or transfer. */
  async see({ id, owner, name, installationId }: RepositoryRef, now: number): Promise<void> {
    const address = { owner, name, installation: installationId };
    await this.#db
      .insertInto("repositories")
      .values({ id, ...address, first_seen_at: now })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(address))
      .execute();
  }

  async get(id: number): Promise<StoredRepository> {
    const row = await this.#db
      .selectFrom("repositories")
      .selectAll()
      .where("id", "=", id)
      .executeTakeFirstOrThrow();
    return {
      ref: { id, owner: row.owner, name: row.name, installationId: row.installation },
      firstSeenAt: row.first_seen_at,
      answersSince: row.answers_since ?? Infinity,
      sweptAt: row.swept_at,
      validConfig: row.valid_config,
      configProblems: row.config_problems,
    };
  }

  /** Dates the upgrade, for the repositories that an earlier release knew. */
  async beginAnswering(now: number): Promise<void> {
    await this.#db
      .updateTable("repositories")
      .set({ answers_since: now })
      .where("answers_since", "is", null)
      .execute();
  }

  async ofInstallation(installationId: number): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("repositories")
      .select("id")
      .where("installation", "=", installationId)
      .execute();
    return rows.map((row) => row.id);
  }

  async setSweptAt(id: number, sweptAt: number | null): Promise<void> {
    await this.#db.updateTable("repositories").set({ swept_at: sweptAt }).where("id", "=", id).execute();
  }

  async setConfig(
    id: number,
    config: Pick<StoredRepository, "validConfig" | "configProblems">,
  ): Promise<void> {
    await this.#db
      .updateTable("repositories")
      .set({ valid_config: config.validConfig, config_problems: config.configProblems })
      .where("id", "=", id)
      .execute();
  }
}

/** The delivery that first names a repository is about something a little older than itself. */
const MARGIN = 5 * MINUTE;

/** The time from which commands count. Older ones were written before the App was installed. */
export function listeningSince({ firstSeenAt }: StoredRepository): number {
  return firstSeenAt - MARGIN;
}
