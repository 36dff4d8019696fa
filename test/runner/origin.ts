import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createGunzip } from "node:zlib";
import type { AgentAdapter } from "../../src/runner/agents/adapter.ts";
import type { Wire } from "../../src/runner/network/wire.ts";
import { runJob } from "../../src/runner/run.ts";
import type { Job } from "../../src/runner/support/job.ts";
import { resultSchema } from "../../src/ticket/result.ts";
import type { AgentCall, AgentTicket, VerifyTicket } from "../../src/ticket/ticket.ts";
import { InstantClock } from "../support/instant-clock.ts";

export const TOKEN = "ghs_dummy-job-token-for-tests";
export const BASIC_TOKEN = Buffer.from(`x-access-token:${TOKEN}`).toString("base64");
export const RUN_ID = 5000;

export type Origin = Awaited<ReturnType<typeof startOrigin>>;
export type Files = Record<string, string | Buffer | null>;

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** One private repository on loopback, with the little of GitHub that a job reads. */
export async function startOrigin(files: Files = { "README.md": "Sample\n" }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "slicewise-origin-")));
  const repo = join(root, "repo");
  const git = (args: string[], input?: string) =>
    execFileSync(
      "git",
      ["-c", "user.name=developer", "-c", "user.email=developer@example.invalid", ...args],
      {
        cwd: repo,
        env: GIT_ENV,
        input,
        stdio: "pipe",
        encoding: "utf8",
      },
    ).trim();

  const commit = (changes: Files) => {
    for (const [path, content] of Object.entries(changes)) {
      mkdirSync(dirname(join(repo, path)), { recursive: true });
      if (content === null) rmSync(join(repo, path));
      else writeFileSync(join(repo, path), content);
    }
    git(["add", "--all", "--force"]);
    git(["commit", "--quiet", "--allow-empty", "--message=Change"]);
    return git(["rev-parse", "HEAD"]);
  };
  mkdirSync(repo);
  git(["init", "--quiet"]);
  const head = commit(files);

  const api = {
    blobs: new Map<string, string>(),
    /** Newest first. */
    runs: [] as { id: number; display_title: string; created_at: string }[],
    /** Statuses for the next listings of runs. */
    listingFailures: [] as number[],
    failureBody: {},
  };
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    if (url.pathname.startsWith("/owner/sample.git/")) return serveGit(repo, request, response);

    const reply = (status: number, body: object = {}) =>
      void response.writeHead(status).end(JSON.stringify(body));
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return reply(401);
    if (url.pathname.startsWith("/repos/owner/former-name/"))
      return void response.writeHead(301, { location: request.url?.replace("former-name", "sample") }).end();
    if (url.pathname === "/repos/owner/sample/actions/workflows/slicewise.yml/runs") {
      const [page, size] = [Number(url.searchParams.get("page")), Number(url.searchParams.get("per_page"))];
      const failure = api.listingFailures.shift();
      return failure
        ? reply(failure, api.failureBody)
        : reply(200, { workflow_runs: api.runs.slice((page - 1) * size, page * size) });
    }
    const blob = api.blobs.get(url.pathname.replace("/repos/owner/sample/git/blobs/", ""));
    if (blob === undefined) return reply(404);
    return reply(200, {
      encoding: "base64",
      content: Buffer.from(blob).toString("base64").replace(/.{60}/g, "$&\n"),
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const upload = (ticket: object) => {
    const blob = git(["hash-object", "--stdin"], JSON.stringify(ticket));
    api.blobs.set(blob, JSON.stringify(ticket));
    return blob;
  };

  const run = async (
    ticket: { id: string; kind: string },
    job: Partial<Job> = {},
    runAgent?: AgentAdapter,
    wire?: Wire,
  ) => {
    const lines: string[] = [];
    const { result, passed } = await runJob(
      {
        ticketId: ticket.id,
        blob: job.blob ?? upload(ticket),
        kind: ticket.kind,
        token: TOKEN,
        apiUrl: url,
        serverUrl: url,
        repository: "owner/sample",
        runId: RUN_ID,
        runAttempt: 1,
        checkoutDir: repo,
        tempDir: join(root, "temp"),
        log: (text) => lines.push(text),
        clock: new InstantClock(),
        ...job,
        env: { PATH: process.env.PATH, ...job.env },
      },
      { runAgent, wire },
    );
    return { result: resultSchema.parse(result) as any, passed, log: lines.join("\n") };
  };

  return {
    root,
    repo,
    url,
    head,
    api,
    commit,
    sh: (script: string) => execFileSync("sh", ["-ec", script], { cwd: repo, env: GIT_ENV, stdio: "pipe" }),
    upload,
    run,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await once(server.close(), "close");
      rmSync(root, { recursive: true, force: true });
    },
  };
}

/** Version 2 of git's smart HTTP protocol. */
function serveGit(repo: string, request: IncomingMessage, response: ServerResponse) {
  if (request.headers.authorization?.split(" ")[1] !== BASIC_TOKEN) {
    response.writeHead(401).end();
    return;
  }
  const advertise = request.method === "GET";
  const child = spawn(
    "git",
    ["upload-pack", "--stateless-rpc", ...(advertise ? ["--advertise-refs"] : []), repo],
    {
      env: { ...GIT_ENV, GIT_PROTOCOL: "version=2" },
    },
  );
  response.writeHead(200, {
    "content-type": `application/x-git-upload-pack-${advertise ? "advertisement" : "result"}`,
  });
  child.stdin.on("error", () => {});
  (request.headers["content-encoding"] === "gzip" ? request.pipe(createGunzip()) : request).pipe(child.stdin);
  child.stdout.pipe(response);
}

export function agentCall(fields: Partial<AgentCall> = {}): AgentCall {
  return {
    name: "call",
    role: "reviewer",
    agent: "claude",
    tier: "large",
    model: null,
    effort: null,
    access: "read",
    prompt: "Do the work.",
    schema: { type: "object", properties: { summary: { type: "string" } }, required: ["summary"] },
    context: {},
    maxUsd: 1,
    maxTurns: 10,
    ...fields,
  };
}

const common = (head: string) => ({
  version: 1 as const,
  id: "t1",
  head,
  setup: [],
  env: [],
  timeoutMinutes: 2,
});

export function agentTicket(head: string, fields: Partial<AgentTicket> = {}): AgentTicket {
  return { ...common(head), kind: "agent", calls: [agentCall()], ...fields };
}

export function verifyTicket(head: string, fields: Partial<VerifyTicket> = {}): VerifyTicket {
  return { ...common(head), kind: "verify", commands: [], proof: null, ...fields };
}

/** A ticket whose one call is a custom agent's shell command. */
export function commandTicket(head: string, command: string, call: Partial<AgentCall> = {}) {
  return agentTicket(head, { calls: [agentCall({ agent: { command }, ...call })] });
}

export const reporting: AgentAdapter = async ({ name }) => ({
  name,
  outcome: "reported",
  report: {},
  usage: {},
});

/** A dead process that nobody has reaped yet does not count. */
export function isRunning(pid: string) {
  // A small Linux system has no `ps`.
  const [program, ...args] =
    process.platform === "linux"
      ? ["sed", "s/.*) //", `/proc/${pid.trim()}/stat`]
      : ["ps", "-o", "stat=", "-p", pid.trim()];
  return /^[^Z]/.test(spawnSync(program, args, { encoding: "utf8" }).stdout.trim());
}
