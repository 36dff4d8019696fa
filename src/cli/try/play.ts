import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import { ticketSchema } from "../../ticket/ticket.ts";
import { OWNER, startSite, TASK } from "../site/site.ts";
import type { Progress } from "../support/progress.ts";
import { panel, printable } from "../support/terminal.ts";
import { askToGoOn, askWhatToDo } from "./ask.ts";
import { commentText } from "./comment-text.ts";
import { readActivity } from "./events.ts";
import { ACCEPT, ANSWER, DEFER, Inbox, type Notice, type Request } from "./inbox.ts";
import { type Entry, formatEntry, Timeline } from "./timeline.ts";
import type { Trial } from "./trial.ts";

interface PlayOptions {
  readonly acceptsAll: boolean;
  readonly signal: AbortSignal;
  readonly progress: Progress;
}

const TICK_MS = 100;
const QUIET_TICKS = 30;
/** The App retries for ever, which suits a server but not a person at a terminal. */
const MAX_REPEATS_OF_AN_ERROR = 5;
/** The App refuses to accept a replaced offer in its first minute, and GitHub's times are in whole seconds. */
const TIME_TO_NOTICE_A_REPLACEMENT_MS = 62_000;

const TITLES: Record<Notice["kind"], string> = {
  questions: "The questions",
  plan: "The plan",
  result: "The acceptance sheet",
  stuck: "Slicewise is stuck",
  done: "The report",
};

/** Plays the maintainer of one task, from the label to the merge. Throws if it does not get there. */
export async function play(trial: Trial, { acceptsAll, signal, progress }: PlayOptions): Promise<void> {
  progress.pause();
  console.log(`${trial.introduction}\n`);
  if (trial.needsConsent && !acceptsAll && !(await askToGoOn(signal))) throw new Error("Nothing was run.");

  const [owner, repo] = [OWNER, trial.project.name];
  const startedAt = Date.now();
  const timeline = new Timeline(TASK);
  const inbox = new Inbox(TASK, "maintainer");

  // All events share one queue, so that lines keep their order and none breaks into a question.
  const news: (() => Entry | null | Promise<Entry | null>)[] = [];
  const hear = (item: (typeof news)[number]): void => void news.push(item);
  const errors = new Map<string, number>();

  progress.begin("Copying the repository to the stand-in");
  await using site = await startSite(trial.project, {
    onEvent: ({ name, payload }) => {
      const activity = readActivity(name, payload);
      hear(() => {
        inbox.receive(activity);
        return timeline.describe(activity);
      });
    },
    onRun: ({ blob = "" }) =>
      hear(async () => {
        const { data } = await github.git.getBlob({ owner, repo, file_sha: blob });
        return timeline.describeRun(
          ticketSchema.parse(JSON.parse(Buffer.from(data.content, "base64").toString())),
        );
      }),
    onError: (problem) =>
      hear(() => {
        const times = (errors.get(problem) ?? 0) + 1;
        errors.set(problem, times);
        if (times === MAX_REPEATS_OF_AN_ERROR)
          throw new Error(`Slicewise keeps failing. ${printable(problem)}`);
        return times === 1 ? { topic: "error", text: problem, tone: "bad" } : null;
      }),
  });
  const github = new Octokit({ baseUrl: site.access.api, auth: site.access.tokens.maintainer });
  console.log(`Watch it in the dashboard, for as long as this runs:\n  ${site.access.dashboard}\n`);

  let step = "Slicewise is working";
  function show(entry: Entry): void {
    console.log(formatEntry(entry, Date.now() - startedAt));
    if (entry.topic === "run") step = `Slicewise is working. Its latest run: ${entry.text}`;
    progress.begin(entry.topic === "wait" ? "Waiting to accept" : step);
  }

  async function nextNotice(): Promise<Notice> {
    progress.begin(step);
    for (let quietTicks = 0; ; ) {
      for (let item = news.shift(); item; item = news.shift()) {
        quietTicks = 0;
        const entry = await item();
        if (entry) show(entry);
      }
      const notice = inbox.take() ?? (quietTicks >= QUIET_TICKS ? inbox.stillWaiting() : null);
      if (notice) return notice;
      await sleep(TICK_MS, undefined, { signal });
      quietTicks = site.isIdle() ? quietTicks + 1 : 0;
    }
  }

  const post = (issue_number: number, body: string): Promise<unknown> =>
    github.issues.createComment({ owner, repo, issue_number, body });
  const deferrals = trial.deferral === null ? [] : [`${DEFER} ${trial.deferral}`];

  async function choose(kind: Request["kind"]): Promise<string> {
    progress.pause();
    const command = acceptsAll ? unaskedReply(kind, deferrals) : await askWhatToDo(kind, signal);
    if (command === null) throw new Error("Stopped before the task was finished. Nothing is kept.");
    return command;
  }

  const offeredOn = new Set<number>();
  async function reply({ kind, number }: Request): Promise<void> {
    const isOffer = kind === "plan" || kind === "result";
    const acceptableAt =
      Date.now() + (isOffer && offeredOn.has(number) ? TIME_TO_NOTICE_A_REPLACEMENT_MS : 0);
    if (isOffer) offeredOn.add(number);

    let command = await choose(kind);
    // After a deferral the result still awaits acceptance, so the person is asked again.
    for (; kind === "result" && command.startsWith(DEFER); command = await choose(kind)) {
      await post(number, command);
    }
    const wait = command === ACCEPT ? acceptableAt - Date.now() : 0;
    if (wait > 0) {
      const text = `${Math.ceil(wait / 1000)} s: a replacement cannot be accepted in its first minute`;
      show({ topic: "wait", text });
      await sleep(wait, undefined, { signal });
    }
    await post(number, command);
  }

  await github.issues.addLabels({ owner, repo, issue_number: TASK, labels: ["slicewise"] });
  for (;;) {
    const notice = await nextNotice();
    console.log(panel(`${TITLES[notice.kind]} (a comment on #${notice.number})`, commentText(notice.body)));
    if (notice.kind === "done") break;
    await reply(notice);
  }

  // The task and its slices are closed by now, so an open issue can only be the follow-up.
  const { data: open } = await github.issues.listForRepo({ owner, repo, state: "open" });
  for (const { number, title, body } of open.filter((issue) => !issue.pull_request)) {
    console.log(panel(`The follow-up (issue #${number})`, `${title}\n\n${commentText(body ?? "")}`));
  }
  progress.begin("Finishing the trial");
  await trial.finish(site);
}

/** Takes from `deferrals`, so that each is made once. */
function unaskedReply(kind: Request["kind"], deferrals: string[]): string {
  if (kind === "stuck")
    throw new Error("The task needs a person, as it says above. Run without --yes to answer.");
  if (kind === "questions") return ANSWER;
  return (kind === "result" ? deferrals.shift() : undefined) ?? ACCEPT;
}
