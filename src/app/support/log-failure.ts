import type { Logger } from "probot";
import { RateLimited, RepositoryGone } from "../../github/errors.ts";
import { FromNewerRelease, isDamage, RESTORE_ADVICE } from "../../store/damage.ts";

type FailureKind = "rate_limited" | "repository_gone" | "damage" | "newer_release" | "error";

/** Logs a failure without its secrets, and gives its kind. One that is to be expected is only a warning. */
export function logFailure(
  log: Logger,
  redact: (text: string) => string,
  error: unknown,
  doing: string,
): FailureKind {
  // The error itself is never logged, because Octokit's errors carry the whole request.
  const { message, stack = "" } = error instanceof Error ? error : new Error(String(error));
  const kind = kindOf(error);
  if (kind === "damage")
    log.error({ kind }, redact(`Failed ${doing}, as the store is damaged: ${message}\n${RESTORE_ADVICE}`));
  else if (kind === "error") log.error({ kind, stack: redact(stack) }, redact(`Failed ${doing}: ${message}`));
  else log.warn({ kind }, redact(`Stopped ${doing}: ${message}`));
  return kind;
}

function kindOf(error: unknown): FailureKind {
  if (isDamage(error)) return "damage";
  if (error instanceof FromNewerRelease) return "newer_release";
  if (error instanceof RateLimited) return "rate_limited";
  return error instanceof RepositoryGone ? "repository_gone" : "error";
}
