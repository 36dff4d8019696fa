/** A pull request's life, apart from the merge itself. */

import { isAncestor, mergeBase } from "../git/history.ts";
import { invalid } from "../refusal.ts";
import { openPullsOf, tipOf } from "../state/lookup.ts";
import { baseTip } from "../state/merge-rules.ts";
import type { Account, Pull } from "../state/model.ts";
import { remember } from "../state/world.ts";
import { announceTopic } from "./announce.ts";
import { closeTopic, newConversation, obeyClosingKeywords, record, reopenTopic } from "./topics.ts";

type Ends = Pick<Pull, "repo" | "headRepo" | "headRef" | "baseRef">;

function refuse(field: string, message: string): Error {
  return invalid("PullRequest", field, "custom", message);
}

function checkEnds({ repo, headRepo, headRef, baseRef }: Ends): { headSha: string; baseSha: string } {
  const [headSha, baseSha] = [tipOf(headRepo, headRef), tipOf(repo, baseRef)];
  if (!baseSha) throw invalid("PullRequest", "base", "invalid");
  if (!headSha) throw invalid("PullRequest", "head", "invalid");
  const isTwin = (pull: Pull): boolean =>
    pull.headRepo === headRepo && pull.headRef === headRef && pull.baseRef === baseRef;
  if (openPullsOf(repo).some(isTwin)) {
    throw refuse("head", `A pull request already exists for ${headRepo.owner.login}:${headRef}.`);
  }
  if (!mergeBase(repo.objects, baseSha, headSha)) {
    throw refuse("head", `The ${headRef} branch has no history in common with ${baseRef}`);
  }
  if (isAncestor(repo.objects, headSha, baseSha))
    throw refuse("head", `No commits between ${baseRef} and ${headRef}`);
  return { headSha, baseSha };
}

export function openPull(ends: Ends, author: Account, text: Pick<Pull, "title" | "body" | "draft">): Pull {
  const { repo } = ends;
  const pull = remember<Pull>(repo.world, {
    ...ends,
    ...checkEnds(ends),
    ...newConversation(repo, author, text.title, text.body),
    ...repo.world.identify("Pull"),
    issueId: repo.world.identify("Issue").id,
    draft: text.draft,
    syncedAt: 0,
    replacedHeads: [],
    linkedIssues: [],
    reviews: [],
    threads: [],
  });
  repo.topics.push(pull);
  syncPull(pull, pull.headSha);
  announceTopic(pull, author, "opened");
  return pull;
}

export function syncPull(pull: Pull, headSha: string): void {
  if (!isAncestor(pull.repo.objects, pull.headSha, headSha)) pull.replacedHeads.push(pull.headSha);
  pull.headSha = headSha;
  pull.baseSha = baseTip(pull);
  pull.syncedAt = pull.repo.world.now().getTime();
  pull.repo.refs.set(`refs/pull/${pull.number}/head`, headSha);
}

export function retargetPull(pull: Pull, actor: Account, baseRef: string): void {
  if (baseRef === pull.baseRef) return;
  if (pull.closed) throw refuse("base", "Cannot change the base branch of a closed pull request.");
  checkEnds({ ...pull, baseRef });
  const changes = { base: { ref: { from: pull.baseRef }, sha: { from: pull.baseSha } } };
  pull.baseRef = baseRef;
  syncPull(pull, pull.headSha);
  announceTopic(pull, actor, "edited", { changes });
}

export function reopenPull(pull: Pull, actor: Account): void {
  if (!pull.closed) return;
  if (pull.merge) throw refuse("state", "state cannot be changed. The pull request has been merged.");
  syncPull(pull, checkEnds(pull).headSha);
  reopenTopic(pull, actor);
}

export function setDraft(pull: Pull, actor: Account, draft: boolean): void {
  if (pull.closed) throw refuse("draft", "The pull request is closed.");
  if (pull.draft === draft) return;
  pull.draft = draft;
  if (!draft) record(pull, actor, { event: "ready_for_review" });
  announceTopic(pull, actor, draft ? "converted_to_draft" : "ready_for_review");
}

export function markMerged(pull: Pull, actor: Account, sha: string): void {
  pull.merge = { by: actor, at: pull.repo.world.timestamp(), sha };
  record(pull, actor, { event: "merged", sha });
  closeTopic(pull, actor);
  if (pull.baseRef === pull.repo.defaultBranch) obeyClosingKeywords(pull.repo, actor, pull.body);
}
