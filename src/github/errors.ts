/** GitHub definitely did not make the write. After any other error, it may have. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly status: number;
  /** If push protection refused the write, the kinds of secret that it named, which may be none. */
  readonly secrets: string[] | undefined;

  constructor(status: number, message: string, options?: ErrorOptions & Pick<Partial<Refusal>, "secrets">) {
    super(message, options);
    this.status = status;
    this.secrets = options?.secrets;
  }
}

/** GitHub turned the request away, and will do so until `retryAt`. */
export class RateLimited extends Error {
  override readonly name = "RateLimited";
  /** The time when the limit ends, in milliseconds since the epoch. */
  readonly retryAt: number;
  /** `quota` is a spent primary limit. The others are secondary limits, with or without `retry-after`. */
  readonly kind: "quota" | "timed" | "untimed";

  constructor(retryAt: number, options?: ErrorOptions & { readonly kind?: RateLimited["kind"] }) {
    super(`GitHub's rate limit holds this installation until ${new Date(retryAt).toISOString()}.`, options);
    this.retryAt = retryAt;
    this.kind = options?.kind ?? "timed";
  }
}

/** The limiter held the request back, because other work comes first. This does not count as a failure. */
export class Deferred extends Error {
  override readonly name = "Deferred";
  /** When to ask again, if nothing wakes the key before. */
  readonly retryAt: number;

  constructor(retryAt: number) {
    super(`Until ${new Date(retryAt).toISOString()}, what GitHub's limits allow is kept for other work.`);
    this.retryAt = retryAt;
  }
}

/** There is nothing to work on: the repository is deleted or empty, or the App has lost access to it. */
export class RepositoryGone extends Error {
  override readonly name = "RepositoryGone";
}
