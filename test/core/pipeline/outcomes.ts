/** What many rows expect. */

import type { MergeMethod } from "../../../src/core/model/snapshot.ts";
import type { Next } from "./table.ts";

export function merges(method: MergeMethod = "squash", head = "head"): Next {
  return { phase: "land", says: "Merging #10", wants: [`${method} #10 at ${head}`], isGateGreen: true };
}

export function verifies(phase: Next["phase"], head = "head"): Next {
  return { phase, says: "Verifying #10", wants: [`run verify on ${head}`] };
}

export function reviews(round: number, head = "head"): Next {
  const says = `Reviewing #10 at ${head} (round ${round})`;
  return { phase: "review", says, wants: [`run reviewer on ${head}`] };
}

export function audits(head = "head"): Next {
  return { phase: "review", says: "Auditing #10 against the request", wants: [`run auditor on ${head}`] };
}

export function waitsFor(check: string): Next {
  return { phase: "review", says: `Waiting for "${check}"` };
}

/** A slice's merge is not yet the task's landing, so the task's phase stays `review`. */
export const MERGES_SLICE: Next = { ...merges(), phase: "review" };

export const FIXES: Next = {
  phase: "review",
  says: "Fixing the findings on s1",
  wants: ["run fixer on head"],
};

export const AMENDS: Next = { ...FIXES, says: "Fixing the findings on the task's branch" };

export const REPAIRS: Next = {
  phase: "review",
  says: "Mending the failed verification of s1",
  wants: ["run fixer on head"],
};

export const RESOLVES: Next = {
  phase: "review",
  says: "Resolving a conflict on s1",
  wants: ["run fixer on head"],
};

export const ADDS_FIX_SLICE: Next = {
  phase: "build",
  says: "Filing the slices",
  wants: ["issue"],
  records: ["fix-slice.added"],
};

export const SYNCS: Next = {
  phase: "land",
  says: "Bringing #10 up to date with its base",
  wants: ["sync from moved"],
};

export const AWAITS_ACCEPTANCE: Next = { phase: "uat", asks: "Waiting for #10 to be accepted" };
export const AWAITS_A_PERSON: Next = { phase: "review", asks: "#10 is waiting for a person" };
export const CATCHES_UP = { says: "Waiting for GitHub to catch up" };

export const POSTS_SHEET: Next = {
  phase: "uat",
  says: "Posting the acceptance sheet",
  wants: ["comment: offer"],
  records: ["offer.made"],
};
