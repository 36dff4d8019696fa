import { Readable } from "node:stream";
import { Command } from "commander";
import { afterEach, expect, test, vi } from "vitest";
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
