import type { Context } from "./contexts.ts";
import { inquiryPrompt } from "./inquiry.ts";
import { bullets, data, paragraphs, section } from "./layout.ts";
import { patchPrompt } from "./pull-fix.ts";
import { brief, earlierAttempts, groundRules, READ_ONLY, report } from "./shared.ts";

const CODE_PATH =
  "Which code does this request touch? Trace it from the entry points that users reach to the data it reads and writes, and name what can be reused.";
const TESTS =
  "How is this area tested, and what conventions does its code follow? Name the test files and helpers to imitate, and the exact command that runs only this area's tests.";
const RISKS =
  "What could this request break or conflict with? Look for callers, public interfaces, stored data, configuration and documents that rely on today's behaviour.";

/** The questions for each depth of research. Each question gets its own scout. */
export const SCOUT_QUESTIONS: Record<"quick" | "standard" | "deep", readonly string[]> = {
  quick: [
    "Which code does this request touch, from its entry points inwards, and how is that code tested? Give the exact command that runs only that code's tests.",
  ],
  standard: [CODE_PATH, TESTS],
  deep: [CODE_PATH, TESTS, RISKS],
};

export function scoutPrompt(context: Context<"scout">): string {
  if (context.patch) return patchPrompt(context, context.patch);
  if (context.conversation) return inquiryPrompt(context, context.conversation);
  return paragraphs(
    "# You are a scout",
    "Answer one question about this repository. Another agent will plan or build from your answer without repeating your search, so a wrong path or a missed caller becomes a wrong plan.",
    groundRules(READ_ONLY),
    brief(context),
    section("Your question", data("question", context.question)),
    ...earlierAttempts(context),
    section(
      "How to work",
      bullets(
        "Search widely, then read the few files that matter. Follow real calls and imports; a name can mislead.",
        "Report what exists. Leave the design to the planner, and other questions to other scouts.",
        "Say so if the request assumes something that the code contradicts, or asks for something that is already there.",
        "A change is proven by copying its test files onto the old code. So where tests share a file with the code, as Rust's do, say where a test in a file of its own would go.",
        "Something that you looked for and did not find is a result: say where you looked.",
        "Stop when the question is answered.",
      ),
    ),
    report(
      "`answer`: the direct answer first, then the facts behind it. Keep what you read apart from what you infer. A few hundred words usually do.",
      "`places`: where the next agent should look, most important first. Each has a `path` from the repository's root, a `line` that you saw (null for a whole file), and a `note` on why it matters.",
      "`isRequest`: null, since no person asked this.",
    ),
  );
}
