import type { Receipt, WriteLocation } from "../../../src/core/ledger/events.ts";
import {
  isNonIdempotent,
  type NamedWrite,
  type Projection,
  type Write,
} from "../../../src/core/model/effects.ts";
import { commentsIn } from "../../../src/core/model/snapshot.ts";
import { SECOND } from "../../../src/core/model/time.ts";
import { Refusal } from "../../../src/github/errors.ts";
import type { History } from "./history.ts";
import { promised } from "./oracle/breach.ts";
import { witness } from "./oracle/oracle.ts";
import { project, send } from "./world/writes.ts";

const LIST_LAG = 5 * SECOND;

/** A request that got no answer, and may or may not have had its effect. */
export class NoReply extends Error {}

/** The App's line to the world, on which writes are refused, and requests and replies are lost. */
export class Client {
  readonly #history: History;
  /** By marker, the writes that took effect and would do harm twice. */
  readonly #made = new Map<string, { write: Write; receipt: Receipt; at: number; restores: number }>();
  /** The writes of the decision that is being applied. */
  writes: readonly NamedWrite[] = [];
  isReliable = true;

  constructor(history: History) {
    this.#history = history;
  }

  async acquireWriteSlot() {}

  async project(projection: Projection) {
    const loss = this.#loss();
    if (loss !== "request") project(this.#history.world, projection);
    if (loss) this.#lose(loss, projection.kind);
  }

  async send(write: Write, marker: string) {
    const { world, record, odds } = this.#history;
    const named = this.writes.find((each) => each.write === write) as NamedWrite;
    // A restore can bring back a refusal, and lose the send that got through after it.
    promised(this.#lookUp(marker)?.restores !== record.restores, `Promise 5: sends ${named.name} twice`);
    const loss = this.#loss();
    if (loss === "request") this.#lose(loss, named.name);

    const isRefused = write.kind === odds.ban || world.dice.chance(odds.refusal);
    const answer = isRefused ? { status: 403, message: "Forbidden" } : send(world, write, marker);
    if ("status" in answer) {
      record.isRefused = true;
      world.tell(`    ${named.name} is refused: ${answer.message}`);
      throw new Refusal(answer.status, answer.message);
    }
    world.tell(`    ${named.name} ${answer.number ? `#${answer.number}` : (answer.sha ?? "")}`);
    witness(this.#history, named, answer);
    if (isNonIdempotent(write))
      this.#made.set(marker, { write, receipt: answer, at: world.now, restores: record.restores });
    if (loss) this.#lose(loss, named.name);
    return answer;
  }

  async find(_location: WriteLocation, marker: string) {
    const { world, record } = this.#history;
    const made = this.#lookUp(marker);
    if (!made || (world.now < made.at + LIST_LAG && world.dice.chance(0.3))) return null;
    record.reached.add("lost reply found");
    return made.receipt;
  }

  /** Whether a write that the App still asks for has in fact been made. */
  hasMade(marker: string | undefined) {
    return marker !== undefined && this.#lookUp(marker) !== undefined;
  }

  /** A comment that was deleted leaves nothing to find, and nor does a run that never appeared. */
  #lookUp(marker: string) {
    const { world } = this.#history;
    const made = this.#made.get(marker);
    if (made?.write.kind === "dispatch")
      return world.runs.some(({ shown, fate }) => String(shown.id) === made.receipt.id && fate !== "lost")
        ? made
        : undefined;
    if (made?.write.kind !== "comment" && made?.write.kind !== "reply") return made;
    return commentsIn(world).some(({ body }) => body.includes(marker)) ? made : undefined;
  }

  #loss() {
    const { world, odds } = this.#history;
    return !this.isReliable && world.dice.chance(odds.loss)
      ? world.dice.oneOf("reply", "reply", "request")
      : null;
  }

  #lose(loss: string, what: string): never {
    this.#history.world.tell(`    the ${loss} for ${what} is lost`);
    throw new NoReply();
  }
}
