import { isInScope, writablePaths } from "../../change/scope.ts";
import type { Config } from "../../config/schema.ts";
import type { PlanVersion } from "../../ledger/state.ts";
import type { Plan } from "../../model/plan.ts";
import { isAtLeast } from "../../model/severity.ts";
import { digest } from "../../review/diff.ts";
import { riskIn } from "../../review/panel-size.ts";
import type { Turn } from "../../turn/turn.ts";
import { modeOf } from "../model/task.ts";

/** A revision may rewrite a quarter of a plan's statements, and this many however short the plan is. */
const FEW_STATEMENTS = 12;

export function isContested({ objections }: PlanVersion): boolean {
  return (objections ?? []).some(({ severity }) => isAtLeast(severity, "IMPORTANT"));
}

/**
 * Whether the latest draft needs no review of its own, being a small change that a writer asked for and will read.
 * It is compared with the last version that reviewers passed, so that small changes cannot add up to a large one.
 */
export function isSmallRevision({ state, config }: Turn, latest: PlanVersion): boolean {
  if (config.process !== "auto" || !config.review.quickFixes || modeOf(state) !== "full") return false;
  const reviewed = state.plans.findLast(({ objections, isUnread }) => objections !== null && !isUnread);
  if (!reviewed || isContested(reviewed)) return false;
  const requests = state.plans.slice(state.plans.indexOf(reviewed)).flatMap(({ returns }) => returns);
  // Any other input, such as an edited issue or another base, changes what the reviewers judged the plan by.
  const isAllAskedFor = requests.length > 0 && latest.inputs - reviewed.inputs === requests.length;
  const isSamePatch = digest([latest.patch]) === digest([reviewed.patch]);
  return isAllAskedFor && isSamePatch && differsLittle(reviewed.plan, latest.plan, config);
}

export function differsLittle(before: Plan, after: Plan, config: Config): boolean {
  const outline = ({ slices, dependencies, changedTests }: Plan): string =>
    digest([
      slices.map(({ id, blockedBy, exemption }) => [id, blockedBy, exemption]),
      (dependencies ?? []).map(({ kind, manifest, name, source }) => [kind, manifest, name, source]),
      (changedTests ?? []).map(({ path }) => path),
    ]);
  if (outline(before) !== outline(after) || after.risks.length > before.risks.length) return false;

  const scope = before.slices.flatMap((slice) => slice.scope);
  const newPaths = writablePaths(after.slices.flatMap((slice) => slice.scope)).filter(
    (path) => !scope.includes(path) && !isInScope(path, scope),
  );
  if (newPaths.some((path) => path.endsWith("/")) || riskIn(newPaths, null, config) !== null) return false;

  const [old, now] = [new Set(statementsIn(before)), new Set(statementsIn(after))];
  const kept = [...now].filter((statement) => old.has(statement)).length;
  return Math.max(old.size, now.size) - kept <= Math.max(FEW_STATEMENTS, old.size / 4);
}

/** Every text in a plan, at any depth. */
function statementsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(statementsIn) : [];
}
