import type { AcceptanceTest } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { groupBy } from "../model/group-by.ts";
import { inWords, name, some } from "./format.ts";

/** What a sheet says of the acceptance tests. */

type Withdrawal = Pick<NonNullable<AcceptanceTest["withdrawn"]>, "how" | "reason" | "by">;

export type TestResult =
  | {
      readonly kind: "passed";
      /** With `seen`, an agent wrote code after a version of the test was pushed, and before this one ran. */
      readonly firstTry: "passed" | "failed" | "seen";
      readonly isUpheld: boolean;
      /** What became of the criterion's first test, if this is its second. */
      readonly replaces: Withdrawal | null;
    }
  | { readonly kind: "dropped"; readonly withdrawn: Withdrawal }
  | { readonly kind: "none"; readonly reason: string }
  | { readonly kind: "exempt" }
  | { readonly kind: "elsewhere"; readonly lane: string };

export interface TestResults {
  readonly criteria: readonly (TestResult & { readonly id: string })[];
  /** The changed files that can decide how the tests run. */
  readonly settings: readonly string[];
}

const FIRST_TRIES = {
  passed: "the acceptance test passed first time.",
  failed:
    "the acceptance test did not pass first time. It passes now, but fixers can read it, so look for code that fits only its cases.",
  seen: "the acceptance test passes, but an agent could have read it, or an earlier version, before it ran on this code.",
};

/** `heldWithoutTest` names the criteria that lack a test and already held, so that one line says both. */
export function testDoubts(
  results: TestResults | null | undefined,
  heldWithoutTest: readonly string[] = [],
): string[] {
  if (!results) return [];
  // A test that failed at first may mean cheating, so it comes before one that is only missing.
  const hasFailed = (result: TestResult): number =>
    Number(result.kind === "passed" && result.firstTry === "failed");
  const criteria = results.criteria.toSorted((a, b) => hasFailed(b) - hasFailed(a));
  const textFor = (result: TestResults["criteria"][number]): string | null =>
    heldWithoutTest.includes(result.id)
      ? `already held before the change, so nothing new is proven; ${doubtAbout(result)}`
      : doubtAbout(result);
  const lines = alike({ ...results, criteria }, textFor).map(([ids, doubt]) => `⚠️ **${ids}:** ${doubt}`);
  const { settings } = results;
  if (settings.length > 0)
    lines.unshift(
      `⚠️ The change may alter how the acceptance tests run, so their passing is worth less. Read ${inWords(settings.map(code), 10)}.`,
    );
  return some(lines, 15);
}

/** One line for all that deserves no doubt. */
export function testSummary(results: TestResults | null | undefined): string {
  if (!results) return "";
  const parts = alike(results, remarkOn).map(([ids, remark]) => `${remark} ${ids}`);
  return parts.length > 0 ? `**Acceptance tests by another agent:** ${parts.join("; ")}.` : "";
}

/** Each text, with the criteria of which it is true. */
function alike(
  { criteria }: TestResults,
  textFor: (result: TestResults["criteria"][number]) => string | null,
): [ids: string, text: string][] {
  return [...groupBy(criteria, (result) => [textFor(result)])].flatMap(([text, group]): [string, string][] =>
    text === null ? [] : [[inWords(group.map(({ id }) => id)), text]],
  );
}

function remarkOn(result: TestResult): string | null {
  if (doubtAbout(result) !== null) return null;
  if (result.kind === "elsewhere") return `still to come with ${result.lane} for`;
  return result.kind === "exempt" ? "none needed for" : "passed first time for";
}

function doubtAbout(result: TestResult): string | null {
  switch (result.kind) {
    case "none":
      return `no acceptance test. ${inline(result.reason, 500)}`;
    case "dropped":
      return `the acceptance test was dropped. ${why(result.withdrawn)}`;
    case "passed": {
      const { firstTry, isUpheld, replaces } = result;
      const history = [
        replaces?.how === "wrong" && `It is the tester's second. ${why(replaces)}`,
        isUpheld && "The fixer disputed it, and a reviewer upheld it.",
      ].filter(Boolean);
      return firstTry === "passed" && history.length === 0
        ? null
        : [FIRST_TRIES[firstTry], ...history].join(" ");
    }
    default:
      return null;
  }
}

function why({ how, reason, by = "" }: Withdrawal): string {
  if (how === "waived") return `${name(by)} waived it: ${inline(reason, 500)}`;
  return how === "wrong"
    ? `A reviewer agreed with the fixer's dispute: ${inline(reason, 500)}`
    : inline(reason, 500);
}
