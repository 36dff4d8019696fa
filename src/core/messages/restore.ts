import { occasion } from "../ledger/names.ts";
import type { Report } from "../model/reports.ts";
import type { Comment } from "../model/snapshot.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, bullets, link, mention, some, timestamp, toCopy } from "./format.ts";

/** What is said when a ledger turns out to be an old copy, or the store to be damaged or too new. */

export function pausedAfterRestore(noticedAt: number): Progress {
  return {
    headline: "Paused: Slicewise's records of this task are out of date",
    ask: {
      occasion: occasion.restore(noticedAt),
      advice: blocks(
        "GitHub shows work by Slicewise that its own records lack, most likely because the server was restored from a backup. Nothing will be run, committed or merged until you say so.",
        "It will then keep the sub-issues and pull requests that exist, review them afresh, and ask again for your acceptance. Commands and spending since the backup are lost, so repeat any command that still matters. To go on:",
        toCopy("/sw retry"),
      ),
    },
  };
}

export function recordsWereLost(commands: readonly Comment[]): string {
  return blocks(
    "**Slicewise has lost some of its records of this pull request,** most likely because the server was restored from a backup.",
    "The findings that its gate last showed are open again under the same ids. A finding that was waived may be open again too, perhaps under a new id, so read the checks before you waive it again. No review is repeated unless a writer comments `/review`.",
    commands.length > 0 && toRepeat(commands),
  );
}

export function commandsWereLost(commands: readonly Comment[]): string {
  return blocks(
    "**Slicewise has lost some of its records of this issue,** most likely because the server was restored from a backup.",
    toRepeat(commands),
  );
}

function toRepeat(commands: readonly Comment[]): string {
  const lines = commands.map(
    ({ author, url, createdAt }) => `${mention(author.login)}, ${link(timestamp(createdAt), url)}`,
  );
  return blocks(
    "These commands have no effect now. Repeat any that still matters:",
    bullets(some(lines, 20)),
  );
}

export const TASK_WAS_LOST = blocks(
  "**Slicewise has lost its records of this task,** most likely because the server was restored from a backup, so its status and labels are out of date.",
  "Nothing more will happen here unless a writer adds the label again.",
);

export const FINDINGS_LOST = {
  title: "Slicewise has lost its records of findings that held the merge",
  detail:
    "Those whose comments remain are listed again. Look for any others in Slicewise's reviews and earlier checks, then waive this.",
};

export const REVIEW_LOST = {
  title: "The review was not completed: Slicewise has lost its records of the run",
  detail: "Comment `/review` to try again, or waive this.",
};

export const RETIRED_ID = { title: "A finding whose records were lost", detail: "" };

export const DETAIL_LOST =
  "The details were lost with Slicewise's records. Deal with what the title says, or waive this.";

export const UNKNOWN_PULL = {
  title: "Slicewise has no record of this pull request",
  summary:
    "Slicewise opened it for a task, but its records no longer say so, most likely because the server was restored from a backup. See the task's issue for how to go on. If the task is over, close this pull request and open one of your own from the same branch.",
};

export const STORE_IS_DAMAGED = {
  title: "Slicewise's records are damaged, so it cannot judge this pull request",
  summary:
    "Tell whoever runs the Slicewise server: its log says what to do. Until then, no finding or command is read, and the other checks may be out of date. Afterwards, press **Re-run** if this check stays as it is.",
};

export const SERVER_IS_OLDER = {
  title: "This Slicewise server is older than its records, so it cannot judge this pull request",
  summary:
    "A newer release has worked on this pull request. If an upgrade is under way, this check recovers within ten minutes of its end. Otherwise ask whoever runs the Slicewise server to upgrade it. Nothing is lost, but until then no finding or command is read, and the other checks may be out of date.",
};

export const VOIDED_BY_RESTORE = "Slicewise's records were restored from a backup";

export const FOUND_WORK: Report<"builder"> = {
  status: "DONE",
  subject: "Take up work from before a restore",
  summary:
    "This was built before Slicewise's records were restored from a backup, so its builder's report is lost.",
  decisions: [],
  concerns: [],
  scopeRequest: null,
  capsule: "The builder's notes were lost in a restore. Read the branch's commits.",
};
