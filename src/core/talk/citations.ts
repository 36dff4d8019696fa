/** Checks the places that an answer cites against the commit that was read. */
import type { Research } from "../ledger/state.ts";
import type { Citation } from "../messages/talk.ts";
import { SUBMODULE_MODE, type TreeEntry } from "../model/facts.ts";
import type { Turn } from "../turn/turn.ts";

/** A larger file is not fetched to count its lines. */
const MAX_COUNTED_BYTES = 1_000_000;

/** A path that the commit lacks gets no link, and a line gets one only if it was seen to exist. */
export function citationsOf({ facts, snapshot }: Turn, head: string, places: Research["places"]): Citation[] {
  const { entries, isTruncated } = facts.get("tree", { commit: head });
  const cited = places.map(({ path: given, line, note }) => {
    const path = given.replace(/^\.\/|\/$/g, "");
    const hasLine = line !== null && line > 0;
    return { path, line: hasLine ? line : null, note, blob: hasLine ? countable(entries.get(path)) : null };
  });
  facts.require(
    "text",
    [...new Set(cited.flatMap(({ blob }) => blob ?? []))].map((blob) => ({ blob })),
  );

  return cited.map(({ blob, ...place }) => {
    const { path } = place;
    const exists =
      isTruncated || entries.has(path) || [...entries.keys()].some((each) => each.startsWith(`${path}/`));
    return {
      ...place,
      blobs: exists ? `${snapshot.repository.url}/blob/${head}` : null,
      lines: blob === null ? null : linesIn(facts.get("text", { blob })),
    };
  });
}

function countable(entry: TreeEntry | undefined): string | null {
  return entry && entry.mode !== SUBMODULE_MODE && entry.size <= MAX_COUNTED_BYTES ? entry.sha : null;
}

function linesIn(text: string): number {
  return text === "" ? 0 : text.replace(/\n$/, "").split("\n").length;
}
