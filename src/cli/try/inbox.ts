import { NEEDS_YOU_LABEL, phaseLabel } from "../../core/model/labels.ts";
import { offersCommand } from "./comment-text.ts";
import type { Activity } from "./events.ts";

export const ANSWER = "/sw answer";
export const ACCEPT = "/uat accept";
export const DEFER = "/uat defer";

export interface Request {
  readonly kind: "questions" | "plan" | "result" | "stuck";
  /** The issue or pull request that the comment is on. */
  readonly number: number;
  readonly body: string;
}

export type Notice = Request | (Omit<Request, "kind"> & { readonly kind: "done" });

/** What the maintainer of one task would be notified of: a request to act, or the end. */
export class Inbox {
  readonly #task: number;
  readonly #mention: RegExp;
  #labels: readonly string[] = [];
  #isClosed = false;
  #unread: { number: number; body: string } | null = null;
  #latest: { number: number; body: string } | null = null;
  #lastOnTask = "";

  constructor(task: number, maintainer: string) {
    this.#task = task;
    this.#mention = new RegExp(`@${maintainer}\\b`);
  }

  receive({ kind, issue, comment, sender }: Activity): void {
    if (issue?.number === this.#task) {
      this.#labels = issue.labels.map(({ name }) => name);
      this.#isClosed = issue.state === "closed";
    }
    if (kind !== "issue_comment.created" || !issue || !comment || sender?.type !== "Bot") return;
    if (issue.number === this.#task) this.#lastOnTask = comment.body;
    this.#latest = { number: issue.number, body: comment.body };
    if (this.#mention.test(comment.body)) this.#unread = this.#latest;
  }

  /** Returns the task's end, or else each request once, when both its comment and the label are there. */
  take(): Notice | null {
    if (this.#isClosed && this.#labels.includes(phaseLabel("done"))) {
      return { kind: "done", number: this.#task, body: this.#lastOnTask };
    }
    const request = this.#unread;
    if (!request || !this.#labels.includes(NEEDS_YOU_LABEL)) return null;
    const kind = this.#kindOf(request);
    if (kind) this.#unread = null;
    return kind && { kind, ...request };
  }

  #kindOf({ number, body }: Omit<Request, "kind">): Request["kind"] | null {
    if (offersCommand(body, ACCEPT)) return number === this.#task ? "plan" : "result";
    return offersCommand(body, ANSWER) && this.#labels.includes(phaseLabel("understand"))
      ? "questions"
      : null;
  }

  /**
   * Call this when all has gone quiet: if the label is still there, the task is stuck or a command was turned
   * down. A mention alone does not show that, because replies to obeyed commands have one too.
   */
  stillWaiting(): Notice | null {
    const comment = this.#unread ?? this.#latest;
    this.#unread = null;
    return comment && this.#labels.includes(NEEDS_YOU_LABEL) ? { kind: "stuck", ...comment } : null;
  }
}
