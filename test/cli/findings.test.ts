import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Command } from "commander";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { addFindingsCommand } from "../../src/cli/commands/findings.ts";

afterEach(() => {
  vi.restoreAllMocks();
});

async function findings(input: string | Iterable<Buffer>, ...args: string[]) {
  const stdin = Readable.from(typeof input === "string" ? [Buffer.from(input)] : input);
  vi.spyOn(process, "stdin", "get").mockReturnValue(stdin as typeof process.stdin);
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  write.mockClear();
  const program = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  addFindingsCommand(program);
  await program.parseAsync(["findings", ...args], { from: "user" });
  return write.mock.calls.map(([text]) => text).join("");
}

test("it shows each finding and each ignored line, with the reason", async () => {
  expect(await findings("> nit: a\u001B[2J\n\nblocker: it logs the token\n")).toBe(
    [
      "1 finding, read by the general rules.\n",
      "BLOCKER    it logs the token",
      '           line 3: the label "blocker"\n',
      "ignored    > nit: a[2J",
      "           line 1: it is quoted\n",
    ].join("\n"),
  );
});

test("--json prints an array, empty when there is no finding", async () => {
  expect(JSON.parse(await findings("nit: a", "--json"))).toMatchObject([{ severity: "MINOR", title: "a" }]);
  expect(JSON.parse(await findings("", "--json"))).toEqual([]);
});

test("a bot's comment is read in its dialect, as the kind that is given or that it looks like", async () => {
  const body = "_⚠️ Potential issue_ | _🟠 Major_\n\n**Leak**";
  expect(await findings(body, "--author", "coderabbitai[bot]")).toContain("IMPORTANT  Leak");
  expect(await findings(body, "--author", "coderabbitai[bot]", "--kind", "review")).toContain("No findings");
});

test("an unknown kind is wrong usage", async () => {
  await expect(findings("", "--kind", "thread")).rejects.toThrow(/inline, review, comment/);
});

test("the limit is GitHub's, in characters", async () => {
  expect(await findings(`${"😀".repeat(65_536)}\n`)).toContain("No findings");
  await expect(findings("a".repeat(65_537))).rejects.toThrow(/longer than 65,536 characters/);
});

test("endless input is refused", async () => {
  function* endless() {
    for (;;) yield Buffer.alloc(10_000, "a");
  }
  await expect(findings(endless())).rejects.toThrow(/longer than 65,536 characters/);
});

function configFile(yaml: string) {
  const folder = mkdtempSync(join(tmpdir(), "slicewise-findings-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "c.yml"), yaml);
  return join(folder, "c.yml");
}

const TAUGHT = `
review: { moreBots: [house] }
gate: { bots: { house: BLOCKER }, paths: { auth/: MINOR } }
comments:
  labels: { MINOR: [pebble] }
  markers: { house: { IMPORTANT: [sev2] }, stray: { BLOCKER: [sev1] } }
  unlabelled: { Copilot: IMPORTANT }`;

test.each([
  [
    "pebble: a",
    [],
    "holds only Slicewise's own pull requests (threshold: IMPORTANT, and MINOR on Slicewise's own)",
  ],
  ["pebble: a", ["--path", "auth/a.ts"], "holds the merge (threshold: MINOR)"],
  ["sev2 a", ["--author", "house"], "holds no merge (threshold: BLOCKER)"],
  ["sev1 a", ["--author", "stray[bot]"], "To list it: review: { moreBots: [stray] }"],
  ["This may be null.", ["--author", "Copilot"], "IMPORTANT  This may be null."],
  ["This may be null.", ["--author", "Copilot", "--kind", "review"], "No findings"],
])("with --config, %j %j shows its effect", async (body, args, expected) => {
  expect(await findings(body, "--config", configFile(TAUGHT), ...args)).toContain(expected);
});

test("--json says what a finding holds only under --config", async () => {
  expect(JSON.parse(await findings("nit: a", "--json"))[0]).not.toHaveProperty("holds");
  expect(JSON.parse(await findings("nit: a", "--json", "--config", configFile("")))).toMatchObject([
    { holds: { slices: true, others: false } },
  ]);
});

test("a config that is wrong or missing is refused, with the fix", async () => {
  const wrong = configFile("comments: { labels: { blocker: [a] } }");
  await expect(findings("", "--config", wrong)).rejects.toThrow(/Line 1: .*Did you mean BLOCKER\?/);
  await expect(findings("", "--config", `${wrong}.gone`)).rejects.toThrow(/no such file/);
  await expect(findings("", "--path", "a")).rejects.toThrow(/Give one with --config/);
});
