import type { Guarding } from "../gate/input.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { groupBy } from "../model/group-by.ts";
import type { GuardedTest, Weakening } from "../model/guarded.ts";
import { blocks, bullets, inWords, name, section, some } from "./format.ts";

/** Messages about the tests that proved accepted criteria. Each list of them comes newest task first. */

const MAX_FILES = 10;
const MAX_TASKS = 3;

type File = Weakening["files"][number];

export function movedTo(path: string): string {
  return `moved to ${path}, so see that it still runs`;
}

export function note(guarding: Guarding | null | undefined): string {
  if (!guarding) return "";
  const { weakening, tests } = guarding;
  const lines = (weakening?.files ?? []).map((file) => fileLine(file, tests));
  return blocks(
    section(
      "⚠️ Accepted tests that may be weaker",
      lines.length > 0 &&
        blocks(bullets(some(lines, MAX_FILES)), "Check that this is meant. The note itself holds no merge."),
    ),
    !weakening?.isComplete &&
      "GitHub did not give the whole diff, so a change to an accepted test may go unnoted.",
  );
}

/** What a green gate's title adds, since few open the summary of a check that passed. */
export function inTitle(guarding: Guarding | null | undefined): string {
  const tasks = [...new Set(guarding?.tests.map(({ task }) => `#${task}`))];
  return tasks.length > 0 ? ` · changes a test that proved ${inWords(tasks, MAX_TASKS)}` : "";
}

export function blocker(file: File, tests: readonly GuardedTest[]): { title: string; detail: string } {
  const own = tests.filter(({ path }) => path === file.path);
  const tasks = [...new Set(own.map(({ task, acceptedBy }) => `#${task} (accepted by ${acceptedBy})`))];
  return {
    title: `A test that proved ${inWords(tasks, MAX_TASKS)} may be weaker: ${file.path}`,
    detail: blocks(
      "Restore what the test checked or, if that behaviour is meant to change, waive this.",
      fileLine(file, own),
    ),
  };
}

/** A sheet's lines for the tests that were rewritten with no finding, since an accepted plan said that they would be. */
export function rewrittenAsPlanned(guarding: Guarding | null | undefined): string[] {
  const { weakening, tests = [] } = guarding ?? {};
  const lines = (weakening?.files ?? []).map(
    (file) => `Rewritten, as the plan said: ${fileLine(file, tests)}`,
  );
  return some(lines, MAX_FILES);
}

export function namedInFailure(tests: readonly GuardedTest[]): string {
  const lines = [...groupBy(tests, ({ path }) => [path])].map(
    ([path, own]) => `${code(path)} proved ${proofs(own)}.`,
  );
  return blocks(
    "**Accepted work may have broken.** The failure's output points at these tests, which were not run by themselves:",
    bullets(some(lines, MAX_FILES)),
  );
}

export function sameCommandFails(tests: readonly GuardedTest[]): string {
  return `**Accepted work may have broken.** The command that fails is the one that proved ${proofs(tests)}. The output does not show that their own tests are the cause.`;
}

function fileLine({ path, how }: File, tests: readonly GuardedTest[]): string {
  return `${code(path)}: ${inline(how, 300)}. It proved ${proofs(tests.filter((test) => test.path === path))}.`;
}

function proofs(tests: readonly GuardedTest[]): string {
  const acceptances = groupBy(tests, ({ task, acceptedBy }) => [
    `#${task}, which ${name(acceptedBy)} accepted`,
  ]);
  const each = [...acceptances].map(([acceptance, own]) => {
    const outcomes = new Map(own.map(({ criterion, outcome }) => [criterion, outcome.replace(/\.$/, "")]));
    const criteria = [...outcomes].map(([id, outcome]) => `${inline(id)} ("${inline(outcome, 120)}")`);
    return `${inWords(criteria, 2)} of ${acceptance}`;
  });
  return some(each, MAX_TASKS).join("; ");
}
