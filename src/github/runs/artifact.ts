import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { fromBufferPromise } from "yauzl";
import { z } from "zod";
import type { Run } from "../../core/model/facts.ts";
import { MAX_RESULT_BYTES, RESULT_ARTIFACT, RESULT_FILE } from "../../ticket/result.ts";
import { type Context, REPO } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";
import { CHECK_WORKFLOW, IncompatibleAction, MalformedResult, parseResult } from "./result.ts";

const TOO_LARGE =
  `The result is larger than ${MAX_RESULT_BYTES / 1024 / 1024} MB. ` +
  "Add build output and other large files to .gitignore, or split the work.";

const artifactSchema = z.object({
  id: z.int(),
  name: z.string(),
  size_in_bytes: z.int(),
  expired: z.boolean(),
  digest: z.string().nullish(),
});

const artifactsSchema = z.object({ artifacts: z.array(artifactSchema) }).transform((page) => page.artifacts);

/**
 * Reads a run's result. The job's own mistakes come back as `malformed`; a failed download throws, to be
 * retried.
 */
export async function readResult(context: Context, ticket: string, runId: number): Promise<Run["result"]> {
  try {
    const archive = await fetchArchive(context, runId, RESULT_ARTIFACT);
    return archive && parseResult(await unzip(archive), ticket);
  } catch (error) {
    if (error instanceof IncompatibleAction)
      return { kind: "malformed", reason: error.message, needsPerson: true };
    if (error instanceof MalformedResult) return { kind: "malformed", reason: error.message };
    throw error;
  }
}

/** A run's artifact as a zip file, or null if it has none. Throws `MalformedResult` if it cannot be used. */
export async function fetchArchive(
  { api, at }: Context,
  runId: number,
  name: string,
): Promise<Buffer | null> {
  const params = { ...at, runId, name };
  const listed = await api.list(artifactsSchema, `${REPO}/actions/runs/{runId}/artifacts`, params);
  const artifacts = listed.filter((artifact) => artifact.name === name);
  if (artifacts.length > 1) {
    throw new MalformedResult(`The run left ${artifacts.length} artifacts named ${name}. ${CHECK_WORKFLOW}`);
  }
  const [artifact] = artifacts;
  if (!artifact || artifact.expired) return null;
  if (artifact.size_in_bytes > MAX_RESULT_BYTES) throw new MalformedResult(TOO_LARGE);

  const url = await nullOn(
    [404, 410],
    api.redirectOf(`${REPO}/actions/artifacts/{id}/zip`, { ...at, id: artifact.id }),
  );
  if (url === null) return null;
  const archive = await bodyOf(await api.download(url));
  if (artifact.digest && artifact.digest !== `sha256:${createHash("sha256").update(archive).digest("hex")}`) {
    throw new MalformedResult(
      "The result does not match the digest that GitHub recorded, so it was damaged on the way. " +
        "If this happens again, check any proxy between the server and GitHub.",
    );
  }
  return archive;
}

async function bodyOf(response: Response): Promise<Buffer> {
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    throw new Error(`GitHub's artifact store answered ${response.status} to a download.`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
    size += chunk.byteLength;
    if (size > MAX_RESULT_BYTES) throw new MalformedResult(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function unzip(archive: Buffer): Promise<Buffer> {
  const wrongContents = `The result must hold ${RESULT_FILE} and nothing else. ${CHECK_WORKFLOW}`;
  try {
    // With sizes validated, yauzl stops as soon as an entry outgrows what it declared.
    const zip = await fromBufferPromise(archive, { lazyEntries: true, validateEntrySizes: true });
    if (zip.entryCount === 1) {
      for await (const entry of zip.eachEntry()) {
        if (entry.fileName !== RESULT_FILE) break;
        if (entry.uncompressedSize > MAX_RESULT_BYTES) throw new MalformedResult(TOO_LARGE);
        return await buffer(await zip.openReadStreamPromise(entry));
      }
    }
  } catch (error) {
    if (error instanceof MalformedResult) throw error;
    throw new MalformedResult(`The result is not a valid zip file. ${CHECK_WORKFLOW}`, { cause: error });
  }
  throw new MalformedResult(wrongContents);
}
