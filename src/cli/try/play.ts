import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { ticketSchema } from "../../ticket/ticket.ts";
import { SAMPLE, startSampleSite, type SampleSite } from "../sample-site.ts";
import { askWhatToDo } from "./ask.ts";
import { commentText } from "./comment-text.ts";
import { readActivity } from "./events.ts";
import { ACCEPT, Inbox, type Notice } from "./inbox.ts";
import { paint, panel, printable } from "./terminal.ts";
import { formatEntry, Timeline, type Entry } from "./timeline.ts";

interface PlayOptions {
  readonly agentCommand: string | undefined;
  readonly acceptsAll: boolean;
  readonly signal: AbortSignal;
}

const { owner, repo, task } = SAMPLE;

const TICK_MS = 100;
const QUIET_TICKS = 30;
/** The App's minute, and a little more because GitHub's times are in whole seconds. */
const TIME_TO_NOTICE_A_REPLACEMENT_MS = 62_000;

const TITLES: Record<Notice["kind"], string> = {
  plan: "The plan",
  result: "The acceptance sheet",
  stuck: "Slicewise is stuck",
  done: "The report",
};

/** Plays the maintainer of the sample task, from the label to the merge. Throws if it does not get there. */
export async function playSample({ agentCommand, acceptsAll, signal }: PlayOptions): Promise<void> {
  console.log(introduction(agentCommand));
  const startedAt = Date.now();
  const timeline = new Timeline(task);
  const inbox = new Inbox(task, "maintainer");

  // One queue for all that happens, so that lines keep their order and none breaks into a question.
  const news: (() => Entry | null | Promise<Entry>)[] = [];
  const hear = (item: (typeof news)[number]): void => void news.push(item);

  await using site = await startSampleSite({
    agentCommand,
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
    onError: (problem) => hear(() => ({ topic: "error", text: problem, tone: "bad" })),
  });
  const github = new Octokit({ baseUrl: site.access.api, auth: site.access.tokens.maintainer });

  const show = (entry: Entry): void => console.log(formatEntry(entry, Date.now() - startedAt));

  async function nextNotice(): Promise<Notice> {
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

  await github.issues.addLabels({ owner, repo, issue_number: task, labels: ["slicewise"] });
  const offeredOn = new Set<number>();
  for (;;) {
    const { kind, number, body } = await nextNotice();
    const acceptableAt = Date.now() + (offeredOn.has(number) ? TIME_TO_NOTICE_A_REPLACEMENT_MS : 0);
    console.log(panel(`${TITLES[kind]} (a comment on #${number})`, commentText(body)));
    if (kind === "done") return await testMain(site, signal);
    if (kind !== "stuck") offeredOn.add(number);
    else if (acceptsAll)
      throw new Error("The task needs a person, as it says above. Run without --yes to answer.");

    const command = acceptsAll ? ACCEPT : await askWhatToDo(kind, signal);
    if (command === null) throw new Error("Stopped before the task was finished. Nothing is kept.");
    const wait = command === ACCEPT && kind !== "stuck" ? acceptableAt - Date.now() : 0;
    if (wait > 0) {
      show({
        topic: "wait",
        text: `${Math.ceil(wait / 1000)} s: a replacement cannot be accepted in its first minute`,
      });
      await sleep(wait, undefined, { signal });
    }
    await github.issues.createComment({ owner, repo, issue_number: number, body: command });
  }
}

function introduction(agentCommand: string | undefined): string {
  return [
    paint("Slicewise, on a sample repository", "heading"),
    "GitHub is a stand-in on this machine. The App, the workflow, git and the tests are real.",
    agentCommand === undefined
      ? "The agent is scripted: it calls no model, and makes one mistake on purpose."
      : `The agent is your command, run here with your permissions: ${printable(agentCommand)}`,
    "",
  ].join("\n");
}

async function testMain({ access, folder }: SampleSite, cancelSignal: AbortSignal): Promise<void> {
  const remote = Object.assign(new URL(access.git), {
    username: "maintainer",
    password: access.tokens.maintainer,
  });
  const clone = join(folder, "clone");
  // Without the person's git settings, so that no proxy or credential helper sees the stand-in's token.
  const env = { PATH: process.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
  const run = execa({ cancelSignal, env, extendEnv: false, all: true });
  await run("git", ["clone", "--quiet", remote.href, clone]);
  const tests = await run(process.execPath, ["--test", "--test-reporter=spec"], {
    cwd: clone,
    reject: false,
  });
  cancelSignal.throwIfAborted();
  console.log(panel("node --test, in a fresh clone of main", tests.all.trim()));
  if (tests.failed) throw new Error("The task was merged, but the tests on main fail.");
  console.log(paint("The task is merged, and the tests on main pass.", "good"));
}
