/** Today's App, with a repository that still has a release's workflow, Action and agent. They really run. */

import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { issueFrom } from "../../src/cli/support/issue-text.ts";
import { commandTicket, startOrigin } from "../runner/origin.ts";
import { runAction } from "../runner/run-action.ts";
import { opensPullFromFork } from "../stories/gates/acts.ts";
import { REPO } from "../support/story/person.ts";
import { configFile, type Story, startStory } from "../support/story/story.ts";
import { folderOf, RELEASES, upgradeAt } from "./fixtures.ts";
import { SAMPLE_CONFIG, unpackInstalled } from "./installed.ts";

const TODAYS_AGENT = `node ${resolve("examples/agent.mjs")}`;

const LOOKS_FOR_EDITS = `const fs = require("fs");
  const { prompt, workspace } = JSON.parse(fs.readFileSync(0, "utf8"));
  const found = fs.existsSync(workspace + "/half.txt");
  fs.writeFileSync(workspace + "/own.txt", "own");
  console.log(JSON.stringify({ report: { found, wasTold: prompt.includes("## Unfinished work") } }));`;

describe.for(RELEASES)("with what %s installed", { timeout: 600_000 }, (release) => {
  test("the sample goes from label to merge", async () => {
    const { manifest, files, task, executeRun } = await unpackInstalled(folderOf(release));
    const repository = {
      files: new Map<string, Buffer | string>([...files, ...Object.entries(SAMPLE_CONFIG)]),
    };
    await using story = await startStory({ manifest, executeRun, repository });
    const { maintainer } = story;
    await maintainer.labels(await maintainer.opensIssue(task.title, task.body));
    await maintainer.comments(1, "/sw answer");
    await maintainer.comments(1, "/uat accept");
    expect(await accept(story)).toEqual(LANDED);
  });

  test.for([
    ["today's tester is heard", TODAYS_AGENT, "passed first time for C1."],
    [
      "its agent is no tester, and the task goes on",
      "example-agent",
      "no acceptance test. The agent's report had no list",
    ],
  ])("%s", async ([, tester, result]) => {
    const { manifest, files, executeRun } = await unpackInstalled(folderOf(release));
    const config = configFile({
      verify: ["node --test"],
      agent: { command: TODAYS_AGENT },
      roles: { tester: { agent: { command: tester } } },
      research: "auto",
      review: { reviewers: 1 },
      proof: { acceptanceTests: true },
    });
    const repository = {
      files: new Map<string, Buffer | string>([...files, [".github/slicewise.yml", config]]),
    };
    await using story = await startStory({ manifest, executeRun, repository });
    const { title, body } = issueFrom(await readFile("examples/small-task.md", "utf8"));
    await story.maintainer.labels(await story.maintainer.opensIssue(title, body), "slicewise:afk");
    expect(await story.lastSaid(await story.pullOf("task"))).toContain(result);
  });

  test("a question is answered", async () => {
    const { manifest, files, executeRun } = await unpackInstalled(folderOf(release));
    const repository = {
      files: new Map<string, Buffer | string>([...files, ...Object.entries(SAMPLE_CONFIG)]),
    };
    await using story = await startStory({ manifest, executeRun, repository });
    await story.maintainer.comments(await story.maintainer.opensIssue(), "/sw ask Where is a recipe read?");
    expect(await story.said(1)).toEqual([
      expect.stringMatching(/`parseRecipe` reads the file.*src\/recipe.js:\d.*did not say whether/s),
    ]);
  });

  test("a ticket's images are dropped, the work goes on, and the writer is told", async () => {
    const { manifest, files, task, executeRun } = await unpackInstalled(folderOf(release));
    const repository = {
      files: new Map<string, Buffer | string>([...files, ...Object.entries(SAMPLE_CONFIG)]),
    };
    await using story = await startStory({ manifest, executeRun, repository });
    const { maintainer, github } = story;
    const image = `![Image](${github.attach(Buffer.from("GIF89a"))})`;
    await maintainer.labels(await maintainer.opensIssue(task.title, `${task.body}\n\n${image}`));
    expect(await story.status()).toMatch(
      /Waiting for .*answer[^]*the installed Action is too old for images/,
    );
  });

  test("a ticket's kept edits are dropped, and the agent is not told that it has them", async () => {
    await using origin = await startOrigin();
    const { files } = await unpackInstalled(folderOf(release));
    const ticket = commandTicket(origin.head, `node -e '${LOOKS_FOR_EDITS}'`, { access: "write" });
    const edits = [{ action: "write", path: "half.txt", mode: "100644", base64: btoa("half") } as const];
    const script = files.get(".github/actions/slicewise/index.cjs") ?? "";

    expect(await runAction(origin, script, { ...ticket, version: 1, edits })).toMatchObject({
      calls: [{ report: { found: false, wasTold: false } }],
      changes: [{ path: "own.txt" }],
    });
  });

  test("a writer's branch is proven, and a fork's code is refused", async () => {
    const { manifest, files, executeRun } = await unpackInstalled(folderOf(release));
    const config = { ".github/slicewise.yml": "proof:\n  test: sh {files}\n" };
    const repository = { files: new Map<string, Buffer | string>([...files, ...Object.entries(config)]) };
    await using story = await startStory({ manifest, executeRun, repository });
    const change = { "src/new.txt": "new\n", "test/new.sh": "test -f src/new.txt\n" };
    const own = await story.developer.opensPull({ files: change });
    const fork = await opensPullFromFork(story, story.visitor, change);
    for (const pull of [own, fork]) await story.maintainer.comments(pull, "/sw proof");
    expect(await story.check(own, "proof")).toMatchObject({
      title: "Proven",
      // This Action takes no hunk back, so nothing is said of them either way.
      summary: expect.not.stringMatching(/taken back|a test needs/),
    });
    expect(await story.check(fork, "proof")).toMatchObject({
      state: "failure",
      summary: expect.stringMatching(/too old.*version 3.*slicewise init/),
    });
  });

  test("the sample that it left half built is finished", async () => {
    await using upgrade = await upgradeAt(
      { release, moment: "sample/building", from: "db" },
      { runsInstalled: true },
    );
    expect(await accept(upgrade.story)).toEqual(LANDED);
  });
});

const LANDED = {
  labels: ["sw:phase/done"],
  pulls: ["s1", "s2", "s3", "task"].map((lane) => `slicewise/1/${lane} is merged`),
  failedRuns: [],
  // The agent's one mistake was found and mended.
  quantity: expect.stringContaining("Number(whole"),
  units: expect.stringContaining("kg"),
};

async function accept(story: Story) {
  const { api } = story.maintainer;
  await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
  const runs = await api.paginate(api.actions.listWorkflowRunsForRepo, REPO);
  const pulls = await story.pulls();
  return {
    labels: await story.labels(1),
    pulls: pulls.map(({ head, merged_at }) => `${head.ref} is ${merged_at ? "merged" : "not merged"}`).sort(),
    failedRuns: runs.filter(({ conclusion }) => conclusion !== "success").map((run) => run.display_title),
    quantity: await story.file("src/quantity.js"),
    units: await story.file("src/units.js"),
  };
}
