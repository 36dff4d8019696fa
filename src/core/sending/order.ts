import { GATE_CHECK, ownGateIn } from "../model/checks.ts";
import {
  changesVerdict,
  type CheckProjection,
  type NamedWrite,
  type Projection,
  useOf,
  type WriteUse,
} from "../model/effects.ts";
import type { Check, Snapshot } from "../model/snapshot.ts";
import type { Decision } from "../turn/decision.ts";

/** One thing to send to GitHub. Its `use` says how urgent the limiter takes it to be. */
export type Effect = {
  readonly use: WriteUse;
  /** Set if it takes a gate to red, which no burst of findings delays. */
  readonly turnsGateRed?: boolean;
} & (
  | { readonly kind: "write"; readonly named: NamedWrite }
  | { readonly kind: "projection"; readonly projection: Projection }
);

export interface Effects {
  /** The effects that close a gate, then the other checks that change a verdict, then the writes. */
  readonly atOnce: readonly Effect[];
  /** The effects that only show progress. They are not worth sending while another pass is about to follow. */
  readonly onLastPass: readonly Effect[];
}

export function effectsInOrder({ writes, projections }: Decision, snapshot: Snapshot): Effects {
  const ordered = projections
    .filter((projection) => projection.kind === "check")
    .filter(changesVerdict)
    .toSorted((a, b) => rankOf(a, snapshot) - rankOf(b, snapshot));
  // A check that goes before a gate is as urgent as that gate.
  const lastGate = ordered.findLastIndex(({ check }) => check.name === GATE_CHECK);
  const checks = ordered.map((check, index): Effect => {
    const { name, state } = check.check;
    const before = ownGateIn(checksOn(check.sha, snapshot))?.state;
    if (name === GATE_CHECK && before === "success" && state !== "success") return shown(check, "gate");
    const turnsGateRed = name === GATE_CHECK && state === "failure" && before !== "failure";
    return { ...shown(check, index <= lastGate ? "verdict" : "write"), turnsGateRed };
  });
  const written = writes.map((named): Effect => ({ kind: "write", named, use: useOf(named.write) }));
  const urgency = ({ use, turnsGateRed }: Effect): number =>
    use === "gate" ? 2 : Number(turnsGateRed ?? false);
  return {
    atOnce: [...checks, ...written].sort((a, b) => urgency(b) - urgency(a)),
    onLastPass: projections.filter((each) => !changesVerdict(each)).map((each) => shown(each, "write")),
  };
}

function shown(projection: Projection, use: WriteUse): Effect {
  return { kind: "projection", projection, use };
}

/**
 * A gate closes before the other checks, and opens after those that GitHub shows, so that it is never greener than
 * they are. It does not wait for a check's first post.
 */
function rankOf({ sha, check }: CheckProjection, snapshot: Snapshot): number {
  if (check.name === GATE_CHECK) return check.state === "success" ? 1 : -1;
  return checksOn(sha, snapshot).some(({ isOwn, name }) => isOwn && name === check.name) ? 0 : 2;
}

function checksOn(sha: string, { pulls }: Snapshot): readonly Check[] {
  const commits = pulls.flatMap((pull) => [pull, ...(pull.queue ? [pull.queue] : [])]);
  return commits.find(({ head }) => head === sha)?.checks ?? [];
}
