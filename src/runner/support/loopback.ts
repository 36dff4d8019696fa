import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { VENDORS } from "../../ticket/vendors.ts";
import { messageOf } from "./job.ts";

const MAX_REQUEST_BYTES = 32 * 1024 * 1024;

/** An agent sends its token in whichever header would carry its vendor's key. */
const KEY_HEADERS = Object.values(VENDORS).flatMap(({ keys }) => keys.map((key) => key.header));

export interface LoopbackServer {
  readonly url: string;
  readonly port: number;
  /** The token opens this server and nothing else, until the server closes. */
  readonly token: string;
  close(): Promise<void>;
}

type Handler = (request: IncomingMessage, body: Buffer, response: ServerResponse) => Promise<void>;

/** A server for one agent call. It takes only POST, and only with its token. */
export async function serveOnLoopback(handle: Handler): Promise<LoopbackServer> {
  const token = `slicewise-${randomBytes(24).toString("hex")}`;
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const headers = {
      ...request.headers,
      authorization: request.headers.authorization?.replace(/^Bearer /i, ""),
    };
    if (!Object.entries(headers).some(([name, value]) => KEY_HEADERS.includes(name) && value === token)) {
      return refuse(response, 401, "This is not the token that Slicewise gave this call.");
    }
    if (request.method !== "POST") return refuse(response, 405, "Slicewise takes only POST here.");

    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of request as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes <= MAX_REQUEST_BYTES) chunks.push(chunk);
    }
    if (bytes > MAX_REQUEST_BYTES)
      return refuse(response, 413, `The request is over ${MAX_REQUEST_BYTES} bytes.`);
    return handle(request, Buffer.concat(chunks), response);
  };

  const server = createServer((request, response) => {
    serve(request, response).catch((error: unknown) => refuse(response, 502, messageOf(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}`,
    port,
    token,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

/** Sends an error in the shape that the vendors' clients read. */
export function refuse(
  response: ServerResponse,
  status: number,
  message: string,
  mayRetry = status >= 500,
): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  response.writeHead(status, { "content-type": "application/json", "x-should-retry": String(mayRetry) });
  response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
}
