import { LANDING } from "../ledger/names.ts";
import { plainLines } from "../markdown/write/defuse.ts";
import { withoutClosing } from "../markdown/write/subject.ts";
import type { Pull } from "../model/snapshot.ts";
import { blocks, inWords } from "./format.ts";

/** Commit messages. Each subject that is passed in has been styled and defused already. */

/** Matches a line to wrap. commitlint refuses long lines, and a summary has a whole paragraph on each. */
const LONG_LINE = /(?=.{73})(.{1,72}|\S+) +(?=\S)/g;

function body(summary: string): string {
  return plainLines(summary.replace(LONG_LINE, "$1\n"));
}

export function workCommit(task: number, id: string, subject: string, summary: string): string {
  const origin = id === LANDING ? `Part of #${task}.` : `Slice ${id} of #${task}.`;
  // A subject that ends in "fixes" and a body that starts with "#1" would together close an issue.
  return withoutClosing(blocks(subject, body(summary), origin));
}

export function pullFixCommit(
  pull: number,
  by: string,
  subject: string,
  summaries: readonly string[],
): string {
  const origin = `Written by an agent, as ${by} asked on #${pull}.`;
  return withoutClosing(blocks(subject, ...[...new Set(summaries)].map(body), origin));
}

interface TestedCriteria {
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

export function testsSubject({ added, removed }: TestedCriteria): string {
  if (added.length === 0) return "Remove acceptance tests";
  return removed.length > 0 ? "Replace acceptance tests" : "Add acceptance tests";
}

export function testsCommit(task: number, subject: string, { added, removed }: TestedCriteria): string {
  return blocks(
    subject,
    added.length > 0 &&
      body(`Written for ${inWords(added)} from the plan alone, by an agent that saw none of the work.`),
    removed.length > 0 && body(`The earlier test of ${inWords(removed)} no longer counts.`),
    `Part of #${task}.`,
  );
}

export function syncSubject({ baseBranch, headBranch }: Pick<Pull, "baseBranch" | "headBranch">): string {
  return `Merge ${baseBranch} into ${headBranch}`;
}

export function syncCommit(subject: string): string {
  return blocks(subject, "The base has moved, and what lands must be what was verified.");
}

export function mergeCommit(input: {
  task: number;
  pull: number;
  title: string;
  summary: string;
  fixes: readonly string[];
}): {
  title: string;
  message: string;
} {
  const number = ` (#${input.pull})`;
  return {
    title: input.title.endsWith(number) ? input.title : input.title + number,
    message: blocks(
      body(input.summary),
      ...input.fixes.map((fix) => body(`Then: ${fix}`)),
      `Part of #${input.task}.`,
    ),
  };
}
