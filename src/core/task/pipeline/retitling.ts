import { answersAttempt, occasion, writeFamily, type WriteName, writeName } from "../../ledger/names.ts";
import { receiptsUnder } from "../../ledger/state.ts";
import { plain } from "../../markdown/write/defuse.ts";
import { subjectLine } from "../../markdown/write/subject.ts";
import type { WhyTitleStays } from "../../messages/ci.ts";
import type { Check, Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import { houseStyle, ownerOf } from "../../runs/house-style.ts";
import { fixTitle, isNamedForTitles } from "../../style/title-checks.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { proposalFor, titleFor } from "../model/wording.ts";

/** Changes the titles of our pull requests. A title that a person chose is never changed. */

const MAX_RETITLES = 3;
const TIME_TO_RERUN = 10 * MINUTE;
/** The wait for a title check that had passed. It is shorter, since that check may not run on edits at all. */
const TIME_TO_RECONSIDER = 2 * MINUTE;

export interface TitleFailure {
  readonly check: Check;
  readonly output: string;
}

/**
 * Answers failed title checks with a new title. Returns null while the edit or the checks' next result is
 * awaited, and otherwise why the title stays.
 */
export function fixTitleChecks(
  turn: Turn,
  task: Task,
  lane: Lane,
  pull: Pull,
  failures: readonly TitleFailure[],
): WhyTitleStays | null {
  const retitles = receiptsUnder(turn.state, writeFamily.retitles(pull.number));
  const editsSince = failures.flatMap(
    ({ check }) =>
      retitles.find(({ name }) => answersAttempt(name, check))?.at ?? editAfter(pull, check) ?? [],
  );
  // A failure from before the last edit is about an old title, so nothing is done until its check runs again.
  if (editsSince.length > 0) {
    const { isOverdue } = turn.keepWaiting({
      occasion: occasion.atHead("title", pull.number, pull.head),
      limit: TIME_TO_RERUN,
      movedAt: Math.max(...editsSince),
    });
    return isOverdue ? "notRerun" : null;
  }
  if (!hasOwnTitle(turn, task, lane, pull)) return "theirs";
  if (retitles.length >= MAX_RETITLES) return "spent";

  const { hint } = proposalFor(turn, task, lane);
  const fixed = failures.reduce(
    (title, failure) => fixTitle(title, failure, houseStyle(turn), hint),
    pull.title,
  );
  if (fixed === pull.title) return "unclear";
  const name = writeName.retitle(
    pull.number,
    failures.map(({ check }) => check),
  );
  retitle(turn, name, pull, subjectLine(fixed, ownerOf(turn)));
  return null;
}

/** The title checks that passed an earlier title, and may be about to judge this one. */
export function outdatedTitleChecks(turn: Turn, pull: Pull): Check[] {
  return pull.checks.filter((check) => {
    const editedAt = check.state === "success" && isNamedForTitles(check) ? editAfter(pull, check) : null;
    return editedAt !== null && !turn.hasReached(editedAt + TIME_TO_RECONSIDER);
  });
}

/**
 * Restyles a title that predates the repository's use of conventional commits, or our noticing it. Returns
 * true while the edit is awaited.
 */
export function restyleTitle(turn: Turn, task: Task, lane: Lane, pull: Pull): boolean {
  if (pull.renamed || pull.title !== unstyledTitle(task, lane) || houseStyle(turn).form !== "conventional")
    return false;
  const title = titleFor(turn, task, lane);
  if (title !== pull.title) retitle(turn, writeName.restyleTitle(pull.number), pull, title);
  return title !== pull.title;
}

function retitle(turn: Turn, name: WriteName, pull: Pull, title: string): void {
  turn.write(name, () => ({ kind: "retitle", pull: pull.number, title }));
}

/**
 * Whether Slicewise chose the current title. GitHub's record of renames can lag, so it must match the title.
 */
function hasOwnTitle(turn: Turn, task: Task, lane: Lane, { title, renamed }: Pull): boolean {
  if (renamed) return renamed.by.login === turn.situation.self && renamed.to === title;
  return [titleFor(turn, task, lane), unstyledTitle(task, lane)].includes(title);
}

function unstyledTitle(task: Task, lane: Lane): string {
  return plain(lane.slice?.title ?? task.start.title, 200);
}

function editAfter({ renamed }: Pull, { startedAt }: Check): number | null {
  return renamed && startedAt !== null && startedAt < renamed.at ? renamed.at : null;
}
