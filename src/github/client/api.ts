import { withCustomRequest } from "@octokit/graphql";
import type { LRUCache } from "lru-cache";
import type { ProbotOctokit } from "probot";
import { z } from "zod";
import type { WriteUse } from "../../core/model/effects.ts";
import type { Priority } from "../../core/model/priority.ts";
import { RateLimited } from "../errors.ts";
import type { Limiter } from "../limits/limiter.ts";
import type { Key, Resource, Use, WriteKind } from "../limits/pace.ts";
import { classify, headersOf, statusOf } from "./failures.ts";
import { withoutWithheld } from "./withheld.ts";

const PAGE_SIZE = 100;
const DOWNLOAD_TIMEOUT_MS = 120_000;

export type Params = Readonly<Record<string, unknown>>;

interface Page {
  readonly data: unknown;
  readonly next: string | null;
}

export interface ApiOptions {
  readonly octokit: () => Promise<ProbotOctokit>;
  /** The installation to authenticate as, or null for the App itself. */
  readonly installationId: number | null;
  readonly limiter: Limiter;
  readonly etags: LRUCache<string, Page & { readonly etag: string }>;
  readonly now: () => number;
}

/** The key that requests are made for, and the priority that the limiter gives them. */
interface Purpose {
  readonly key: Key;
  readonly priority: Priority;
  readonly reads: Exclude<Use, WriteUse>;
  readonly writes: WriteUse;
}

const NO_PURPOSE: Purpose = {
  key: { repository: 0, number: 0 },
  priority: "task",
  reads: "read",
  writes: "write",
};

/** Requests to GitHub as one installation. Routes are Octokit's URL templates, which escape their values. */
export class Api {
  readonly #options: ApiOptions;
  readonly #purpose: Purpose;

  constructor(options: ApiOptions, purpose = NO_PURPOSE) {
    this.#options = options;
    this.#purpose = purpose;
  }

  for(purpose: Partial<Purpose>): Api {
    return new Api(this.#options, { ...this.#purpose, ...purpose });
  }

  async admitRun(): Promise<void> {
    if (this.#purpose.priority === "backlog") await this.#options.limiter.admitBacklog(this.#purpose.key);
  }

  acquireWriteSlot(use: WriteUse, kind: WriteKind): Promise<void> {
    const { key, priority } = this.#purpose;
    return this.#options.limiter.admitWrite({ key, priority, use, kind, isAhead: true }, "rest");
  }

  uploads(): Promise<Readonly<Record<string, string>>> {
    return this.#options.limiter.uploadsOf(this.#purpose.key);
  }

  keepUploads(blobs: Readonly<Record<string, string>> | null): Promise<void> {
    return this.#options.limiter.keepUploads(this.#purpose.key, blobs);
  }

  releaseWriteSlot(): Promise<void> {
    return this.#options.limiter.releaseWriteSlot(this.#purpose.key);
  }

  /** Reads with an ETag, so that asking again costs no quota while the resource is unchanged. */
  async get<T>(schema: z.ZodType<T>, path: string, params: Params): Promise<T> {
    return (await this.#getIfChanged(schema, path, params, () => true)).value;
  }

  /** Reads something that is not worth keeping an ETag for. */
  async getOnce<T>(schema: z.ZodType<T>, path: string, params: Params): Promise<T> {
    const response = await this.#call("rest", "read", (octokit) => octokit.request(`GET ${path}`, params));
    return parseReply(schema, response.data, `GET ${path}`);
  }

  /** Reads every page, or throws. `schema` takes the items out of one page. */
  async list<T>(schema: z.ZodType<T[]>, path: string, params: Params): Promise<T[]> {
    // A full last page can gain a successor without changing, and a 304 would hide that.
    const canKeep = (items: T[], next: string | null): boolean => next !== null || items.length < PAGE_SIZE;
    let page = await this.#getIfChanged(schema, path, { ...params, per_page: PAGE_SIZE }, canKeep);
    const items = [...page.value];
    while (page.next !== null) {
      page = await this.#getIfChanged(schema, page.next, {}, canKeep);
      items.push(...page.value);
    }
    return items;
  }

  /** The URL that GitHub redirects to. The redirect is not followed. */
  async redirectOf(path: string, params: Params): Promise<string> {
    const response = await this.#call("rest", "read", (octokit) =>
      octokit.request(`GET ${path}`, { ...params, request: { redirect: "manual" } }),
    );
    return parseReply(z.url({ protocol: /^https?$/ }), response.headers.location, `GET ${path}`);
  }

  /** Fetches a signed URL by the same route as any request, but with no token, which its host must never see. */
  async download(url: string, options: Pick<RequestInit, "redirect" | "signal"> = {}): Promise<Response> {
    const { request } = (await this.#options.octokit()).request.endpoint.DEFAULTS;
    const send = (request?.fetch as typeof fetch | undefined) ?? fetch;
    return send(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS), ...options }).catch(
      (cause: unknown) => {
        // The host is not the API's, so a firewall may bar it alone. The rest of the URL is a credential.
        throw new Error(`Cannot download from ${new URL(url).host}. Check that the server may reach it.`, {
          cause,
        });
      },
    );
  }

  /** Sends a write once, when the limiter allows it. A 204 reads as null. */
  async write<T>(schema: z.ZodType<T>, route: string, params: Params, kind = kindOf(route)): Promise<T> {
    const response = await this.#call("rest", kind, (octokit) => octokit.request(route, params));
    return parseReply(schema, response.status === 204 ? null : response.data, route);
  }

  /** Throws on any GraphQL error, even beside data, unless the error only withholds a part that readers allow for. */
  async query(document: string, variables: Params): Promise<unknown> {
    try {
      return await this.#call("graphql", "read", (octokit) =>
        withCustomRequest(octokit.request)<unknown>(document, variables),
      );
    } catch (error) {
      return withoutWithheld(error);
    }
  }

  async mutate(document: string, variables: Params): Promise<void> {
    const data = await this.#call("graphql", "creation", (octokit) =>
      withCustomRequest(octokit.request)<unknown>(document, variables),
    );
    parseReply(z.record(z.string(), z.object({})), data, "a mutation");
  }

  async #getIfChanged<T>(
    schema: z.ZodType<T>,
    path: string,
    params: Params,
    canKeep: (value: T, next: string | null) => boolean,
  ): Promise<{ value: T; next: string | null }> {
    const { etags, installationId } = this.#options;
    const route = `GET ${path}`;
    const key = JSON.stringify([installationId, path, params]);
    const kept = etags.get(key);
    const headers = kept ? { "if-none-match": kept.etag } : {};
    try {
      const response = await this.#call("rest", "read", (octokit) =>
        octokit.request(route, { ...params, headers }),
      );
      const data: unknown = response.data;
      const value = parseReply(schema, data, route);
      const next = /<([^<>]+)>;\s*rel="next"/.exec(response.headers.link ?? "")?.[1] ?? null;
      const { etag } = response.headers;
      if (etag && canKeep(value, next)) etags.set(key, { etag, data, next });
      else etags.delete(key);
      return { value, next };
    } catch (error) {
      if (!kept || statusOf(error) !== 304) throw error;
      return { value: parseReply(schema, kept.data, route), next: kept.next };
    }
  }

  /** Every request goes through this method, so that none can skip the limiter. */
  async #call<T>(
    resource: Resource,
    kind: WriteKind | "read",
    request: (octokit: ProbotOctokit) => Promise<T>,
  ): Promise<T> {
    const { limiter, installationId, now } = this.#options;
    const { key, priority, reads, writes } = this.#purpose;
    const octokit = await this.#options.octokit();
    await (kind === "read"
      ? limiter.admitRead(reads, resource)
      : limiter.admitWrite({ key, priority, use: writes, kind }, resource));
    try {
      return await request(octokit);
    } catch (error) {
      let failure = error;
      if (installationId !== null && statusOf(error) === 401) {
        // Octokit would go on using a revoked token for up to an hour.
        await octokit.auth({ type: "installation", refresh: true }).catch((refusal: unknown) => {
          failure = refusal;
        });
      }
      const classified = classify(failure, now());
      throw classified instanceof RateLimited ? await limiter.obey(classified, kind) : classified;
    }
  }
}

/** GitHub does not define "creating content". Every POST is counted, except git objects, which nobody sees. */
function kindOf(route: string): WriteKind {
  if (!route.startsWith("POST ") || /\/git\/(?:blobs|trees|commits)$/.test(route)) return "change";
  return route.endsWith("/check-runs") ? "check" : "creation";
}

/** Shows the limiter every reply's headers, which Octokit's GraphQL client would keep to itself. */
export function reportQuotas(octokit: ProbotOctokit, limiter: Limiter): ProbotOctokit {
  const resourceOf = (url: string): Resource => (url.endsWith("/graphql") ? "graphql" : "rest");
  octokit.hook.after("request", ({ headers }, { url }) => limiter.observe(resourceOf(url), headers));
  octokit.hook.error("request", async (error, { url }) => {
    await limiter.observe(resourceOf(url), headersOf(error));
    throw error;
  });
  return octokit;
}

/** Validates a reply. That also catches one that broke off, which Octokit hands back as a string. */
export function parseReply<T>(schema: z.ZodType<T>, data: unknown, request: string): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const issues = z.prettifyError({ issues: parsed.error.issues.slice(0, 3) });
  throw new Error(`GitHub's reply to ${request} is not in the documented form:\n${issues}`);
}
