import type { CommandRun } from "../../ticket/result.ts";
import { code, codeInTable, inline } from "../markdown/write/defuse.ts";
import type { Plan, ValidationCase } from "../model/plan.ts";
import { blocks, bullets, bulletsOf, count, folded, inWords, table } from "./format.ts";
import { ending } from "./verification.ts";

/** Validation cases, in a plan and on a sheet. */

export interface CaseResult extends ValidationCase {
  /** The run of its own command, or else of its criterion's. */
  readonly run: CommandRun | undefined;
  readonly lacksFixture: boolean;
}

export interface Validation {
  readonly results: readonly CaseResult[];
  /** Cases that the plan gave as plain text. */
  readonly untracked: readonly string[];
  /** The requests that quote data which no changed test or fixture holds. */
  readonly unkeptData: readonly string[];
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
  const { results = [], unkeptData = [] } = validation ?? {};
  const unproven = results.filter(({ run }) => run?.exitCode !== 0).map(({ id }) => id);
  const lacking = results.filter(({ lacksFixture }) => lacksFixture).map(({ id }) => id);
  return [
    unproven.length > 0 && `⚠️ Validation cases not shown to pass: ${inWords(unproven, 10)}`,
    lacking.length > 0 && `⚠️ The real data of ${inWords(lacking, 10)} is not committed as a fixture.`,
    unkeptData.length > 0 &&
      `No changed test or fixture holds the data quoted in ${inWords(unkeptData, 10)}.`,
  ].filter((line) => line !== false);
}

/** It is folded, since any doubt about a case stands at the top of the sheet. */
export function caseResults(validation: Validation | undefined): string {
  if (!validation) return "";
  const { results, untracked } = validation;
  if (results.length + untracked.length === 0) return "The plan gave no validation cases for this change.";
  const passed = results.filter(({ run }) => run?.exitCode === 0).length;
  return blocks(
    folded(
      `${passed} of ${count(results.length, "validation case")} passed`,
      table(["", "Case", "Criterion", "Result"], results.map(row)),
    ),
    folded(
      `${count(untracked.length, "validation case")} with no criterion and no result`,
      bulletsOf(untracked),
    ),
  );
}

function row({ id, text, criterion, command, fixture, run, lacksFixture }: CaseResult): string[] {
  const data = fixture ? ` Fixture: ${codeInTable(fixture)}${lacksFixture ? " (missing)" : ""}` : "";
  const how = command === null ? `the command of ${inline(criterion)}` : codeInTable(command);
  const result = `${run?.exitCode === 0 ? "✅" : "⚠️"} ${run ? ending(run) : "not run"}: ${how}`;
  return [id, inline(text, 500) + data, inline(criterion), result];
}
