import type { Probot } from "probot";
import { z } from "zod";
import type { Ports } from "../support/ports.ts";
import { within } from "../support/time.ts";
import { type Delivery, ROUTED_EVENTS } from "./routing.ts";

/** GitHub hangs up after 10 s, and a store that does not answer should be in the log before then. */
const STORE_DEADLINE_MS = 9000;

export const SHUTTING_DOWN = "The server is shutting down.";

/** Probot's middleware replies with an error's status and message, so this one never quotes its cause. */
export class DeliveryNotStored extends Error {
  override readonly name = "DeliveryNotStored";
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

interface HandlerOptions {
  /** Resolves once the delivery is stored. */
  readonly receive: (delivery: Delivery) => Promise<void>;
  readonly report: Ports["report"];
  readonly isClosing: () => boolean;
  /** Hears how each delivery ended, as an HTTP status. */
  readonly onHandled?: (status: number, seconds: number) => void;
}

/** Registers Slicewise's handlers, which only store a delivery. The work that it calls for comes after the ack. */
export function handleEvents(app: Probot, { receive, report, isClosing, onHandled }: HandlerOptions): void {
  async function store(delivery: Delivery): Promise<DeliveryNotStored | null> {
    if (isClosing()) return new DeliveryNotStored(503, SHUTTING_DOWN);
    try {
      await within(STORE_DEADLINE_MS, receive(delivery));
      return null;
    } catch (error) {
      report(error, `storing the ${delivery.event} delivery ${delivery.id}`);
      return error instanceof z.ZodError
        ? new DeliveryNotStored(400, `Unexpected payload:\n${z.prettifyError(error)}`)
        : new DeliveryNotStored(500, "The delivery was not stored. The server's log says why.");
    }
  }

  // One name stands in for the type of all: TypeScript cannot represent the union of their contexts.
  app.on(ROUTED_EVENTS as "push"[], async ({ id, name, payload }) => {
    const startedAt = performance.now();
    const failure = await store({ id, event: name, payload });
    onHandled?.(failure?.status ?? 200, (performance.now() - startedAt) / 1000);
    if (failure) throw failure;
  });
}
