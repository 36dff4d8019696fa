import type { Finding } from "../ledger/state.ts";
import { code, codeInTable, inline } from "../markdown/write/defuse.ts";
import type { Withheld } from "../model/snapshot.ts";
import type { Progress } from "../turn/progress.ts";
import { bullets, count, link, name, some } from "./format.ts";

/** How findings are worded wherever they appear, and the findings that Slicewise raises itself. */

interface Wording {
  readonly title: string;
  readonly detail: string;
}

export const CHANGES_REQUESTED = "Changes requested";

export function overflow(what: string): Wording & { key: string } {
  return {
    key: what,
    title: `This pull request has ${what}, so some went unread`,
    detail: "A finding may be among those that were not read. Split the pull request, or waive this.",
  };
}

/** The count is in the key, so that a waiver never covers an item that is withheld later. */
export function withheld(number: number, { noun, count: hidden }: Withheld): Wording & { key: string } {
  return {
    key: `${hidden} withheld ${noun} on ${number}`,
    title: `GitHub does not show Slicewise ${hidden} of the ${noun} on #${number}`,
    detail:
      "A finding or a command may be among them. Comment here to have Slicewise look again. Or read them yourself, and waive this.",
  };
}

/** The BLOCKER's own words are left out, because they may be a stranger's. */
export function unclearBlocker(author: string): Wording {
  return {
    title: `An e-mail from ${author} has a BLOCKER that may be quoted`,
    detail:
      "Slicewise could not tell whose words it is. If it is meant, raise it in a comment on GitHub. Then, or if it was only quoted, waive this.",
  };
}

export function unread(paths: readonly string[], isListComplete: boolean): Wording {
  if (!isListComplete) {
    return {
      title: "The repository is too large for GitHub to list, so part of the change may have gone unread",
      detail: "Review the change yourself, then waive this.",
    };
  }
  return {
    title: `The review is incomplete: ${count(paths.length, "file")} went unread`,
    detail: `The diff was too large to read whole, or is not text. Split the pull request or list generated files under \`generated\` in the config, then comment \`/review\`. Or read the files yourself, and waive this.\n\n${bullets(some(paths.map(code), 50))}`,
  };
}

export function unfinishedReview({ headline }: Progress): Wording {
  return {
    title: `The review was not completed: ${headline}`,
    detail: "Comment `/review` to try again, or waive this.",
  };
}

/** A finding that a bot has repeated is shown in its latest words. */
export function titleOf(finding: Finding): string {
  const { title, url } = (finding.repeated && finding.statement) ?? finding;
  return link(inline(title, 200), url);
}

export function placeOf({ path, line }: Pick<Finding, "path" | "line">): string {
  return path === null ? "" : codeInTable(line === null ? path : `${path}:${line}`);
}

export function authorOf({ source, author }: Finding): string {
  return source !== "bot" && author.endsWith("[bot]") ? "Slicewise" : name(author);
}

/** A finding as one line of a list. */
export function findingLine(finding: Finding): string {
  const place = placeOf(finding);
  return `**${finding.id}** ${titleOf(finding)} (${authorOf(finding)}${place && `, ${place}`})`;
}

export const READ_ANEW = "The config now reads its comment differently";

export function howCleared({ cleared }: Finding): string {
  if (!cleared) return "Open";
  const by = name(cleared.by);
  return {
    fixed: "Fixed, and confirmed by a later round",
    "dispute-accepted": "Disputed, and the reviewers agreed",
    resolved: `Resolved by ${by}`,
    approved: `${by} approved`,
    withdrawn: cleared.reason === READ_ANEW ? READ_ANEW : `Withdrawn by ${by}`,
    dismissed: "Its review was dismissed",
    duplicate: "Repeats a thread",
    waived: `**Waived** by ${by}: ${inline(cleared.reason, 500)}`,
    lapsed: "No longer applies",
    addressed: `Changed, and ${by} says that it is fixed`,
    superseded: `Changed, and ${by} no longer lists it`,
    minimised: "Changed, and its comment is minimised",
  }[cleared.how];
}

/** A system blocker's detail, with its waiver command filled in. The detail was worded before it had an id. */
export function blockerAdvice({ id, detail }: Finding): string {
  return detail.replace("waive this", `comment \`/sw waive ${id} REASON\``);
}

export interface Circumstances {
  readonly pullAuthor: string;
  readonly needsSecondPerson?: boolean | undefined;
  /** Whether no word of a bot's clears its BLOCKER here. */
  readonly blockersNeedWriter?: boolean | undefined;
  /** Whether Slicewise is building the pull request, so that its fixer acts unasked. */
  readonly isOwn: boolean;
  /** Whether the finding's comment was deleted by someone other than its author, or by nobody known. */
  readonly isCommentGone: boolean;
  readonly hasThread: boolean;
  /** Whether the finding's thread is resolved, though not in a way that clears it. */
  readonly isResolved: boolean;
}

export function howToClear(finding: Finding, circumstances: Circumstances): string {
  const { pullAuthor, needsSecondPerson, isOwn, isCommentGone, hasThread, isResolved } = circumstances;
  const command = `\`/sw waive ${finding.id} REASON\``;
  const writer = needsSecondPerson ? "a second person" : "a writer";
  const waive = `${writer} comments ${command}`;
  const author = name(finding.author);
  const isBarred =
    finding.source === "writer" && finding.severity === "BLOCKER" && pullAuthor !== finding.author && !isOwn;
  const resolver = isBarred && !needsSecondPerson ? `a writer other than ${name(pullAuthor)}` : writer;
  const resolve =
    hasThread &&
    `${resolver} ${isResolved ? "reopens its thread and resolves it again" : "resolves its thread"}`;
  const nextRound = "the next round confirms a fix";

  switch (finding.source) {
    case "slicewise":
      return blockerAdvice(finding).split("\n")[0] ?? command;
    case "reviewer":
      if (isOwn) return either(resolve, nextRound, waive);
      // A person's finding among the reviewers' is a `/uat fix`.
      return either(
        resolve,
        !finding.author.endsWith("[bot]") && `${author} comments \`/uat accept\``,
        "a new `/review` confirms a fix",
        waive,
      );
    case "bot": {
      const needsWriter = finding.severity === "BLOCKER" && circumstances.blockersNeedWriter;
      const change = finding.path === null ? "a change" : "a change to its file";
      const again = finding.comment?.requestsChanges
        ? `${author} approves`
        : (!hasThread || (isResolved && (finding.repeated ?? finding.undone) !== undefined)) &&
          `${author} reviews ${change} without repeating it`;
      if (isOwn) return either(resolve, !needsWriter && again, nextRound, waive);
      const byBot = !needsWriter && (again || `${author} says that ${change} has fixed it`);
      return `Push a fix. It clears once ${[byBot, resolve, waive].filter(Boolean).join(", or ")}`;
    }
    case "writer": {
      // A writer's finding that is in no comment is a `/uat fix`.
      if (!finding.comment) return either(resolve, `${author} comments \`/uat accept\``, waive);
      if (finding.comment?.requestsChanges)
        return either(
          `${author} approves`,
          needsSecondPerson ? "a second person dismisses the review" : "the review is dismissed",
          waive,
        );
      // GitHub lets nobody approve their own pull request.
      const acts = [
        finding.author !== pullAuthor && "approves",
        !hasThread && !isCommentGone && "edits it out",
      ];
      const own = acts.filter(Boolean).join(" or ");
      const ways = either(resolve, own !== "" && `${author} ${own}`, waive);
      return isCommentGone ? `${ways}. Its comment is gone, but not known to be withdrawn` : ways;
    }
  }
}

function either(...ways: readonly (string | false)[]): string {
  const possible = ways.filter(Boolean);
  return possible.length > 1 ? `Either ${possible.join(", or ")}` : `Only if ${possible.join("")}`;
}
