/** Reads what the proxy must know out of a provider's reply: the tokens used, and any error. */

import { z } from "zod";
import type { Tokens } from "../../ticket/prices.ts";
import { parseJson } from "../support/text.ts";
import type { ProviderError } from "./refusals.ts";

const count = z.number().nonnegative().catch(0);
const cachedPart = z
  .object({ cached_tokens: count, cache_write_tokens: count })
  .catch({ cached_tokens: 0, cache_write_tokens: 0 });

/** Anthropic counts cached tokens beside the input; OpenAI and Google count them within it. */
const usageSchema = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cache_creation: z.object({ ephemeral_1h_input_tokens: count }).catch({ ephemeral_1h_input_tokens: 0 }),
    cache_read_input_tokens: count,
    input_tokens_details: cachedPart,
    prompt_tokens: count,
    completion_tokens: count,
    prompt_tokens_details: cachedPart,
    promptTokenCount: count,
    candidatesTokenCount: count,
    thoughtsTokenCount: count,
    cachedContentTokenCount: count,
  })
  .transform((usage): Tokens => {
    const within =
      usage.input_tokens_details.cached_tokens +
      usage.prompt_tokens_details.cached_tokens +
      usage.cachedContentTokenCount;
    const written =
      usage.input_tokens_details.cache_write_tokens + usage.prompt_tokens_details.cache_write_tokens;
    const input = usage.input_tokens + usage.prompt_tokens + usage.promptTokenCount;
    return {
      input: Math.max(0, input - within - written),
      cacheRead: within + usage.cache_read_input_tokens,
      cacheWrite: written + usage.cache_creation_input_tokens,
      longCacheWrite: usage.cache_creation.ephemeral_1h_input_tokens,
      output:
        usage.output_tokens + usage.completion_tokens + usage.candidatesTokenCount + usage.thoughtsTokenCount,
    };
  });

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const errorSchema = z.object({
  message: z.string(),
  type: optional(z.string()),
  code: optional(z.union([z.string(), z.number()])),
  resets_at: optional(z.number()),
});
const flatError = errorSchema.extend({ type: z.literal("error") });
const body = z.object({ usage: optional(usageSchema), error: optional(errorSchema) });
const eventSchema = body.extend({
  usageMetadata: optional(usageSchema),
  message: optional(body),
  response: optional(body),
});

const OPENING = /"type":\s*"(message_start|response\.(created|queued|in_progress))"/;
const ENDING = /"type":\s*"(message_stop|response\.(completed|incomplete))"|^data:\s*\[DONE\]/m;
/** The model's own words cannot match, since their quotes are escaped. */
export const ERROR_EVENT = /"type":\s*"(error|response\.failed)"|"error":\s*[{"]|^event:\s*error/m;

/** Takes a reply, as JSON or as server-sent events. `tokens` is null if it gives no count. */
export function readReply(text: string): { tokens: Tokens | null; error: ProviderError | null } {
  const documents = /^\s*[[{]/.test(text)
    ? [parseJson(text)].flat()
    : eventsIn(text).map((data) => (/"(usage|error)/.test(data) ? parseJson(data) : null));

  let tokens: Tokens | null = null;
  let error: ProviderError | undefined;
  for (const document of documents.filter(Boolean)) {
    const event = eventSchema.safeParse(document).data;
    const usage = event?.usage ?? event?.usageMetadata ?? event?.message?.usage ?? event?.response?.usage;
    if (usage) tokens = largest(usage, tokens ?? usage);
    error = event?.error ?? event?.response?.error ?? flatError.safeParse(document).data ?? error;
  }
  return { tokens, error: error ?? null };
}

/** Whether these lines of a stream hold more than its opening and errors, which the agent can do without. */
export function hasContent(lines: string): boolean {
  return eventsIn(lines).some((data) => !OPENING.test(data) && !ERROR_EVENT.test(data));
}

/** Whether a reply is all there. A gateway may close a stream politely though its source has cut it. */
export function isWhole(text: string, wasCut: boolean): boolean {
  return ENDING.test(text) || (!wasCut && text.trim() !== "" && !OPENING.test(text));
}

function eventsIn(text: string): string[] {
  return [...text.matchAll(/^data:(.*)$/gm)].map(([, data = ""]) => data);
}

/** Counts in a stream are running totals, and an event may give only some. */
function largest(a: Tokens, b: Tokens): Tokens {
  return {
    input: Math.max(a.input, b.input),
    cacheRead: Math.max(a.cacheRead, b.cacheRead),
    cacheWrite: Math.max(a.cacheWrite, b.cacheWrite),
    longCacheWrite: Math.max(a.longCacheWrite, b.longCacheWrite),
    output: Math.max(a.output, b.output),
  };
}
