/**
 * How connections cross the edge of a sandbox that has only loopback. Before the program starts, a short script
 * in there listens on its ports, hands the listening sockets to the Action, and exits. A socket stays in the
 * network where it was made, so the Action then accepts the program's connections itself.
 *
 * No file leads out, so no sandbox can use another's way. No process is left for the program to kill, and no byte
 * is copied twice. Sockets only ever travel outwards: one of the runner's could be connected anew to any address.
 */

import type { ChildProcess } from "node:child_process";
import { createServer, Server, Socket } from "node:net";
import { z } from "zod";
import { splice } from "./wire.ts";

/** These scripts are text, so that Node starts without reading the whole Action. */
const LISTEN = `
const handOver = (port, host) => new Promise((resolve, reject) => {
  const server = require("net").createServer().on("error", reject);
  server.listen(port, host, () => process.send({ port }, server, resolve));
});
process.on("message", () => process.exit());
(async () => {
  for (const port of JSON.parse(process.argv[1])) {
    await handOver(port, "127.0.0.1");
    await handOver(port, "::1").catch(() => {});
  }
  process.send("listening");
})().catch((error) => {
  console.error("Slicewise could not open a port in the sandbox: " + error.message);
  process.exit(1);
});`;

/** This one stays beside a service, and connects to it for the Action. Paused, it reads none of the greeting. */
const DIAL = `
const dialAt = (host) => new Promise((resolve) => {
  const socket = new (require("net").Socket)().pause().on("error", () => resolve());
  socket.connect(Number(process.argv[1]), host, () => resolve(socket));
});
const dial = async () => (await dialAt("127.0.0.1")) ?? dialAt("::1");
process.on("message", async (id) => process.send({ id }, await dial()));
(async function wait() {
  const socket = await dial();
  if (!socket) return setTimeout(wait, 50);
  socket.destroy();
  process.send("serving");
})();`;

/** The program gets neither the channel, which is descriptor 3, nor the variables that name it. */
const START = `
node=$1 listen=$2 ports=$3 dial=$4 served=$5; shift 5
relay() { /usr/bin/env -i NODE_CHANNEL_FD=3 "$node" --input-type=commonjs -e "$@" </dev/null; }
relay "$listen" "$ports" || exit
[[ -z $served ]] || (relay "$dial" "$served" &>/dev/null &)
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE
exec "$@" 3>&-`;

const messageSchema = z.union([
  z.enum(["listening", "serving"]),
  z.object({ port: z.int() }),
  z.object({ id: z.int() }),
]);

export interface Crossings {
  /** For each port of the sandbox's loopback, what takes the connections to it. */
  readonly outward: ReadonlyMap<number, (client: Socket) => void>;
  /** The port on which the program serves. The same port of the runner leads to it, once it answers. */
  readonly served: number | undefined;
  /** Gets every connection that crosses. */
  onSocket(socket: Socket): void;
  /** The program waits until this has returned. */
  onListening(): void;
  readonly onError: (error: Error) => void;
}

/** The words that start a program behind the relay. `-p` keeps bash from reading a file that a variable names. */
export function relayPrefix(
  bash: string,
  { outward, served }: Pick<Crossings, "outward" | "served">,
): string[] {
  const [ports, dial] = [JSON.stringify([...outward.keys()]), served ? DIAL : ""];
  return [bash, "-p", "-c", START, "slicewise", process.execPath, LISTEN, ports, dial, String(served ?? "")];
}

/** The Action's side of the relay. Returns a function that stops all listening. */
export function attendRelay(child: ChildProcess, crossings: Crossings): () => void {
  const servers: Server[] = [];
  const waiting = new Map<number, Socket>();
  let lastId = 0;
  const tell = (message: string | number): void => void child.send(message, () => {});
  const accept = (server: Server, take: (client: Socket) => void): void => {
    servers.push(server.on("error", crossings.onError));
    server.on("connection", (client) => {
      client.allowHalfOpen = true;
      crossings.onSocket(client);
      take(client);
    });
  };
  const askInside = (client: Socket): void => {
    waiting.set(++lastId, client);
    tell(lastId);
  };

  child.on("message", (sent, handle) => {
    if (handle instanceof Socket) crossings.onSocket(handle);
    const message = messageSchema.safeParse(sent).data;
    if (message === "listening") {
      crossings.onListening();
      tell("start");
    } else if (message === "serving") {
      if (crossings.served) accept(createServer().listen(crossings.served, "127.0.0.1"), askInside);
    } else if (message && "id" in message) {
      const client = waiting.get(message.id);
      waiting.delete(message.id);
      if (client && handle instanceof Socket) splice(client, handle);
      else client?.destroy();
    } else if (handle instanceof Server) {
      const take = message && crossings.outward.get(message.port);
      accept(handle, take ?? ((client) => client.destroy()));
    }
  });
  return () => {
    for (const server of servers) server.close();
  };
}
