import { answersAttempt, writeFamily, type WriteName, writeName } from "../../ledger/names.ts";
import { receiptsUnder } from "../../ledger/state.ts";
import { plain } from "../../markdown/write/defuse.ts";
import { subjectLine } from "../../markdown/write/subject.ts";
import type { WhyTitleStays } from "../../messages/ci.ts";
import type { Check, Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import { fixTitle, isNamedForTitles } from "../../style/title-checks.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { houseStyle, ownerOf, proposalFor, titleFor } from "../model/wording.ts";

/** Changing the title of one of our pull requests, and never one that a person chose. */

const MAX_RETITLES = 3;
const TIME_TO_RERUN = 10 * MINUTE;
/** A check that passed may not listen for edits at all, so it is given less. */
const TIME_TO_RECONSIDER = 2 * MINUTE;

export interface TitleFailure {
  readonly check: Check;
  readonly output: string;
}

/** Answers failed title checks with a new title. Null while that, or their next verdict, is awaited. */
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
  // Each complaint must be about the title as it is now, before any is acted on.
  if (editsSince.length > 0)
    return turn.hasReached(Math.max(...editsSince) + TIME_TO_RERUN) ? "unheard" : null;
  if (!hasOwnTitle(turn, task, lane, pull)) return "theirs";
  if (retitles.length >= MAX_RETITLES) return "spent";

  const { hint } = proposalFor(turn, task, lane);
  const mended = failures.reduce(
    (title, failure) => fixTitle(title, failure, houseStyle(turn), hint),
    pull.title,
  );
  if (mended === pull.title) return "unclear";
  const name = writeName.retitle(
    pull.number,
    failures.map(({ check }) => check),
  );
  retitle(turn, name, pull, subjectLine(mended, ownerOf(turn)));
  return null;
}

/** The title checks that passed an earlier title, and may be about to judge this one. */
export function outdatedTitleChecks(turn: Turn, pull: Pull): Check[] {
  return pull.checks.filter((check) => {
    const editedAt = check.state === "success" && isNamedForTitles(check) ? editAfter(pull, check) : null;
    return editedAt !== null && !turn.hasReached(editedAt + TIME_TO_RECONSIDER);
  });
}

/** Restyles a title from before the repository, or Slicewise, knew of the convention. True while that is awaited. */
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

/** GitHub's record of edits can lag behind the title itself, so the title must agree with it. */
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
