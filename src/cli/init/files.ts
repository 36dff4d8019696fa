import { randomUUID } from "node:crypto";
import { lstatSync, type Stats } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Throws unless `path` is a plain file in plain folders, or can become one. */
export function refuseDetours(root: string, path: string): void {
  const names = path.split("/");
  for (let depth = 1; depth <= names.length; depth++) {
    const part = names.slice(0, depth).join("/");
    const stats = lstatSync(join(root, part), { throwIfNoEntry: false });
    if (!stats) return;
    const fault = faultOf(stats, depth === names.length);
    if (fault) throw new Error(`Nothing was written, because ${part} ${fault}, and run this again.`);
  }
}

/** Whether something other than a plain file is at `path`. */
export function isDetour(root: string, path: string): boolean {
  return lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile() === false;
}

function faultOf(stats: Stats, isLast: boolean): string | null {
  const wanted = isLast ? "file" : "folder";
  // Git would commit the link and not what was written through it, which may be anywhere.
  if (stats.isSymbolicLink()) return `is a symbolic link. Put a real ${wanted} in its place`;
  return (isLast ? stats.isFile() : stats.isDirectory()) ? null : `is not a ${wanted}. Move it away`;
}

export async function readIfThere(root: string, path: string): Promise<string | undefined> {
  return readFile(join(root, path), "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return undefined;
    throw new Error(`Cannot read ${path} (${error.code}). Check its permissions.`, { cause: error });
  });
}

/**
 * Replaces a file in one step, so that it is never half written and a hard link to the old one keeps its
 * content.
 */
export async function replaceFile(root: string, path: string, content: string): Promise<void> {
  const target = join(root, path);
  const draft = `${target}.${randomUUID()}`;
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(draft, content, { flag: "wx" });
    await rename(draft, target);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => undefined);
    const { code } = cause as NodeJS.ErrnoException;
    throw new Error(
      `Cannot write ${path} (${code}). Check its folder's permissions and the disk, and run this again.`,
      { cause },
    );
  }
}
