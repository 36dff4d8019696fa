/**
 * Keeps what taking hunks back has shown, line by line. A line is known by its text and not by its number,
 * since later slices, fixes and merges move it.
 */

import type { Hunk, TriedHunk } from "../../ticket/hunks.ts";
import type { Config } from "../config/schema.ts";
import type { Verification } from "../ledger/state.ts";
import type { Diff } from "../model/facts.ts";
import { groupBy } from "../model/group-by.ts";
import type { Untested, UntestedLines } from "../model/untested.ts";
import { digest } from "../review/diff.ts";
import type { Turn } from "../turn/turn.ts";
import { type Edit, editsOf, type Line, unlistedIn, within } from "./edits.ts";
import { piecesOf, runsOf } from "./split.ts";

const MAX_LINES_KEPT = 2000;
const KEY_LENGTH = 10;

export type LineOutcomes = NonNullable<Verification["lineOutcomes"]>;
type Outcome = LineOutcomes[number]["outcome"];

interface KeyedLine extends Pick<LineOutcomes[number], "text" | "place"> {
  readonly edit: Edit;
  readonly line: Line;
}

/** Judges the real diff's lines. The job's word counts only for a hunk that this diff has. */
export function lineOutcomesOf(edits: readonly Edit[], tried: readonly TriedHunk[]): LineOutcomes {
  const reported = new Map(tried.map((hunk) => [nameOf(hunk), hunk.outcome]));
  const outcomes = new Map<Line, Outcome>();
  for (const edit of edits) {
    // The smallest hunk around a line has the last word, unless a larger one was unneeded.
    for (const { hunk } of piecesOf(edit)) {
      for (const line of edit.added.length > 0 ? within(edit.added, hunk.after) : edit.removed) {
        if (outcomes.get(line) !== "unneeded") outcomes.set(line, reported.get(nameOf(hunk)) ?? "no-time");
      }
    }
  }
  const all = keyed(edits).map(({ line, text, place }) => ({
    text,
    place,
    outcome: outcomes.get(line) ?? "no-time",
  }));
  const isUnneeded = ({ outcome }: LineOutcomes[number]): number => Number(outcome === "unneeded");
  return all.sort((a, b) => isUnneeded(b) - isUnneeded(a)).slice(0, MAX_LINES_KEPT);
}

/**
 * The lines of a change that are not known to be tested, going by these searches, newest first. Null if there
 * was no search, as with an Action that makes none, or if no source has changed.
 */
export function untestedIn(
  { config, snapshot }: { config: Pick<Config, "generated">; snapshot: Pick<Turn["snapshot"], "repository"> },
  diff: Diff,
  head: string,
  searches: readonly LineOutcomes[],
): Untested | null {
  if (searches.length === 0) return null;
  const lines = keyed(editsOf(diff, config));
  const unlisted = unlistedIn(diff, config).map(({ path, after }): UntestedLines => {
    return { reason: "unclear", commit: after ? head : diff.mergeBase, path, range: null, isRemoved: !after };
  });
  if (lines.length + unlisted.length === 0) return null;

  const known = groupBy(searches.flat(), ({ text }) => [text]);
  const alike = groupBy(lines, ({ text }) => [text]);
  const judged = lines.flatMap((each) => {
    const outcome = outcomeOf(each, known.get(each.text) ?? [], alike.get(each.text)?.length === 1);
    // Closing brackets are all alike, so one that has moved cannot be told from the rest. It says nothing alone.
    return outcome === null && /^[)\]};,]+$|^end$/.test(each.line.code)
      ? []
      : [{ ...each, outcome: outcome ?? "unclear" }];
  });
  const runs = runsOf(
    judged,
    ([first], { edit, outcome }) => edit === first.edit && outcome === first.outcome,
  );
  const listed = runs.flatMap((run): UntestedLines[] => {
    const [{ edit, line, outcome: reason }] = run;
    if (reason === "needed") return [];
    const range = { first: line.number, last: run.at(-1)?.line.number ?? line.number };
    return edit.added.length > 0
      ? [{ reason, commit: head, path: edit.hunk.path, range, isRemoved: false }]
      : [{ reason, commit: diff.mergeBase, path: edit.hunk.basePath, range, isRemoved: true }];
  });
  // A diff that GitHub cut short cannot show that every line is needed.
  if (!diff.isComplete && listed.length === 0) return null;
  return { repositoryUrl: snapshot.repository.url, lines: [...listed, ...unlisted] };
}

/** A line with new neighbours keeps its outcome, but never takes a pass from another line with the same text. */
function outcomeOf({ place }: KeyedLine, known: Readonly<LineOutcomes>, isUnique: boolean): Outcome | null {
  const match = known.find((each) => each.place === place) ?? (isUnique ? known[0] : undefined);
  return match?.outcome ?? null;
}

/** The lines that an edit adds, or else those that it removes. */
function keyed(edits: readonly Edit[]): KeyedLine[] {
  const seen = new Map<string, number>();
  return edits.flatMap((edit) =>
    (edit.added.length > 0 ? edit.added : edit.removed).map((line) => {
      const text = digest([edit.hunk.path, edit.added.length > 0, line.code]).slice(0, KEY_LENGTH);
      const twins = seen.get(text + line.neighbours) ?? 0;
      seen.set(text + line.neighbours, twins + 1);
      return { edit, line, text, place: digest([line.neighbours, twins]).slice(0, KEY_LENGTH) };
    }),
  );
}

function nameOf({ path, basePath, before, after }: Hunk): string {
  return JSON.stringify([path, basePath, before.start, before.count, after.start, after.count]);
}
