import { z } from "zod";
import type { WriteUse } from "../../core/model/effects.ts";
import { MINUTE, SECOND } from "../../core/model/time.ts";
import { Deferred, RateLimited } from "../errors.ts";
import {
  type Claim,
  claim,
  heldUntil,
  isLow,
  isSame,
  type Key,
  leaveQueue,
  lowUntil,
  type Pace,
  paceSchema,
  type Resource,
  type Use,
} from "./pace.ts";

/** Storage for each installation's `Pace`, as JSON, shared by all the processes that serve it. */
export interface PaceStore {
  read(installation: number): Promise<string | null>;
  /** Stores `after` only if the pace is still `before`, and then wakes `next`, which now leads the queue. */
  swap(installation: number, before: string | null, after: string, next: Key | null): Promise<boolean>;
}

export interface LimiterOptions {
  readonly paces: PaceStore;
  readonly installation: number;
  /** The least time between two writes. 0 turns pacing off, though GitHub's rate limits are still obeyed. */
  readonly writeGapMs: number;
  readonly now: () => number;
  readonly pauseUntil: (time: number) => Promise<void>;
}

const LONGEST_PAUSE_BEFORE_MERGE = 2 * SECOND;
const LONGEST_BACK_OFF = 15 * MINUTE;
/** A secondary limit that comes this soon after the last one ended lengthens the back-off. */
const STRIKE_MEMORY = 5 * MINUTE;

const count = z.string().regex(/^\d+$/).transform(Number);
const quotaHeaders = z.object({
  "x-ratelimit-limit": count.default(5000),
  "x-ratelimit-remaining": count,
  "x-ratelimit-reset": count,
});

/** Admits or delays every request of one installation. Its state is in the store, so replicas agree. */
export class Limiter {
  readonly #options: LimiterOptions;

  constructor(options: LimiterOptions) {
    this.#options = options;
  }

  /** Throws `RateLimited` during a rate limit, and `Deferred` if the remaining quota is reserved for gates. */
  async admit(use: Use, resource: Resource): Promise<void> {
    const { paces, installation, now } = this.#options;
    const pace = parse(await paces.read(installation));
    const held = heldUntil(pace, use, resource);
    if (held > now()) throw new RateLimited(held);
    if (use !== "gate" && use !== "read" && lowUntil(pace) > now()) throw new Deferred(lowUntil(pace));
  }

  /**
   * Checks as `admit` does, and returns when the write may be sent. It sleeps only for the gap between two
   * writes: any longer wait throws `Deferred`.
   */
  async admitWrite(key: Key, use: WriteUse, kind: Claim["kind"], resource: Resource): Promise<void> {
    const { writeGapMs, now, pauseUntil } = this.#options;
    const deadline = use === "merge" ? now() + LONGEST_PAUSE_BEFORE_MERGE : Number.POSITIVE_INFINITY;
    for (;;) {
      await this.admit(use, resource);
      if (writeGapMs === 0) return;
      const answer = await this.#change(key, (pace) =>
        claim(pace, { key, use, kind, deadline }, now(), writeGapMs),
      );
      if (answer.kind === "go") return;
      if (answer.kind === "leave") throw new Deferred(answer.until);
      await pauseUntil(answer.until);
    }
  }

  async releaseWriteSlot(key: Key): Promise<void> {
    const { writeGapMs, now } = this.#options;
    if (writeGapMs > 0) await this.#change(key, (pace) => leaveQueue(pace, key, now(), writeGapMs));
  }

  /** Records the remaining quota from a reply's headers, once that quota runs low. */
  async observe(resource: Resource, headers: unknown): Promise<void> {
    const said = quotaHeaders.safeParse(headers).data;
    if (!said) return;
    const quota = {
      limit: said["x-ratelimit-limit"],
      remaining: said["x-ratelimit-remaining"],
      resetAt: said["x-ratelimit-reset"] * SECOND,
    };
    if (!isLow(quota)) return;
    await this.#change(undefined, ({ quotas }) => {
      // Replies can overtake each other.
      const known = quotas[resource];
      const isNewer = known?.resetAt === quota.resetAt ? quota.remaining < known.remaining : true;
      if (isNewer && quota.resetAt >= (known?.resetAt ?? 0)) quotas[resource] = quota;
    });
  }

  /** Pauses the whole installation after a secondary limit, and returns an error that says until when. */
  async obey(limit: RateLimited): Promise<RateLimited> {
    // A spent quota is recorded by `observe`, and blocks only REST or only GraphQL.
    if (limit.kind === "quota") return limit;
    const now = this.#options.now();
    const until = await this.#change(undefined, (pace) => {
      if (pace.heldUntil <= now) pace.strikes = now < pace.heldUntil + STRIKE_MEMORY ? pace.strikes + 1 : 0;
      const backOff = limit.kind === "untimed" ? Math.min(MINUTE * 2 ** pace.strikes, LONGEST_BACK_OFF) : 0;
      pace.heldUntil = Math.max(pace.heldUntil, limit.retryAt, now + backOff);
      return pace.heldUntil;
    });
    return new RateLimited(until, { cause: limit.cause, kind: limit.kind });
  }

  async #change<T>(by: Key | undefined, change: (pace: Pace) => T): Promise<T> {
    const { paces, installation } = this.#options;
    for (;;) {
      const before = await paces.read(installation);
      const pace = parse(before);
      const [wasFirst] = pace.line;
      const result = change(pace);
      const [first] = pace.line;
      const next = first && !isSame(first, wasFirst) && !isSame(first, by) ? first : null;
      const after = JSON.stringify(pace);
      if (after === before || (await paces.swap(installation, before, after, next))) return result;
    }
  }
}

function parse(json: string | null): Pace {
  return paceSchema.parse(JSON.parse(json ?? "{}"));
}

/** A `PaceStore` for a command that runs alone, with no database. */
export function pacesInMemory(): PaceStore {
  const paces = new Map<number, string>();
  return {
    read: async (installation) => paces.get(installation) ?? null,
    async swap(installation, before, after) {
      if ((paces.get(installation) ?? null) !== before) return false;
      paces.set(installation, after);
      return true;
    },
  };
}
