import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { openAdminSocket } from "../../src/app/http/admin-socket.ts";
import { systemClock } from "../../src/app/support/time.ts";
import { toDot } from "../../src/cli/status/exports.ts";
import { viewTask } from "../../src/core/view/task.ts";
import { Board } from "../../src/dashboard/board.ts";
import { openStore } from "../../src/store/store.ts";
import { addTask, GITHUB, started, taskFullOf } from "../dashboard/ledgers.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { need, PATH } from "../support/need.ts";
import { slicewise } from "../support/serve.ts";

const ESCAPES = "Red \u001b[31m\u001b]0;title\u0007 C1 \u009b2J\u007f \u202eback\r\nNeeds a person";
const UNPRINTABLE = /[^\P{Cc}\n]|\p{Bidi_Control}/u;

test("it shows the same while a server holds the data file and after, and never changes the file", async () => {
  const folder = temporaryFolder();
  const file = join(folder, "slicewise.db");
  const status = (...args: string[]) => slicewise(["status", ...args], {}, folder);
  const events = taskFullOf(ESCAPES, `${GITHUB}/issues/1#issuecomment-2`);
  const store = await openStore(file);
  await addTask(store, 1, events);
  await addTask(store, 1, [started("Elsewhere")], { repository: 2 });

  expect((await status()).stderr).toContain("a server holds it, and does not answer on its socket");
  const close = await openAdminSocket(file, new Board(store), {
    store,
    clock: systemClock,
    report: expect.unreachable,
  });
  const [overview, running, task, ambiguous] = await Promise.all([
    status(),
    status("--json"),
    status("Owner/Words#1"),
    status("1"),
  ]);
  await close();
  await store.close();

  expect(overview.stdout).toMatch(
    /^Needs a person\n {2}owner\/words#1 {2}Red .*\n.* · developer · .*\n +https:.*issuecomment-2\n\nReady to build\n {2}owner\/words#1 {2}s3 Red /,
  );
  expect(overview.stdout).toMatch(/owner\/words#1 .* 1\/4 +0\/4 +3 +at least \$1\.25 /);
  expect(overview.stdout.match(/^Needs a person/gm)).toHaveLength(1);
  expect(task.stdout).toMatch(
    /Slices.*#6 +\$1\.25 +Merged.*#7 +unknown +Needs a person.*0 of 4 proven.*waived by maintainer/s,
  );
  expect(ambiguous).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("owner/words#1, owner/words-2#1"),
  });

  const before = readFileSync(file);
  const stopped = await status("--json");
  const ledger = await status(`${GITHUB}/issues/1`, "--ledger");
  expect(stopped.stdout).toBe(running.stdout);
  expect(JSON.parse(stopped.stdout).tasks[0]).toMatchObject({
    title: ESCAPES,
    cost: { usd: null, knownUsd: 1.25 },
  });
  expect(ledger.stdout.split("\n").map((line) => JSON.parse(line))).toEqual(
    events.map((event, index) => ({ seq: index + 1, at: expect.any(Number), event })),
  );
  for (const { stdout } of [overview, task, stopped, ledger]) expect(stdout).not.toMatch(UNPRINTABLE);
  expect(readFileSync(file).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(["slicewise.db"]);
});

test("it makes up no store, and says what is wrong with its arguments", async () => {
  const folder = temporaryFolder();
  const results = await Promise.all(
    [[], ["--dot"], ["twelve"]].map((args) => slicewise(["status", ...args], {}, folder)),
  );
  expect(results).toMatchObject([
    { exitCode: 1, stderr: expect.stringMatching(/no data file .*DATABASE_URL/) },
    { exitCode: 2, stderr: expect.stringContaining("slicewise status 12 --dot") },
    { exitCode: 2, stderr: expect.stringContaining("owner/name#12") },
  ]);
  expect(readdirSync(folder)).toEqual([]);
});

test("a server that starts while the file is being read waits for it", async () => {
  const file = join(temporaryFolder(), "slicewise.db");
  await (await openStore(file)).close();
  const read = `const file = new (require("libsql"))(process.argv[1]);
    file.exec("begin; select * from ledger");
    console.log("reading");
    process.stdin.resume();`;
  // SQLite turns new readers away only once a writer is waiting. The wait blocks this process, so another watches.
  const watch = `const file = new (require("libsql"))(process.argv[1], { timeout: 0 });
    const look = () => file.exec("select * from ledger");
    look();
    console.log("watching");
    try { for (;;) look(); } catch (error) { console.log(error.message); }
    process.kill(Number(process.argv[2]));`;
  async function start(script: string, ...args: string[]) {
    const child = execa(process.execPath, ["-e", script, file, ...args], { reject: false });
    onTestFinished(() => void child.kill());
    await once(child.stdout, "data");
    return { pid: String(child.pid), ended: child };
  }
  const reader = await start(read);
  const watcher = await start(watch, reader.pid);

  await expect(openStore(file).then((store) => store.close())).resolves.toBeUndefined();
  expect((await watcher.ended).stdout).toContain("database is locked");
});

test("Graphviz draws each title as it was written, and only the plan's nodes and arrows", async (context) => {
  need(context, "dot", "-V");
  const title = String.raw`a" image="x"]; evil -> s1; \N \l <b>&lt; {|} 汉字 \ `.trim();
  const ledger = taskFullOf(`\u001b[31m${title}`, GITHUB).map((event, index) => ({
    seq: index + 1,
    at: 0,
    event,
  }));
  const input = toDot(viewTask({ repository: "owner/words", number: 1 }, ledger));
  const { stdout, stderr } = await execa("dot", ["-Tjson"], { input, env: { PATH } });
  const { objects, edges, _ldraw_ } = JSON.parse(stdout);
  const textOf = (drawing: any[]) => drawing.flatMap(({ text }) => text ?? []);

  expect(stderr).toBe("");
  expect(textOf(_ldraw_)).toEqual([`owner/words#1: ${title}`]);
  expect(textOf(objects[0]._ldraw_)).toEqual([`s1: ${title}`, "Merged"]);
  expect(edges.map(({ tail, head }: any) => `${objects[tail].name} ${objects[head].name}`).sort()).toEqual([
    "s1 s3",
    "s2 s4",
    "s3 landing",
    "s4 landing",
  ]);
});
