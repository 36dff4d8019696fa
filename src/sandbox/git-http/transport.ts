/** Git's smart HTTP protocol: clone, fetch and push. */

import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import type { Hono } from "hono";
import { exportRefs } from "../git/bare.ts";
import { gitEnvironment } from "../git/run.ts";
import { advanceMerges } from "../operations/merge-queue.ts";
import { plainRefusal } from "../refusal.ts";
import { authorizeGit } from "../state/access.ts";
import type { Credentials } from "../state/credentials.ts";
import { repositoryNamed } from "../state/lookup.ts";
import type { Repository, World } from "../state/model.ts";
import { receivePush } from "./receive.ts";

/** Version 2 of the protocol greets every fetch alike, with no refs, so git need be asked only once. */
let greeting: Buffer | undefined;

export function serveGit(app: Pick<Hono, "on">, world: World, credentials: Credentials): void {
  const paths = ["info/refs", "git-upload-pack", "git-receive-pack"].map((tail) => `/:owner/:name/${tail}`);
  app.on(["GET", "POST"], paths, async ({ req }) => {
    const [, owner = "", name = "", ...rest] = req.path.split("/");
    const endpoint = rest.join("/");
    const service = endpoint === "info/refs" ? req.query("service") : endpoint;
    const sent = Buffer.from(await req.arrayBuffer());
    const body = req.header("content-encoding") === "gzip" ? gunzipSync(sent) : sent;
    try {
      const repo = repositoryNamed(world, `${owner}/${name.replace(/\.git$/, "")}`);
      const caller = credentials.identify(req.header("authorization"));
      authorizeGit(caller, repo, service === "git-receive-pack" ? "write" : "read");
      if (endpoint !== "git-receive-pack") return await askBackend(repo, req.raw, endpoint, body);
      const report = receivePush(repo, caller, body);
      advanceMerges(world);
      return new Response(report, { headers: { "content-type": "application/x-git-receive-pack-result" } });
    } catch (error) {
      return plainRefusal(error);
    }
  });
}

async function askBackend(
  repo: Repository,
  request: Request,
  endpoint: string,
  body: Buffer,
): Promise<Response> {
  const isGreeting =
    request.method === "GET" &&
    request.url.endsWith("/info/refs?service=git-upload-pack") &&
    request.headers.get("git-protocol") === "version=2";
  const output = (isGreeting && greeting) || (await runBackend(repo, request, endpoint, body));
  const response = parseCgi(output);
  if (isGreeting && response.ok) greeting = output;
  return response;
}

async function runBackend(
  repo: Repository,
  request: Request,
  endpoint: string,
  body: Buffer,
): Promise<Buffer> {
  exportRefs(repo.gitDirectory, repo.refs);
  const { stdout } = await execa("git", ["http-backend"], {
    input: body,
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: Number.POSITIVE_INFINITY,
    // A refused fetch exits non-zero, and its output tells the client why.
    reject: false,
    extendEnv: false,
    env: {
      ...gitEnvironment(),
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROJECT_ROOT: repo.gitDirectory,
      GIT_PROTOCOL: request.headers.get("git-protocol") ?? "",
      PATH_INFO: `/${endpoint}`,
      QUERY_STRING: new URL(request.url).search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers.get("content-type") ?? "",
    },
  });
  return Buffer.from(stdout);
}

function parseCgi(output: Buffer): Response {
  const split = output.indexOf("\r\n\r\n");
  if (split === -1) throw new Error("git http-backend gave no answer. Is all of git installed?");
  const headers = new Headers();
  for (const [, name = "", value = ""] of output
    .toString("latin1", 0, split)
    .matchAll(/^([\w-]+): (.*)$/gm)) {
    headers.set(name, value);
  }
  const status = Number.parseInt(headers.get("status") ?? "200", 10);
  return new Response(output.subarray(split + 4), { status, headers });
}
