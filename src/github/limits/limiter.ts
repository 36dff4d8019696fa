import { z } from "zod";
import { HOUR, MINUTE, SECOND } from "../../core/model/time.ts";
import { Deferred, RateLimited } from "../errors.ts";
import { heldUntil, isLow, lowUntil, noteRefusal, type Tier, tierOf } from "./allowance.ts";
import { isSame, type Key, type Pace, paceSchema, type Resource, type Use, type WriteKind } from "./pace.ts";
import { canStopAt, type Claim, claim, leaveQueue } from "./queue.ts";

/** Storage for each installation's `Pace`, as JSON, shared by all the processes that serve it. */
export interface PaceStore {
  read(installation: number): Promise<string | null>;
  /** Stores `after` only if the pace is still `before`, and then wakes `next`, which now holds the write slot. */
  swap(installation: number, before: string | null, after: string, next: Key | null): Promise<boolean>;
}

export interface LimiterOptions {
  readonly paces: PaceStore;
  readonly installation: number;
  /** The least time between two writes. 0 turns pacing off, though GitHub's rate limits are still obeyed. */
  readonly writeGapMs: number;
  readonly now: () => number;
  readonly pauseUntil: (time: number) => Promise<void>;
  /** Whether a worker can be spared to sleep through a gap. If not, the key leaves and comes back. */
  readonly canPause?: () => boolean;
}

const LONGEST_PAUSE_BEFORE_MERGE = 2 * SECOND;
const LONGEST_BACK_OFF = 15 * MINUTE;
/** A process reads this many of the backlog's keys a minute, which stays far below GitHub's points a minute. */
const BACKLOG_READS_A_MINUTE = 240;
/** GitHub collects a blob that nothing refers to, though not as soon as this. */
const UPLOADS_LAST = 6 * HOUR;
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
  /** For each resource, the hour and the hundredth of its quota that this process last recorded. */
  readonly #recorded = new Map<Resource, string>();
  #backlogReads: number[] = [];
  /** The latest time that a key of the backlog has been told to come back at. */
  #lastAppointment = 0;

  constructor(options: LimiterOptions) {
    this.#options = options;
  }

  /** Throws `RateLimited` during a rate limit, and `Deferred` for a sweep if the quota is low. */
  admitRead(use: "read" | "sweep", resource: Resource): Promise<void> {
    return this.#admit(use, resource, use === "sweep" ? "task" : null);
  }

  /** Throws `Deferred` if a key of the backlog may not be read yet. Each is given a time of its own, in turn. */
  async admitBacklog(key: Key): Promise<void> {
    const { writeGapMs, now } = this.#options;
    const pace = await this.#read();
    if (pace.line.some((entry) => entry.closesGate && isSame(entry, key))) return;
    const opensAt = Math.max(pace.heldUntil, lowUntil(pace, "backlog"));
    // The gap between writes already paces the key that holds the slot.
    if (writeGapMs === 0 || isSame(pace.line[0], key)) {
      if (opensAt > now()) throw new Deferred(opensAt);
      return;
    }
    this.#backlogReads = this.#backlogReads.filter((at) => at > now() - MINUTE);
    const oldest = this.#backlogReads.at(-BACKLOG_READS_A_MINUTE);
    const freeAt = Math.max(opensAt, oldest === undefined ? 0 : oldest + MINUTE);
    if (freeAt <= now()) return void this.#backlogReads.push(now());
    this.#lastAppointment = Math.max(freeAt, this.#lastAppointment + MINUTE / BACKLOG_READS_A_MINUTE);
    throw new Deferred(this.#lastAppointment);
  }

  /**
   * Returns when the write may be sent, and throws `RateLimited` during a rate limit. It sleeps only for the gap
   * between two writes: any longer wait throws `Deferred`.
   */
  async admitWrite(request: Claim, resource: Resource): Promise<void> {
    const { writeGapMs, now, pauseUntil, canPause = () => true } = this.#options;
    const { key, use, priority } = request;
    if (writeGapMs === 0) {
      const tier = tierOf({ closesGate: use === "gate", isVerdict: use === "verdict", priority });
      return this.#admit(use, resource, tier);
    }
    const deadline = use === "merge" ? now() + LONGEST_PAUSE_BEFORE_MERGE : Number.POSITIVE_INFINITY;
    for (;;) {
      // The queue allows for a low quota itself, so that a key which must wait gives up the slot.
      await this.#admit(use, resource, null);
      const answer = await this.#change(key, (pace) => claim(pace, request, now(), writeGapMs));
      if (answer.kind === "go") return;
      if (answer.kind === "leave" || answer.until > deadline || (canStopAt(request) && !canPause()))
        throw new Deferred(answer.until);
      await pauseUntil(answer.until);
    }
  }

  async releaseWriteSlot(key: Key): Promise<void> {
    const { writeGapMs, now } = this.#options;
    if (writeGapMs > 0) await this.#change(key, (pace) => leaveQueue(pace, key, now(), writeGapMs));
  }

  /** The blobs that a key has uploaded for its next commit, by a digest of their content. */
  async uploadsOf(key: Key): Promise<Readonly<Record<string, string>>> {
    const kept = (await this.#read()).uploads[nameOf(key)];
    return kept && kept.since > this.#options.now() - UPLOADS_LAST ? kept.blobs : {};
  }

  /** Keeps a key's uploads for whichever process runs it next. Null forgets them. */
  async keepUploads(key: Key, blobs: Readonly<Record<string, string>> | null): Promise<void> {
    const now = this.#options.now();
    await this.#change(undefined, (pace) => {
      const fresh = new Map(
        Object.entries(pace.uploads).filter(([, { since }]) => since > now - UPLOADS_LAST),
      );
      if (blobs) fresh.set(nameOf(key), { since: fresh.get(nameOf(key))?.since ?? now, blobs });
      else fresh.delete(nameOf(key));
      pace.uploads = Object.fromEntries(fresh);
    });
  }

  /** Records the remaining quota from a reply's headers. Until it runs low, most replies are not worth a write. */
  async observe(resource: Resource, headers: unknown): Promise<void> {
    const said = quotaHeaders.safeParse(headers).data;
    if (!said) return;
    const quota = {
      limit: said["x-ratelimit-limit"],
      remaining: said["x-ratelimit-remaining"],
      resetAt: said["x-ratelimit-reset"] * SECOND,
    };
    const step = `${quota.resetAt} ${Math.ceil((100 * quota.remaining) / quota.limit)}`;
    if (this.#recorded.get(resource) === step && !isLow(quota, "task")) return;
    this.#recorded.set(resource, step);
    await this.#change(undefined, ({ quotas }) => {
      // Replies can overtake each other.
      const known = quotas[resource];
      const isNewer = known?.resetAt === quota.resetAt ? quota.remaining < known.remaining : true;
      if (isNewer && quota.resetAt >= (known?.resetAt ?? 0)) quotas[resource] = quota;
    });
  }

  /** Pauses the whole installation after a secondary limit, and returns an error that says until when. */
  async obey(limit: RateLimited, refused: WriteKind | "read"): Promise<RateLimited> {
    // A spent quota is recorded by `observe`, and blocks only REST or only GraphQL.
    if (limit.kind === "quota") return limit;
    const now = this.#options.now();
    const until = await this.#change(undefined, (pace) => {
      if (pace.heldUntil <= now) pace.strikes = now < pace.heldUntil + STRIKE_MEMORY ? pace.strikes + 1 : 0;
      const backOff = limit.kind === "untimed" ? Math.min(MINUTE * 2 ** pace.strikes, LONGEST_BACK_OFF) : 0;
      pace.heldUntil = Math.max(pace.heldUntil, limit.retryAt, now + backOff);
      if (refused !== "read") noteRefusal(pace, refused, now);
      return pace.heldUntil;
    });
    return new RateLimited(until, { cause: limit.cause, kind: limit.kind });
  }

  async #admit(use: Use, resource: Resource, tier: Tier | null): Promise<void> {
    const pace = await this.#read();
    const now = this.#options.now();
    const held = heldUntil(pace, use, resource);
    if (held > now) throw new RateLimited(held);
    if (tier && lowUntil(pace, tier) > now) throw new Deferred(lowUntil(pace, tier));
  }

  async #read(): Promise<Pace> {
    return parse(await this.#options.paces.read(this.#options.installation));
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

function nameOf({ repository, number }: Key): string {
  return `${repository}#${number}`;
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
