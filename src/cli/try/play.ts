import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { ticketSchema } from "../../ticket/ticket.ts";
import { SAMPLE, startSampleSite, type SampleSite } from "../sample-site.ts";
import { askWhatToDo } from "./ask.ts";
import { commentText } from "./comment-text.ts";
import { readActivity } from "./events.ts";
import { Inbox, type Notice } from "./inbox.ts";
import { paint, panel, printable } from "./terminal.ts";
import { formatEntry, Timeline, type Entry } from "./timeline.ts";

interface PlayOptions {
  readonly agentCommand: string | undefined;
  readonly acceptsAll: boolean;
  readonly signal: AbortSignal;
}

const { owner, repo, task } = SAMPLE;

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
  const bell = new EventEmitter();
  const hear = (item: (typeof news)[number]): void => {
    news.push(item);
    bell.emit("news");
  };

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

  async function nextNotice(): Promise<Notice> {
    for (;;) {
      signal.throwIfAborted();
      const item = news.shift();
      const notice = item ? null : inbox.take();
      if (notice) return notice;
      if (!item) await once(bell, "news", { signal });
      const entry = await item?.();
      if (entry) console.log(formatEntry(entry, Date.now() - startedAt));
    }
  }

  await github.issues.addLabels({ owner, repo, issue_number: task, labels: ["slicewise"] });
  for (;;) {
    const notice = await nextNotice();
    console.log(panel(`${TITLES[notice.kind]} (a comment on #${notice.number})`, commentText(notice.body)));
    if (notice.kind === "done") return await testMain(site, signal);
    if (acceptsAll && notice.kind === "stuck") {
      throw new Error("The task needs a person, for the reason above. Run without --yes to answer it.");
    }
    const body = acceptsAll ? "/uat accept" : await askWhatToDo(notice, signal);
    if (body === null) throw new Error("Stopped before the task was finished. Nothing is kept.");
    await github.issues.createComment({ owner, repo, issue_number: notice.number, body });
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
