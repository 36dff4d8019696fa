import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentTicket } from "../../ticket/ticket.ts";
import type { Work } from "../work.ts";

/** Writes a ticket's images outside the workspace, so that no change can hold one, and returns their paths. */
export async function writeImages({ scratchDir }: Work, { images = [] }: AgentTicket): Promise<string[]> {
  const folder = join(scratchDir, "images");
  if (images.length > 0) await mkdir(folder);
  return Promise.all(
    images.map(async ({ file, base64 }) => {
      await writeFile(join(folder, file), base64, "base64");
      return join(folder, file);
    }),
  );
}

/** The server's prompt names the images, and leaves it to this section to say that the job has them. */
export function imageNote(paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  return [
    "## Image files",
    "Unless they came with this message, open them at these paths.",
    paths.map((path) => `    ${path}`).join("\n"),
  ];
}
