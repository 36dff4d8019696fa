import { keepsFailing } from "../core/messages/troubles.ts";
import { dayOf } from "../core/model/time.ts";
import { type Key, keyId } from "../store/key.ts";
import type { Ports } from "./ports.ts";
import { Writer } from "./writes.ts";

/** With the back-off between them, about a quarter of an hour. */
const FAILURES_BEFORE_SAYING_SO = 10;

/**
 * Tells people, once a day, that a key keeps failing. No rule can: without a snapshot there is no decision,
 * and the status comment and checks go on saying whatever they said last.
 */
export async function signalDistress(ports: Ports, key: Key): Promise<void> {
  const { store, github, clock } = ports;
  const state = await store.keys.get(key);
  if (!state || state.attempts < FAILURES_BEFORE_SAYING_SO) return;
  try {
    const ledger = await store.ledger.read(key);
    const [labeller = null] = ledger.flatMap(({ event }) =>
      event.type === "task.started" ? [event.by] : [],
    );
    const { ref } = await store.repositories.get(key.repository);
    await new Writer(ports, github.repository(ref), key, ledger).perform({
      name: `distress/${dayOf(clock.now())}`,
      write: { kind: "comment", issue: key.number, body: keepsFailing(labeller, keyId(key)) },
    });
  } catch (error) {
    ports.report(error, `saying that ${keyId(key)} keeps failing`);
  }
}
