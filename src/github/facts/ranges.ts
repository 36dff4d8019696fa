import { z } from "zod";
import type { ThreadRange } from "../../core/model/facts.ts";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";
import { shownNodes } from "../snapshot/nodes.ts";

/** GitHub shows about this many lines above those that a thread is on. */
const LINES_ABOVE = 3;
const LONGEST_CODE = 1000;

const DOCUMENT = `query Ranges($threads: [ID!]!) {
  nodes(ids: $threads) {
    ... on PullRequestReviewThread {
      id startLine line originalStartLine originalLine diffSide
      comments(first: 1) { nodes { diffHunk } }
    }
  }
}`;

const line = z.int().nullable();

const threadNode = z.object({
  id: z.string(),
  startLine: line,
  line,
  originalStartLine: line,
  originalLine: line,
  diffSide: z.string(),
  comments: shownNodes(z.object({ diffHunk: z.string() })),
});

export async function readRanges(
  { api }: Context,
  threads: readonly string[],
): Promise<Map<string, ThreadRange>> {
  const nodes = parseReply(
    shownNodes(threadNode),
    await api.query(DOCUMENT, { threads }),
    "the query for ranges",
  );
  return new Map(
    nodes.flatMap((node): [string, ThreadRange][] => {
      const isOutdated = node.line === null;
      const end = node.line ?? node.originalLine;
      if (end === null) return [];
      const start = (isOutdated ? node.originalStartLine : node.startLine) ?? end;
      const code = endOf(node.comments[0]?.diffHunk ?? "", Math.abs(end - start) + 1 + LINES_ABOVE);
      return [[node.id, { start, end, side: node.diffSide === "LEFT" ? "old" : "new", isOutdated, code }]];
    }),
  );
}

/** A comment's hunk stops at the last line that it is about, and may start hundreds of lines above. */
function endOf(hunk: string, lines: number): string {
  const end = hunk.split("\n").slice(-lines).join("\n");
  return end.length > LONGEST_CODE ? `…${end.slice(-LONGEST_CODE).replace(/^[\uDC00-\uDFFF]/, "")}` : end;
}
