/** Both CLIs drop a request that has been silent for five minutes, so the proxy gives up before they do. */
export const PATIENCE_MS = 4 * 60_000;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** Paces a call's tries while the provider is in trouble. The agent's own retries share it, so none starts afresh. */
export class BackOff {
  #trouble: { readonly since: number; readonly failures: number } | null = null;
  #nextTryAt = 0;

  waitAt(now: number): number {
    return Math.max(0, this.#nextTryAt - now);
  }

  /** Notes a failure that may pass, and returns whether another try is worth the wait. */
  failedAt(now: number, resumeAt = 0): boolean {
    const { since, failures } = this.#trouble ?? { since: now, failures: 0 };
    this.#trouble = { since, failures: failures + 1 };
    const next = Math.max(now + Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS), resumeAt);
    const isWorthIt = next <= since + PATIENCE_MS;
    if (isWorthIt) this.#nextTryAt = next;
    return isWorthIt;
  }

  reset(): void {
    this.#trouble = null;
  }
}
