import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { examine } from "../../src/cli/doctor/examine.ts";
import { forEnterpriseServer } from "../../src/cli/init/enterprise.ts";
import { installedFiles, WORKFLOW_PATH } from "../../src/cli/support/installation.ts";
import { inProject } from "../runner/programs.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { FULL_NAME, REPO } from "../support/story/person.ts";
import { configFile, startAcceptedTask, startStory, type Story } from "../support/story/story.ts";
import { planOf } from "../support/story/toy-agent.ts";

const WORKFLOW = forEnterpriseServer(readFileSync(inProject("templates/slicewise.yml"), "utf8"));

const dispatches = ({ exchanges }: Story) =>
  exchanges.filter(({ route }) => route?.endsWith("/dispatches")).map(({ status }) => status);

test("on Enterprise Server 3.19 a task gets to its merge, and only its first dispatch is refused", async () => {
  await using story = await startAcceptedTask({
    isEnterpriseServer: true,
    plan: planOf("apple", "pear after s1"),
    files: { [WORKFLOW_PATH]: WORKFLOW },
  });
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.file("src/pear.txt")).toBe("pear\n");
  expect((await story.issue(1)).state).toBe("closed");
  expect(dispatches(story)).toEqual([422, ...story.jobs.runs.map(() => 204)]);
});

test("doctor says how the workflow must change there, assumes no address, and can start a run", async () => {
  const installed = await installedFiles(configFile());
  await using story = await startStory({ isEnterpriseServer: true, files: Object.fromEntries(installed) });
  const { app, apiUrl } = story.github;
  const env = { APP_ID: `${app.id}`, PRIVATE_KEY: app.privateKey, GITHUB_API_URL: apiUrl };
  async function doctor(run: boolean) {
    let report = "";
    for await (const { check, status, summary, fix } of examine(env, temporaryFolder(), { run, poll: true }))
      report += `${check} ${status}: ${summary} ${fix ?? ""}\n`;
    return report;
  }
  expect(await doctor(false)).toMatch(
    /^workflow fail: .*cache-mode.*\nworkflow fail: .*upload-artifact@\w+ # v3.*\nworkflow warn: .*`runs-on`/m,
  );

  await story.maintainer.pushes("main", { [WORKFLOW_PATH]: WORKFLOW });
  const parameters = { operator: "ends_with", pattern: "example.com" };
  const { data } = await story.maintainer.api.request(`POST /repos/${FULL_NAME}/rulesets`, {
    name: "Addresses",
    enforcement: "active",
    conditions: { ref_name: { include: ["~ALL"], exclude: [] } },
    rules: [{ type: "deletion" }],
  });
  // The stand-in has no rules on addresses.
  const body = ["commit_author_email_pattern", "committer_email_pattern"].map((type) => ({
    type,
    parameters,
    ruleset_id: data.id,
  }));
  story.github.intercept(({ route }) =>
    route?.includes("/rules/branches/") ? { when: "before", status: 200, body } : undefined,
  );
  const report = await doctor(true);
  expect(report).toMatch(/^workflow warn: The job `verify`.*warn: The ruleset "Addresses".*^run ok:/ms);
  expect(report).not.toContain("github.com");
  // The runs start together, so more than one may be refused before the first refusal is known.
  expect(dispatches(story).filter((status) => status !== 422)).toEqual([204, 204, 204, 204]);
});

test("a run fails there on a GitHub-hosted runner, or with a newer upload", async () => {
  await using story = await startStory({
    isEnterpriseServer: true,
    async executeRun(request) {
      const job = request.startJob("agent", {});
      await job.uploadArtifact("result", new Map([["result.json", Buffer.from("{}")]]));
      job.finish("success");
    },
  });
  const { maintainer } = story;
  const inputs = { id: "t", blob: "b", kind: "agent" };
  for (const text of [
    WORKFLOW.replace(/runs-on.*/, "runs-on: ubuntu-latest"),
    WORKFLOW.replace(/upload-artifact@.*/, "upload-artifact@v4"),
    WORKFLOW,
  ]) {
    await maintainer.pushes("main", { [WORKFLOW_PATH]: text });
    await maintainer.does((api) =>
      api.actions.createWorkflowDispatch({ ...REPO, workflow_id: "slicewise.yml", ref: "main", inputs }),
    );
  }
  const { data } = await maintainer.api.actions.listWorkflowRuns({ ...REPO, workflow_id: "slicewise.yml" });
  expect(data.workflow_runs.map(({ conclusion }) => conclusion)).toEqual(["success", "failure", "failure"]);
});
