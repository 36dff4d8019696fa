/** The sample of `examples/`, as `init` sets it up, with agents that make no mistake. */

import { appendFile, cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { AgentInput } from "../../examples/agent/respond.mjs";
import { guessRepository } from "../../src/cli/detect/repository.ts";
import { renderConfig } from "../../src/cli/init/render.ts";
import { CONFIG_PATH, WORKFLOW_PATH } from "../../src/cli/support/installation.ts";
import { issueFrom, type IssueText } from "../../src/cli/support/issue-text.ts";
import type { Config } from "../../src/core/config/schema.ts";
import { ROLES } from "../../src/core/model/roles.ts";
import type { Script } from "../../test/support/story/toy-agent.ts";

const SAMPLE = "examples/sample-repo";
const CI =
  "name: CI\non: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n";

/** The sample needs no `setup`, but most projects do. */
export const SETUP = "true";
export const VERIFY = "node --test";
export const FIX_REQUEST = "/uat fix Say where the recipes are.";

export async function sampleFiles(process: Config["process"]): Promise<Map<string, string>> {
  const files = new Map([[".github/workflows/ci.yml", CI]]);
  for (const entry of await readdir(SAMPLE, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (entry.isFile()) files.set(relative(SAMPLE, file), await readFile(file, "utf8"));
  }
  const guess = guessRepository({
    path: "",
    files: [...files.keys()],
    has: (path) => files.has(path),
    read: (path) => files.get(path) ?? "",
  });
  const config = renderConfig({ ...guess, setup: [SETUP], verify: [VERIFY] });
  return files
    .set(CONFIG_PATH, config.replace(/^process: auto$/m, `process: ${process}`))
    .set(WORKFLOW_PATH, await readFile("templates/slicewise.yml", "utf8"));
}

export async function sampleIssue(name: "small" | "question" | "sample"): Promise<IssueText> {
  return issueFrom(await readFile(`examples/${name}-task.md`, "utf8"));
}

export const SCRIPT: Script = {
  ...Object.fromEntries(ROLES.map((role) => [role, respond])),
  async builder(input) {
    const report = await respond(input);
    // The sample plants a bug in this slice, for its reviewer to find.
    if (input.context.slice.scope.includes("src/quantity.js"))
      await cp("examples/agent/solutions/s1-fix", input.workspace, { recursive: true });
    return report;
  },
  // The fix brings a test, since proving that test is the slower case.
  async fixer(input) {
    const { workspace, context } = input;
    const cli = join(workspace, "src/cli.js");
    await writeFile(cli, (await readFile(cli, "utf8")).replace("Check the path", "Look in recipes/"));
    await appendFile(
      join(workspace, "test/missing.test.js"),
      'test("says where to look", () => assert.throws(() => run(["scale", "cake", "4"]), /Look in/));\n',
    );
    const answers = context.findings.map(({ id }) => ({ id, outcome: "fixed", explanation: "It says so." }));
    return { ...(await respond(input)), subject: "Say where to look", summary: "It says so.", answers };
  },
  async reviewer(input) {
    const judgements = input.context.openFindings.map(({ id }) => ({
      id,
      verdict: "fixed",
      reason: "It is.",
    }));
    return { ...(await respond(input)), vote: "ACCEPT", judgements };
  },
};

async function respond({ role, context, workspace }: AgentInput): Promise<object> {
  // The agent finds its solutions beside its own file, so it must stay out of the benchmark's bundle.
  const url = pathToFileURL(resolve("examples/agent/respond.mjs")).href;
  const agent = (await import(url)) as typeof import("../../examples/agent/respond.mjs");
  return (await agent.respond({ role, context, workspace })).report;
}
