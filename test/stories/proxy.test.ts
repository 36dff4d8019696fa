import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { transform } from "esbuild";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "../../src/app/app.ts";
import { examine } from "../../src/cli/doctor/examine.ts";
import { register } from "../../src/cli/register/register.ts";
import { readProxy } from "../../src/cli/support/proxy-settings.ts";
import { readSettings } from "../../src/cli/support/serve-settings.ts";
import { createSlicewise } from "../../src/index.ts";
import { plainProbot, startGitHub, variables } from "../probot/host.ts";
import { inProject } from "../runner/programs.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { PATIENTLY } from "../support/serve.ts";
import { SELF, startStory } from "../support/story/story.ts";

/** A proxy on loopback, which forwards plain HTTP to loopback and refuses every tunnel. */
async function startProxy() {
  const seen: string[] = [];
  const signIns = new Set<unknown>();
  const server = createServer((incoming, outgoing) => {
    const { method, url = "", headers } = incoming;
    seen.push(`${method} ${url}`);
    signIns.add(headers["proxy-authorization"]);
    if (new URL(url).hostname !== "127.0.0.1") return void outgoing.writeHead(403).end();
    const forwarded = request(url, { method, headers, agent: false }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  server.on("connect", ({ url }, socket) => {
    seen.push(`CONNECT ${url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, signIns, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("every request of the server goes through the proxy, a result's download too", async () => {
  const proxy = await startProxy();
  await using story = await startStory({ polls: true });
  await story.stopApp();
  await story.maintainer.labels(await story.maintainer.opensIssue());
  const { app, apiUrl } = story.github;
  const env = { APP_ID: `${app.id}`, PRIVATE_KEY: app.privateKey, GITHUB_API_URL: apiUrl };
  const given = {
    ...variables(),
    ...env,
    SLICEWISE_SWEEP_SECONDS: "60",
    HTTP_PROXY: `me:p%40ss@${proxy.address}`,
  };
  const before = story.exchanges.length;
  const settings = readSettings(given, temporaryFolder(), { poll: true });
  const server = await startApp({ ...settings, sweepSeconds: 0, logLevel: "silent", clock: story.clock });
  for (let sweeps = 0; sweeps < 3; sweeps++) {
    await server.sweep();
    await server.idle();
    await story.github.idle();
  }
  await server.close();

  expect(await story.labels(1)).toEqual(["sw:needs-you", "sw:phase/plan"]);
  const own = story.exchanges.slice(before).filter(({ who }) => who === SELF || who === "app");
  const toApi = proxy.seen.filter((line) => line.includes(`${apiUrl}/`));
  expect(toApi).toHaveLength(own.length);
  expect(proxy.seen.length - toApi.length, "downloads").toBe(story.jobs.runs.length);
  expect([...proxy.signIns]).toEqual([`Basic ${btoa("me:p@ss")}`]);
});

test("doctor goes through the proxy, unless NO_PROXY names the host", async () => {
  const proxy = await startProxy();
  let requests = 0;
  const { github } = await startGitHub({ onExchange: () => requests++ });
  const { app, apiUrl } = github;
  const env = {
    APP_ID: `${app.id}`,
    PRIVATE_KEY: app.privateKey,
    GITHUB_API_URL: apiUrl,
    http_proxy: proxy.address,
  };
  async function doctor(more: object) {
    requests = 0;
    const statuses: Record<string, string> = {};
    for await (const { check, status } of examine({ ...env, ...more }, temporaryFolder(), { poll: true }))
      statuses[check] = status;
    expect(statuses["sign-in"]).toBe("ok");
  }
  await doctor({ NO_PROXY: "127.0.0.1", no_proxy: "example.com" });
  expect(proxy.seen).toEqual([]);
  await doctor({});
  expect(proxy.seen).toHaveLength(requests);
});

test("registration asks for the App's key through the proxy", async () => {
  const proxy = await startProxy();
  const { apiUrl } = (await startGitHub()).github;
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  const stop = new AbortController();
  const given = { GITHUB_API_URL: apiUrl, HOST: "127.0.0.1", PORT: "0", HTTP_PROXY: proxy.address };
  const ended = register({ variables: given, folder: temporaryFolder(), poll: true, signal: stop.signal });
  const link = new URL(await vi.waitUntil(() => /http:\S+/.exec(printed.mock.lastCall?.[0])?.[0], PATIENTLY));
  const proposal = await (await fetch(link, { method: "POST", body: link.searchParams })).text();
  await (await fetch(`${link.origin}/registered?code=old&${/state=\w+/.exec(proposal)?.[0]}`)).text();
  stop.abort();
  await ended;
  expect(proxy.seen).toEqual([`POST ${apiUrl}/app-manifests/old/conversions`]);
});

test("an https address is tunnelled through HTTPS_PROXY, and a refusal is not blamed on the key", async () => {
  const [plain, secure] = [await startProxy(), await startProxy()];
  const { github } = await startGitHub();
  const { host } = new URL(github.apiUrl);
  const env = {
    ...variables(),
    APP_ID: `${github.app.id}`,
    PRIVATE_KEY: github.app.privateKey,
    WEBHOOK_SECRET: github.app.webhookSecret,
    GITHUB_API_URL: `https://${host}`,
    HTTP_PROXY: plain.address,
    HTTPS_PROXY: `http://${secure.address}`,
  };
  const settings = readSettings(env, temporaryFolder());
  await expect(startApp({ ...settings, port: 0, logLevel: "silent" })).rejects.toThrow(
    /Cannot sign in.*HTTPS_PROXY/,
  );
  expect([plain.seen, secure.seen]).toEqual([[], [`CONNECT ${host}`]]);
});

test("HTTP_PROXY alone takes no https address", async () => {
  const { address, seen } = await startProxy();
  // The proxy is its own target here, and speaks no TLS, so the request fails by either route.
  await expect(readProxy({ HTTP_PROXY: address }).fetch?.(`https://${address}`)).rejects.toThrow(
    "fetch failed",
  );
  expect(seen).toEqual([]);
});

test("inside a host Probot, only Slicewise's requests go through the proxy", async () => {
  const proxy = await startProxy();
  const { github } = await startGitHub();
  const host = plainProbot(github.app, { baseUrl: github.apiUrl });
  const app = createSlicewise({ env: { ...variables(), HTTP_PROXY: proxy.address } });
  await host.load(app);
  await app.close();
  await (await host.auth()).request("GET /app/installations");
  expect(proxy.seen).toEqual([`GET ${github.apiUrl}/app`]);
});

test("a dispatcher that the host has set for the whole process stays in place", async () => {
  const { address } = await startProxy();
  // This needs a process that has not loaded undici yet.
  const { code } = await transform(readFileSync(inProject("src/github/client/proxy.ts")), { loader: "ts" });
  const script = `${code}
    const shared = Symbol.for("undici.globalDispatcher.1");
    const hosts = (globalThis[shared] = { dispatch() {} });
    await fetchThrough({ httpProxy: "", httpsProxy: "http://${address}", noProxy: "" })("https://${address}").catch(() => {});
    console.log(globalThis[shared] === hosts);`;
  const { stdout } = await execa(process.execPath, ["--input-type=module"], {
    input: script,
    cwd: inProject("."),
  });
  expect(stdout).toBe("true");
});

test("a proxy that is no web address is refused without being quoted, and NO_PROXY=* turns any off", () => {
  expect(readProxy({ HTTPS_PROXY: "socks5://me:secret@proxy.example.com" }).problems).toEqual([
    expect.stringMatching(/^HTTPS_PROXY must be (?!.*secret)/),
  ]);
  expect(readProxy({ HTTPS_PROXY: "socks5://proxy.example.com", NO_PROXY: "*" })).toEqual({ problems: [] });
});
