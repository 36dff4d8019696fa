import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { messageOf } from "../support/message-of.ts";

const ABOUT = `
The store is the one that DATABASE_URL names, in the environment or in .env (./slicewise.db).
A backup works whether or not the server is running. It restores into a file or into PostgreSQL.`;

export function addBackupCommand(program: Command): void {
  program
    .command("backup")
    .description("write a consistent copy of the store, or restore one")
    .argument("<file>", "the backup, such as slicewise-backup.gz")
    .option("--restore", "read the file into an empty store")
    .option("--json", "print { file, rows } as JSON")
    .addHelpText("after", ABOUT)
    .action(run);
}

async function run(file: string, { restore, json }: { restore?: boolean; json?: boolean }): Promise<void> {
  const { readDatabaseUrl } = await import("../support/variables.ts");
  const { restoreBackup } = await import("../../store/backup/backup.ts");
  const url = readDatabaseUrl(process.env, process.cwd());
  let damage: string | undefined;
  const copy = restore ? restoreBackup : backUp;
  const rows = await copy(url, file, (problem) => (damage ??= problem)).catch((error: unknown) => {
    throw new Error(`Cannot ${restore ? "restore" : "back up to"} ${file}: ${messageOf(error)}`, {
      cause: error,
    });
  });
  const done = restore ? `Restored ${rows} rows from ${file}.` : `Wrote ${rows} rows to ${file}.`;
  process.stdout.write(`${json ? JSON.stringify({ file, rows }) : done}\n`);
  if (damage === undefined) return;
  throw new Error(
    `The store was already damaged when ${file} was made: ${damage} Restore an earlier backup into a new store.`,
  );
}

/** The backup gets its name only once it is on the disk and has been read back whole. */
async function backUp(url: string, file: string, onDamage: (problem: string) => void): Promise<number> {
  const { checkBackup } = await import("../../store/backup/backup.ts");
  if (existsSync(file)) throw new Error("it exists already. Choose another name, or delete it first.");
  const draft = `${file}.${randomUUID()}.part`;
  const handle = await open(draft, "wx", 0o600).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`it cannot be created (${code}). Check that its folder exists and is writable.`);
  });
  try {
    await copyStore(url, handle.createWriteStream({ flush: true }));
    const rows = await checkBackup(draft, onDamage);
    await rename(draft, file);
    return rows;
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}

async function copyStore(url: string, output: Writable): Promise<void> {
  const { askServer } = await import("../../app/http/admin-socket.ts");
  const { writeBackup } = await import("../../store/backup/backup.ts");
  const { MISSING_ADVICE } = await import("../../store/damage.ts");
  const { locate } = await import("../../store/drivers/location.ts");
  const location = locate(url);
  if (location.kind === "file") {
    // The server is asked first, since it can still save a data file that was deleted under it.
    const fromServer = await askServer(location.path, "/backup");
    if (fromServer) return pipeline(fromServer, output);
    if (!existsSync(location.path))
      throw new Error(`there is no data file ${location.path}. ${MISSING_ADVICE}`);
  }
  return writeBackup(url, output);
}
