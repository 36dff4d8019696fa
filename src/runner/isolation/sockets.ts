import { readFileSync, statSync } from "node:fs";
import { real } from "../support/paths.ts";

/**
 * The socket files on which the machine's programs listen. A sandbox's own network has no effect on these, and
 * a read-only mount has none either.
 */
export function boundSockets(): string[] {
  const paths = readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.*/g) ?? [];
  return real([...new Set(paths)]).filter((path) => statSync(path, { throwIfNoEntry: false })?.isSocket());
}
