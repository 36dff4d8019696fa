import { chmodSync, mkdirSync, readFileSync, rmdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readPublicUrl, webOrigin } from "../../src/cli/register/addresses.ts";
import { saveCredentials } from "../../src/cli/register/credentials.ts";
import { register } from "../../src/cli/register/register.ts";
import { registrationRoutes } from "../../src/cli/register/routes.ts";
import { readVariables } from "../../src/cli/support/variables.ts";
import { startStandIn } from "../../src/sandbox/stand-in.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { PATIENTLY, slicewise } from "../support/serve.ts";

const TOKEN = "a-token-from-the-log";

function unescaped(text = "") {
  return text.replaceAll("&quot;", '"').replaceAll("&#39;", "'").replaceAll("&amp;", "&");
}

/** The page's one form, as a browser would send it. */
function formIn(page: string) {
  const inputs = [...page.matchAll(/<input [^>]*name="(\w+)" value="([^"]*)"/g)];
  return {
    action: unescaped(/action="([^"]*)"/.exec(page)?.[1]),
    fields: Object.fromEntries(inputs.map(([, name, value]) => [name, unescaped(value)])),
  };
}

function post(fields: Record<string, string>, headers = {}) {
  return { method: "POST", body: new URLSearchParams(fields), headers, redirect: "manual" } as const;
}

async function startGitHub() {
  const clock = { ms: Date.now() };
  const github = await startStandIn({
    manifest: null,
    executeRun: async () => {},
    now: () => new Date(clock.ms),
  });
  onTestFinished(() => github.close());
  const signedIn = { authorization: `token ${github.createAccount("maintainer").token}` };
  async function submit(page: string, changes = {}) {
    const { action, fields } = formIn(page);
    return fetch(new URL(action, github.apiUrl), post({ ...fields, ...changes }, signedIn));
  }
  /** Plays the person on GitHub, and gives where they are sent back to. */
  async function create(proposal: string) {
    const created = await submit(await (await submit(proposal)).text());
    return new URL(created.headers.get("location") ?? "");
  }
  return { github, clock, submit, create };
}

async function startFlow(isPolling = true) {
  const hub = await startGitHub();
  const credentialsFile = join(temporaryFolder(), ".env");
  const onRegistered = vi.fn();
  const flow = {
    token: TOKEN,
    apiUrl: hub.github.apiUrl,
    isPolling,
    publicUrl: undefined,
    credentialsFile,
    onRegistered,
  };
  const routes = registrationRoutes(flow);
  const answer = async (fields = {}, headers = {}) =>
    routes.request("/register", post({ token: TOKEN, ...fields }, headers));
  return { ...hub, ...flow, routes, answer };
}

test("only the token opens the form, and only its state completes the flow", async () => {
  const { routes, answer, create, onRegistered, credentialsFile } = await startFlow();
  for (const path of ["/register", "/register?token=", `/register?token=${TOKEN}x`]) {
    const refused = await routes.request(path);
    expect([refused.status, (await refused.text()).includes(TOKEN)]).toEqual([403, false]);
  }
  expect((await answer({ token: "another" })).status).toBe(403);
  expect((await answer({ organization: "x".repeat(10_000) })).status).toBe(413);
  expect(await (await routes.request("/")).text()).toMatch(/^Slicewise has no GitHub App yet/);
  expect((await routes.request("/healthz")).status).toBe(200);
  expect((await routes.request("/readyz")).status).toBe(503);
  const { headers } = await routes.request(`/register?token=${TOKEN}`);
  expect([headers.get("referrer-policy"), headers.get("cache-control")]).toEqual([
    "strict-origin",
    "no-store",
  ]);

  const back = await create(await (await answer()).text());
  expect(back.href).not.toContain(TOKEN);
  const code = back.searchParams.get("code");
  for (const state of ["", "&state=", "&state=another", `&state=${TOKEN}`]) {
    expect((await routes.request(`/registered?code=${code}${state}`)).status).toBe(403);
  }
  expect(onRegistered).not.toHaveBeenCalled();
  expect((await routes.request(back.href)).status).toBe(200);
  expect(onRegistered).toHaveBeenCalledOnce();
  expect(statSync(credentialsFile).mode & 0o777).toBe(0o600);
});

test("wrong answers come back as text, and right ones make the manifest", async () => {
  const { answer, github, submit } = await startFlow(false);
  const wrong = await answer({ organization: '"><b>acme', publicUrl: "ftp://host" });
  expect(wrong.status).toBe(422);
  const page = await wrong.text();
  expect(page).not.toContain("<b>");
  expect(page.match(/role="alert"/g)).toHaveLength(2);

  const proxy = { origin: "https://tools.example.com" };
  const answers = { organization: " https://github.com/acme/ ", publicUrl: "tools.example.com/slicewise/" };
  const proposal = await (await answer(answers, proxy)).text();
  const { action, fields } = formIn(proposal);
  expect(action).toMatch(
    new RegExp(`^${github.apiUrl}/organizations/acme/settings/apps/new\\?state=\\w{48}$`),
  );
  expect(JSON.parse(fields.manifest ?? "")).toMatchObject({
    name: "Slicewise acme",
    public: false,
    redirect_url: "https://tools.example.com/slicewise/registered",
    hook_attributes: { url: "https://tools.example.com/slicewise/api/github/webhooks" },
    default_permissions: { checks: "write" },
    default_events: expect.arrayContaining(["issues"]),
  });
  expect((await submit(proposal)).status, "the stand-in knows no such organization").toBe(404);
});

test("the key, which GitHub gives once, outlasts a failed save", async () => {
  const { routes, answer, create, onRegistered, credentialsFile } = await startFlow();
  const back = await create(await (await answer()).text());
  mkdirSync(credentialsFile);
  expect(await (await routes.request(back.href)).text()).toContain(
    "leave it running, put that right and reload",
  );
  expect(onRegistered).not.toHaveBeenCalled();
  rmdirSync(credentialsFile);
  expect((await routes.request(back.href)).status).toBe(200);
  expect(readFileSync(credentialsFile, "utf8")).toContain("PRIVATE_KEY=");
});

test("GitHub refuses a taken name, events without a hook, and a code after an hour", async () => {
  const { routes, answer, submit, create, clock, onRegistered } = await startFlow();
  const proposal = await (await answer()).text();
  const named = await submit(await (await submit(proposal)).text(), { name: "Slicewise" });
  expect(await named.text()).toBe("Name is already taken");
  const manifest = JSON.stringify({
    ...JSON.parse(formIn(proposal).fields.manifest ?? ""),
    default_events: ["push"],
  });
  expect(await (await submit(proposal, { manifest })).text()).toContain("Hook url cannot be blank");

  const back = await create(proposal);
  clock.ms += 3_600_000;
  expect(await (await routes.request(back.href)).text()).toContain("GitHub allows an hour");
  expect(onRegistered).not.toHaveBeenCalled();
});

test("saving keeps the user's lines and link, and what they set elsewhere still wins", async () => {
  const [folder, data] = [temporaryFolder(), temporaryFolder()];
  const theirs = "# Mine\r\nAPP_ID=\r\nPORT=8080\r\nHOST=data";
  writeFileSync(join(data, "real"), theirs);
  chmodSync(join(data, "real"), 0o644);
  symlinkSync("real", join(data, ".env"));
  writeFileSync(join(folder, ".env"), `DATABASE_URL=${data}/slicewise.db\nHOST=working\nAPP_ID=\n`);
  await saveCredentials(join(data, ".env"), { APP_ID: "7", WEBHOOK_SECRET: "a#b c" });

  expect(readFileSync(join(data, "real"), "utf8").startsWith(`${theirs}\n`)).toBe(true);
  expect(statSync(join(data, "real")).mode & 0o777).toBe(0o600);
  expect(readVariables({ PORT: "1", WEBHOOK_SECRET: " " }, folder)).toMatchObject({
    APP_ID: "7",
    WEBHOOK_SECRET: "a#b c",
    HOST: "working",
    PORT: "1",
  });

  writeFileSync(join(data, "real"), "NOTE='unclosed\n");
  await expect(saveCredentials(join(data, ".env"), { APP_ID: "7" })).rejects.toThrow("line 1 opens a quote");
});

test.each([
  [undefined, "https://github.com"],
  ["https://api.acme.ghe.com", "https://acme.ghe.com"],
  ["https://api.example.com/api/v3", "https://api.example.com"],
])("the API %s has its pages at %s", (api, pages) => {
  expect(webOrigin(api)).toBe(pages);
});

test("a public URL is read as people write it, and must be one that GitHub can reach", () => {
  const read = (text: string, github = "https://github.com") => Object.values(readPublicUrl(text, github))[0];
  for (const text of [
    "SW.example.com",
    " https://sw.example.com/ ",
    "https://sw.example.com/api/github/webhooks/",
  ]) {
    expect(read(text)).toBe("https://sw.example.com");
  }
  for (const text of [
    "localhost:3000",
    "http://127.0.0.1",
    "192.168.1.5",
    "http://[::1]:3000",
    "nas.local",
  ]) {
    expect(read(text)).toMatch(/which GitHub cannot reach.*--poll/);
  }
  expect(read(" ")).toMatch(/^is needed/);
  for (const text of ["two words", "https://me:secret@sw.example.com", "https://sw.example.com/?a=b"]) {
    expect(read(text)).toMatch(/^must be a web address/);
  }
  expect(read("http://192.168.1.5", "https://git.example.com")).toBe("http://192.168.1.5");
});

test("with --poll, a person's App is registered with no webhook, and then no port stays open", async () => {
  const { github, create } = await startGitHub();
  const env = { GITHUB_API_URL: github.apiUrl, HOST: "127.0.0.1", PORT: "0", LOG_FORMAT: "json" };
  const folder = temporaryFolder();
  const server = slicewise(["serve", "--poll"], env, folder);
  onTestFinished(() => void server.kill("SIGKILL"));
  let log = "";
  server.stdout.on("data", (chunk) => void (log += chunk));
  await vi.waitFor(() => expect(log).toContain("\n"), PATIENTLY);
  const link = /http\S+/.exec(JSON.parse(log).msg)?.[0] ?? "";

  const questions = await (await fetch(link)).text();
  expect(questions).not.toContain("Public URL");
  const back = await create(await (await fetch(link, post(formIn(questions).fields))).text());
  expect(await (await fetch(back)).text()).toContain(
    `${github.apiUrl}/apps/${github.app.slug}/installations/new`,
  );
  await vi.waitFor(() => expect(log).toContain(`Running as ${github.app.slug}[bot]. Polling`), PATIENTLY);
  await expect(fetch(link)).rejects.toThrow("fetch failed");
  expect(Object.keys(readVariables({}, folder)).sort()).toEqual(["APP_ID", "GITHUB_API_URL", "PRIVATE_KEY"]);
  server.kill("SIGTERM");
  expect((await server).exitCode).toBe(0);
});

test("with one credential set, the server asks for the rest and registers nothing", async () => {
  const { github } = await startGitHub();
  const env = { GITHUB_API_URL: github.apiUrl, HOST: "127.0.0.1", PORT: "0", APP_ID: "42" };
  const server = slicewise(["serve"], env, temporaryFolder());
  server.stdout.once("data", () => server.kill());
  const { exitCode, stdout, stderr } = await server;
  expect([exitCode, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/WEBHOOK_SECRET is not set.*--poll.*\n- Neither PRIVATE_KEY nor/);
});

test.each([
  [{ LOG_LEVEL: "loud" }, "cannot start:\n- LOG_LEVEL must be"],
  [{ SLICEWISE_PUBLIC_URL: "localhost:3000" }, "which GitHub cannot reach"],
  [{ DATABASE_URL: "missing/slicewise.db" }, "could not save a new one's credentials"],
])("with %j, no App is offered", async (wrong, problem) => {
  const variables = { HOST: "127.0.0.1", PORT: "0", ...wrong };
  const start = { variables, folder: temporaryFolder(), poll: false, signal: AbortSignal.abort() };
  await expect(register(start)).rejects.toThrow(problem);
});
