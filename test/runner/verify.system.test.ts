import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type CommandRun, MAX_OUTPUT_CHARACTERS } from "../../src/ticket/result.ts";
import { isRunning, startOrigin, verifyTicket } from "./origin.ts";

const outline = (runs: CommandRun[]) =>
  runs.map((run) => `${run.stage} ${run.exitCode}${run.flaky ? " flaky" : ""}`);

test("every command runs and is reported, also after one fails", async () => {
  await using origin = await startOrigin();
  const commands = ["echo broken >&2; exit 3", "false | cat", "cat prepared"];
  const { result, passed } = await origin.run(
    verifyTicket(origin.head, { setup: ["echo yes > prepared"], commands }),
  );

  expect(outline(result.commands)).toEqual(["setup 0", "verify 3", "verify 1", "verify 0"]);
  expect(result.commands.map((run: CommandRun) => run.output)).toEqual(["", "broken\n", "", "yes\n"]);
  expect(passed).toBe(false);
});

test.each([
  [2, "verify 0 flaky", true],
  [3, "verify 1", false],
])("a command that passes on try %i is reported as %s", async (tries, expected, passes) => {
  await using origin = await startOrigin();
  const commands = [`echo >> tries; test $(wc -l < tries) -ge ${tries}`];
  const { result, passed } = await origin.run(verifyTicket(origin.head, { commands }));

  expect([outline(result.commands), passed]).toEqual([[expected], passes]);
});

test("a failed setup fails verification, and nothing else runs", async () => {
  await using origin = await startOrigin();
  const { result, passed } = await origin.run(
    verifyTicket(origin.head, { setup: ["exit 2", "true"], commands: ["true"] }),
  );

  expect([outline(result.commands), passed]).toEqual([["setup 2"], false]);
});

test("the proof runs on the base with setup and only the head's test files, then on the head", async () => {
  await using origin = await startOrigin({ "answer.txt": "41\n", "tests/old.sh": "true" });
  const check = "cat prepared; ls tests *.txt; grep 42 answer.txt";
  const head = origin.commit({
    "answer.txt": "42\n",
    "new.txt": "",
    "tests/old.sh": null,
    "tests/[a].sh": check,
  });
  const testFiles = ["tests/[a].sh", "tests/old.sh", "tests/never-written.sh", "*.txt"];
  const proof = { base: origin.head, testFiles, command: "sh 'tests/[a].sh'" };
  const { result, passed } = await origin.run(
    verifyTicket(head, { setup: ["echo ready >> prepared"], proof }),
  );

  expect(outline(result.commands)).toEqual(["setup 0", "proof-base 1", "proof-head 0"]);
  expect(result.commands[1].output).toBe("ready\nanswer.txt\n\ntests:\n[a].sh\n");
  expect(passed).toBe(true);
});

test.each([
  ["passes on the base too", {}, "true", ["proof-base 0", "proof-head 0"]],
  ["fails on the head too", {}, "false", ["proof-base 1", "proof-head 1"]],
  ["is killed on the base", {}, "test -f new || kill -9 $$", ["proof-base null", "proof-head 0"]],
  [
    "cannot be set up on the base",
    { setup: ["test -f new"] },
    "test -f new",
    ["setup 0", "setup 1", "proof-head 0"],
  ],
])("a proof that %s does not pass", async (_name, fields, command, expected) => {
  await using origin = await startOrigin();
  const proof = { base: origin.head, testFiles: [], command };
  const { result, passed } = await origin.run(verifyTicket(origin.commit({ new: "" }), { ...fields, proof }));

  expect([outline(result.commands), passed]).toEqual([expected, false]);
  expect(result.commands.some((run: CommandRun) => run.timedOut)).toBe(false);
});

test("the time limit stops a command that ignores SIGTERM, and the rest are reported as not run", async () => {
  await using origin = await startOrigin();
  const commands = ["trap '' TERM; sleep 600", "true"];
  const { result, passed } = await origin.run(verifyTicket(origin.head, { commands, timeoutMinutes: 0.1 }));

  expect([outline(result.commands), passed]).toEqual([["verify null", "verify null"], false]);
  expect(result.commands[0].output).toMatch(/Stopped: the time limit/);
  expect(result.commands[1].output).toMatch(/Not run: the time limit/);
  expect(result.commands).toMatchObject([{ timedOut: true }, { timedOut: true }]);
});

test("cancelling the job ends a command's whole process group", async () => {
  await using origin = await startOrigin();
  const pidFile = join(origin.root, "pid");
  const commands = [`sleep 600 & echo $! > pid; mv pid ${pidFile}; wait`];
  const cancellation = new AbortController();
  const running = origin.run(verifyTicket(origin.head, { commands }), { signal: cancellation.signal });

  await expect.poll(() => existsSync(pidFile), { timeout: 60_000 }).toBe(true);
  const pid = readFileSync(pidFile, "utf8");
  expect(isRunning(pid)).toBe(true);
  cancellation.abort();

  expect((await running).result).toMatchObject({ kind: "error", reason: "The job was cancelled." });
  await expect.poll(() => isRunning(pid), { timeout: 60_000 }).toBe(false);
});

test("what a command leaves running ends with it", async () => {
  await using origin = await startOrigin();
  const { result } = await origin.run(verifyTicket(origin.head, { commands: ["sleep 600 & echo $!"] }));

  await expect.poll(() => isRunning(result.commands[0].output), { timeout: 60_000 }).toBe(false);
});

test("huge output keeps its start and its end, and says what was cut", async () => {
  await using origin = await startOrigin();
  const { result } = await origin.run(
    verifyTicket(origin.head, { commands: ["echo first; seq 500000; echo last"] }),
  );

  expect(result.commands[0].output).toMatch(/^first\n[^]*\d+ characters cut[^]*\n500000\nlast\n$/);
  expect(result.commands[0].output.length).toBeLessThanOrEqual(MAX_OUTPUT_CHARACTERS);
});
