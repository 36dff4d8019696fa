import { pathProblem, writablePaths } from "../../change/scope.ts";
import { isOpen } from "../../findings/findings.ts";
import type { Lesson } from "../../ledger/events.ts";
import { writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import { followUp } from "../../messages/landing.ts";
import { lessonOfGivingUp, type Setback } from "../../messages/lessons.ts";
import { SEVERITIES } from "../../model/severity.ts";
import { deferredItems, fileDeferredItems, isInLostRecords } from "../../offer/deferrals.ts";
import { describeFindings } from "../../runs/brief.ts";
import { ownerOf } from "../../runs/house-style.ts";
import type { Turn } from "../../turn/turn.ts";
import { hasLanded } from "../model/lanes.ts";
import { standingFixes, type Task } from "../model/task.ts";

const MAX_LESSONS = 5;
const MAX_PATHS = 10;

type Trouble = Setback & { readonly path?: string | null };

/**
 * A task that a writer closes unfinished leaves what stood in its way as lessons. Nothing may run after a stop, so
 * code words them, and not the scribe. They are taken back if the task goes on after all.
 */
export function keepLessonsOfGivingUp(turn: Turn, task: Task): void {
  const { state } = turn;
  const isOver = state.stop !== null && !hasLanded(task.number, state);
  if (state.isGivenUp && !isOver) {
    turn.record("lessons.forgotten", {
      by: turn.situation.self,
      ids: (state.lessons ?? []).map(({ id }) => id),
    });
    turn.record("lessons.learned", { lessons: [] });
  }
  if (state.isGivenUp || !isOver || !isClosedByWriter(turn, task)) return;

  const planned = writablePaths(state.plans.at(-1)?.plan.slices.flatMap(({ scope }) => scope) ?? []);
  // A lesson with no paths would go to every later agent.
  if (planned.length === 0) return;
  const lessons = troublesOf(turn)
    .slice(0, MAX_LESSONS)
    .map(
      ({ path, ...setback }, index): Lesson => ({
        id: `L${task.number}-${state.lessonCount + index + 1}`,
        text: lessonOfGivingUp(task.number, setback),
        paths: path && pathProblem(path) === null ? [path] : [...new Set(planned)].slice(0, MAX_PATHS),
      }),
    );
  if (lessons.length > 0) turn.record("lessons.learned", { lessons, isGivenUp: true });
}

/** Files what was deferred from a task that a writer closed unfinished, and returns the follow-up's number. */
export function followUpOnGivingUp(turn: Turn, task: Task): number | undefined {
  const { state } = turn;
  if (state.deferrals.length > 0 && isClosedByWriter(turn, task) && !isInLostRecords(turn)) {
    turn.tryWrite(writeName.followUp, () => ({
      kind: "issue",
      ...followUp(
        task.number,
        task.start.title,
        ownerOf(turn),
        deferredItems(state),
        state.plans.at(-1)?.plan,
      ),
      parent: null,
    }));
    fileDeferredItems(turn, task.number);
  }
  return receiptOf(state, writeName.followUp)?.number;
}

function isClosedByWriter({ facts }: Turn, { issue }: Task): boolean {
  const closing = issue.isOpen ? undefined : issue.timeline.findLast(({ kind }) => kind === "closed");
  return closing !== undefined && facts.isWriter(closing.actor.login, { fresh: false });
}

/** What was never put right, with the maintainers' own words first. */
function troublesOf(turn: Turn): Trouble[] {
  const { state } = turn;
  const open = [...state.findings.values()].filter(
    (finding) => isOpen(finding) && finding.source !== "slicewise",
  );
  const fixes = standingFixes(state).filter(({ findingId }) => open.some(({ id }) => id === findingId));
  const others = SEVERITIES.flatMap((level) => open.filter(({ severity }) => severity === level))
    .map(({ id }) => id)
    .filter((id) => !fixes.some(({ findingId }) => findingId === id));
  const returns = state.adopted ? [] : state.plans.flatMap((version) => version.returns).toReversed();
  const verified = new Map(state.verifications.map((verification) => [verification.pull, verification]));
  const attempts = new Map(state.tickets.map(({ job, settled }) => [job, settled]));
  return [
    ...[...fixes, ...returns].map(({ text }): Trouble => ({ kind: "request", text })),
    ...describeFindings(turn, others).map(
      ({ title, path }): Trouble => ({ kind: "finding", text: title, path }),
    ),
    ...[...verified.values()]
      .filter(({ passed }) => !passed)
      .map(({ note }): Trouble => ({ kind: "verification", text: note })),
    ...[...attempts.values()].flatMap((settled): Trouble[] =>
      settled?.outcome === "failed" || settled?.outcome === "doubted"
        ? [{ kind: "attempt", text: settled.reason }]
        : [],
    ),
  ];
}
