import { type CommandRun, wentAsRequired } from "../../ticket/result.ts";
import type { DependencyChanges } from "../change/dependencies/changes.ts";
import type { Cost, EventData, Omission } from "../ledger/events.ts";
import type { Finding, Offer, SheetRequest } from "../ledger/state.ts";
import { code, inline, plain, prose } from "../markdown/write/defuse.ts";
import type { Criterion } from "../model/plan.ts";
import type { Pull } from "../model/snapshot.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Progress } from "../turn/progress.ts";
import { dependencyLines } from "./dependencies.ts";
import { findingLine, placeOf } from "./findings.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  costLine,
  count,
  inWords,
  link,
  mention,
  name,
  type Part,
  section,
  short,
  some,
  table,
  toCopy,
  verbatim,
} from "./format.ts";
import { type HiddenText, leftOut, notPassedOn } from "./hidden-text.ts";
import { harmlessRefusals, refusedHosts } from "./network.ts";
import { type ProofReport, weakerTests } from "./proof.ts";
import { cuttable, fitted } from "./room.ts";
import { screenshotLink, screenshotList, serviceGaps } from "./services.ts";
import { commandLine, HAD_DOCKER, output, RUNS_SEALED } from "./verification.ts";

/** What is said about the acceptance of a person's pull request. */

const OUTPUT_BYTES_IN_ALL = 20_000;
const WAYS_ON = "Comment `/uat` for a new sheet, or `/uat accept` to accept it without one.";

export const ON_ITS_WAY = "A sheet is already on its way. `slicewise / UAT` shows how far it is.";
export const WAIT_FOR_THE_SHEET =
  "A sheet is on its way, so nothing was accepted. Say so again once you have read it. To accept without one, comment `/sw stop` first.";
export const NEEDS_WORKFLOW =
  "A sheet is made in GitHub Actions, and the default branch has no `.github/workflows/slicewise.yml`. To add it, run `slicewise init` in a checkout and commit the result. `/uat accept` works without a sheet.";
export const FIX_COMES_FIRST =
  "A fix is under way, and its commit would outdate a sheet, so none was started. Comment `/uat` once it has ended.";
export const COMMIT_CONFIRMED =
  "You have confirmed the agent's change. The rest is your own work, so `gate.secondPerson` leaves any acceptance of it to another writer.";
export const AWAITING_PROOF: Progress = { headline: "Waiting for the proof, whose runs are evidence too" };
export const NEW_SHEET_ASKED = "A writer asked for a new sheet.";
export const STOPPED = "A writer stopped the sheet.";
export const RECORDS_WERE_LOST = "Slicewise lost its records while the sheet was being made.";

export function runningCommands(pull: number): string {
  return `Running the commands on #${pull}`;
}

export function gatheringEvidence(pull: number): string {
  return `Gathering evidence for #${pull}`;
}

export function isResolved(issueTitle: string): string {
  return `This issue is resolved: ${issueTitle}`;
}

export function theRest(points: number): string {
  return `The other ${count(points, "point")} that the text lists`;
}

export function started(
  head: string,
  issues: readonly number[],
  isSealed: boolean,
  runsCommands: boolean,
): string {
  return blocks(
    `A sheet for ${short(head)} is on its way, against ${sourceOf(issues)}. The gate now waits for \`/uat accept\`.`,
    isSealed && (runsCommands ? RUNS_SEALED : "Its code will be read, and not run."),
  );
}

function sourceOf(issues: readonly number[]): string {
  return issues.length > 0 ? inWords(issues.map((issue) => `#${issue}`)) : "the description";
}

export type Audit = EventData<"sheet.audited">["audit"];

export interface PullSheet {
  readonly request: Pick<SheetRequest, "by" | "head" | "base" | "issues" | "verified">;
  readonly criteria: readonly Pick<Criterion, "id" | "outcome">[];
  readonly audit: Audit;
  readonly runs: readonly CommandRun[];
  readonly isSealed: boolean;
  readonly openFindings: readonly Finding[];
  readonly dependencies?: DependencyChanges | null;
  readonly weakened: ProofReport["weakened"];
  /** The changed files whose diff the auditor was not shown. */
  readonly unread: readonly string[];
  readonly deferrals: readonly string[];
  readonly hiddenText: readonly HiddenText[];
  readonly omitted: readonly Omission[];
  readonly cost: Cost;
  readonly runCount: number;
}

export function sheet(input: PullSheet): string {
  const { request, audit } = input;
  const outcome = request.verified?.outcome;
  const points = pointsOf(input);
  const shown = points.filter(({ isShown }) => isShown).length;
  const rows = points.map(({ id, isShown, what, evidence }) => [
    `${isShown ? "✅" : "⚠️"} ${id}`,
    inline(what, 500),
    inline(evidence, 800),
  ]);
  const unshown = points.filter(({ isShown }) => !isShown).map(({ id }) => id);
  return fitted([
    `## Acceptance sheet for ${short(request.head)}`,
    `${mention(request.by)} this sheet checks the change against ${sourceOf(request.issues)}. A passing run shows ${shown} of ${count(points.length, "point")}. To accept this change for ${code(request.base)}:`,
    toCopy("/uat accept"),
    "Or comment `/uat fix` and what its author should change, or `/uat defer` and what to leave for a follow-up issue. Slicewise does not merge this pull request.",
    cuttable(
      "what to know before you accept",
      section(
        "Before you accept",
        bullets([
          unshown.length > 0 && `⚠️ Not shown by any run: ${inWords(unshown)}`,
          ...dependencyLines(input.dependencies, false),
          ...caveats(input),
        ]),
      ),
    ),
    cuttable("the refused hosts", (outcome?.passed ? harmlessRefusals : refusedHosts)(outcome?.refusals)),
    cuttable("the points", section("Points", table(["", "What must hold", "The auditor's evidence"], rows))),
    cuttable("the auditor's summary", section("The auditor's summary", prose(audit.summary, 3000))),
    cuttable("the tests that may be weaker", weakerTests(input.weakened)),
    cuttable("what is deferred", section("Deferred", bulletsOf(input.deferrals))),
    cuttable("the output, which the run's log has", commands(input)),
    notPassedOn(input.omitted),
    `**Cost:** ${costLine(input.cost, input.runCount)}`,
    leftOut(input.hiddenText),
  ]);
}

/** The points, and after them any that the auditor added. With no command that passed, its word shows nothing. */
function pointsOf({
  criteria,
  audit,
  runs,
}: PullSheet): { id: string; what: string; isShown: boolean; evidence: string }[] {
  const hasPass = runs.some(
    ({ stage, exitCode }) => (stage === "verify" || stage === "proof-head") && exitCode === 0,
  );
  const added = audit.evidence
    .filter(({ criterion }) => !criteria.some(({ id }) => id === criterion))
    .map(({ criterion }, index) => ({
      id: `C${criteria.length + index + 1}`,
      key: criterion,
      what: `Added by the auditor: ${criterion}`,
    }));
  return [...criteria.map(({ id, outcome }) => ({ id, key: id, what: outcome })), ...added].map(
    ({ id, key, what }) => {
      const entries = audit.evidence.filter(({ criterion }) => criterion === key);
      const isShown = hasPass && entries.every(({ isProven }) => isProven);
      return { id, what, isShown, evidence: entries.map(({ evidence }) => evidence).join(" ") };
    },
  );
}

function caveats({ request: { verified }, audit, openFindings, unread }: PullSheet): Part[] {
  const outcome = verified?.outcome;
  return [
    !verified && "⚠️ No command of `verify` was run, since the config has none.",
    verified?.trouble && `⚠️ The commands could not be run: ${inline(verified.trouble, 600)}`,
    outcome?.passed === false && `❌ ${inline(outcome.note)} (${link("log", outcome.url)}).`,
    outcome?.hadDocker === true && HAD_DOCKER,
    ...serviceGaps(outcome?.commands ?? []),
    unread.length > 0 &&
      `⚠️ Too large or not text, so the auditor had no diff: ${inWords(unread.map(code), 10)}`,
    ...audit.findings.map(({ severity, title, problem, ...place }) => {
      const where = placeOf(place);
      return `The auditor found a fault (${severity}${where && `, ${where}`}): ${inline(title, 200)}. ${inline(problem, 500)}`;
    }),
    audit.findings.length > 0 && "These faults hold nothing. To have an agent mend them, comment `/sw fix`.",
    ...audit.deviations.map((text) => `Departs from the request: ${inline(text, 500)}`),
    ...some(
      openFindings.map((finding) => `Still open: ${findingLine(finding)}`),
      20,
    ),
  ];
}

function commands({ runs, request, isSealed }: PullSheet): string {
  const shown = runs.filter((run) => run.stage !== "setup" || !wentAsRequired(run));
  const room = Math.floor(OUTPUT_BYTES_IN_ALL / Math.max(1, shown.length));
  const url = request.verified?.outcome?.url;
  return section(
    "What was run",
    shown.length > 0 &&
      blocks(
        url && `See ${link("the run", url)}. ${screenshotLink(runs, url)}`.trim(),
        screenshotList(runs, []),
        isSealed && RUNS_SEALED,
        ...shown.map((run) => blocks(commandLine(run), output(run, room))),
      ),
  );
}

type CheckText = Pick<CheckView, "title" | "summary">;

export function preparingCheck({ headline, url, note, ask }: Progress): CheckText {
  const usual = `A writer asked for an acceptance sheet. The gate waits until they have it, and someone accepts.${url ? ` See ${link("the run", url)}.` : ""}`;
  return { title: plain(headline), summary: ask?.advice ?? blocks(usual, note) };
}

export function noSheetCheck(voided: string | null): CheckText {
  return {
    title: "Waiting for /uat accept",
    summary: blocks(
      voided && inline(voided),
      "A writer can comment `/uat` for a sheet of evidence, or accept this change as it is:",
      toCopy("/uat accept"),
    ),
  };
}

export function changedSince({ head }: Pick<Offer, "head">, pull: Pull): string {
  if (head === pull.head) return "The base has changed, and with it what this pull request would merge.";
  return `The change at ${short(pull.head)} is not the one at ${short(head ?? "")}.`;
}

export function acceptanceVoided(by: string, reason: string): string {
  return `${mention(by)} your acceptance no longer stands. ${reason} ${WAYS_ON}`;
}

export function couldNotRun({ headline, ask }: Progress): string {
  return blocks(`${inline(headline)}.`, ask?.advice);
}

export function noSheet(by: string, why: string): string {
  return blocks(`${mention(by)} **there will be no sheet.** ${why}`, `The gate still waits. ${WAYS_ON}`);
}

export function acceptWithoutSheet(head: string): string {
  return blocks(
    `You may have read an earlier version, and no sheet stands for ${short(head)}, so nothing was accepted. Comment \`/uat\` for one. Or, to accept that commit without one, say so again:`,
    toCopy("/uat accept"),
  );
}

export function acceptedWithoutSheet(head: string): string {
  return `Accepted as it is at ${short(head)}, with no sheet. After any further change, the gate waits for a new \`/uat accept\`.`;
}

export function changeRequested(id: string, { author }: Pull): string {
  return `Your request is now ${id}, for ${name(author.login)} to make. It holds the gate until you comment \`/uat accept\`. To have an agent make it instead, comment \`/sw fix\`.`;
}

export function followUpOpened(issue: number): string {
  return `What was deferred here is now in #${issue}.`;
}

export function noFollowUp(
  message: string,
  deferrals: readonly Pick<EventData<"uat.deferred">, "by" | "text">[],
): string {
  return blocks(
    `${inWords([...new Set(deferrals.map(({ by }) => mention(by)))])} GitHub refused to open the follow-up issue (${inline(message, 300)}), so please keep these yourself:`,
    ...deferrals.map(({ text }) => verbatim(text)),
  );
}
