import { z } from "zod";
import type { Receipt } from "../../core/ledger/events.ts";
import { withMarker } from "../../core/ledger/marks.ts";
import type { Write } from "../../core/model/effects.ts";
import { type Context, REPO } from "../client/context.ts";
import { isInvalid, nullOn } from "../client/failures.ts";
import { dispatch } from "./dispatch.ts";
import { find } from "./find.ts";
import { createCommit, deleteRef, setBranch, syncBranch } from "./git.ts";
import { postSchema, receiptOf } from "./posts.ts";
import { mergePull, openPull, pastDrafts, postReview } from "./pulls.ts";
import { dequeue, enqueue } from "./queue.ts";
import { advanceBranch, setScratchRef } from "./refs.ts";

export const MUTATIONS = {
  ready:
    "mutation Ready($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }",
  react:
    "mutation React($id: ID!) { addReaction(input: { subjectId: $id, content: THUMBS_UP }) { clientMutationId } }",
  resolve:
    "mutation Resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }",
};

export async function send(context: Context, write: Write, marker: string): Promise<Receipt> {
  const { api, at } = context;
  const post = async (path: string, params: object, body: string): Promise<Receipt> =>
    receiptOf(
      await api.write(postSchema, `POST ${REPO}/${path}`, {
        ...at,
        ...params,
        body: withMarker(body, marker),
      }),
    );

  switch (write.kind) {
    case "comment":
      return post("issues/{number}/comments", { number: write.issue }, write.body);
    case "reply":
      return pastDrafts(context, write.pull, () =>
        post("pulls/{number}/comments/{id}/replies", { number: write.pull, id: write.inReplyTo }, write.body),
      );
    case "issue": {
      const { title, parent, body } = write;
      if (parent === null) return post("issues", { title }, body);
      // The parent is for people, and the body names the task too, so a slice can do without one.
      return (
        (await nullOn([403, 404, 422], post("issues", { title, parent_issue_id: parent }, body))) ??
        // GitHub may have stored the issue before it refused the parent.
        (await find(context, write, marker, context.now())) ??
        post("issues", { title }, body)
      );
    }
    case "review":
      return postReview(context, write, marker);
    case "pull":
      return openPull(context, write, marker);
    case "merge":
      return mergePull(context, write);
    case "dispatch":
      return dispatch(context, write.ticket, write.ref);
    case "commit":
      return createCommit(context, write);
    case "branch":
      return setBranch(context, write);
    case "sync":
      return syncBranch(context, write);
    case "delete-branch":
      return done(deleteRef(context, `heads/${write.branch}`));
    case "advance-branch":
      return done(advanceBranch(context, write));
    case "scratch-ref":
      return done(setScratchRef(context, write));
    case "blocked-by":
      return done(addBlocker(context, write.issue, write.blockerId));
    case "close-issue": {
      const { issue: number, reason, newBody: body } = write;
      const params = { ...at, number, state: "closed", state_reason: reason, ...(body && { body }) };
      return done(api.write(z.unknown(), `PATCH ${REPO}/issues/{number}`, params));
    }
    case "retitle": {
      const params = { ...at, number: write.pull, title: write.title };
      return done(api.write(z.unknown(), `PATCH ${REPO}/pulls/{number}`, params));
    }
    case "close-pull": {
      const params = { ...at, number: write.pull, state: "closed" };
      return done(api.write(z.unknown(), `PATCH ${REPO}/pulls/{number}`, params));
    }
    case "enqueue":
      return done(enqueue(context, write.pullId, write.sha));
    case "dequeue":
      return done(dequeue(context, write.pullId));
    case "rerun-failed-jobs": {
      const route = `POST ${REPO}/actions/runs/{id}/rerun-failed-jobs`;
      return done(api.write(z.unknown(), route, { ...at, id: write.runId }));
    }
    case "cancel-run": {
      const route = `POST ${REPO}/actions/runs/{id}/cancel`;
      // A run that is deleted (404) or already finished (409) needs no cancelling.
      return done(nullOn([404, 409], api.write(z.unknown(), route, { ...at, id: write.runId })));
    }
    case "ready-for-review":
      return done(api.mutate(MUTATIONS.ready, { id: write.pullId }));
    case "react":
      return done(api.mutate(MUTATIONS.react, { id: write.commentId }));
    case "resolve-thread":
      return done(api.mutate(MUTATIONS.resolve, { id: write.threadId }));
  }
}

async function done(step: Promise<unknown>): Promise<Receipt> {
  await step;
  return {};
}

async function addBlocker({ api, at }: Context, number: number, blockerId: number): Promise<void> {
  const route = `POST ${REPO}/issues/{number}/dependencies/blocked_by`;
  try {
    await api.write(z.unknown(), route, { ...at, number, issue_id: blockerId });
  } catch (error) {
    if (!isInvalid(error, /already been taken/i)) throw error;
  }
}
