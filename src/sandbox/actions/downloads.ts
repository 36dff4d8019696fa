/** A second HTTP origin, which serves artifacts, logs and Git LFS content behind links that expire. */

import { randomUUID } from "node:crypto";
import type { World } from "../state/model.ts";

const LIFETIME_SECONDS = 60;

type Handler = (request: Request) => Promise<Response>;

export class Downloads {
  readonly #origin: string;
  readonly #world: World;
  readonly #links = new Map<string, { handle: Handler; expiresAt: number }>();

  constructor(origin: string, world: World) {
    this.#origin = origin;
    this.#world = world;
  }

  offer(content: Buffer, type: string): string {
    return this.link(
      async () => new Response(content, { headers: { "content-type": type } }),
      LIFETIME_SECONDS,
    );
  }

  link(handle: Handler, seconds: number): string {
    const path = `/${randomUUID()}`;
    this.#links.set(path, { handle, expiresAt: this.#world.now().getTime() + seconds * 1000 });
    return this.#origin + path;
  }

  async serve(request: Request): Promise<Response> {
    if (request.headers.has("authorization")) {
      return new Response("Send no GitHub token to a download link.", { status: 400 });
    }
    const link = this.#links.get(new URL(request.url).pathname);
    if (!link || link.expiresAt <= this.#world.now().getTime()) {
      return new Response("This link has expired. Ask the API for another.", { status: 403 });
    }
    return link.handle(request);
  }
}
