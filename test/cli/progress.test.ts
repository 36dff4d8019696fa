import { expect, onTestFinished, test, vi } from "vitest";
import { Progress } from "../../src/cli/support/progress.ts";

function watch(isTTY: boolean) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lines: string[] = [];
  return { lines, progress: new Progress({ isTTY, write: (text) => lines.push(text) }) };
}

test.for([
  [true, ["0:05", "0:20", "0:35", "0:50", "1:05"]],
  [false, ["0:15", "1:15"]],
] as const)("with a terminal: %s, a long step is mentioned at %j, in plain lines", ([isTTY, times]) => {
  const { lines, progress } = watch(isTTY);
  progress.begin("Running\n\u001b[2Jmake");
  vi.advanceTimersByTime(76_000);

  expect(lines).toEqual(times.map((time) => `Running make (${time})\n`));
});

test("a step that ends soon, and a pause for a question, are silent", () => {
  const { lines, progress } = watch(true);
  progress.begin("Reading");
  vi.advanceTimersByTime(4000);
  progress.begin("Writing");
  vi.advanceTimersByTime(4000);
  progress.pause();
  vi.advanceTimersByTime(70_000);

  expect(lines).toEqual([]);
});
