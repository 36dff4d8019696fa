import { setTimeout as sleep } from "node:timers/promises";
import type { Ticket } from "../../ticket/ticket.ts";
import { type Site, TASK } from "../site/site.ts";
import type { Progress } from "../support/progress.ts";
import { panel, printable } from "../support/terminal.ts";
import { commentText, patchIn } from "./comment-text.ts";
import type { Activity } from "./events.ts";
import { Inbox, type Notice, type Post } from "./inbox.ts";
import { type Entry, formatEntry, Timeline } from "./timeline.ts";

const TICK_MS = 100;
/** The App may pause before it reads a webhook, so only this much quiet shows that it has nothing to say. */
const QUIET_TICKS = 30;
const QUIET_TICKS_AFTER_A_REPLY = 3;
/** The App retries for ever, which suits a server but not a person at a terminal. */
const MAX_REPEATS_OF_AN_ERROR = 5;

const TITLES: Record<Notice["kind"], string> = {
  questions: "The questions",
  plan: "The plan",
  result: "The acceptance sheet",
  nothing: "The answer",
  stuck: "Slicewise is stuck",
  stopped: "The task is stopped",
  done: "The report",
};

/** Prints what happens on the stand-in. All of it shares one queue, so that no line breaks into a prompt. */
export class Feed {
  readonly #progress: Progress;
  readonly #startedAt = Date.now();
  readonly #timeline = new Timeline(TASK);
  readonly #inbox = new Inbox(TASK, "maintainer");
  readonly #news: (() => void | Promise<void>)[] = [];
  readonly #errors = new Map<string, number>();
  #step = "Slicewise is working";
  #hasReplied = false;

  constructor(progress: Progress) {
    this.#progress = progress;
  }

  hearActivity(activity: Activity): void {
    this.#news.push(() => {
      this.#show(this.#timeline.describe(activity));
      const post = this.#inbox.receive(activity);
      if (!post) return;
      showPost("Slicewise says", post);
      this.#hasReplied = true;
    });
  }

  hearRun(readTicket: () => Promise<Ticket>): void {
    this.#news.push(async () => this.#show(this.#timeline.describeRun(await readTicket())));
  }

  hearError(problem: string): void {
    this.#news.push(() => {
      const times = (this.#errors.get(problem) ?? 0) + 1;
      this.#errors.set(problem, times);
      if (times === MAX_REPEATS_OF_AN_ERROR)
        throw new Error(`Slicewise keeps failing. ${printable(problem)}`);
      if (times === 1) this.#show({ topic: "error", text: problem, tone: "bad" });
    });
  }

  /** Prints the news until the task ends or needs its maintainer. A request that is still open is not reprinted. */
  async untilNeeded(site: Pick<Site, "isIdle">, signal: AbortSignal): Promise<Notice> {
    this.#progress.begin(this.#step);
    this.#hasReplied = false;
    for (let quietTicks = 0; ; ) {
      for (let item = this.#news.shift(); item; item = this.#news.shift()) {
        quietTicks = 0;
        await item();
      }
      const notice = this.#inbox.take();
      if (notice) return announced(notice);
      const isQuiet = quietTicks >= (this.#hasReplied ? QUIET_TICKS_AFTER_A_REPLY : QUIET_TICKS);
      const open = isQuiet ? this.#inbox.stillOpen() : null;
      if (open) {
        if (!this.#hasReplied)
          this.#show({ topic: "reply", text: "none. For an answer, mention @slicewise" });
        return open;
      }
      const wait = quietTicks >= QUIET_TICKS ? this.#inbox.stillWaiting() : null;
      if (wait) return announced(wait);
      await sleep(TICK_MS, undefined, { signal });
      quietTicks = site.isIdle() ? quietTicks + 1 : 0;
    }
  }

  #show(entry: Entry | null): void {
    if (!entry) return;
    console.log(formatEntry(entry, Date.now() - this.#startedAt));
    if (entry.topic === "run") this.#step = `Slicewise is working. Its latest run: ${entry.text}`;
    this.#progress.begin(this.#step);
  }
}

function announced(notice: Notice): Notice {
  showPost(TITLES[notice.kind], notice);
  return notice;
}

function showPost(title: string, { number, body }: Post): void {
  console.log(panel(`${title} (a comment on #${number})`, commentText(body)));
  const patch = patchIn(body);
  if (patch) console.log(`The patch again, without the margin, for pasting:\n\n${printable(patch)}`);
}
