import { COMMAND_HELP, type ParsedLine } from "../commands/parse/command.ts";
import type { Finding } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import { findingLine } from "./findings.ts";
import {
  blocks,
  bullets,
  inWords,
  link,
  mention,
  name,
  short,
  some,
  table,
  toCopy,
  verbatim,
} from "./format.ts";

/** Answers to commands. */

export function reply({ author }: Comment, answers: readonly string[]): string {
  return `${mention(author.login)} ${blocks(...some(answers, 10))}`;
}

export const NOT_A_WRITER =
  "Only people with write access to this repository can give commands, so nothing was done. If you have that access through a team, ask an admin to give it to you directly.";
export const EDITED_COMMAND =
  "A command in an edited comment does not count, so nothing was done. Please post it as a new comment.";
export const UNCLEAR_EMAIL =
  "Slicewise could not tell your own words from the quoted message, so nothing in this e-mail was obeyed. Send it again with the quoted message deleted, or comment on GitHub.";
export const NOT_AN_ANSWER =
  "Slicewise could not tell an answer from the quoted or hidden text in your comment, so the questions are still open. Please post the answer on its own.";
export const NO_TASK = "No task is running here. To start one, add the label `slicewise` to an issue.";
export const NOT_OUR_PULL =
  "That command is for tasks, and Slicewise is not building this pull request. Here you can use `/review`, `/sw fix`, `/sw proof`, `/uat`, `/sw waive` and `/sw ask`.";
export const REVIEW_NEEDS_PULL = "That works on a pull request. Comment `/review` there.";
export const FIX_NEEDS_PULL =
  "That works on a pull request. To have this issue built instead, add the label `slicewise`.";
export const PROOF_NEEDS_PULL =
  "That works on a person's pull request, so comment `/sw proof` there. On those that Slicewise is building, `slicewise / verify` has the proof.";
export const REVIEW_NEEDS_WORKFLOW =
  "Reviewers run in GitHub Actions, and the default branch has no `.github/workflows/slicewise.yml`. To add it, run `slicewise init` in a checkout and commit the result. The gates work without it.";
export const WAIVE_ALL_NEEDS_PULL =
  "Nothing was waived. Comment `/sw waive all` and your reason on the pull request whose findings you mean.";
export const NOTHING_TO_WAIVE = "No finding is open on this pull request.";
export const PULL_IS_CLOSED = "This pull request is no longer open, so there is nothing to review.";
export const NOT_OPEN = "This pull request is no longer open, so nothing was done.";
export const NOTHING_TO_STOP = "Nothing is running here.";
export const TASK_IS_FINISHED =
  "This task is finished, and never restarts. For more work, open a new issue and label it.";
export const TASK_IS_STOPPED = "This task is stopped. Comment `/sw retry` to resume it first.";
export const REOPEN_FIRST = "The task's issue is closed. Reopen it to resume.";
export const NO_QUESTIONS =
  "No question is open. Agents read what people with write access comment on the task, so a plain comment will do.";
export const NO_PLAN_YET =
  "There is no plan to change yet. Once it is posted, `/uat fix` asks for another version.";
export const REQUEST_CHANGED = "The request has been edited. Plan it as it now stands.";
export const SHEET_IS_OUTDATED =
  "The last acceptance sheet no longer stands, so there is nothing to accept. A new one follows once the changes are verified and reviewed.";
export const RECOMMENDATIONS_TAKEN =
  "The recommended options are taken. The plan follows, for you to accept.";
export const PLAN_AFRESH = "Plan this afresh, with a different approach if there is a better one.";

export function emailCut(lastLine: number): string {
  return `Your command's text ends at line ${lastLine} of your e-mail, because what follows looks like a quoted message. If you wrote more, give the command again in a comment on GitHub.`;
}

export function help(): string {
  const rows = Object.values(COMMAND_HELP)
    .flatMap((usages) => Object.entries(usages))
    .map(([usage, meaning]) => [`\`${usage}\``, meaning]);
  return blocks(
    "These are the commands. Each goes at the start of a line, in a new comment.",
    table(["Command", "What it does"], rows),
    "A mention of the App, such as `@slicewise`, does the same as `/sw ask`, on any issue or pull request. Each answer costs one run.",
  );
}

export function mistake({ typed, problem, suggestion }: Extract<ParsedLine, { kind: "mistake" }>): string {
  const next = `Did you mean ${code(suggestion.slice(0, 200))}?`;
  return `Nothing was done for ${code(typed.slice(0, 200))}. ${inline(problem)} ${next}`;
}

export function reviewStarted({ head, isFork }: Pull): string {
  return `Reviewing ${short(head)}.${isFork ? " The fork's code will be read, and not run." : ""}`;
}

export function headIsNewer(head: string, command: string): string {
  return blocks(
    `Slicewise first saw this pull request at ${short(head)} after your comment, so you may not have, and nothing was done. Look at that commit, and if you do mean it, say so again:`,
    toCopy(command),
  );
}

export function alreadyReviewing(head: string): string {
  return `A review of ${short(head)} is already on its way.`;
}

export function unknownFindings(ids: readonly string[], open: readonly Finding[]): string {
  const openIds = open.map(({ id }) => id);
  const choice = open.length > 0 ? `The open ones are ${inWords(openIds, 30)}.` : "None is open.";
  return `Nothing was waived, because there is no finding ${inline(ids.slice(0, 10).join(" or "))} here. ${choice}`;
}

export function raisedSinceWaiver(findings: readonly Finding[]): string {
  return blocks(
    "Nothing was waived, because you wrote this before these findings had their ids, or were reopened or reworded. If you do mean them, comment again.",
    bullets(some(findings.map(findingLine), 10)),
  );
}

export function waivedAll(waived: readonly Finding[], unseen: readonly Finding[]): string {
  const ids = waived.map(({ id }) => id);
  return blocks(
    `Waived ${inWords(ids, 30)}.`,
    unseen.length > 0 && "These came after you wrote that, and stay open:",
    bullets(some(unseen.map(findingLine), 10)),
  );
}

export function ownWork(action: string): string {
  return `Nothing was done. This is your own work, so under \`gate.secondPerson\` another person with write access must ${action}.`;
}

export function alreadyCleared(ids: readonly string[]): string {
  return `${inline(inWords(ids))} ${ids.length === 1 ? "is" : "are"} already cleared.`;
}

export function whichPull(command: string, pulls: readonly Pull[]): string {
  if (pulls.length === 0) return `No pull request is open for \`${command}\` to act on.`;
  return `Comment \`${command}\` on the pull request that you mean: ${pulls.map(({ number }) => `#${number}`).join(" or ")}.`;
}

export function nothingAwaits(headline: string | undefined): string {
  return `Nothing awaits acceptance here.${headline ? ` The task's status is: ${inline(headline)}.` : ""}`;
}

export function awaits(pull: number | null, url: string): string {
  const what = pull === null ? link("The plan", url) : link(`The acceptance sheet of #${pull}`, url);
  return blocks(`${what} awaits acceptance.`, toCopy("/uat accept"));
}

export function alreadyAccepted(by: string): string {
  return `${name(by)} has already accepted this.`;
}

export function acceptAgain(why: "too-early" | "too-soon", url: string): string {
  const reason =
    why === "too-early"
      ? `Your comment came before ${link("the newest version", url)} was posted`
      : `${link("A new version", url)} was posted less than a minute before your comment`;
  return blocks(
    `${reason}, so nothing was accepted. If that is the one you mean, say so again:`,
    toCopy("/uat accept"),
  );
}

export function changesAskedBy(by: string): string {
  return `${by} asked for changes.`;
}

export function replanning({ isEdited, keepsSlices }: { isEdited: boolean; keepsSlices: boolean }): string {
  return `A new plan is on its way${isEdited ? ", from the issue as it now stands" : ""}.${keepsSlices ? " The slices that have merged are kept." : ""}`;
}

export const ANSWER_FIRST =
  "Noted for the plan, which still waits for an answer to the questions. Reply to them, or comment `/sw answer` to take the recommended options.";

export function planReturned(text: string): string {
  return blocks("The plan goes back to the planner, with this:", verbatim(text));
}

export function fixRequested(id: string, text: string, offLimits: readonly string[]): string {
  return blocks(
    `To be fixed now, as ${id}. A new acceptance sheet will follow.`,
    verbatim(text),
    offLimits.length > 0 &&
      `No agent may write a protected path, so any change to ${inWords(offLimits.map(code), 5)} is yours to push to this branch.`,
  );
}

export function leaveOut(text: string): string {
  return `Take this out of the plan, since it is deferred: ${text}`;
}

export function deferredFromPlan(text: string): string {
  return blocks(
    "Deferred. The plan is written again without it, and it will go into one follow-up issue after the merge.",
    verbatim(text),
  );
}

export function deferred(text: string): string {
  return blocks("Deferred. It will go into one follow-up issue after the merge.", verbatim(text));
}
