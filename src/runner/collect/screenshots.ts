import { randomUUID } from "node:crypto";
import { lstat, mkdir, readdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type CommandRun, MAX_SCREENSHOTS, SCREENSHOTS_ARTIFACT } from "../../ticket/result.ts";
import { secretsOf } from "../isolation/environment.ts";
import { secretsIn } from "../support/mask.ts";
import type { Work } from "../work.ts";
import { withNote } from "../workspace/commands.ts";
import type { Workspace } from "../workspace/workspace.ts";

const MAX_BYTES = 5 * 1024 * 1024;
const NAME = /^[\w-][\w .-]{0,80}\.(?:png|jpe?g)$/i;
const SIGNATURES = [Buffer.from([0x89, 0x50, 0x4e, 0x47]), Buffer.from([0xff, 0xd8, 0xff])];
const RULE = `A command may save ${MAX_SCREENSHOTS} PNG or JPEG files of up to 5 MiB, with plain names, and no link or folder.`;

/** Gives each command a folder for pictures of what it proved, and puts those where the workflow uploads them. */
export class Screenshots {
  readonly #work: Work;
  readonly #workspace: Workspace;
  readonly #prefix = `screenshots-${randomUUID()}`;

  constructor(work: Work, workspace: Workspace) {
    this.#work = work;
    this.#workspace = workspace;
  }

  /** The workspace, for the command at this index. */
  async placeFor(index: number): Promise<Workspace> {
    const folder = this.#folderOf(index);
    // An earlier command may have taken the name. That should lose the pictures, not the verification.
    await mkdir(folder).catch(() => undefined);
    return { ...this.#workspace, env: { ...this.#workspace.env, SLICEWISE_SCREENSHOTS: folder } };
  }

  /** Call this only once nothing runs in the workspace, or a picture could become a link after it was checked. */
  collect(runs: readonly CommandRun[]): Promise<CommandRun[]> {
    return Promise.all(
      runs.map(async (run, index) => {
        const { screenshots, others } = await this.#copy(index);
        const pictured = screenshots.length > 0 ? { ...run, screenshots } : run;
        return others > 0
          ? withNote(`Files not kept from $SLICEWISE_SCREENSHOTS: ${others}. ${RULE}`, pictured)
          : pictured;
      }),
    );
  }

  async #copy(index: number): Promise<{ screenshots: string[]; others: number }> {
    const folder = this.#folderOf(index);
    const secrets = secretsOf(this.#work.job);
    const isOwn = (await realpath(folder).catch(() => null)) === folder;
    const names = isOwn ? await readdir(folder).catch(() => []) : [];
    const target = join(this.#work.job.tempDir, SCREENSHOTS_ARTIFACT);
    const screenshots: string[] = [];
    for (const name of names
      .filter((each) => NAME.test(each) && secretsIn(each, secrets).length === 0)
      .sort()
      .slice(0, MAX_SCREENSHOTS)) {
      const picture = await readPicture(join(folder, name)).catch(() => null);
      if (!picture) continue;
      const copy = `${index + 1}-${name}`;
      await mkdir(target, { recursive: true });
      await writeFile(join(target, copy), picture);
      screenshots.push(copy);
    }
    return { screenshots, others: names.length - screenshots.length };
  }

  #folderOf(index: number): string {
    return join(this.#workspace.root, `${this.#prefix}-${index}`);
  }
}

/** The runner can read more than the command could, so it follows no link, and copies only pictures. */
async function readPicture(path: string): Promise<Buffer | null> {
  const stats = await lstat(path);
  if (!stats.isFile() || stats.size > MAX_BYTES) return null;
  const bytes = await readFile(path);
  return SIGNATURES.some((start) => bytes.subarray(0, start.length).equals(start)) ? bytes : null;
}
