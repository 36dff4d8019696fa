import { stripVTControlCharacters } from "node:util";
import { type Context, REPO } from "../client/context.ts";
import { nullOn } from "../client/failures.ts";
import { withhold } from "./withhold.ts";

const KEPT_CHARACTERS = 12_000;
const GONE = [404, 410];
const CUT = "[Earlier lines are left out.]\n";

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z ?/;
/** What the runner prints once the job's own steps are over. */
const CLEAN_UP = new Set(["Post job cleanup.", "Cleaning up orphan processes"]);

/** The end of what a job's steps printed, or null if GitHub has no log of the job. */
export async function readLog({ api, at, caches, id }: Context, job: number): Promise<string | null> {
  const key = `${id} ${job}`;
  const known = caches.logs.get(key);
  if (known) return known.text;

  const url = await nullOn(GONE, api.redirectOf(`${REPO}/actions/jobs/{job}/logs`, { ...at, job }));
  if (url === null) return null;
  const response = await api.download(url);
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (GONE.includes(response.status)) return null;
    throw new Error(`GitHub's log store answered ${response.status} to a download.`);
  }
  const tail = await tailOf(linesOf(response.body as AsyncIterable<Uint8Array>));
  const text = await withhold(tail, "the check's own log");
  caches.logs.set(key, { text });
  return text;
}

async function tailOf(batches: AsyncIterable<string[]>): Promise<string> {
  let tail = "";
  let isCut = false;
  for await (const batch of batches) {
    const lines = batch.map((line) => stripVTControlCharacters(line.replace(TIMESTAMP, "")).trimEnd());
    const end = lines.findIndex((line) => CLEAN_UP.has(line));
    for (const line of end === -1 ? lines : lines.slice(0, end)) tail += `${line}\n`;
    isCut ||= tail.length > KEPT_CHARACTERS;
    tail = tail.slice(-KEPT_CHARACTERS);
    if (end !== -1) break;
  }
  tail = tail.trimEnd();
  return isCut ? CUT + tail.slice(tail.indexOf("\n") + 1) : tail;
}

/** Yields the lines that each chunk completes. A very long line keeps only its end, to bound memory. */
async function* linesOf(body: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of body) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = (lines.pop() ?? "").slice(-KEPT_CHARACTERS);
    yield lines;
  }
  yield [rest + decoder.decode()];
}
