import { occasion } from "../ledger/names.ts";
import { code, plain } from "../markdown/write/defuse.ts";
import type { Progress } from "../turn/progress.ts";

/** Messages about the branch where a task lands. */

export function chosen(branch: string, task: { isLabelled: boolean; isPlannedAgain: boolean }): string {
  if (!task.isLabelled)
    return `Once this issue is labelled \`slicewise\`, its task will land on ${code(branch)}.`;
  const again = task.isPlannedAgain ? ", and is planned from that branch's code" : "";
  return `This task lands on ${code(branch)}${again}.`;
}

export function moved(branch: string): string {
  return `The task now lands on the branch ${plain(branch)}, whose code may differ.`;
}

export function ownBranch(branch: string): string {
  return `${code(branch)} is one of Slicewise's own branches, which it moves and deletes, so nothing was done. To build on another task, label this one once that has landed.`;
}

export function noSuchBranch(branch: string): string {
  return `This repository has no branch ${code(branch)}, so nothing was done. Check its spelling and letter case, or push it first.`;
}

export function tooLate(base: string): string {
  return `Building has begun on ${code(base)}, so the base can no longer change. For another, \`/sw stop\` this task and open a new issue.`;
}

export function baseIsMissing(branch: string): Progress {
  return {
    headline: `Paused: there is no branch ${plain(branch)}`,
    ask: {
      occasion: occasion.noBase(branch),
      advice: `This task lands on ${code(branch)}, and carries on once that is pushed. If it has a new name, or the task should land elsewhere, comment \`/sw base BRANCH\`. Until a plan is accepted, you can also correct \`base\` in \`.github/slicewise.yml\`.`,
    },
  };
}
