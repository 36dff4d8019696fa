import { SECOND } from "../../core/model/time.ts";
import { isSameSecret } from "../../dashboard/secret.ts";
import { Metrics } from "../support/metrics.ts";
import type { Ports } from "../support/ports.ts";
import { within } from "../support/time.ts";
import type { Reply } from "./reply.ts";

const STORE_DEADLINE = 3 * SECOND;
const REUSE_ANSWER_FOR = SECOND;

export type Page = (headers: Readonly<Record<string, string>>) => Promise<Reply>;

interface MonitoringOptions extends Pick<Ports, "store" | "clock" | "report"> {
  /** If this token is set, `/metrics` asks for it. */
  readonly metricsToken: string | undefined;
  /** Whether this process has met damage in the store. Most of a damaged store may still take writes. */
  readonly isDamaged: () => boolean;
}

/** Makes the metrics, and the pages that probes and Prometheus ask for. */
export function createMonitoring({ store, clock, report, metricsToken, isDamaged }: MonitoringOptions): {
  metrics: Metrics;
  pages: Record<string, Page>;
} {
  /** Reuses an answer for a second, so that public requests cannot flood the store. A failure gives null. */
  function shared<T>(doing: string, ask: () => Promise<T>): () => Promise<T | null> {
    let answer: Promise<T | null>;
    let expiresAt = 0;
    return () => {
      if (performance.now() < expiresAt) return answer;
      expiresAt = Number.POSITIVE_INFINITY;
      answer = within(STORE_DEADLINE, ask())
        .catch((error: unknown) => {
          report(error, doing);
          return null;
        })
        .finally(() => {
          expiresAt = performance.now() + REUSE_ANSWER_FOR;
        });
      return answer;
    };
  }

  const probe = shared("testing the store", () => store.transaction(({ inbox }) => inbox.probe()));
  const metrics = new Metrics(shared("counting the keys that are due", () => store.keys.due(clock.now())));
  const pages: Record<string, Page> = {
    "/healthz": async () => [200, "ok"],
    "/readyz": async () => {
      const takesWrites = (await probe()) !== null;
      if (isDamaged()) return [503, "The store is damaged. The server's log says what to do."];
      return takesWrites ? [200, "ok"] : [503, "The store takes no writes. The server's log says why."];
    },
    "/metrics": async ({ authorization = "" }) =>
      metricsToken === undefined || isSameSecret(authorization, `Bearer ${metricsToken}`)
        ? [200, await metrics.registry.metrics(), { "content-type": metrics.registry.contentType }]
        : [401, "Send SLICEWISE_METRICS_TOKEN as a bearer token.", { "www-authenticate": "Bearer" }],
  };
  return { metrics, pages };
}
