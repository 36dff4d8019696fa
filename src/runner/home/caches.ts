import { constants, copyFile, mkdir, readdir, rm, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { cachePath, cacheProblem } from "../../ticket/caches.ts";
import type { Ticket } from "../../ticket/ticket.ts";
import { MOVED_FOLDERS } from "../isolation/environment.ts";
import { type Job, messageOf, NeedsPerson } from "../support/job.ts";
import { isWithin, outermost, real } from "../support/paths.ts";
import type { Work } from "../work.ts";

export function checkCaches({ caches = [] }: Ticket): void {
  const [problem] = caches.flatMap((entry) => cacheProblem(entry) ?? []);
  if (problem)
    throw new NeedsPerson(`Nothing was run. Correct \`caches\` in .github/slicewise.yml: ${problem}`);
}

/** A cache only saves time, so whatever goes wrong with one is a miss. */
export async function copyCaches({ job, ticket, signal }: Work, home: string): Promise<void> {
  for (const path of outermost((ticket.caches ?? []).map(cachePath))) {
    const target = join(home, path);
    try {
      const source = findSource(job, path);
      await copyFolder(source, target, signal);
      job.log(`Cache ~/${path}: copied from ${source}.`);
    } catch (error) {
      // A tool would take half of a package for the whole.
      await rm(target, { recursive: true, force: true });
      job.log(`Cache ~/${path}: a miss. ${messageOf(error)}`);
    }
  }
}

/** A set-up action may have moved the folder, as setup-uv does with UV_CACHE_DIR. */
function findSource(job: Job, path: string): string {
  const moved = Object.entries(MOVED_FOLDERS).filter(([, usual]) => isWithin(path, usual));
  for (const [variable, usual] of [...moved, ["HOME", "."] as const]) {
    const [place] = real([job.env[variable]]).map((folder) => join(folder, relative(usual, path)));
    const [source] = real([place]);
    if (!source) continue;
    if (source !== place) throw new Error(`${place} is a link, which could lead anywhere.`);
    return source;
  }
  throw new Error("No step restored that folder.");
}

/** Copies a folder so that it is writable, leaving out sockets, pipes and links that lead outside it. */
async function copyFolder(source: string, target: string, signal: AbortSignal): Promise<void> {
  const copy = async (folder: string): Promise<void> => {
    signal.throwIfAborted();
    const entries = await readdir(join(source, folder), { withFileTypes: true });
    await mkdir(join(target, folder), { recursive: true });
    const outcomes = await Promise.allSettled(
      entries.map(async (entry) => {
        const path = join(folder, entry.name);
        const [from, to] = [join(source, path), join(target, path)];
        if (entry.isDirectory()) return copy(path);
        if (entry.isFile()) return copyFile(from, to, constants.COPYFILE_FICLONE);
        const [linked] = entry.isSymbolicLink() ? real([from]) : [];
        // An absolute link, as uv makes them, would lead back to the original.
        if (linked && isWithin(linked, source)) await symlink(relative(dirname(from), linked) || ".", to);
      }),
    );
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  };
  await copy("");
}
