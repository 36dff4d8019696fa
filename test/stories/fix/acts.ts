import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Person, REPO } from "../../support/story/person.ts";
import { type Story, type StoryOptions, startStory } from "../../support/story/story.ts";
import type { AgentInput } from "../../support/story/toy-agent.ts";

export const MINE = "src/mine.txt";
export const BRANCH = "developer-work";
export const PULL = 1;
export const BOT = "critic[bot]";

const WORK = { status: "DONE", decisions: [], concerns: [], scopeRequest: null, capsule: "It is a list." };

export function answers({ context }: AgentInput<"fixer">, outcome = "fixed") {
  const explanation = outcome === "fixed" ? "The list now has it." : "The list is right as it is.";
  const given = context.findings.map(({ id }) => ({ id, outcome, explanation }));
  return { ...WORK, subject: "Mend the list", summary: "Adds what the list lacked.", answers: given };
}

/** Adds a line to the pull request's file, and says that this mends everything. */
export function mends(input: AgentInput<"fixer">) {
  input.write(MINE, `${readFileSync(join(input.workspace, MINE), "utf8")}mended\n`);
  return answers(input);
}

/** A story in which the developer has opened pull request 1. */
export async function startPull(options: StoryOptions = {}): Promise<Story> {
  const config = { review: { moreBots: [BOT] }, ...(options.config as object) };
  const story = await startStory({ ...options, config, script: { fixer: mends, ...options.script } });
  await story.developer.opensPull();
  return story;
}

export async function headOf(story: Story, pull = PULL): Promise<string> {
  return (await story.pull(pull)).head.sha;
}

export async function commitsOf(story: Story, pull_number = PULL) {
  return (await story.maintainer.api.pulls.listCommits({ ...REPO, pull_number })).data;
}

export async function scratchRefs(story: Story): Promise<string[]> {
  const { data } = await story.maintainer.api.git.listMatchingRefs({ ...REPO, ref: "slicewise/" });
  return data.map(({ ref }) => ref);
}

export function roles({ jobs }: Story): string[] {
  return jobs.runs.map(({ role }) => role);
}

/** The commit to which a request moves a person's branch, if it does. */
export function pushIn({ requestBody }: { requestBody: unknown }): string | undefined {
  const { query = "", variables } = (requestBody ?? {}) as { query?: string; variables?: { sha: string } };
  return query.includes("updateRefs") ? variables?.sha : undefined;
}

export function resets({ api }: Person, sha: string) {
  return api.git.updateRef({ ...REPO, ref: `heads/${BRANCH}`, sha, force: true });
}

export async function enablesAutoMerge(story: Story, person: Person): Promise<void> {
  const { node_id: id } = await story.pull(PULL);
  const mutation =
    "mutation($id: ID!) { enablePullRequestAutoMerge(input: { pullRequestId: $id }) { clientMutationId } }";
  await person.does((api) => api.graphql(mutation, { id }));
}
