/** What `slicewise status` and the dashboard show of a task. All of it is folded from the task's ledger. */

import type { Entry, Receipt } from "../ledger/events.ts";
import { fold } from "../ledger/fold.ts";
import { writeName } from "../ledger/names.ts";
import { lastRetry, receiptOf, type Stamp, type State } from "../ledger/state.ts";
import { HOW_TO_RESUME } from "../messages/troubles.ts";
import type { Phase } from "../model/labels.ts";
import type { Severity } from "../model/severity.ts";
import { modeOf } from "../task/model/task.ts";
import { costOf, type CostView } from "./cost.ts";
import { criteriaOf, type CriterionView } from "./criteria.ts";
import { countedFindings } from "./findings.ts";
import { findingsOf, type FindingView, roundsOf, type RoundView, runsOf, type RunView } from "./records.ts";
import { nextPlanOf, slicesOf, type SliceView } from "./slices.ts";
import { type Moment, timelineOf } from "./timeline.ts";
import { isoTime, presentUrl, type TaskName, webUrl } from "./values.ts";

export type TaskState = "waiting" | "working" | "stopped" | "done";

export interface Wait {
  readonly what: string;
  readonly on: readonly string[];
  readonly since: string;
  /** The comment that says what to do. */
  readonly url: string | null;
}

export interface TaskSummary extends TaskName {
  readonly title: string;
  readonly url: string | null;
  readonly state: TaskState;
  readonly phase: Phase | null;
  readonly mode: ReturnType<typeof modeOf>;
  readonly headline: string;
  /** How a stopped task can go on, if it can. Commands are in backticks. */
  readonly resume: string | null;
  readonly since: string;
  readonly startedBy: string;
  readonly startedAt: string;
  readonly waits: readonly Wait[];
  readonly slices: readonly SliceView[];
  readonly proof: { readonly proven: number; readonly total: number };
  readonly openFindings: Readonly<Record<Severity, number>>;
  readonly cost: CostView;
}

export interface TaskView extends TaskSummary {
  readonly goal: string | null;
  /** Whether the goal, slices and criteria are those of a plan that is yet to replace the adopted one. */
  readonly isReplanned: boolean;
  readonly criteria: readonly CriterionView[];
  readonly rounds: readonly RoundView[];
  readonly findings: readonly FindingView[];
  readonly runs: readonly RunView[];
  /** Set once a restricted network's hosts have been learned. */
  readonly learnedHosts?: readonly string[];
  /** The task's history, oldest first. */
  readonly timeline: readonly Moment[];
}

/** A task, with what its ledger cannot know. */
export interface TaskPlace extends TaskName {
  /** Set if the repository is archived, deleted or no longer open to the App. */
  readonly isRepositoryGone?: boolean;
}

const REPOSITORY_IS_GONE = {
  headline: "Its repository is archived, deleted or no longer open to Slicewise",
  resume: "It goes on if the repository comes back.",
};
const ISSUE_IS_GONE = { headline: "Its issue was deleted or moved away", resume: null };

export function summariseTask(place: TaskPlace, ledger: readonly Entry[]): TaskSummary {
  return withPresentUrls(summaryOf(place, fold(ledger)));
}

export function viewTask(place: TaskPlace, ledger: readonly Entry[]): TaskView {
  const state = fold(ledger);
  return withPresentUrls({
    ...summaryOf(place, state),
    goal: state.plans.at(-1)?.plan.goal ?? null,
    isReplanned: nextPlanOf(state) !== null,
    criteria: criteriaOf(place.number, state),
    rounds: roundsOf(ledger, state),
    findings: findingsOf(state, countedFindings(place.number, state)),
    runs: runsOf(state),
    ...(state.learning && { learnedHosts: state.learning.hosts }),
    timeline: timelineOf(ledger, state),
  });
}

/** Whether the task is finished, a writer has stopped it or its issue is gone, so that nobody is asked for anything. */
export function hasEnded({ isFinished, stop, issueSeen }: State): boolean {
  return isFinished || stop?.byWriter === true || issueSeen?.isGone === true;
}

/** Links are stored as GitHub gave them, so after a rename they hold the repository's former name. */
function withPresentUrls<View extends TaskSummary>(view: View): View {
  const { url: home, repository } = view;
  if (presentUrl(home, home, repository) === home) return view;
  return JSON.parse(JSON.stringify(view), (field, value: unknown) =>
    field === "url" && typeof value === "string" ? presentUrl(value, home, repository) : value,
  ) as View;
}

function summaryOf({ repository, number, isRepositoryGone }: TaskPlace, state: State): TaskSummary {
  const { task, status, stop, issueSeen } = state;
  if (!task) throw new Error("The ledger never starts a task.");
  const loss = issueSeen?.isGone ? ISSUE_IS_GONE : isRepositoryGone ? REPOSITORY_IS_GONE : null;
  const gone = state.isFinished ? null : loss;
  const since = isoTime(((gone === ISSUE_IS_GONE ? issueSeen : status) ?? task).at);
  const waits = (gone || hasEnded(state) ? [] : (status?.waits ?? [])).map(
    ({ headline, occasion, logins, askedAt }): Wait => {
      const asked =
        askedAt === null
          ? receiptOf(state, writeName.ask(occasion, lastRetry(state)))
          : receiptAt(state, askedAt);
      return {
        what: headline,
        on: logins.length > 0 ? logins : [task.by],
        since: asked ? isoTime(asked.at) : since,
        url: webUrl(askedAt ?? asked?.url),
      };
    },
  );
  const criteria = criteriaOf(number, state);
  const open = [...countedFindings(number, state)];
  const countOpen = (severity: Severity): number => open.filter((item) => item.severity === severity).length;
  return {
    repository,
    number,
    title: (issueSeen ?? task).title,
    url: webUrl(receiptOf(state, writeName.status(1))?.url?.replace(/#.*/, "")),
    state: gone ? "stopped" : stateOf(state, waits),
    phase: status?.phase ?? null,
    mode: modeOf(state),
    headline: (gone ?? status)?.headline ?? "Starting",
    resume: gone
      ? gone.resume
      : stop?.byWriter && !state.isFinished
        ? HOW_TO_RESUME[stop.how].replace("this issue", "its issue")
        : null,
    since,
    startedBy: task.by,
    startedAt: isoTime(task.at),
    waits,
    slices: slicesOf(number, state, gone !== null),
    proof: { proven: criteria.filter((item) => item.state === "proven").length, total: criteria.length },
    openFindings: {
      BLOCKER: countOpen("BLOCKER"),
      IMPORTANT: countOpen("IMPORTANT"),
      MINOR: countOpen("MINOR"),
    },
    cost: costOf(state.tickets),
  };
}

function receiptAt({ writes }: State, url: string): (Receipt & Stamp) | undefined {
  return [...writes.values()].findLast(({ receipt }) => receipt?.url === url)?.receipt;
}

function stateOf(state: State, waits: readonly Wait[]): TaskState {
  if (state.isFinished) return "done";
  if (waits.length > 0) return "waiting";
  return state.stop ? "stopped" : "working";
}
