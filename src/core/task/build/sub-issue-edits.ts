import type { EventData } from "../../ledger/events.ts";
import { withoutMarker } from "../../ledger/marks.ts";
import { seenId, writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import { editIsNotBuilt, linksAreNotFollowed } from "../../messages/sub-issues.ts";
import { withoutTicks } from "../../model/same-text.ts";
import type { Actor, Issue } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import { digest } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";
import { visibleDescription } from "../../words/visible-words.ts";
import { isFinished, isSliceLane, issueNumberOf, type Lane, type SliceLane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { subIssueText } from "./sub-issues.ts";

const READ_LINKS_EVERY = 5 * MINUTE;

interface Edit extends Pick<EventData<"sub-issue.edited">, "part"> {
  readonly id: string;
  readonly by: Actor;
  readonly at: number;
}

/** Keeps writers' edits to sub-issues for the next plan, and says so once for each slice of a plan. */
export function noticeSubIssueEdits(turn: Turn, task: Task, lanes: readonly Lane[]): void {
  const { state, snapshot, situation } = turn;
  const { adopted } = state;
  if (!adopted?.watchesSubIssues) return;
  for (const lane of lanes.filter(isSliceLane)) {
    const issue = snapshot.issues.find(({ number }) => number === issueNumberOf(state, lane));
    if (!issue) continue;
    // GitHub's times are whole seconds.
    const since = adopted.at - (adopted.at % 1000);
    for (const { id, by, at, part } of lastEdits(issue)) {
      if (at < since || by.login === situation.self || state.seen.has(id)) continue;
      turn.record("item.seen", { id });
      if (part === "body" && isOnlyTicked(turn, task, lane, issue)) continue;
      if (!turn.facts.isWriter(by.login, { fresh: true })) continue;

      const edit = { slice: lane.id, by: by.login, part, text: visibleDescription(issue)[part] };
      turn.record("sub-issue.edited", edit);
      const name = writeName.subIssueEdited(lane.id, state.adoptions);
      if (!state.outbox.some((queued) => queued.name === name))
        turn.say(name, issue.number, editIsNotBuilt(edit));
    }
  }
}

/** Only the last edit of each part counts, since the text on show is its author's. */
function lastEdits({ number, body, edit, timeline }: Issue): Edit[] {
  const renamed = timeline.findLast(({ kind }) => kind === "renamed");
  const edits: Edit[] = [];
  if (renamed) edits.push({ id: renamed.id, by: renamed.actor, at: renamed.at, part: "title" });
  if (edit) edits.push({ id: seenId.bodyEdit(number, digest([edit, body])), ...edit, part: "body" });
  return edits;
}

function isOnlyTicked(turn: Turn, task: Task, lane: SliceLane, { body }: Issue): boolean {
  return withoutTicks(withoutMarker(body)) === withoutTicks(subIssueText(turn, task, lane).body);
}

/**
 * Says where blocked-by links differ from the plan, once for each slice of a plan. The App gets no webhook for them,
 * so they are read now and then while work goes on. GitHub's list does not say who made a link, so none steers.
 */
export function noticeChangedLinks(turn: Turn, task: Task, lanes: readonly SliceLane[]): void {
  const { state, now } = turn;
  const { adopted, linksRead, tickets } = state;
  if (!adopted?.watchesSubIssues) return;
  const last = linksRead && linksRead.seq > adopted.seq ? linksRead : adopted;
  if (now < last.at + READ_LINKS_EVERY || (tickets.at(-1)?.seq ?? 0) < last.seq) return;

  const watched = lanes.flatMap((lane) => {
    const issue = issueNumberOf(state, lane);
    const name = writeName.linksEdited(lane.id, state.adoptions);
    const isOver = isFinished(state, lane) || state.outbox.some((queued) => queued.name === name);
    return issue === undefined || isOver ? [] : [{ lane, issue, name }];
  });
  if (watched.length > 0) turn.record("links.read", {});
  for (const { lane, issue, name } of watched) {
    const links = turn.facts.get("blockers", { issue });
    if (!links) continue;
    const planned = lanes.filter(({ id }) => lane.slice.blockedBy.includes(id));
    const added = links
      .filter(
        ({ number, isOpen }) => isOpen && !planned.some((other) => issueNumberOf(state, other) === number),
      )
      .map(({ number }) => number);
    const removed = planned
      .filter((other) => !links.some(({ number }) => number === issueNumberOf(state, other)))
      // GitHub's lists lag, so a link that was made a moment ago may not show yet.
      .filter(({ id }) => (receiptOf(state, writeName.blockedBy(lane.id, id))?.at ?? now) <= now - MINUTE)
      .map(({ id }) => id);
    if (added.length + removed.length > 0)
      turn.say(name, issue, linksAreNotFollowed(task.start.by, lane.id, { added, removed }));
  }
}
