/** One REST request as a handler sees it, and the ways to declare a route. */

import { z } from "zod";
import type { Downloads } from "./actions/downloads.ts";
import type { Runs } from "./actions/runs.ts";
import type { Meter } from "./meter.ts";
import type { Attachments } from "./operations/attachments.ts";
import type { Registrations } from "./operations/registration.ts";
import { found, Refusal } from "./refusal.ts";
import { accountOf, actorOf, authorize, type Caller, type Need } from "./state/access.ts";
import type { Credentials } from "./state/credentials.ts";
import { topicNumbered } from "./state/lookup.ts";
import type { Account, Issue, Json, Pull, Repository, Topic, World } from "./state/model.ts";
import { listed } from "./state/world.ts";
import type { Webhooks } from "./webhooks.ts";

/** GitHub gives up on a query after 10 seconds, or when it takes too much. The stand-in goes by its size. */
export interface HeavyQueries {
  readonly maxNodes: number;
  readonly answer: 502 | 504 | "partial";
}

export interface Services {
  readonly world: World;
  readonly credentials: Credentials;
  readonly meter: Meter;
  /** While this is set, a query that could return more nodes is given up in that way. */
  readonly heavyQueries: () => HeavyQueries | undefined;
  readonly runs: Runs;
  readonly downloads: Downloads;
  readonly attachments: Attachments;
  readonly webhooks: Webhooks;
  readonly registrations: Registrations;
}

export interface Reply {
  readonly status: number;
  readonly json?: unknown;
  readonly raw?: Buffer;
  readonly headers?: Readonly<Record<string, string>>;
}

type Handler = (call: Call) => Reply | Promise<Reply>;

export interface Route {
  readonly method: string;
  readonly path: string;
  readonly handle: Handler;
}

interface Incoming {
  readonly services: Services;
  readonly caller: Caller;
  readonly url: URL;
  readonly params: Readonly<Record<string, string>>;
  readonly accept: string;
  readonly body: unknown;
}

export const NO_CONTENT: Reply = { status: 204 };

export function ok(json: unknown): Reply {
  return { status: 200, json };
}

export function created(json: unknown): Reply {
  return { status: 201, json };
}

export function route(line: string, handle: Handler): Route {
  const [method = "", path = ""] = line.split(" ");
  return { method, path, handle };
}

/** A route below `/repos/{owner}/{repo}`, refused unless the caller has what it needs there. */
export function repoRoute(line: string, need: Need, handle: (call: Call, repo: Repository) => Reply): Route {
  const [method, path = ""] = line.split(" ");
  return route(`${method} /repos/{owner}/{repo}${path}`, (call) => {
    authorize(call.caller, call.repo, need);
    return handle(call, call.repo);
  });
}

function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new Refusal(422, `Invalid request.\n\n${z.prettifyError(result.error)}`);
}

export class Call {
  readonly services: Services;
  readonly world: World;
  readonly caller: Caller;
  readonly accept: string;
  readonly #incoming: Incoming;

  constructor(incoming: Incoming) {
    this.#incoming = incoming;
    this.services = incoming.services;
    this.world = incoming.services.world;
    this.caller = incoming.caller;
    this.accept = incoming.accept;
  }

  get actor(): Account {
    return actorOf(this.caller);
  }

  get viewer(): Account | undefined {
    return accountOf(this.caller);
  }

  get repo(): Repository {
    return found(this.world.repositories.get(`${this.param("owner")}/${this.param("repo")}`.toLowerCase()));
  }

  get topic(): Topic {
    return topicNumbered(this.repo, this.number("issue_number"));
  }

  get issue(): Issue {
    const { topic } = this;
    return found(topic.kind === "Issue" ? topic : undefined);
  }

  get pull(): Pull {
    const topic = topicNumbered(this.repo, this.number("pull_number"));
    return found(topic.kind === "Pull" ? topic : undefined);
  }

  /** One issue, comment or review, in the media type that was asked for. */
  post(json: Json): Reply {
    return ok(this.services.attachments.withHtml(this.accept, json));
  }

  param(name: string): string {
    return this.#incoming.params[name] ?? "";
  }

  number(name: string): number {
    return Number(this.param(name));
  }

  query(name: string): string | undefined {
    return this.#incoming.url.searchParams.get(name) ?? undefined;
  }

  /** A query parameter with a fixed set of values, the first of which is the default. */
  choice<const T extends string>(name: string, values: readonly [T, ...T[]]): T {
    return (
      parse(z.object({ [name]: z.enum(values) }), { [name]: this.query(name) ?? values[0] })[name] ??
      values[0]
    );
  }

  /** Whether a value passes the filter of that name, if the request has one. */
  matches(name: string, ...values: readonly (string | number | null)[]): boolean {
    const wanted = this.query(name);
    return wanted === undefined || values.some((value) => `${value}` === wanted);
  }

  isSince(timestamp: string): boolean {
    const since = this.query("since");
    return since === undefined || Date.parse(timestamp) >= Date.parse(since);
  }

  body<T>(schema: z.ZodType<T>): T {
    return parse(schema, this.#incoming.body ?? {});
  }

  /** Orders items that were in order of creation by the `sort` and `direction` parameters. */
  sorted<T extends { readonly updatedAt: string }>(items: readonly T[], byDefault: "asc" | "desc"): T[] {
    const byUpdate = this.choice("sort", ["created", "updated"]) === "updated";
    const ascending = items.toSorted((a, b) => (byUpdate ? a.updatedAt.localeCompare(b.updatedAt) : 0));
    return this.choice("direction", [byDefault, "asc", "desc"]) === "asc" ? ascending : ascending.reverse();
  }

  /** One page of a list that lags behind writes. */
  list<T extends { readonly bornAt: number }>(
    items: readonly T[],
    render: (item: T) => unknown,
    key?: string,
  ): Reply {
    return this.page(listed(this.world, items), render, key);
  }

  /** One page, with its Link header. With a `key`, the items go under it beside a `total_count`. */
  page<T>(
    items: readonly T[],
    render: (item: T) => unknown,
    key?: string,
    defaultSize = 30,
  ): Reply & { json: object } {
    const positive = (name: string): number => Math.max(Math.trunc(Number(this.query(name))), 0);
    const size = Math.min(positive("per_page"), 100) || defaultSize;
    const [page, last] = [positive("page") || 1, Math.ceil(items.length / size)];
    const relations = {
      ...(page > 1 && { prev: page - 1, first: 1 }),
      ...(page < last && { next: page + 1, last }),
    };
    const links = Object.entries(relations).map(([relation, number]) => {
      const url = new URL(this.#incoming.url);
      url.searchParams.set("page", `${number}`);
      return `<${url.href}>; rel="${relation}"`;
    });
    const shown = items.slice((page - 1) * size, page * size).map((item) => render(item));
    return {
      status: 200,
      json: key ? { total_count: items.length, [key]: shown } : shown,
      headers: links.length > 0 ? { link: links.join(", ") } : {},
    };
  }
}
