/** The sample task through real server processes, in real time. `npm run faults` runs it: see docs/develop/testing.md. */

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, test } from "vitest";
import { startPostgres } from "../../support/postgres.ts";
import { bundleCli } from "./bundle.ts";
import { killingAtWrites, kindOfWrite, tally } from "./kills.ts";
import { SAMPLE } from "./maintainer.ts";
import { failingCalls, oneInEvery, webhookFates } from "./mishaps.ts";
import { outcomeOf, playToTheEnd, playWithoutWebhooks } from "./outcome.ts";
import { setUp } from "./play.ts";

/** Every kind of write is in one of these, so between them their plays kill at every write. */
const GROUPS = {
  checks: /check-runs/,
  "labels removed": /^DELETE .*labels/,
  "labels added": /labels/,
  "status edits": /issues\/comments/,
  git: /\/git\//,
  "anything else": /./,
};
const groupOf = (kind: string) => Object.entries(GROUPS).find(([, kinds]) => kinds.test(kind))?.[0];

function isAbout(ticket: any, slice: string): boolean {
  return ticket.calls[0].context.slice.id === slice;
}

async function playCleanly() {
  await using play = await setUp();
  return { outcome: await playToTheEnd(play) };
}

let cleanPlay: ReturnType<typeof playCleanly> | undefined;
const clean = () => (cleanPlay ??= playCleanly());

let cli = "";
beforeAll(async () => {
  const folder = await mkdtemp(join(tmpdir(), "slicewise-bundle-"));
  cli = await bundleCli(folder);
  return () => rm(folder, { recursive: true });
});

describe.concurrent("the sample task", () => {
  test("lands, with one round of fixes, when nothing goes wrong", async ({ expect }) => {
    const { outcome } = await clean();
    expect(
      outcome.topics,
      "the task, three slices, four pull requests and a follow-up with its item",
    ).toHaveLength(10);
    expect(outcome.topics.filter(({ state }) => state === "open")).toHaveLength(2);
    expect(Object.fromEntries(tally(outcome.runs))).toMatchObject({
      planner: 1,
      builder: 3,
      fixer: 1,
      reviewer: 4,
    });
    expect(outcome.branches).toEqual(["main"]);
  });

  test.for(Object.keys(GROUPS))(
    "ends as a clean play does when killed at every write of %s",
    async (group, { expect }) => {
      await using play = await setUp({ cli, isUnhurried: /labels|status/.test(group) });
      const { intercept, kills } = killingAtWrites(play, (kind) => groupOf(kind) === group);
      play.github.intercept(intercept);
      expect(await playToTheEnd(play)).toEqual((await clean()).outcome);
      expect(kills).not.toEqual([]);
      console.log(`Killed ${kills.length} times:`, tally(kills));
    },
  );

  test("ends as a clean play does with no webhook delivered at all", async ({ expect }) => {
    const { outcome, log } = await playWithoutWebhooks();
    expect(outcome).toEqual((await clean()).outcome);
    expect(log).not.toContain("Failed");
  });

  test("ends as a clean play does when kills, failed calls and stray webhooks come at once", async ({
    expect,
  }) => {
    await using play = await setUp({ env: { SLICEWISE_SWEEP_SECONDS: "2" }, isHasty: true });
    const killing = killingAtWrites(play, oneInEvery(60));
    const failing = failingCalls();
    play.github.intercept(
      async (request) => (await failing.intercept(request)) ?? killing.intercept(request),
    );
    play.relay.fate = webhookFates();
    await playToTheEnd(play);
    const { outcome } = await clean();
    // A server that is waiting out a failed call looks as if it were at rest, with a last label or reply to come.
    await expect.poll(() => outcomeOf(play), { interval: 2000, timeout: 180_000 }).toEqual(outcome);
    expect(killing.kills.length).toBeGreaterThan(1);
    expect(failing.lostReplies).not.toEqual([]);
    expect(Math.min(...Object.values(play.relay.counts))).toBeGreaterThan(10);
  });

  test("ends as a clean play does on three paced replicas, one killed as it opens a pull request", async (context) => {
    const { expect } = context;
    await using postgres = await startPostgres(context);
    await using play = await setUp({ env: { DATABASE_URL: postgres.url, SLICEWISE_WRITE_GAP_MS: "100" } });
    const { servers } = play;
    play.github.intercept(async (request) => {
      if (servers.live.length < 3 || kindOfWrite(request) !== "POST /pulls") return undefined;
      const running = await servers.metric("slicewise_keys_running");
      const atWork = servers.live.filter((_, index) => running[index] === 1);
      if (atWork.length === 1) await servers.stop("SIGKILL", atWork);
      return undefined;
    });
    servers.start();
    servers.start();
    expect(await playToTheEnd(play)).toEqual((await clean()).outcome);
    expect(servers.live).toHaveLength(2);
    expect(await servers.metric("slicewise_takeovers_total")).not.toEqual([0, 0]);
  });

  test("pauses, and merges nothing, when an old backup is restored", async ({ expect }) => {
    await using play = await setUp();
    const { api, github, jobs, servers } = play;
    const pulls = async () => (await api.pulls.list({ ...SAMPLE, state: "all" })).data;
    const atRest = async () => jobs.held.size === 0 && github.isIdle() && (await servers.areAtRest());

    // The backup knows of both reviews. Once they are done, s2's is all that its merge waits for.
    jobs.hold(({ role }) => role === "reviewer");
    await play.label();
    servers.start();
    await play.until(() => jobs.held.size === 2);
    expect(await servers.run(["backup", "old.gz"])).toMatchObject({ exitCode: 0 });
    const reviewOfS1 = jobs.runs.find(({ id, ticket }) => jobs.held.has(id) && isAbout(ticket, "s1"));
    jobs.held.get(reviewOfS1?.id ?? 0)?.();
    await play.until(() => jobs.count("reviewer") === 3);

    await servers.stop("SIGKILL");
    const restored = { DATABASE_URL: "restored.db" };
    expect(await servers.run(["backup", "--restore", "old.gz"], restored)).toMatchObject({ exitCode: 0 });
    const runs = jobs.runs.length;
    jobs.release();
    await github.idle();
    servers.start(restored);
    await play.until(async () => (await play.ownComments()).at(-1)?.includes("/sw retry"));
    await play.until(atRest);
    expect((await play.ownComments())[0]).toContain(
      "Paused: Slicewise's records of this task are out of date",
    );
    expect((await pulls()).map(({ state }) => state)).toEqual(["open", "open"]);
    expect(jobs.runs).toHaveLength(runs);

    await play.say(1, "/sw retry");
    await play.finish();
    const [{ topics, tree }, { outcome }] = [await outcomeOf(play), await clean()];
    expect(topics.map(({ title }) => title)).toEqual(outcome.topics.map(({ title }) => title));
    expect(tree).toBe(outcome.tree);
  });
});
