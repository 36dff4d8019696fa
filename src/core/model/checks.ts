import type { Severity } from "./severity.ts";

export const GATE_CHECK = "slicewise / gate";
export const VERIFY_CHECK = "slicewise / verify";
export const UAT_CHECK = "slicewise / UAT";

export function isOurCheckName(name: string): boolean {
  return name.startsWith("slicewise / ");
}

export function severityCheck(severity: Severity): string {
  return `slicewise / ${severity}`;
}
