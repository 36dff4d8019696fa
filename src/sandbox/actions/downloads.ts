/** The second origin, from which artifacts and logs are fetched by a link that soon expires. */

import { randomUUID } from "node:crypto";
import type { World } from "../state/model.ts";

const LIFETIME_MS = 60_000;

export class Downloads {
  readonly #origin: string;
  readonly #world: World;
  readonly #links = new Map<string, { content: Buffer; type: string; expiresAt: number }>();

  constructor(origin: string, world: World) {
    this.#origin = origin;
    this.#world = world;
  }

  offer(content: Buffer, type: string): string {
    const path = `/${randomUUID()}`;
    this.#links.set(path, { content, type, expiresAt: this.#world.now().getTime() + LIFETIME_MS });
    return this.#origin + path;
  }

  serve(request: Request): Response {
    if (request.headers.has("authorization")) {
      return new Response("Send no GitHub token to a download link.", { status: 400 });
    }
    const link = this.#links.get(new URL(request.url).pathname);
    if (!link || link.expiresAt <= this.#world.now().getTime()) {
      return new Response("This link has expired. Ask the API for another.", { status: 403 });
    }
    return new Response(link.content, { headers: { "content-type": link.type } });
  }
}
