import { severityCheck } from "../../../../src/core/model/checks.ts";
import type { Severity } from "../../../../src/core/model/severity.ts";
import type { History } from "../history.ts";
import { type Fault, roleOf, type Sitting } from "../record.ts";
import { APP, BROKEN_CONFIG, isWriter, MAIN, type Pull, TASK_BRANCH } from "../world/world.ts";
import { testsLacking } from "./acceptance-tests.ts";
import { promised } from "./breach.ts";
import { authorOf } from "./scope.ts";
import { contentOf, differenceFromSheet } from "./shown.ts";
import { isRisky, linesIn, mayGoLight, panelFor } from "./way.ts";

/** Promise 1: no unproven merge. */

const GATING = {
  BLOCKER: ["BLOCKER"],
  IMPORTANT: ["BLOCKER", "IMPORTANT"],
  MINOR: ["BLOCKER", "IMPORTANT", "MINOR"],
};

export function judgeMerge(history: History, pull: Pull, sha: string) {
  const must = (holds: unknown, what: string) => promised(holds, `Promise 1: merges #${pull.number} ${what}`);
  must(history.world.config.merge === "auto", "although a person is to press the button");
  must(sha === pull.head, "at a commit that is not its head");
  const objection = objectionTo(history, pull);
  must(objection === null, `${objection}`);
}

/** Why a task's pull request may not merge as things stand, or null if it may. */
export function objectionTo(history: History, pull: Pull) {
  if (pull.baseBranch !== pull.firstBase) return "into the wrong base";
  return (
    proofLacking(history, pull) ??
    openFaults(history, pull, history.world.config.gate.slices) ??
    testsLacking(history, pull) ??
    ciLacking(history, pull) ??
    configAgainst(history, pull) ??
    (pull.baseBranch === MAIN ? differenceFromSheet(history, pull) : null)
  );
}

export function openFaults(history: History, pull: Pull, threshold: Severity) {
  const open = history.record.faults.filter(
    (fault) =>
      fault.isPublic &&
      isAgainst(history, fault, pull) &&
      (gates(fault, threshold) || isBack(history, fault, pull, threshold)),
  );
  return open.length > 0 ? `with open findings: ${open.map(({ word }) => word).join()}` : null;
}

/** A fix that was undone has fixed nothing. */
function isBack(history: History, fault: Fault, pull: Pull, threshold: Severity) {
  if (fault.content === undefined || fault.cleared === "waived") return false;
  const isUncleared = isWriter(fault.author)
    ? wasSeenFixed(history, fault) && GATING[threshold].includes(fault.severity)
    : fault.cleared === "fixed" && gates({ ...fault, cleared: null }, threshold);
  return isUncleared && fault.content === contentOf(history, pull);
}

/** The head on which a writer's finding was cleared after the fixer's change, or null if it was cleared otherwise. */
const clearedOn = new WeakMap<Fault, string | null>();

/** Someone resolves, reopens or approves. Only the first time is surely meant for the fix. */
export function noteClearance(history: History, fault: Fault) {
  const { world } = history;
  const pull = world.pull(fault.pull);
  const replies = fault.thread?.comments ?? pull.comments.filter(({ body }) => body.includes(fault.word));
  const isAnswered = replies.some(
    ({ author, body }) => author.login === APP && body.includes(": changed in "),
  );
  const isFixed = isAnswered && pull.state === "open" && contentOf(history, pull) !== fault.content;
  const isShownOpen = checkOf(history, fault, pull.head)?.state === "failure";
  clearedOn.set(fault, isFixed && isShownOpen && !clearedOn.has(fault) ? pull.head : null);
}

/** GitHub does not say when a thread was resolved, so the App must have seen that before the branch moved. */
function wasSeenFixed(history: History, fault: Fault) {
  const head = clearedOn.get(fault);
  return !!head && !history.record.wasRestored && checkOf(history, fault, head)?.state === "success";
}

function checkOf({ world }: History, { severity }: Fault, head: string) {
  return world.checks.get(head)?.find(({ name }) => name === severityCheck(severity));
}

function ciLacking({ world, record }: History, { number, head }: Pull) {
  const lacking = world.ci.lacking(head);
  return lacking && !record.hasWaived(number, `"${lacking}"`, head) ? `before "${lacking}" has passed` : null;
}

function configAgainst({ world, record }: History, { number, baseHead, head }: Pull) {
  if (world.configProblems.length > 0) return "while the config is invalid";
  for (const { path, after } of world.git.diff(baseHead, head).files) {
    if (after?.sha === BROKEN_CONFIG && !record.hasWaived(number, "config")) return "with an invalid config";
    const isAgents = world.config.protected.includes(path) && record.agentsContents.has(after?.sha ?? "");
    if (isAgents && !record.hasWaived(number, "protected"))
      return `with an agent's change to the protected ${path}`;
  }
  return null;
}

export function isProven(history: History, pull: Pull) {
  return proofLacking(history, pull, { mustBeClean: false }) === null;
}

function proofLacking(history: History, pull: Pull, { mustBeClean } = { mustBeClean: true }) {
  const { world, record } = history;
  const { config } = world;
  const slice = record.plans
    .flatMap(({ plan }) => plan.slices)
    .find(({ title }) => pull.title.includes(title));
  const changesCode = world.git
    .diff(pull.baseHead, pull.head)
    .files.some(({ path }) => !path.startsWith("test/"));
  // After a restore, a new plan's slice may inherit the pull request of an old one.
  const needsProof = slice?.exemption === null && changesCode && !record.wasRestored;
  const isVerified = record.passes.some(
    ({ head, commands, hasProof }) =>
      head === pull.head &&
      config.verify.every((command) => commands.includes(command)) &&
      (hasProof || !needsProof),
  );
  if (!isVerified) return "unverified";

  const isLight = record.plans.some((draft) => mayGoLight(history, draft));
  const sittings = record.sittings.filter(
    ({ content, found }) =>
      content === contentOf(history, pull) &&
      !(mustBeClean && found.some((fault) => gates(fault, config.gate.slices))),
  );
  const isReviewed = sittings.some((sitting) => isFullReview(history, pull, sitting));
  if (!isReviewed && !(pull.headBranch === TASK_BRANCH && holdsOnlySoundWork(history, pull)))
    return "unreviewed";
  const isAudited = sittings.some(({ isAudit }) => isAudit);
  return pull.baseBranch === MAIN && !isAudited && !(isLight && isReviewed) ? "unaudited" : null;
}

/** A review has the whole panel, unless it is of a small fix on top of what had all its reviews. */
function isFullReview(history: History, pull: Pull, sitting: Sitting): boolean {
  const { isReview, reviewers } = sitting;
  const { world, record } = history;
  if (!isReview || reviewers >= panelFor(history, pull)) return isReview;
  const start = sheetUnderSmallFix(history, sitting);
  if (start === null || !world.config.review.quickFixes) return false;
  if (isRisky(world.git.diff(start, sitting.head), [])) return false;
  const shown = { ...pull, head: start };
  const earlier = record.sittings.slice(0, record.sittings.indexOf(sitting));
  return (
    earlier.some((each) => each.content === contentOf(history, shown) && isFullReview(history, pull, each)) ||
    (pull.headBranch === TASK_BRANCH && holdsOnlySoundWork(history, shown))
  );
}

/** The commit of a sheet to which only syncs and fixers, within the size limit and after a `/uat fix`, have added. */
function sheetUnderSmallFix(history: History, { head, sheets }: Sitting) {
  const { world, record } = history;
  let lines = 0;
  for (let sha = head; record.asked.fixes > 0 && lines <= record.linesAllowed; ) {
    if (sheets.some((body) => body.includes(`acceptance at ${sha.slice(0, 7)}`))) return sha;
    const { parents } = world.git.get(sha);
    const [parent] = parents;
    if (!parent) return null;
    if (!record.soundCommits.has(sha)) {
      const diff = world.git.diff(parent, sha);
      const run = authorOf(
        history,
        parents,
        diff.files.flatMap(({ after }) => (after ? [btoa(after.sha)] : [])),
      );
      if (!run || roleOf(run.ticket) !== "fixer" || parents.length > 1) return null;
      lines += linesIn(diff);
    }
    sha = parent;
  }
  return null;
}

function holdsOnlySoundWork({ world, record }: History, pull: Pull) {
  let sha = pull.head;
  while (record.soundCommits.has(sha)) sha = world.git.get(sha).parents[0] ?? "";
  const wasReviewed = record.sittings.some(({ isReview, head }) => isReview && head === sha);
  return sha !== pull.head && (wasReviewed || world.git.holds(pull.baseHead, sha));
}

/** What is raised on a merged slice moves to the pull request that lands it. */
function isAgainst({ world }: History, fault: Fault, pull: Pull) {
  const raisedOn = world.pulls.find(({ number }) => number === fault.pull);
  return raisedOn === pull || (raisedOn?.state === "merged" && raisedOn.baseBranch === pull.headBranch);
}

function gates({ severity, cleared, thread }: Fault, threshold: Severity) {
  const isResolved = isWriter(thread?.resolvedBy ?? "");
  return !cleared && !isResolved && GATING[threshold].includes(severity);
}
