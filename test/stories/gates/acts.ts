/** What people and bots do to findings, beyond the everyday acts of `Person`. */

import { type Person, REPO } from "../../support/story/person.ts";
import type { Story, StoryOptions } from "../../support/story/story.ts";

/** The App is installed, and nothing else: no config, no workflow and so no model key. */
export const GATES_ONLY: StoryOptions = { config: null, hasWorkflow: false };

export const QUOTA_NOTICE = "Rate limit exceeded. Please wait 20 minutes before asking for another review.";

export function onLine(line: number, body: string, path = "src/mine.txt") {
  return { path, line, body };
}

/** The ids of a pull request's open findings, as its three severity checks give them. */
export async function openIds(story: Story, pull: number): Promise<string[]> {
  const checks = await Promise.all(["BLOCKER", "IMPORTANT", "MINOR"].map((name) => story.check(pull, name)));
  return checks.flatMap(({ title }) => title.match(/\b[BIM]\d+\b/g) ?? []);
}

export function edits(person: Person, comment_id: number, body: string) {
  return person.does((api) => api.issues.updateComment({ ...REPO, comment_id, body }));
}

export function deletes(person: Person, comment_id: number) {
  return person.does((api) => api.issues.deleteComment({ ...REPO, comment_id }));
}

export function replies(person: Person, pull_number: number, comment_id: number, body: string) {
  return person.does((api) =>
    api.pulls.createReplyForReviewComment({ ...REPO, pull_number, comment_id, body }),
  );
}

export function dismisses(person: Person, pull_number: number, review_id: number) {
  return person.does((api) =>
    api.pulls.dismissReview({ ...REPO, pull_number, review_id, message: "Settled." }),
  );
}

export function retargets(person: Person, pull_number: number, base: string) {
  return person.does((api) => api.pulls.update({ ...REPO, pull_number, base }));
}

export async function opensPullFromFork(story: Story, person: Person, files: Record<string, string>) {
  await person.does((api) => api.repos.createFork(REPO));
  const commit = { branch: "idea", files: new Map(Object.entries(files)), message: "Add", by: person.login };
  await story.github.commitFiles(`${person.login}/${REPO.repo}`, commit);
  const pull = { ...REPO, title: "From a fork", head: `${person.login}:idea`, base: story.defaultBranch };
  return (await person.does((api) => api.pulls.create(pull))).data.number;
}

export async function reactionsTo(story: Story, comment_id: number): Promise<number> {
  return (await story.maintainer.api.reactions.listForIssueComment({ ...REPO, comment_id })).data.length;
}
