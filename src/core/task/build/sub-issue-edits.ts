import type { EventData } from "../../ledger/events.ts";
import { withoutMarker } from "../../ledger/marks.ts";
import { seenId, type WriteName, writeName } from "../../ledger/names.ts";
import { editIsNotBuilt, linksAreNotFollowed } from "../../messages/sub-issues.ts";
import { withoutTicks } from "../../model/same-text.ts";
import type { Actor, Issue } from "../../model/snapshot.ts";
import { DAY, MINUTE } from "../../model/time.ts";
import { digest } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";
import { visibleDescription } from "../../words/visible-words.ts";
import { isSliceLane, issueNumberOf, type Lane, type SliceLane } from "../model/lanes.ts";
import { changedLinks, linkedLanes } from "../model/links.ts";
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
 * Says where blocked-by links differ from the plan, once for each slice of a plan. The App does not subscribe to
 * their webhook, and a sweep cannot see them, so they are read now and then: more seldom as a wait goes on.
 */
export function noticeChangedLinks(turn: Turn, task: Task, lanes: readonly SliceLane[]): void {
  const { state, now } = turn;
  const { adopted, linksRead, tickets } = state;
  if (!adopted?.watchesSubIssues) return;
  const last = linksRead && linksRead.seq > adopted.seq ? linksRead : adopted;
  const idle = last.at - Math.max(adopted.at, tickets.at(-1)?.at ?? 0);
  if (now < last.at + Math.min(Math.max(idle, READ_LINKS_EVERY), DAY)) return;

  const nameFor = ({ id }: Lane): WriteName => writeName.linksEdited(id, state.adoptions);
  const watched = linkedLanes(state, lanes).filter(
    ({ lane }) => !state.outbox.some(({ name }) => name === nameFor(lane)),
  );
  if (watched.length > 0) turn.record("links.read", {});
  for (const { lane, issue, ...change } of changedLinks(turn, watched, lanes))
    turn.say(nameFor(lane), issue, linksAreNotFollowed(task.start.by, lane.id, change));
}
