import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { type Config, DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { judgeSignIns, signInCommands, signInPatch } from "../../src/cli/doctor/model-sign-in.ts";
import { jobsIn, judgeWorkflow } from "../../src/cli/doctor/workflow.ts";
import { signInStep } from "../../src/cli/init/next-steps.ts";
import { METHOD_NAMES, METHODS, methodsChosenIn } from "../../src/ticket/sign-ins.ts";
import { VENDORS } from "../../src/ticket/vendors.ts";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const TEMPLATE = read("templates/slicewise.yml");

const withLines = (text: string, after: string, lines: string[]) =>
  text.replace(`\n${after}\n`, (found) => found + lines.map((line) => `${line}\n`).join(""));
const withEnv = (...lines: string[]) =>
  withLines(
    TEMPLATE,
    "        env:",
    lines.map((line) => `          ${line}`),
  );
const judge = (text: string, config: Partial<Config> = {}) =>
  judgeSignIns(jobsIn(text), { ...DEFAULT_CONFIG, ...config });

test("the template chooses nothing, and gives no job an OIDC token", () => {
  expect(judge(TEMPLATE)).toEqual([]);
  expect(JSON.stringify(jobsIn(TEMPLATE))).not.toContain("id-token");
  expect(signInStep(jobsIn(TEMPLATE), DEFAULT_CONFIG, undefined)).toMatchObject({
    commands: ["gh secret set ANTHROPIC_API_KEY"],
    remark: expect.stringMatching(/^A key is recommended[^]*legal-and-compliance[^]*--sign-in/),
  });
});

test.each(METHOD_NAMES)("init's patch for %s, once applied, is all that doctor wants", (name) => {
  const config = {
    ...DEFAULT_CONFIG,
    agent: METHODS[name].vendor === "openai" ? "codex" : "claude",
  } as const;
  const step = signInStep(jobsIn(TEMPLATE), config, name)!;
  const added = (indent: number) => step.remark!.match(new RegExp(`(?<=^\\+) {${indent}}\\S.*`, "gm")) ?? [];
  const unpermitted = withLines(TEMPLATE, "        env:", added(10));
  const patched = withLines(unpermitted, "    permissions:", added(6));

  expect(methodsChosenIn(jobsIn(patched)[0]!.env)).toEqual([name]);
  expect([...judgeWorkflow(patched), ...judge(patched, config)]).toEqual([]);
  expect(judge(unpermitted, config)).toMatchObject([
    { status: "fail", fix: expect.stringContaining("+      id-token: write") },
  ]);
  expect(step.commands).toEqual(
    added(10)
      .flatMap((line) => line.match(/(?<=vars\.)\w+/g) ?? [])
      .map((one) => `gh variable set ${one}`),
  );
  expect(signInCommands(jobsIn(patched), config)).toEqual(step.commands);
});

test("a key needs no permission, and only what is stored needs a command", () => {
  const text = withEnv(
    "CLAUDE_CODE_USE_MANTLE: 1",
    "AWS_REGION: us-east-1",
    "AWS_BEARER_TOKEN_BEDROCK: ${{ secrets.BEDROCK }}",
  );

  expect(signInPatch("bedrock", jobsIn(text))).toBeNull();
  expect(signInCommands(jobsIn(text), DEFAULT_CONFIG)).toEqual(["gh secret set BEDROCK"]);
});

test.each([
  [
    withEnv("CLAUDE_CODE_USE_FOUNDRY: true", "AZURE_TENANT_ID: t"),
    "fail",
    /RESOURCE: .*\n\+ +AZURE_CLIENT_ID: .*\nTo use a key/,
  ],
  [withEnv("CLAUDE_CODE_USE_FOUNDRY: 1", "CLAUDE_CODE_USE_VERTEX: 1"), "fail", /^Keep one/],
  [withEnv("CLAUDE_CODE_USE_BEDROCK: 1"), "warn", /\+ +CLAUDE_CODE_USE_MANTLE: "1"/],
  [TEMPLATE.replaceAll("      contents: read", "      id-token: write\n$&"), "warn", /`agent` alone/],
])("doctor names what is wrong with a sign-in (%#)", (text, status, fix) => {
  expect(judge(text)).toMatchObject([{ status, fix: expect.stringMatching(fix) }]);
});

test("a switch that is off, or is a custom agent's own, is left alone", () => {
  expect(judge(withEnv("CLAUDE_CODE_USE_VERTEX: 0"))).toEqual([]);
  const own = { agent: { command: "./agent" }, env: ["CLAUDE_CODE_USE_VERTEX"] };
  expect(judge(withEnv("CLAUDE_CODE_USE_VERTEX: 1"), own)).toEqual([]);
});

test("the manual names every variable of every method, and every switch", () => {
  const variables = Object.values(METHODS).flatMap(({ chosenBy, settings, key = [], identity }) =>
    [chosenBy, settings, key, identity].flat(),
  );
  const page = read("docs/use/sign-in.md");

  expect(
    [...variables, ...VENDORS.anthropic.switches!].filter((name) => !page.includes(`\`${name}\``)),
  ).toEqual([]);
});
