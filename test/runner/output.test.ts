import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Progress } from "../../src/runner/support/progress.ts";
import { Transcript } from "../../src/runner/support/transcript.ts";
import { cleanOutput } from "../../src/ticket/output.ts";
import { MAX_OUTPUT_CHARACTERS } from "../../src/ticket/result.ts";
import { startOrigin, verifyTicket } from "./origin.ts";

const SECRET = "dummy/registry-token-for-tests";

const CASES = [
  ["colours", "\x1b[2m Test Files \x1b[22m\x1b[38;5;196m1 failed\x1b[0m\n", " Test Files 1 failed\n"],
  ["a link", "\x1b]8;;file:///a.ts\x1b\\a.ts\x1b]8;;\x1b\\:3\n", "a.ts:3\n"],
  ["a window title", "\x1b]0;npm test\x07ok", "ok"],
  ["tput's reset", "\x1b(B\x1b[m\x1b[?25hok\x9b0m\n", "ok\n"],
  ["a progress bar", "get 10%\rget 55%\rget 100%\r\x1b[K\ndone\n", "get 100%\ndone\n"],
  ["a bar that moves the cursor", "[1/2]\x1b[2K\x1b[1G[2/2]\n", "[2/2]\n"],
  ["a spinner", "wait |\b/\b-\bok\n", "wait ok\n"],
  ["CRLF", "a\r\nb\r\r\n", "a\nb\n"],
  ["control characters", "a\x00\x07\x0c\x7f\x85\tb\x1b", "a\tb"],
  ["a short run", "a\na\na\na\n", "a\na\na\na\n"],
  [
    "a long run",
    `${"retry\n".repeat(50)}end\n`,
    "retry\nretry\nretry\n[… the same line 47 more times …]\nend\n",
  ],
  ["plain text", "[2m] é 日本 👩‍💻\n\n  x", "[2m] é 日本 👩‍💻\n\n  x"],
];

test.each(CASES)("output with %s is cleaned, whole or a character at a time", (_name, printed, clean) => {
  const transcript = new Transcript({});
  for (const character of printed) transcript.append("stdout", character);

  expect([cleanOutput(printed), cleanOutput(clean), transcript.end("")]).toEqual([clean, clean, clean]);
});

test("neither a colour, the other stream nor the cut gets part of a secret past the mask", () => {
  const transcript = new Transcript({ secrets: [SECRET] });
  for (let line = 0; line < 2000; line++) {
    transcript.append("stdout", `${line} ${SECRET.slice(0, 9)}\x1b[1m`);
    transcript.append("stderr", "\n");
    transcript.append("stdout", `${SECRET.slice(9)}\n`);
  }

  expect(transcript.end("").replace(/\[… \d+ characters cut …\]/, "")).toMatch(/^[\d\s*]+$/);
});

test("an endless line keeps its start and its end", () => {
  const transcript = new Transcript({});
  for (const text of ["first", ...Array(100).fill("x".repeat(65_536)), "last"])
    transcript.append("stdout", text);
  const output = transcript.end("");

  expect(output).toMatch(/^firstx+\n.*cut.*\nx+last$/);
  expect(output.length).toBeLessThanOrEqual(MAX_OUTPUT_CHARACTERS);
});

test("a command's progress bar does not crowd its failure out of the result", async () => {
  await using origin = await startOrigin();
  const bar = "printf '\\033[32m%s\\033[0m\\r' $(seq 9000); echo";
  const { result } = await origin.run(verifyTicket(origin.head, { commands: [`${bar}; echo FAIL; ${bar}`] }));

  expect(result.commands[0].output).toBe("9000\nFAIL\n9000\n");
});

test("the log shows a command's lines while it runs, with the token masked in each spelling", async () => {
  await using origin = await startOrigin();
  const seen = join(origin.root, "seen");
  const token = "$SLICEWISE_REGISTRY_TOKEN";
  const setup = [
    `echo "at ${token} \${SLICEWISE_REGISTRY_TOKEN/\\//%2F}"; until test -e ${seen}; do sleep 0.05; done`,
  ];
  const lines: string[] = [];
  const log = (line: string) => {
    lines.push(line);
    if (line.startsWith("at ")) writeFileSync(seen, "");
  };
  const job = { log, isolation: "off", env: { SLICEWISE_REGISTRY_TOKEN: SECRET } };
  const { passed } = await origin.run(verifyTicket(origin.head, { setup }), job);

  expect([passed, existsSync(seen)]).toEqual([true, true]);
  expect(lines).toContain("at *** ***");
});

test("a quiet minute gets a sign of life, and a flood is left out of the log", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  const progress = new Progress("verify", (line) => lines.push(line));

  progress.show("compiling");
  vi.advanceTimersByTime(2 * 60_000);
  expect(lines).toEqual(["compiling", "[verify] still running after 2 min"]);

  for (let line = 0; line < 5000; line++) progress.show("x".repeat(999));
  progress.end("the end\n");
  vi.advanceTimersByTime(5 * 60_000);
  expect(lines.length).toBeLessThan(1010);
  expect(lines.slice(-2)).toEqual([expect.stringContaining("no more of this output"), "the end"]);
});
