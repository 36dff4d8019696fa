import { writablePaths } from "../../change/scope.ts";
import { sliceIdAfter } from "../../ledger/names.ts";
import type { Finding, State, Work } from "../../ledger/state.ts";
import * as say from "../../messages/slice.ts";
import type { Slice } from "../../model/plan.ts";
import { describeFindings } from "../../runs/brief.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "./lanes.ts";

/** The next unused slice id. Ids are never reused, so branches are not either. */
export function firstFreeId({ slices }: State): string {
  return sliceIdAfter([...slices.keys()]);
}

/** A slice that fixes the task as a whole. It may write only what the task's lanes may. */
function wholeTaskSlice(
  { slices, landing }: State,
  fields: Pick<Slice, "id" | "title" | "behaviour" | "entryPoint" | "checklist" | "exemption">,
): Slice {
  const scopes = [
    ...[...slices.values()].flatMap(({ slice, named, dropped }) =>
      dropped ? [] : [...slice.scope, ...named],
    ),
    ...landing.granted,
    ...landing.named,
  ];
  return {
    ...fields,
    scope: writablePaths([...new Set(scopes)]),
    mustNotChange: [],
    criteria: [],
    testFiles: [],
    provingCommand: null,
    blockedBy: [],
    integration: [],
    issue: null,
    tier: null,
  };
}

/** A lane's slice, with the files that writers have named. The landing lane has none, so it gets one for the job. */
export function sliceToWorkOn({ state }: Turn, lane: Lane, purpose: Work["purpose"]): Slice {
  const { record } = lane;
  if (record) return { ...record.slice, scope: [...record.slice.scope, ...record.named] };
  const words = purpose === "resolve" ? say.MERGE_SLICE : say.AMENDING_SLICE;
  return wholeTaskSlice(state, { id: lane.id, exemption: "refactor", ...words });
}

/** Adds a slice to fix the landing pull request, and returns its id. With a `ticket`, its first commit is made. */
export function addFixSlice(turn: Turn, pull: number, findings: readonly Finding[], ticket?: string): string {
  const id = firstFreeId(turn.state);
  // A fault that our reviewers call a BLOCKER is a bug, and needs a test that fails without its fix.
  const isBugFix = findings.some(
    ({ severity, source, author }) =>
      severity === "BLOCKER" && source === "reviewer" && author === turn.situation.self,
  );
  const exemption = isBugFix && ticket === undefined ? null : "refactor";
  const ids = findings.map((finding) => finding.id);
  const words = say.fixSlice(pull, describeFindings(turn, ids));
  turn.record("fix-slice.added", {
    slice: wholeTaskSlice(turn.state, { id, exemption, ...words }),
    pull,
    findings: ids,
    ...(ticket && { ticket }),
  });
  return id;
}
