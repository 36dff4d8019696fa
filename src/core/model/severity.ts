/** The severities, worst first. */
export const SEVERITIES = ["BLOCKER", "IMPORTANT", "MINOR"] as const;

export type Severity = (typeof SEVERITIES)[number];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

export function worstSeverity(items: readonly { readonly severity: Severity }[]): Severity | undefined {
  return SEVERITIES.find((severity) => items.some((item) => item.severity === severity));
}
