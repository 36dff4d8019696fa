import type { Role } from "../model/roles.ts";
import { auditorPrompt } from "./auditor.ts";
import { builderPrompt } from "./builder.ts";
import type { Context } from "./contexts.ts";
import { fixerPrompt } from "./fixer.ts";
import { planReviewerPrompt } from "./plan-reviewer.ts";
import { plannerPrompt } from "./planner.ts";
import { reviewerPrompt } from "./reviewer.ts";
import { scoutPrompt } from "./scout.ts";
import { scribePrompt } from "./scribe.ts";

const PROMPTS: { readonly [R in Role]: (context: Context<R>) => string } = {
  scout: scoutPrompt,
  planner: plannerPrompt,
  "plan-reviewer": planReviewerPrompt,
  builder: builderPrompt,
  fixer: fixerPrompt,
  reviewer: reviewerPrompt,
  auditor: auditorPrompt,
  scribe: scribePrompt,
};

export function renderPrompt<R extends Role>(role: R, context: Context<R>): string {
  return `${PROMPTS[role](context)}\n`;
}
