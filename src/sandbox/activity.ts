/** Counts work in progress, so that a caller can wait for quiet instead of sleeping. */

type Kind = "request" | "delivery" | "run";

export class Activity {
  readonly #open = new Map<Promise<unknown>, Kind>();

  track<T>(kind: Kind, work: Promise<T>): Promise<T> {
    const tracked = work.finally(() => this.#open.delete(tracked));
    this.#open.set(tracked, kind);
    return tracked;
  }

  isIdle(kind?: Kind): boolean {
    return this.#pending(kind).length === 0;
  }

  async idle(kind?: Kind): Promise<void> {
    while (!this.isIdle(kind)) await Promise.allSettled(this.#pending(kind));
  }

  #pending(kind: Kind | undefined): Promise<unknown>[] {
    return [...this.#open].filter(([, its]) => kind === undefined || its === kind).map(([work]) => work);
  }
}
