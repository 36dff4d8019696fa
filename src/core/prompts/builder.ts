import type { Context } from "./contexts.ts";
import { bullets, paragraphs, section } from "./layout.ts";
import { earlierAttempts, EDITS, groundRules, NOT_KEPT, report } from "./shared.ts";
import { testerPrompt } from "./tester.ts";
import {
  HONEST_WORK,
  RUN_VERIFY,
  workChecks,
  workFacts,
  workFields,
  workOutcomes,
  WRITE_ACCESS,
} from "./work.ts";

const TEST_FIRST = [
  "Write the tests first. Cover each criterion, its `shouldNot` included, through the real entry point. Assert what a user would see, and mock only what lies outside the repository.",
  "Run the proving command and read the failure. It must fail because the behaviour is missing, and not because of a slip in the test.",
  "Write the least code that makes the tests pass, wired in so that a user can reach it. Then tidy it while they stay green.",
];

const EXEMPT = [
  "This slice is exempt from a failing test, for the reason in its `exemption`. Make the change, alter no behaviour beyond what the slice describes, and run each criterion's command.",
];

const DOCS_ONLY = [
  "This slice is only documents. Write from the request, the plan and what you read in the repository, and from nothing else. Check each command, option and path against the code, and run each criterion's command. Change no behaviour.",
];

const SELF_CHECK =
  "This is a light task: nobody has checked the plan, and one reviewer may be all that follows you. So go through your diff once more, line by line. Remove debugging leftovers and dead code, see that each name says what it holds, and run the edge cases instead of imagining them. If the plan misreads the request, report BLOCKED.";

const WORK_ITEMS =
  "`workItems`: one for every item of the `checklist`, whose `number` is its place in the list, counted from 1. They are ticked for the maintainer. An item that proved needless `isDone`, with the reason under `decisions`. While one is open the slice is not complete, and DONE is refused, with or without concerns.";

const NO_CHANGE = `\`noChange\`: null, unless you find that the slice should not be built at all. Then none of your files is kept, whatever your \`status\`, and the maintainer reads your \`reason\`, so say what you ran and saw, with paths and lines. Its \`kind\` is \`already-done\` if the code meets every criterion as it is, \`cannot-reproduce\` if no honest test shows the fault, or \`needs-person\` if only a protected path can do it; for that, give the change as its \`edits\`. ${EDITS}`;

export function builderPrompt(context: Context<"builder">): string {
  if (context.tester) return testerPrompt(context, context.tester);
  const { exemption } = context.slice;
  const method = exemption === "docs" ? DOCS_ONLY : exemption === null ? TEST_FIRST : EXEMPT;
  return paragraphs(
    exemption === "docs" ? "# You are the scribe" : "# You are the builder",
    "Build one slice of an accepted plan, completely. Your change becomes a pull request, and should be one that a careful maintainer would merge as it stands.",
    groundRules(WRITE_ACCESS),
    workFacts(context),
    ...earlierAttempts(context, NOT_KEPT),
    section(
      "How to build",
      bullets(
        "Read the files in the scope and the tests near them. Follow their style, and reuse what is there.",
        ...method,
        "Work through the `checklist`. Keep to the contracts in `integration` and the plan's `integrationPoints` exactly, since other slices are written against them, and preserve everything in `mustNotChange`. That list never excuses a regression: if your change would break input that works today, and neither a criterion nor the plan's `risks` allows for that, mend it too, and say so under `concerns`.",
        "Read your own diff as a reviewer would: empty and invalid input, error paths, names, dead code, debugging leftovers, and documents that are no longer true.",
        RUN_VERIFY,
      ),
      context.isLight ? SELF_CHECK : null,
      HONEST_WORK,
    ),
    workChecks(context),
    workOutcomes(context),
    report(...workFields(context), WORK_ITEMS, NO_CHANGE),
  );
}
