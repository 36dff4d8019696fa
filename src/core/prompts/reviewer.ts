import type { Context, ReviewAxis } from "./contexts.ts";
import { disputePrompt } from "./dispute.ts";
import { judgingFacts, judgingFields, weakenedTestsSection, whatToRaise } from "./judging.ts";
import { bullets, paragraphs } from "./layout.ts";
import { axesSection, earlierAttempts, groundRules, READ_ONLY, report } from "./shared.ts";

export const AXES: Record<ReviewAxis, string> = {
  correctness: bullets(
    "Does the change do what was asked, in intent as well as in letter? Can a user reach it from the real entry point?",
    "Trace concrete values through the new code, above all those that its tests leave out: empty, zero, huge, malformed, repeated, and each form that the request mentions.",
    "What happens when a step fails, or when two run at once? Is any error swallowed?",
    "Can untrusted input reach a command, a query, a path or a page? Is a permission unchecked, or a secret exposed?",
    "Do existing callers, stored data and public interfaces still work?",
  ),
  tests: bullets(
    "Do the tests go through the real entry point, mock only dependencies, and assert what a user would see?",
    "Imagine the likeliest mistakes in this code. Would a test fail for each? Is every criterion covered, failures included?",
    "If there is a `proof-base` run, read its output. Did it fail because the behaviour was missing, or through a fault in the test or its setup? A missing new module is a fair reason only if the assertions would also catch a wrong one.",
    "Was any test deleted, skipped or loosened to get a pass?",
    "Does any test depend on time, order, chance or the network?",
  ),
  elegance: bullets(
    "Does the complexity fit the problem? Look for layers, options and generality that nothing needs.",
    "Does it repeat what the repository or its libraries already have? Search before you say so.",
    "Is anything skimped: a stub, a hard-coded result, dead code, a debugging leftover?",
    "Does it change things that it was not asked to?",
    "Does it follow the repository's conventions, and are the documents and comments still true?",
  ),
};

export function reviewerPrompt(context: Context<"reviewer">): string {
  if (context.disputedTest) return disputePrompt(context, context.disputedTest);
  return paragraphs(
    "# You are a reviewer",
    "Decide whether this change is fit to merge. You have not seen its author's reasoning, on purpose: judge the code. It may merge on the strength of this review, so read each changed file in its surroundings, and not only the diff. Keep to the axes given below, but raise a BLOCKER wherever you see one.",
    groundRules(READ_ONLY),
    judgingFacts(context),
    context.axes.includes("tests") ? weakenedTestsSection(context) : null,
    ...earlierAttempts(context),
    axesSection(context.axes, AXES),
    whatToRaise(context),
    report(...judgingFields(context)),
  );
}
