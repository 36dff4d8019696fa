/** GitHub definitely did not make the write. After any other error, it may have. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly status: number;

  constructor(status: number, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
  }
}

/** GitHub turned the request away, and will do so until `retryAt`. */
export class RateLimited extends Error {
  override readonly name = "RateLimited";
  /** In milliseconds since the epoch. */
  readonly retryAt: number;

  constructor(retryAt: number, options?: ErrorOptions) {
    super(`GitHub's rate limit holds this installation until ${new Date(retryAt).toISOString()}.`, options);
    this.retryAt = retryAt;
  }
}

/** There is nothing to work on: the repository is deleted or empty, or the App has lost access to it. */
export class RepositoryGone extends Error {
  override readonly name = "RepositoryGone";
}
