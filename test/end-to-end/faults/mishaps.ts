import type { Fault, Interceptor } from "../../../src/sandbox/exchange.ts";
import { kindOfWrite } from "./kills.ts";
import { SELF } from "./maintainer.ts";
import type { Fate } from "./relay.ts";

const SEED = Number(process.env.SEED ?? 1);

const headers = { "retry-after": "1" };
const FAULTS: Omit<Fault, "when">[] = [
  { status: 403, headers, body: { message: "You have exceeded a secondary rate limit" } },
  { status: 429, headers, body: { message: "Too many requests" } },
  { status: 502 },
];

/** Numbers from 0 to 1, the same for a seed and a stream. */
function seeded(stream: number): () => number {
  let state = SEED * 7919 + stream * 104_729;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Says yes once in each stretch of this many calls, so that a sample covers the whole task. */
export function oneInEvery(stretch: number): () => boolean {
  const random = seeded(0);
  let calls = 0;
  let chosen = 0;
  return () => {
    const place = calls++ % stretch;
    if (place === 0) chosen = Math.floor(random() * stretch);
    return place === chosen;
  };
}

/** Drops, repeats or reorders 3 in 10. */
export function webhookFates(): () => Fate {
  const random = seeded(1);
  return () => (["dropped", "repeated", "reordered"] as const)[Math.floor(random() * 10)] ?? "delivered";
}

/** Answers 1 in 10 of the App's calls with 403, 429 or 502, half of them after they took effect. */
export function failingCalls() {
  const random = seeded(2);
  const lostReplies: string[] = [];
  const intercept: Interceptor = (request) => {
    if (![SELF, "app"].includes(request.who)) return undefined;
    const fault = FAULTS[Math.floor(random() * 10 * FAULTS.length)];
    if (!fault) return undefined;
    const when = random() < 0.5 ? "before" : "after";
    const kind = kindOfWrite(request);
    if (kind && when === "after") lostReplies.push(kind);
    return { ...fault, when };
  };
  return { intercept, lostReplies };
}
