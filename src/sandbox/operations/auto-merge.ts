/** Auto-merge: a pull request merges by itself as soon as the branch's rules let it. */

import { Refusal } from "../refusal.ts";
import { openPullsOf } from "../state/lookup.ts";
import { blockersOf, mergeStateOf, queueOf } from "../state/merge-rules.ts";
import type { Account, MergeMethod, Pull, Repository } from "../state/model.ts";
import { announceTopic } from "./announce.ts";
import { mergePull } from "./merging.ts";

export function enableAutoMerge(pull: Pull, by: Account, method: MergeMethod): void {
  if (!pull.repo.allowsAutoMerge) throw new Refusal(422, "Auto merge is not allowed for this repository");
  if (blockersOf(pull).length === 0) throw new Refusal(422, "Pull request is in clean status");
  pull.autoMerge = { by, method };
  announceTopic(pull, by, "auto_merge_enabled", { reason: "" });
}

export function mergeWhatIsReady(repo: Repository): void {
  for (const pull of openPullsOf(repo)) {
    const { autoMerge } = pull;
    if (!autoMerge || queueOf(pull) || !["clean", "unstable"].includes(mergeStateOf(pull))) continue;
    try {
      mergePull(pull, { kind: "user", account: autoMerge.by }, { merge_method: autoMerge.method });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      pull.autoMerge = undefined;
    }
  }
}
