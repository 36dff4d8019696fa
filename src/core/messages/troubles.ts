import { createHash } from "node:crypto";
import { kindOfWrite, occasion } from "../ledger/names.ts";
import type { State } from "../ledger/state.ts";
import { code } from "../markdown/write/defuse.ts";
import type { RefusedWrite } from "../turn/desired.ts";
import type { Asking, Progress } from "../turn/progress.ts";
import { blocks, mention, name, timestamp, toCopy, verbatim } from "./format.ts";
import { runHoldsSecret, writeHoldsSecret } from "./push-protection.ts";

/** Why a task has not started, or is not moving. */

export function labelledByStranger(by: string, label: string): string {
  return `Nothing has started: ${name(by)} added ${code(label)}, but only someone with write access can start a task. To start it, a maintainer can remove the label and add it again.`;
}

export function editedSinceLabel(by: string, label: string): string {
  return `${mention(by)} nothing has started, because this issue was edited after you labelled it, and agents work only from text that a maintainer has seen. If it still says what you want, remove ${code(label)} and add it again.`;
}

export function editedMidTask(labeller: string): string {
  return blocks(
    `${mention(labeller)} this issue was edited after you labelled it. The task goes on from the text as it was then. To plan again from the new text, keeping whatever has merged:`,
    toCopy("/sw replan"),
  );
}

export function modeIsFixed(by: string, started: string, added: string): string {
  return `${mention(by)} this task started as ${code(started)}, and adding ${code(added)} does not change its mode. For another mode, close this issue and give a new one just that label.`;
}

export function overlapWarning({ task, path }: { task: number; path: string }): string {
  return `This task and #${task} may both change ${code(path)}. Whichever lands second may have a conflict, which is then resolved in a reviewed commit. To avoid that, \`/sw stop\` one of them until the other has landed.`;
}

export const HOW_TO_RESUME = {
  command: "To resume, comment `/sw retry`.",
  label: "To resume, add the label again or comment `/sw retry`.",
  closed: "To resume, reopen this issue with its label still on.",
} as const;

export function stopped({ by, byWriter, how, seq }: NonNullable<State["stop"]>): Progress {
  if (!byWriter) {
    const advice =
      "Nothing more will be run, committed or merged. To resume, someone with write access must reopen this issue, or if it is open already comment `/sw retry`.";
    return { headline: `Stopped by ${by}`, ask: { occasion: occasion.stopped(seq), advice } };
  }
  return {
    headline: `Stopped by ${by}`,
    note: `Nothing more will be run, committed or merged. Any open pull requests are now ordinary ones, for people to take over. ${HOW_TO_RESUME[how]}`,
  };
}

export function keepsFailing(labeller: string | null, key: string): string {
  return blocks(
    `${labeller === null ? "" : `${mention(labeller)} `}**Slicewise keeps failing here, so its status, labels and checks may be out of date.**`,
    `Nothing is lost, and it tries again every ten minutes. Unless GitHub is having an outage, whoever runs the server will find the cause in its log, under ${code(key)}.`,
  );
}

export function invalidConfig(blob: string | null, problems: readonly string[]): Progress {
  return {
    headline: "Paused: the config is invalid",
    ask: {
      // The problems are part of the name, since an inherited config can break while the repository's stays
      // the same.
      occasion: occasion.invalidConfig(
        blob,
        createHash("sha256").update(problems.join("\n")).digest("hex").slice(0, 8),
      ),
      advice: blocks(
        "On the default branch:",
        verbatim(problems.join("\n")),
        "Nothing is lost: the task carries on as soon as the file is valid. Until then the gates use the last valid config. `slicewise config check FILE` tries a file before you push it.",
      ),
    },
  };
}

export function noVerifyCommand(blob: string | null): Progress {
  return {
    headline: "Paused: there is no command to verify the work with",
    ask: {
      occasion: occasion.noVerify(blob),
      advice: blocks(
        "Slicewise merges only what it has seen pass. Name your commands in `.github/slicewise.yml` on the default branch, and the task carries on:",
        "```yaml\nsetup: [npm ci]\nverify: [npm test]\n```",
      ),
    },
  };
}

export const NO_WORKFLOW: Progress = {
  headline: "Paused: the Slicewise workflow is not installed",
  ask: {
    occasion: occasion.noWorkflow,
    advice:
      "Agents run in GitHub Actions. Run `slicewise init` in a checkout, which writes `.github/workflows/slicewise.yml` and its Action. Once they are on the default branch, the task carries on.",
  },
};

export function tooManyFiles(branch: string): Progress {
  return {
    headline: "Paused: the repository has more files than GitHub will list",
    ask: {
      occasion: occasion.tooManyFiles,
      advice: `GitHub lists at most 100,000 files and folders, or 7 MB of their names, and ${code(branch)} has more. Slicewise checks every change against that list, so it starts no run here. The gates still work. The task carries on if the branch becomes smaller; otherwise, end it with \`/sw stop\`.`,
    },
  };
}

const CREATING_A_BRANCH = [
  "create a branch",
  "Check that no rule keeps this App from `slicewise/**` branches, and that no branch is named just `slicewise`.",
] as const;

/** How to describe a refused write, by its kind. */
export const WRITES = {
  dispatch: [
    "start a run",
    "Check that Actions is enabled, and that `.github/workflows/slicewise.yml` is valid and has the inputs `id`, `blob` and `kind`.",
  ],
  merge: [
    "merge a pull request",
    "Slicewise never bypasses a branch rule. Meet the rule, such as a required approval or check, and it merges. Or merge it yourself.",
  ],
  sync: [
    "update a branch",
    "Slicewise may not write workflow files, not even by merging. If those changed, press **Update branch** on the pull request.",
  ],
  commit: [
    "make a commit",
    "Check the App's permissions. If this is a merge that brings in a changed workflow file, which Slicewise may not write, merge the base in yourself.",
  ],
  push: [
    "move a branch",
    "Check that no rule keeps this App from `slicewise/**` branches, and that no branch is named just `slicewise`. If this is a merge that brings in a changed workflow file, which Slicewise may not write, merge the base in yourself.",
  ],
  "task-branch": CREATING_A_BRANCH,
  cut: CREATING_A_BRANCH,
  leave: ["take a pull request out of the merge queue", "Remove it yourself, or it may still merge."],
  enqueue: [
    "queue a pull request",
    "Slicewise never bypasses a branch rule. Meet the rule, or queue it yourself.",
  ],
  issue: ["create a sub-issue", "Check that issues are switched on, and that the App may write them."],
  pull: [
    "open a pull request",
    "Check that the repository's settings allow pull requests, and not from collaborators only. Check too that its branches still exist, and that nobody else has opened one from the same branch.",
  ],
} as const;

type Refused = Pick<RefusedWrite, "name" | "status" | "message" | "remedy" | "secrets">;

function hintForSecret(write: Refused["name"], kinds: readonly string[]): string {
  if (kindOfWrite(write) !== "dispatch") return writeHoldsSecret(kinds);
  return `${runHoldsSecret(kinds)} A task keeps the issue's text as it was labelled, so after editing that, comment \`/sw replan\`.`;
}

export function refusal(refused: Refused): Progress {
  const known: Readonly<Record<string, readonly [what: string, hint: string]>> = WRITES;
  const [what, hint] = known[kindOfWrite(refused.name)] ?? [
    "write to this repository",
    "Check the App's permissions, and that the conversation is not locked.",
  ];
  return {
    headline: `GitHub refused to ${what}`,
    ask: {
      occasion: occasion.refused(refused.name),
      advice: blocks(
        verbatim(`${refused.status}: ${refused.message}`, 1500),
        refused.remedy ??
          blocks(
            `${refused.secrets ? hintForSecret(refused.name, refused.secrets) : hint} Slicewise tries again from time to time, or at once after:`,
            toCopy("/sw retry"),
          ),
      ),
    },
  };
}

export function stalled(progress: Progress, what: string, since: number): Asking {
  const advice = blocks(
    `Nothing has changed since ${timestamp(since)}. Slicewise still carries on by itself if that changes. Look for a run, a check or a merge queue that is stuck, or take over with \`/sw stop\`. To try again and go on waiting:`,
    toCopy("/sw retry"),
  );
  return {
    ...progress,
    headline: `Stalled: ${progress.headline}`,
    ask: { occasion: occasion.stalled(what, since), advice },
  };
}
