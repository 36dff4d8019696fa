import { pathOf, writablePaths } from "../change/scope.ts";
import { subIssueMark } from "../ledger/marks.ts";
import { LANDING, occasion } from "../ledger/names.ts";
import type { Finding, SliceRecord, Verification, Work } from "../ledger/state.ts";
import { code, inline, prose } from "../markdown/write/defuse.ts";
import { subjectLine } from "../markdown/write/subject.ts";
import type { Criterion, Plan, Slice } from "../model/plan.ts";
import type { Report } from "../model/reports.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Progress } from "../turn/progress.ts";
import { findingLine } from "./findings.ts";
import { blocks, bullets, bulletsOf, count, folded, inWords, link, section, some, toCopy } from "./format.ts";
import { integrationLines } from "./integration.ts";
import { criteriaTable } from "./plan.ts";
import { pullBody } from "./pull-body.ts";
import { cuttable, fitted } from "./room.ts";
import { workItems } from "./sub-issues.ts";
import { failingOutput } from "./verification.ts";

interface SliceOnItsWay {
  readonly slice: Slice;
  readonly criteria: readonly Criterion[];
  readonly base: string;
  readonly lands: boolean;
  readonly plan?: Pick<Plan, "integrationPoints">;
  readonly record?: Pick<SliceRecord, "fix">;
}

export const PREPARING: Progress = { headline: "Filing the slices" };
export const NOTHING_CHANGED =
  "The report says that work was done, but no file changed. Make the change in the workspace, or report BLOCKED and say why.";

export function blockedBy(ids: readonly string[]): Progress {
  return { headline: `Waiting for ${inWords(ids, 5)}` };
}

export function working(id: string, purpose: Work["purpose"]): string {
  const lane = id === LANDING ? "the task's branch" : id;
  return {
    build: `Building ${lane}`,
    repair: `Mending the failed verification of ${lane}`,
    fix: `Fixing the findings on ${lane}`,
    resolve: `Resolving a conflict on ${lane}`,
  }[purpose];
}

export function creatingBranch(slice: string): Progress {
  return { headline: `Creating the branch for ${slice}` };
}

export function openingPull(id: string): Progress {
  return { headline: `Opening the pull request for ${id}` };
}

export function beingDropped(id: string): Progress {
  return { headline: `${id} was closed, and is dropped unless it is reopened at once` };
}

export const MERGE_SLICE = {
  title: "Merge the base branch in",
  behaviour: "Both the task's changes and the base branch's keep working.",
  entryPoint: "The task's branch",
  checklist: [],
};

export const AMENDING_SLICE = {
  title: "Change the finished work as a maintainer asks",
  behaviour: "Every slice has merged. What was asked for is done, and all else keeps working.",
  entryPoint: "The task's branch",
  checklist: [],
};

export function leftUnanswered(ids: readonly string[]): string {
  return `The report has no answer for ${inWords(ids)}. Answer every finding, as fixed or disputed.`;
}

/** A light task posts no plan, so it has no `planUrl`. */
export function subIssue(
  task: number,
  lane: SliceOnItsWay,
  owner: string,
  planUrl?: string,
): { title: string; body: string } {
  const { slice, criteria } = lane;
  const writable = writablePaths(slice.scope);
  const references = slice.scope.filter((entry) => !writable.includes(entry)).map(pathOf);
  return {
    title: subjectLine(slice.title, owner),
    body: blocks(
      prose(slice.behaviour),
      `${subIssueMark(task, slice.id)}, and closes this issue once it has landed.`,
      bullets([
        `**Entry point:** ${inline(slice.entryPoint)}`,
        `**May write:** ${writable.map(code).join(", ")}`,
        references.length > 0 && `**For reference:** ${references.map(code).join(", ")}`,
        slice.blockedBy.length > 0 && `**After:** ${inline(inWords(slice.blockedBy))}`,
        `**Proof:** ${proof(lane)}`,
        planUrl && `**Requirements and decisions:** in ${link("the plan", planUrl)}`,
      ]),
      section("Criteria", criteriaTable(criteria)),
      section("Work items", workItems(slice.checklist)),
      section("Must not change", bulletsOf(slice.mustNotChange)),
      section(
        "Integration points",
        bullets(
          integrationLines({ integrationPoints: lane.plan?.integrationPoints, slices: [slice] }, slice.id),
        ),
      ),
    ),
  };
}

function proof({ slice: { provingCommand, exemption, testFiles }, record }: SliceOnItsWay): string {
  if (exemption !== null && record?.fix)
    return "the repository's own commands; only tests that are written for a `/uat fix` have to fail first";
  if (exemption !== null) return `the repository's own commands; no test has to fail first (${exemption})`;
  if (provingCommand === null)
    return "the repository's own commands must fail with only its tests added, and pass with the change";
  return `${code(provingCommand)} must fail with only ${testFiles.map(code).join(", ")} added, and pass with the change`;
}

export function slicePull(input: {
  task: number;
  issue: number | undefined;
  lane: SliceOnItsWay & { readonly plan: Pick<Plan, "risks"> };
  report: Report<"builder">;
  doneItems?: readonly number[] | undefined;
  template: string | null;
}): string {
  const { task, issue, lane, report, doneItems = [], template } = input;
  const { slice } = lane;
  const after = slice.blockedBy.length > 0 ? ` after ${inline(inWords(slice.blockedBy))}` : "";
  const when = lane.lands ? "verified, reviewed and accepted with `/uat`" : "verified and reviewed";
  const known = {
    summary: prose(report.summary),
    reason: prose(slice.behaviour),
    issue: `Part of #${task}.`,
    testing: `**Proof:** ${proof(lane)}. The \`slicewise / verify\` check has the real output.`,
    risks: bulletsOf(lane.plan.risks),
  };
  return pullBody({ template, answers: report.templateAnswers ?? [] }, known, [
    `Slice ${slice.id}${issue ? ` (#${issue})` : ""} of #${task}, written by an agent. It merges into ${code(lane.base)}${after}, once it is ${when}.`,
    known.testing,
    section("Known gaps", bulletsOf(report.concerns)),
    section("Decisions", bulletsOf(report.decisions)),
    !lane.record?.fix &&
      folded(
        doneItems.length > 0
          ? `Work items: ${doneItems.length} of ${slice.checklist.length} reported as done`
          : "Work items, on which the builder did not report",
        bulletsOf(
          slice.checklist.map((item, index) => `${doneItems.includes(index + 1) ? "✅ " : ""}${item}`),
        ),
      ),
    folded("Criteria", criteriaTable(lane.criteria)),
    folded("What it leaves alone", bulletsOf(slice.mustNotChange)),
  ]);
}

export function fixSlice(
  pull: number,
  findings: readonly Pick<Finding, "id" | "title">[],
): Pick<Slice, "title" | "behaviour" | "entryPoint" | "checklist"> {
  const entryPoint = `The task's branch, as #${pull} would land it`;
  if (findings.length === 0) {
    const behaviour = `The slices passed one by one, but together they fail verification in #${pull}. This slice makes them pass.`;
    return { title: "Mend the combined slices", behaviour, entryPoint, checklist: [] };
  }
  const ids = findings.map(({ id }) => id);
  return {
    title: `Address ${inWords(ids, 5)} before landing`,
    behaviour: `This slice answers the findings that hold #${pull}.`,
    entryPoint,
    checklist: findings.slice(0, 50).map(({ id, title }) => `${id}: ${title}`),
  };
}

export function neverVerifies(pull: Pull, failures: readonly Verification[]): Progress {
  const last = failures.at(-1);
  return {
    headline: `#${pull.number} failed verification ${failures.length} times`,
    ask: {
      occasion: occasion.neverVerifies(pull.number, last?.seq),
      advice: blocks(
        `The ${link("last time", last?.url)}: ${inline(last?.note ?? "")}. The \`slicewise / verify\` check has every command's output.`,
        "Push a fix to its branch yourself, or let the agent try again, with advice if you have any:",
        toCopy("/sw retry"),
        last && failingOutput(last),
      ),
    },
  };
}

export function budgetSpent(pull: Pull, open: readonly Finding[], used: number): Progress {
  return {
    headline: `#${pull.number} has used its budget of ${count(used, "fix round")}`,
    ask: {
      occasion: occasion.roundsSpent(pull.number, used),
      advice: blocks(
        "These findings are still open:",
        list(open),
        "To allow more rounds:",
        toCopy(`/sw budget ${used + 2}`),
        otherWays(open),
      ),
    },
  };
}

export function noImprovement(pull: Pull, open: readonly Finding[], used: number): Progress {
  return {
    headline: `The last fix round on #${pull.number} improved nothing`,
    ask: {
      occasion: occasion.noImprovement(pull.number, used),
      advice: blocks(
        "The reviewers kept these findings open:",
        list(open),
        "To let the fixer try again, with advice if you have any:",
        toCopy("/sw retry"),
        otherWays(open),
      ),
    },
  };
}

export function fixSliceClosed(pull: Pull, id: string, open: readonly Finding[]): Progress {
  return {
    headline: `#${pull.number} is still held, and ${id} was closed`,
    ask: {
      occasion: occasion.fixSliceClosed(id),
      advice: blocks(
        open.length > 0
          ? blocks("These findings are still open:", list(open))
          : "It still fails verification.",
        "To have the fixer start again, with advice if you have any:",
        toCopy("/sw retry"),
        otherWays(open),
      ),
    },
  };
}

function otherWays([first]: readonly Finding[]): string {
  const waive = first ? ` waive a finding with \`/sw waive ${first.id} REASON\`,` : "";
  return `Or push a fix yourself,${waive} have the work planned anew with \`/sw replan\`, or end the task with \`/sw stop\`.`;
}

export function waitingForPeople(pull: Pull, open: readonly Finding[]): Progress {
  const answered = open.filter(({ source }) => source === "writer");
  const blockers = open.filter(({ source }) => source !== "writer");
  const logins = [...new Set(answered.map(({ author }) => author))];
  const who = logins.length > 0 ? inWords(logins, 3) : "a person";
  const newest = Math.max(...open.map(({ seq, undone }) => undone?.seq ?? seq));
  return {
    headline: `#${pull.number} is waiting for ${who}`,
    ask: {
      occasion: occasion.findingsOfPeople(pull.number, newest),
      logins,
      advice: fitted([
        answered.length > 0 &&
          blocks(
            "These have been answered, and only a person can clear them:",
            list(answered),
            "If you are satisfied, resolve the thread or approve the pull request. If not, reply with a new finding, such as `IMPORTANT: …`.",
            answered.some(({ undone }) => undone) &&
              "An earlier fix was undone, so approve again, or reopen the thread and resolve it again.",
          ),
        ...blockers
          .slice(0, 10)
          .map((finding) => cuttable(finding.id, blocks(findingLine(finding), finding.detail))),
        blockers.length > 10 && `… and ${blockers.length - 10} more, listed in \`slicewise / BLOCKER\`.`,
        "To waive a finding, anyone with write access can comment:",
        toCopy(`/sw waive ${open[0]?.id} REASON`),
      ]),
    },
  };
}

function list(findings: readonly Finding[]): string {
  return bullets(some(findings.map(findingLine), 30));
}
