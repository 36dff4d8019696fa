import { writablePaths } from "../../change/scope.ts";
import { sliceIdAfter } from "../../ledger/names.ts";
import type { State } from "../../ledger/state.ts";
import type { Slice } from "../../model/plan.ts";

/** The next unused slice id. Ids are never reused, so branches are not either. */
export function firstFreeId({ slices }: State): string {
  return sliceIdAfter([...slices.keys()]);
}

/** A slice that fixes the task as a whole. It may write only what the plan's slices may. */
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
