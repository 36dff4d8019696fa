import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, request } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export type Fate = "delivered" | "dropped" | "repeated" | "reordered";

/** Stands between GitHub and the servers, whose ports change as they restart. */
export class Relay {
  /** Chooses what becomes of each webhook. */
  fate: () => Fate = () => "delivered";
  readonly counts = { delivered: 0, dropped: 0, repeated: 0, reordered: 0 };
  readonly #target: () => string | undefined;
  #late: (() => Promise<void>)[] = [];
  readonly #server = createServer((incoming, response) => {
    void buffer(incoming)
      .then((body) => this.#relay(() => this.#send(incoming.headers, body)))
      .then(
        () => response.end(),
        () => response.destroy(),
      );
  });

  constructor(target: () => string | undefined) {
    this.#target = target;
  }

  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #relay(send: () => Promise<void>): Promise<void> {
    const fate = this.fate();
    this.counts[fate]++;
    if (fate === "dropped") return;
    if (fate !== "reordered") await send();
    if (fate === "delivered") for (const late of this.#late.splice(0).reverse()) await late();
    else this.#late.push(send);
  }

  /** As on GitHub, what a dead server does not take is lost. */
  async #send(headers: IncomingHttpHeaders, body: Buffer): Promise<void> {
    const url = this.#target();
    if (!url) return;
    await new Promise((resolve) => {
      request(url, { method: "POST", headers }, (response) => response.on("close", resolve).resume())
        .on("error", resolve)
        .end(body);
    });
  }
}
