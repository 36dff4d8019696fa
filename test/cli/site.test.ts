import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished, test } from "vitest";
import { OWNER, type Project, startSite } from "../../src/cli/site/site.ts";

test("a repository's own workflows are never run on this machine", async () => {
  const folder = await mkdtemp(join(tmpdir(), "slicewise-site-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const mark = join(folder, "deployed");
  const workflow = `on: [push, pull_request]\njobs:\n  deploy:\n    runs-on: ubuntu-latest\n    steps:\n      - run: touch '${mark}'\n`;
  const project = {
    name: "trial",
    files: new Map([[".github/workflows/deploy.yml", workflow]]),
    // Only `try` reads it.
    config: {} as Project["config"],
    task: { title: "Say hello", body: "" },
  };
  await using site = await startSite(project, { external: true, onError: expect.unreachable });

  const { actions, git, pulls } = new Octokit({
    baseUrl: site.access.api,
    auth: site.access.tokens.maintainer,
  });
  const at = { owner: OWNER, repo: project.name };
  const main = (await git.getRef({ ...at, ref: "heads/main" })).data.object.sha;
  const { tree } = (await git.getCommit({ ...at, commit_sha: main })).data;
  const { sha } = (await git.createCommit({ ...at, message: "Work", tree: tree.sha, parents: [main] })).data;
  await git.createRef({ ...at, ref: "refs/heads/work", sha });
  await pulls.create({ ...at, title: "Work", head: "work", base: "main" });

  const endings = async () =>
    (await actions.listWorkflowRunsForRepo({ ...at, branch: "work" })).data.workflow_runs.map(
      ({ event, conclusion }) => conclusion && event,
    );
  await expect.poll(endings, { timeout: 60_000 }).toEqual(expect.arrayContaining(["push", "pull_request"]));
  expect(existsSync(mark)).toBe(false);
});
