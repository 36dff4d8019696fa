import { PRIORITIES, type Priority, rankOf } from "../../core/model/priority.ts";
import { type Key, keyId } from "../../store/key.ts";

/** One run in this many goes to a task, and one to the backlog, whatever else is waiting. */
const TURNS = 8;

/**
 * The keys that wait for a worker, by priority. Within one, repositories are served round-robin, so one with a
 * thousand keys delays no other.
 */
export class WaitingKeys {
  readonly #lanes: Record<Priority, Map<number, Set<number>>> = {
    person: new Map(),
    task: new Map(),
    backlog: new Map(),
  };
  readonly #priorities = new Map<string, Priority>();
  #turn = 0;

  /** Adds a key, or moves it up if it waits with a lower priority. */
  add(key: Key, priority: Priority): void {
    const before = this.#priorities.get(keyId(key));
    if (before !== undefined && rankOf(before) <= rankOf(priority)) return;
    if (before !== undefined) this.#remove(key, before);
    this.#priorities.set(keyId(key), priority);
    const lane = this.#lanes[priority];
    lane.set(key.repository, (lane.get(key.repository) ?? new Set<number>()).add(key.number));
  }

  take(): Key | null {
    this.#turn = (this.#turn + 1) % TURNS;
    const favoured = this.#turn === 0 ? "backlog" : this.#turn === TURNS / 2 ? "task" : "person";
    for (const priority of [favoured, ...PRIORITIES] as const) {
      const lane = this.#lanes[priority];
      const [next] = lane;
      const [number] = next?.[1] ?? [];
      if (!next || number === undefined) continue;
      const [repository, numbers] = next;
      lane.delete(repository);
      lane.set(repository, numbers);
      this.#remove({ repository, number }, priority);
      return { repository, number };
    }
    return null;
  }

  #remove(key: Key, priority: Priority): void {
    const numbers = this.#lanes[priority].get(key.repository);
    numbers?.delete(key.number);
    if (numbers?.size === 0) this.#lanes[priority].delete(key.repository);
    this.#priorities.delete(keyId(key));
  }
}
