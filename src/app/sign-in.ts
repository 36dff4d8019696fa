import { MINUTE, SECOND } from "../core/model/time.ts";
import type { Identity } from "../github/client/context.ts";
import { isUnanswered, statusOf } from "../github/client/failures.ts";
import { RateLimited } from "../github/errors.ts";
import type { GitHub } from "../github/github.ts";
import type { Clock } from "./support/time.ts";

/** After failing to sign in for this long the server exits, so that its supervisor shows the problem. */
const PATIENCE = MINUTE;

/** Asks GitHub who the App is. It tries again, so that a brief outage does not stop a server from starting. */
export async function signIn(github: Pick<GitHub, "identity">, clock: Clock): Promise<Identity> {
  const deadline = clock.now() + PATIENCE;
  for (let pause = SECOND; ; pause *= 2) {
    try {
      return await github.identity();
    } catch (error) {
      const isLimited = error instanceof RateLimited;
      if (isUnanswered(error))
        throw explain(
          error,
          "Check GITHUB_API_URL, and HTTPS_PROXY if this machine needs a proxy to reach it.",
        );
      if (!isLimited && (statusOf(error) ?? 0) < 500)
        throw explain(error, "Check APP_ID, the private key and GITHUB_API_URL.");
      const retryAt = Math.max(clock.now() + pause, isLimited ? error.retryAt : 0);
      if (retryAt > deadline)
        throw explain(error, "GitHub is failing or limiting requests, so start again later.");
      await new Promise<void>((resolve) => clock.at(retryAt, resolve));
    }
  }
}

function explain(error: unknown, advice: string): Error {
  const reason = error instanceof Error ? error.message : String(error);
  return new Error(`Cannot sign in to GitHub as the App (${reason}). ${advice}`, { cause: error });
}
