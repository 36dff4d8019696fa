import { isOurLabel, NEEDS_YOU_LABEL, type Phase, phaseLabel, severityLabel } from "../model/labels.ts";
import type { Severity } from "../model/severity.ts";
import type { Turn } from "./turn.ts";

export interface Badges {
  readonly phase?: Phase | undefined;
  readonly severity?: Severity | undefined;
  readonly needsPerson?: boolean;
}

/** Makes our labels on an issue or pull request match these badges, and leaves all other labels alone. */
export function showLabels(
  turn: Turn,
  { number, labels }: { readonly number: number; readonly labels: readonly string[] },
  { phase, severity, needsPerson }: Badges,
): void {
  const wanted = [
    phase && phaseLabel(phase),
    severity && severityLabel(severity),
    needsPerson && NEEDS_YOU_LABEL,
  ].filter((label) => typeof label === "string");
  const add = wanted.filter((label) => !labels.some((had) => had.toLowerCase() === label));
  const remove = labels.filter((had) => isOurLabel(had) && !wanted.includes(had.toLowerCase()));
  if (add.length + remove.length > 0) turn.show({ kind: "labels", issue: number, add, remove });
}
