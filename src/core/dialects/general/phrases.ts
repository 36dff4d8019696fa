/** Reads a level that stands among other words, as in `Critical Defects Found` and `Stale cache (High)`. */
import type { Line } from "../../markdown/read/line.ts";
import { isAtLeast, type Severity } from "../../model/severity.ts";
import { bare, leadLength } from "./ornament.ts";
import { decorate, type Vocabulary } from "./vocabulary.ts";

export interface Phrase {
  readonly severity: Severity;
  readonly typed: string;
  /** What the line says of the fault, or "" if it only names a level. */
  readonly text: string;
  /** Whether it is worded as the title of several findings. */
  readonly isGroup: boolean;
}

const LONGEST = 300;

const FAULT =
  "issue|bug|defect|violation|problem|blocker|flaw|vulnerabilit(?:y|ie)|concern|finding|gap|regression|" +
  "oversight|omission|weakness(?:e)?|condition|leak|loss|crash(?:e)?|injection|exposure|bypass|deadlock|mismatch(?:e)?|" +
  "(?:security|safety) risk|risk(?=s)|(?:fix(?:e)?|change|action|item)(?=s? (?:required|needed|requested|to \\w))";
/** A plain line that starts so is more often pasted output. */
const OUTCOME = "error|failure";
/** These name a fault only after a mild level, or the word "priority" or "fix". "Major improvements" is praise. */
const REMARK =
  "improvement|recommendation|observation|note|point|item|fix(?:e)?|change|enhancement|thing|feedback";
const TAIL = String.raw`(?: #?\d+)?(?: (?<tail>found|identified|detected|discovered|remaining|introduced|required|needed|requested|requiring|needing|blocking|preventing|still|not|must|should|that|to|before|for|in|with|on)\b.*)?$`;

function nouns(names: string): RegExp {
  return new RegExp(String.raw`^(?<kind>(?:[\p{L}\d&/-]+ ){0,3}?)(?:${names})(?<plural>s?)${TAIL}`, "iu");
}

const NAMES_FAULT = nouns(FAULT);
const NAMES_OUTCOME = nouns(OUTCOME);
const NAMES_REMARK = nouns(REMARK);
const NAMES_OBJECTION = nouns("question|objection|feedback");
const ONLY_TAIL = new RegExp(`^${TAIL}`, "i");
const HAS_FAULTS = new RegExp(String.raw`\b(?:${FAULT}|${REMARK}|suggestion|nit)s\b`, "i");

/** A title's number in an outline or a list of findings: `2.1`, `[B3]`, `Issue 4:`. */
const ORDINAL =
  /^(?:\d{1,3}[a-z]?\.? |\[[A-Z]{1,3}-?\d{1,3}\] |(?:[Pp]art|[Ii]ssue|[Ff]inding|ISSUE) #?\d[\da-z.]{0,6}[:.]? (?:[–—-] )?)/;
const OPENER =
  /^(?:(?:key|top|open|ongoing|verified|confirmed|new|remaining|additional|other|outstanding|unresolved|potential|\d{1,3}) ){0,2}(?:(?:merge|release|launch|hard)[ -](?=block))?/i;
const BETWEEN_LEVELS = /^\s*(?:[/&,+]|and\b|or\b|to\b)?\s*/i;
/** A level that is a noun already, or that has one with it. */
const IS_NOUN = /blocker|nit|suggestion|fix|issue|finding|comment|concern|priorit|severit|p\ds/i;
/** These also start ordinary compounds, such as "high memory usage" and "blocking I/O". */
const COMPOUNDS = /^(?:high|medium|low|blocking|non.?blocking|optional)$/i;
const OTHER_SENSE =
  /^(?:-|(?:paths?|sections?|regions?|css|versions?|level|files?|features?|updates?|rules?|requirements?|instructions?|success|notes?|fix(?:es)?|changes?|improvements?)\b(?! (?:required|needed|requested|to |traversal)))/i;
const SETTLED =
  /(?<!\b(?:be|being|not|yet|fully|get|until|partially) )\b(?:fixed|resolved|addressed)(?:\W*$| (?:in|since|by) )|^(?:fixed|resolved|addressed) ?[:–—]/i;
const ALARM = /🔴|🚨|⛔|❌|🛑/u;
const PAUSE = /[*_]{0,3}(?:\s*[:：]|\s+(?:--?|[–—])(?=\s)|\s*(?=[(（]))/;

/** The levels that a text starts with, of which the worst decides: `P0 Blockers`, `Critical / High`. */
function levelsAt(text: string, words: Vocabulary): { severity: Severity; end: number } | undefined {
  let levels: { severity: Severity; end: number } | undefined;
  for (let count = 0; count < 3; count++) {
    const end = levels?.end ?? 0;
    const start = end + (levels ? (BETWEEN_LEVELS.exec(text.slice(end))?.[0].length ?? 0) : 0);
    const term = words.leadingTerm(text.slice(start));
    if (!term?.severity || term.use !== "anywhere") break;
    const severity = levels && isAtLeast(levels.severity, term.severity) ? levels.severity : term.severity;
    levels = { severity, end: start + term.length };
  }
  return levels;
}

/** How the words after a level name what is wrong: as several faults, as one, or by saying what it is. */
function naming(
  level: string,
  rest: string,
  severity: Severity,
  isTitle: boolean,
): "group" | "one" | "itself" | undefined {
  const isPlural = /s$/i.test(level);
  const isNoun = IS_NOUN.test(level) || /[/&]/.test(level);
  const alone = isNoun ? ONLY_TAIL.exec(rest && ` ${rest}`) : null;
  const isMild = severity === "MINOR" && !/^(?:low|medium)$/i.test(level);
  const named =
    NAMES_FAULT.exec(rest) ??
    (isTitle ? NAMES_OUTCOME.exec(rest) : null) ??
    (isMild || /priorit|severit|fix/i.test(level) ? NAMES_REMARK.exec(rest) : null) ??
    (/^blocking$/i.test(level) ? NAMES_OBJECTION.exec(rest) : null);
  if (alone)
    return isPlural || !/issue|finding|concern|blocker|nit|suggestion/i.test(level) ? "group" : "one";
  // "High risk" rates a whole change as often as it names a fault.
  if (!named?.groups) return severity === "BLOCKER" && /^risk$/i.test(rest) ? "one" : undefined;
  const { kind, plural, tail = "" } = named.groups;
  if (kind && (COMPOUNDS.test(level) || OTHER_SENSE.test(rest))) return undefined;
  if (plural) return "group";
  return kind || /^(?:in|with|on)$/i.test(tail) ? "itself" : "one";
}

/** A level at the start of a line, with more words before the colon or the end of the title. */
export function readLeadingPhrase(line: Line, words: Vocabulary): Phrase | undefined {
  const isHeading = line.role !== "text";
  const opening = leadLength(line.prose);
  const bold = line.bold.find((range) => range.start <= opening && opening < range.end);
  const ordinal = isHeading || bold ? (ORDINAL.exec(line.prose.slice(opening))?.[0].length ?? 0) : 0;
  const start = opening + ordinal + leadLength(line.prose.slice(opening + ordinal));
  const lead = line.prose.slice(0, start);
  const head = line.prose.slice(start, Math.min(start + LONGEST, (!isHeading && bold?.end) || Infinity));
  const end = start + (PAUSE.exec(head)?.index ?? head.length);
  const typed = bare(line.prose.slice(start, end)).replace(/[.!]+$/, "");
  const name = typed.replace(OPENER, "");
  const levels = levelsAt(name, words);
  if (!levels || /✅|✔/u.test(lead) || SETTLED.test(typed)) return undefined;

  const [after = "", remark = "", pause] =
    /^[*_]{0,3}\s*(?:[(（]([^()（）]{0,120})[)）])?[*_\s]{0,4}([:：]|(?:--?|[–—])(?=\s))?/.exec(
      line.prose.slice(end),
    ) ?? [];
  const text = line.text.slice(end + after.length).trim();
  const isTitle = isHeading || bold !== undefined;
  // Without a colon or a title's form, these words only start a sentence.
  if (isTitle ? !pause && !isHeading && bare(text) !== "" : pause !== ":" && pause !== "：") return undefined;

  const level = name.slice(0, levels.end);
  const rest = name.slice(levels.end).trim();
  const isAlarm = /^(?:CRITICAL|BLOCKER)$/.test(level) || (/^critical$/i.test(level) && ALARM.test(lead));
  const isShouted =
    isAlarm && rest !== "" && !OTHER_SENSE.test(rest) && (isTitle || rest === rest.toUpperCase());
  const isNumbered = isTitle && (ordinal > 0 ? rest === "" : /^(?:-| ?#)?\d{1,3}$/.test(rest));
  const other = isNumbered ? "one" : isShouted ? "itself" : undefined;
  const kind = naming(level, rest, levels.severity, isTitle) ?? other;
  if (!kind || (rest.startsWith("-") && !isNumbered) || /^no\W*$/i.test(text)) return undefined;
  const own = kind === "itself" && bare(text) === "" && !pause ? line.text.slice(start) : text;
  const severity = decorate(levels.severity, remark) ?? levels.severity;
  return { severity, typed, text: bare(own) === "" ? "" : own, isGroup: kind === "group" };
}

const BRACKETED = /[([（【]([^()[\]（）【】]{1,60})[)\]）】][^\p{L}\p{N}`]{0,8}$/u;
/** The title may go on after its level, to say more of the fault or what became of it. */
const BRACKETED_MIDWAY = /[([]([^()[\]]{1,60})[)\]](?=: | [–—-] | \p{Extended_Pictographic})/u;
const SET_OFF =
  /(?:\s(?:--?|[–—|·])|\p{Extended_Pictographic}\uFE0F?)\s*([\p{L}][\p{L}\d :]{0,30})[^\p{L}\p{N}`]{0,8}$/u;
/** In a title that ends so, High and Low rate something other than a fault. */
const MEASURE =
  /\b(?:risk|confidence|complexity|effort|impact|quality|assessment|coverage|level|rating|score|size|verdict|overall|summary|review)\W*$/i;

/** A level at the end of a title, which may be in another language. */
export function readTrailingPhrase(line: Line, words: Vocabulary): Phrase | undefined {
  const start = leadLength(line.prose);
  const bold = line.bold.find((range) => range.start <= start && start < range.end);
  if (line.cell || (line.role === "text" && !bold) || /✅|✔/u.test(line.prose.slice(0, start)))
    return undefined;
  const end = line.role === "text" && bold ? endOfBoldTitle(line.prose, bold.end) : line.prose.length;
  const title = line.prose.slice(start, end);
  const places = title.length <= LONGEST ? [BRACKETED, SET_OFF, BRACKETED_MIDWAY] : [];
  const match = places
    .map((place) => place.exec(title))
    .find((found) => levelsAt(levelIn(found, words), words));
  const typed = levelIn(match, words);
  const levels = levelsAt(typed, words);
  if (!match || !levels) return undefined;

  const subject = title.slice(0, match.index);
  const rest = typed.slice(levels.end).trim();
  const isLevel =
    /^(?:$|[,;/–—-] )/.test(rest) || naming(typed.slice(0, levels.end), rest, levels.severity, true);
  const rated = /[([]([^()[\]]*)$/.exec(subject)?.[1] ?? subject;
  const isMeasure =
    levels.severity !== "BLOCKER" &&
    !/^p\d/i.test(typed) &&
    MEASURE.test(rated) &&
    rated.trim().split(" ").length <= 3;
  const isSettled = SETTLED.test(subject) || SETTLED.test(title.slice(match.index + match[0].length));
  if (!isLevel || isMeasure || bare(subject) === "" || isSettled || /✅/u.test(title)) return undefined;
  const text = line.text.slice(start, start + match.index).replace(/[\s:–—-]{1,8}$/, "");
  const isNumbered = /\d/.test(line.prose.slice(0, start)) || line.item !== null;
  const isGroup = !isNumbered && (/s$/i.test(typed) || HAS_FAULTS.test(subject));
  return { severity: levels.severity, typed, text, isGroup };
}

/** The level comes first in its brackets, or else last, after a category: `(Security, High)`. */
function levelIn(match: RegExpExecArray | null | undefined, words: Vocabulary): string {
  const inside = bare(match?.[1] ?? "").replace(/^(?:severity|priority): ?/i, "");
  const [, category = "", last = ""] = /^([\p{L} -]+?)(?:,| [/|–—-]) ([^,]+)$/u.exec(inside) ?? [];
  const isLast = !levelsAt(inside, words) && words.wholeTerm(last) && !MEASURE.test(category);
  return isLast ? last : inside;
}

/** A bold title takes in a level that follows it, as in `**Stale cache** (High): the key is…`. */
function endOfBoldTitle(prose: string, boldEnd: number): number {
  const after = prose.slice(boldEnd, boldEnd + 70);
  const level = /^\s*[([（【][^()[\]（）【】]*[)\]）】]/.exec(after)?.[0];
  return (
    boldEnd +
    (level ?? (SET_OFF.exec(after)?.index === 0 || /^\s\P{L}+\p{L}+\P{L}*$/u.test(after) ? after : "")).length
  );
}
