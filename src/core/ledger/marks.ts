/**
 * What Slicewise leaves in its posts on GitHub, and later reads back. Posts outlive releases as ledgers do, so
 * these never change. Any other text may be reworded, since no rule reads it.
 */

/** Ends a post's body with its write's random marker, by which the post is found if GitHub's reply is lost. */
export function withMarker(body: string, marker: string): string {
  return `${body}\n\n${markerComment(marker)}`;
}

export function markerComment(marker: string): string {
  return `<!-- slicewise:${marker} -->`;
}

/** The status comment names the newest ticket, so that a restored ledger's lost runs show without a request. */
export function withTicket(status: string, ticket: string): string {
  return withMarker(status, `run-${ticket}`);
}

const LAST_MARKERS = /(?:<!-- slicewise:run-([\w-]+) -->\n\n)?<!-- slicewise:([a-z0-9]+) -->$/;

export interface Markers {
  readonly write: string;
  /** Only a status comment names a ticket. */
  readonly ticket: string | undefined;
}

export function markersIn(body: string): Markers | null {
  const [, ticket, write] = LAST_MARKERS.exec(body.slice(-200).trimEnd()) ?? [];
  return write === undefined ? null : { write, ticket };
}

export function withoutMarker(body: string): string {
  return body.trimEnd().replace(LAST_MARKERS, "").trimEnd();
}

/** A reviewer's inline comment names its finding, since GitHub's reply does not say which thread it became. */
export function withFinding(body: string, finding: string): string {
  return withMarker(body, `finding-${finding}`);
}

export function findingIn(body: string): string | undefined {
  return /finding-(\w+) -->\s*$/.exec(body)?.[1];
}

/** An answer names the comment that it answers, so that a restored ledger does not answer it again. */
export function withAnswerMark(body: string, comment: string): string {
  return `${body}\n\n${answerMark(comment)}`;
}

export function answerMark(comment: string): string {
  return markerComment(`answer-${comment}`);
}

/** The start of a status comment, by which it is recognised after a restore. */
export const STATUS_MARK = "### Slicewise:";

/** The text in a sub-issue by which it is matched to its slice after a restore. */
export function subIssueMark(task: number, slice: string): string {
  return `Slice ${slice}${taskMark(task)}`;
}

/** The part of that text which all of a task's sub-issues share. */
export function taskMark(task: number): string {
  return ` of #${task}. Slicewise builds it`;
}

/** The text by which a follow-up's planner knows the sub-issues that hold deferred items. */
export const DEFERRED_MARK = "It is built when its parent issue is labelled.";

const OPEN_IN_TITLE = /^(?:#(\d+): )?(\d+) open: ((?:[BIM]\d+(?:, )?)+)/;

/**
 * The least number of ids that a severity check's title shows to be given out. It reads the first release's
 * wording, which is all that its checks hold.
 */
export function idsUsedByTitle(title: string, pull: number): number {
  const [, about = pull, open = 0, ids = ""] = OPEN_IN_TITLE.exec(title) ?? [];
  return Number(about) === pull ? Math.max(Number(open), ...(ids.match(/\d+/g) ?? []).map(Number)) : 0;
}
