/** GitHub's rate limits: what each caller has used, by the stand-in's clock. */

import { Refusal } from "./refusal.ts";
import { accountOf, type Caller } from "./state/access.ts";
import type { World } from "./state/model.ts";

export interface Limits {
  /** A person's or an installation's REST requests in an hour, and apart from those its GraphQL points. */
  readonly hourly: number;
  /** The same for the jobs of one repository. */
  readonly hourlyForJobs: number;
  readonly hourlyForAnonymous: number;
  /** Points on one REST endpoint, where a read costs 1 and a write 5. */
  readonly restPointsAMinute: number;
  /** Points on GraphQL, where a query costs 1 and a mutation 5. */
  readonly graphqlPointsAMinute: number;
  readonly concurrent: number;
  readonly contentAMinute: number;
  readonly contentAnHour: number;
}

export const GITHUB_LIMITS: Limits = {
  hourly: 5000,
  hourlyForJobs: 1000,
  hourlyForAnonymous: 60,
  restPointsAMinute: 900,
  graphqlPointsAMinute: 2000,
  concurrent: 100,
  contentAMinute: 80,
  contentAnHour: 500,
};

/** Nothing reaches this limit, and it still fits a header and GraphQL's `Int`. */
const OFF = 1_000_000_000;

/** The limits for clients that keep no gap between their writes, or whose clock stands still. */
export const UNPACED_LIMITS: Limits = {
  ...GITHUB_LIMITS,
  restPointsAMinute: OFF,
  graphqlPointsAMinute: OFF,
  contentAMinute: OFF,
  contentAnHour: OFF,
};

/** For `try`, `sandbox`, the fault tests and most benchmarks, which crowd hours into seconds. */
export const NO_LIMITS: Limits = {
  ...UNPACED_LIMITS,
  hourly: OFF,
  hourlyForJobs: OFF,
  hourlyForAnonymous: OFF,
  concurrent: OFF,
};

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
const WRITE_POINTS = 5;
/** An installation's hourly limit grows with each repository beyond these. */
const GROWTH = { after: 20, each: 50, atMost: 7500 };

const SECONDARY = "You have exceeded a secondary rate limit.";
const CHECK_RUNS = "/repos/{owner}/{repo}/check-runs";
/** GitHub does not list what counts as content. These POSTs make nothing that a person sees. */
const UNSEEN = /\/(?:git\/(?:blobs|trees|commits)|access_tokens)$/;

type Resource = "core" | "graphql";

export interface Quota {
  readonly limit: number;
  readonly used: number;
  readonly remaining: number;
  /** When the hour ends, in seconds since the epoch. */
  readonly reset: number;
}

/** What one caller has used. The lists hold times, oldest first, with one entry for each point. */
interface Usage {
  open: number;
  readonly hours: Partial<Record<Resource, { used: number; readonly reset: number }>>;
  readonly points: Map<string, number[]>;
  readonly content: number[];
}

interface Charge {
  readonly resource: Resource;
  readonly endpoint: string;
  readonly cost: number;
  readonly isWrite: boolean;
  readonly isContent: boolean;
}

type Surroundings = Pick<World, "now" | "answers" | "app" | "actionsApp" | "repositories">;

export class Meter {
  readonly #world: Surroundings;
  readonly #limits: Limits;
  readonly #usages = new Map<string, Usage>();

  constructor(world: Surroundings, limits: Limits) {
    this.#world = world;
    this.#limits = limits;
  }

  /** A caller's allowance. All of an account's tokens share one, except that each repository's jobs have their own. */
  of(caller: Caller): Allowance {
    const { app, actionsApp, repositories } = this.#world;
    const limits = this.#limits;
    const account = accountOf(caller);
    const covered = [...repositories.values()].filter(
      (repo) => caller.kind === "integration" && (account === app.bot ? repo.installed : caller.covers(repo)),
    );
    const isJob = account === actionsApp.bot;
    const name = `${account?.login ?? caller.kind} ${isJob ? covered[0]?.id : ""}`;
    const usage = this.#usages.get(name) ?? { open: 0, hours: {}, points: new Map(), content: [] };
    this.#usages.set(name, usage);

    const growth = Math.min(Math.max(covered.length - GROWTH.after, 0) * GROWTH.each, GROWTH.atMost);
    const usual = caller.kind === "anonymous" ? limits.hourlyForAnonymous : limits.hourly + growth;
    return new Allowance(this.#world, usage, { ...limits, hourly: isJob ? limits.hourlyForJobs : usual });
  }
}

/** The primary limit is spent. REST refuses with this status, and GraphQL with an error under 200. */
export class QuotaSpent extends Refusal {
  constructor() {
    super(403, "API rate limit exceeded.");
  }
}

export class Allowance {
  readonly #world: Surroundings;
  readonly #usage: Usage;
  readonly #limits: Limits;

  constructor(world: Surroundings, usage: Usage, limits: Limits) {
    this.#world = world;
    this.#usage = usage;
    this.#limits = limits;
  }

  /** Counts a request as open until its work is done. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.#usage.open++;
    try {
      return await work();
    } finally {
      this.#usage.open--;
    }
  }

  /** Charges for a REST request, or throws GitHub's refusal of it. */
  chargeRest(method: string, route: string): void {
    const isFree = UNSEEN.test(route) || (route === CHECK_RUNS && !this.#world.answers.checkRunsAreContent);
    this.#charge({
      resource: "core",
      endpoint: `${method} ${route}`,
      cost: route === "/rate_limit" ? 0 : 1,
      isWrite: method !== "GET",
      isContent: method === "POST" && !isFree,
    });
  }

  /** Charges for a GraphQL operation, or throws GitHub's refusal of it. */
  chargeGraphql(cost: number, isMutation: boolean): void {
    this.#charge({
      resource: "graphql",
      endpoint: "graphql",
      cost,
      isWrite: isMutation,
      isContent: isMutation,
    });
  }

  /** Gives back the charge for a request that was answered 304. Its secondary point stays spent. */
  refundRest(): void {
    const hour = this.#hour("core");
    hour.used = Math.max(hour.used - 1, 0);
  }

  quota(resource: Resource): Quota {
    const { used, reset } = this.#hour(resource);
    const limit = this.#limits.hourly;
    return { limit, used, remaining: Math.max(limit - used, 0), reset };
  }

  headers(resource: Resource): Record<string, string> {
    const values = Object.entries({ ...this.quota(resource), resource });
    return Object.fromEntries(values.map(([name, value]) => [`x-ratelimit-${name}`, `${value}`]));
  }

  /** An hour begins with the first request after the last one ended. */
  #hour(resource: Resource): { used: number; readonly reset: number } {
    const now = this.#world.now().getTime();
    const known = this.#usage.hours[resource];
    if (known && now < known.reset * 1000) return known;
    return (this.#usage.hours[resource] = { used: 0, reset: Math.floor((now + HOUR_MS) / 1000) });
  }

  #charge({ resource, endpoint, cost, isWrite, isContent }: Charge): void {
    const [usage, limits] = [this.#usage, this.#limits];
    const now = this.#world.now().getTime();
    if (cost > 0 && this.quota(resource).remaining === 0) throw new QuotaSpent();
    if (usage.open > limits.concurrent) throw retryAfter(MINUTE_MS);

    const points = usage.points.get(endpoint) ?? [];
    usage.points.set(endpoint, points);
    const price = isWrite ? WRITE_POINTS : 1;
    const most = resource === "core" ? limits.restPointsAMinute : limits.graphqlPointsAMinute;
    const roomAt = (points.at(price - most - 1) ?? Number.NEGATIVE_INFINITY) + MINUTE_MS;
    if (roomAt > now) throw retryAfter(roomAt - now);

    const isFull = (limit: number, length: number): boolean =>
      (usage.content.at(-limit) ?? Number.NEGATIVE_INFINITY) + length > now;
    if (isContent && (isFull(limits.contentAMinute, MINUTE_MS) || isFull(limits.contentAnHour, HOUR_MS)))
      throw this.#tooMuchContent(endpoint);

    this.#hour(resource).used += cost;
    if (most < OFF) note(points, price, now, MINUTE_MS);
    if (isContent && Math.min(limits.contentAMinute, limits.contentAnHour) < OFF)
      note(usage.content, 1, now, HOUR_MS);
  }

  /** None of these names a time to wait, which is the harder case for a client. */
  #tooMuchContent(endpoint: string): Refusal {
    const invalid = (problem: object): Refusal => new Refusal(422, "Validation Failed", [problem]);
    if (this.#world.answers.throttlesAsInvalid) {
      if (endpoint.endsWith("/replies"))
        return invalid({ resource: "PullRequestReview", code: "abuse", field: "base" });
      if (/\/(?:reviews|comments|issues|pulls)$/.test(endpoint))
        return invalid({ code: "custom", field: "base", message: "was submitted too quickly" });
    }
    return new Refusal(403, `${SECONDARY} Content creation is blocked for a while.`);
  }
}

function retryAfter(waitMs: number): Refusal {
  return new Refusal(403, SECONDARY, undefined, {
    headers: { "retry-after": `${Math.ceil(waitMs / 1000)}` },
  });
}

/** Adds entries for this moment, and forgets those that have left the window. */
function note(times: number[], count: number, now: number, windowMs: number): void {
  times.push(...Array<number>(count).fill(now));
  times.splice(
    0,
    times.findIndex((time) => time > now - windowMs),
  );
}
