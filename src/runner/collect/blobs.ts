import { git, type GitPlace } from "../support/git.ts";

export async function sizesOf(place: GitPlace, blobs: readonly string[]): Promise<Map<string, number>> {
  if (blobs.length === 0) return new Map();
  const lines = await git(place, ["cat-file", "--batch-check=%(objectsize)"], `${blobs.join("\n")}\n`);
  const sizes = lines.toString().split("\n");
  return new Map(blobs.map((blob, index) => [blob, Number(sizes[index])]));
}

export async function readBlobs(place: GitPlace, blobs: readonly string[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  if (blobs.length === 0) return contents;
  // Each object comes as a line with its size, its content and a line break.
  const batch = await git(place, ["cat-file", "--batch=%(objectsize)"], `${blobs.join("\n")}\n`);
  let offset = 0;
  for (const blob of blobs) {
    const start = batch.indexOf("\n", offset) + 1;
    const end = start + Number(batch.toString("latin1", offset, start));
    contents.set(blob, batch.subarray(start, end));
    offset = end + 1;
  }
  return contents;
}
