import { writablePaths } from "../../change/scope.ts";
import { sliceIdAfter } from "../../ledger/names.ts";
import type { State } from "../../ledger/state.ts";
import type { Slice } from "../../model/plan.ts";

/** A slice's id is never used twice, and so neither is its branch. */
export function firstFreeId({ slices }: State): string {
  return sliceIdAfter([...slices.keys()]);
}

/** A slice for mending the task as a whole. It may touch what the accepted slices may, and nothing else. */
export function wholeTaskSlice(
  { slices }: State,
  fields: Pick<Slice, "id" | "title" | "behaviour" | "entryPoint" | "checklist" | "exemption">,
): Slice {
  const scopes = [...slices.values()].flatMap(({ slice, dropped }) => (dropped ? [] : slice.scope));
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
