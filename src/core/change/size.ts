import type { Config } from "../config/schema.ts";
import type { Diff } from "../model/facts.ts";
import { isGenerated } from "./generated.ts";

/** A file whose lines GitHub will not count is taken to have lines of this length. */
const BYTES_PER_LINE = 40;

/** The lines added and removed that someone has to read. */
export function changedLines({ files }: Diff, config: Pick<Config, "generated">): number {
  return files
    .filter(({ path }) => !isGenerated(path, config))
    .reduce((sum, { lines, after }) => sum + (lines ?? Math.ceil((after?.size ?? 0) / BYTES_PER_LINE)), 0);
}
