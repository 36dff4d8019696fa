import { type Occasion, occasion } from "../ledger/names.ts";
import { code, prose } from "../markdown/write/defuse.ts";
import type { Report } from "../model/reports.ts";
import type { Pull, Thread } from "../model/snapshot.ts";
import type { Asking, Progress } from "../turn/progress.ts";
import { blocks, bullets, count, inWords, link, short, some, toCopy } from "./format.ts";

/** The last steps to a merge, and what can stand in their way. */

export const NEVER_JUDGED = "The gate had not reported";
export const CATCHING_UP: Progress = { headline: "Waiting for GitHub to catch up" };
export const LEAVING_QUEUE: Progress = { headline: "Leaving the merge queue" };

function ask(headline: string, reason: Occasion, advice: string): Asking {
  return { headline, ask: { occasion: reason, advice } };
}

export function pullNeverShown(pull: number): Asking {
  return neverCaughtUp(`#${pull}`, occasion.pullNotShown(pull));
}

export function commitNeverShown({ number, head }: Pull): Asking {
  return neverCaughtUp(
    `the commit after ${short(head)} on #${number}`,
    occasion.commitNotShown(number, head),
  );
}

export function syncNeverShown({ number, head, baseBranch }: Pull): Asking {
  const advice = blocks(
    `Slicewise merged ${code(baseBranch)} into it, but five minutes later its head is still ${short(head)}. If someone put the branch back, this merges the base in again:`,
    toCopy("/sw retry"),
  );
  return ask(`#${number} has lost its update from the base`, occasion.syncNotShown(number, head), advice);
}

export function taskBranchNeverShown(): Asking {
  return neverCaughtUp("the task's branch", occasion.taskBranchNotShown);
}

function neverCaughtUp(subject: string, reason: Occasion): Asking {
  const advice = `GitHub has not shown ${subject} in five minutes. The task carries on when it does. If a pull request is stuck behind its branch, pushing an empty commit usually frees it.`;
  return ask("GitHub has not caught up", reason, advice);
}

export function merging({ number }: Pull): Progress {
  return { headline: `Merging #${number}` };
}

export function heldByOtherPull({ number }: Pull, other: number): Progress {
  const advice = `Both have the same head commit, and so one gate. Clear what holds #${other}, or close it.`;
  return ask(`#${number} is held by #${other}`, occasion.sharedHead(number, other), advice);
}

export function readyForPerson({ number, head, title }: Pull): Progress {
  return ask(
    `#${number} is ready to merge`,
    occasion.atHead("merge", number, head),
    `It has passed every gate. The config says \`merge: manual\`, so please merge #${number} yourself. If GitHub suggests another subject for the commit, use the title: ${code(title)}.`,
  );
}

export function wrongBase({ number, baseBranch }: Pull, base: string): Progress {
  const advice = `Someone changed its base to ${code(baseBranch)}, and Slicewise merges only where the plan says. Change it back to ${code(base)}, or take over with \`/sw stop\`.`;
  return ask(`#${number} has the wrong base branch`, occasion.wrongBase(number, baseBranch), advice);
}

export function baseNeverFollowed({ number, baseBranch }: Pull, base: string): Asking {
  const advice = `${code(baseBranch)} is now ${code(base)}, where the task lands, but #${number} has not followed. Change its base to ${code(base)}.`;
  return ask(`#${number} still has its base's old name`, occasion.baseNotShown(number, baseBranch), advice);
}

export function stillDraft({ number, head }: Pull): Progress {
  return ask(
    `#${number} is a draft`,
    occasion.atHead("draft", number, head),
    "It is verified and reviewed, but a draft cannot merge. Mark it as ready for review when it may go on.",
  );
}

export function closedUnmerged({ number, head }: Pull): Progress {
  const advice = "The task cannot finish without it. Reopen it to go on, or end the task with `/sw stop`.";
  return ask(`#${number} was closed without merging`, occasion.atHead("closed", number, head), advice);
}

export function branchDeleted(branch: string): Progress {
  const advice = `The task's work was on ${code(branch)}. Push that branch again to go on, or end the task with \`/sw stop\`.`;
  return ask("The task's branch was deleted", occasion.branchDeleted(branch), advice);
}

export function needsApproval({ number, head, reviewDecision }: Pull, approvals: number): Progress {
  const advice =
    reviewDecision === "CHANGES_REQUESTED"
      ? "A reviewer has requested changes, and a branch rule holds the merge until they approve or their review is dismissed."
      : `A branch rule requires ${approvals > 0 ? count(approvals, "approving review") : "an approving review"}, which Slicewise cannot give its own pull request. Approve #${number}, and it merges.`;
  return ask(`#${number} needs approval on GitHub`, occasion.atHead("approval", number, head), advice);
}

export function needsResolvedThreads({ number, head }: Pull, threads: readonly Thread[]): Progress {
  const list = threads.map(({ path, comments }) => link(code(path), comments[0]?.url));
  const advice = blocks(
    "A branch rule requires every conversation to be resolved. These are not:",
    bullets(some(list, 20)),
  );
  return ask(
    `#${number} has ${count(threads.length, "unresolved thread")}`,
    occasion.atHead("threads", number, head),
    advice,
  );
}

export function noMergeMethod({ number, baseBranch }: Pull): Progress {
  const advice = `The repository's settings and the rules of ${code(baseBranch)} leave no way to merge: linear history rules out merge commits, and required signatures rule out rebasing. Allow squash merging, and it merges.`;
  return ask(`No merge method is allowed for #${number}`, occasion.noMergeMethod(number), advice);
}

export function queued({ number }: Pull): Progress {
  return { headline: `#${number} is in the merge queue` };
}

export function leftQueue({ number, head }: Pull): Asking {
  const advice = blocks(
    "Its checks failed there, or someone removed it; its timeline says which. To queue it again:",
    toCopy("/sw retry"),
  );
  return ask(
    `#${number} left the merge queue without merging`,
    occasion.atHead("queue", number, head),
    advice,
  );
}

const WHY_TAKEN_OUT = {
  stopped: "its task was stopped",
  manual: "the config left merging to people",
  closed: "its gate closed",
} as const;

export function takenOutOfQueue(findings: readonly string[], why: keyof typeof WHY_TAKEN_OUT): string {
  const news = findings.length > 0 ? `${inWords(findings, 5)} came up` : WHY_TAKEN_OUT[why];
  return `**Slicewise took this out of the merge queue,** because ${news} after it was queued. To merge it as it is, queue it again.`;
}

export function mergeGroupNeverShown({ number, head }: Pull): Asking {
  const advice = `It has been queued for an hour, and GitHub has not named the commit on which the gate must report. If it is only waiting behind others, nothing is needed. Otherwise press **Remove from queue** on #${number}, and then comment \`/sw retry\`.`;
  return ask(`#${number} is stuck in the merge queue`, occasion.atHead("merge-group", number, head), advice);
}

const GRANT_QUEUES = "an owner of the App can raise its **Merge queues** permission to write";

export function joinQueueYourself({ number }: Pull): string {
  return `#${number} has passed every gate, but the App may not queue it. Press **Merge when ready** there, and the task carries on. So that later tasks queue themselves, ${GRANT_QUEUES}.`;
}

export function leaveQueueYourself({ number }: Pull): string {
  return `**#${number} may still merge, and should not.** Press **Remove from queue** there now. If the App lacked access, ${GRANT_QUEUES}.`;
}

export function retitling({ number }: Pull): Progress {
  return { headline: `Changing the title of #${number}` };
}

export function syncing({ number }: Pull): Progress {
  return { headline: `Bringing #${number} up to date with its base` };
}

export function needsRebase({ number, head, baseBranch, headBranch }: Pull): Progress {
  const advice = `${code(baseBranch)} has moved, and a rule forbids merge commits on ${code(headBranch)}, so Slicewise cannot merge it in. Choose **Update with rebase** on #${number}, or exempt \`slicewise/**\` from that rule.`;
  return ask(`#${number} must be rebased`, occasion.atHead("rebase", number, head), advice);
}

export function conflict(pull: Pull, offLimits: readonly string[]): Progress {
  const why =
    offLimits.length > 0
      ? `No agent may write ${inWords(offLimits.map(code), 5)}.`
      : "Slicewise cannot tell which files conflict, so it cannot give them to an agent.";
  return resolveYourself(pull, why);
}

export function conflictWithWorkflows(pull: Pull, workflows: readonly string[]): Progress {
  const why = `The merge would also bring in ${inWords(workflows.map(code), 5)}, and Slicewise may not write workflow files, so no agent was started.`;
  return resolveYourself(pull, why);
}

function resolveYourself({ number, baseBranch, headBranch, head }: Pull, why: string): Progress {
  const advice = `${why} Merge ${code(baseBranch)} into ${code(headBranch)}, resolve the conflict and push. Your commit will be verified and reviewed, and then the task carries on.`;
  return ask(`#${number} conflicts with its base`, occasion.atHead("conflict", number, head), advice);
}

export function conflictNeedsRebase({ number, baseBranch, headBranch, head }: Pull): Progress {
  const advice = `An agent resolves a conflict in a merge commit, which cannot land where history must be linear or pull requests are rebased. Rebase ${code(headBranch)} onto ${code(baseBranch)} and force-push. The result will be verified and reviewed, and then the task carries on.`;
  return ask(
    `#${number} conflicts with its base, and must be rebased`,
    occasion.atHead("conflict", number, head),
    advice,
  );
}

export function conflictResolved({ baseBranch, head }: Pull, { summary }: Report<"builder">): string {
  return blocks(
    `**This conflicted with ${code(baseBranch)}, and an agent resolved that in ${short(head)}.** The result is verified and reviewed like any other change.`,
    prose(summary),
  );
}

export function notInConflict(path: string): string {
  return `"${path}" was not changed on both sides, so it must stay as the merge left it. Undo your change to it.`;
}

export function markersLeft(path: string): string {
  return `"${path}" still holds conflict markers. Resolve every one of them.`;
}
