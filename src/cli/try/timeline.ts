import { z } from "zod";
import { STATUS_MARK } from "../../core/ledger/marks.ts";
import { GATE_CHECK, VERIFY_CHECK } from "../../core/model/checks.ts";
import { isStartLabel, phaseLabel, PHASES } from "../../core/model/labels.ts";
import type { Ticket } from "../../ticket/ticket.ts";
import { clockOf } from "../support/progress.ts";
import { paint, printable, type Tone } from "../support/terminal.ts";
import { plainLine } from "./comment-text.ts";
import type { Activity } from "./events.ts";

export interface Entry {
  readonly topic: string;
  readonly text: string;
  readonly tone?: Tone;
  /** The text is shown in full, however long it is. */
  readonly isWhole?: boolean;
}

const LONGEST_TEXT = 96;

export function formatEntry({ topic, text, tone = "plain", isWhole }: Entry, elapsedMs: number): string {
  const time = clockOf(elapsedMs);
  const line = printable(text).replace(/\s+/g, " ").trim();
  const short = line.length > LONGEST_TEXT && !isWhole ? `${line.slice(0, LONGEST_TEXT - 1)}…` : line;
  return `${paint(time.padStart(5), "quiet")}  ${paint(`${topic.padEnd(8)} ${short}`, tone)}`;
}

const RECURRING = new Set(["run", "you", "gate"]);

const sliceContext = z.object({ slice: z.object({ id: z.string() }) });
const inquiryContext = z.object({ conversation: z.object({}) });

/** Picks out of a task's webhooks what a person would want to hear, and says each thing once. */
export class Timeline {
  readonly #task: number;
  readonly #pullByHead = new Map<string, number>();
  readonly #lastConclusions = new Map<string, string>();
  readonly #timesSaid = new Map<string, number>();

  constructor(task: number) {
    this.#task = task;
  }

  describeRun(ticket: Ticket): Entry | null {
    return this.#fresh({ topic: "run", text: this.#ofTicket(ticket), tone: "quiet" });
  }

  describe(activity: Activity): Entry | null {
    return this.#fresh(
      this.#ofPull(activity) ??
        this.#ofIssue(activity) ??
        this.#ofCheck(activity) ??
        ofFailedRun(activity) ??
        ofWay(activity),
    );
  }

  /** No line appears twice. What really happened again says so, and the rest is left out. */
  #fresh(entry: Entry | null): Entry | null {
    if (!entry) return null;
    const key = `${entry.topic} ${entry.text}`;
    const times = (this.#timesSaid.get(key) ?? 0) + 1;
    this.#timesSaid.set(key, times);
    if (times === 1) return entry;
    if (!RECURRING.has(entry.topic)) return null;
    return { ...entry, text: `again${times > 2 ? ` (${times})` : ""}: ${entry.text}` };
  }

  #ofTicket(ticket: Ticket): string {
    const pull = this.#pullByHead.get(ticket.head);
    const onPull = pull === undefined ? "" : ` on #${pull}`;
    if (ticket.kind === "verify") return `verification${onPull || " of the base"}`;
    const [call] = ticket.calls;
    if (inquiryContext.safeParse(call?.context).success) return "scout, to answer your comment";
    if (call?.name === "tester") return "tester, for the acceptance tests";
    const roles = ticket.calls.map(({ role }) => role);
    const who = [...new Set(roles)]
      .map((role) => ({ role, calls: roles.filter((each) => each === role).length }))
      .map(({ role, calls }) => (calls > 1 ? `${calls} ${role}s` : role))
      .join(" and ");
    const slice = sliceContext.safeParse(call?.context).data?.slice.id;
    const where = slice && (call?.role === "builder" || !onPull) ? ` on slice ${slice}` : onPull;
    return who + where;
  }

  #ofIssue({ kind, issue, label, sender, comment, blocked_issue, blocking_issue }: Activity): Entry | null {
    if (kind === "issue_dependencies.blocked_by_added" && blocked_issue && blocking_issue) {
      return { topic: "issue", text: `#${blocked_issue.number} is blocked by #${blocking_issue.number}` };
    }
    if (!issue) return null;
    if (kind === "issues.opened") return { topic: "issue", text: `#${issue.number} opened: ${issue.title}` };
    if (kind === "issues.closed") return { topic: "issue", text: `#${issue.number} closed` };
    if (kind === "issue_comment.created" && comment && sender?.type === "User") {
      return { topic: "you", text: `comment on #${issue.number}: ${comment.body}` };
    }
    if (kind !== "issues.labeled" || issue.number !== this.#task || !label) return null;
    if (isStartLabel(label.name))
      return { topic: "you", text: `add the label ${label.name} to #${issue.number}` };
    const phase = PHASES.find((candidate) => phaseLabel(candidate) === label.name);
    return phase ? { topic: "phase", text: phase, tone: "heading" } : null;
  }

  #ofPull({ kind, pull_request: pull, comment, thread, sender }: Activity): Entry | null {
    if (!pull) return null;
    const { number, base } = pull;
    this.#pullByHead.set(pull.head.sha, number);
    if (kind === "pull_request.opened") return { topic: "PR", text: `#${number} opened: ${pull.title}` };
    if (kind === "pull_request.synchronize") {
      return { topic: "PR", text: `#${number} has a new commit, ${pull.head.sha.slice(0, 7)}` };
    }
    if (kind === "pull_request.closed") {
      return pull.merged
        ? { topic: "merge", text: `#${number} merged into ${base.ref}`, tone: "good" }
        : { topic: "PR", text: `#${number} closed without a merge`, tone: "bad" };
    }
    // Slicewise resolves a thread only when a later round has judged its finding.
    if (kind === "pull_request_review_thread.resolved" && sender?.type === "Bot") {
      const id = /\b[BIM]\d+\b/.exec(thread?.comments[0]?.body ?? "")?.[0] ?? "a finding";
      return {
        topic: "review",
        text: `#${number} the reviewers confirm that ${id} is settled`,
        tone: "good",
      };
    }
    if (kind !== "pull_request_review_comment.created" || !comment) return null;
    const said = plainLine(comment.body.trim().split("\n")[0] ?? "");
    return comment.in_reply_to_id
      ? { topic: "reply", text: `#${number} ${said}` }
      : { topic: "finding", text: `#${number} ${said} (${comment.path}:${comment.line})`, tone: "bad" };
  }

  #ofCheck({ check_run: check }: Activity): Entry | null {
    const pull = check && this.#pullByHead.get(check.head_sha);
    if (!check?.conclusion || pull === undefined) return null;
    if (check.name !== GATE_CHECK && check.name !== VERIFY_CHECK) return null;
    // Each commit's verification is news; a gate that stays as it was is not.
    const key = `${check.name} ${check.name === GATE_CHECK ? pull : check.head_sha}`;
    if (this.#lastConclusions.get(key) === check.conclusion) return null;
    this.#lastConclusions.set(key, check.conclusion);

    const title = check.output.title ?? check.conclusion;
    const [topic, subject] =
      check.name === GATE_CHECK
        ? ["gate", `#${pull}`]
        : ["verify", `#${pull} at ${check.head_sha.slice(0, 7)}`];
    if (check.conclusion === "action_required") return { topic, text: `${subject} needs you: ${title}` };
    return check.conclusion === "success"
      ? { topic, text: `${subject} green: ${title}`, tone: "good" }
      : { topic, text: `${subject} red: ${title}`, tone: "bad" };
  }
}

/** Under `process: auto`, the status comment says which way the task goes, and why. */
function ofWay({ comment, sender }: Activity): Entry | null {
  if (sender?.type !== "Bot" || !comment?.body.startsWith(STATUS_MARK)) return null;
  const way = /^\*\*Way:\*\* (?!not chosen)(.+)$/m.exec(comment.body)?.[1];
  return way ? { topic: "way", text: plainLine(way), isWhole: true } : null;
}

function ofFailedRun({ kind, workflow_run: run }: Activity): Entry | null {
  if (kind !== "workflow_run.completed" || !run) return null;
  // The repository's own workflows are all skipped here.
  if (run.conclusion === "success" || run.conclusion === "skipped") return null;
  return { topic: "run", text: `${run.display_title} ended in ${run.conclusion}`, tone: "bad" };
}
