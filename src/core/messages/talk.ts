import type { Omission } from "../ledger/events.ts";
import type { Inquiry, TicketRecord } from "../ledger/state.ts";
import { code, inline, prose } from "../markdown/write/defuse.ts";
import type { Progress } from "../turn/progress.ts";
import {
  blocks,
  bullets,
  count,
  folded,
  link,
  pathInUrl,
  mention,
  name,
  short,
  spending,
  timestamp,
  verbatim,
} from "./format.ts";
import { type HiddenText, leftOut, notPassedOn } from "./hidden-text.ts";
import { FOR_A_TRANSCRIPT } from "./runs.ts";

/** Answers to the comments that address Slicewise, and the hint for those that do not. */

const CITATIONS_IN_VIEW = 8;

type Settled = NonNullable<TicketRecord["settled"]>;
type Asked = Pick<Inquiry, "by" | "url" | "head">;

export interface Citation {
  readonly path: string;
  readonly line: number | null;
  readonly note: string;
  /** The address of the files at the commit that was read, or null if the path is not among them. */
  readonly blobs: string | null;
  /** How many lines the file has, or null if they were not counted. */
  readonly lines: number | null;
}

export function answering(by: string): string {
  return `Answering ${by}`;
}

export const ANSWERING_FIRST: Progress = { headline: "Answering a comment before the merge" };

export function answer(input: {
  inquiry: Asked;
  answer: string;
  citations: readonly Citation[];
  conclusion: string;
  unread: { strangers: number; older: number };
  hiddenText: readonly HiddenText[];
  omitted?: readonly Omission[];
  run: Pick<Settled, "url" | "cost">;
}): string {
  const { inquiry, unread, run } = input;
  const places = input.citations.map(citation);
  const smallPrint = [
    `An agent read the code at ${short(inquiry.head)} and ran nothing, so it may be wrong.`,
    places.length === 0 && "It cited no file.",
    unread.strangers > 0 &&
      `It was not given ${count(unread.strangers, "comment")} by people without write access; quote what it should read.`,
    unread.older > 0 && `It was not given ${count(unread.older, "older comment")}.`,
    `${link("The run", run.url)} cost ${spending(run.cost)}.`,
  ];
  return blocks(
    `${mention(inquiry.by)} in answer to ${link("your comment", inquiry.url)}:`,
    prose(input.answer, 10_000),
    // Without the rule, an answer that ends in a list would take these lines in, and could pass for them.
    "---",
    bullets(places.slice(0, CITATIONS_IN_VIEW)),
    folded("More places", bullets(places.slice(CITATIONS_IN_VIEW))),
    input.conclusion,
    notPassedOn(input.omitted ?? []),
    `<sub>${smallPrint.filter(Boolean).join(" ")}</sub>`,
    leftOut(input.hiddenText),
  );
}

function citation({ path, line, note, blobs, lines }: Citation): string {
  const label = code(line === null ? path : `${path}:${line}`);
  if (blobs === null) return `${label} (no such file in this commit): ${inline(note, 300)}`;
  const file = `${blobs}/${pathInUrl(path)}`;
  if (line === null) return `${link(label, file)}: ${inline(note, 300)}`;
  // GitHub draws Markdown and its like without line numbers, unless it is asked for the plain text.
  if (line <= (lines ?? 0)) return `${link(label, `${file}?plain=1#L${line}`)}: ${inline(note, 300)}`;
  const doubt = lines === null ? "which could not be checked" : `but it has ${count(lines, "line")}`;
  return `${link(code(path), file)} (cited at line ${line}, ${doubt}): ${inline(note, 300)}`;
}

const NOT_A_REQUEST = "**Not taken as a request,** so nothing was changed.";
const UNDECIDED = "**The agent did not say whether this is a request,** so nothing was changed.";
const UNMET = "**This reads as a request,** but nothing was changed.";

const ELSEWHERE = {
  issue: "To have a change built, add the label `slicewise` to this issue.",
  "closed-issue": "To have a change built, reopen this issue and add the label `slicewise`.",
  pull: "To have an agent make the change, comment `/sw fix` and what to change. To have this pull request reviewed, comment `/review`.",
  "closed-pull": "To have a change built, open an issue and add the label `slicewise`.",
} as const;

export function concludedElsewhere(isRequest: boolean | null, where: keyof typeof ELSEWHERE): string {
  return isRequest === false ? NOT_A_REQUEST : `${isRequest ? UNMET : UNDECIDED} ${ELSEWHERE[where]}`;
}

export function noRequest(isRequest: false | null, next: string | null): string {
  return [isRequest === false ? NOT_A_REQUEST : UNDECIDED, next].filter(Boolean).join(" ");
}

export const HOW_TO_FIX = "To ask for a change, comment `/uat fix` and what to change.";
export const HOW_TO_RESTART = "To start the task again, reply with more detail and no mention.";
export const QUESTIONS_STAY_OPEN =
  "The planner's questions are still open: comment `/sw answer` and your answer, or `/sw answer` alone for the recommended options.";

export function requestTaken(text: string, reply: string, finding: string | undefined): string {
  return blocks(
    `**Taken as a request,** as if you had commented \`/uat fix\`. ${reply}`,
    !reply.includes(verbatim(text)) && verbatim(text),
    finding && `If you meant no change, comment \`/sw waive ${finding}\` and a reason.`,
  );
}

export function takenAsAnswer(text: string): string {
  return blocks(
    "**Taken as your answer to the planner's questions.** The planner gets this:",
    verbatim(text),
  );
}

export function requestNotTaken(...reasons: readonly (string | null | undefined)[]): string {
  return [UNMET, ...reasons].filter(Boolean).join(" ");
}

export const COMMENT_CHANGED =
  "Your comment has since been edited, hidden or deleted. If you still want the change, ask in a new comment.";
export const ACCEPTED_SINCE = "You have accepted since you wrote it, and that stands.";
export const LATER_AGENTS_READ_IT = "Agents that start from now on will read your comment.";
export const HOW_TO_REPLAN = "To change the plan, comment `/sw replan` and what you want.";

export function alreadyRaised(standing: string): string {
  return `**This is a request.** ${standing}`;
}

export function goesToFixer(finding: string): string {
  return `Your comment is open as ${finding}, which the fixer will answer. It holds the merge until you clear it.`;
}

export function holdsUntilResolved(finding: string): string {
  return `Your thread holds the merge, as ${finding}, until you resolve it. To ask for a change, reply with \`/uat fix\` and what to change.`;
}

/** It does not repeat the question, since asking again in the same words would then be an echo. */
export function noAnswer({ by, url }: Asked, reason: string, standing?: string | null): string {
  return blocks(
    `${mention(by)} **${link("your comment", url)} got no answer,** and nothing was changed. ${reason}`,
    standing,
  );
}

export function runFailed({ reason, url }: Pick<Settled, "reason" | "url">): string {
  return blocks(
    `The run failed${url ? ` (${link("log", url)})` : ""}:`,
    verbatim(reason, 3000),
    FOR_A_TRANSCRIPT,
    "It is not repeated by itself. To try again, ask in a new comment.",
  );
}

export function cannotStart({ headline, ask }: Progress): string {
  return blocks(`${inline(headline)}.`, ask?.advice, "Then ask again, in a new comment.");
}

export function providerIsPaused(until: number): string {
  return `The model provider's usage limit is reached. Ask again after ${timestamp(until)}.`;
}

export function stoppedBy(by: string): string {
  return `${name(by)} commented \`/sw stop\`.`;
}

export const NO_SLOT =
  "Other runs held every slot for eight hours. Ask again, or raise `limits.parallel` in `.github/slicewise.yml` on the default branch.";
export const BEFORE_UPGRADE =
  "You asked before Slicewise was upgraded to answer questions, so no run was started. Please ask again, in a new comment.";
export const BEFORE_RESTORE =
  "Slicewise has lost some of its records since you asked, most likely because the server was restored from a backup. Please ask again, in a new comment.";
export const NEEDS_WORKFLOW =
  "Answers come from an agent in GitHub Actions, and the default branch has no `.github/workflows/slicewise.yml`. To add it, run `slicewise init` in a checkout and commit the result.";
export const DESCRIPTION_EDITED =
  "Someone without write access has edited the title or description since your comment, so no agent was given it. Read it, then ask again in a new comment.";

export function enoughReplies(replies: number): string {
  return `Slicewise has replied to you ${replies} times in a row here. In case it is talking to another bot, it will not answer you here again until it has run other work, such as a build or a review. Your other commands still take effect, and you can ask on another issue.`;
}

export function hint(
  by: string,
  self: string,
  waits: readonly (Progress & { readonly postUrl: string | undefined })[],
  hasBuriedCommand = false,
): string {
  // Other advice can be a page long, and is one click away.
  const lines = waits.map(({ headline, ask, postUrl }) =>
    ask?.askedAt
      ? `**${inline(headline)}.** ${ask.advice}`
      : `**${inline(headline)}.** See ${link("what to do", postUrl)}.`,
  );
  return blocks(
    `${mention(by)} your comment does not move the task on, so it still needs you.`,
    hasBuriedCommand && "A command counts only at the start of a line, outside quotes and code.",
    ...lines,
    `To ask a question, or for a change in your own words, mention \`@${self.replace("[bot]", "")}\`.`,
  );
}
