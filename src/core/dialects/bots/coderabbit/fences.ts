const FENCE = /^([\s>]*)(`{3,})(\w*)\s*$/;

/**
 * A proposed diff of a Markdown file can have a fence for a context line. That would end the diff early, and
 * its real end would then hide all that follows as code. Such lines lose their backticks.
 */
export function withWholeDiffs(body: string): string {
  const lines = body.split(/\r\n?|\n/);
  let diff: { readonly margin: string; readonly fence: string; readonly inner: number[] } | undefined;
  for (const [index, line] of lines.entries()) {
    const [, margin, fence = "", language] = FENCE.exec(line) ?? [];
    if (margin !== undefined && language === "diff" && margin.length <= (diff?.margin.length ?? Infinity)) {
      diff = { margin, fence, inner: [] };
    } else if (diff && margin !== undefined && language === "" && fence.length >= diff.fence.length) {
      if (margin.length > diff.margin.length) diff.inner.push(index);
      else {
        for (const inner of diff.inner) lines[inner] = lines[inner]?.replaceAll("`", "'") ?? "";
        diff = undefined;
      }
    } else if (diff && diff.inner.length > 0 && /^[^\s+@\\-]/.test(line.slice(diff.margin.length))) {
      // This is no line of a diff, so the indented fence was the end after all.
      diff = undefined;
    }
  }
  return lines.join("\n");
}
