import { expect } from "vitest";
import type { Plan } from "../../../src/core/model/plan.ts";
import { type Story, type StoryOptions, startStory } from "../../support/story/story.ts";
import type { AgentInput, Script } from "../../support/story/toy-agent.ts";

export const AFK = "slicewise:afk";
export const LIGHT = "slicewise:light";

/** A story whose issue 1 has just been given this label. One reviewer does, unless the config says more. */
export async function startTask(
  label: string,
  options: StoryOptions & { config?: object } = {},
  before?: (story: Story) => unknown,
): Promise<Story> {
  const story = await startStory({ ...options, config: { review: { reviewers: 1 }, ...options.config } });
  const task = await story.maintainer.opensIssue();
  await before?.(story);
  await story.maintainer.labels(task, label);
  return story;
}

/** The plan with only these slices, and their criteria. */
export function only(plan: Plan, ...ids: string[]): Plan {
  const slices = plan.slices.filter(({ id }) => ids.includes(id));
  const criteria = plan.criteria.filter(({ id }) => slices.some((slice) => slice.criteria.includes(id)));
  return { ...plan, slices, criteria };
}

/** A planner that gives these plans in turn, and then keeps to the last. */
export function plansInTurn(...plans: Plan[]): NonNullable<Script["planner"]> {
  return ({ count }) => ({ ...(plans[count - 1] ?? plans.at(-1)), questions: [] });
}

export function asksForScope({ usual }: AgentInput<"builder">, ...paths: string[]) {
  const scopeRequest = { paths, evidence: "The index lists every word.", alternative: "Leave it stale." };
  return { ...usual(), status: "BLOCKED", scopeRequest };
}

/** Holds the builders and fixers of these slices. */
export function holdWorkOn({ jobs }: Story, ...ids: string[]): void {
  jobs.hold(({ ticket, role }) => {
    if (ticket.kind !== "agent" || !["builder", "fixer"].includes(role)) return false;
    return ticket.calls.some(({ context }) => ids.includes((context.slice as { id: string }).id));
  });
}

/** Accepts after the minute that a replaced plan or sheet needs. */
export async function acceptLater(story: Story, number: number): Promise<void> {
  await story.wait({ minutes: 1 });
  await story.maintainer.comments(number, "/uat accept");
}

/** Each sub-issue as "title: state", where a closed one's state is the reason for closing it. */
export async function slicesOf(story: Story, task = 1): Promise<string[]> {
  const issues = await story.subIssues(task);
  return issues.map(
    ({ title, state, state_reason }) => `${title}: ${state === "open" ? state : state_reason}`,
  );
}

export function saying(text: string) {
  return expect.stringContaining(text);
}

/** What `init` writes. The two keys that stories usually set are left to it. */
export const AUTO = { process: "auto", research: undefined, review: undefined };

/** The roles of the model calls so far, in order. */
export function rolesCalled({ jobs }: Story): string {
  return jobs.calls.map(({ role }) => role).join(" ");
}
