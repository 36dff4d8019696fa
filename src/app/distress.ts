import { writeName } from "../core/ledger/names.ts";
import { keepsFailing } from "../core/messages/troubles.ts";
import { dayOf } from "../core/model/time.ts";
import { Deferred } from "../github/errors.ts";
import { type Key, keyId } from "../store/key.ts";
import { Writer } from "./apply/write-sender.ts";
import type { Ports } from "./support/ports.ts";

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
    const name = writeName.keepsFailing(dayOf(clock.now()));
    const isTried = ledger.some(
      ({ event }) => (event.type === "write.done" || event.type === "write.refused") && event.name === name,
    );
    if (isTried) return;
    const [labeller = null] = ledger.flatMap(({ event }) =>
      event.type === "task.started" ? [event.by] : [],
    );
    const client = github.repository((await store.repositories.get(key.repository)).ref, key.number);
    await new Writer(ports, client, key, ledger)
      .perform({
        name,
        write: { kind: "comment", issue: key.number, body: keepsFailing(labeller, keyId(key)) },
      })
      .finally(() => client.endTurn());
  } catch (error) {
    if (!(error instanceof Deferred)) ports.report(error, `saying that ${keyId(key)} keeps failing`);
  }
}
