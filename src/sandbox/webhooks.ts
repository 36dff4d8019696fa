/** Signs and sends webhooks, one at a time. As on GitHub, one that fails is not tried again. */

import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { request } from "node:http";
import { z } from "zod";
import type { Activity } from "./activity.ts";
import type { Json } from "./state/model.ts";
import { toTimestamp } from "./state/world.ts";

interface Delivery {
  readonly guid: string;
  readonly name: string;
  readonly body: string;
  readonly about: z.infer<typeof aboutSchema>;
}

const identified = z.object({ id: z.int() }).optional();
const aboutSchema = z.object({
  action: z.string().optional(),
  installation: identified,
  repository: identified,
});

const TIMEOUT_MS = 10_000;
const UNREACHABLE = { code: 502, status: "failed to connect" };

export class Webhooks {
  readonly secret = randomBytes(24).toString("hex");
  url: string | undefined;
  /** Every delivery attempt, oldest first, in the form that the deliveries API shows. */
  readonly attempts: Json[] = [];
  readonly #now: () => Date;
  readonly #activity: Activity;
  readonly #history: Delivery[] = [];
  #queue = Promise.resolve();
  #inFlight: AbortController | undefined;
  #closed = false;

  constructor(activity: Activity, url: string | undefined, now: () => Date) {
    this.#now = now;
    this.#activity = activity;
    this.url = url;
  }

  deliver(name: string, payload: Json, body = JSON.stringify(payload)): void {
    const delivery = {
      guid: randomUUID(),
      name,
      body,
      about: aboutSchema.parse(payload),
    };
    this.#history.push(delivery);
    this.#enqueue(delivery, false);
  }

  redeliver(guid: string | undefined): void {
    const delivery = this.#history.findLast((sent) => guid === undefined || sent.guid === guid);
    if (!delivery) throw new Error(`There is no webhook delivery ${guid ?? "yet"} to send again.`);
    this.#enqueue(delivery, true);
  }

  close(): void {
    this.#closed = true;
    this.#inFlight?.abort();
  }

  #enqueue(delivery: Delivery, isRedelivery: boolean): void {
    const { url } = this;
    if (url === undefined) return;
    this.#queue = this.#activity.track(
      "delivery",
      this.#queue.then(async () => {
        const startedAt = performance.now();
        const { code, status } = await this.#send(url, delivery);
        const { guid, name, about } = delivery;
        this.attempts.push({
          id: this.attempts.length + 1,
          guid,
          delivered_at: toTimestamp(this.#now()),
          redelivery: isRedelivery,
          duration: Math.round((performance.now() - startedAt) / 10) / 100,
          status,
          status_code: code,
          event: name,
          action: about.action ?? null,
          installation_id: about.installation?.id ?? null,
          repository_id: about.repository?.id ?? null,
        });
      }),
    );
  }

  async #send(url: string, { guid, name, body }: Delivery): Promise<{ code: number; status: string }> {
    if (this.#closed) return UNREACHABLE;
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
      // `node:http` is used because fetch costs several times as much, and a task makes hundreds of
      // deliveries.
      const code = await new Promise<number>((resolve, reject) => {
        request(url, { method: "POST", headers, signal: abort.signal }, (response) => {
          response
            .on("error", reject)
            .on("end", () => resolve(response.statusCode ?? 0))
            .resume();
        })
          .on("error", reject)
          .end(body);
      });
      return { code, status: code < 300 ? "OK" : `Invalid HTTP Response: ${code}` };
    } catch {
      // The delivery is lost, which the receiver has to survive.
      return abort.signal.aborted ? { code: 504, status: "timed out" } : UNREACHABLE;
    } finally {
      clearTimeout(timer);
    }
  }
}
