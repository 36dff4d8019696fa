import ignore from "ignore";
import { filesAbove, folderOf } from "../model/paths.ts";

/**
 * The `.gitignore` that keeps a new file, or a folder ending in `/`, out of git. `texts` holds each one by
 * path.
 */
export function ignoredBy(path: string, texts: ReadonlyMap<string, string>): string | undefined {
  // The nearest file that has a rule for the path decides.
  for (const file of filesAbove(path, ".gitignore").toReversed()) {
    const inside = path.slice(folderOf(file).length);
    if (inside === "") continue;
    const { ignored, unignored } = ignore({ ignorecase: false, allowRelativePaths: true })
      .add(texts.get(file) ?? "")
      .test(inside);
    if (ignored || unignored) return ignored ? file : undefined;
  }
  return undefined;
}
