import { TESTER } from "../ledger/names.ts";
import { quotePath } from "../model/paths.ts";
import type { Slice } from "../model/plan.ts";
import { count, firstLine, inWords } from "./format.ts";

/** What is said to the tester, and of its runs. A reason is plain text, which a sheet may quote. */

export function writing(criteria: readonly string[]): string {
  return `Writing acceptance tests for ${inWords(criteria, 5)}`;
}

export const TRYING_ON_BASE = "Checking that the acceptance tests fail on the base";

/** A `builder` call has a slice. This one may write nothing, so that no agent takes it for one of the plan's. */
export function testersSlice(criteria: readonly string[]): Slice {
  return {
    id: TESTER,
    title: "Write the acceptance tests",
    behaviour: "Write a test for each criterion, in new files, and build nothing.",
    entryPoint: "Those of the plan's slices",
    scope: [],
    mustNotChange: ["Any file that exists"],
    criteria: [...criteria],
    testFiles: [],
    provingCommand: null,
    exemption: "tests-only",
    checklist: [],
    blockedBy: [],
    integration: [],
    issue: null,
    tier: null,
  };
}

export function notNew(path: string): string {
  return `${quotePath(path)} exists already. Leave it as it was, and write only new files.`;
}

export function notATest(path: string): string {
  return `${quotePath(path)} is not a test or a fixture. Write only files that have a test's name or lie in a test folder, and no manifest, build script, generated file or test runner's settings.`;
}

export function pathIsTaken(path: string): string {
  return `${quotePath(path)} is taken by other work, or protected. The test needs another name.`;
}

export function notListedOnce(path: string): string {
  return `${quotePath(path)} must be among the files of exactly one test. List it once, or remove it.`;
}

export function notWritten(path: string): string {
  return `${quotePath(path)} is listed, but is not in the change. Write it at a path that git does not ignore, or take it off the list.`;
}

export function notAskedFor(criterion: string, asked: readonly string[]): string {
  return `${quotePath(criterion)} is listed twice, or was not asked for. Give at most one test for each of: ${asked.join(", ")}.`;
}

export function commandIsShared(criterion: string): string {
  return `The command for ${criterion} is also the plan's, the config's or another test's, or names a builder's test. Give one that runs this test alone.`;
}

export const UNKNOWN_TO_AGENT =
  "The agent's report had no list of tests, so it may not know this call. Set roles.tester to one that does.";

export const PASSED_ON_BASE = "It passed without the change, and so proved nothing.";

export const UNFINISHED_ON_BASE = "It did not finish without the change, and so was not seen to fail.";

export function commandIsBroken(output: string): string {
  const last = output.trim().split("\n").at(-1) ?? "";
  return `Its command did not parse, or exited with 126 or 127, as when a program is missing. ${last.slice(0, 300)}`.trim();
}

export const TURNED_OFF = "The key proof.acceptanceTests was turned off first.";

export const SLICE_DROPPED = "A slice that it needs was dropped.";

export function notRunOnBase(note: string): string {
  return `It was not seen to fail without the change: ${note}.`;
}

export function gaveUp(attempts: number, reason: string): string {
  return `The tester gave up after ${count(attempts, "attempt")}: ${firstLine(reason)}`;
}

/** Quotes the sentences that name the criterion. A summary of no tests that names none is about each alike. */
export function leftUntested(criterion: string, summary: string, hasOtherTests: boolean): string {
  const idsIn = (text: string): string[] => text.match(/\bC\d+\b/g) ?? [];
  const sentences = summary.split(/(?<=[.!?])\s+(?=[^\s\p{Ll}])|\n/u);
  const reason =
    hasOtherTests || idsIn(summary).length > 0
      ? sentences.filter((sentence) => idsIn(sentence).includes(criterion)).join(" ")
      : summary;
  return reason
    ? `The tester wrote none: ${reason}`
    : "The tester wrote none, and its summary does not name it.";
}
