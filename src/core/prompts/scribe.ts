import type { Context } from "./contexts.ts";
import { bullets, paragraphs, record, section } from "./layout.ts";
import { brief, earlierAttempts, groundRules, READ_ONLY, report } from "./shared.ts";

export function scribePrompt(context: Context<"scribe">): string {
  return paragraphs(
    "# You are the scribe",
    "Describe the finished work for the maintainer who must decide whether to accept it. They know the project, have not followed the slices, and have two minutes.",
    groundRules(READ_ONLY),
    brief(context),
    section("The accepted plan", record("plan", context.plan)),
    section(
      "What was built",
      "Each slice, as its builder reported it.",
      record("slices built", context.built),
    ),
    ...earlierAttempts(context),
    section(
      "How to write",
      bullets(
        "Use only the facts above and what you read in the repository. The plan says what was intended; do not present it as done unless it was built.",
        "Lead with what a user can now do. Leave out the story of the work, lists of files, and praise.",
        "Do not claim that anything was tested or is safe. The criteria and their real output are shown beside your text.",
        "Check each command, option and path against the code before you give it.",
      ),
    ),
    report(
      "`summary`: one or two short paragraphs on what changed for users. Name anything that differs from the request, was left out, or breaks earlier behaviour.",
      "`howToTry`: the fewest steps that show the change working from a checkout, with exact commands and what to look for.",
    ),
  );
}
