import { isTestMaterial } from "./exemptions.ts";
import type { DiffFile } from "../../model/facts.ts";
import type { ValidationCase } from "../../model/plan.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "./lanes.ts";

/** Validation cases, and the real data that is to be kept as a fixture. */

const FENCED = /^ {0,3}(`{3,}|~{3,})(?![`~])([^\n]*)\n([^]*?)^ {0,3}\1/gm;
const DATA = /^(?:|te?xt|[ct]sv|jsonl?|xml|ya?ml|toml|ini)$/i;

export function casesOf({ plan, criteria }: Lane): ValidationCase[] {
  return (plan.cases ?? []).filter(({ criterion }) => criteria.some(({ id }) => id === criterion));
}

/** The cases whose fixture this commit should hold by now, and does not. */
export function lackingFixtures({ facts }: Turn, lane: Lane, commit: string): ValidationCase[] {
  return casesOf(lane).filter(
    ({ fixture }) =>
      fixture !== null &&
      (lane.slice?.testFiles.includes(fixture) ?? true) &&
      !facts.get("tree", { commit }).entries.has(fixture),
  );
}

/** The lines of each code block that may be data. One that names a programming language is not. */
export function dataIn(text: string): string[][] {
  return [...text.matchAll(FENCED)]
    .filter(([, , language = ""]) => DATA.test(language.trim()))
    .map(([, , , body = ""]) => body.split("\n").flatMap((line) => line.trim() || []))
    .filter((lines) => lines.length > 0);
}

/** Whether a changed test or fixture holds one of these blocks. The others may be the wrong output that it gave. */
export function keepsData(files: readonly DiffFile[], blocks: readonly string[][]): boolean {
  return files.some(
    ({ path, patch, after }) =>
      after !== null &&
      isTestMaterial(path) &&
      // A file that is too large to be listed may well be the data.
      (patch === null || blocks.some((lines) => lines.every((line) => patch.includes(line)))),
  );
}
