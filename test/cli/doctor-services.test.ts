import { expect, test } from "vitest";
import { judgeServices } from "../../src/cli/doctor/services.ts";
import { judgeRun } from "../../src/cli/doctor/trial.ts";
import { jobsIn } from "../../src/cli/doctor/workflow.ts";

const db = { name: "db", port: 5433, startSeconds: 60 };
const web = { name: "web", port: 3000, run: "npm start", startSeconds: 60 };
const CONTAINER = "{ services: { postgres: { ports: ['5433:5432'] } } }";

test.for([
  ["fit together", [db, web], CONTAINER, []],
  ["lack a container in one job", [db], "{}", [/^warn .*db has no `run`.*job verify publishes port 5433/]],
  [
    "give a container's port to a command",
    [{ ...web, port: 5433 }],
    CONTAINER,
    [/^fail .*another has port 5433/],
  ],
  [
    "give two commands one port",
    [web, { ...web, name: "api" }],
    "{}",
    [/^fail The service api cannot start/],
  ],
] as const)("the config and the workflow %s", ([, services, verifyJob, expected]) => {
  const verdicts = judgeServices(services, jobsIn(`jobs: { agent: ${CONTAINER}, verify: ${verifyJob} }`));
  expect(verdicts.map(({ status, summary }) => `${status} ${summary}`)).toEqual(
    expected.map((pattern) => expect.stringMatching(pattern)),
  );
});

test("a run names a service that is down, even if it exited with 0", () => {
  const output =
    "[The service web exited with 0 instead of staying in the foreground as it started.]\nForked.";
  const commands = [{ stage: "service", service: "web", command: "npm start", exitCode: 0, output }];
  const run = { url: "URL", conclusion: "failure", secrets: [], result: { kind: "verify", commands } };
  expect(judgeRun(run as never)).toMatchObject([
    { status: "fail", summary: expect.stringMatching(/^The service web is down.*foreground.*Forked/s) },
  ]);
});
