/** Today's App takes over each recorded store of a release. */

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { REPO } from "../support/story/person.ts";
import type { Story } from "../support/story/story.ts";
import { fillStore, momentsOf, rowsOf, type Source, upgradeAt } from "./fixtures.ts";

/** Without `createDatabase`, the store is in SQLite. */
export function describeUpgrades(
  release: string,
  from: Source["from"],
  createDatabase?: (context: TestContext) => Promise<string>,
) {
  async function emptyStore(context: TestContext): Promise<string> {
    if (createDatabase) return createDatabase(context);
    const folder = await mkdtemp(join(tmpdir(), "slicewise-upgrade-"));
    onTestFinished(() => rm(folder, { recursive: true, force: true }));
    return join(folder, "slicewise.db");
  }

  /** The App has started and swept, and whatever it had put off has come due. */
  async function upgradeAndRest(moment: string, context: TestContext) {
    const databaseUrl = await createDatabase?.(context);
    const upgrade = await upgradeAt({ release, moment, from }, { databaseUrl });
    await upgrade.story.wait({ minutes: 2 });
    await upgrade.story.sweep();
    return upgrade;
  }

  test.for(momentsOf(release))("%s opens with every entry and field", async (moment, context) => {
    const source: Source = { release, moment, from };
    const url = await emptyStore(context);
    await fillStore(source, url);
    const store = await openStore(url);
    try {
      const rows = rowsOf(source, "ledger");
      expect(rows).not.toEqual([]);
      for (const { seq, at, event, ...key } of rows) {
        const entry = (await store.ledger.read(key))[seq - 1];
        expect(entry).toMatchObject({ seq, at, event: JSON.parse(event) });
      }
    } finally {
      await store.close();
    }
  });

  test("a task at its plan repeats no write, and is finished", async (context) => {
    await using upgrade = await upgradeAndRest("task/plan", context);
    const { story, sent } = upgrade;
    expect(sent()).toEqual([]);

    await story.release();
    await story.maintainer.comments(1, "/uat accept");
    await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
    expect(await outcomeOf(story)).toEqual({ ...FINISHED, slices: 3, followUps: 0 });
    expect([story.jobs.count("planner"), story.jobs.count("builder")]).toEqual([0, 3]);
  });

  test("a task in mid-build repeats no write, takes up its run in flight, and is finished", async (context) => {
    await using upgrade = await upgradeAndRest("task/building", context);
    const { story, sent } = upgrade;
    expect(sent()).toEqual([]);

    await story.release();
    await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
    expect(await outcomeOf(story)).toEqual({ ...FINISHED, slices: 3, followUps: 0 });
    expect([story.jobs.count("fixer"), story.jobs.count("builder")]).toEqual([1, 1]);
    expect(await story.file("src/pear.txt")).toBe("pear\nmended\n");
  });

  test("a task at its sheet repeats no write, and lands with its deferral", async (context) => {
    await using upgrade = await upgradeAndRest("task/sheet", context);
    const { story, sent } = upgrade;
    expect(sent()).toEqual([]);

    await story.release();
    await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
    expect(await outcomeOf(story)).toEqual({ ...FINISHED, slices: 4, followUps: 2 });
    expect(story.jobs.runs.filter(({ role }) => role !== "scribe")).toEqual([]);
  });

  test("a finished task repeats no write, and its lesson is remembered", async (context) => {
    await using upgrade = await upgradeAndRest("task/done", context);
    const { story, sent } = upgrade;
    expect(sent()).toEqual([]);

    await story.maintainer.comments(1, "/sw lessons");
    expect(await story.lastSaid(1)).toContain("Pears bruise.");
    expect(sent(), "a reaction and the answer").toHaveLength(2);
    expect(await outcomeOf(story)).toEqual({ ...FINISHED, slices: 4, followUps: 1 });
  });

  test("tasks with runs in flight, in trouble, or with a reply lost, repeat no write", async (context) => {
    await using upgrade = await upgradeAndRest("troubles/unfinished", context);
    const { story, sent } = upgrade;
    // The release held one landing for its write-up. That now opens and is verified, beside the same run.
    expect(sent()).toEqual([
      expect.stringMatching(/^POST \S+\/pulls .*"pen and ink"/),
      expect.stringMatching(/^POST \S+\/git\/blobs /),
      expect.stringMatching(/^POST \S+\/dispatches .*"id":"16-/),
    ]);
    expect(story.errors.splice(0), "the stored pause still held at the start").toEqual([
      expect.stringContaining("rate limit"),
    ]);
  });

  test("a waiver stays on its finding, and the other findings stay open", async (context) => {
    await using upgrade = await upgradeAndRest("pull/waived", context);
    const { story, sent } = upgrade;
    expect(sent()).toEqual([]);

    // A new head has its checks written afresh, by today's code.
    await story.developer.pushes("more-words", { "src/other.txt": "other\n" });
    expect(await story.gate(1)).toBe("failure");
    await story.colleague.resolves(1, "Two is no fruit");
    const { state, summary } = await story.check(1, "BLOCKER");
    expect(state).toBe("success");
    expect(summary).toMatch(/B1.*The list is unsorted.*The order is meant/);
    expect((await story.check(1, "MINOR")).summary).toMatch(/M1.*A dull word/);
  });
}

const FINISHED = {
  task: "closed",
  labels: ["sw:phase/done"],
  words: ["apple", "pear", "plum"],
  openSlices: 0,
  unmergedPulls: 0,
  landings: 1,
  branches: ["main"],
  saidTwice: [],
};

async function outcomeOf(story: Story) {
  const { api } = story.maintainer;
  const topics = await api.paginate(api.issues.listForRepo, { ...REPO, state: "all" });
  const [slices, pulls] = [await story.subIssues(1), await story.pulls()];
  const saidTwice = [];
  for (const { number } of topics) {
    const said = (await story.said(number)).map((body) => body.replaceAll(/<!--.*?-->/gs, ""));
    saidTwice.push(...said.filter((body, index) => said.indexOf(body) !== index));
  }
  const files = await Promise.all(FINISHED.words.map((word) => story.file(`src/${word}.txt`)));
  return {
    task: (await story.issue(1)).state,
    labels: await story.labels(1),
    words: files.map((text) => text?.split("\n")[0]),
    slices: slices.length,
    openSlices: slices.filter(({ state }) => state === "open").length,
    unmergedPulls: pulls.filter(({ merged_at }) => !merged_at).length,
    landings: pulls.length - slices.length,
    // A follow-up counts with its sub-issues.
    followUps: topics.length - pulls.length - slices.length - 1,
    branches: await story.branches(),
    saidTwice,
  };
}
