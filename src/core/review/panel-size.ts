import { withoutAcceptanceTests } from "../change/acceptance-tests.ts";
import { isSensitive } from "../change/sensitive.ts";
import { changedLines } from "../change/size.ts";
import type { Config } from "../config/schema.ts";
import * as say from "../messages/way.ts";
import type { Plan } from "../model/plan.ts";
import type { Turn } from "../turn/turn.ts";

/** The most changed lines that one reviewer is trusted with, under `review.reviewers: auto`. */
const LINES_FOR_ONE_REVIEWER = 200;

interface Range {
  readonly baseHead: string;
  readonly head: string;
}

export interface PanelSize {
  readonly reviewers: 1 | 3;
  /** Why code chose three reviewers. Null if it chose one, or if the config gave the number. */
  readonly reason: string | null;
}

/** The config's number of reviewers or, under `auto`, three if there is a reason and otherwise one. */
export function panelSize({ review }: Config, reasonForThree: () => string | null): PanelSize {
  if (review.reviewers !== "auto") return { reviewers: review.reviewers, reason: null };
  const reason = reasonForThree();
  return { reviewers: reason === null ? 1 : 3, reason };
}

/** The reviewers for what `head` changes. `plan` is null on a pull request that Slicewise did not plan. */
export function panelForChange(turn: Turn, range: Range, plan: Plan | null): PanelSize {
  return panelSize(turn.config, () => whyThreeFor(turn, range, plan));
}

/** Why one reviewer is too few for what `head` changes, whatever the config says. Null if one is enough. */
export function whyThreeFor(
  { config, facts, state }: Turn,
  { baseHead, head }: Range,
  plan: Plan | null,
): string | null {
  const diff = facts.diff(baseHead, head);
  if (!diff.isComplete) return say.TOO_LARGE_TO_LIST;
  const paths = diff.files.map(({ path }) => path);
  const lines = changedLines(withoutAcceptanceTests(state, diff), config);
  return riskIn(paths, plan, config) ?? (lines > LINES_FOR_ONE_REVIEWER ? say.large(lines) : null);
}

/** What makes a change to these paths risky, or null if nothing does. */
export function riskIn(paths: readonly string[], plan: Plan | null, config: Config): string | null {
  const sensitive = paths.find((path) => isSensitive(path, config));
  if (sensitive !== undefined) return say.sensitive(sensitive);
  return plan && risksListedIn(plan);
}

/** The risks that a plan lists, in words, or null if it lists none. */
export function risksListedIn({ risks }: Plan): string | null {
  return risks.length > 0 ? say.risky(risks.length) : null;
}
