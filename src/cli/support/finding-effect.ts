import type { Config } from "../../core/config/schema.ts";
import { isBotLogin } from "../../core/dialects/bots.ts";
import { isListed } from "../../core/dialects/listed.ts";
import type { ReadFinding } from "../../core/dialects/reading.ts";
import { holdsMerge, thresholdFor, thresholdsOf } from "../../core/gate/threshold.ts";
import { lineThatLists } from "../../core/messages/ignored.ts";

export interface Effect {
  /** Whether the finding would hold a merge: `slices` on Slicewise's own pull requests, `others` on the rest. */
  readonly holds: { readonly slices: boolean; readonly others: boolean };
  readonly sentence: string;
}

/** What a finding would do under a config. A person is taken to have write access. */
export function effectOf(
  found: ReadFinding,
  author: string,
  path: string | undefined,
  config: Config,
): Effect {
  const isBot = isBotLogin(author);
  if (isBot && !isListed(config, author)) {
    const sentence = `holds no merge, since this bot is not listed. To list it: ${lineThatLists([author])}`;
    return { holds: { slices: false, others: false }, sentence };
  }
  const source = isBot ? "bot" : "writer";
  const judged = { severity: found.severity, source, author, path: found.path ?? path ?? null } as const;
  const [own, usual] = [thresholdsOf(config, "slices"), thresholdsOf(config, "others")];
  const holds = { slices: holdsMerge(judged, own), others: holdsMerge(judged, usual) };
  const [onOwn, onOthers] = [thresholdFor(judged, own), thresholdFor(judged, usual)];
  const thresholds = onOwn === onOthers ? onOwn : `${onOthers}, and ${onOwn} on Slicewise's own`;
  return { holds, sentence: `${verdictOf(holds)} (threshold: ${thresholds})` };
}

function verdictOf({ slices, others }: Effect["holds"]): string {
  if (slices === others) return slices ? "holds the merge" : "holds no merge";
  return others
    ? "holds the merge, except on Slicewise's own pull requests"
    : "holds only Slicewise's own pull requests";
}
