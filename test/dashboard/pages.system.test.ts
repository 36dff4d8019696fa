import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { PATIENTLY, slicewise } from "../support/serve.ts";
import { axeFindings, sharedChromium } from "./chromium.ts";
import {
  addHeld,
  addTask,
  adopted,
  GITHUB,
  largestPlan,
  raised,
  run,
  started,
  taskFullOf,
} from "./ledgers.ts";
import { listen, startDashboard, TOKEN } from "./serve.ts";

const TASK = "/dashboard/owner/words/1";
const MARKUP = `"><img src=x onerror=alert(1)></title></svg><script>alert(2)</script>[a](javascript:alert(3))`;
const SMALL_CONTROLS = `[...document.querySelectorAll("a, button, summary")]
  .filter((item) => item.checkVisibility() && item.getBoundingClientRect().height < 44)
  .map((item) => item.outerHTML)`;
const newPage = sharedChromium();

const get = (url: string, headers = {}) => fetch(url, { headers, redirect: "manual" });
const cookieFrom = async (origin: string, headers = {}) =>
  (await get(`${origin}/dashboard?token=${TOKEN}`, headers)).headers.get("set-cookie") ?? "";

test("with no token there is no data, and with it a keyboard reaches everything", async (context) => {
  const page = await newPage(context);
  const { store, origin } = await startDashboard();
  await addTask(store, 1, taskFullOf("A private title", `${GITHUB}/issues/1`));
  const press = (key: string) => Promise.all([page.waitForEvent("load"), page.keyboard.press(key)]);
  async function submit(token: string) {
    await page.locator("input:focus").pressSequentially(token);
    await press("Enter");
  }

  expect((await page.goto(`${origin}${TASK}`)).status()).toBe(401);
  await submit("wrong");
  expect(await page.content()).not.toMatch(/private|words/);
  expect(await page.getByRole("alert").innerText()).toBe("That is not the token.");
  expect(await axeFindings(page)).toEqual([]);

  await submit(TOKEN);
  expect([page.url(), await page.innerText("h1")]).toEqual([`${origin}${TASK}`, "A private title"]);
  const cookies = await page.context().cookies();
  expect(cookies).toMatchObject([{ httpOnly: true, sameSite: "Lax", path: "/dashboard" }]);
  expect(JSON.stringify(cookies)).not.toContain(TOKEN);

  const controls =
    "[...document.querySelectorAll('a, button, summary, .graph')].filter((item) => item.checkVisibility())";
  const count = await page.evaluate(`${controls}.length`);
  expect(count).toBeGreaterThan(10);
  for (let index = 0; index < count; index++) {
    await page.keyboard.press("Tab");
    const focus = `[${controls}.indexOf(document.activeElement), getComputedStyle(document.activeElement).outlineStyle]`;
    expect(await page.evaluate(focus)).toEqual([index, "solid"]);
  }

  await page.getByRole("button", { name: "Sign out" }).focus();
  await press("Enter");
  expect([await page.innerText("h1"), await page.context().cookies()]).toEqual(["Sign in", []]);
});

test("markup and javascript: links stay text, and each page is accessible in light, in dark and on a phone", async (context) => {
  const page = await newPage(context);
  const { store, origin } = await startDashboard();
  const complaints: string[] = [];
  page.on("console", (message: any) => complaints.push(message.text()));

  await page.goto(`${origin}/dashboard?token=${TOKEN}`);
  expect([page.url(), await page.innerText("h1")]).toEqual([`${origin}/dashboard`, "No tasks yet"]);

  await addTask(store, 1, taskFullOf(MARKUP, "javascript:alert(4)//https://github.example"));
  await addTask(store, 2, [
    started("W".repeat(256)),
    ...adopted(largestPlan()),
    ...run("s1/build", "Building s1"),
  ]);
  await addTask(store, 3, [started(), ...run("a", "Planning", null), { type: "task.finished" }]);
  await addTask(store, 4, [raised("B1", 4, { source: "bot", author: MARKUP })]);
  await addHeld(store, 5, MARKUP, "javascript:alert(4)//https://github.example");
  const overflow = () => page.evaluate("document.documentElement.scrollWidth - innerWidth");

  for (const path of ["/dashboard", "/dashboard/gates", "/dashboard/trends", TASK]) {
    await page.setViewportSize({ width: 1280, height: 900 });
    await page.emulateMedia({ colorScheme: "light" });
    await page.goto(`${origin}${path}`);
    expect(await page.innerText("main")).toContain(MARKUP);
    const intruders = "img, script, [onerror], a:not([href^='/dashboard'], [href^='?'])";
    expect(await page.locator(intruders).count(), path).toBe(0);
    expect(complaints, "what the policy blocked").toEqual([]);

    expect(await axeFindings(page), `${path} in light`).toEqual([]);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(16, 17, 20)");
    expect(await axeFindings(page, ["color-contrast", "link-in-text-block"]), `${path} in dark`).toEqual([]);
    await page.setViewportSize({ width: 320, height: 700 });
    expect(await axeFindings(page), `${path} on a phone`).toEqual([]);
    expect(await overflow(), `${path} on a phone`).toBe(0);
    expect(await page.evaluate(SMALL_CONTROLS), `${path} under a finger`).toEqual([]);
  }
  expect(await page.locator("td.main", { hasText: "#7" }).first().innerText()).toContain(MARKUP);
  const injected =
    "document.body.append(Object.assign(document.createElement('script'), { text: 'ran = 1' }))";
  expect(await page.evaluate(`${injected}, 'ran' in window`), "the policy would stop a script").toBe(false);

  await page.goto(`${origin}/dashboard/owner/words/2`);
  expect(await page.locator("svg.chips rect").count()).toBe(31);
  for (const width of [320, 840]) {
    await page.setViewportSize({ width, height: 700 });
    expect(await overflow(), `the largest plan at ${width}`).toBe(0);
  }
});

test("a session is good only for its token and its time, and no reply is cached or refers onwards", async () => {
  let now = Date.now();
  const { store, origin } = await startDashboard({ now: () => now });
  await addTask(store, 1, [started()]);
  const [cookie = ""] = (await cookieFrom(origin)).split(";");
  const statusWith = async (cookie: string, url = `${origin}${TASK}`) => (await get(url, { cookie })).status;

  const reply = await get(`${origin}${TASK}?refresh=on`, { cookie });
  expect(Object.fromEntries(reply.headers)).toMatchObject({
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
  });
  expect(await cookieFrom(origin, { "x-forwarded-proto": "https" })).toContain("; Secure");
  expect(await statusWith(cookie, `${origin}/dashboard/owner/words/2`)).toBe(404);
  expect(await statusWith("", `${origin}/dashboard/owner/words/2`), "which tasks exist is data too").toBe(
    401,
  );
  expect(await statusWith("", `${origin}/dashboard?token=`)).toBe(401);
  expect((await fetch(`${origin}/dashboard`, { method: "POST", body: "x".repeat(5000) })).status).toBe(413);
  expect(await statusWith(cookie.replace("=", "=9")), "with a later end").toBe(401);
  expect(
    await statusWith(cookie, `${(await startDashboard({ token: `new${TOKEN}` })).origin}/dashboard`),
  ).toBe(401);
  now += 15 * 86_400_000;
  expect(await statusWith(cookie)).toBe(401);
});

test("serve --poll opens a port for the dashboard alone, and never logs its token", async () => {
  const folder = temporaryFolder();
  const store = await openStore(join(folder, "slicewise.db"));
  await addTask(store, 1, [started(), { type: "task.finished" }]);
  await store.close();
  const GITHUB_API_URL = await listen(({ url }, response) => {
    const [status, body] = url === "/app" ? [200, { id: 42, slug: "slicewise" }] : [400, { message: TOKEN }];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const app = { APP_ID: "42", PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }).toString() };
  const env = { ...app, GITHUB_API_URL, HOST: "127.0.0.1", PORT: "0", LOG_LEVEL: "trace" };
  const server = slicewise(["serve", "--poll"], { ...env, SLICEWISE_DASHBOARD_TOKEN: TOKEN }, folder);
  onTestFinished(() => void server.kill("SIGKILL"));
  let log = "";
  server.stdout.on("data", (chunk) => void (log += chunk));
  await vi.waitFor(() => expect(log).toMatch(/The dashboard is at \S+\/dashboard/), PATIENTLY);
  const origin = /The dashboard is at (\S+)\/dashboard/.exec(log)?.[1] ?? "";

  const [cookie] = (await cookieFrom(origin)).split(";");
  expect(await (await get(`${origin}/dashboard/`, { cookie })).text()).toContain("More words");
  expect((await fetch(`${origin}/api/github/webhooks`, { method: "POST" })).status).toBe(404);
  await vi.waitFor(() => expect(log).toMatch(/Failed .*\[hidden\]/), PATIENTLY);
  server.kill("SIGTERM");
  const { exitCode, stdout, stderr } = await server;
  expect(exitCode).toBe(0);
  expect(stdout + stderr).not.toContain(TOKEN);
});
