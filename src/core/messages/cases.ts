import type { CommandRun } from "../../ticket/result.ts";
import { code, codeInTable, inline } from "../markdown/write/defuse.ts";
import type { Plan, ValidationCase } from "../model/plan.ts";
import { blocks, bullets, bulletsOf, count, folded, inWords, table } from "./format.ts";
import { ending } from "./verification.ts";

/** Validation cases, in a plan and on a sheet. */

export interface CaseResult extends ValidationCase {
  /** The run of its own command, or else of its criterion's. */
  readonly run: CommandRun | undefined;
  /** Whether that command runs this case alone. Otherwise its pass does not show that any test checks the case. */
  readonly isOwnRun: boolean;
  /** Whether its own command passed on the base too, as one does that selects no test. */
  readonly alreadyHeld: boolean;
  readonly lacksFixture: boolean;
}

export interface Validation {
  readonly results: readonly CaseResult[];
  /** Cases that the plan gave as plain text. */
  readonly untracked: readonly string[];
  /** The requests that quote data which no changed test or fixture holds. */
  readonly unkeptData: readonly string[];
  /** Whether the change writes a fixture, and still holds none of the data that the issue quotes. */
  readonly lacksIssuesData: boolean;
}

export function plannedCases({ cases, validation }: Pick<Plan, "cases" | "validation">): string {
  const tracked = (cases ?? []).map(
    ({ id, text, criterion, fixture }) =>
      `**${id}** (${inline(criterion)}) ${inline(text, 500)}${fixture ? ` Fixture: ${code(fixture)}` : ""}`,
  );
  return blocks(bullets(tracked), bulletsOf(validation)) || "None were given.";
}

export function fixtureIsMissing({ id, fixture }: ValidationCase): string {
  return `The change lacks "${fixture}", the fixture of ${id}. Commit the real data there unchanged, and have a test read it.`;
}

export function caseDoubts(validation: Validation | undefined): string[] {
  const { results = [], unkeptData = [], lacksIssuesData = false } = validation ?? {};
  const idsOf = (matches: (result: CaseResult) => boolean): string =>
    inWords(
      results.filter(matches).map(({ id }) => id),
      10,
    );
  const unproven = idsOf((result) => !hasPassed(result));
  const lacking = idsOf(({ lacksFixture }) => lacksFixture);
  const neverFailed = idsOf(({ fixture, alreadyHeld }) => fixture !== null && alreadyHeld);
  const quoting = inWords([...(lacksIssuesData ? ["the issue"] : []), ...unkeptData], 10);
  return [
    unproven && `⚠️ Validation cases not shown to pass: ${unproven}`,
    lacking && `⚠️ The real data of ${lacking} is not committed as a fixture.`,
    neverFailed &&
      `⚠️ The real data of ${neverFailed} passes without the change too, so no test shows it failing.`,
    quoting && `No changed test or fixture holds the data quoted in ${quoting}.`,
  ].filter(Boolean);
}

/** It is folded, since any doubt about a case stands at the top of the sheet. */
export function caseResults(validation: Validation | undefined): string {
  if (!validation) return "";
  const { results, untracked } = validation;
  if (results.length + untracked.length === 0) return "The plan gave no validation cases for this change.";
  return blocks(
    folded(tally(results), table(["", "Case", "Criterion", "Result"], results.map(row))),
    folded(
      `${count(untracked.length, "validation case")} with no criterion and no result`,
      bulletsOf(untracked),
    ),
  );
}

function hasPassed({ run }: CaseResult): boolean {
  return run?.exitCode === 0;
}

function tally(results: readonly CaseResult[]): string {
  const passed = results.filter(hasPassed);
  const own = passed.filter(({ isOwnRun }) => isOwnRun);
  const old = own.filter(({ alreadyHeld }) => alreadyHeld);
  const parts = Object.entries({
    passed: own.length - old.length,
    "passed before the change too": old.length,
    "not run alone": passed.length - own.length,
    "not shown to pass": results.length - passed.length,
  }).flatMap(([what, amount]) => (amount > 0 ? [`${amount} ${what}`] : []));
  return `${count(results.length, "validation case")}: ${parts.join(", ")}`;
}

function row(result: CaseResult): string[] {
  const { id, text, criterion, fixture, lacksFixture } = result;
  const data = fixture ? ` Fixture: ${codeInTable(fixture)}${lacksFixture ? " (missing)" : ""}` : "";
  return [id, inline(text, 500) + data, inline(criterion), outcome(result)];
}

function outcome(result: CaseResult): string {
  const { criterion, command, run, isOwnRun, alreadyHeld } = result;
  const how = command === null ? `the command of ${inline(criterion)}` : codeInTable(command);
  if (!run || !hasPassed(result)) return `⚠️ ${run ? ending(run) : "not run"}: ${how}`;
  if (!isOwnRun) return `No result of its own; ${how} ${ending(run)}`;
  return alreadyHeld ? `${ending(run)}, as it did before the change: ${how}` : `✅ ${ending(run)}: ${how}`;
}
