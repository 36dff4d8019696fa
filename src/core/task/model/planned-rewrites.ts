import { isOnlyRewritten } from "../../change/weakened-tests.ts";
import { observeGuardedTests } from "../../gate/guarded-tests.ts";
import type { Guarding } from "../../gate/input.ts";
import type { Weakening } from "../../model/guarded.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";

/** The guarded tests that changed as planned, which a sheet shows in place of findings. */
export function plannedRewrites(turn: Turn, pull: Pull): Guarding | null {
  const { weakening, tests = [] } = observeGuardedTests(turn, pull) ?? {};
  if (!weakening) return null;
  return {
    weakening: { ...weakening, files: weakening.files.filter((file) => isPlanned(turn, file)) },
    tests,
  };
}

/** A plan that a person accepted may have a test expect something else. It cannot have one skipped or cut. */
export function isPlanned({ state: { adopted } }: Turn, { path, how }: Weakening["files"][number]): boolean {
  const accepted = adopted?.by ? (adopted.plan.changedTests ?? []) : [];
  return isOnlyRewritten(how) && accepted.some((test) => test.path === path);
}
