import { GraphqlResponseError } from "@octokit/graphql";
import { z } from "zod";
import { RateLimited, Refusal, RepositoryGone } from "../errors.ts";

/** Interprets the errors that Octokit throws. */

const httpFailure = z.object({
  status: z.int(),
  request: z.object({ url: z.string() }),
  response: z.object({ headers: z.record(z.string(), z.unknown()), data: z.unknown() }),
});

const problem = z.object({
  message: z.string().optional(),
  resource: z.string().optional(),
  field: z.string().optional(),
  code: z.string().optional(),
});

const errorBody = z.object({
  message: z.string(),
  errors: z.union([z.array(z.union([z.string(), problem])), z.string()]).catch([]),
});

const pushProtectionBody = z.object({
  metadata: z.object({
    secret_scanning: z.object({
      bypass_placeholders: z.array(z.object({ token_type: z.string().optional() })),
    }),
  }),
});

/** Octokit wraps the error of a request that our own signal ended. */
const timeOut = z.object({ cause: z.object({ name: z.literal("TimeoutError") }) });

const graphqlErrors = z.array(
  z.object({
    type: z.string().optional(),
    message: z.string(),
    path: z.array(z.union([z.string(), z.int()])).nullish(),
  }),
);

const GRAPHQL_REFUSALS: ReadonlyMap<string | undefined, number> = new Map([
  ["FORBIDDEN", 403],
  ["NOT_FOUND", 404],
  ["UNPROCESSABLE", 422],
]);

/** The wait that GitHub's documents ask for when a rate limit names no time. */
const DEFAULT_WAIT_MS = 60_000;
const SHORTEST_WAIT_MS = 1_000;

/** The status of an HTTP error from GitHub, or null for any other error. */
export function statusOf(error: unknown): number | null {
  return httpFailure.safeParse(error).data?.status ?? null;
}

/** Whether a request got no reply at all. Octokit reports that as a 500 with no response. */
export function isUnanswered(error: unknown): boolean {
  return error instanceof Error && error.name === "HttpError" && statusOf(error) === null;
}

export function headersOf(error: unknown): unknown {
  return httpFailure.safeParse(error).data?.response.headers;
}

/** Whether GitHub answered 422 with these words. */
export function isInvalid(error: unknown, words: RegExp): boolean {
  const failure = httpFailure.safeParse(error).data;
  return failure?.status === 422 && words.test(explain(failure));
}

/** Whether GitHub refused because the owner's plan lacks the feature. */
export function needsPaidPlan(error: unknown): boolean {
  const failure = httpFailure.safeParse(error).data;
  return failure?.status === 403 && /upgrade|enable this feature/i.test(explain(failure));
}

/** The kinds of secret for which push protection refused a write, or undefined for any other error. */
export function secretsRefusedBy(error: unknown): string[] | undefined {
  const failure = httpFailure.safeParse(error).data;
  if (failure?.status !== 409 && failure?.status !== 422) return undefined;
  const found = pushProtectionBody.safeParse(failure.response.data).data?.metadata.secret_scanning;
  const kinds = found?.bypass_placeholders.flatMap(({ token_type: kind }) => kind ?? []) ?? [];
  const isSecret = kinds.length > 0 || /secret detected|cannot contain secrets/i.test(explain(failure));
  return isSecret ? [...new Set(kinds)].sort() : undefined;
}

/** Whether GitHub gave up on a query for the time or the resources that it took. Any data with it is partial. */
export function isTooHeavy(error: unknown): boolean {
  if ([502, 504].includes(statusOf(error) ?? 0) || timeOut.safeParse(error).success) return true;
  return graphqlErrorsOf(error).some(
    ({ type, message }) =>
      type === "RESOURCE_LIMITS_EXCEEDED" || (!type && /timeout|timed ?out/i.test(message)),
  );
}

/** Turns the given HTTP errors, and no others, into null. */
export async function nullOn<T>(statuses: readonly number[], request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return null;
    throw error;
  }
}

export function graphqlErrorsOf(error: unknown): z.infer<typeof graphqlErrors> {
  return error instanceof GraphqlResponseError ? (graphqlErrors.safeParse(error.errors).data ?? []) : [];
}

/** Turns rate limits and token failures into their own errors, so that no caller blames the request. */
export function classify(error: unknown, now: number): unknown {
  if (error instanceof GraphqlResponseError) {
    const isLimited = graphqlErrorsOf(error).some(
      ({ type, message }) => type?.startsWith("RATE_LIMIT") || isSecondaryLimit(message),
    );
    return isLimited ? limitOf(error.headers, now, error) : error;
  }

  const failure = httpFailure.safeParse(error).data;
  if (!failure) return error;
  const { status, request, response } = failure;
  const hasLimitHeader =
    response.headers["retry-after"] !== undefined || response.headers["x-ratelimit-remaining"] === "0";
  const isLimited =
    status === 429 ||
    (status === 403 && (hasLimitHeader || isSecondaryLimit(explain(failure)))) ||
    (status === 422 && isThrottled(failure));
  if (isLimited) return limitOf(response.headers, now, error);
  if (request.url.endsWith("/access_tokens") && status < 500 && status !== 401) {
    const message = `GitHub gave no token for this installation: ${explain(failure)}`;
    return status === 403 || status === 404
      ? new RepositoryGone(`${message}. Check that the App is installed and not suspended.`, { cause: error })
      : new Error(message, { cause: error });
  }
  return error;
}

/** Waits for a write, and throws a Refusal where the answer proves that it was not made. */
export async function refusing<T>(write: Promise<T>): Promise<T> {
  try {
    return await write;
  } catch (error) {
    throw refusalOf(error) ?? error;
  }
}

function refusalOf(error: unknown): Refusal | null {
  const failure = httpFailure.safeParse(error).data;
  if (failure) {
    const secrets = secretsRefusedBy(error);
    // GitHub's own words are left out, in case they quote what it found.
    if (secrets)
      return new Refusal(failure.status, "Push protection found a secret.", { cause: error, secrets });
    const isRefused = failure.status >= 400 && failure.status < 500 && failure.status !== 401;
    return isRefused ? new Refusal(failure.status, explain(failure), { cause: error }) : null;
  }
  const errors = graphqlErrorsOf(error);
  const status = GRAPHQL_REFUSALS.get(errors[0]?.type);
  if (!status || !errors.every(({ type }) => GRAPHQL_REFUSALS.has(type))) return null;
  return new Refusal(status, errors.map(({ message }) => message).join("; "), { cause: error });
}

function explain({ status, response }: z.infer<typeof httpFailure>): string {
  const body = errorBody.safeParse(response.data).data;
  if (!body) return `GitHub answered ${status}`;
  const details = [body.errors].flat().map(describeProblem).filter(Boolean);
  return details.length > 0 ? `${body.message}: ${details.join("; ")}` : body.message;
}

function describeProblem(item: string | z.infer<typeof problem>): string {
  if (typeof item === "string") return item;
  return (
    item.message ?? [item.resource, item.field, item.code?.replaceAll("_", " ")].filter(Boolean).join(" ")
  );
}

function isSecondaryLimit(message: string): boolean {
  return /secondary rate limit|abuse detection|submitted too quickly/i.test(message);
}

/** GitHub throttles reviews, replies and new pull requests as if they were invalid. */
function isThrottled(failure: z.infer<typeof httpFailure>): boolean {
  const problems = [errorBody.safeParse(failure.response.data).data?.errors ?? []].flat();
  const isAbuse = problems.some((item) => typeof item !== "string" && item.code === "abuse");
  return isAbuse || isSecondaryLimit(explain(failure));
}

function limitOf(headers: Readonly<Record<string, unknown>>, now: number, cause: unknown): RateLimited {
  const after = Number(headers["retry-after"]) * 1000;
  const reset = headers["x-ratelimit-remaining"] === "0" ? Number(headers["x-ratelimit-reset"]) * 1000 : NaN;
  const wait = [after, reset - now].find(Number.isFinite) ?? DEFAULT_WAIT_MS;
  const otherwise = Number.isFinite(reset) ? "quota" : "untimed";
  const kind = Number.isFinite(after) ? "timed" : otherwise;
  return new RateLimited(now + Math.max(wait, SHORTEST_WAIT_MS), { cause, kind });
}
