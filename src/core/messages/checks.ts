import type { Coverage } from "../gate/coverage.ts";
import type { Case } from "../gate/verdict.ts";
import { inline } from "../markdown/defuse.ts";
import { isAtLeast, SEVERITIES, type Severity } from "../model/severity.ts";
import type { CheckState, Pull } from "../model/snapshot.ts";
import type { Finding } from "../model/state.ts";
import type { CheckView } from "../model/verdict.ts";
import { authorOf, findingLine, howCleared, howToClear, placeOf, titleOf } from "./findings.ts";
import { blocks, bullets, count, folded, inWords, link, name, section, some, table } from "./format.ts";

/** The severity checks and the gate. Nothing here may vary with time, or each look would rewrite them. */

const MAX_ROWS = 100;

const MARKS: Readonly<Record<CheckState, string>> = {
  success: "✅",
  neutral: "➖",
  pending: "⏳",
  action_required: "✋",
  failure: "❌",
};

export function severityCheck(subject: Case, severity: Severity): Pick<CheckView, "title" | "summary"> {
  const findings = subject.findings.filter((finding) => finding.severity === severity);
  const open = findings.filter(({ cleared }) => !cleared);
  const waived = findings.filter(({ cleared }) => cleared?.how === "waived");
  const cleared = findings.filter(
    ({ cleared: c }) => c && !["waived", "duplicate", "lapsed"].includes(c.how),
  );
  const uncounted = subject.uncounted.filter((remark) => remark.severity === severity);
  const holds = isAtLeast(severity, subject.threshold);

  const empty = subject.awaitsReview ? "Waiting for the review" : "None open";
  const title = [
    open.length > 0 ? `${open.length} open: ${ids(open)}` : empty,
    open.length > 0 && !holds && "not holding the merge",
    waived.length > 0 && `${waived.length} waived`,
  ];
  const lead = holds
    ? `An open ${severity} finding holds the merge.`
    : `${severity} findings are listed, but do not hold the merge.`;
  const clearedLine = (finding: Finding): string => `${findingLine(finding)}. ${howCleared(finding)}`;
  const remarks = uncounted.map(({ title: text, url, author, isBot }) => {
    const why = isBot ? "not in `review.bots`" : "no write access";
    return `${link(inline(text, 200), url)} (${name(author)}, ${why})`;
  });
  return {
    title: title.filter(Boolean).join(" · "),
    summary: blocks(
      `${lead} To raise one, start a line of a comment with \`${severity}:\`.`,
      openTable(subject, open),
      section("Waived", bullets(some(waived.map(clearedLine), MAX_ROWS))),
      section("Shown, but not counted", bullets(some(remarks, 20))),
      folded(`${cleared.length} cleared`, bullets(some(cleared.map(clearedLine), 30))),
    ),
  };
}

function openTable({ pull, otherGates }: Case, open: readonly Finding[]): string {
  if (open.length === 0) return "";
  const present = commentIds(pull);
  const rows = open.slice(0, MAX_ROWS).map((finding) => {
    const isCommentGone =
      finding.comment !== null &&
      finding.pull === pull.number &&
      !pull.overflow &&
      !present.has(finding.comment.id);
    const clearing = howToClear(finding, {
      pullAuthor: pull.author.login,
      isOwn: otherGates.length > 0,
      isCommentGone,
    });
    return [`**${finding.id}**`, titleOf(finding), authorOf(finding), placeOf(finding), clearing];
  });
  const rest = open.slice(MAX_ROWS);
  return blocks(
    table(["Id", "Finding", "From", "Where", "It clears when"], rows),
    rest.length > 0 && `${rest.length} more are open, and will be listed as these clear.`,
  );
}

function commentIds({ comments, reviews, threads }: Pull): Set<string> {
  return new Set(
    [...comments, ...reviews, ...threads.flatMap((thread) => thread.comments)].map(({ id }) => id),
  );
}

function ids(findings: readonly Finding[]): string {
  const first = findings.slice(0, 5).map(({ id }) => id);
  return `${first.join(", ")}${findings.length > first.length ? ", …" : ""}`;
}

export function heldBy(findings: readonly Finding[]): string {
  const groups = SEVERITIES.map((severity) => findings.filter((finding) => finding.severity === severity));
  const parts = groups.flatMap((group) =>
    group[0] ? `${group.length} ${group[0].severity} (${ids(group)})` : [],
  );
  return `Held by ${inWords(parts)}`;
}

export function clearToMerge({ current, outdated }: Coverage): string {
  if (current.length > 0) return `No finding holds the merge; reviewed by ${inWords(some(current, 3))}`;
  const what =
    outdated.length > 0 ? "the latest commit is not reviewed" : "this pull request is not reviewed";
  return `No finding holds the merge, but ${what}`;
}

export function gateSummary(subject: Case, gates: readonly CheckView[], holding: readonly Finding[]): string {
  const { hold, coverage } = subject;
  const rows = gates.map((gate) => [`${MARKS[gate.state]} ${gate.name}`, inline(gate.title)]);
  const excuses = coverage.declined.map(({ bot, notice }) =>
    notice === "quota"
      ? `${name(bot)} has not reviewed this commit: it is out of quota.`
      : `${name(bot)} skipped its review.`,
  );
  return blocks(
    table(["Check", "Result"], rows),
    section("What holds the merge", bullets(some(holding.map(findingLine), 20))),
    hold?.ask && section(inline(hold.headline), hold.ask.advice),
    bullets([
      coverage.current.length > 0 && `This commit was reviewed by ${inWords(coverage.current.map(name))}.`,
      coverage.outdated.length > 0 &&
        `Only an earlier commit was reviewed by ${inWords(coverage.outdated.map(name))}.`,
      coverage.current.length === 0 &&
        !subject.awaitsReview &&
        "Nobody has reviewed this commit, so having no findings says little about it.",
      ...excuses,
    ]),
    `This is the check to require. Findings of ${subject.threshold} or worse hold it${countWaived(subject.findings)}.`,
  );
}

function countWaived(findings: readonly Finding[]): string {
  const waived = findings.filter(({ cleared }) => cleared?.how === "waived");
  return waived.length > 0
    ? `; ${count(waived.length, "finding")} here ${waived.length === 1 ? "was" : "were"} waived (${ids(waived)})`
    : "";
}

export function sharedCommit(check: CheckView, pull: number): CheckView {
  const note = `This commit belongs to more than one pull request, so it shows the worst of their verdicts: that of #${pull}.`;
  return { ...check, title: `#${pull}: ${check.title}`, summary: blocks(note, check.summary) };
}

export function noLongerApplies(check: string): CheckView {
  return {
    name: check,
    state: "neutral",
    title: "No longer applies",
    summary: "Slicewise is no longer building this pull request, so only findings can hold its merge.",
  };
}
