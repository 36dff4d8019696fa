const FENCE = /^([\s>]*)(`{3,})(\w*)\s*$/;

/**
 * A proposed diff of a Markdown file can have a fence for a context line. That would end the diff early, and
 * its real end would then hide all that follows as code. Such lines lose their backticks.
 */
export function withWholeDiffs(body: string): string {
  const lines = body.split(/\r\n?|\n/);
  const disarm = (indexes: readonly number[]): void => {
    for (const index of indexes) lines[index] = lines[index]?.replaceAll("`", "'") ?? "";
  };
  let diff: { readonly margin: number; readonly length: number; readonly indented: number[] } | undefined;
  for (const [index, line] of lines.entries()) {
    const [, margin, fence = "", language] = FENCE.exec(line) ?? [];
    if (margin !== undefined && language === "diff" && margin.length <= (diff?.margin ?? Infinity)) {
      diff = { margin: margin.length, length: fence.length, indented: [] };
    } else if (diff && margin !== undefined && language === "" && fence.length >= diff.length) {
      if (margin.length > diff.margin) diff.indented.push(index);
      else {
        disarm(diff.indented);
        diff = undefined;
      }
    } else if (diff && diff.indented.length > 0 && /^[^\s+@\\-]/.test(line.slice(diff.margin))) {
      // This is no line of a diff, so the last indented fence was the end after all.
      disarm(diff.indented.slice(0, -1));
      diff = undefined;
    }
  }
  return lines.join("\n");
}
