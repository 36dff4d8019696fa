import { expect, test, vi } from "vitest";
import { temporaryFolder } from "../store/fixtures.ts";
import { ManualClock, START } from "../support/clock.ts";
import { startPostgres } from "../support/postgres.ts";
import { PATIENTLY, startServer } from "../support/serve.ts";
import { SELF, Story } from "../support/story/story.ts";

/** The servers are processes of their own, so the stand-in keeps real time too. */
class RunningClock extends ManualClock {
  override now() {
    return Date.now() + super.now() - START;
  }
}

class StoryWithoutApp extends Story {
  override readonly clock = new RunningClock();
  override async startApp() {}
  override async settle() {}
}

test("three replicas finish a task with nothing twice, though one is killed as it dispatches a run", async (context) => {
  await using postgres = await startPostgres(context);
  await using story = new StoryWithoutApp({}, temporaryFolder());
  await story.open();
  const { github, maintainer, jobs } = story;
  const env = {
    APP_ID: `${github.app.id}`,
    PRIVATE_KEY: github.app.privateKey,
    WEBHOOK_SECRET: github.app.webhookSecret,
    GITHUB_API_URL: github.apiUrl,
    DATABASE_URL: postgres.url,
    SLICEWISE_SWEEP_SECONDS: "5",
    SLICEWISE_WRITE_GAP_MS: "0",
    SLICEWISE_TAKEOVER_SECONDS: "4",
  };
  // At once, on an empty database, so that their migrations race.
  let replicas = await Promise.all([1, 2, 3].map(() => startServer(env, temporaryFolder())));
  const readAll = (metric: string) => Promise.all(replicas.map((replica) => replica.metric(metric)));

  async function killTheOneAtWork() {
    const victim = await vi.waitFor(async () => {
      const running = await readAll("slicewise_keys_running");
      expect(running.filter(Boolean)).toHaveLength(1);
      return replicas[running.findIndex(Boolean)];
    }, PATIENTLY);
    replicas = replicas.filter((replica) => replica !== victim);
    await victim?.stop("SIGKILL");
  }

  let requests = 0;
  let isArmed = false;
  github.intercept(async ({ who, route }) => {
    if (isArmed && who === SELF && route?.endsWith("/dispatches")) {
      isArmed = false;
      await killTheOneAtWork();
    }
    // As a load balancer would.
    github.setWebhookUrl(replicas[++requests % replicas.length]?.webhookUrl);
    return undefined;
  });
  const until = (check: () => Promise<void>) => vi.waitFor(check, { ...PATIENTLY, interval: 1000 });
  const reaches = (...labels: string[]) => until(async () => expect(await story.labels(1)).toEqual(labels));

  await maintainer.labels(await maintainer.opensIssue());
  await reaches("sw:needs-you", "sw:phase/plan");
  isArmed = true;
  await maintainer.comments(1, "/uat accept");
  await reaches("sw:needs-you", "sw:phase/uat");
  await maintainer.comments(1, "/uat accept");
  await reaches("sw:phase/done");
  await until(async () => expect(await readAll("slicewise_keys_due")).toEqual([0, 0]));

  expect(Math.max(...(await readAll("slicewise_takeovers_total")))).toBeGreaterThan(0);
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect(await story.pulls()).toHaveLength(1);
  const said = await story.said(1);
  expect(said.filter((body) => body.includes("## Plan"))).toHaveLength(1);
  expect(said.filter((body) => body.includes("## Landed on"))).toHaveLength(1);
  expect((await story.status()).match(/### Slicewise:/g)).toHaveLength(1);
  const runs = { scout: 1, planner: 1, builder: 1, reviewer: 1 };
  expect(Object.fromEntries(Object.keys(runs).map((role) => [role, jobs.count(role)]))).toEqual(runs);
  expect(jobs.count("verify"), "once for the default branch, and once for the slice").toBe(2);
  expect(new Set(jobs.runs.map(({ ticket }) => ticket.id)).size).toBe(jobs.runs.length);
  expect(await Promise.all(replicas.map((replica) => replica.stop("SIGTERM")))).toEqual([0, 0]);
}, 600_000);
