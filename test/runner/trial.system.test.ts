import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { AgentAdapter } from "../../src/runner/agents/adapter.ts";
import type { CommandRun } from "../../src/ticket/result.ts";
import type { AgentCall } from "../../src/ticket/ticket.ts";
import { agentCall, agentTicket, startOrigin } from "./origin.ts";

/** What a call writes as the answer, what it costs, and how it ends. */
type Step = [answer: string, usd: number, status: string];

test.for<[string, Step[], { answer: string; runs: string[]; caps: number[]; usd: number }]>([
  [
    "a sound change is tried, with its proof on the base",
    [["42", 0.25, "DONE"]],
    { answer: "42", runs: ["verify 0", "proof-base 1"], caps: [1], usd: 0.25 },
  ],
  [
    "a failure gets one more call, with what is left of the cap",
    [
      ["43", 0.25, "DONE"],
      ["42", 0.5, "DONE"],
    ],
    { answer: "42", runs: ["verify 0", "proof-base 1"], caps: [1, 0.75], usd: 0.75 },
  ],
  [
    "a second failure is reported",
    [
      ["43", 0.25, "DONE"],
      ["44", 0.25, "DONE"],
    ],
    { answer: "44", runs: ["verify 1"], caps: [1, 0.75], usd: 0.5 },
  ],
  [
    "a second call that gives up is paid for, and the first change stands",
    [
      ["43", 0.25, "DONE"],
      ["half", 0.25, "BLOCKED"],
    ],
    { answer: "43", runs: ["verify 1"], caps: [1, 0.75], usd: 0.5 },
  ],
  [
    "a spent cap allows no second call",
    [["43", 0.95, "DONE"]],
    { answer: "43", runs: ["verify 1"], caps: [1], usd: 0.95 },
  ],
  ["an objection is not tried", [["43", 0.25, "BLOCKED"]], { answer: "43", runs: [], caps: [1], usd: 0.25 }],
])("%s", async ([, steps, expected]) => {
  await using origin = await startOrigin({ "answer.txt": "41" });
  const calls: AgentCall[] = [];
  const runAgent: AgentAdapter = async (call, { workspace }) => {
    const [answer, usd, status] = steps[calls.push(call) - 1]!;
    writeFileSync(join(workspace, "answer.txt"), answer);
    writeFileSync(join(workspace, "answer.test.sh"), "grep 42 answer.txt");
    return { name: call.name, outcome: "reported", report: { status }, usage: { usd } };
  };
  const command = "sh answer.test.sh";
  const proof = { base: origin.head, testFiles: [], command, addsChangedTests: true };
  const ticket = agentTicket(origin.head, {
    calls: [agentCall({ access: "write" })],
    trial: { commands: [command], proof },
  });
  const { result, passed } = await origin.run(ticket, {}, runAgent);

  expect(passed).toBe(true);
  expect({
    answer: atob(result.changes.find(({ path }: { path: string }) => path === "answer.txt").base64),
    runs: (result.trial ?? []).map(({ stage, exitCode }: CommandRun) => `${stage} ${exitCode}`),
    caps: calls.map(({ maxUsd }) => maxUsd),
    usd: result.calls[0].usage.usd,
  }).toEqual(expected);
});

test.for([
  ["the worker's own workspace, with no second setup", "grep 42 answer.txt", "built"],
  ["a fresh workspace, if it passes only on what the change built", "test -e built", "fresh"],
])("a proof fails on the base in %s", async ([, assertion, place]) => {
  await using origin = await startOrigin({ "answer.txt": "41", "gone.txt": "old" });
  const runAgent: AgentAdapter = async ({ name }, { workspace }) => {
    writeFileSync(join(workspace, "answer.txt"), "42");
    writeFileSync(join(workspace, "added.txt"), "new");
    rmSync(join(workspace, "gone.txt"));
    writeFileSync(join(workspace, "answer.test.sh"), `cat *.txt; cat built || echo fresh; ${assertion}`);
    return { name, outcome: "reported", report: { status: "DONE" }, usage: { usd: 0 } };
  };
  const proof = {
    base: origin.head,
    testFiles: [],
    command: "sh answer.test.sh 2>&-",
    addsChangedTests: true,
  };
  const trial = { commands: ["echo built > built"], proof };
  const { result } = await origin.run(
    agentTicket(origin.head, { calls: [agentCall({ access: "write" })], trial }),
    {},
    runAgent,
  );

  expect(result.trial.at(-1)).toMatchObject({ stage: "proof-base", exitCode: 1, output: `41old${place}\n` });
  expect(result.changes).toHaveLength(4);
});

test("a worker whose test is hollow finds its whole change in the workspace at its second call", async () => {
  await using origin = await startOrigin({ "answer.txt": "41", "gone.txt": "old" });
  const found: string[] = [];
  const runAgent: AgentAdapter = async ({ name }, { workspace }) => {
    const texts = readdirSync(workspace).filter((file) => file.endsWith(".txt"));
    found.push(texts.map((file) => readFileSync(join(workspace, file), "utf8")).join(" "));
    if (found.length === 1) {
      writeFileSync(join(workspace, "answer.txt"), "42");
      writeFileSync(join(workspace, "added.txt"), "new");
      rmSync(join(workspace, "gone.txt"));
    }
    writeFileSync(join(workspace, "answer.test.sh"), found.length === 1 ? "true" : "grep 42 answer.txt");
    return { name, outcome: "reported", report: { status: "DONE" }, usage: { usd: 0 } };
  };
  const proof = { base: origin.head, testFiles: [], command: "sh answer.test.sh", addsChangedTests: true };
  const { result } = await origin.run(
    agentTicket(origin.head, { calls: [agentCall({ access: "write" })], trial: { commands: [], proof } }),
    {},
    runAgent,
  );

  expect(found).toEqual(["41 old", "new 42"]);
  expect(result.trial).toMatchObject([{ stage: "proof-base", exitCode: 1 }]);
  expect(result.changes).toHaveLength(4);
});

test("a proof undoes more than the last change if its base is older", async () => {
  await using origin = await startOrigin({ "answer.txt": "40", "other.txt": "old" });
  const base = origin.head;
  const head = origin.commit({ "other.txt": "new" });
  const runAgent: AgentAdapter = async ({ name }, { workspace }) => {
    writeFileSync(join(workspace, "answer.txt"), "42");
    writeFileSync(join(workspace, "answer.test.sh"), "cat *.txt; false");
    return { name, outcome: "reported", report: { status: "DONE" }, usage: { usd: 0 } };
  };
  const proof = { base, testFiles: [], command: "sh answer.test.sh", addsChangedTests: true };
  const { result } = await origin.run(
    agentTicket(head, { calls: [agentCall({ access: "write" })], trial: { commands: [], proof } }),
    {},
    runAgent,
  );

  expect(result.trial).toMatchObject([{ stage: "proof-base", output: "40old" }]);
});

test("a setup that holds the registry token never sees the agent's tests", async () => {
  await using origin = await startOrigin({ "answer.txt": "41" });
  const runAgent: AgentAdapter = async ({ name }, { workspace }) => {
    writeFileSync(join(workspace, "answer.txt"), "42");
    writeFileSync(join(workspace, "answer.test.sh"), "cat answer.txt; grep 42 answer.txt || test -e built");
    return { name, outcome: "reported", report: { status: "DONE" }, usage: { usd: 0 } };
  };
  const proof = { base: origin.head, testFiles: [], command: "sh answer.test.sh", addsChangedTests: true };
  const ticket = agentTicket(origin.head, {
    setup: ["test ! -e answer.test.sh"],
    calls: [agentCall({ access: "write" })],
    trial: { commands: ["touch built"], proof },
  });
  const { result } = await origin.run(
    ticket,
    { env: { SLICEWISE_REGISTRY_TOKEN: "dummy-registry-token" } },
    runAgent,
  );

  expect(result.trial).toMatchObject([
    { stage: "verify", exitCode: 0 },
    { stage: "proof-base", exitCode: 1, output: expect.stringContaining("41") },
  ]);
});

const CHECK = "grep 42 answer.txt";

test.for<
  [string, { setup?: string[]; command?: string; writes: string[] }, { calls: number; runs: string[] }]
>([
  [
    "nothing is tried after a failed setup",
    { setup: ["false"], writes: ["answer.txt"] },
    { calls: 1, runs: [] },
  ],
  [
    "a command that is killed gets no second call",
    { command: "kill -KILL $$", writes: ["answer.txt"] },
    { calls: 1, runs: ["verify null"] },
  ],
  ["a change with no test has no proof", { writes: ["answer.txt"] }, { calls: 1, runs: ["verify 0"] }],
  [
    "a change of only tests has none",
    { command: "true", writes: ["a.test.sh"] },
    { calls: 1, runs: ["verify 0"] },
  ],
  [
    "tests that pass without the change get a second call, and an unknown cost stays unknown",
    { command: "true", writes: ["answer.txt", "a.test.sh"] },
    { calls: 2, runs: ["verify 0", "proof-base 0"] },
  ],
])("%s", async ([, { setup = [], command = CHECK, writes }, expected]) => {
  await using origin = await startOrigin({ "answer.txt": "41" });
  let calls = 0;
  const runAgent: AgentAdapter = async ({ name }, { workspace }) => {
    for (const path of writes) writeFileSync(join(workspace, path), "42");
    return {
      name,
      outcome: "reported",
      report: { status: "DONE" },
      usage: ++calls === 1 ? {} : { usd: 0.25 },
    };
  };
  const proof = { base: origin.head, testFiles: [], command, addsChangedTests: true };
  const ticket = agentTicket(origin.head, {
    setup,
    calls: [agentCall({ access: "write" })],
    trial: { commands: [command], proof },
  });
  const { result } = await origin.run(ticket, {}, runAgent);

  const runs = (result.trial ?? []).map(({ stage, exitCode }: CommandRun) => `${stage} ${exitCode}`);
  expect({ calls, runs }).toEqual(expected);
  expect(result.calls[0].usage.usd).toBeUndefined();
});

test("a job that fails after its calls still says what they cost", async () => {
  await using origin = await startOrigin();
  const trial = { commands: ["false"], proof: null };
  let calls = 0;
  const agent: AgentAdapter = async ({ name }, place) => {
    writeFileSync(join(place.workspace, "answer.txt"), String(++calls));
    return { name, outcome: "reported", report: { status: "DONE" }, usage: { usd: 0.25 } };
  };
  const log = (text: string) => {
    if (calls === 2 && text === "[verify] $ false") throw new Error("The disk is full.");
  };
  const ticket = agentTicket(origin.head, { calls: [agentCall({ access: "write" })], trial });

  expect((await origin.run(ticket, { log }, agent)).result).toMatchObject({
    kind: "error",
    usage: [{ usd: 0.5 }],
  });
});
