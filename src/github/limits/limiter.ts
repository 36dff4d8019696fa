import { z } from "zod";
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
  type WriteUse,
} from "./pace.ts";

/** Where all the processes that serve an installation keep its pace, as JSON. */
export interface PaceStore {
  read(installation: number): Promise<string | null>;
  /** Only if it is still `before`. Then it also wakes `next`, whose turn to write has come. */
  swap(installation: number, before: string | null, after: string, next: Key | null): Promise<boolean>;
}

export interface LimiterOptions {
  readonly paces: PaceStore;
  readonly installation: number;
  /** With 0, writes are not paced at all. What GitHub says of its limits is still obeyed. */
  readonly writeGapMs: number;
  readonly now: () => number;
  readonly pauseUntil: (time: number) => Promise<void>;
}

const LONGEST_PAUSE_BEFORE_MERGE = 2 * SECOND;
const LONGEST_BACK_OFF = 15 * MINUTE;
/** A limit that comes this soon after the last has ended is taken for the same one. */
const STRIKE_MEMORY = 5 * MINUTE;

const count = z.string().regex(/^\d+$/).transform(Number);
const quotaHeaders = z.object({
  "x-ratelimit-limit": count.default(5000),
  "x-ratelimit-remaining": count,
  "x-ratelimit-reset": count,
});

/** Every request of one installation passes here first. It keeps nothing in memory, so replicas agree. */
export class Limiter {
  readonly #options: LimiterOptions;

  constructor(options: LimiterOptions) {
    this.#options = options;
  }

  /** Throws `RateLimited` while GitHub is not to be asked, and `Deferred` where what is left is for gates. */
  async admit(use: Use, resource: Resource): Promise<void> {
    const { paces, installation, now } = this.#options;
    const pace = parse(await paces.read(installation));
    const held = heldUntil(pace, use, resource);
    if (held > now()) throw new RateLimited(held);
    if (use !== "gate" && use !== "read" && lowUntil(pace) > now()) throw new Deferred(lowUntil(pace));
  }

  /** As `admit`, and returns when the write may go. It waits for no more than the gap after the last one. */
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

  /** Notes what a reply's headers say is left, once that is little. */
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

  /** Holds the whole installation after GitHub has turned a request away, and says until when. */
  async obey(limit: RateLimited): Promise<RateLimited> {
    // `observe` has that one, and it binds only its own resource.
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

/** For a command that runs alone, with no store. */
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
