import { bare } from "./ornament.ts";
import type { Rules, Vocabulary } from "./vocabulary.ts";

const NONE =
  /^(?:[-–—]*|n\/a|(?:none|nothing)(?: (?:found|identified|noted|so far|from me|to report|remaining))?)$/i;
/** Matches "No issues found", but not "No retry when the key is not found", which reports a fault. */
const NOTHING_FOUND =
  /^no (?!.*\b(?:not|if|when|so|because|but|unless|until|after|where)\b)(?:[^.;:!?]+ )?found(?: here| in this (?:pr|pull request|change|diff))?$/i;
/** A review in another language keeps its levels in English, but not its "None". */
const TRANSLATED_NONE =
  /^(?:keine?|geen|aucune?|ningun[oa]|nenhuma?|nessun[oa]|brak|нет|(?:特に)?(?:なし|ありません)|暂?无|無|없음|없습니다)$/iu;
/** "None" with a remark after it, unless that takes it back. */
const NONE_WITH_REMARK =
  /^none(?: found| identified)?(?:[.!]| [–—-]) (?!.*\b(?:but|however|except|although|though|apart|other than)\b)/i;

function withoutStop(text: string): string {
  return bare(text)
    .replace(/ ?[.!。]{1,3}$/, "")
    .replace(/^\((.*)\)$/, "$1");
}

/** Whether the text is `None`, `N/A`, `No issues found` or the like. */
export function saysNothing(text: string, vocabulary: Vocabulary): boolean {
  const words = withoutStop(text);
  if (NONE.test(words) || NOTHING_FOUND.test(words)) return true;
  const what = /^no (.+?)(?: identified| noted)?$/i.exec(words)?.[1] ?? "";
  return vocabulary.wholeTerm(what) !== undefined || /^(?:concerns|findings|comments)$/i.test(what);
}

/** Whether the text under a level's title, or after its label, says that there is no such finding. */
export function reportsNone(text: string, { words, isLegacy }: Rules): boolean {
  return saysNothing(text, words) || (!isLegacy && TRANSLATED_NONE.test(withoutStop(text)));
}

/** Whether a section's text opens as `None. The change is safe.` does. */
export function opensWithNone(text: string, { isLegacy }: Rules): boolean {
  return !isLegacy && NONE_WITH_REMARK.test(bare(text));
}

/** Whether the text is only a count, such as `0`, `1, Minor: 3` or `1 critical, 2 minor`. */
export function isCount(text: string, vocabulary: Vocabulary): boolean {
  const words = withoutStop(text);
  if (!/^\d/.test(words)) return false;
  if (/^\d+(?:[ ,;|/·•]+[a-z][a-z -]{0,20}: ?\d+)+$/i.test(words)) return true;
  const [, ...between] = words
    .split(/(?<![a-z])\d+/i)
    .map((part) => part.replace(/[^\p{L}\d`]+/gu, " ").trim());
  if (between.length === 1 && between[0] === "") return /^\d+[,;|]?$/.test(words);
  const names = between.map((part) => part.replace(/^and\b| and$/i, "").trim()).filter(Boolean);
  const isName = (name: string): boolean =>
    vocabulary.wholeTerm(name) !== undefined || /^(?:total|warnings?|findings?|comments?)$/i.test(name);
  return names.length > 0 && names.every(isName);
}

/** A reply such as `Blocker: fixed` answers a finding and raises none. */
export function saysFixed(text: string): boolean {
  return /^(?:fixed|resolved|done|addressed)(?: (?:in|by) (?:commit )?(?:[\da-f]{7,40}|#\d+)|,? thanks)?$/i.test(
    withoutStop(text),
  );
}
