import { STATUS_MARK } from "../../core/ledger/marks.ts";
import { NEEDS_YOU_LABEL, phaseLabel } from "../../core/model/labels.ts";
import { offersCommand } from "./comment-text.ts";
import type { Activity } from "./events.ts";

export const ANSWER = "/sw answer";
export const ACCEPT = "/uat accept";
export const DEFER = "/uat defer";

/** A comment by Slicewise. */
export interface Post {
  /** The issue or pull request that the comment is on. */
  readonly number: number;
  readonly body: string;
}

/** A post that waits for the maintainer. `nothing` is the answer that there is nothing to build. */
export interface Request extends Post {
  readonly kind: "questions" | "plan" | "result" | "nothing" | "stuck" | "stopped";
}

export type Notice = Request | (Post & { readonly kind: "done" });

/** Posts are told apart by their wording, as a person would. The tests use the real messages. */
const NOTHING_TO_BUILD = /^\*\*.*, close this issue\.\*\* /m;
const CALL_FOR_HELP = /^(?:@\S+ )+\*\*.*\.\*\*(?:\n|$)/;
const REPORT = "## Landed on ";
const STOPPED = `${STATUS_MARK} Stopped by `;

/** What the maintainer of one task would be notified of: a request to act, a reply, or the end. */
export class Inbox {
  readonly #task: number;
  readonly #reply: string;
  /** The newest request on each issue or pull request. */
  readonly #requests = new Map<number, { request: Request; url: string | undefined; isRead: boolean }>();
  #callForHelp: Post | null = null;
  /** The call for help that was last shown, and the status's headline then. */
  #stuck: { request: Request; headline: string } | null = null;
  #labels: readonly string[] = [];
  #isClosed = false;
  #status = "";
  #lastOnTask = "";

  constructor(task: number, maintainer: string) {
    this.#task = task;
    this.#reply = `@${maintainer} `;
  }

  /** Returns a post that asks nothing, such as an answer, so that it can be shown at once. */
  receive({ kind, issue, label, comment, sender }: Activity): Post | null {
    if (issue?.number === this.#task) {
      this.#labels = issue.labels.map(({ name }) => name);
      this.#isClosed = issue.state === "closed";
      if (kind === "issues.unlabeled" && label?.name === NEEDS_YOU_LABEL)
        this.#callForHelp = this.#stuck = null;
    }
    if (!kind.startsWith("issue_comment.") || !issue || !comment || sender?.type !== "Bot") return null;
    const post = { number: issue.number, body: comment.body };
    if (post.body.startsWith(STATUS_MARK)) this.#status = post.body;
    else if (kind === "issue_comment.created") return this.#file(post, comment.html_url);
    return null;
  }

  #file(post: Post, url: string | undefined): Post | null {
    if (post.number === this.#task) this.#lastOnTask = post.body;
    const kind = this.#kindOf(post);
    if (kind) this.#requests.set(post.number, { request: { kind, ...post }, url, isRead: false });
    else if (CALL_FOR_HELP.test(post.body)) this.#callForHelp = post;
    else if (!post.body.startsWith(REPORT)) return post;
    return null;
  }

  #kindOf({ number, body }: Post): Request["kind"] | null {
    // A reply may offer a command too, and an agent's answer may say anything.
    if (body.startsWith(this.#reply)) return null;
    if (offersCommand(body, ACCEPT)) return number === this.#task ? "plan" : "result";
    if (offersCommand(body, ANSWER)) return "questions";
    return NOTHING_TO_BUILD.test(body) ? "nothing" : null;
  }

  get #isWaiting(): boolean {
    return this.#labels.includes(NEEDS_YOU_LABEL);
  }

  get #headline(): string {
    return this.#status.split("\n")[0] ?? "";
  }

  /** Returns the task's end, or else each request once, when both its comment and the label are there. */
  take(): Notice | null {
    if (this.#isClosed && this.#labels.includes(phaseLabel("done"))) {
      return { kind: "done", number: this.#task, body: this.#lastOnTask };
    }
    const unread = [...this.#requests.values()].find(({ isRead }) => !isRead);
    if (!unread || !this.#isWaiting) return null;
    unread.isRead = true;
    return unread.request;
  }

  /**
   * Call this when all has gone quiet. It returns a request that the last comment has left open, as a question
   * does: one that the status comment links to, or a call for help under the same headline.
   */
  stillOpen(): Request | null {
    if (!this.#isWaiting || this.#callForHelp) return null;
    const linked = [...this.#requests.values()].find(({ url }) => this.#status.includes(`(${url})`));
    return linked?.request ?? (this.#stuck?.headline === this.#headline ? this.#stuck.request : null);
  }

  /** Call this when all has gone quiet and no request is open. A task that waits then is stopped or stuck. */
  stillWaiting(): Request | null {
    const status = { number: this.#task, body: this.#status || this.#lastOnTask };
    if (this.#status.startsWith(STOPPED)) return { kind: "stopped", ...status };
    if (!this.#isWaiting) return null;
    const request = { kind: "stuck", ...(this.#callForHelp ?? status) } as const;
    this.#callForHelp = null;
    this.#stuck = { request, headline: this.#headline };
    return request;
  }
}
