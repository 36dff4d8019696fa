import { readFile, rm, writeFile } from "node:fs/promises";
import { REPO } from "../../support/story/person.ts";
import { SELF, type Story } from "../../support/story/story.ts";

/** The App's requests while something happens, as "METHOD /route". Tokens are cached by the real clock. */
export async function requestsDuring(story: Story, action: () => Promise<unknown>): Promise<string[]> {
  const before = story.exchanges.length;
  await action();
  return story.exchanges
    .slice(before)
    .filter(({ who, route }) => (who === SELF || who === "app") && !route?.endsWith("/access_tokens"))
    .map(({ method, route }) => `${method} ${route}`);
}

export async function sweepLater(story: Story, minutes = 1): Promise<void> {
  await story.wait({ minutes });
  await story.sweep();
}

/** Copies the store, and gives the function that puts the copy back. */
export async function backUp(story: Story): Promise<() => Promise<void>> {
  const files = [story.dataFile, `${story.dataFile}-wal`];
  await story.stopApp();
  const copies = await Promise.all(files.map((file) => readFile(file).catch(() => null)));
  await story.startApp();
  return async () => {
    await story.stopApp();
    for (const [index, file] of [...files, `${story.dataFile}-shm`].entries()) {
      await rm(file, { force: true });
      if (copies[index]) await writeFile(file, copies[index]);
    }
    story.clock.advance(60_000);
    await story.startApp();
  };
}

/** Sweeps once a minute, as the server does. */
export async function sweepUntil(story: Story, isDone: () => Promise<boolean>): Promise<void> {
  for (let sweeps = 0; !(await isDone()); sweeps++) {
    if (sweeps === 300)
      throw new Error(`The task is stuck:\n${await story.status()}\n${story.errors.at(-1)}`);
    await sweepLater(story);
  }
}

/** Takes issue 1 from its label to its end, with a maintainer who accepts whatever is offered. */
export async function playTask(story: Story): Promise<void> {
  const { maintainer } = story;
  const asks = (phase: string) => async () =>
    (await story.labels(1)).join() === `sw:needs-you,sw:phase/${phase}`;
  await maintainer.labels(await maintainer.opensIssue());
  for (const phase of ["plan", "uat"]) {
    await sweepUntil(story, asks(phase));
    await maintainer.comments(1, "/uat accept");
  }
  await sweepUntil(story, async () => (await story.issue(1)).state === "closed");
}

/** All that a task has left behind and paid for, apart from numbers, times and order. */
export async function outcomeOf(story: Story) {
  const { api } = story.maintainer;
  const topics = await api.paginate(api.issues.listForRepo, { ...REPO, state: "all", per_page: 100 });
  const firstWords = (body: string) => body.split("\n")[0]?.replace(/\(http\S+|\w*\d\w*/g, "_");
  const described = await Promise.all(
    topics.map(async ({ number, title, state, pull_request: pull }) =>
      JSON.stringify({
        title,
        state,
        isPull: Boolean(pull),
        comments: (await story.said(number)).map(firstWords),
        reviews: pull ? (await story.reviews(number)).map(firstWords) : [],
        statuses: (await story.status(number)).split("### Slicewise:").length - 1,
      }),
    ),
  );
  return {
    topics: described.sort(),
    runs: story.jobs.runs.map(({ role }) => role).sort(),
    branches: await story.branches(),
  };
}
