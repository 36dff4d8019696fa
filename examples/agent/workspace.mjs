import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The number of the first line that matches; null if none does, or there is no such file. */
export async function findLine(workspace, path, pattern) {
  const text = await readFile(join(workspace, path), "utf8").catch((error) => {
    if (error.code === "ENOENT") return "";
    throw error;
  });
  return text.split("\n").findIndex((line) => pattern.test(line)) + 1 || null;
}

export async function applySolution(workspace, name) {
  await cp(fileURLToPath(new URL(`solutions/${name}`, import.meta.url)), workspace, { recursive: true });
}
