import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Variables } from "../../../expressions/evaluate.ts";

const FILES = ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];

/** Makes the empty files through which a step speaks to the runner, and returns their variables. */
export async function createCommandFiles(dir: string): Promise<Variables> {
  await Promise.all(FILES.map((name) => writeFile(join(dir, name), "")));
  return Object.fromEntries(FILES.map((name) => [name, join(dir, name)]));
}

export async function readCommandFiles(
  dir: string,
): Promise<{ outputs: Variables; env: Variables; paths: string[] }> {
  const lines = async (name: string): Promise<string[]> =>
    (await readFile(join(dir, name), "utf8")).split(/\r?\n/);
  return {
    outputs: parseAssignments(await lines("GITHUB_OUTPUT")),
    env: parseAssignments(await lines("GITHUB_ENV")),
    paths: (await lines("GITHUB_PATH")).filter(Boolean),
  };
}

/** Reads `NAME=value` lines and `NAME<<DELIMITER` blocks. */
function parseAssignments(lines: readonly string[]): Variables {
  const values = new Map<string, string>();
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index];
    if (!line) continue;
    const [, name, operator, rest = ""] = /^(.+?)(=|<<)(.*)$/s.exec(line) ?? [];
    if (!name) throw new Error(`Invalid format '${line}'. Write NAME=value, or NAME<<DELIMITER.`);
    if (operator === "=") {
      values.set(name, rest);
      continue;
    }
    const end = lines.indexOf(rest, index + 1);
    if (end < 0) throw new Error(`Matching delimiter not found '${rest}'.`);
    values.set(name, lines.slice(index + 1, end).join("\n"));
    index = end;
  }
  return Object.fromEntries(values);
}
