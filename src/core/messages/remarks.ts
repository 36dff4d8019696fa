import type { Round, Work } from "../ledger/state.ts";
import { inline, prose } from "../markdown/write/defuse.ts";
import { placeOf } from "./findings.ts";
import { blocks, bullets, bulletsOf, count, folded, section, short, some } from "./format.ts";

/** What agents say that holds no merge: late findings, reviewers' notes and workers' capsules. */

export type LateFinding = NonNullable<Round["late"]>[number];

export function lateFindings(late: readonly LateFinding[]): string {
  if (late.length === 0) return "";
  return section(
    "Found late",
    blocks(
      "These are in code that an earlier round passed, so they hold nothing and no fixer gets them. To have one fixed, raise it in a comment of your own.",
      ...late.flatMap((finding) => [heading(finding), prose(finding.detail, 3000)]),
    ),
  );
}

export function lateItems(late: readonly LateFinding[]): string[] {
  return some(
    late.map((finding) => `Found late in review, and not sent to a fixer: ${heading(finding)}`),
    10,
  );
}

function heading(finding: LateFinding): string {
  const place = placeOf(finding);
  return `**${finding.severity}** ${inline(finding.title)}${place && ` (${place})`}`;
}

export function reviewersNotes(notes: readonly string[]): string {
  return section("Notes, which hold nothing", bulletsOf(notes));
}

export function capsules(works: readonly Pick<Work, "commit" | "report">[]): string {
  return folded(
    `${count(works.length, "capsule")}: what was left for the next agent, unchecked`,
    bullets(works.map(({ commit, report }) => `${short(commit)}: ${inline(report.capsule, 4000)}`)),
  );
}
