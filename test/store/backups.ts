import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect } from "vitest";
import { restoreBackup, writeBackup } from "../../src/store/backup/backup.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { tableNames } from "../../src/store/migrations.ts";
import { openStore } from "../../src/store/store.ts";
import { temporaryFile, temporaryFolder } from "./fixtures.ts";

/** Puts rows in every table that the schema has, whichever those are. */
export async function filledFile(rows = 3) {
  const file = temporaryFile();
  const db = await openDatabase(file);
  await db.transaction().execute(async (tx) => {
    for (const { name, columns } of await tx.introspection.getTables()) {
      for (let row = 1; row <= rows; row++) {
        const values: Record<string, unknown> = {
          bigint: 2 ** 53 - row,
          integer: row,
          "double precision": row / 7,
        };
        const cells = columns.map(({ dataType, isNullable }, index) =>
          isNullable && index > 0 && row === 1
            ? null
            : (values[dataType.toLowerCase()] ?? `🍰 '\\\u2028\n${row}`),
        );
        await sql`insert into ${sql.id(name)} values (${sql.join(cells)})`.execute(tx);
      }
    }
  });
  await db.destroy();
  return file;
}

export async function contents(url: string) {
  const db = await openDatabase(url);
  const tables: Record<string, string[]> = {};
  for (const name of await tableNames(db)) {
    const { rows } = await sql`select * from ${sql.id(name)}`.execute(db);
    tables[name] = rows.map((row) => JSON.stringify(row)).sort();
  }
  await db.destroy();
  return tables;
}

export async function backUp(url: string) {
  const path = join(temporaryFolder(), "backup.gz");
  await writeBackup(url, createWriteStream(path));
  return path;
}

export async function expectNoRestoreOver(url: string) {
  const store = await openStore(url);
  await store.keys.want(1, [1]);
  await store.close();
  const before = await contents(url);
  await expect(restoreBackup(url, await backUp(await filledFile()))).rejects.toThrow(
    /not empty .*keys.*new file/,
  );
  expect(await contents(url)).toEqual(before);
}
