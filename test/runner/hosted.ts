/** Jobs on the stand-in, for tests that need several repositories, GitHub's access rules or Git LFS. */

import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import type { AgentAdapter } from "../../src/runner/agents/adapter.ts";
import { runJob } from "../../src/runner/run.ts";
import type { RunExecutor } from "../../src/sandbox/executor.ts";
import { gitEnvironment } from "../../src/sandbox/git/run.ts";
import { startStandIn } from "../../src/sandbox/stand-in.ts";
import { resultSchema } from "../../src/ticket/result.ts";
import type { Checkout, Ticket } from "../../src/ticket/ticket.ts";
import { reporting } from "./origin.ts";
import { PATH } from "../support/need.ts";

const WORKFLOW = "on: workflow_dispatch\njobs: {}\n";
const at = { owner: "acme", repo: "shop" };

/** The fields of a ticket that ask for this checkout. */
export const asking = (checkout: Partial<Checkout>) => ({
  version: 2 as const,
  checkout: { history: "recent" as const, submodules: false, lfs: false, ...checkout },
  branches: { default: "main", base: "main" },
});

/** An agent whose work is a shell script. */
export const scripted =
  (script: string): AgentAdapter =>
  async (call, place) => {
    await execa("bash", ["-ec", script], { cwd: place.workspace, env: place.env, extendEnv: false });
    return { ...(await reporting(call, place)), report: { prompt: call.prompt } };
  };

/** Jobs run in `acme/shop`, which is private. */
export async function startHost() {
  const root = await realpath(await mkdtemp(join(tmpdir(), "slicewise-host-")));
  let execute: RunExecutor = async () => {};
  const standIn = await startStandIn({
    manifest: "default_permissions: {}\ndefault_events: []",
    executeRun: (request) => execute(request),
  });
  onTestFinished(async () => {
    await standIn.close();
    await rm(root, { recursive: true, force: true });
  });
  const { token } = standIn.createAccount("developer");
  const client = new Octokit({ baseUrl: standIn.apiUrl, auth: token });
  const identity = { NAME: "developer", EMAIL: "developer@example.invalid" };
  const env = {
    ...gitEnvironment(),
    ...Object.fromEntries(
      ["AUTHOR", "COMMITTER"].flatMap((who) =>
        Object.entries(identity).map(([key, value]) => [`GIT_${who}_${key}`, value]),
      ),
    ),
    PATH,
    HOME: root,
    GIT_TERMINAL_PROMPT: "0",
  };

  /** Creates `acme/NAME`, and a clone in which `commit` runs a script, commits and pushes. */
  async function repository(name: string, { isPrivate = false } = {}) {
    const { gitUrl } = await standIn.createRepository({
      owner: "acme",
      name,
      private: isPrivate,
      files: new Map([[".github/workflows/slicewise.yml", WORKFLOW]]),
      collaborators: { developer: "admin" },
    });
    const cwd = join(root, name);
    await mkdir(cwd);
    const sh = async (script: string) =>
      (await execa("bash", ["-ec", script], { cwd, env, extendEnv: false })).stdout;
    await sh(`git clone -q ${gitUrl.replace("//", `//developer:${token}@`)} .`);
    const commit = (script: string) =>
      sh(
        `{ ${script}\ngit add -A; git commit -qm Change; git push -q origin HEAD; } >&2; git rev-parse HEAD`,
      );
    return { url: gitUrl, sh, commit };
  }

  async function run(ticket: Ticket, variables: Record<string, string> = {}, runAgent?: AgentAdapter) {
    const { sha: blob } = (await client.git.createBlob({ ...at, content: JSON.stringify(ticket) })).data;
    const lines: string[] = [];
    const finished = new Promise<Awaited<ReturnType<typeof runJob>>>((resolve) => {
      execute = async (request) => {
        const job = request.startJob("job", { contents: "read", actions: "read" });
        const place = { checkoutDir: root, tempDir: join(root, "temp"), env: { PATH, ...variables } };
        const inputs = { ticketId: ticket.id, blob, kind: ticket.kind, token: job.token };
        const log = (text: string) => void lines.push(text);
        resolve(
          await runJob(
            { ...request, ...place, ...inputs, isolation: variables.SLICEWISE_ISOLATION ?? "off", log },
            { runAgent },
          ),
        );
        job.finish("success");
      };
    });
    await client.actions.createWorkflowDispatch({ ...at, workflow_id: "slicewise.yml", ref: "main" });
    const { result, passed } = await finished;
    const outputs = result.kind === "verify" ? result.commands.map(({ output }) => output.trim()) : [];
    return { result: resultSchema.parse(result) as any, passed, outputs, log: lines.join("\n") };
  }

  return {
    root,
    url: standIn.apiUrl,
    token,
    repository,
    shop: await repository("shop", { isPrivate: true }),
    run,
  };
}

/** Shell commands that record a submodule without cloning it. */
export const pin = (path: string, url: string, commit: string) => `
  git config -f .gitmodules submodule.${path}.path ${path}; git config -f .gitmodules submodule.${path}.url '${url}'
  mkdir -p ${path}; git update-index --add --cacheinfo 160000,${commit},${path}`;

/** A command that fails if any of the job's files or variables holds a token of the stand-in, plain or in base64. */
export const HOLDS_NO_TOKEN = `! { env; find "$HOME/../.." -type f -exec cat {} +; } | grep -aE 'gh[ps]_[0-9a-f]{4}|${btoa("x-access-token:")}'`;
