/** Files that people attach to posts. A post's HTML gives each a signed address, and nothing else serves it. */

import { randomUUID } from "node:crypto";
import type { Hono } from "hono";
import MarkdownIt from "markdown-it";
import type { Json, World } from "../state/model.ts";

const LIFETIME_MS = 5 * 60_000;

const markdown = new MarkdownIt({ html: true });

export class Attachments {
  readonly #world: World;
  readonly #files = new Map<string, Uint8Array>();
  readonly #signatures = new Map<string, { id: string; expiresAt: number }>();

  constructor(world: World) {
    this.#world = world;
  }

  /** Takes an upload, and gives the address that goes into Markdown. */
  add(content: Uint8Array): string {
    const id = randomUUID();
    this.#files.set(id, content);
    return `${this.#world.origin}/user-attachments/assets/${id}`;
  }

  /** Adds `body_html` to a post's JSON, if the request's media type asks for it. */
  withHtml(accept: string, post: Json): Json {
    if (!/\.(?:full|html)\b/.test(accept)) return post;
    const html = markdown.render(typeof post.body === "string" ? post.body : "");
    const attached = /(?<=<img\b[^>]*\ssrc=")[^"]*\/user-attachments\/assets\/([\w-]+)(?=")/g;
    return { ...post, body_html: html.replace(attached, (address, id: string) => this.#sign(id) ?? address) };
  }

  #sign(id: string): string | undefined {
    if (!this.#files.has(id)) return undefined;
    const signature = randomUUID();
    this.#signatures.set(signature, { id, expiresAt: this.#world.now().getTime() + LIFETIME_MS });
    return `${this.#world.origin}/private-user-images/1-${id}.png?jwt=${signature}`;
  }

  serve(app: Pick<Hono, "on">): void {
    app.on("GET", "/private-user-images/:name", ({ req }) => {
      if (req.header("authorization"))
        return new Response("Send no GitHub token to an image.", { status: 400 });
      const { id = "", expiresAt = 0 } = this.#signatures.get(req.query("jwt") ?? "") ?? {};
      const content = expiresAt > this.#world.now().getTime() ? this.#files.get(id) : undefined;
      return content ? new Response(Buffer.from(content)) : new Response("Not Found", { status: 404 });
    });
  }
}
