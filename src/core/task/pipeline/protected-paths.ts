import { isProtected } from "../../change/protected.ts";
import { isInScope } from "../../change/scope.ts";
import { setSystemBlockers } from "../../findings/findings.ts";
import { workIn } from "../../ledger/names.ts";
import type { Work } from "../../ledger/state.ts";
import * as say from "../../messages/config.ts";
import type { Pull } from "../../model/snapshot.ts";
import { digest, versionOf } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";
import { ticketThatMade } from "../../worker/commit.ts";
import { conflictBetween } from "../../worker/conflict.ts";
import { type Lane, worksOf } from "../model/lanes.ts";

/** Raises a BLOCKER for the files that an agent changed before they became protected. People may change them. */
export function holdProtectedPaths(turn: Turn, lane: Lane, pull: Pull): void {
  const works = worksOf(turn.state, lane).filter(({ hasChanges }) => hasChanges);
  const files = turn.facts
    .diff(pull.baseHead, pull.head)
    .files.filter(
      ({ path }) => isProtected(path, turn.config) && works.some((work) => wrote(turn, work, path)),
    );
  const key = digest(files.map((file) => [file.path, versionOf(file)]));
  const blockers = files.length > 0 ? [{ key, ...say.nowProtected(files.map(({ path }) => path)) }] : [];
  setSystemBlockers(turn, pull.number, "protected", blockers);
}

function wrote(turn: Turn, { slice, commit }: Work, path: string): boolean {
  const { state, facts } = turn;
  const ticket = ticketThatMade(state, commit);
  // Work that was found after a restore has no ticket, so it may have written anything in its scope.
  if (!ticket) return isInScope(path, state.slices.get(slice)?.slice.scope ?? []);
  const mergeFrom = workIn(ticket.job)?.mergeFrom;
  if (mergeFrom) return conflictBetween(turn, ticket.head, mergeFrom).both.includes(path);
  return facts.diff(ticket.rebasedOn ?? ticket.head, commit).files.some((file) => file.path === path);
}
