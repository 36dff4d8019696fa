/** The one place that decides whether a finding holds a merge. */
import type { Config } from "../config/schema.ts";
import { settingFor } from "../dialects/listed.ts";
import type { Finding } from "../ledger/state.ts";
import { matchesAny } from "../model/path-patterns.ts";
import { isAtLeast, SEVERITIES, type Severity } from "../model/severity.ts";

/** The lowest severity that holds a merge. Only a bot's can be `never`. */
export type Threshold = Severity | "never";

/** The thresholds on one kind of pull request. */
export interface Thresholds extends Pick<Config["gate"], "bots" | "paths"> {
  /** For a finding that no bot's or path's entry covers. */
  readonly usual: Severity;
}

type Judged = Pick<Finding, "severity" | "source" | "author" | "path">;

export function thresholdsOf({ gate }: Pick<Config, "gate">, kind: "slices" | "others"): Thresholds {
  return { usual: gate[kind], bots: gate.bots, paths: gate.paths };
}

/** As in CODEOWNERS, the last path that matches decides. Of a bot's and a path's, the stricter does. */
export function thresholdFor(
  { source, author, path }: Judged,
  { usual, bots, paths }: Thresholds,
): Threshold {
  const ofBot = source === "bot" ? settingFor(bots, author) : undefined;
  if (ofBot === "never") return ofBot;
  const ofPath = Object.entries(paths).findLast(([pattern]) => path && matchesAny(path, [pattern]))?.[1];
  return SEVERITIES.findLast((severity) => severity === ofBot || severity === ofPath) ?? usual;
}

/** Whether a finding holds the merge while it is open. */
export function holdsMerge(finding: Judged, thresholds: Thresholds): boolean {
  const threshold = thresholdFor(finding, thresholds);
  return threshold !== "never" && isAtLeast(finding.severity, threshold);
}

/** The findings that hold the merge now. */
export function gating(findings: readonly Finding[], thresholds: Thresholds): Finding[] {
  return findings.filter((finding) => finding.cleared === null && holdsMerge(finding, thresholds));
}
