/** A history for the stored names and events that a smooth task never has. Each issue's title is its word. */

import { expect } from "vitest";
import { AFK, asksForScope, LIGHT } from "../../stories/protocol/acts.ts";
import type { StoryRun } from "../../support/story/jobs.ts";
import { REPO } from "../../support/story/person.ts";
import { SELF, type Story } from "../../support/story/story.ts";
import { finding, Outcome, planOf, type Script } from "../../support/story/toy-agent.ts";

/** A job's name matters most while its run is in flight. */
const IN_FLIGHT = [
  "scout",
  "planner",
  "plan-reviewer",
  "base",
  "builder",
  "verify",
  "reviewer",
  "auditor",
  "scribe",
];

export const TROUBLED_AGENTS: Script = {
  planner: ({ context: { request } }) => ({ ...planOf(...request.title.split(" and ")), questions: [] }),
  builder(input) {
    const { slice, capsules } = input.context;
    if (slice.title === "Add outage")
      return new Outcome({ outcome: "outage", reason: "No key.", cause: "sign-in" });
    if (slice.title === "Add scope" && !slice.scope.includes("index.txt"))
      return asksForScope(input, "index.txt");
    if (slice.title === "Add context" && capsules.length === 0)
      return { ...input.usual(), status: "NEEDS_CONTEXT", summary: "Where do words go?" };
    return input.usual();
  },
  reviewer({ context, usual }) {
    if (!context.change.files.some(({ path }) => path === "src/dispute.txt")) return usual();
    const judgements = context.openFindings.map(({ id }) => ({ id, verdict: "open", reason: "It stands." }));
    const findings = judgements.length > 0 ? [] : [finding("BLOCKER", "It is no word")];
    return { ...usual(), vote: "REVISE", judgements, findings };
  },
};

export async function playTroubles(story: Story): Promise<void> {
  const { maintainer, jobs } = story;
  const stops = new Map<number, string>();
  const stageOf = ({ role, ticket }: StoryRun) => (ticket.kind === "verify" && !ticket.proof ? "base" : role);
  jobs.hold((run) => stops.get(Number.parseInt(run.ticket.id)) === stageOf(run));
  async function start(title: string, label: string, stopsAt = ""): Promise<number> {
    const task = await maintainer.opensIssue(title);
    stops.set(task, stopsAt);
    await maintainer.labels(task, label);
    return task;
  }

  // Only a task of several slices has a write-up.
  for (const stage of IN_FLIGHT) await start(stage === "scribe" ? "pen and ink" : stage, AFK, stage);
  expect.soft(jobs.held.size).toBe(IN_FLIGHT.length);

  await start("outage", LIGHT);
  await start("scope", LIGHT, "verify");
  await start("context", LIGHT, "verify");

  const dispute = await start("dispute", LIGHT, "builder");
  await maintainer.comments(dispute, "/sw budget 1");
  await maintainer.comments(dispute, "/sw stop");
  stops.delete(dispute);
  await maintainer.comments(dispute, "/sw retry Go on.");

  const promoted = await start("fig and lime", LIGHT, "builder");
  await maintainer.labels(promoted, AFK);
  await maintainer.does((api) => api.issues.update({ ...REPO, issue_number: promoted, body: "Only fruit." }));
  await maintainer.comments(promoted, "/sw replan Read the issue again.");

  const dropping = await start("date and kiwi", AFK, "builder");
  await maintainer.setsState((await story.subIssues(dropping))[1]?.number ?? 0, "closed");
  await story.wait({ minutes: 1 });

  await story.triager.labels(await maintainer.opensIssue("unwanted"));
  await changeMinds(story, await story.pullOf("task", dispute));

  story.github.intercept(({ who, requestBody }) => {
    if (who !== SELF || !JSON.stringify(requestBody ?? "").includes("this plan needs your decision")) return;
    story.github.intercept(undefined);
    return { when: "after", status: 429, headers: { "retry-after": "60" } };
  });
  await start("unconfirmed", "slicewise");
}

/** A writer rewords a finding, resolves and reopens its thread, and deletes another. */
async function changeMinds({ colleague }: Story, pull: number): Promise<void> {
  const place = { path: "src/dispute.txt", line: 1 };
  const comment_id = await colleague.commentsOnLine(pull, { ...place, body: "IMPORTANT: Too short" });
  const body = "IMPORTANT: Too short a word";
  await colleague.does((api) => api.pulls.updateReviewComment({ ...REPO, comment_id, body }));
  await colleague.resolves(pull, "Too short");
  await colleague.resolves(pull, "Too short", false);
  const slip = await colleague.comments(pull, "MINOR: A slip of the finger");
  await colleague.does((api) => api.issues.deleteComment({ ...REPO, comment_id: slip }));
}
