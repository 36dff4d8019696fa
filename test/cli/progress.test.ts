import { expect, onTestFinished, test, vi } from "vitest";
import { Progress } from "../../src/cli/progress.ts";

function watch(isTTY: boolean) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  return { lines, progress: new Progress({ output: { isTTY, write: (text) => lines.push(text) } }) };
}

test.for([
  [true, ["0:03", "0:18", "0:33", "0:48", "1:03"]],
  [false, ["0:03", "1:03"]],
] as const)("with a terminal: %s, a long step is mentioned at %j, in plain lines", ([isTTY, times]) => {
  const { lines, progress } = watch(isTTY);
  progress.begin("Running\n\u001b[2Jmake");
  vi.advanceTimersByTime(70_000);

  expect(lines).toEqual(times.map((time) => `Running make (${time})\n`));
});

test("a step that ends soon, and a pause for a question, are silent", () => {
  const { lines, progress } = watch(true);
  progress.begin("Reading");
  vi.advanceTimersByTime(2000);
  progress.begin("Writing");
  vi.advanceTimersByTime(2000);
  progress.pause();
  vi.advanceTimersByTime(70_000);

  expect(lines).toEqual([]);
});
