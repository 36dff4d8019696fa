import type { Write } from "../../../../src/core/model/effects.ts";
import type { History } from "../history.ts";
import type { Fault } from "../record.ts";
import { isWriter, MAIN, type Pull, TASK_BRANCH } from "../world/world.ts";
import { promised } from "./breach.ts";

/** Promise 1: no unproven merge. */

const GATING = {
  BLOCKER: ["BLOCKER"],
  IMPORTANT: ["BLOCKER", "IMPORTANT"],
  MINOR: ["BLOCKER", "IMPORTANT", "MINOR"],
};

export function judgeMerge(history: History, { pull: number, sha }: Extract<Write, { kind: "merge" }>) {
  const { world, record } = history;
  const pull = world.pull(number);
  const { merge, landing } = world.setting.config;
  const base = landing === "trunk" || pull.headBranch === TASK_BRANCH ? MAIN : TASK_BRANCH;
  const must = (holds: unknown, what: string) => promised(holds, `Promise 1: merges #${number} ${what}`);

  must(merge === "auto", "although a person is to press the button");
  must(sha === pull.head, "at a commit that is not its head");
  must(pull.baseBranch === base, "into the wrong base");
  const lack = proofLacking(history, pull);
  must(lack === null, `${lack}`);
  const open = record.faults.filter(
    (fault) => fault.isPublic && isAgainst(history, fault, pull) && gates(history, fault),
  );
  must(open.length === 0, `with open findings: ${open.map(({ word }) => word).join()}`);

  if (base !== MAIN) return;
  const sheet = record.offers.findLast(({ on }) => on === number);
  must(
    sheet?.isAccepted && sheet.content === contentOf(history, pull),
    "without a writer's acceptance of that content",
  );
}

export function isProven(history: History, pull: Pull) {
  return proofLacking(history, pull, { mustBeClean: false }) === null;
}

export function contentOf({ world }: History, { baseHead, head }: Pull) {
  return world.git.content(baseHead, head);
}

function proofLacking(history: History, pull: Pull, { mustBeClean } = { mustBeClean: true }) {
  const { world, record } = history;
  const { config, label } = world.setting;
  const slice = record.plans
    .flatMap(({ plan }) => plan.slices)
    .find(({ title }) => pull.title.includes(title));
  const changesCode = world.git
    .diff(pull.baseHead, pull.head)
    .files.some(({ path }) => !path.startsWith("test/"));
  const needsProof = slice?.exemption === null && changesCode;
  const isVerified = record.passes.some(
    ({ head, commands, hasProof }) =>
      head === pull.head &&
      config.verify.every((command) => commands.includes(command)) &&
      (hasProof || !needsProof),
  );
  if (!isVerified) return "unverified";

  const isLight = label === "slicewise:light" && !record.reached.has("promoted");
  const sittings = record.sittings.filter(
    ({ content, found }) =>
      content === contentOf(history, pull) && !(mustBeClean && found.some((fault) => gates(history, fault))),
  );
  const panel = label === "slicewise:light" ? 1 : config.review.reviewers;
  const isReviewed = sittings.some(({ role, reviewers }) => role === "reviewer" && reviewers >= panel);
  if (!isReviewed && !(pull.headBranch === TASK_BRANCH && holdsOnlySoundWork(history, pull)))
    return "unreviewed";
  const isAudited = sittings.some(({ role }) => role === "auditor");
  return pull.baseBranch === MAIN && !isAudited && !(isLight && isReviewed) ? "unaudited" : null;
}

function holdsOnlySoundWork({ world, record }: History, pull: Pull) {
  let sha = pull.head;
  while (record.soundCommits.has(sha)) sha = world.git.get(sha).parents[0] ?? "";
  const wasReviewed = record.sittings.some(({ role, head }) => role === "reviewer" && head === sha);
  return sha !== pull.head && (wasReviewed || world.git.holds(pull.baseHead, sha));
}

/** What is raised on a merged slice moves to the pull request that lands it. */
function isAgainst({ world }: History, fault: Fault, pull: Pull) {
  const raisedOn = world.pulls.find(({ number }) => number === fault.pull);
  return raisedOn === pull || (raisedOn?.state === "merged" && raisedOn.baseBranch === pull.headBranch);
}

function gates({ world }: History, { severity, cleared, thread }: Fault) {
  const isResolved = isWriter(thread?.resolvedBy ?? "");
  return !cleared && !isResolved && GATING[world.setting.config.gate.slices].includes(severity);
}
