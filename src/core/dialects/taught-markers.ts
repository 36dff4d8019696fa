/** Reads a bot's comment by the markers that a team's config lists for it. */
import { foldTitles, type Line } from "../markdown/read/line.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";
import { isCount, saysNothing } from "./general/emptiness.ts";
import { withoutLead } from "./general/ornament.ts";
import { literal } from "./general/vocabulary.ts";
import { settingFor } from "./listed.ts";
import { type Comment, finding, type Mark, noFinding } from "./reading.ts";
import { labelsIn, type Markers, type Taught } from "./taught.ts";

const WORD = String.raw`[\p{L}\p{N}]`;

function wholeWords(text: string, notAfter = WORD): RegExp {
  const before = /^[a-z\d]/i.test(text) ? `(?<!${notAfter})` : "";
  const after = /[a-z\d]$/i.test(text) ? `(?!${WORD})` : "";
  return new RegExp(before + literal(text) + after, "iu");
}

/** Finds a marker as whole words, in any letter case, as it is drawn or as it is typed. */
class Marker {
  readonly #pattern: RegExp;
  readonly #drawn: RegExp;
  readonly #hasMarkup: boolean;

  constructor(text: string, notAfter?: string) {
    this.#pattern = wholeWords(text, notAfter);
    this.#drawn = wholeWords(text.replace(/<[^<>]*>|[*_`#]/g, "").trim() || text);
    this.#hasMarkup = /[*_`<#|~]|\]\(|!\[/.test(text);
  }

  /** Where the marker is in a line of the source. One in inline code is only being talked about. */
  placeIn({ drawn, typed }: Row): number | undefined {
    const match = this.#pattern.exec(drawn) ?? (this.#hasMarkup ? this.#pattern.exec(typed) : null);
    return match?.index;
  }

  isIn(text: string): boolean {
    return this.#pattern.test(text);
  }

  removedFrom(text: string): string {
    return text.replace(this.#pattern.test(text) ? this.#pattern : this.#drawn, " ");
  }
}

/** One line of the source, which in a table is several cells. */
interface Row {
  readonly first: Line;
  readonly cells: readonly Line[];
  readonly drawn: string;
  readonly typed: string;
}

const knownRows = new WeakMap<Comment, readonly Row[]>();

function rowsOf(comment: Comment): readonly Row[] {
  const rows = knownRows.get(comment) ?? toRows(comment);
  knownRows.set(comment, rows);
  return rows;
}

function toRows({ lines, source }: Comment): Row[] {
  const rows = new Map<number, Row & { cells: Line[]; drawn: string }>();
  for (const line of lines) {
    const drawn = [...line.comments, ...line.images, ...line.imageSources, line.prose].join("\n");
    const row = rows.get(line.number);
    if (row) {
      row.cells.push(line);
      row.drawn += `\n${drawn}`;
    } else rows.set(line.number, { first: line, cells: [line], drawn, typed: source[line.number - 1] ?? "" });
  }
  return [...rows.values()];
}

interface Rated {
  readonly marker: Marker;
  readonly typed: string;
  readonly severity: Severity | null;
}

/** One bot's markers, as its team lists them. */
export class TaughtMarkers {
  readonly #levels: readonly Rated[];
  readonly #fixed: readonly Marker[];
  /** A quick test that spares most lines a search for each marker. */
  readonly #anyLevel: RegExp;

  constructor(markers: Markers) {
    // The longer of two markers at one place decides, and then the worse.
    this.#levels = labelsIn(markers)
      .toReversed()
      .map(([typed, severity]) => ({ marker: new Marker(typed), typed, severity }))
      .sort((a, b) => b.typed.length - a.typed.length);
    this.#anyLevel = new RegExp(this.#levels.map(({ typed }) => literal(typed)).join("|"), "iu");
    // In mid-sentence, as in "this must be fixed", the same words say something else.
    this.#fixed = (markers.fixed ?? []).map((text) => new Marker(text, `${WORD} ?`));
  }

  /** The numbers of the lines that hold a `fixed` marker, or that are under a title or in a fold that does. */
  fixedLines(comment: Comment): Set<number> {
    const fixed = new Set<number>();
    if (this.#fixed.length === 0) return fixed;
    let level = Infinity;
    for (const row of rowsOf(comment)) {
      const { first } = row;
      const isMarked = this.#fixed.some((marker) => marker.placeIn(row) !== undefined);
      if (first.role === "heading" && first.level <= level) level = isMarked ? first.level : Infinity;
      const isFolded = foldTitles(first).some((title) => this.#fixed.some((marker) => marker.isIn(title)));
      if (isMarked || isFolded || level !== Infinity) fixed.add(first.number);
    }
    return fixed;
  }

  /** An inline comment is one finding, of its worst line. In a summary, each line with a marker is one. */
  read(comment: Comment): Mark[] {
    const { kind, rules } = comment;
    const rows = rowsOf(comment);
    const marked = rows.flatMap((row, index) => {
      const rated = this.#ratingOf(row);
      return rated ? [{ row, index, rated }] : [];
    });
    if (kind === "inline") {
      const rank = ({ severity }: Rated): number =>
        severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length;
      const [worst] = marked.toSorted((a, b) => rank(a.rated) - rank(b.rated));
      const shown = rows.filter(({ first }) => first.text !== "").slice(0, 3);
      return worst
        ? [markOf(worst.row, worst.rated, shown.map((row) => wordsOf(row, worst.rated)).find(Boolean))]
        : [];
    }
    return marked.flatMap(({ row, index, rated }) => {
      const words = wordsOf(row, rated);
      const entries = words ? [] : this.#entriesUnder(rows, index);
      if (entries.length > 0) return entries.map((entry) => markOf(entry, rated, wordsOf(entry, rated)));
      const title = words || wordsOf(rows[index + 1], rated);
      return isCount(title, rules.words) || saysNothing(title, rules.words)
        ? noFinding(row.first, "it is a count, or says that there is nothing")
        : markOf(row, rated, title);
    });
  }

  /** A line's first marker decides it, so that "non-blocking" is not taken for "blocking". */
  #ratingOf(row: Row): Rated | undefined {
    if (!this.#anyLevel.test(row.drawn) && !this.#anyLevel.test(row.typed)) return undefined;
    let first: { rated: Rated; place: number } | undefined;
    for (const rated of this.#levels) {
      const place = rated.marker.placeIn(row);
      if (place === 0) return rated;
      if (place !== undefined && place < (first?.place ?? Infinity)) first = { rated, place };
    }
    return first?.rated;
  }

  /** The list straight under a marker that stands alone, up to the next marker. */
  #entriesUnder(rows: readonly Row[], index: number): Row[] {
    const entries: Row[] = [];
    for (let at = index + 1, row = rows[at]; row?.first.item && !this.#ratingOf(row); row = rows[++at]) {
      if (row.first.item.lead === row.first && row.first.item.parent === rows[index]?.first.item)
        entries.push(row);
    }
    return entries;
  }
}

const compiled = new WeakMap<Markers, TaughtMarkers>();

export function markersOf(taught: Taught, bot: string): TaughtMarkers | undefined {
  const listed = settingFor(taught.markers, bot);
  if (listed && !compiled.has(listed)) compiled.set(listed, new TaughtMarkers(listed));
  return listed && compiled.get(listed);
}

/** What a row says besides its marker: in a table, its longest cell. */
function wordsOf(row: Row | undefined, { marker }: Rated): string {
  const texts = (row?.cells ?? []).map(({ text }) =>
    withoutLead(marker.removedFrom(text).replace(/^[\s:|·–—[\]()-]{1,20}/, "")).trim(),
  );
  return texts.reduce((longest, text) => (text.length > longest.length ? text : longest), "");
}

function markOf({ first }: Row, { severity, typed }: Rated, title: string | undefined): Mark {
  const why = `the config's marker "${typed}"`;
  return severity ? finding(first, severity, title, why) : noFinding(first, `${why} raises no finding`);
}
