/** Reads out of a request what decides its price. An agent's shell can write any request, so doubt costs more. */

import { z } from "zod";
import { parseJson } from "../support/text.ts";

export interface Order {
  /** The model, or null if the request does not plainly name one. */
  readonly model: string | null;
  /** The multiple of the model's rate that a faster service costs. */
  readonly premium: number;
}

/** Each is the most that its vendor is known to charge. */
const PRIORITY = 2.5;
const FAST_MODE = 6;
const USUAL_TIERS = new Set(["auto", "default", "standard_only", "flex"]);

/** Vertex AI and Gemini take the model from the path. */
const IN_PATH = /\/models\/([^/:]+):/;
const PRICED_FIELDS = ["model", "service_tier", "speed"];
/** With these, a gateway may choose another model than `model`. */
const ROUTING_FIELDS = new Set(["models", "fallbacks"]);

const orderSchema = z.object({
  model: z.string().optional(),
  service_tier: z.string().nullish(),
  speed: z.string().nullish(),
});

export function orderIn(path: string, body: Buffer): Order {
  const text = body.toString();
  const fields = orderSchema.safeParse(parseJson(text)).data;
  if (!fields || isAmbiguous(topLevelNames(text))) return { model: null, premium: 1 };
  const isPriority = !USUAL_TIERS.has(fields.service_tier ?? "auto");
  return {
    model: IN_PATH.exec(path)?.[1] ?? fields.model ?? null,
    premium: fields.speed === "fast" ? FAST_MODE : isPriority ? PRIORITY : 1,
  };
}

/** A provider may read the first of two like fields, or ignore their case, where JavaScript reads the last. */
function isAmbiguous(names: readonly string[]): boolean {
  return names.some((name, index) => {
    const plain = name.toUpperCase().toLowerCase();
    if (!PRICED_FIELDS.includes(plain)) return ROUTING_FIELDS.has(plain);
    return name !== plain || names.indexOf(name) < index;
  });
}

/** The names of a valid JSON object's own fields, with their repeats. */
function topLevelNames(json: string): string[] {
  const names: string[] = [];
  let depth = 0;
  let start = -1;
  let last = "";
  for (const { 0: mark, index } of json.matchAll(/\\.|["{}:]/g)) {
    if (mark === '"') {
      if (start >= 0) last = json.slice(start, index + 1);
      start = start < 0 ? index : -1;
    } else if (start >= 0) continue;
    else if (mark === "{") depth++;
    else if (mark === "}") depth--;
    else if (depth === 1) names.push(JSON.parse(last) as string);
  }
  return names;
}
