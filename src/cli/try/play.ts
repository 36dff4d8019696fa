import { Octokit } from "@octokit/rest";
import { ticketSchema } from "../../ticket/ticket.ts";
import { OWNER, type Site, startSite, TASK } from "../site/site.ts";
import { messageOf } from "../support/message-of.ts";
import type { Progress } from "../support/progress.ts";
import { paint, panel, printable } from "../support/terminal.ts";
import { commentText } from "./comment-text.ts";
import { readActivity } from "./events.ts";
import { Feed } from "./feed.ts";
import type { Maintainer } from "./maintainer.ts";
import type { Mode, Trial } from "./trial.ts";

interface PlayOptions {
  readonly maintainer: Maintainer;
  readonly mode: Mode | undefined;
  readonly signal: AbortSignal;
  readonly progress: Progress;
}

/** A trial's repository on the stand-in, and a client that is signed in as its maintainer. */
interface Stage {
  readonly site: Site;
  readonly github: Octokit;
  readonly at: { readonly owner: string; readonly repo: string };
}

/** Its message says why the trial ended early, and where the work is. */
export class Unfinished extends Error {}

/** An impatient second Ctrl-C also reaches the git that is saving the work. */
const TRIES_TO_KEEP = 3;

/**
 * Plays one task, from the label to the merge or to the answer that there is nothing to build. If it gets to
 * neither, it keeps what was built, and throws.
 */
export async function play(trial: Trial, options: PlayOptions): Promise<void> {
  const { maintainer, signal, progress } = options;
  progress.pause();
  console.log(`${trial.introduction}\n`);
  if (trial.needsConsent && !(await maintainer.consents())) throw new Error("Nothing was run.");

  const at = { owner: OWNER, repo: trial.project.name };
  const feed = new Feed(progress);
  progress.begin("Copying the repository to the stand-in");
  await using site = await startSite(trial.project, {
    onEvent: ({ name, payload }) => feed.hearActivity(readActivity(name, payload)),
    onRun: ({ blob = "" }) =>
      feed.hearRun(async () => {
        const { data } = await github.git.getBlob({ ...at, file_sha: blob });
        return ticketSchema.parse(JSON.parse(Buffer.from(data.content, "base64").toString()));
      }),
    onError: (problem) => feed.hearError(problem),
  });
  const github = new Octokit({ baseUrl: site.access.api, auth: site.access.tokens.maintainer });
  const stage = { site, github, at };
  console.log(`Watch it in the dashboard, for as long as this runs:\n  ${site.access.dashboard}\n`);

  try {
    if ((await follow(stage, feed, options)) === "nothing-to-build") {
      console.log(paint(`The trial ends with that answer. ${await keep(trial, stage)}`, "good"));
      return;
    }
    await showFollowUp(stage);
    progress.begin("Finishing the trial");
    await trial.finish(site);
  } catch (cause) {
    const reason = signal.aborted ? "Interrupted." : messageOf(cause);
    progress.begin("Keeping what was built");
    throw new Unfinished(`${reason}\n${await keep(trial, stage).catch(messageOf)}`, { cause });
  }
}

/** Labels the issue, and posts the maintainer's comment each time that the task waits for one. */
async function follow(
  { site, github, at }: Stage,
  feed: Feed,
  { maintainer, mode = "full", signal, progress }: PlayOptions,
): Promise<"merged" | "nothing-to-build"> {
  signal.throwIfAborted();
  const label = mode === "full" ? "slicewise" : `slicewise:${mode}`;
  await github.issues.addLabels({ ...at, issue_number: TASK, labels: [label] });
  for (;;) {
    const notice = await feed.untilNeeded(site, signal);
    if (notice.kind === "done") return "merged";
    progress.pause();
    const pulls = await github.paginate(github.pulls.list, { ...at, state: "open", direction: "asc" });
    const move = await maintainer.respond(
      notice,
      pulls.map(({ number }) => number),
    );
    signal.throwIfAborted();
    if (move === "stop") throw new Error("Stopped before the task was finished.");
    if (move === "settle") return "nothing-to-build";
    await github.issues.createComment({ ...at, issue_number: move.on, body: move.body });
  }
}

/** The task and its slices are closed by now, so the oldest open issue is the follow-up, and the rest its items. */
async function showFollowUp({ github, at }: Stage): Promise<void> {
  const { data: open } = await github.issues.listForRepo({ ...at, state: "open", direction: "asc" });
  for (const { number, title, body } of open.filter((issue) => !issue.pull_request).slice(0, 1)) {
    console.log(panel(`The follow-up (issue #${number})`, `${title}\n\n${commentText(body ?? "")}`));
  }
}

/** Takes the work of a task that has not landed off the stand-in, and says where it is. */
async function keep(trial: Trial, { site, github, at }: Stage): Promise<string> {
  for (let tries = 1; ; tries++) {
    try {
      // The App is still at work. A slice that merges after this list is fetched twice, which does no harm.
      const pulls = await github.paginate(github.pulls.list, { ...at, state: "closed" });
      const mergedHeads = new Set(pulls.flatMap(({ merged_at, head }) => (merged_at ? [head.sha] : [])));
      const kept = await trial.keep(site, mergedHeads);
      for (const { summary } of kept) console.log(panel("What was built", summary));
      if (kept.length === 0) return "Nothing was committed, so there is nothing to keep.";
      const places = kept.map(({ place, command }) => `It is kept ${place}. To read it:\n  ${command}`);
      return printable(["What was built may not be verified or reviewed.", ...places].join("\n"));
    } catch (error) {
      if (tries === TRIES_TO_KEEP)
        throw new Error(`What was built could not be kept. ${messageOf(error)}`, { cause: error });
    }
  }
}
