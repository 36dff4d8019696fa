import { realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Job } from "./job.ts";
import { isExecutable } from "./process.ts";

/** Where the job's own PATH has this program. */
export function findProgram(job: Job, name: string): string | undefined {
  return (job.env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((dir) => join(dir, name))
    .find(isExecutable);
}

/** Resolves the links in each path, and leaves out paths that are relative or do not exist. */
export function real(paths: readonly (string | undefined)[]): string[] {
  return paths.flatMap((path) => {
    try {
      return path && isAbsolute(path) ? [realpathSync.native(path)] : [];
    } catch {
      return [];
    }
  });
}

export function outermost(paths: readonly string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && isWithin(path, other)));
}

export function isWithin(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir.endsWith("/") ? dir : `${dir}/`);
}
