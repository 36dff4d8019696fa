/** The operator's way into a running server, whose lock shuts every other process out of the data file. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, rm } from "node:fs/promises";
import { createServer, get, type IncomingMessage, type ServerResponse } from "node:http";
import { join, relative } from "node:path";
import { text } from "node:stream/consumers";
import type { Board } from "../../dashboard/board.ts";
import { writeBackup } from "../../store/backup/backup.ts";
import type { Ports } from "../support/ports.ts";

/** On macOS; Linux allows four more. A longer path would be cut short without a word. */
const LONGEST_SOCKET_PATH = 103;

/** Answers one request. `scratch` names a private file, which it may make and which is then deleted. */
export type Route = (
  response: ServerResponse,
  request: { query: URLSearchParams; scratch: string },
) => Promise<void>;

interface ControlOptions {
  readonly dataFile: string;
  readonly routes: Readonly<Record<string, Route>>;
  readonly report: (error: unknown, doing: string) => void;
}

/** Call it only with the data file locked: whatever is in its folder is then a dead server's. */
export async function serveControl({
  dataFile,
  routes,
  report,
}: ControlOptions): Promise<() => Promise<void>> {
  const socket = socketOf(dataFile);
  if (!socket) {
    throw new Error("the data file's path is too long for a socket. Start the server in that file's folder.");
  }
  const folder = folderOf(dataFile);
  const answering = new Set<Promise<void>>();

  async function answer({ url = "" }: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = "", search] = url.split("?");
    const route = Object.hasOwn(routes, path) ? routes[path] : undefined;
    if (!route) return void response.writeHead(404).end("it is an older release, which cannot do that.");
    const scratch = join(folder, randomUUID());
    try {
      await route(response, { query: new URLSearchParams(search), scratch }).finally(() =>
        rm(scratch, { force: true }),
      );
    } catch (error) {
      report(error, `answering the operator's ${path}`);
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(error instanceof Error ? error.message : String(error));
    }
  }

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

/** What `slicewise backup` and `slicewise status` may ask of a server that holds the data file. */

/** Gives the function that closes it. The server is of more use without it than not at all. */
export async function openControl(
  dataFile: string,
  board: Board,
  { store, clock, report }: Pick<Ports, "store" | "clock" | "report">,
): Promise<() => Promise<void>> {
  const routes: Record<string, Route> = {
    async "/backup"(response, { scratch }) {
      // From a copy, so that a slow reader holds up no webhook.
      await store.copyTo(scratch);
      await writeBackup(scratch, response);
    },
    async "/overview"(response, { query }) {
      const range = { skip: Number(query.get("skip")), take: Number(query.get("take")) };
      response.end(JSON.stringify(await board.overview(range, clock.now())));
    },
    async "/find"(response, { query }) {
      const found = await board.find(Number(query.get("number")), query.get("repository") ?? undefined);
      response.end(JSON.stringify(found));
    },
  };
  try {
    return await serveControl({ dataFile, report, routes });
  } catch (error) {
    report(
      error,
      "opening the socket for `slicewise backup` and `status`, which will work only once the server has stopped",
    );
    return async () => {};
  }
}
