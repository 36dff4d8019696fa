import type { Service } from "../../ticket/services.ts";
import type { DependencyChanges } from "../change/dependencies/changes.ts";
import type { Guarding } from "../gate/input.ts";
import type { Cost, EventData } from "../ledger/events.ts";
import { occasion } from "../ledger/names.ts";
import type { Finding, Refusals, Round, Verification, Work } from "../ledger/state.ts";
import { code, codeInTable, inline, prose } from "../markdown/write/defuse.ts";
import type { Criterion, Plan } from "../model/plan.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Untested } from "../model/untested.ts";
import type { CheckView } from "../model/verdict.ts";
import type { Progress } from "../turn/progress.ts";
import { caseDoubts, caseResults, type Validation } from "./cases.ts";
import { dependencyLines } from "./dependencies.ts";
import { gapLines, type ProofGaps, wholeFixes } from "./empty-proof.ts";
import { findingLine, howCleared } from "./findings.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  costLine,
  count,
  folded,
  inWords,
  link,
  mention,
  name,
  section,
  short,
  some,
  table,
  toCopy,
} from "./format.ts";
import { rewrittenAsPlanned } from "./guarded-tests.ts";
import { harmlessRefusals } from "./network.ts";
import { type LateFinding, lateItems } from "./remarks.ts";
import { cuttable, fitted } from "./room.ts";
import { screenshotList, serviceGaps, servicesUp } from "./services.ts";
import { testDoubts, type TestResults, testSummary } from "./test-results.ts";
import { allNeeded, untestedItems } from "./untested.ts";
import { ending, HAD_DOCKER, output } from "./verification.ts";

const OUTPUT_BYTES_IN_ALL = 20_000;

export const POSTING_SHEET: Progress = { headline: "Posting the acceptance sheet" };

export function awaitingAcceptance({ number }: Pull, url: string): Progress {
  const advice = `Read ${link("the acceptance sheet", url)}, then comment \`/uat accept\`, or \`/uat fix\` or \`/uat defer\` and what you have in mind.`;
  return {
    headline: `Waiting for #${number} to be accepted`,
    ask: { occasion: occasion.sheet, advice, askedAt: url },
  };
}

/** An `unjudged` concern came before a fix, and no reviewer has said whether that fix mended it. */
export type Concern =
  | { readonly text: string; readonly state: "stands" | "unjudged" }
  | { readonly text: string; readonly state: "mended"; readonly reason: string };

export interface Sheet {
  readonly labeller: string;
  readonly needsSecondPerson?: boolean;
  readonly pull: Pull;
  readonly asked: string;
  readonly built: string;
  /** The summaries of the fixes that were made after `built` was written. */
  readonly fixes: readonly string[];
  readonly howToTry: string | null;
  readonly criteria: readonly Criterion[];
  readonly verification: Verification;
  readonly services?: readonly Service[];
  readonly untested?: Untested | null;
  readonly validation?: Validation;
  readonly gaps?: ProofGaps;
  readonly tests?: TestResults | null;
  /** The audit, or null in light mode. */
  readonly audit: Round | null;
  readonly findings: readonly Finding[];
  /** The ids of the findings that `/uat fix` raised. */
  readonly requestedFixes: readonly string[];
  /** The requested fixes for which a test failed without the change. */
  readonly provenFixes: readonly string[];
  /** Set if nobody had to accept the plan, so that nobody may have read its risks and assumptions. */
  readonly unacceptedPlan: Pick<Plan, "risks" | "assumptions"> | null;
  readonly dependencies?: DependencyChanges | null;
  readonly rewrittenTests?: Guarding | null;
  readonly concerns: readonly Concern[];
  readonly late?: readonly LateFinding[];
  readonly leftOut: NonNullable<Work["leftOut"]>;
  /** Ignored files that agents made outside their scope. */
  readonly byProducts?: readonly string[];
  readonly refusals?: Refusals | undefined;
  readonly ungatedMerges: readonly EventData<"pull.merged">[];
  readonly dropped: readonly string[];
  /** The slices that merged, and then left the task's branch. */
  readonly lost: readonly string[];
  /** Paths that were added to a slice's scope after the plan was accepted. */
  readonly grants: readonly string[];
  /** Changed files that are outside the plan's scope, and that a writer named. */
  readonly named: readonly string[];
  readonly deferrals: readonly EventData<"uat.deferred">[];
  readonly cost: Cost;
  readonly runs: number;
  readonly isReplacement: boolean;
}

export function sheet(input: Sheet): string {
  const { pull, criteria, verification, audit, findings, byProducts = [] } = input;
  const room = Math.floor(OUTPUT_BYTES_IN_ALL / Math.max(1, criteria.length));
  const results = criteria.map((criterion) => ({
    criterion,
    run: verification.commands.find(
      ({ stage, command }) => stage === "verify" && command === criterion.command,
    ),
    evidence: audit?.evidence.find((item) => item.criterion === criterion.id),
  }));
  const rows = results.map(({ criterion, run, evidence }) => {
    const isDoubted = audit !== null && !evidence?.isProven;
    const isProven = run?.exitCode === 0 && !isDoubted;
    const isOld = input.gaps?.alreadyHeld.includes(criterion.id);
    const result = `${isProven && !isOld ? "✅" : "⚠️"} ${run ? ending(run) : "not run"}${isOld ? ", as it did before the change" : ""}${isDoubted ? "; the auditor was not convinced" : ""}`;
    return {
      isProven,
      cells: [criterion.id, whatMustHold(criterion), codeInTable(criterion.command), result],
    };
  });
  const unproven = rows.flatMap(({ isProven, cells }) => (isProven ? [] : cells.slice(0, 1)));
  const criteriaTable = table(
    ["", "What must hold", "Command", "Result"],
    rows.map(({ cells }) => cells),
  );
  const requested = findings.filter(({ id }) => input.requestedFixes.includes(id));
  const untested = requested
    .filter(({ id, cleared }) => cleared?.how === "fixed" && !input.provenFixes.includes(id))
    .map(({ id }) => id);
  const unmade = requested.filter(({ cleared }) => cleared?.how === "dispute-accepted").map(({ id }) => id);
  const assumptions = (input.unacceptedPlan?.assumptions ?? []).map((text) => inline(text, 500));
  const audited = results.map(
    ({ criterion, evidence }) => evidence && `**${criterion.id}** ${inline(evidence.evidence, 600)}`,
  );
  const mended = input.concerns.flatMap((concern) =>
    concern.state === "mended"
      ? [`${inline(concern.text, 500)} **Since then:** ${inline(concern.reason, 500)}`]
      : [],
  );
  const outputs = [...new Set(results.flatMap(({ run }) => run ?? []))].map((run) => {
    const ids = results.filter((result) => result.run === run).map(({ criterion }) => criterion.id);
    return output(run, room, `Output of ${inWords(ids, 10)}`);
  });

  return fitted([
    `## Ready for acceptance at ${short(pull.head)}`,
    `${mention(input.labeller)} this is ${audit ? "verified, reviewed and audited" : "verified and reviewed"}${input.isReplacement ? ", and replaces the earlier sheet" : ""}. To let it merge into ${code(pull.baseBranch)}:`,
    toCopy("/uat accept"),
    input.needsSecondPerson &&
      "Under `gate.secondPerson`, that must come from a writer who neither labelled the task nor pushed to it.",
    "Or comment `/uat fix` and what to change now, or `/uat defer` and what to leave for a follow-up issue.",
    pull.reviewDecision === "REVIEW_REQUIRED" &&
      "A branch rule also requires approval on GitHub. To give both at once, approve this pull request with `/uat accept` as the review's text.",
    cuttable(
      "what to know before you accept",
      section(
        "Before you accept",
        bullets([
          unproven.length > 0 && `⚠️ Not proven: ${inWords(unproven)}`,
          ...testDoubts(input.tests),
          ...dependencyLines(input.dependencies, true),
          ...gapLines(input.gaps),
          ...serviceGaps(verification.commands),
          ...untestedItems(input.untested),
          ...caseDoubts(input.validation),
          unmade.length > 0 &&
            `⚠️ Asked for with \`/uat fix\`, but disputed and not changed: ${inWords(unmade, 10)}`,
          untested.length > 0 && `No test fails without the change for ${inWords(untested, 10)}.`,
          ...caveats(input),
        ]),
      ),
    ),
    cuttable("what was asked for", section("Asked for", prose(input.asked, 2000))),
    cuttable("what was built", section("Built", prose(input.built, 3000))),
    cuttable("the fixes", section("Changed since", bulletsOf(input.fixes))),
    cuttable("the assumptions", section("Assumed without asking", bullets(assumptions))),
    cuttable("the criteria", section("Criteria", criteriaTable)),
    servicesUp(input.services ?? [], verification.commands),
    testSummary(input.tests),
    cuttable("the validation cases", caseResults(input.validation)),
    allNeeded(input.untested),
    cuttable("your changes", section("Changes that you asked for", bullets(requested.map(standing)))),
    cuttable("the screenshots", section("Screenshots", screenshotList(verification, criteria))),
    cuttable("what is deferred", section("Deferred", bulletsOf(input.deferrals.map(({ text }) => text)))),
    cuttable("how to try it", section("Try it", input.howToTry && prose(input.howToTry, 3000))),
    `**Cost so far:** ${costLine(input.cost, input.runs)}`,
    cuttable("the fixed BLOCKERs", wholeFixes(input.gaps)),
    cuttable("the mended concerns", folded(`${count(mended.length, "concern")} mended`, bullets(mended))),
    cuttable(
      "the ignored files",
      folded(
        `${count(byProducts.length, "ignored file")} made outside the scope, and not committed`,
        bullets(some(byProducts.map(code), 30)),
      ),
    ),
    cuttable("the refused hosts", harmlessRefusals(input.refusals)),
    cuttable("the evidence", folded("The auditor's evidence", bullets(audited))),
    cuttable("the output, which `slicewise / verify` also has", blocks(...outputs)),
  ]);
}

/** An outcome such as "The value is 3" says nothing without what led to it. */
function whatMustHold({ given, when, outcome }: Criterion): string {
  const clause = (text: string): string => inline(text.replace(/\.$/, ""));
  return `**Given** ${clause(given)}; **when** ${clause(when)}; **then** ${inline(outcome)}`;
}

function caveats({ audit, findings, requestedFixes, ...input }: Sheet): (string | false)[] {
  const isWorthKnowing = ({ id, cleared }: Finding): boolean =>
    !requestedFixes.includes(id) && (!cleared || ["waived", "dispute-accepted"].includes(cleared.how));
  const deviations = (audit?.opinions ?? []).flatMap((opinion) => opinion.deviations);
  const concerns = (state: Concern["state"], lead: string): string[] =>
    input.concerns.filter((each) => each.state === state).map(({ text }) => `${lead}: ${inline(text, 500)}`);
  return [
    input.verification.hadDocker === true && HAD_DOCKER,
    input.leftOut.length > 0 &&
      `Written by an agent, but not committed as written: ${inWords(
        input.leftOut.map(({ path, why, rule }) => `${code(path)} (${rule ? code(rule) : inline(why)})`),
        10,
      )}`,
    ...rewrittenAsPlanned(input.rewrittenTests),
    ...absentLines(input),
    input.grants.length > 0 &&
      `Written outside the plan's scope, by a grant: ${inWords(input.grants.map(code), 20)}`,
    input.named.length > 0 &&
      `Written outside the plan's scope, since a maintainer named it: ${inWords(input.named.map(code), 20)}`,
    ...input.ungatedMerges.map(
      ({ pull, by, openGate }) =>
        `${name(by)} merged #${pull} before its gate was green (${inline(openGate ?? "")}).`,
    ),
    ...deviations.map((text) => `Departs from the request: ${inline(text, 500)}`),
    ...some(findings.filter(isWorthKnowing).map(standing), 30),
    ...lateItems(input.late ?? []),
    ...(input.unacceptedPlan?.risks ?? []).map((text) => `Risk: ${inline(text, 500)}`),
    ...some(concerns("stands", "The builder was unsure"), 20),
    ...some(concerns("unjudged", "Raised before a fix, and no reviewer said whether it still holds"), 20),
  ];
}

export function absentLines({ dropped, lost }: Pick<Sheet, "dropped" | "lost">): string[] {
  return [
    ...lost.map((slice) => `⚠️ Merged, but then taken off the task's branch: ${inline(slice)}`),
    ...dropped.map((slice) => `Dropped, and so not built: ${inline(slice)}`),
  ];
}

function standing(finding: Finding): string {
  return `${findingLine(finding)}. ${howCleared(finding)}`;
}

/** The "Try it" text where the scribe has written none. */
export function startFrom({ number }: Pull, entryPoints: readonly string[]): string {
  return `Run \`gh pr checkout ${number}\`, and start from: ${entryPoints.join("; ")}`;
}

export function contentChanged(from: string | null, to: string): string {
  return `The change at ${short(to)} is not the one that was shown at ${short(from ?? "")}.`;
}

export function acceptedOwnWork(by: string): string {
  return `It was accepted by ${name(by)}, whose own work it is, and \`gate.secondPerson\` asks for someone else.`;
}

export function baseChangedSameFiles({ baseBranch }: Pull): string {
  return `${code(baseBranch)} has changed the same files since the sheet was made, and has been merged in.`;
}

export function acceptanceVoided(by: string, reason: string): string {
  return `${mention(by)} your acceptance no longer stands. ${reason} Once it is verified and reviewed, there will be a new sheet to accept.`;
}

type CheckText = Pick<CheckView, "title" | "summary">;

export function acceptedCheck({ by, url }: EventData<"offer.accepted">): CheckText {
  return {
    title: `Accepted by ${by}`,
    summary: `${name(by)} ${link("accepted", url)} this change. That holds until it changes.`,
  };
}

export function awaitingCheck(url: string): CheckText {
  return {
    title: "Waiting for /uat accept",
    summary: blocks(`Read ${link("the acceptance sheet", url)}, then comment:`, toCopy("/uat accept")),
  };
}

export function notReadyCheck(voided: string | null): CheckText {
  return {
    title: voided ? "The last sheet no longer stands" : "Not ready for acceptance yet",
    summary: blocks(
      voided && inline(voided),
      "An acceptance sheet is posted once this commit is verified and reviewed.",
    ),
  };
}
