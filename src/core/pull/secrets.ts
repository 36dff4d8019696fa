import type { Check, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";

/** Dependabot's pushes start workflows without Actions secrets, and those of a workflow's own token start none. */
const PUSH_WITHOUT_SECRETS = ["dependabot[bot]", "github-actions[bot]"];

/**
 * Whether GitHub keeps the repository's secrets from a pull request's code. Slicewise then keeps them too: it runs the
 * code on a fork's terms, and adds no commit, since its own push would start CI with every secret.
 */
export function isKeptFromSecrets({ facts, situation }: Turn, pull: Pull): boolean {
  if (pull.isFork || pull.checks.some(isRunAwaitingApproval)) return true;
  const { login } = pull.author;
  if (login === situation.self || facts.isWriter(login, { fresh: false })) return false;
  const push = facts.get("pushes", { branch: pull.headBranch }).findLast(({ head }) => head === pull.head);
  return !push || PUSH_WITHOUT_SECRETS.includes(push.by);
}

/** Such a run has no job yet. A job that waits is held by its environment, after other jobs have run. */
function isRunAwaitingApproval({ id, state }: Check): boolean {
  return id === null && state === "action_required";
}
