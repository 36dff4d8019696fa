import { SEVERITIES, type Severity } from "./severity.ts";

export const START_LABELS = ["slicewise", "slicewise:light", "slicewise:afk"] as const;

export const PHASES = ["understand", "plan", "build", "review", "uat", "land", "done"] as const;

export type Phase = (typeof PHASES)[number];

export const NEEDS_YOU_LABEL = "sw:needs-you";

export function phaseLabel(phase: Phase): string {
  return `sw:phase/${phase}`;
}

export function severityLabel(severity: Severity): string {
  return `sw:severity/${severity.toLowerCase()}`;
}

/** GitHub matches label names in any letter case. */
export function isStartLabel(label: string): boolean {
  return START_LABELS.some((start) => start === label.toLowerCase());
}

const OUR_LABELS = new Set([...PHASES.map(phaseLabel), ...SEVERITIES.map(severityLabel), NEEDS_YOU_LABEL]);

/** Whether this is a label that Slicewise adds and removes. */
export function isOurLabel(label: string): boolean {
  return OUR_LABELS.has(label.toLowerCase());
}

/** How a label looks, for when the repository does not have it yet. */
export function labelStyle(label: string): { readonly color: string; readonly description: string } {
  if (label === NEEDS_YOU_LABEL) return { color: "d93f0b", description: "Slicewise is waiting for a person" };
  const severityColor = SEVERITY_COLORS.get(label);
  if (severityColor) return { color: severityColor, description: "The worst open review finding" };
  return {
    color: label === phaseLabel("done") ? "0e8a16" : "1d76db",
    description: "How far Slicewise has got",
  };
}

const SEVERITY_COLORS: ReadonlyMap<string, string> = new Map([
  [severityLabel("BLOCKER"), "b60205"],
  [severityLabel("IMPORTANT"), "e99695"],
  [severityLabel("MINOR"), "fbca04"],
]);
