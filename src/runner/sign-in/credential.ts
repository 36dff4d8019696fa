type HeaderValues = Readonly<Record<string, string>>;

export interface Unsigned {
  readonly url: URL;
  readonly headers: HeaderValues;
  readonly body: Buffer;
}

export interface Credential {
  /** The headers to add to this request. */
  sign(request: Unsigned, now: number): HeaderValues;
  readonly expiresAt: number;
}

export interface CredentialSource {
  current(): Promise<Credential>;
  /** Drops a credential that the provider refused. Returns whether another can be had. */
  discard(refused: Credential): boolean;
}

export function fixed(headers: HeaderValues): CredentialSource {
  const credential = { sign: () => headers, expiresAt: Infinity };
  return { current: () => Promise.resolve(credential), discard: () => false };
}

const RENEW_EARLY_MS = 120_000;

/** Holds one short-lived credential for all of a job's calls, which share each exchange. */
export class Renewing implements CredentialSource {
  readonly #obtain: () => Promise<Credential>;
  readonly #now: () => number;
  #held: { readonly credential: Credential; readonly renewAt: number } | null = null;
  #renewal: Promise<Credential> | null = null;

  constructor(obtain: () => Promise<Credential>, now: () => number) {
    this.#obtain = obtain;
    this.#now = now;
  }

  async current(): Promise<Credential> {
    if (this.#held && this.#now() < this.#held.renewAt) return this.#held.credential;
    this.#renewal ??= this.#renew().finally(() => (this.#renewal = null));
    return this.#renewal;
  }

  discard(refused: Credential): boolean {
    // Another call may have met the same refusal, and renewed already.
    if (this.#held?.credential === refused) this.#held = null;
    return true;
  }

  async #renew(): Promise<Credential> {
    try {
      const credential = await this.#obtain();
      const life = credential.expiresAt - this.#now();
      this.#held = { credential, renewAt: credential.expiresAt - Math.min(RENEW_EARLY_MS, life / 2) };
      return credential;
    } catch (error) {
      // An early renewal that fails costs nothing while the old credential lasts.
      if (this.#held && this.#now() < this.#held.credential.expiresAt) return this.#held.credential;
      throw error;
    }
  }
}
