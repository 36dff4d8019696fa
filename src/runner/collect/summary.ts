/** Cuts a list of left-out files down to what a reader needs: a build may have written thousands. */

import { extname } from "node:path/posix";
import { type LeftOut, MAX_LEFT_OUT } from "../../ticket/result.ts";
import { isToolOutput, TOOL_FOLDER } from "../../ticket/tool-output.ts";

/** A folder with more entries than this is listed as one entry. */
const FEW = 10;
/** A result allows no longer path or rule. */
const MAX_TEXT_LENGTH = 1000;

interface Item extends LeftOut {
  /** The number of files that this entry stands for. */
  readonly files: number;
}

/** Returns the folders that hold a path, outermost first, each with its final slash. */
export function foldersAround(path: string): string[] {
  return [...path.slice(0, -1).matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

/** Puts first what the agent seems to have written itself. A folder that holds a `tracked` file is never folded. */
export function summarize(leftOut: readonly LeftOut[], tracked: readonly string[]): LeftOut[] {
  const mixed = new Set(["", ...tracked.flatMap(foldersAround)]);
  const files = leftOut.map((item) => ({ ...item, files: 1 }));
  const byCause = groupBy(files, ({ why, rule }) => `${why} ${rule}`);
  const items = [...byCause.values()].flatMap((group) => fold(group, "", mixed));

  // Tools write many files of a kind, and an agent writes few.
  const kindOf = ({ path, rule }: Item): string => `${rule} ${path.endsWith("/") ? path : extname(path)}`;
  const kinds = groupBy(items, kindOf);
  const ranked = items.map((item) => ({
    item,
    isToolMade: Number(isToolOutput(item.path)),
    crowd: item.files * (kinds.get(kindOf(item))?.length ?? 1),
  }));
  return ranked
    .sort((a, b) => a.isToolMade - b.isToolMade || a.crowd - b.crowd || (a.item.path < b.item.path ? -1 : 1))
    .slice(0, MAX_LEFT_OUT)
    .map(({ item: { path, why, rule } }) => ({
      path: path.slice(0, MAX_TEXT_LENGTH),
      why,
      ...(rule && { rule: rule.slice(0, MAX_TEXT_LENGTH) }),
    }));
}

/** Folds from the inside out, so that one note beside a large subfolder keeps its name. */
function fold(items: readonly Item[], folder: string, mixed: ReadonlySet<string>): Item[] {
  const bySubfolder = groupBy(items, ({ path }) => path.slice(0, path.indexOf("/", folder.length) + 1));
  const entries = [...bySubfolder].flatMap(([subfolder, inside]) =>
    subfolder === "" ? inside : fold(inside, subfolder, mixed),
  );
  const [first] = entries;
  const isLarge = entries.length > (TOOL_FOLDER.test(folder) ? 1 : FEW);
  return first && isLarge && !mixed.has(folder) ? [{ ...first, path: folder, files: items.length }] : entries;
}

function groupBy(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}
