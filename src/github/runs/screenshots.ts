import { buffer } from "node:stream/consumers";
import { type Entry, fromBufferPromise } from "yauzl";
import { MAX_IMAGE_BYTES } from "../../core/model/attachments.ts";
import type { Picture } from "../../core/model/facts.ts";
import { SCREENSHOTS_ARTIFACT } from "../../ticket/result.ts";
import type { Context } from "../client/context.ts";
import { typeOf } from "../facts/images.ts";
import { fetchArchive } from "./artifact.ts";
import { MalformedResult } from "./result.ts";

/** Whatever is missing, damaged, too large or no picture is left out. A failed download throws, to be retried. */
export async function readScreenshots(
  context: Context,
  runId: number,
  names: readonly string[],
): Promise<Map<string, Picture>> {
  const archive = await fetchArchive(context, runId, SCREENSHOTS_ARTIFACT).catch((error: unknown) => {
    if (error instanceof MalformedResult) return null;
    throw error;
  });
  return archive ? picturesIn(archive, names).catch(() => new Map()) : new Map();
}

async function picturesIn(archive: Buffer, names: readonly string[]): Promise<Map<string, Picture>> {
  // With sizes validated, yauzl stops as soon as an entry outgrows what it declared.
  const zip = await fromBufferPromise(archive, { lazyEntries: true, validateEntrySizes: true });
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry())
    if (names.includes(entry.fileName)) entries.set(entry.fileName, entry);

  const pictures = new Map<string, Picture>();
  let room = MAX_IMAGE_BYTES;
  for (const name of names) {
    const entry = entries.get(name);
    const sameSize = [...pictures.values()].filter(({ bytes }) => bytes.length === entry?.uncompressedSize);
    if (!entry || (entry.uncompressedSize > room && sameSize.length === 0)) continue;
    const bytes = await buffer(await zip.openReadStreamPromise(entry));
    const type = typeOf(bytes);
    // A copy takes no room, since a ticket holds each picture once.
    const original = sameSize.find((picture) => bytes.equals(picture.bytes));
    if (original) pictures.set(name, original);
    else if (type && bytes.length <= room) {
      room -= bytes.length;
      pictures.set(name, { type, bytes });
    }
  }
  return pictures;
}
