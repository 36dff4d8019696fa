import { setImmediate } from "node:timers/promises";

const LARGEST_GROUP = 200;

interface Waiting<Item, Result> {
  readonly item: Item;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

/** Gathers what arrives while the disk is busy, so that one sync serves all of it. It never waits on a timer. */
export class GroupCommit<Item, Result> {
  readonly #commit: (items: readonly Item[]) => Promise<readonly Result[]>;
  readonly #waiting: Waiting<Item, Result>[] = [];
  #isFlushing = false;

  /** `commit` stores all of its items or none, and gives a result for each, in order. */
  constructor(commit: (items: readonly Item[]) => Promise<readonly Result[]>) {
    this.#commit = commit;
  }

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      if (!this.#isFlushing) void this.#flush();
    });
  }

  async #flush(): Promise<void> {
    this.#isFlushing = true;
    while (this.#waiting.length > 0) {
      await this.#gather();
      await this.#settle(this.#waiting.splice(0, LARGEST_GROUP));
    }
    this.#isFlushing = false;
  }

  /** Lets the server read the requests that have arrived, until a turn of the event loop brings no more. */
  async #gather(): Promise<void> {
    let gathered: number;
    do {
      gathered = this.#waiting.length;
      await setImmediate();
    } while (this.#waiting.length > gathered && this.#waiting.length < LARGEST_GROUP);
  }

  async #settle(group: readonly Waiting<Item, Result>[]): Promise<void> {
    try {
      const results = await this.#commit(group.map(({ item }) => item));
      for (const [index, result] of results.entries()) group[index]?.resolve(result);
    } catch (error) {
      if (group.length === 1) group[0]?.reject(error);
      // One item that cannot be stored must not take the others with it.
      else await Promise.all(group.map((waiting) => this.#settle([waiting])));
    }
  }
}
