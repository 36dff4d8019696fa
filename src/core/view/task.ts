/** What `slicewise status` and the dashboard show of a task. All of it is folded from the task's ledger. */

import { isOpen } from "../findings/findings.ts";
import type { Entry, Receipt } from "../ledger/events.ts";
import { fold } from "../ledger/fold.ts";
import { writeName } from "../ledger/names.ts";
import { lastRetry, receiptOf, type Stamp, type State } from "../ledger/state.ts";
import type { Phase } from "../model/labels.ts";
import type { Severity } from "../model/severity.ts";
import { modeOf } from "../task/model/task.ts";
import { costOf, type CostView } from "./cost.ts";
import { criteriaOf, type CriterionView } from "./criteria.ts";
import { findingsOf, type FindingView, roundsOf, type RoundView, runsOf, type RunView } from "./records.ts";
import { slicesOf, type SliceView } from "./slices.ts";
import { type Moment, timelineOf } from "./timeline.ts";
import { isoTime, type TaskName, webUrl } from "./values.ts";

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
  readonly criteria: readonly CriterionView[];
  readonly rounds: readonly RoundView[];
  readonly findings: readonly FindingView[];
  readonly runs: readonly RunView[];
  /** The task's history, oldest first. */
  readonly timeline: readonly Moment[];
}

export function summariseTask(name: TaskName, ledger: readonly Entry[]): TaskSummary {
  return summaryOf(name, fold(ledger));
}

export function viewTask(name: TaskName, ledger: readonly Entry[]): TaskView {
  const state = fold(ledger);
  return {
    ...summaryOf(name, state),
    goal: (state.adopted ?? state.plans.at(-1))?.plan.goal ?? null,
    criteria: criteriaOf(name.number, state),
    rounds: roundsOf(state),
    findings: findingsOf(state),
    runs: runsOf(state),
    timeline: timelineOf(ledger, state),
  };
}

/** Whether the task is finished or a writer has stopped it, so that nobody is asked for anything. */
export function hasEnded({ isFinished, stop }: State): boolean {
  return isFinished || stop?.byWriter === true;
}

function summaryOf({ repository, number }: TaskName, state: State): TaskSummary {
  const { task, status } = state;
  if (!task) throw new Error("The ledger never starts a task.");
  const since = isoTime((status ?? task).at);
  const waits = (hasEnded(state) ? [] : (status?.waits ?? [])).map(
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
  const open = [...state.findings.values()].filter(isOpen);
  const countOpen = (severity: Severity): number => open.filter((item) => item.severity === severity).length;
  return {
    repository,
    number,
    title: task.title,
    url: webUrl(receiptOf(state, writeName.status(1))?.url?.replace(/#.*/, "")),
    state: stateOf(state, waits),
    phase: status?.phase ?? null,
    mode: modeOf(state),
    headline: status?.headline ?? "Starting",
    since,
    startedBy: task.by,
    startedAt: isoTime(task.at),
    waits,
    slices: slicesOf(number, state),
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
