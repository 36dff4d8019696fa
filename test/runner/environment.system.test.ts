import { expect, test } from "vitest";
import { BASIC_TOKEN, commandTicket, startOrigin, TOKEN, verifyTicket } from "./origin.ts";

const KEY = "dummy-model-key-for-tests";
const env = {
  HOME: "/home/runner",
  JAVA_HOME: "/opt/java",
  DATABASE_NAME: "sample",
  UNLISTED: "private",
  ANTHROPIC_API_KEY: KEY,
  OPENAI_API_KEY: "dummy",
  INPUT_TOKEN: TOKEN,
  GITHUB_TOKEN: TOKEN,
  GITHUB_ENV: "env-file",
  GITHUB_OUTPUT: "output-file",
  ACTIONS_RUNTIME_TOKEN: "dummy",
};
// What a process is handed does not depend on isolation.
const job = { env, isolation: "off" };
const askedFor = Object.keys(env).filter((name) => name !== "UNLISTED" && name !== "JAVA_HOME");
const namesIn = (printed: string) =>
  Object.keys(env).filter((name) => new RegExp(`^${name}=`, "m").test(printed));

test("commands see the allow-list and the named variables, but never the runner's or the model's", async () => {
  await using origin = await startOrigin();
  const { result } = await origin.run(
    verifyTicket(origin.head, { setup: ["env"], commands: ["env"], env: askedFor }),
    job,
  );

  expect(result.commands).toHaveLength(2);
  for (const { output } of result.commands) {
    expect(namesIn(output)).toEqual(["HOME", "JAVA_HOME", "DATABASE_NAME"]);
    expect(output).toContain(`\nHOME=${origin.root}/temp/`);
  }
});

test("in an agent job the proxy's token reaches the agent under the keys' names, and not setup", async () => {
  await using origin = await startOrigin();
  const ticket = {
    ...commandTicket(origin.head, `env >&2; echo '{"report":{}}'`),
    setup: ["env"],
    env: askedFor,
  };
  const { log } = await origin.run(ticket, job);
  const [fromSetup = "", fromAgent = ""] = log.split("[call] Starting");

  expect(namesIn(fromSetup)).toEqual(["HOME", "JAVA_HOME", "DATABASE_NAME"]);
  expect(namesIn(fromAgent.replaceAll("[call] ", ""))).toEqual([
    "HOME",
    "JAVA_HOME",
    "DATABASE_NAME",
    "ANTHROPIC_API_KEY",
    "OPENAI_API_KEY",
  ]);
  expect(fromAgent).toMatch(/ANTHROPIC_BASE_URL=http:\/\/127\.0\.0\.1:\d+$/m);
  expect(fromAgent).toMatch(/OPENAI_BASE_URL=http:\/\/127\.0\.0\.1:\d+\/v1$/m);
  expect(log).not.toContain(KEY);
});

test("the workspace holds the commit and none after it, and the job's folders hold no token", async () => {
  await using origin = await startOrigin();
  const commands = ["git log --format=%H", `! grep -rlF -e ${TOKEN} -e ${BASIC_TOKEN} ${origin.root}/temp`];
  const head = origin.commit({ "a.txt": "a" });
  origin.commit({ "later.txt": "b" });
  const { result, passed } = await origin.run(verifyTicket(head, { commands }));

  expect(result.commands[0].output).toBe(`${head}\n${origin.head}\n`);
  expect(passed).toBe(true);
});

test("output reaches the log only while workflow commands are stopped", async () => {
  await using origin = await startOrigin();
  const { log } = await origin.run(verifyTicket(origin.head, { commands: ["echo ::error::planted; false"] }));

  expect(log).toMatch(/^::stop-commands::([\w-]{36})\n[^]*\n::error::planted\n[^]*\n::\1::$/);
});

test("a key in a report is masked", async () => {
  await using origin = await startOrigin();
  const ticket = commandTicket(origin.head, `echo '{"report":{"summary":"it is ${KEY}"}}'`);

  expect((await origin.run(ticket, job)).result.calls[0].report).toEqual({ summary: "it is ***" });
});
