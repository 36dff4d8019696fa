import type { Line } from "../../markdown/read/line.ts";
import { finding, noFinding } from "../reading.ts";
import { markOf, readAfterthought, readField, readLabel } from "./labels.ts";
import { leadLength, withoutLead } from "./ornament.ts";
import type { Part, Section } from "./outline.ts";
import type { Cover, Tally } from "./tally.ts";
import type { Label, Rules } from "./vocabulary.ts";

export function lineOf(part: Part | undefined): Line | undefined {
  return part?.kind === "line" ? part.line : undefined;
}

/** The line's own label. A label with only a code block under it has that for its text. */
export function labelAt(parts: readonly Part[], index: number, rules: Rules): Label | undefined {
  const line = lineOf(parts[index]);
  const label = line && (readLabel(line, rules) ?? readAfterthought(line, rules));
  if (!line || label?.text !== "" || line.struck !== "" || line.images.length > 0) return label;
  const next = lineOf(parts[index + 1]);
  // `Issues:` over a list or a paragraph is only a title.
  return next?.hidden === "code" ? { ...label, text: next.text } : label.severity ? undefined : label;
}

/** A `Severity:` line says nothing of the fault, so its title is borrowed from nearby. */
function fieldTitle(
  field: Line,
  parts: readonly Part[],
  index: number,
  section: Section | null,
  rules: Rules,
): string {
  const lead = field.item?.lead === field ? field.item.parent?.lead : field.item?.lead;
  const beside = [-1, 1, -2, 2, 3]
    .map((offset) => lineOf(parts[index + offset]))
    .find(
      (line) =>
        line?.hidden === null && !readField(line, rules) && !/^(?:file|line|location)s?:/i.test(line.prose),
    );
  const alone =
    parts.slice(0, 12).filter((part) => part.kind === "line" && readField(part.line, rules)).length === 1;
  const named =
    index < 12 && alone && section && section.rank !== 1 && section.rank !== 2 ? section.title : undefined;
  return withoutLead((lead ?? named ?? beside ?? section?.title)?.text ?? "");
}

/** Records the finding, if any, that a line's own label or `Severity:` field raises. */
export function readLine(
  tally: Tally,
  parts: readonly Part[],
  index: number,
  section: Section | null,
  cover: Cover,
): void {
  const line = lineOf(parts[index]);
  if (!line || line.hidden) return;
  const { rules } = tally;
  const label = labelAt(parts, index, rules);
  if (label) return tally.addLine(line, markOf(line, label, rules), cover, false);
  const severity = readField(line, rules);
  if (!severity) return;
  if (cover !== "legend" && tally.coverOf(line, cover, true)) {
    tally.add(noFinding(line, "it is detail of the finding above"), cover);
  } else
    tally.add(
      finding(line, severity, fieldTitle(line, parts, index, section, rules), "its Severity field"),
      cover,
    );
}

/** `Bug:` names a kind and not a severity, so it counts only in a comment that gives no severity at all. */
export function readBugLine(tally: Tally, line: Line): void {
  const start = leadLength(line.prose);
  const typed = /^bug(?=[:：]\s*\S)/i.exec(line.prose.slice(start))?.[0];
  if (line.hidden || line.cell || typed === undefined) return;
  const text = line.text.slice(start + typed.length + 1).trim();
  tally.add(markOf(line, { severity: "IMPORTANT", use: "label", typed, text }, tally.rules), null);
}
