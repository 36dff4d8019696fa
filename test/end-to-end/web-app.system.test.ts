/** The workflow file, the bundled runner under bubblewrap with a restricted network, a running web application and real Chromium. */

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { createWorkflowExecutor } from "../../src/sandbox/actions/engine/workflow-executor.ts";
import { inProject } from "../runner/programs.ts";
import { freePort } from "../support/free-port.ts";
import { need, needBubblewrap, PATH } from "../support/need.ts";
import { startStory } from "../support/story/story.ts";

const APP = inProject("test/fixtures/web-app");

function filesIn(folder: string, prefix = "") {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [prefix + path, readFileSync(join(folder, path))]));
}

test("a web application goes from label to merge, proven in Chromium against its running service", {
  timeout: 400_000,
}, async (context) => {
  needBubblewrap(context);
  need(context, "chromium", "--version");
  const port = await freePort();
  const env = {
    SHOP_URL: `http://localhost:${port}`,
    PLAYWRIGHT: inProject("test/tools/node_modules/playwright-core"),
    CHROMIUM: PATH.split(delimiter)
      .map((folder) => join(folder, "chromium"))
      .find(existsSync)!,
  };
  await using story = await startStory({
    config: {
      verify: ["node test/list.cjs"],
      services: { shop: { port, run: "node server.cjs", health: "/health" } },
      network: { mode: "restricted" },
      env: Object.keys(env),
      agent: { command: "node .github/agent/agent.cjs" },
      research: "auto",
      review: { reviewers: 1 },
    },
    executeRun: createWorkflowExecutor({ env: { ...env, PATH, SLICEWISE_ISOLATION: "on" } }),
    files: {
      ...filesIn(join(APP, "before")),
      ...filesIn(APP, ".github/agent/"),
      ".github/actions/slicewise/action.yml": readFileSync(inProject("templates/action.yml")),
      ".github/actions/slicewise/index.cjs": readFileSync(inProject("dist/action/index.cjs")),
    },
  });
  const { maintainer } = story;
  const task = await maintainer.opensIssue();
  await maintainer.labels(task);
  const plan = await story.lastSaid(task);
  expect(plan, await story.status()).toContain("The page of shop says");
  expect(plan).toContain(`\`shop\` at \`localhost:${port}\` (this code)`);

  await maintainer.comments(task, "/uat accept");
  const pull = await story.pullOf("task");
  const verified = await story.check(pull, "verify");
  expect(verified.state, await story.status()).toBe("success");
  // The base's own page was served, and the browser found it wanting.
  expect(verified.summary).toContain("The page has no count.");

  const sheet = await story.lastSaid(pull);
  expect(sheet, await story.status()).toContain(
    "The running page had no count, and after a restart 0 to buy.",
  );
  expect(sheet).toContain("C1 connected to the running `shop`.");
  expect(sheet).toMatch(/#artifacts\)[^]*- \*\*C1\*\* `2-count\.png`/);
  expect(sheet).toContain("**C1** I opened 2-count.png, which is 480 by 320.");
  expect(sheet).not.toContain("⚠️");

  await maintainer.comments(pull, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
  expect(await story.file("page.cjs")).toContain("to buy");
});
