import type { Item, Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";
import type { Mark } from "../reading.ts";
import type { Rules } from "./vocabulary.ts";

/** What encloses the text being read: a finding (by its severity) whose detail it is, a legend, or nothing. */
export type Cover = Severity | "legend" | null;

/** Collects marks, and keeps a finding's detail from counting again. */
export class Tally {
  readonly rules: Rules;
  readonly marks: Mark[] = [];
  readonly titles: number[] = [];
  /** List items that were counted as findings. With `whole`, an item's own further lines are detail too. */
  readonly #countedItems = new Map<Item, { readonly severity: Severity; readonly whole: boolean }>();

  constructor(rules: Rules) {
    this.rules = rules;
  }

  /** Records a mark, and returns the cover for the text under it. */
  add(mark: Mark, cover: Cover): Cover {
    if (!("severity" in mark)) {
      this.marks.push(mark);
      return cover;
    }
    // A BLOCKER is never lost as the detail of something milder.
    if (cover === null || (mark.severity === "BLOCKER" && cover !== "BLOCKER" && cover !== "legend")) {
      this.marks.push(mark);
      return mark.severity;
    }
    const why =
      cover === "legend"
        ? "it is under a legend or a list of duplicates"
        : "it is detail of the finding above";
    this.marks.push({ line: mark.line, why });
    return cover;
  }

  addLine(line: Line, mark: Mark, cover: Cover, whole: boolean): void {
    const below = this.add(mark, this.coverOf(line, cover));
    if (line.item?.lead === line && "severity" in mark && below !== null && below !== "legend") {
      this.#countedItems.set(line.item, { severity: below, whole });
    }
  }

  /**
   * The cover of a line: the counted list item that it is detail of, or else `outer`. `anyLine` acts as
   * `whole`.
   */
  coverOf(line: Line, outer: Cover, anyLine = false): Cover {
    for (let item = line.item; item; item = item.parent) {
      const counted = this.#countedItems.get(item);
      if (counted && (counted.whole || anyLine || item !== line.item)) return counted.severity;
    }
    return outer;
  }
}
