/** The refs that a fix on a person's pull request needs: their branch, and a scratch ref for each draft. */

import { z } from "zod";
import type { IdempotentWrite } from "../../core/model/effects.ts";
import { type Context, REPO } from "../client/context.ts";
import { graphqlErrorsOf, isInvalid } from "../client/failures.ts";
import { Refusal } from "../errors.ts";
import { readBranch, readDiff } from "../facts/objects.ts";
import { deleteRef } from "./git.ts";

type Of<Kind extends IdempotentWrite["kind"]> = Extract<IdempotentWrite, { kind: Kind }>;

/** REST takes any fast-forward, and so would bring back commits that a person has just taken off the branch. */
const ADVANCE = `mutation Advance($repository: ID!, $ref: GitRefname!, $from: GitObjectID!, $sha: GitObjectID!) {
  updateRefs(input: {
    repositoryId: $repository, refUpdates: [{ name: $ref, beforeOid: $from, afterOid: $sha, force: false }]
  }) { clientMutationId }
}`;

export async function advanceBranch(
  context: Context,
  { branch, from, sha }: Of<"advance-branch">,
): Promise<void> {
  const { api, at } = context;
  const { node_id: repository } = await api.get(z.object({ node_id: z.string() }), REPO, at);
  try {
    await api.mutate(ADVANCE, { repository, ref: `refs/heads/${branch}`, from, sha });
  } catch (error) {
    // How GitHub words a stale `beforeOid` is not documented, so the branch itself says what has happened.
    if (graphqlErrorsOf(error).length === 0) throw error;
    const head = await readBranch(context, branch);
    if (head === from) throw error;
    const isDone = head === sha || (head !== null && (await readDiff(context, sha, head)).behindBy === 0);
    if (!isDone) throw new Refusal(409, "The branch has moved.", { cause: error });
  }
}

export async function setScratchRef(context: Context, { sha, isKept }: Of<"scratch-ref">): Promise<void> {
  const ref = `slicewise/drafts/${sha}`;
  if (!isKept) return deleteRef(context, ref);
  try {
    await context.api.write(z.unknown(), `POST ${REPO}/git/refs`, { ...context.at, ref: `refs/${ref}`, sha });
  } catch (error) {
    if (!isInvalid(error, /already exists/i)) throw error;
  }
}
