import type { WriteName } from "../ledger/names.ts";
import { digest } from "../review/diff.ts";
import type { Turn } from "../turn/turn.ts";

/**
 * The App may not write workflows. GitHub can count an outdated copy of one as a change to it, and so refuse a
 * branch whose own commits touch none.
 */

export function isWorkflow(path: string): boolean {
  return path.startsWith(".github/workflows/");
}

/** A digest of a commit's workflow files. */
export function workflowsAt({ facts }: Turn, commit: string): string {
  const files = [...facts.get("tree", { commit }).entries].filter(([path]) => isWorkflow(path));
  return digest(files.map(([path, { sha }]) => `${path} ${sha}`).sort());
}

export function haveSameWorkflows(turn: Turn, one: string, other: string): boolean {
  return one === other || workflowsAt(turn, one) === workflowsAt(turn, other);
}

/** Whether a commit's workflows differ from the default branch's. */
export function hasOtherWorkflows(turn: Turn, commit: string): boolean {
  return !haveSameWorkflows(turn, commit, turn.snapshot.repository.defaultHead);
}

/** Whether that kept a branch off this commit. GitHub may say only that the App lacks access. */
export function wasRefusedForWorkflows(turn: Turn, name: WriteName, commit: string): boolean {
  const { receipt, refusal } = turn.state.writes.get(name) ?? {};
  if (receipt || !refusal) return false;
  const mayBe = [403, 404].includes(refusal.status) || /`workflows`|update workflow/.test(refusal.message);
  return mayBe && hasOtherWorkflows(turn, commit);
}
