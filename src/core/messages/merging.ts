import { code, inline, plain, plainLines } from "../markdown/defuse.ts";
import type { Progress } from "../model/progress.ts";
import type { Check, Pull } from "../model/snapshot.ts";
import { blocks, bullets, inWords, link, some } from "./format.ts";

/** The last steps to a merge, and what can stand in their way. */

export const NEVER_JUDGED = "The gate had not reported";
export const CATCHING_UP: Progress = { headline: "Waiting for GitHub to catch up" };

function ask(headline: string, occasion: string, advice: string): Progress {
  return { headline, ask: { occasion, advice } };
}

export function merging({ number }: Pull, gate: Check | undefined): Progress {
  const other = /^#(\d+): /.exec(gate?.title ?? "")?.[1];
  if (gate?.state !== "success" && other !== undefined && Number(other) !== number) {
    const advice = `Both have the same head commit, and so one gate. Clear what holds #${other}, or close it.`;
    return ask(`#${number} is held by #${other}`, `shared/${number}/${other}`, advice);
  }
  return { headline: `Merging #${number}` };
}

export function readyForPerson({ number, head }: Pull): Progress {
  return ask(
    `#${number} is ready to merge`,
    `merge/${number}/${head}`,
    `It has passed every gate. The config says \`merge: manual\`, so please merge #${number} yourself.`,
  );
}

export function wrongBase({ number, baseBranch }: Pull, base: string): Progress {
  const advice = `Someone changed its base to ${code(baseBranch)}, and Slicewise merges only where the plan says. Change it back to ${code(base)}, or take over with \`/sw stop\`.`;
  return ask(`#${number} has the wrong base branch`, `base/${number}/${baseBranch}`, advice);
}

export function stillDraft({ number, head }: Pull): Progress {
  return ask(
    `#${number} is a draft`,
    `draft/${number}/${head}`,
    "It is verified and reviewed, but a draft cannot merge. Mark it as ready for review when it may go on.",
  );
}

export function closedUnmerged({ number, head }: Pull): Progress {
  const advice = "The task cannot finish without it. Reopen it to go on, or end the task with `/sw stop`.";
  return ask(`#${number} was closed without merging`, `closed/${number}/${head}`, advice);
}

export function branchDeleted(branch: string): Progress {
  const advice = `The task's work was on ${code(branch)}. Push that branch again to go on, or end the task with \`/sw stop\`.`;
  return ask("The task's branch was deleted", `branch/${branch}`, advice);
}

export function waitingForChecks(checks: readonly Check[]): Progress {
  return {
    headline: `Waiting for ${inWords(
      some(
        checks.map(({ name }) => `"${plain(name, 50)}"`),
        3,
      ),
    )}`,
  };
}

export function checksOverdue({ number, head }: Pull, checks: readonly Check[]): Progress {
  const list = bullets(checks.map(({ name, url }) => link(inline(name, 100), url)));
  const advice = blocks(
    "These are required, and have not finished in an hour:",
    list,
    "Start them again, and the task carries on when they pass.",
  );
  return ask(`A required check on #${number} has not finished`, `checks/${number}/${head}`, advice);
}

export function syncing({ number }: Pull): Progress {
  return { headline: `Bringing #${number} up to date with its base` };
}

export function syncCommit({ baseBranch, headBranch }: Pull): string {
  return blocks(
    plain(`Merge ${baseBranch} into ${headBranch}`),
    "The base has moved, and what lands must be what was verified.",
  );
}

export function conflict({ number, baseBranch, headBranch, head }: Pull): Progress {
  const advice = `Merge ${code(baseBranch)} into ${code(headBranch)}, resolve the conflict and push. Your commit will be verified and reviewed, and then the task carries on.`;
  return ask(`#${number} conflicts with its base`, `conflict/${number}/${head}`, advice);
}

export function mergeCommit(input: { task: number; pull: number; title: string; summary: string }): {
  title: string;
  message: string;
} {
  return {
    title: `${plain(input.title, 200)} (#${input.pull})`,
    message: blocks(plainLines(input.summary), `Part of #${input.task}.`),
  };
}
