import { findingsOn } from "../findings/findings.ts";
import type { Finding, Round } from "../ledger/state.ts";
import { FIX_UNDONE } from "../messages/review.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { versionOf } from "./diff.ts";
import { fingerprintOf, roundsOn } from "./rounds.ts";

type Code = Pick<Round, "fingerprint" | "files">;

/**
 * Reopens each fixed finding whose change, or whose file, is back as it was before the fix. A fresh review might
 * not find it a second time.
 */
export function reopenUndoneFixes(turn: Turn, pull: Pull): void {
  const fixed = findingsOn(turn.state, [pull.number]).filter(wasFixed);
  if (fixed.length === 0) return;
  const { files } = turn.facts.diff(pull.baseHead, pull.head);
  const now: Code = {
    fingerprint: fingerprintOf(turn, pull),
    files: files.map((file) => [file.path, versionOf(file)]),
  };
  const rounds = roundsOn(turn.state, pull.number);
  for (const { id } of fixed.filter((finding) => isUndone(finding, rounds, now))) {
    turn.record("finding.reopened", { id });
    turn.record("finding.upheld", { id, reason: FIX_UNDONE });
  }
}

/** A reviewer may accept a dispute that nobody raised, and then means the fix. */
function wasFixed({ cleared, answers }: Finding): boolean {
  return (
    cleared?.how === "fixed" || (cleared?.how === "dispute-accepted" && answers.at(-1)?.outcome === "fixed")
  );
}

function isUndone({ id, seq, path }: Finding, rounds: readonly Round[], now: Code): boolean {
  const passed = rounds.findLast(({ judged }) => judged.includes(id));
  // A finding that no round raised, such as a `/uat fix`, is about the code of the round before it.
  const faulty = rounds.findLast((round) => round.raised.includes(id) || round.seq < seq);
  if (!passed || !faulty) return false;
  const isBack = (view: (code: Code) => string | undefined): boolean =>
    view(now) === view(faulty) && view(now) !== view(passed);
  return (
    isBack(({ fingerprint }) => fingerprint) ||
    isBack(({ files }) => files.find(([name]) => name === path)?.[1])
  );
}
