import { GATE_CHECK, ownGateIn } from "../model/checks.ts";
import {
  changesVerdict,
  type CheckProjection,
  type NamedWrite,
  type Projection,
  useOf,
  type WriteUse,
} from "../model/effects.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Decision } from "../turn/decision.ts";

/** One thing to send to GitHub. Its `use` is its priority in the limiter's queue. */
export type Effect =
  | { readonly kind: "write"; readonly named: NamedWrite; readonly use: WriteUse }
  | { readonly kind: "projection"; readonly projection: Projection; readonly use: WriteUse };

export interface Effects {
  /** The effects that close a gate, then the other checks that change a verdict, then the writes. */
  readonly atOnce: readonly Effect[];
  /** The effects that only show progress. They are not worth sending while another pass is about to follow. */
  readonly onLastPass: readonly Effect[];
}

export function effectsInOrder({ writes, projections }: Decision, snapshot: Snapshot): Effects {
  const checks = projections
    .filter((projection) => projection.kind === "check")
    .filter(changesVerdict)
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map((check) => shown(check, closesGate(check, snapshot) ? "gate" : "write"));
  const written = writes.map((named): Effect => ({ kind: "write", named, use: useOf(named.write) }));
  return {
    atOnce: [...checks, ...written].sort((a, b) => Number(b.use === "gate") - Number(a.use === "gate")),
    onLastPass: projections.filter((each) => !changesVerdict(each)).map((each) => shown(each, "write")),
  };
}

function shown(projection: Projection, use: WriteUse): Effect {
  return { kind: "projection", projection, use };
}

/** A gate closes before the other checks and opens after them, so that it is never greener than they are. */
function rankOf({ check }: CheckProjection): number {
  if (check.name !== GATE_CHECK) return 0;
  return check.state === "success" ? 1 : -1;
}

/** Whether this takes a gate from green to anything else, or from anything else to red. */
function closesGate({ sha, check }: CheckProjection, { pulls }: Snapshot): boolean {
  if (check.name !== GATE_CHECK || check.state === "success") return false;
  const commit = pulls
    .flatMap((pull) => [pull, ...(pull.queue ? [pull.queue] : [])])
    .find(({ head }) => head === sha);
  const before = ownGateIn(commit?.checks ?? []);
  return before?.state === "success" || (check.state === "failure" && before?.state !== "failure");
}
