import type { Notice } from "../dialects/reading.ts";
import type { GateInput } from "../gate/input.ts";
import { gating, type Thresholds } from "../gate/threshold.ts";
import type { Finding } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { VERIFY_CHECK } from "../model/checks.ts";
import { isAtLeast, SEVERITIES, type Severity } from "../model/severity.ts";
import { type CheckState, commentsOn } from "../model/snapshot.ts";
import type { CheckView } from "../model/verdict.ts";
import { configInForce, proposedConfig } from "./config.ts";
import { authorOf, findingLine, howCleared, howToClear, placeOf, titleOf } from "./findings.ts";
import { blocks, bullets, folded, inWords, link, name, section, some, table } from "./format.ts";
import * as guarded from "./guarded-tests.ts";
import { ignoredBots } from "./ignored.ts";
import { cuttable, fitted } from "./room.ts";

/** The text of the severity checks and the gate. None may vary with time, or each pass would rewrite them. */

const MAX_ROWS = 100;
const MAX_ROWS_IN_GATE = 20;

const MARKS: Readonly<Record<CheckState, string>> = {
  success: "✅",
  neutral: "➖",
  pending: "⏳",
  action_required: "✋",
  failure: "❌",
};

const NOTICES: Readonly<Record<Notice, string>> = {
  quota: "says that it is out of quota",
  skipped: "skipped its review",
  status: "is still reviewing",
};

export function severityCheck(input: GateInput, severity: Severity): Pick<CheckView, "title" | "summary"> {
  const findings = input.findings.filter((finding) => finding.severity === severity);
  const open = findings.filter(({ cleared }) => !cleared);
  const waived = findings.filter(isWaived);
  const cleared = findings.filter(
    ({ cleared: c }) => c && !["waived", "duplicate", "lapsed"].includes(c.how),
  );
  const uncounted = input.uncounted.filter((remark) => remark.severity === severity);
  const { thresholds } = input;
  const holding = gating(open, thresholds);
  const isMixed = holding.length > 0 && holding.length < open.length;

  const empty = input.awaitsReview ? "Waiting for the review" : "None open";
  const title = [
    open.length > 0 ? `${open.length} open: ${ids(open)}` : empty,
    open.length > 0 && holding.length === 0 && "not holding the merge",
    isMixed && `the merge is held by ${ids(holding)}`,
    waived.length > 0 && `${waived.length} waived`,
  ];
  const lead = isAtLeast(severity, thresholds.usual)
    ? `Any open ${severity} finding holds the merge${exceptions(thresholds)}.`
    : `${severity} findings are listed, but do not hold the merge${exceptions(thresholds)}.`;
  const remarks = uncounted.map(({ title: text, url, author, isBot }) => {
    const why = isBot ? "not in `review.bots`" : "no write access";
    return `${link(inline(text, 200), url)} (${name(author)}, ${why})`;
  });
  return {
    title: title.filter(Boolean).join(" · "),
    summary: fitted([
      `${lead} To raise one, start a line of a comment with \`${severity}:\`.`,
      cuttable("the open findings", section("Open", openTable(input, open, MAX_ROWS))),
      cuttable("the waivers", section("Waived", bullets(some(waived.map(clearedLine), MAX_ROWS)))),
      cuttable("what is not counted", section("Shown, but not counted", bullets(some(remarks, 20)))),
      cuttable(
        "what is cleared",
        folded(`${cleared.length} cleared`, bullets(some(cleared.map(clearedLine), 30))),
      ),
    ]),
  };
}

function exceptions({ bots, paths }: Thresholds): string {
  const entries = [...Object.entries(bots), ...Object.entries(paths)];
  const listed = some(
    entries.map(([key, threshold]) => `${code(key)} (${threshold})`),
    10,
  );
  return entries.length > 0 ? `, except that these have their own thresholds: ${listed.join(", ")}` : "";
}

function isWaived({ cleared }: Finding): boolean {
  return cleared?.how === "waived";
}

function clearedLine(finding: Finding): string {
  return `${findingLine(finding)}. ${howCleared(finding)}`;
}

/** How to clear each of these open findings. */
export function waysToClear(input: GateInput, open: readonly Finding[]): string[] {
  const { pull, otherGates, needsSecondPerson, blockersNeedWriter } = input;
  const threads = new Map(pull.threads.map((thread) => [thread.id, thread]));
  const present = new Set(commentsOn(pull).map(({ id }) => id));
  const isOwn = otherGates.some((gate) => gate.name === VERIFY_CHECK);

  return open.map((finding) => {
    const isInView = finding.pull === pull.number && !pull.overflow && pull.withheld.length === 0;
    const thread = threads.get(finding.threadId ?? "");
    const clearing = howToClear(finding, {
      pullAuthor: pull.author.login,
      needsSecondPerson,
      blockersNeedWriter,
      isOwn,
      isCommentGone: isInView && finding.comment !== null && !present.has(finding.comment.id),
      hasThread: isInView ? thread !== undefined : finding.threadId !== null,
      isResolved: thread?.isResolved ?? false,
    });
    const why = thread?.isResolved ? whyStillOpen(finding, thread.resolvedBy, blockersNeedWriter) : "";
    return clearing + why;
  });
}

function openTable(input: GateInput, open: readonly Finding[], most: number): string {
  if (open.length === 0) return "";
  const { otherGates, needsSecondPerson } = input;
  const isOwn = otherGates.some((gate) => gate.name === VERIFY_CHECK);
  const listed = open.slice(0, most);
  const ways = waysToClear(input, listed);
  const rows = listed.map((finding, index) => [
    `**${finding.id}**`,
    titleOf(finding),
    authorOf(finding),
    placeOf(finding),
    ways[index] ?? "",
  ]);
  return blocks(
    table(["Id", "Finding", "From", "Where", "How to clear it"], rows),
    !isOwn &&
      open.some(({ source }) => source === "bot") &&
      "Where Slicewise's workflow is installed, a writer can comment `/sw fix` to have an agent make the fixes.",
    needsSecondPerson &&
      "Under `gate.secondPerson`, a second person is a writer who did not open this pull request, push to it or label its task.",
    open.length > most && `… and ${open.length - most}, listed here as these clear.`,
  );
}

/** Why a resolved thread has not cleared its finding, where that is not plain to see. */
function whyStillOpen(finding: Finding, resolver: string | null, blockersNeedWriter = false): string {
  if (resolver === null) return ". GitHub does not say who resolved it";
  if (finding.source !== "bot" || resolver !== finding.author || finding.repeated) return "";
  return finding.severity === "BLOCKER" && blockersNeedWriter
    ? ". A bot cannot clear its own BLOCKER here"
    : ". A bot's own resolution counts only once the file has changed";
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

export function clearToMerge({ coverage: { current, outdated }, findings, guarding }: GateInput): string {
  const waived = findings.filter(isWaived).length;
  const lead = `No finding holds the merge${waived > 0 ? ` (${waived} waived)` : ""}`;
  const tail = guarded.inTitle(guarding);
  if (current.length > 0) return `${lead}; reviewed by ${names(current)}${tail}`;
  return `${lead}, but ${outdated.length > 0 ? "the latest changes are" : "this pull request is"} not reviewed${tail}`;
}

function names(logins: readonly string[]): string {
  return inWords(logins.length > 4 ? [...logins.slice(0, 3), `${logins.length - 3} others`] : logins);
}

export function gateSummary(
  input: GateInput,
  gates: readonly CheckView[],
  holding: readonly Finding[],
  configProblems: readonly string[],
): string {
  const { hold, findings, thresholds } = input;
  const { usual } = thresholds;
  const rows = gates.map((gate) => [`${MARKS[gate.state]} ${gate.name}`, inline(gate.title)]);
  const worstFirst = SEVERITIES.flatMap((level) => holding.filter(({ severity }) => severity === level));
  return blocks(
    hold?.ask && section(inline(hold.headline), hold.ask.advice),
    section("What holds the merge", openTable(input, worstFirst, MAX_ROWS_IN_GATE)),
    guarded.note(input.guarding),
    input.proposedConfig && proposedConfig(input.proposedConfig),
    `This is the check to require. Any open finding of ${usual}${usual === "BLOCKER" ? "" : " or worse"} holds it${exceptions(thresholds)}.`,
    table(["Check", "Result"], rows),
    section("Waived", bullets(some(findings.filter(isWaived).map(clearedLine), MAX_ROWS_IN_GATE))),
    ignoredBots(input),
    section("Who has reviewed it", reviewers(input)),
    configProblems.length > 0 && configInForce(configProblems),
  );
}

function reviewers({ coverage: { current, outdated, declined }, awaitsReview }: GateInput): string {
  return bullets([
    current.length > 0 && `${names(current.map(name))} reviewed the change as it stands.`,
    current.length === 0 &&
      !awaitsReview &&
      "Nobody has reviewed the change as it stands, so a lack of findings says little.",
    outdated.length > 0 &&
      `${names(outdated.map(name))} reviewed an earlier version. The commits or the base branch have changed since.`,
    ...declined.map(({ bot, notice }) => `${name(bot)} ${NOTICES[notice]}.`),
  ]);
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
    summary: "No pull request on this commit needs this check any more.",
  };
}
