import { ENDINGS } from "../../core/findings/endings.ts";
import { count, inWords, percentage } from "../../core/messages/format.ts";
import { lineThatLists, lineThatRates } from "../../core/messages/ignored.ts";
import { SEVERITIES, type Severity } from "../../core/model/severity.ts";
import type { FindingReport, Held, PullReport } from "../../core/report/report.ts";
import type { Reviewer } from "../../core/report/reviewers.ts";
import { paint } from "../support/terminal.ts";
import type { Gathered } from "./gather.ts";
import { cut, section, table, WIDTH, wrap } from "./layout.ts";

const MOST_NUMBERS = 30;
const MOST_HELD_SHOWN = 8;
const MOST_PEOPLE = 10;
const MOST_NAMED = 5;

export function reportText(report: Gathered): string {
  const { repository, pulls, withheld } = report;
  if (pulls.length === 0) {
    return wrap(
      withheld > 0
        ? `GitHub does not show this credential the merged pull requests of ${repository}.`
        : `${repository} has no merged pull requests yet, so there is nothing to report.`,
    );
  }
  return [
    heading(report),
    section(
      "Merges that the gate would have held, by threshold",
      report.thresholds.map((each, index) => heldLine(each, report.thresholds[index - 1], pulls.length)),
    ),
    whyHeld(report),
    ...reviewerTables(report.reviewers),
    section("Not counted", notCounted(report)),
    section("What this report cannot know", doubts(report)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function heading({ repository, pulls, config, stopped, wanted }: Gathered): string {
  const days = new Set([pulls.at(-1), pulls[0]].map((pull) => pull?.mergedAt.slice(0, 10)));
  const title = `${repository}: ${count(pulls.length, "merged pull request")}, ${[...days].join(" to ")}`;
  return [
    paint(wrap(title), "heading"),
    wrap(`Judged by ${config.files.join(" over ") || "the default config"}.`),
    ...config.problems.map((problem) => paint(wrap(`Its own config was not used. ${problem}`), "bad")),
    ...(stopped ? [paint(wrap(`Only ${pulls.length} of up to ${wanted} were read. ${stopped}`), "bad")] : []),
  ].join("\n");
}

/** A lower threshold holds all that a higher one does, so it lists only the others. */
function heldLine({ threshold, isConfigured, held }: Held, higher: Held | undefined, total: number): string {
  const others = held.filter((number) => !higher?.held.includes(number));
  const label = isConfigured ? `${threshold} (configured)` : threshold;
  const figures = `${String(held.length).padStart(4)} ${`(${percentage(held.length, total)})`.padStart(6)}`;
  const list =
    others.length < held.length ? `those above, and ${numbers(others) || "no more"}` : numbers(held);
  return wrap(list, `  ${label.padEnd(22)}${figures}  `);
}

function whyHeld({ thresholds, pulls }: Gathered): string | false {
  const configured = thresholds.find(({ isConfigured }) => isConfigured);
  if (!configured) return false;
  const held = pulls
    .filter(({ number }) => configured.held.includes(number))
    .map((pull) => ({ pull, holding: holdingAt(pull, configured.threshold) }));
  const settled = held.filter(
    ({ pull, holding }) => !pull.waiting && holding.every(({ linesChanged }) => linesChanged),
  );
  const resolved = held.filter(({ holding }) => holding.some(({ isThreadResolved }) => isThreadResolved));
  const shown = held.toSorted((a, b) => rank(a.holding[0]) - rank(b.holding[0])).slice(0, MOST_HELD_SHOWN);
  const width = Math.max(...shown.map(({ pull }) => `#${pull.number}`.length));
  return section(`Still open at the merge, under ${configured.threshold}`, [
    ...shown.map(({ pull, holding: [worst, ...others] }) => {
      const lead = `  ${`#${pull.number}`.padEnd(width)}  ${(worst?.severity ?? "waiting").padEnd(9)}  `;
      const more = others.length > 0 ? ` (+${others.length})` : "";
      const words = worst ? `${nameOf(worst.author)}: ${worst.title}` : (pull.waiting ?? "");
      return lead + cut(words, WIDTH - lead.length - more.length) + more;
    }),
    held.length > shown.length &&
      `  and ${held.length - shown.length} more. --json has every finding, with its link.`,
    settled.length > 0 &&
      wrap(
        `In ${numbersOf(settled.map(({ pull }) => pull))}, each finding's lines had changed, so its thread may only have needed resolving.`,
        "  ",
      ),
    resolved.length > 0 &&
      wrap(
        `In ${numbersOf(resolved.map(({ pull }) => pull))}, a thread is resolved, but by someone who could not clear its finding, or before the finding came.`,
        "  ",
      ),
  ]);
}

/** The worst comes first. */
function holdingAt({ findings }: PullReport, threshold: Severity): FindingReport[] {
  return findings.filter(({ holdsAt }) => holdsAt.includes(threshold)).sort((a, b) => rank(a) - rank(b));
}

function rank(finding: FindingReport | undefined): number {
  return finding ? SEVERITIES.indexOf(finding.severity) : SEVERITIES.length;
}

function reviewerTables(reviewers: readonly Reviewer[]): (string | false)[] {
  if (reviewers.length === 0) return ["No writer or bot reviewed these pull requests."];
  const people = reviewers.filter(({ isBot }) => !isBot);
  const shown = [...reviewers.filter(({ isBot }) => isBot), ...people.slice(0, MOST_PEOPLE)];
  const rowName = ({ login, isCounted }: Reviewer): string => `${isCounted ? "" : "*"}${nameOf(login)}`;
  const found = shown.map((each) => [
    rowName(each),
    String(each.reviewed),
    each.isBot ? String(each.skipped) : "-",
    ...SEVERITIES.map((severity) => String(each.severities[severity])),
    String(each.unlabelledThreads),
  ]);
  const ended = shown
    .filter(({ findings }) => findings > 0)
    .map((each) => [
      rowName(each),
      ...ENDINGS.map((ending) => String(each.endings[ending])),
      percentage(each.actedOn, each.findings),
      each.onLines > 0 ? `${each.linesChanged} of ${each.onLines}` : "-",
    ]);
  return [
    section("What each bot and @person found", [
      table(["", "PRs", "Skipped", ...SEVERITIES, "No label"], found),
      people.length > MOST_PEOPLE && `  and ${people.length - MOST_PEOPLE} more. --json has everyone.`,
    ]),
    ended.length > 0 &&
      section("How those findings ended", [
        table(["", "Fixed", "Resolved", "Dropped", "Open", "Acted on", "Lines changed"], ended),
        paint("  Acted on is fixed or resolved. Lines are known only for findings in threads.", "quiet"),
      ]),
  ];
}

function notCounted({ reviewers, nonWriters, pulls }: Gathered): (string | false)[] {
  const unlisted = reviewers.filter(({ isCounted }) => !isCounted).map(({ login }) => login);
  const unrated = reviewers
    .filter(({ isBot, unlabelledThreads, findings }) => isBot && unlabelledThreads > findings)
    .map(({ login }) => login);
  const late = pulls.filter(({ lateFindings }) => lateFindings > 0);
  const sum = (figures: readonly number[]): string =>
    count(
      figures.reduce((a, b) => a + b, 0),
      "finding",
    );
  return [
    unlisted.length > 0 &&
      `${item(`Bots that the config does not list (*): ${names(unlisted)}. To count them, add to .github/slicewise.yml:`)}\n      ${lineThatLists(unlisted)}`,
    unrated.length > 0 &&
      `${item(`Threads with no label, by ${names(unrated)}. To count them, add:`)}\n      ${lineThatRates(unrated)}`,
    late.length > 0 &&
      item(
        `${sum(late.map(({ lateFindings }) => lateFindings))} that came after the merge: ${numbersOf(late)}.`,
      ),
    nonWriters.length > 0 &&
      item(
        `${sum(nonWriters.map(({ findings }) => findings))} by people without write access: ${names(nonWriters.map(({ login }) => login))}.`,
      ),
  ];
}

function doubts({ pulls, areWritersGuessed, hasOwnPosts, isExact, stopped, withheld }: Gathered): string[] {
  const unread = pulls.filter((pull) => pull.unread.length > 0);
  const waived = pulls.filter(({ hasWaiver }) => hasWaiver);
  const answered = pulls.filter(({ mayHaveOwnClearance }) => mayHaveOwnClearance);
  return [
    areWritersGuessed
      ? "Who could write. GitHub did not say, so it is guessed from who merged, pushed, resolved or is a member. A writer's token gives today's access."
      : "Who could write then. It counts today's writers, and whoever merged.",
    "When a thread was resolved. One resolved after the merge counts as in time.",
    "What an edit removed, such as a fixed finding in a bot's summary.",
    "Which files a push changed. A bot's word that a finding is gone is taken after any later commit, where the gate also checks the file.",
    unread.length > 0 && `All of ${numbersOf(unread)}, where GitHub cut a list short or withheld items.`,
    withheld > 0 && `Anything of ${count(withheld, "more merged pull request")}, which GitHub withheld.`,
    !isExact &&
      !stopped &&
      "Whether these are the very last merges, since many older pull requests were updated lately.",
    waived.length > 0 && `What /sw waive cleared on ${numbersOf(waived)}. Those findings show as open.`,
    answered.length > 0 &&
      `Whether Slicewise mended the findings outside threads on ${numbersOf(answered)}. Those show as open.`,
    hasOwnPosts &&
      "Which App resolved a thread, if GitHub names none. One that Slicewise had answered counts as cleared by it.",
    hasOwnPosts && "What Slicewise's own reviewers found. The dashboard has that.",
  ].flatMap((text) => (text ? [item(text)] : []));
}

function item(text: string): string {
  return wrap(text, "  - ");
}

/** A person can have a bot's name, and so has an @. */
function nameOf(login: string): string {
  return login.endsWith("[bot]") ? login.slice(0, -"[bot]".length) : `@${login}`;
}

function names(logins: readonly string[]): string {
  return inWords(logins.map(nameOf), MOST_NAMED);
}

function numbers(all: readonly number[]): string {
  const shown = all.slice(0, MOST_NUMBERS).map((number) => `#${number}`);
  return [...shown, ...(all.length > shown.length ? [`and ${all.length - shown.length} more`] : [])].join(
    " ",
  );
}

function numbersOf(pulls: readonly PullReport[]): string {
  return numbers(pulls.map(({ number }) => number));
}
