import { AGENTS } from "../../../ticket/agents.ts";
import { protectedPaths } from "../../change/protected.ts";
import { sizeLimit } from "../../change/size.ts";
import type { Config } from "../../config/schema.ts";
import { servicesOf } from "../../config/services.ts";
import { DEFERRED_MARK, taskMark } from "../../ledger/marks.ts";
import type { State } from "../../ledger/state.ts";
import { head } from "../../markdown/write/disarm.ts";
import { editForPlanner } from "../../messages/sub-issues.ts";
import { taskBranch } from "../../model/branches.ts";
import type { SubIssue } from "../../model/facts.ts";
import { isStartLabel } from "../../model/labels.ts";
import type { PlannersOwn, RoleFacts } from "../../prompts/contexts.ts";
import { agentOf } from "../../runs/agent-job.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { titlesFor } from "../../runs/house-style.ts";
import type { Turn } from "../../turn/turn.ts";
import { visibleDescription } from "../../words/visible-words.ts";
import { hasTester, isAbandoned, modeOf, standingFixes, type Task, taskBrief } from "../model/task.ts";
import { replanFacts } from "./replan.ts";

const MAX_EARLIER_TASKS = 20;
const CHARACTERS_OF_EACH = 400;

/** What the planner and its reviewers are given. */
export function planningFacts(turn: Turn, task: Task): Omit<RoleFacts["planner"], keyof PlannersOwn> {
  const { config, state } = turn;
  const { interview } = state;
  const services = servicesOf(config);
  const research = state.research ?? [];
  const paths = research.flatMap(({ places }) => places.map(({ path }) => path));
  return {
    ...taskBrief(turn, task, paths),
    titles: titlesFor(turn),
    research,
    setup: config.setup,
    ...(services.length > 0 && { services }),
    verify: config.verify,
    sliceLines: sizeLimit(turn),
    ...(hasTester(turn) && { hasTester: true }),
    protectedPaths: [...protectedPaths(config), ...refusedByBuilder(config)],
    requestedChanges: requestedChanges(state),
    mode: modeOf(state),
    interview: interview?.answer ? { questions: interview.questions, answer: interview.answer.text } : null,
    subIssues: existingSubIssues(turn, task).usable.map((issue) => {
      const { title, body } = visibleDescription(issue);
      return { number: issue.number, title, body };
    }),
    replan: replanFacts(turn, task),
  };
}

/** A plan leaves these to a person too, or a build would be paid for that cannot finish. */
function refusedByBuilder(config: Config): string[] {
  const agent = agentOf(config, "builder");
  const names = typeof agent === "string" ? AGENTS[agent].refusedFiles?.split(/\s+/) : undefined;
  return names?.map((name) => `**/${name}`) ?? [];
}

/**
 * The changes that writers asked of the plan or of a result. A new plan may drop the pull request that a
 * `/uat fix` was made on, so the planner must know of it.
 */
function requestedChanges(state: State): string[] {
  const asked = [...state.plans.flatMap(({ returns }) => returns), ...standingFixes(state)];
  const edits = new Map(state.subIssueEdits.map((edit) => [`${edit.slice} ${edit.part}`, edit]));
  return [...asked.map(({ text }) => text), ...[...edits.values()].map(editForPlanner)];
}

/** The tasks that this one may repeat. Later ones are left out, or two could each give way to the other. */
export function earlierTasks({ facts, state }: Turn, { start }: Task): PlannersOwn["earlierTasks"] {
  if (state.adopted) return [];
  return facts
    .get("otherTasks", {})
    .filter(({ startedAt }) => startedAt < start.at)
    .slice(0, MAX_EARLIER_TASKS)
    .map((other) => {
      const { title, body } = visibleDescription(other);
      return { number: other.number, title, start: head(body, CHARACTERS_OF_EACH) };
    });
}

/** The commit to plan from. A new plan starts from the slices that have already merged. */
export function planningHead(turn: Turn, task: Task): string {
  const { branches } = turn.snapshot;
  const isUnmerged = turn.state.adopted?.isLone || isAbandoned(turn.state);
  return (isUnmerged ? undefined : branches.get(taskBranch(task.number))) ?? baseHeadOf(turn);
}

/**
 * The open sub-issues that people made, or that hold what they deferred. One that a writer did not open, or
 * that is itself a task, is left out.
 */
export function existingSubIssues(turn: Turn, task: Task): { usable: SubIssue[]; leftOut: SubIssue[] } {
  const { self } = turn.situation;
  const isDeferred = ({ author, body }: SubIssue): boolean =>
    author.login === self && body.includes(DEFERRED_MARK) && !body.includes(taskMark(task.number));
  const theirs = turn.facts
    .get("subIssues", { issue: task.number })
    .filter((issue) => issue.isOpen && (issue.author.login !== self || isDeferred(issue)));
  const writers = turn.facts.writers(
    theirs.map(({ author }) => author.login).filter((login) => login !== self),
    { fresh: false },
  );
  const usable = theirs.filter(
    ({ author, labels }) =>
      (author.login === self || writers.has(author.login)) && !labels.some(isStartLabel),
  );
  return { usable, leftOut: theirs.filter((issue) => !usable.includes(issue)) };
}
