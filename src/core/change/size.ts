import type { Config } from "../config/schema.ts";
import type { State } from "../ledger/state.ts";
import type { Diff } from "../model/facts.ts";
import { isGenerated } from "./generated.ts";

/** A file whose lines GitHub will not count is taken to have lines of this length. */
const BYTES_PER_LINE = 40;
/** Braces and blank lines match by chance, so a block has moved only if it has this many letters and digits. */
const SHORTEST_MOVE = 20;

/** The most lines that a slice may change: the config's limit, unless `/sw size` has raised it. */
export function sizeLimit({ state, config }: { state: State; config: Config }): number {
  return Math.max(config.limits.sliceLines, state.raisedSize ?? 0);
}

/** The lines that a change adds and removes, apart from generated files. A line that only moves counts once. */
export function changedLines({ files }: Diff, config: Pick<Config, "generated">): number {
  const written = files.filter(({ path }) => !isGenerated(path, config));
  const changed = written.reduce(
    (sum, { lines, after }) => sum + (lines ?? Math.ceil((after?.size ?? 0) / BYTES_PER_LINE)),
    0,
  );
  return changed - movedLines(written.flatMap(({ patch }) => patch?.split("\n") ?? []));
}

/** How many added lines repeat a removed one, whatever their indent. Each removed line is matched once. */
function movedLines(patch: readonly string[]): number {
  const removed = new Map<string, number>();
  const count = (text: string, step: number): void => void removed.set(text, (removed.get(text) ?? 0) + step);
  for (const line of patch) if (line.startsWith("-")) count(line.slice(1).trim(), 1);

  let moved = 0;
  let block: string[] = [];
  // The empty line at the end closes the last block.
  for (const line of [...patch, ""]) {
    const text = line.slice(1).trim();
    if (line.startsWith("+") && removed.get(text)) {
      count(text, -1);
      block.push(text);
      continue;
    }
    if (block.join("").replace(/[^\p{L}\p{N}]/gu, "").length >= SHORTEST_MOVE) moved += block.length;
    else for (const unmoved of block) count(unmoved, 1);
    block = [];
  }
  return moved;
}
