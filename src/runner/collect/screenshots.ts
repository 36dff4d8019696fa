import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type CommandRun, MAX_SCREENSHOTS, SCREENSHOTS_ARTIFACT } from "../../ticket/result.ts";
import type { Work } from "../work.ts";
import type { Workspace } from "../workspace/workspace.ts";

const MAX_BYTES = 5 * 1024 * 1024;
const NAME = /^[\w-][\w .-]{0,80}\.(?:png|jpe?g)$/i;
const SIGNATURES = [Buffer.from([0x89, 0x50, 0x4e, 0x47]), Buffer.from([0xff, 0xd8, 0xff])];

/** Gives a command a folder for pictures of what it proved, and puts those where the workflow uploads them. */
export async function withScreenshots(
  work: Work,
  workspace: Workspace,
  prefix: string,
  run: (workspace: Workspace) => Promise<CommandRun>,
): Promise<CommandRun> {
  const folder = join(workspace.home, `screenshots-${randomUUID()}`);
  // An earlier command may have broken the home folder. That should lose the pictures, not the verification.
  await mkdir(folder).catch(() => undefined);
  const outcome = await run({ ...workspace, env: { ...workspace.env, SLICEWISE_SCREENSHOTS: folder } });

  const names = (await readdir(folder).catch(() => [])).filter((name) => NAME.test(name)).sort();
  const target = join(work.job.tempDir, SCREENSHOTS_ARTIFACT);
  const screenshots: string[] = [];
  for (const name of names.slice(0, MAX_SCREENSHOTS)) {
    const picture = await readPicture(join(folder, name)).catch(() => null);
    if (!picture) continue;
    await mkdir(target, { recursive: true });
    await writeFile(join(target, `${prefix}-${name}`), picture);
    screenshots.push(`${prefix}-${name}`);
  }
  return screenshots.length > 0 ? { ...outcome, screenshots } : outcome;
}

/** The runner can read more than the command could, so it follows no link, and copies only pictures. */
async function readPicture(path: string): Promise<Buffer | null> {
  const stats = await stat(path);
  if ((await realpath(path)) !== path || !stats.isFile() || stats.size > MAX_BYTES) return null;
  const bytes = await readFile(path);
  return SIGNATURES.some((start) => bytes.subarray(0, start.length).equals(start)) ? bytes : null;
}
