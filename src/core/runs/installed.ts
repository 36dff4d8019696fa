import { WORKFLOW_FILE } from "../../ticket/ticket.ts";
import type { Tree } from "../model/facts.ts";
import type { Turn } from "../turn/turn.ts";

/** Whether the default branch has the workflow. A tree that is too large to list is taken to have it. */
export function hasWorkflow(turn: Turn): boolean {
  const { entries, isTruncated } = turn.facts.get("tree", { commit: turn.snapshot.repository.defaultHead });
  return isTruncated || entries.has(`.github/workflows/${WORKFLOW_FILE}`);
}

const INSTALLED = [`.github/workflows/${WORKFLOW_FILE}`, ".github/actions/slicewise/"];

/** A tree may have 100,000 entries, and the rules ask many times in one decision. */
const blobsByTree = new WeakMap<Tree, readonly string[]>();

/** The blob ids of the default branch's workflow and Action. */
export function installedBlobs(turn: Turn): readonly string[] {
  const tree = turn.facts.get("tree", { commit: turn.snapshot.repository.defaultHead });
  const blobs =
    blobsByTree.get(tree) ??
    [...tree.entries]
      .filter(([path]) => INSTALLED.some((start) => path.startsWith(start)))
      .map(([, { sha }]) => sha);
  blobsByTree.set(tree, blobs);
  return blobs;
}
