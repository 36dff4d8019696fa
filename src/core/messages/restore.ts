import { occasion } from "../ledger/names.ts";
import type { Report } from "../model/reports.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, toCopy } from "./format.ts";

/** What is said when a ledger turns out to be an old copy. */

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
