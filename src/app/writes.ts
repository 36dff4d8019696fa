import { type Creation, isCreation, isMerge, type NamedWrite, type Write } from "../core/model/effects.ts";
import type { Entry, LedgerEvent } from "../core/model/events.ts";
import { MINUTE, SECOND } from "../core/model/time.ts";
import { Deferred, RateLimited, Refusal } from "../github/errors.ts";
import type { RepositoryClient } from "../github/github.ts";
import type { Key } from "../store/key.ts";
import type { Ports } from "./ports.ts";
import { randomToken } from "./random.ts";

/** How long GitHub's lists are given to show something that has just been made. */
export const LIST_LAG = 10 * SECOND;

const LOOKS_BEFORE_RESENDING = 2;
const LONGEST_GAP_BETWEEN_LOOKS = 10 * MINUTE;

/** What the ledger knows of a creation that has been sent, or was about to be. */
interface Intent {
  /** The first intent's serves every later one, so that any copy which reached GitHub can be found. */
  readonly marker: string;
  readonly firstAt: number;
  readonly sends: number;
  /** When the last send was looked for in vain. Null if it was refused, so that there is nothing to find. */
  readonly misses: readonly number[] | null;
}

/** Sends one pass's writes, each at most once for its name, whatever becomes of the replies. */
export class Writer {
  readonly #ports: Ports;
  readonly #client: RepositoryClient;
  readonly #key: Key;
  #ledger: readonly Entry[];
  /** Whether any write has moved on, so that there is something new to decide from. */
  hasProgressed = false;
  /** When each write that has gone missing is to be looked for again. */
  readonly nextLooks: number[] = [];

  constructor(ports: Ports, client: RepositoryClient, key: Key, ledger: readonly Entry[]) {
    this.#ports = ports;
    this.#client = client;
    this.#key = key;
    this.#ledger = ledger;
  }

  async perform({ name, write }: NamedWrite): Promise<void> {
    if (this.#ledger.some(({ event }) => event.type === "write.done" && event.name === name)) return;
    const intent = intentOf(name, this.#ledger);
    const marker = intent?.marker ?? randomToken();
    if (isCreation(write) && intent?.misses && intent.misses.length < LOOKS_BEFORE_RESENDING)
      return this.#look(name, write, intent);
    // Before the intent, so that waiting leaves nothing in the ledger.
    await this.#client.takeTurn(isMerge(write) ? "merge" : "write");
    if (isCreation(write)) await this.#record({ type: "write.intended", name, marker });
    await this.#record(await this.#send(name, write, marker));
    this.hasProgressed = true;
  }

  async #send(name: string, write: Write, marker: string): Promise<LedgerEvent> {
    try {
      return { type: "write.done", name, receipt: await this.#client.send(write, marker) };
    } catch (error) {
      if (error instanceof Refusal)
        return { type: "write.refused", name, status: error.status, message: error.message };
      const miss = { type: "write.missed", name } as const;
      // What was never sent needs no looking for. What GitHub turned away gets one look, to be sure.
      if (isCreation(write) && error instanceof Deferred) await this.#record(miss, miss);
      if (isCreation(write) && error instanceof RateLimited) await this.#record(miss);
      throw error;
    }
  }

  async #look(name: string, creation: Creation, { marker, firstAt, sends, misses }: Intent): Promise<void> {
    const { clock } = this.#ports;
    // It grows, so that a write which always fails does not fill the ledger.
    const gap = Math.min(LIST_LAG * 2 ** (sends - 1), LONGEST_GAP_BETWEEN_LOOKS);
    const lastMiss = misses?.at(-1);
    if (lastMiss !== undefined && clock.now() < lastMiss + gap) {
      this.nextLooks.push(lastMiss + gap);
      return;
    }
    const receipt = await this.#client.find(creation, marker, firstAt);
    await this.#record(receipt ? { type: "write.done", name, receipt } : { type: "write.missed", name });
    // After the second miss it is the next pass that sends, so that a merge follows straight on a snapshot.
    if (receipt || lastMiss !== undefined) this.hasProgressed = true;
    else this.nextLooks.push(clock.now() + gap);
  }

  async #record(...events: LedgerEvent[]): Promise<void> {
    const { store, clock } = this.#ports;
    this.#ledger = await store.ledger.append(this.#key, { after: this.#ledger, events, at: clock.now() });
  }
}

function intentOf(name: string, ledger: readonly Entry[]): Intent | null {
  const entries = ledger.filter(({ event }) => "name" in event && event.name === name);
  const intents = entries.flatMap(({ seq, at, event }) =>
    event.type === "write.intended" ? [{ seq, at, marker: event.marker }] : [],
  );
  const [first, last] = [intents.at(0), intents.at(-1)];
  if (!first || !last) return null;
  const since = entries.filter(({ seq }) => seq > last.seq);
  const misses = since.filter(({ event }) => event.type === "write.missed").map(({ at }) => at);
  const isRefused = since.some(({ event }) => event.type === "write.refused");
  return {
    marker: first.marker,
    firstAt: first.at,
    sends: intents.length,
    misses: isRefused ? null : misses,
  };
}
