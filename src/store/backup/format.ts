import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";

/** A backup is gzipped lines of JSON: this header, then batches of rows, then a line that counts them. */
export const FORMAT = { format: "slicewise-backup", version: 1 } as const;

const headerSchema = z.object({
  format: z.literal(FORMAT.format),
  version: z.number(),
  migrations: z.array(z.string()).default([]),
});
const batchSchema = z.object({
  table: z.string(),
  rows: z.array(z.record(z.string(), z.union([z.string(), z.number(), z.null()]))),
});
const endSchema = z.object({ end: z.number() });
const lineSchema = z.union([batchSchema, endSchema]);

export type Header = z.infer<typeof headerSchema>;
export type Batch = z.infer<typeof batchSchema>;
export type Line = Header | z.infer<typeof lineSchema>;

const NOT_A_BACKUP = "it is not a Slicewise backup. Name a file that `slicewise backup` wrote.";
const DAMAGED = "it is cut short or damaged. Copy it again, or use another backup.";

/** Yields the header, then each batch. It throws unless the whole file is sound. */
export async function* readBackup(path: string): AsyncGenerator<Header | Batch> {
  let rows: number | undefined;
  let hasEnded = false;
  for await (const line of linesOf(path)) {
    if (rows === undefined) {
      yield parseHeader(line);
      rows = 0;
      continue;
    }
    const part = lineSchema.safeParse(line).data;
    if (!part || hasEnded) throw new Error(DAMAGED);
    if ("end" in part) {
      hasEnded = part.end === rows;
    } else {
      rows += part.rows.length;
      yield part;
    }
  }
  if (!hasEnded) throw new Error(DAMAGED);
}

function parseHeader(line: unknown): Header {
  const header = headerSchema.safeParse(line).data;
  if (!header) throw new Error(NOT_A_BACKUP);
  if (header.version !== FORMAT.version) throw newerRelease(`format ${header.version}`);
  return header;
}

export function newerRelease(evidence: string): Error {
  return new Error(
    `it was written by a newer release of Slicewise (${evidence}). ` +
      "Upgrade Slicewise, or use a backup that this release made.",
  );
}

/** Yields each line as parsed JSON, or as undefined if it is not JSON. */
async function* linesOf(path: string): AsyncGenerator<unknown> {
  const input = pipeline(createReadStream(path), createGunzip(), () => {});
  try {
    for await (const line of createInterface({ input })) yield parseJson(line);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    if (!code.startsWith("Z_"))
      throw new Error(`it cannot be read (${message}). Check the path.`, { cause: error });
    throw new Error(message === "incorrect header check" ? NOT_A_BACKUP : DAMAGED, { cause: error });
  } finally {
    input.destroy();
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
