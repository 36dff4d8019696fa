import type { CommandRun } from "../../ticket/result.ts";
import type { Finding, Verification } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import type { Exemption } from "../model/plan.ts";
import { findingLine } from "./findings.ts";
import { bullets, count, folded, inWords, some } from "./format.ts";

/** Where a sheet's proof shows less than it seems to. */

export interface BlockerFix {
  readonly finding: Finding;
  readonly cause: string | null;
  /** Whether a test failed without the fix, and passed with it. */
  readonly isProven: boolean;
  /** The other findings that the same commit fixed. The test that failed may be one of theirs. */
  readonly fixedWith: readonly string[];
}

export interface ProofGaps {
  readonly overreaches: readonly NonNullable<Verification["overreach"]>[];
  /** The ids of the criteria whose commands passed before their slices were built. */
  readonly alreadyHeld: readonly string[];
  readonly blockerFixes: readonly BlockerFix[];
  /** The runs in which the slices' and the fixes' tests failed without them. */
  readonly failures?: readonly CommandRun[];
}

const CLAIMS: Readonly<Record<Exemption, string>> = {
  docs: "docs, but changes more than documents and comments",
  config: "config, but changes source or a test",
  generated: "generated, but changes source or a test that the config does not list as `generated`",
  refactor: "a refactoring, but rewrites tests or only adds code",
  "tests-only": "tests only, but changes more than tests",
};

export function overreachLines(gaps: ProofGaps | undefined): string[] {
  return (gaps?.overreaches ?? []).map(
    ({ slice, exemption, paths }) =>
      `⚠️ **Slice ${slice} was exempt from proof as ${CLAIMS[exemption]}.** Read ${inWords(paths.map(code), 10)}.`,
  );
}

export function gapLines(gaps: ProofGaps | undefined): string[] {
  const { alreadyHeld = [], blockerFixes = [] } = gaps ?? {};
  const held = `${inWords(alreadyHeld, 10)} already held before the change, and so ${alreadyHeld.length === 1 ? "proves" : "prove"} nothing new.`;
  const flawed = blockerFixes.filter((fix) => !isWhole(fix));
  return [
    ...(alreadyHeld.length > 0 ? [`⚠️ ${held}`] : []),
    ...some(flawed.toSorted((a, b) => Number(a.isProven) - Number(b.isProven)).map(fixLine), 10),
  ];
}

export function wholeFixes(gaps: ProofGaps | undefined): string {
  const whole = gaps?.blockerFixes.filter(isWhole) ?? [];
  return folded(
    `${count(whole.length, "BLOCKER")} fixed with a cause, in a commit that has a test`,
    bullets(some(whole.map(fixLine), 20)),
  );
}

function isWhole({ cause, isProven }: BlockerFix): boolean {
  return cause !== null && isProven;
}

function fixLine({ finding, cause, isProven, fixedWith }: BlockerFix): string {
  const proof =
    fixedWith.length === 0
      ? "A test fails without the fix."
      : `A test fails without its commit, but may be for ${inWords(fixedWith, 10)}, which that fixed too.`;
  const test = isProven ? proof : "**No test was seen to fail without the fix.**";
  const why = cause === null ? "No cause is recorded." : `Cause: ${inline(cause, 500)}`;
  return `${isProven ? "" : "⚠️ "}Fixed: ${findingLine(finding)}. ${test} ${why}`;
}
