import type { Severity } from "./severity.ts";
import type { Check } from "./snapshot.ts";

export const GATE_CHECK = "slicewise / gate";
export const VERIFY_CHECK = "slicewise / verify";
export const PROOF_CHECK = "slicewise / proof";
export const UAT_CHECK = "slicewise / UAT";

export function isOurCheckName(name: string): boolean {
  return name.startsWith("slicewise / ");
}

export function severityCheck(severity: Severity): string {
  return `slicewise / ${severity}`;
}

/** Slicewise's own gate among a commit's checks. Another App's check of the same name is not it. */
export function ownGateIn(checks: readonly Check[]): Check | undefined {
  return checks.find(({ isOwn, name }) => isOwn && name === GATE_CHECK);
}

/** A check with only these particulars, such as one that stands for something which GitHub does not list. */
export function checkWith(particulars: Pick<Check, "name" | "source" | "state"> & Partial<Check>): Check {
  return {
    id: null,
    isOwn: false,
    cutShort: null,
    title: "",
    summary: "",
    url: null,
    isRequired: false,
    isJob: false,
    run: null,
    startedAt: null,
    ...particulars,
  };
}
