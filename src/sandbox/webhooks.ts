/** Signs and sends webhooks, one at a time. As on GitHub, one that fails is not tried again. */

import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { request } from "node:http";
import type { Activity } from "./activity.ts";
import type { Json } from "./state/model.ts";

interface Delivery {
  readonly guid: string;
  readonly name: string;
  readonly body: string;
}

const TIMEOUT_MS = 10_000;

export class Webhooks {
  readonly secret = randomBytes(24).toString("hex");
  url: string | undefined;
  readonly #activity: Activity;
  readonly #history: Delivery[] = [];
  #line = Promise.resolve();
  #inFlight: AbortController | undefined;
  #closed = false;

  constructor(activity: Activity, url: string | undefined) {
    this.#activity = activity;
    this.url = url;
  }

  deliver(name: string, payload: Json): void {
    const delivery = { guid: randomUUID(), name, body: JSON.stringify(payload) };
    this.#history.push(delivery);
    this.#enqueue(delivery);
  }

  redeliver(guid: string | undefined): void {
    const delivery = this.#history.findLast((sent) => guid === undefined || sent.guid === guid);
    if (!delivery) throw new Error(`There is no webhook delivery ${guid ?? "yet"} to send again.`);
    this.#enqueue(delivery);
  }

  close(): void {
    this.#closed = true;
    this.#inFlight?.abort();
  }

  #enqueue(delivery: Delivery): void {
    const { url } = this;
    if (url === undefined) return;
    this.#line = this.#activity.track(
      "delivery",
      this.#line.then(() => this.#send(url, delivery)),
    );
  }

  async #send(url: string, { guid, name, body }: Delivery): Promise<void> {
    if (this.#closed) return;
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
    this.#inFlight = abort;
    const headers = {
      "content-type": "application/json",
      "user-agent": "GitHub-Hookshot/stand-in",
      "x-github-event": name,
      "x-github-delivery": guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    };
    try {
      // Not fetch, which costs several times as much, for hundreds of deliveries a task.
      await new Promise((resolve, reject) => {
        request(url, { method: "POST", headers, signal: abort.signal }, (response) => {
          response.on("error", reject).on("end", resolve).resume();
        })
          .on("error", reject)
          .end(body);
      });
    } catch {
      // The delivery is lost, which the receiver has to survive.
    } finally {
      clearTimeout(timer);
    }
  }
}
