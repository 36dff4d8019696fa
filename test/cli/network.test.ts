/** What `init`, `doctor` and `try` make of a restricted network. */

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { networkPatches } from "../../src/cli/doctor/network.ts";
import { jobsIn } from "../../src/cli/doctor/workflow.ts";
import { withTrialNetwork } from "../../src/cli/try/network.ts";
import { withDefaults } from "../../src/core/config/merge.ts";
import { inProject } from "../runner/programs.ts";

const TEMPLATE = readFileSync(inProject("templates/slicewise.yml"), "utf8");
const RESTRICTED = withDefaults({ network: { mode: "restricted" } });
const WITHOUT_STEP = TEMPLATE.replace(/ {6}- name: Set up isolation.*?=0\n/s, "");

const warnings = (workflow: string, config = RESTRICTED) =>
  networkPatches(jobsIn(workflow), config).map(({ summary, fix }) => `${summary}\n${fix}`);

test.each([
  [
    "macOS",
    TEMPLATE.replace(/runs-on: .*/, "runs-on: macos-15"),
    /not run on Linux.*-    runs-on: macos-15\n\+/s,
  ],
  ["no bubblewrap", WITHOUT_STEP, /does not install bubblewrap.*\+ +sudo apt-get install/s],
  ["a container", TEMPLATE.replace(/runs-on: .*/, "$&\n    container: node:24"), /Remove `container`/],
  ["no isolation", TEMPLATE.replace(/ isolation: .*/, " isolation: off"), /turns isolation off/],
])("doctor warns of a job with %s, but only if the network is restricted", (_, workflow, warning) => {
  expect(warnings(workflow)).toEqual([expect.stringMatching(warning)]);
  expect(warnings(workflow, withDefaults({}))).toEqual([]);
});

test("doctor is content with the template, and with a runner that may have bubblewrap already", () => {
  expect(warnings(TEMPLATE)).toEqual([]);
  expect(warnings(WITHOUT_STEP.replace(/runs-on: .*/, "runs-on: self-hosted"))).toEqual([]);
});

test.each([
  [5432, {}, ["keeps from commands"]],
  [5432, { services: { db: { port: 5432 } } }, []],
  [5432, { network: { mode: "restricted" as const, allow: ["localhost:5432"] } }, []],
  [80, { services: { db: { port: 80 } } }, ["1024 or above"]],
])("of a container on port %i and the settings %j, doctor says %j", (port, settings, said) => {
  const container = `$&\n    services: { db: { image: db, ports: ["${port}:${port}"] } }`;
  const config = withDefaults({ network: { mode: "restricted" }, ...settings });
  expect(warnings(TEMPLATE.replace(/runs-on: .*/g, container), config)).toEqual(
    said.map((words) => expect.stringContaining(words)),
  );
});

test("doctor warns that allow does nothing on an open network", () => {
  const config = withDefaults({ network: { allow: ["example.com"] } });
  expect(warnings(TEMPLATE, config)).toEqual([expect.stringContaining("has no effect")]);
});

test.each([
  [{}, undefined, "open"],
  [{}, "on", "restricted"],
  [{ ANTHROPIC_API_KEY: "dummy" }, undefined, "restricted"],
  [{ ANTHROPIC_API_KEY: "dummy" }, "off", "open"],
])(
  "a trial with the secrets %j and isolation %s is %s, and says so if it is open",
  (secrets, setting, mode) => {
    const variables: Record<string, string> = setting ? { SLICEWISE_ISOLATION: setting } : {};
    const { config, remarks } = withTrialNetwork(RESTRICTED, { secrets, variables });
    expect([config.network.mode, remarks.length]).toEqual([mode, mode === "open" ? 1 : 0]);
  },
);
