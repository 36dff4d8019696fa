import { code } from "../markdown/write/defuse.ts";

/** What GitHub's push protection found. It names only kinds of secret, so no message can repeat one. */

const SOURCES = "the issue, a comment, the diff or a check's output";

function found(kinds: readonly string[]): string {
  return `GitHub's push protection found a secret${kinds.length > 0 ? ` (${kinds.map((kind) => code(kind)).join(", ")})` : ""}`;
}

export function secretRemoved(kinds: readonly string[]): string {
  return `${found(kinds)} in an agent's instructions, which quote ${SOURCES}. Slicewise left whatever looks like a credential out of them, and carries on. If the secret is real, revoke it: it is still where it was quoted from.`;
}

export function runHoldsSecret(kinds: readonly string[]): string {
  return `${found(kinds)} in the run's instructions, which hold the config's commands and quote ${SOURCES}. If it is real, revoke it. Then remove it there, or ask an administrator to exempt this App from push protection.`;
}

export function writeHoldsSecret(kinds: readonly string[]): string {
  return `${found(kinds)}. If it is real, revoke it. Then remove it from the branch's commits, or ask an administrator to allow it.`;
}

/** The reason for a failed attempt, which both the next agent and a person may read. */
export function changeHoldsSecret(kinds: readonly string[]): string {
  return `${found(kinds)} in a file that the change writes, so none of it was committed. Read secrets from the environment, and use plainly fake ones in tests.`;
}
