/** The socket through which `slicewise backup` and `status` reach a running server, which has locked the data file. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, rm } from "node:fs/promises";
import { createServer, get, type IncomingMessage } from "node:http";
import { join, relative } from "node:path";
import { text } from "node:stream/consumers";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import type { Board } from "../../dashboard/board.ts";
import { writeBackup } from "../../store/backup/backup.ts";
import { explainStoreError } from "../../store/damage.ts";
import type { Ports } from "../support/ports.ts";
import { listenerFor } from "./adapters.ts";

/** This is the limit on macOS, and Linux allows four bytes more. A longer path would be cut short silently. */
const LONGEST_SOCKET_PATH = 103;

type AdminPorts = Pick<Ports, "store" | "clock" | "report">;
type AdminRoutes = Hono<{ Bindings: HttpBindings }>;

/** Gives the function that closes the socket. A failure to open it is only reported: the server can run without. */
export async function openAdminSocket(
  dataFile: string,
  board: Board,
  ports: AdminPorts,
): Promise<() => Promise<void>> {
  try {
    return await listen(dataFile, createRoutes(folderOf(dataFile), board, ports));
  } catch (error) {
    ports.report(
      error,
      "opening the socket for `slicewise backup` and `status`, which will work only once the server has stopped",
    );
    return async () => {};
  }
}

function createRoutes(
  privateFolder: string,
  board: Board,
  { store, clock, report }: AdminPorts,
): AdminRoutes {
  const app: AdminRoutes = new Hono();
  app.get("/backup", async ({ env }) => {
    // The backup is read from a copy, so that a slow reader holds up no webhook.
    const copy = join(privateFolder, randomUUID());
    try {
      await store.copyTo(copy);
      await writeBackup(copy, env.outgoing);
    } finally {
      await rm(copy, { force: true });
    }
    return RESPONSE_ALREADY_SENT;
  });
  app.get("/overview", async (context) => {
    const { skip = 0, take = 0 } = context.req.query();
    return context.json(await board.overview({ skip: Number(skip), take: Number(take) }, clock.now()));
  });
  app.get("/find", async (context) => {
    const { number = 0, repository } = context.req.query();
    return context.json(await board.find(Number(number), repository));
  });
  app.notFound((context) => context.text("it is an older release, which cannot do that.", 404));
  app.onError((error, context) => {
    report(error, `answering the operator's ${context.req.path}`);
    if (!context.env.outgoing.headersSent) return context.text(explainStoreError(error), 500);
    context.env.outgoing.destroy();
    return RESPONSE_ALREADY_SENT;
  });
  return app;
}

/** The caller must hold the data file's lock, which shows that whatever is in the folder is a dead server's. */
async function listen(dataFile: string, routes: AdminRoutes): Promise<() => Promise<void>> {
  const socket = socketOf(dataFile);
  if (!socket) {
    throw new Error("the data file's path is too long for a socket. Start the server in that file's folder.");
  }
  const folder = folderOf(dataFile);
  const answer = listenerFor(routes);
  const answering = new Set<Promise<void>>();
  const server = createServer((request, response) => {
    const answered: Promise<void> = answer(request, response).finally(() => answering.delete(answered));
    answering.add(answered);
  });
  await rm(folder, { recursive: true, force: true });
  // The folder keeps others out from the first moment, whatever the umask.
  await mkdir(folder, { mode: 0o700 });
  await once(server.listen(socket), "listening");
  await chmod(socket, 0o600);

  return async () => {
    server.close();
    server.closeAllConnections();
    await Promise.all(answering);
    await rm(folder, { recursive: true, force: true });
  };
}

/** The body of the server's answer, or null if no server is listening. */
export async function askServer(dataFile: string, path: string): Promise<IncomingMessage | null> {
  const socketPath = socketOf(dataFile);
  if (!socketPath) return null;
  let response: IncomingMessage;
  try {
    [response] = (await once(get({ socketPath, path, agent: false }), "response")) as [IncomingMessage];
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ECONNREFUSED") return null;
    const fix = code === "EACCES" ? "Run this as the user that runs it." : "Its log may say why.";
    throw new Error(`the server did not answer (${message}). ${fix}`, { cause: error });
  }
  if (response.statusCode !== 200) throw new Error(`the server failed: ${await text(response)}`);
  return response;
}

function folderOf(dataFile: string): string {
  return `${dataFile}.control`;
}

function socketOf(dataFile: string): string | undefined {
  const path = join(folderOf(dataFile), "socket");
  return [path, `./${relative(".", path)}`].find((name) => Buffer.byteLength(name) <= LONGEST_SOCKET_PATH);
}
