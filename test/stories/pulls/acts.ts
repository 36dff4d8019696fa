/** What the stories about people's pull requests share. */

import { type Person, REPO } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";

/** Runs one changed test of the toy project. */
export const PROOF = { test: "sh {files}" };

/** A new word, with a test that fails without it. */
export const APPLE = { "src/apple.txt": "apple\n", "test/apple.sh": "grep -x apple src/apple.txt\n" };

export function pushesToFork(story: Story, person: Person, files: Record<string, string>) {
  const commit = { branch: "idea", files: new Map(Object.entries(files)), message: "More", by: person.login };
  return person.does(() => story.github.commitFiles(`${person.login}/${REPO.repo}`, commit));
}

export function forcesFork(person: Person, sha: string) {
  const ref = { owner: person.login, repo: REPO.repo, ref: "heads/idea", sha, force: true };
  return person.does((api) => api.git.updateRef(ref));
}

export function describes(person: Person, pull_number: number, body: string) {
  return person.does((api) => api.pulls.update({ ...REPO, pull_number, body }));
}

/** The states of the gate and of one other check. */
export async function states(story: Story, pull: number | string, name: "proof" | "UAT") {
  return [await story.gate(pull), (await story.check(pull, name)).state];
}
