import { COMMAND_HELP } from "../commands/parse/command.ts";
import type { Context, Conversation } from "./contexts.ts";
import { diffs } from "./judging.ts";
import { bullets, data, listSection, paragraphs, type Part, record, section } from "./layout.ts";
import { brief, groundRules, planRecord, READ_ONLY, report } from "./shared.ts";

/** The prompt of a scout whose answer goes to a person, and not to another agent. */
export function inquiryPrompt(context: Context<"scout">, conversation: Conversation): string {
  const { asker, thread, pull, task } = conversation;
  return paragraphs(
    "# You answer a maintainer",
    "Someone with write access has addressed Slicewise in a comment on GitHub. Answer as a colleague who has just read the code would. Your answer is posted to them as you write it.",
    groundRules(READ_ONLY),
    brief(context),
    task && theTask(task),
    pull && thePull(pull),
    listSection("Open findings", "These are open on the pull request.", conversation.openFindings),
    theConversation(conversation),
    section(
      "The comment to answer",
      thread && paragraphs("It is in a review thread on this line.", record("place", thread)),
      data("author and comment", `${asker}\n\n${context.question}`),
    ),
    section(
      "How to work",
      bullets(
        "Read the code that the comment is about before you answer, and follow real calls. What the plan, a review or an earlier answer says is only a claim.",
        "If the comment assumes something that the code contradicts, say so. If you cannot tell, say what you looked at and what is missing.",
        "You change nothing, and you accept, waive and merge nothing. Never say that something has been or will be done: Slicewise adds a line under your answer that says what happens next.",
        task && pull
          ? "No agent or command can change the pull request's title or description. If that is all they want, `isRequest` is false: tell them to edit it by hand, and that Slicewise keeps their title and merges with it."
          : null,
        "If they ask how to steer Slicewise, or seem to want to accept, stop or retry, name the command from the list below. Never name another.",
      ),
    ),
    section("Slicewise's commands", bullets(...commandsFor(task !== null, pull !== null))),
    report(
      "`answer`: the direct answer first, then your reasons, in the comment's language. A few sentences usually do. For a request, say briefly what it would touch, and anything that speaks against it. Leave out greetings and headings.",
      "`places`: the evidence, most telling first, and usually no more than five. Each has a `path` from the repository's root, a `line` that you saw (null for a whole file), and a short `note` on what is there. Empty only if no file bears on the answer.",
      whatIsARequest(task),
    ),
  );
}

function whatIsARequest(task: Conversation["task"]): string {
  if (task?.openQuestions.length)
    return "`isRequest`: true only if the comment settles the planner's open questions, and its author waits for nothing from you. It is then taken as their answer, and there is no second round. If they want to know something first, it is false.";
  if (task?.foundNothingToBuild)
    return "`isRequest`: an agent found nothing to build here. It is true only if the comment disputes that, or adds detail that the planner should look at. The task then starts again.";
  return '`isRequest`: true only if the author has decided that the code or the plan should change, however politely they put it. Their own words, and never yours, may then go to an agent that makes the change. So it is false for a question, a musing, praise or a wish for a command, and when you are in doubt. It is false too if the words do not say what to change, as in "yes, do that": then ask them to spell it out.';
}

function theTask({ status, plan, openQuestions, earlierTasks }: NonNullable<Conversation["task"]>): string {
  return paragraphs(
    section(
      "The task",
      "Slicewise has taken the request on as a task, which stands as follows.",
      data("status", status),
      plan && planRecord(plan, "newest plan"),
    ),
    listSection(
      "Open questions",
      "The planner has put these to the maintainer, who sees their options as 1a, 1b and so on. Each first option is the recommended one.",
      openQuestions,
    ),
    listSection(
      "Other tasks under way",
      "The planner called the request a duplicate. It was shown this much of these tasks, and of any that have ended since. Their work may not be in your working directory yet.",
      earlierTasks,
    ),
  );
}

function thePull({ number, title, state, isFork, files }: NonNullable<Conversation["pull"]>): string {
  return section(
    "The pull request",
    `The comment is about #${number}, which is ${state}${isFork ? " and comes from a fork" : ""}. Your working directory holds its code. Each block starts with a file's status and path. Where it has no patch, read the file itself.`,
    data("title", title),
    ...diffs("diff", files),
  );
}

function theConversation({ self, comments, unreadComments }: Conversation): Part {
  if (comments.length + unreadComments === 0) return null;
  return section(
    "The conversation",
    `The comments around the one to answer, oldest first. Each block starts with its author, and ${self} is Slicewise.`,
    ...comments.map(({ author, body }) => data("author and comment", `${author}\n\n${body}`)),
    unreadComments === 0
      ? null
      : `Left out, as older or by people without write access: ${unreadComments} more. If the comment refers to one that you lack, say so and ask for a quote.`,
  );
}

function commandsFor(isTask: boolean, isPull: boolean): string[] {
  const { ask, fix, help, review, waive } = COMMAND_HELP;
  const usable = isTask ? Object.values(COMMAND_HELP) : [...(isPull ? [review, fix, waive] : []), ask, help];
  return [
    ...usable
      .flatMap((usages) => Object.entries(usages))
      .map(([usage, meaning]) => `\`${usage}\`: ${meaning}`),
    ...(isTask ? [] : ["The label `slicewise` on an issue starts a task that builds it."]),
  ];
}
