/** Tells what kind of trouble a provider's error is, and how long the provider asks us to wait. */

import { PATIENCE_MS } from "./back-off.ts";

export interface Refusal {
  /**
   * A `hiccup` may pass within minutes, and a `spent` allowance only when it is renewed. `too-long` is the
   * conversation's fault, and a `lasting` refusal the request's or the account's.
   */
  readonly kind: "hiccup" | "spent" | "too-long" | "lasting";
  /** The status is null if no whole reply came. */
  readonly status: number | null;
  readonly message: string;
  readonly resumeAt?: number | undefined;
}

export interface ProviderError {
  readonly message: string;
  readonly type?: string | undefined;
  readonly code?: string | number | undefined;
  readonly resets_at?: number | undefined;
}

const SPENT_CODE = /insufficient_quota|usage_limit|billing/;
const SPENT = /credit balance|(usage|spend) limit|(exceeded|insufficient).{0,20}quota|billing/i;
const EACH_MINUTE = /per.min/i;
const TOO_LONG =
  /(prompt|input|request) (is )?too (long|large)|context.(length|window|limit)|token count.{0,40}exceeds/i;
const UNITS_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function refusalOf(status: number, headers: Headers, error: ProviderError, now: number): Refusal {
  const resumeAt = timesIn(status, headers, error, now).find((at) => at > now && Number.isFinite(at));
  const wait = resumeAt === undefined ? null : resumeAt - now;
  return { kind: kindOf(status, headers, error, wait), status, message: error.message, resumeAt };
}

/** A stream that began with 200 has no status for its error, so the error's own name stands in. */
export function statusOf({ type, code }: ProviderError): number {
  if (typeof code === "number" && code >= 400 && code < 600) return code;
  const name = `${type} ${code}`;
  if (/rate_limit|quota|usage_limit|too_many_requests/.test(name)) return 429;
  return /invalid|context_length|policy|filter|billing/.test(name) ? 400 : 500;
}

function kindOf(
  status: number,
  headers: Headers,
  { type, code, message }: ProviderError,
  wait: number | null,
): Refusal["kind"] {
  if (status === 401) return "lasting";
  if (status === 402 || SPENT_CODE.test(`${type} ${code}`)) return "spent";
  // A limit for each minute is often worded as a quota, with a link to billing. Its wait or its unit tells it apart.
  if (status === 429 && wait !== null) return wait > PATIENCE_MS ? "spent" : "hiccup";
  if (status < 500 && SPENT.test(message) && !EACH_MINUTE.test(message)) return "spent";
  if (status === 413 || (status < 500 && TOO_LONG.test(`${code} ${message}`))) return "too-long";
  const mayPass = [408, 409, 429].includes(status) || status >= 500;
  return mayPass || headers.get("x-should-retry") === "true" ? "hiccup" : "lasting";
}

/** Each place in which a provider may say when to come back, the most exact first. */
function timesIn(status: number, headers: Headers, error: ProviderError, now: number): number[] {
  const retryAfter = headers.get("retry-after") ?? "";
  const [, day, time] = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(error.message) ?? [];
  // A subscription's replies all say when its allowance is renewed, even while some of it is left.
  const isUsedUp =
    status === 429 && !headers.get("anthropic-ratelimit-unified-status")?.startsWith("allowed");
  return [
    now + Number(headers.get("retry-after-ms")),
    /^[\d.]+$/.test(retryAfter) ? now + Number(retryAfter) * 1000 : Date.parse(retryAfter),
    isUsedUp ? Number(headers.get("anthropic-ratelimit-unified-reset")) * 1000 : 0,
    (error.resets_at ?? 0) * 1000,
    day ? Date.parse(`${day}T${time}Z`) : 0,
    now + waitIn(error.message),
  ];
}

/** Reads a wait such as "try again in 1m2.5s" or "retry after 20 seconds", in milliseconds. */
function waitIn(message: string): number {
  const [, span = ""] = /(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[smh]))+)/i.exec(message) ?? [];
  const parts = [...span.replace(/ /g, "").matchAll(/([\d.]+)(ms|[smh])/g)];
  return Math.ceil(
    parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNITS_MS[unit] ?? 0), 0),
  );
}
