/** A fork's code in the real runner, in a job that has everything that it must not get. */

import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { needBubblewrap } from "../../support/need.ts";
import { type Story, startStory } from "../../support/story/story.ts";
import { opensPullFromFork } from "../gates/acts.ts";
import { APPLE, PROOF } from "./acts.ts";

function plant(path: string, content: string, mode = 0o644): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

const folderOf = (story: Story) => dirname(story.dataFile);

test("a fork's code never runs beside a secret, though a writer's branch gets what the config names", async (context) => {
  needBubblewrap(context);
  const config = { proof: PROOF, setup: ["sh look.sh > seen"], env: ["DEPLOY_KEY"], caches: ["~/.npm"] };
  await using story = await startStory({ config, files: { "look.sh": "true\n" } });
  const { developer, visitor, maintainer, jobs } = story;
  // The story's own folder may lie under /dev, of which isolation shows nothing.
  const home = mkdtempSync(join(tmpdir(), "slicewise-home-"));
  context.onTestFinished(() => rmSync(home, { recursive: true }));
  plant(join(home, ".npm/package"), "FOUND_cache\n");
  plant(join(home, ".cargo/registry/crate"), "FOUND_crate\n");
  plant(join(home, ".cargo/credentials.toml"), "FOUND_credentials\n");
  plant(join(home, ".cargo/bin/tool"), "#!/bin/sh\necho FOUND_tool\n", 0o755);
  jobs.variables = {
    HOME: home,
    PATH: `${home}/.cargo/bin:${process.env.PATH}`,
    DEPLOY_KEY: "FOUND_variable",
    SLICEWISE_REGISTRY_TOKEN: "dummy-registry-token",
    SLICEWISE_SUBMODULE_TOKEN: "FOUND_submodule_token",
    HTTPS_PROXY: "http://user:FOUND_password@127.0.0.1:9",
  };
  const files = {
    ...APPLE,
    "look.sh": `tool; env; cat ~/.npm/* ${home}/.npm/* ${home}/.cargo/registry/* ${home}/.cargo/*.toml 2>&1
      [ -n "$SLICEWISE_REGISTRY_TOKEN" ] && echo FOUND_registry_token
      [ -e /proc/${process.pid}/environ ] && echo FOUND_runner; true\n`,
    "test/apple.sh": `grep -o 'FOUND_[a-z_]*' seen\n${APPLE["test/apple.sh"]}`,
  };
  const found = (text: string) => [...new Set(text.match(/(?<=FOUND_)[a-z_]+/g))].sort();

  const own = await developer.opensPull({ files });
  await maintainer.comments(own, "/sw proof");
  expect(found((await story.check(own, "proof")).summary)).toEqual([
    "cache",
    "crate",
    "credentials",
    "password",
    "registry_token",
    "tool",
    "variable",
  ]);

  const more = {
    docker: true,
    checkout: { submodules: true },
    verify: ["sh test/apple.sh"],
    agent: { command: "toy" },
  };
  await maintainer.pushes("main", { ".github/slicewise.yml": JSON.stringify({ ...config, ...more }) });
  const fork = await opensPullFromFork(story, visitor, files);
  await maintainer.comments(fork, "/sw proof");
  await maintainer.comments(fork, "/uat");
  const { title, summary } = await story.check(fork, "proof");
  expect([title, found(summary), found(await story.lastSaid(fork))]).toEqual(["Proven", ["tool"], ["tool"]]);
  expect(summary).not.toContain("had Docker");
  const tickets = jobs.runs.map(({ ticket }) => ticket).filter((ticket) => "isFork" in ticket);
  expect(tickets).toHaveLength(2);
  for (const ticket of tickets) {
    expect(ticket).toMatchObject({ version: 3, env: [], caches: [], checkout: { submodules: false } });
    expect(ticket).not.toHaveProperty("docker");
  }
});

test.each<[string, (story: Story) => Record<string, string>, string]>([
  ["isolation is off", () => ({ SLICEWISE_ISOLATION: "off" }), "SLICEWISE_ISOLATION is off"],
  [
    "bubblewrap does not work",
    (story) => ({
      PATH: `${dirname(plant(join(folderOf(story), "bin/bwrap"), "#!/bin/sh\nexit 1\n", 0o755))}:${process.env.PATH}`,
    }),
    "Use a Linux runner with bubblewrap",
  ],
  ["Docker listens on the network", () => ({ DOCKER_HOST: "tcp://docker.invalid:2375" }), "DOCKER_HOST"],
])("a fork's code is refused where %s, though the job holds no secret", async (_where, variables, advice) => {
  await using story = await startStory({ config: { proof: PROOF } });
  const mark = join(folderOf(story), "mark");
  story.jobs.takesShortcuts = false;
  story.jobs.variables = variables(story);
  const pull = await opensPullFromFork(story, story.visitor, {
    ...APPLE,
    "test/apple.sh": `touch ${mark}\n`,
  });
  await story.maintainer.comments(pull, "/sw proof");

  expect(await story.check(pull, "proof")).toMatchObject({
    state: "failure",
    title: "The proof was not completed",
    summary: expect.stringContaining(advice),
  });
  expect([existsSync(mark), story.jobs.runs.length]).toEqual([false, 1]);
});
