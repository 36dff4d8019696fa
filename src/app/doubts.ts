import { RateLimited, RepositoryGone } from "../github/errors.ts";
import type { RepositoryClient } from "../github/github.ts";
import { type Key, keyId } from "../store/key.ts";
import { intentsOf, isDoubt } from "./intents.ts";
import type { Ports } from "./support/ports.ts";
import { Writer } from "./writes.ts";

/**
 * Looks for every creation whose reply was lost, before any rule decides. People may have answered it, or
 * stopped the task, since: then no rule asks for it again, and yet it is there.
 */
export async function settleDoubts(ports: Ports, client: RepositoryClient, key: Key): Promise<void> {
  const { store, report } = ports;
  const ledger = await store.ledger.read(key);
  const doubts = [...intentsOf(ledger).values()].filter(isDoubt);
  const writer = new Writer(ports, client, key, ledger);
  for (const doubt of doubts) {
    try {
      if (doubt.place) await writer.look(doubt.place, doubt);
    } catch (error) {
      if (error instanceof RateLimited || error instanceof RepositoryGone) throw error;
      // The gates must not wait for it.
      report(error, `looking for the write ${doubt.name} of ${keyId(key)}`);
    }
  }
}
