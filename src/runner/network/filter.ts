/** The HTTP proxy that a restricted program talks to. It speaks the protocol, and leaves decisions to a `Router`. */

import {
  Agent,
  type ClientRequestArgs,
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from "node:http";
import type { Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import type { Destination } from "../../ticket/network.ts";
import { messageOf } from "../support/job.ts";
import { splice } from "./wire.ts";

/** A destination that is not allowed. The message is for whoever reads the reply. */
export class Refused extends Error {}

export interface Route {
  /** Set if a plain request goes to another proxy: it then keeps its whole URL, and gains these headers. */
  readonly proxyHeaders?: Readonly<Record<string, string>>;
  open(): Promise<Socket>;
}

/** It throws `Refused`, and so may the route's `open`. */
export type Router = (destination: Destination, kind: "tunnel" | "plain") => Route;

/** These concern one hop. Those that frame the body stay, or a body could pass for a second request. */
const HOP_HEADERS = /^(connection|keep-alive|proxy-.*|te|upgrade|expect)$/;

const HOW_TO_ASK =
  "Slicewise's proxy takes CONNECT host:port, or a request for an http:// URL other than TRACE.";

/** Returns a function that serves one connection to the proxy. */
export function createFilter(router: Router): (client: Socket) => void {
  const pool = new Pool({ keepAlive: true });
  const server = createServer({ keepAliveTimeout: 0 }, (asked, reply) => forward(router, pool, asked, reply));
  server.on("connect", (asked, client, head) => void connect(router, asked, client, head));
  return (client) => server.emit("connection", client);
}

async function connect(router: Router, asked: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
  const answer = (status: number, reason: string, text: string): void =>
    void client
      .resume()
      .end(`HTTP/1.1 ${status} ${reason}\r\nconnection: close\r\ncontent-type: text/plain\r\n\r\n${text}\n`);

  const url = /^[^/@?#\\]+:\d+$/.test(asked.url ?? "") ? URL.parse(`http://${asked.url}`) : null;
  if (!url) return answer(400, "Bad Request", HOW_TO_ASK);
  try {
    const upstream = await router(destinationOf(url), "tunnel").open();
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    if (head.length > 0) upstream.write(head);
    splice(client, upstream);
  } catch (error) {
    answer(...failureOf(url, error));
  }
}

function forward(router: Router, pool: Pool, asked: IncomingMessage, reply: ServerResponse): void {
  const answer = (status: number, reason: string, text: string): void => {
    if (reply.headersSent) reply.destroy();
    else
      reply.writeHead(status, reason, { connection: "close", "content-type": "text/plain" }).end(`${text}\n`);
  };

  const url = URL.parse(asked.url ?? "");
  // In answer to TRACE, the job's own proxy would echo the header that holds its password.
  if (url?.protocol !== "http:" || asked.method === "TRACE") return answer(400, "Bad Request", HOW_TO_ASK);
  try {
    const destination = destinationOf(url);
    const route = router(destination, "plain");
    const options: Routed = {
      ...destination,
      route,
      agent: pool,
      method: asked.method,
      path: `${route.proxyHeaders ? url.origin : ""}${url.pathname}${url.search}`,
      // One server may hold many sites, so the client cannot name another than the one that was checked.
      headers: { ...endToEnd(asked.headers), host: url.host, ...route.proxyHeaders },
    };
    const sent = request(options, (response) => {
      try {
        const { "transfer-encoding": _framing, ...headers } = endToEnd(response.headers);
        pipeline(response, reply.writeHead(response.statusCode ?? 502, headers), () => {});
      } catch (error) {
        sent.destroy(new Error("its reply is not valid HTTP", { cause: error }));
      }
    });
    sent.on("error", (error) => answer(...failureOf(url, error)));
    reply.on("close", () => sent.destroy());
    asked.pipe(sent);
  } catch (error) {
    answer(...failureOf(url, error));
  }
}

type Routed = ClientRequestArgs & { readonly route?: Route };

/** Keeps plain connections for the next request to the same host and port, and opens new ones by their route. */
class Pool extends Agent {
  override createConnection(
    { route }: Routed,
    done?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    // Node reads no socket from a failure, though its types ask for one.
    route?.open().then((socket) => done?.(null, socket), done as (error: unknown) => void);
  }
}

function destinationOf({ hostname, port }: URL): Destination {
  return { host: hostname.replace(/\.$/, ""), port: Number(port || 80) };
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name)));
}

/** Most clients show only the status line of a failed tunnel, so that says who refused it. */
function failureOf({ hostname }: URL, error: unknown): [status: number, reason: string, text: string] {
  return error instanceof Refused
    ? [403, "Refused by Slicewise's network restriction", error.message]
    : [502, "Bad Gateway", `Slicewise's proxy could not reach ${hostname}: ${messageOf(error)}`];
}
