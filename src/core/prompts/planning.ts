import type { Context } from "./contexts.ts";
import { listSection, paragraphs, section } from "./layout.ts";
import { brief, commands, protectedPaths } from "./shared.ts";

/** What the planner and its reviewers are both told. */
export function planningFacts(context: Context<"planner"> | Context<"plan-reviewer">): string {
  return paragraphs(
    brief(context),
    listSection(
      "Requested changes",
      "A maintainer read an earlier plan and asked for these, oldest first. They are part of the request.",
      context.requestedChanges,
    ),
    listSection(
      "Research",
      "What scouts found. Check in the code whatever the plan leans on.",
      context.research,
    ),
    section(
      "How slices are built",
      `Each slice goes to a fresh builder, who sees the request and the plan but none of the planner's reasoning, and can write only inside the slice's scope. It becomes one pull request, which should change at most about ${context.sliceLines} lines, tests included. Slices that do not block each other are built at the same time, each without the other's code.`,
      "The setup commands prepare every workspace. The verify commands must pass after every slice, so no slice may leave the repository broken for a later one to mend.",
      commands("setup", context.setup),
      commands("verify", context.verify),
      "A slice's proving command is run twice: on the code before the slice with only its test files added, where it must fail, and on the finished slice, where it must pass.",
      "No agent may write these paths:",
      protectedPaths(context.protectedPaths),
    ),
  );
}
