/** The built `slicewise` command, as a user runs it. Each process ends with the test that started it. */

import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";

const BIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export function startSlicewise(args: string[], options: { env?: Record<string, string>; cwd?: string } = {}) {
  const child = execa(process.execPath, [BIN, ...args], { ...options, reject: false, stdin: "ignore" });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  // Wrapped, because awaiting the child itself waits for its end.
  return { child };
}

export async function startSandbox(...flags: string[]) {
  const { child } = startSlicewise(["sandbox", "--json", ...flags]);
  const line = await child.iterable()[Symbol.asyncIterator]().next();
  if (line.done) throw new Error(`The sandbox did not start:\n${(await child).stderr}`);
  return { child, access: JSON.parse(line.value) };
}
