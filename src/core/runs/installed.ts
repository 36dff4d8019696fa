import { WORKFLOW_FILE } from "../../ticket/ticket.ts";
import type { Turn } from "../turn/turn.ts";

/** Whether the default branch has the workflow. A tree that is too large to list is taken to have it. */
export function hasWorkflow(turn: Turn): boolean {
  const { entries, isTruncated } = turn.facts.get("tree", { commit: turn.snapshot.repository.defaultHead });
  return isTruncated || entries.has(`.github/workflows/${WORKFLOW_FILE}`);
}
