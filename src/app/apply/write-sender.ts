import { type Entry, type LedgerEvent, locationOf, type WriteLocation } from "../../core/ledger/events.ts";
import type { WriteName } from "../../core/ledger/names.ts";
import { foldWrites } from "../../core/ledger/writes.ts";
import { isNonIdempotent, type NamedWrite, useOf, type Write } from "../../core/model/effects.ts";
import {
  LOOKS_SPARED,
  nextLook,
  type UnconfirmedWrite,
  unconfirmedWrites,
} from "../../core/sending/unconfirmed-writes.ts";
import { Deferred, RateLimited, Refusal } from "../../github/errors.ts";
import type { RepositoryClient } from "../../github/github.ts";
import { type Key, keyId } from "../../store/key.ts";
import type { Ports } from "../support/ports.ts";
import { randomToken } from "../support/random.ts";
import { endsPass } from "./ends-pass.ts";

/** Sends one pass's writes, each at most once for its name, whatever becomes of the replies. */
export class WriteSender {
  readonly #ports: Ports;
  readonly #client: RepositoryClient;
  readonly #key: Key;
  #ledger: readonly Entry[];
  /** Whether any write has moved on, so that there is something new to decide from. */
  hasProgressed = false;

  constructor(ports: Ports, client: RepositoryClient, key: Key, ledger: readonly Entry[]) {
    this.#ports = ports;
    this.#client = client;
    this.#key = key;
    this.#ledger = ledger;
  }

  /** When each unconfirmed write is to be looked for again. */
  get nextLooks(): number[] {
    const now = this.#ports.clock.now();
    return unconfirmedWrites(foldWrites(this.#ledger)).flatMap((lost) => nextLook(lost, now) ?? []);
  }

  async perform({ name, write }: NamedWrite): Promise<void> {
    const writes = foldWrites(this.#ledger);
    const { receipt, marker = randomToken() } = writes.get(name) ?? {};
    if (receipt) return;
    const lost = unconfirmedWrites(writes).find((candidate) => candidate.name === name);
    if (lost && isNonIdempotent(write)) {
      if (lost.missCountsAt <= this.#ports.clock.now()) await this.#look(locationOf(write), lost);
      return;
    }
    // The slot comes before the intent, so that waiting for it leaves nothing in the ledger.
    await this.#client.acquireWriteSlot(useOf(write));
    if (isNonIdempotent(write))
      await this.#record({ type: "write.intended", name, marker, place: locationOf(write) });
    await this.#record(await this.#send(name, write, marker));
    this.hasProgressed = true;
  }

  /**
   * Looks for every unconfirmed write before any rule decides. If the task has since stopped or moved on, no
   * rule asks for the write again, though it may have happened.
   */
  async findUnconfirmedWrites(): Promise<void> {
    for (const lost of unconfirmedWrites(foldWrites(this.#ledger))) {
      try {
        if (lost.location) await this.#look(lost.location, lost);
      } catch (error) {
        if (endsPass(error)) throw error;
        // A failed look is only reported, because the gates must not wait for it.
        this.#ports.report(error, `looking for the write ${lost.name} of ${keyId(this.#key)}`);
      }
    }
  }

  async #look(location: WriteLocation, lost: UnconfirmedWrite): Promise<void> {
    const { name, marker, firstAt, missCountsAt, isLastLook } = lost;
    const counts = missCountsAt <= this.#ports.clock.now();
    const receipt = await this.#client.find(location, marker, firstAt);
    if (receipt) await this.#record({ type: "write.done", name, receipt });
    else if (counts) await this.#record({ type: "write.missed", name });
    // After the last miss the next pass resends, so that a merge still follows straight on a snapshot.
    if (receipt || (counts && isLastLook)) this.hasProgressed = true;
  }

  async #send(name: WriteName, write: Write, marker: string): Promise<LedgerEvent> {
    try {
      return { type: "write.done", name, receipt: await this.#client.send(write, marker) };
    } catch (error) {
      if (error instanceof Refusal) {
        const { status, message, secrets } = error;
        return { type: "write.refused", name, status, message, ...(secrets && { secrets }) };
      }
      const misses = (count: number): LedgerEvent[] =>
        Array.from({ length: count }, () => ({ type: "write.missed", name }));
      if (isNonIdempotent(write) && error instanceof Deferred)
        await this.#record(...misses(LOOKS_SPARED.neverSent));
      if (isNonIdempotent(write) && error instanceof RateLimited)
        await this.#record(...misses(LOOKS_SPARED.rateLimited));
      throw error;
    }
  }

  async #record(...events: LedgerEvent[]): Promise<void> {
    const { store, clock } = this.#ports;
    this.#ledger = await store.ledger.append(this.#key, { after: this.#ledger, events, at: clock.now() });
  }
}
