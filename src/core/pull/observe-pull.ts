import { findingsOn, isOpen } from "../findings/findings.ts";
import { observeFindings } from "../findings/observe.ts";
import { unratedThreads } from "../findings/parsed-comments.ts";
import { needsWriter } from "../findings/second-person.ts";
import { observeGuardedTests } from "../gate/guarded-tests.ts";
import type { GateInput } from "../gate/input.ts";
import { checkProposedConfig } from "../gate/proposed-config.ts";
import type { Pull } from "../model/snapshot.ts";
import { reopenUndoneFixes } from "../review/undone-fixes.ts";
import type { Turn } from "../turn/turn.ts";
import { voidWhatIsOutdated } from "./acceptance/check.ts";
import { observeHead } from "./head.ts";

export interface ObservedPull
  extends Pick<
    GateInput,
    | "pull"
    | "uncounted"
    | "unrated"
    | "proposedConfig"
    | "guarding"
    | "needsSecondPerson"
    | "blockersNeedWriter"
  > {
  /** Whether a task that is still Slicewise's to finish owns the pull request. */
  readonly isOwn: boolean;
}

/** Reads what holds any pull request, whoever opened it: its findings, and the config that it proposes. */
export function observePull(turn: Turn, pull: Pull, { isOwn }: { isOwn: boolean }): ObservedPull {
  const uncounted = observeFindings(turn, pull, { isOwn });
  if (pull.state === "open") reopenUndoneFixes(turn, pull);
  if (pull.state === "open" && !isOwn) {
    // What a task has left to people is accepted here only under `gate.uat`.
    if (!turn.state.task || turn.config.gate.uat) observeHead(turn, pull);
    voidWhatIsOutdated(turn, pull);
  }
  const proposedConfig = pull.state === "open" ? checkProposedConfig(turn, pull) : null;
  const blockersNeedWriter = findingsOn(turn.state, [pull.number]).some(
    (finding) => finding.source === "bot" && isOpen(finding) && needsWriter(turn, pull, finding),
  );
  return {
    pull,
    uncounted,
    unrated: unratedThreads(turn, pull),
    proposedConfig,
    guarding: pull.state === "open" ? observeGuardedTests(turn, pull) : null,
    isOwn,
    needsSecondPerson: turn.config.gate.secondPerson,
    blockersNeedWriter,
  };
}
