import type { Interceptor } from "../../../src/sandbox/exchange.ts";
import { SELF } from "./maintainer.ts";
import type { Play } from "./play.ts";

type Request = Parameters<Interceptor>[0];

/** Checks, labels and edits are derived from a new snapshot after a restart, so none is ever sent again. */
const PROJECTION = /check-runs|labels|issues\/comments/;

/** Such as `POST /pulls` or `mutation React`. Undefined for anything but a write by the App. */
export function kindOfWrite({ who, method, route = "", requestBody }: Request): string | undefined {
  if (who !== SELF || method === "GET") return undefined;
  if (route !== "/graphql") return `${method} ${route.replace("/repos/{owner}/{repo}", "")}`;
  return /^\s*(mutation \w+)/.exec((requestBody as { query: string }).query)?.[1];
}

/**
 * Kills the server at each write that `chooses` picks, and starts another. The write has been received, and is
 * carried out once the server is dead: it takes effect, and neither its reply nor its webhooks are seen.
 * The very same write, sent again, is let through, or the task could never get past it.
 */
export function killingAtWrites({ servers }: Play, chooses: (kind: string) => boolean) {
  const kills: string[] = [];
  const killed = new Set<string>();
  const intercept: Interceptor = async (request) => {
    const kind = kindOfWrite(request);
    const identity = JSON.stringify([request.method, request.path, request.requestBody]);
    if (!kind || killed.has(identity) || !chooses(kind)) return undefined;
    kills.push(kind);
    if (!PROJECTION.test(kind)) killed.add(identity);
    const ended = await servers.stop("SIGKILL");
    if (ended.length > 0) servers.start();
    return undefined;
  };
  return { intercept, kills };
}

/** How many there are of each kind. */
export function tally(kinds: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const kind of kinds) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return counts;
}
