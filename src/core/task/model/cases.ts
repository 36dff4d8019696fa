import { isTestMaterial } from "../../change/source.ts";
import type { DiffFile } from "../../model/facts.ts";
import type { Plan, ValidationCase } from "../../model/plan.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "./lanes.ts";

/** Validation cases, and the real data that is to be kept as a fixture. */

const FENCED = /^ {0,3}(`{3,}|~{3,})(?![`~])([^\n]*)\n([^]*?)^ {0,3}\1/gm;
const DATA = /^(?:|te?xt|[ct]sv|jsonl?|xml|ya?ml|toml|ini)$/i;

export function casesOf({ plan, criteria }: Lane): ValidationCase[] {
  return (plan.cases ?? []).filter(({ criterion }) => criteria.some(({ id }) => id === criterion));
}

/** The command that runs this case alone, or null. One that serves anything else as well runs more than the case. */
export function ownCommandOf({ config }: Turn, plan: Plan, { id, command }: ValidationCase): string | null {
  const others = [
    ...config.verify,
    ...plan.slices.map(({ provingCommand }) => provingCommand),
    ...[...plan.criteria, ...(plan.cases ?? [])].filter((each) => each.id !== id).map((each) => each.command),
  ];
  return others.includes(command) ? null : command;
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
export function keepsData(
  files: readonly DiffFile[],
  blocks: readonly string[][],
  fixtures: readonly string[] = [],
): boolean {
  return files.some(({ path, patch, after, lines: size }) => {
    if (after === null || !(isTestMaterial(path) || fixtures.includes(path))) return false;
    // A text that is too large to be listed may well be the data.
    if (patch === null) return size !== 0;
    const kept = patch.replace(/^-.*/gm, "");
    return blocks.some((lines) => lines.every((line) => kept.includes(line)));
  });
}
