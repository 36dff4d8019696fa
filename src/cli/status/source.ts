import { existsSync } from "node:fs";
import { json } from "node:stream/consumers";
import { askServer } from "../../app/http/admin-socket.ts";
import type { Board } from "../../dashboard/board.ts";
import { explainStoreError, MISSING_ADVICE } from "../../store/damage.ts";
import { locate, type Location } from "../../store/drivers/location.ts";
import { printable } from "../support/terminal.ts";

export type Source = Pick<Board, "overview" | "find">;

class NoServer extends Error {}

export class NoDataFile extends Error {}

/** Reads from the server if one holds the data file, and otherwise from the store itself. */
export async function readTasks<T>(
  url: string,
  read: (source: Source) => Promise<T>,
  folder = ".",
): Promise<T> {
  const location = locate(url, folder);
  if (location.kind === "postgres") return readStore(location, read);
  return read(server(location.path)).catch((error: unknown) => {
    if (!(error instanceof NoServer)) throw error;
    if (existsSync(location.path)) return readStore(location, read);
    throw new NoDataFile(`There is no data file ${location.path}. ${MISSING_ADVICE}`);
  });
}

function server(dataFile: string): Source {
  async function ask<T>(path: string, query: Record<string, string>): Promise<T> {
    const response = await askServer(dataFile, `${path}?${new URLSearchParams(query).toString()}`).catch(
      (error: Error) => {
        throw new Error(`Cannot read the tasks: ${printable(error.message)}`, { cause: error });
      },
    );
    if (!response) throw new NoServer();
    // The reply needs no parsing: it comes from our own server, on a socket that only its user can open.
    return (await json(response)) as T;
  }
  return {
    overview: ({ skip, take }) => ask("/overview", { skip: String(skip), take: String(take) }),
    find: (number, repository) => ask("/find", { number: String(number), ...(repository && { repository }) }),
  };
}

async function readStore<T>(location: Location, read: (source: Source) => Promise<T>): Promise<T> {
  // These modules load late, since they are not needed when a server answers.
  const [{ Board }, { openToRead }, { Claims }, { HeldPulls }, { Ledger }, { TaskIndex }] = await Promise.all(
    [
      import("../../dashboard/board.ts"),
      import("../../store/drivers/read-only.ts"),
      import("../../store/tables/claims.ts"),
      import("../../store/tables/held-pulls.ts"),
      import("../../store/tables/ledger.ts"),
      import("../../store/tables/task-index.ts"),
    ],
  );
  const db = await openToRead(location);
  try {
    const tables = { claims: new Claims(db), heldPulls: new HeldPulls(db), ledger: new Ledger(db) };
    return await read(new Board({ ...tables, taskIndex: new TaskIndex(db) }));
  } catch (error) {
    throw new Error(explainStoreError(error), { cause: error });
  } finally {
    await db.destroy();
  }
}
