import type { Context, ShownTest } from "./contexts.ts";
import { judgingFacts } from "./judging.ts";
import { bullets, paragraphs, record, section } from "./layout.ts";
import { earlierAttempts, groundRules, READ_ONLY, report } from "./shared.ts";

export function disputePrompt(context: Context<"reviewer">, test: ShownTest): string {
  return paragraphs(
    "# You are a reviewer",
    "A tester wrote an acceptance test from the plan alone, and the fixer, who may not change it, says that it is wrong. Decide that one question. The change gets its own review afterwards.",
    groundRules(READ_ONLY),
    judgingFacts(context),
    section(
      "The disputed test",
      "The fixer's evidence is the `answer` of the open finding.",
      record("test", test),
    ),
    ...earlierAttempts(context),
    section(
      "How to judge",
      bullets(
        "Read the test against its criterion, the validation cases, and whatever a maintainer has asked for since.",
        "It is wrong if a correct build could fail it: it expects what nobody asked for, relies on a name that the plan left open, or has a slip. It is wrong too if its own files fail one of the repository's checks.",
        "That it is hard to pass, or that this code fails it, does not make it wrong. In doubt, it stands.",
      ),
    ),
    report(
      "`judgements`: one, for the open finding's `id`. The `verdict` is `dispute-accepted` if the test is wrong, and otherwise `open`. If it is wrong, the tester mends it from your `reason` and must not learn how the change is written, so speak only of the test and the plan. If it stands, tell the fixer what the code lacks.",
      "`vote`: ACCEPT if the test is wrong, otherwise REVISE. `summary`: what you examined.",
      "`findings`, `strengths` and `deviations`: empty. `notes` and `concernVerdicts`: null.",
    ),
  );
}
