/** What a person reads on each page, and what stays put while it refreshes. */

import { expect, test } from "vitest";
import { planOf } from "../support/story/toy-agent.ts";
import { sharedChromium } from "./chromium.ts";
import { addHeld, addTask, adopted, raised, run, started, waiting } from "./ledgers.ts";
import { FINISHED } from "./overview.ts";
import { startDashboard, TOKEN } from "./serve.ts";

const newPage = sharedChromium();

async function signedIn(context: Parameters<typeof newPage>[0]) {
  const page = await newPage(context);
  const { store, origin } = await startDashboard();
  await page.goto(`${origin}/dashboard?token=${TOKEN}`);
  async function read(path: string): Promise<string> {
    await page.goto(`${origin}/dashboard${path}`);
    return page.innerText("main");
  }
  return { page, store, read, address: () => page.url().slice(origin.length) };
}

test("with no task, a red pull request and the cost of a review are shown", async (context) => {
  const { page, store, read } = await signedIn(context);
  expect(await read("/gates")).toContain("No open pull requests");
  await addHeld(store, 6, "colleague");
  await addTask(store, 6, run("review/6", "Reviewing #6", 1.5));
  const overview = await read("");
  expect(overview).not.toMatch(/No tasks yet|Nothing needs a person/);
  expect(overview).toMatch(/outside tasks: \$1\.50.*Pull requests that need a person 1.*owner\/words#6/s);
  expect(await page.title()).toMatch(/^\(1\)/);
  expect(await read("/gates")).toMatch(/For colleague to clear\s+colleague comments \/sw waive B1 REASON\./);
});

test("the charts say when there is little or nothing to show, and their tables have the same figures", async (context) => {
  const { page, store, read } = await signedIn(context);
  expect(await read("/trends")).toMatch(/No task has landed.*No listed bot has raised/s);
  expect(await page.locator(".chart").count()).toBe(0);

  const findings = (author: string, count: number) =>
    Array.from({ length: count }, (_, index) => raised(`B${index + 1}`, 9, { source: "bot", author }));
  const fixed = {
    type: "finding.cleared",
    id: "B1",
    clearance: { how: "fixed", by: "", reason: "" },
  } as const;
  await addTask(store, 1, [started(), ...run("a", "", null), FINISHED, ...findings("often[bot]", 10), fixed]);
  await addTask(store, 2, [...findings("seldom[bot]", 1), fixed]);
  expect(await read("/trends")).toMatch(/10% · 1 of 10.*1 of 1, too few to compare/s);
  expect(await page.locator(".spent text").allTextContents()).toEqual([...Array(11).fill("–"), "?"]);
  const rows = (await page.locator("tbody tr").all()).map((row: any) => row.locator("td").allTextContents());
  const cells = await Promise.all(rows);
  expect([cells[0].slice(1), cells[12]]).toEqual([
    ["1", "unknown", "1"],
    ["often[bot]", "10% · 1 of 10", "1", "0", "9", "0"],
  ]);
});

test("a refresh keeps the page, its open folds and the focus, and says when it fails", async (context) => {
  const { page, store, read, address } = await signedIn(context);
  for (let number = 1; number <= 12; number++)
    await addTask(store, number, [started(`Task ${number}`), waiting("Stuck")], { at: number });
  for (let number = 21; number <= 41; number++) await addTask(store, number, [started(), FINISHED]);
  await page.clock.install();
  await read("?refresh=on");
  await page.getByText("4 more").click();
  await page.getByRole("link", { name: "Task 11" }).first().focus();

  await addTask(store, 13, [started("A newcomer"), waiting("Stuck")], { at: 0 });
  await page.clock.runFor(5000);
  await page.getByText("5 more").waitFor();
  expect(
    await page.evaluate(
      "[document.querySelector('details').open, document.activeElement.innerText, document.title]",
    ),
  ).toEqual([true, "Task 11", "(13) Overview · Slicewise"]);

  await page.route("**/*", (route: any) => route.abort(), { times: 1 });
  await page.clock.runFor(5000);
  await page.getByRole("alert").waitFor();

  for (const [name, to] of [
    ["Older", "?page=2&refresh=on"],
    ["Stop refreshing", "?page=2"],
    ["Auto-refresh", "?page=2&refresh=on"],
  ]) {
    await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name }).click()]);
    expect(address()).toBe(`/dashboard${to}`);
  }
});

test("a page past the end, a sub-issue's number, a goal's lines and a stopped task's way on", async (context) => {
  const { store, read, address } = await signedIn(context);
  const plan = { ...planOf("apple"), goal: "One line.\nAnother." };
  await addTask(store, 1, [
    started(),
    ...adopted(plan),
    { type: "task.stopped", by: "maintainer", byWriter: true, how: "command" },
  ]);
  await store.claims.replace({ repository: 1, number: 1 }, [2]);

  expect(await read("?page=999")).toContain("To resume, comment /sw retry.");
  expect(address()).toBe("/dashboard");
  await read("/gates?page=999");
  expect(address()).toBe("/dashboard/gates");
  expect(await read("/owner/words/2")).toContain(plan.goal);
  expect(address()).toBe("/dashboard/owner/words/1");
});
