/** What a sheet says before anything else: its warnings in order of gravity, and then its notes. */

import type { CommandRun } from "../../ticket/result.ts";
import type { DependencyChanges } from "../change/dependencies/changes.ts";
import type { Guarding } from "../gate/input.ts";
import type { EventData } from "../ledger/events.ts";
import type { Finding, Round, Verification, Work } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { groupBy } from "../model/group-by.ts";
import type { Criterion, Plan } from "../model/plan.ts";
import type { Untested } from "../model/untested.ts";
import { caseDoubts, type Validation } from "./cases.ts";
import { dependencyLines } from "./dependencies.ts";
import { gapLines, overreachLines, type ProofGaps } from "./empty-proof.ts";
import { findingLine, howCleared } from "./findings.ts";
import { inWords, name, type Part, some } from "./format.ts";
import { rewrittenAsPlanned } from "./guarded-tests.ts";
import { type LateFinding, lateItems } from "./remarks.ts";
import { serviceGaps } from "./services.ts";
import { testDoubts, type TestResults } from "./test-results.ts";
import { untestedItems } from "./untested.ts";
import { HAD_DOCKER } from "./verification.ts";

/** Of each way to cheat, this many lines go first, so that no one of them pushes another off the screen. */
const FIRST_OF_A_KIND = 2;

/** An `unjudged` concern came before a fix, and no reviewer has said whether that fix mended it. */
export type Concern =
  | { readonly text: string; readonly state: "stands" | "unjudged" }
  | { readonly text: string; readonly state: "mended"; readonly reason: string };

export interface Grounds {
  readonly criteria: readonly Criterion[];
  readonly verification: Verification;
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
  readonly ungatedMerges: readonly EventData<"pull.merged">[];
  readonly dropped: readonly string[];
  /** The slices that merged, and then left the task's branch. */
  readonly lost: readonly string[];
  /** Paths that were added to a slice's scope after the plan was accepted. */
  readonly grants: readonly string[];
  /** Changed files that are outside the plan's scope, and that a writer named. */
  readonly named: readonly string[];
}

export interface CriterionResult {
  readonly criterion: Criterion;
  readonly run: CommandRun | undefined;
  /** What keeps its run from proving it, if anything. */
  readonly flaw: string | null;
}

export function doubtsOn(input: Grounds, results: readonly CriterionResult[]): string[] {
  const { verification, gaps } = input;
  const held = gaps?.alreadyHeld ?? [];
  const heldWithoutTest = (input.tests?.criteria ?? [])
    .filter(({ id, kind }) => held.includes(id) && (kind === "none" || kind === "dropped"))
    .map(({ id }) => id);
  const cheats = [
    testDoubts(input.tests, heldWithoutTest),
    overreachLines(gaps),
    untestedItems(besideOverreaches(input)),
    dependencyLines(input.dependencies, true),
  ].map(split);
  const others = [
    [verification.hadDocker === true && HAD_DOCKER],
    absentLines(input),
    input.ungatedMerges.map(
      ({ pull, by, openGate }) =>
        `⚠️ ${name(by)} merged #${pull} before its gate was green (${inline(openGate ?? "")}).`,
    ),
    (input.audit?.opinions ?? [])
      .flatMap(({ deviations }) => deviations)
      .map((text) => `⚠️ Departs from the request: ${inline(text, 500)}`),
    requestLines(input),
    findingLines(input),
    gapLines(gaps && { ...gaps, alreadyHeld: held.filter((id) => !heldWithoutTest.includes(id)) }),
    serviceGaps([...verification.commands, ...(gaps?.failures ?? [])]),
    caseDoubts(input.validation),
    notes(input),
  ].map(split);
  return [
    ...unprovenLines(results),
    ...cheats.flatMap(({ warnings }) => warnings.slice(0, FIRST_OF_A_KIND)),
    ...cheats.flatMap(({ warnings }) => warnings.slice(FIRST_OF_A_KIND)),
    ...others.flatMap(({ warnings }) => warnings),
    ...[...cheats, ...others].flatMap(({ rest }) => rest),
  ];
}

/** Each kind lists its warnings first. A line that counts the rest of a list stays with that list. */
function split(kind: readonly Part[]): { warnings: string[]; rest: string[] } {
  const lines = kind.flatMap((line) => line || []);
  const firstNote = lines.findIndex((line) => !/^(?:⚠️|…)/.test(line));
  const end = firstNote === -1 ? lines.length : firstNote;
  return { warnings: lines.slice(0, end), rest: lines.slice(end) };
}

function unprovenLines(results: readonly CriterionResult[]): string[] {
  const parts = [...groupBy(results, ({ flaw }) => (flaw === null ? [] : [flaw]))].map(
    ([flaw, alike]) => `${inWords(alike.map(({ criterion }) => criterion.id))} (${flaw})`,
  );
  return parts.length > 0 ? [`⚠️ Not proven: ${parts.join("; ")}`] : [];
}

/** A file that outgrew an exemption is to be read whole, so its unchecked lines are not listed again. */
function besideOverreaches({ untested, gaps }: Grounds): Grounds["untested"] {
  const paths = gaps?.overreaches.flatMap((overreach) => overreach.paths) ?? [];
  const lines = untested?.lines.filter(({ reason, path }) => reason === "unneeded" || !paths.includes(path));
  return untested && lines && { ...untested, lines };
}

export function absentLines({ dropped, lost }: Pick<Grounds, "dropped" | "lost">): string[] {
  return [
    ...lost.map((slice) => `⚠️ Merged, but then taken off the task's branch: ${inline(slice)}`),
    ...dropped.map((slice) => `Dropped, and so not built: ${inline(slice)}`),
  ];
}

function requestLines({ findings, requestedFixes, provenFixes }: Grounds): Part[] {
  const idsOf = (how: string): string[] =>
    findings
      .filter(({ id, cleared }) => requestedFixes.includes(id) && cleared?.how === how)
      .map(({ id }) => id);
  const unmade = idsOf("dispute-accepted");
  const untested = idsOf("fixed").filter((id) => !provenFixes.includes(id));
  return [
    unmade.length > 0 &&
      `⚠️ Asked for with \`/uat fix\`, but disputed and not changed: ${inWords(unmade, 10)}`,
    untested.length > 0 && `No test fails without the change for ${inWords(untested, 10)}.`,
  ];
}

/** The findings that nobody fixed. A BLOCKER is a warning, unless its reviewers took it back. */
function findingLines({ findings, requestedFixes }: Grounds): string[] {
  const unfixed = findings.filter(
    ({ id, cleared }) =>
      !requestedFixes.includes(id) && (!cleared || ["waived", "dispute-accepted"].includes(cleared.how)),
  );
  const isGrave = ({ severity, cleared }: Finding): boolean =>
    severity === "BLOCKER" && cleared?.how !== "dispute-accepted";
  return some(
    [
      ...unfixed.filter(isGrave).map((finding) => `⚠️ ${standing(finding)}`),
      ...unfixed.filter((finding) => !isGrave(finding)).map(standing),
    ],
    30,
  );
}

export function standing(finding: Finding): string {
  return `${findingLine(finding)}. ${howCleared(finding)}`;
}

function notes(input: Grounds): Part[] {
  const concerns = (state: Concern["state"]): string[] =>
    input.concerns.filter((each) => each.state === state).map(({ text }) => text);
  return [
    input.leftOut.length > 0 &&
      `Written by an agent, but not committed as written: ${inWords(
        input.leftOut.map(({ path, why, rule }) => `${code(path)} (${rule ? code(rule) : inline(why)})`),
        10,
      )}`,
    ...rewrittenAsPlanned(input.rewrittenTests),
    input.grants.length > 0 &&
      `Written outside the plan's scope, by a grant: ${inWords(input.grants.map(code), 20)}`,
    input.named.length > 0 &&
      `Written outside the plan's scope, since a maintainer named it: ${inWords(input.named.map(code), 20)}`,
    ...lateItems(input.late ?? []),
    underOneLead("Risk", input.unacceptedPlan?.risks ?? []),
    underOneLead("The builder was unsure", concerns("stands")),
    underOneLead("Raised before a fix, and no reviewer said whether it still holds", concerns("unjudged")),
  ];
}

function underOneLead(lead: string, texts: readonly string[]): Part {
  const lines = some(
    texts.map((text) => inline(text, 500)),
    20,
  );
  if (lines.length === 0) return false;
  return lines.length === 1 ? `${lead}: ${lines[0]}` : [`${lead}:`, ...lines].join("\n  - ");
}
