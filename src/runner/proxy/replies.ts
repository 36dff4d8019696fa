/** Reads what the proxy must know out of a provider's reply: the tokens used, and any refusal. */

import { z } from "zod";
import { parseJson } from "../support/text.ts";

export interface Tokens {
  /** This count leaves out the cached tokens. */
  readonly input: number;
  readonly cached: number;
  readonly output: number;
}

export interface Refusal {
  /** The status is null if no reply came. */
  readonly status: number | null;
  readonly message: string;
  /** The job could not sign in, and the message says what to do. */
  readonly isOfSignIn?: boolean;
  readonly resumeAt?: number | undefined;
}

const count = z.number().nonnegative().catch(0);
const cachedPart = z.object({ cached_tokens: count }).catch({ cached_tokens: 0 });

/** Anthropic counts cached tokens beside the input; OpenAI and Google count them within it. */
const usageSchema = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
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
    const input =
      usage.input_tokens + usage.cache_creation_input_tokens + usage.prompt_tokens + usage.promptTokenCount;
    return {
      input: Math.max(0, input - within),
      cached: within + usage.cache_read_input_tokens,
      output:
        usage.output_tokens + usage.completion_tokens + usage.candidatesTokenCount + usage.thoughtsTokenCount,
    };
  });

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const errorSchema = z.object({
  message: z.string(),
  type: optional(z.string()),
  code: optional(z.string()),
  resets_at: optional(z.number()),
});
const body = z.object({ usage: optional(usageSchema), error: optional(errorSchema) });
const eventSchema = body.extend({
  usageMetadata: optional(usageSchema),
  message: optional(body),
  response: optional(body),
});

/** Takes a whole reply, as JSON or as server-sent events. `tokens` is null if it gives no count. */
export function readReply(text: string): { tokens: Tokens | null; refusal: Refusal | null } {
  const documents = /^\s*[[{]/.test(text)
    ? [parseJson(text)].flat()
    : [...text.matchAll(/^data:(.*)$/gm)].map(([, data = ""]) =>
        /"(usage|error)/.test(data) ? parseJson(data) : null,
      );

  let tokens: Tokens | null = null;
  let refusal: Refusal | null = null;
  for (const document of documents.filter(Boolean)) {
    const event = eventSchema.safeParse(document).data;
    const usage = event?.usage ?? event?.usageMetadata ?? event?.message?.usage ?? event?.response?.usage;
    if (usage) tokens = largest(usage, tokens ?? usage);
    // A stream that began with 200 can still end in an error.
    const error = event?.error ?? event?.response?.error;
    if (error) refusal = { status: statusOf(`${error.type} ${error.code}`), message: error.message };
  }
  return { tokens, refusal };
}

/** Counts in a stream are running totals, and an event may give only some. */
function largest(a: Tokens, b: Tokens): Tokens {
  return {
    input: Math.max(a.input, b.input),
    cached: Math.max(a.cached, b.cached),
    output: Math.max(a.output, b.output),
  };
}

function statusOf(kind: string): number {
  if (/rate_limit|quota|usage_limit/.test(kind)) return 429;
  return /overloaded|server_error|api_error/.test(kind) ? 500 : 400;
}

export function readRefusal(status: number, headers: Headers, text: string, now: number): Refusal {
  const error = body.safeParse(parseJson(text)).data?.error;
  const message = error?.message ?? text;
  const retryAfter = headers.get("retry-after") ?? "";
  const [, day, time] = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(message) ?? [];
  const times = [
    /^[\d.]+$/.test(retryAfter) ? now + Number(retryAfter) * 1000 : Date.parse(retryAfter),
    Number(headers.get("anthropic-ratelimit-unified-reset")) * 1000,
    (error?.resets_at ?? 0) * 1000,
    day ? Date.parse(`${day}T${time}Z`) : 0,
  ];
  return { status, message, resumeAt: times.find((at) => at > now && Number.isFinite(at)) };
}
