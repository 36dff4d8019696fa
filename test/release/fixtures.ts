/** Finds the recorded moments, and starts today's App on one of them. */

import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { restoreBackup } from "../../src/store/backup/backup.ts";
import { inProject } from "../runner/programs.ts";
import { SELF, startStory, type Story, type StoryOptions } from "../support/story/story.ts";
import { unpackInstalled } from "./installed.ts";
import { isWrite, type Step } from "./journal.ts";
import { Replay } from "./replay.ts";

const FIXTURES = inProject("test/fixtures/release");

export const RELEASES = readdirSync(FIXTURES).filter((name) => name !== "README.md");

export const folderOf = (release: string) => join(FIXTURES, release);

/** Such as `task/plan`: a history, and a moment in it. */
export function momentsOf(release: string): string[] {
  return readdirSync(folderOf(release), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".db.gz"))
    .map((path) => path.replace(/\.db\.gz$/, ""))
    .sort();
}

export interface Source {
  readonly release: string;
  readonly moment: string;
  readonly from: "db" | "backup";
}

function fileOf({ release, moment, from }: Source): string {
  return join(folderOf(release), `${moment}.${from}.gz`);
}

function linesOf(path: string): any[] {
  const text = gunzipSync(readFileSync(path)).toString();
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** The rows of a table as the release wrote them, read without any of today's code. */
export function rowsOf(source: Source, table: string): any[] {
  return linesOf(fileOf({ ...source, from: "backup" })).flatMap((line) =>
    line.table === table ? line.rows : [],
  );
}

export async function fillStore(source: Source, databaseUrl: string): Promise<void> {
  if (source.from === "backup") await restoreBackup(databaseUrl, fileOf(source));
  else await writeFile(databaseUrl, gunzipSync(readFileSync(fileOf(source))));
}

function stepsTo(source: Source): Step[] {
  const steps: Step[] = linesOf(join(dirname(fileOf(source)), "journal.jsonl.gz"));
  const last = steps.findIndex((step) => step.kind === "moment" && source.moment.endsWith(`/${step.name}`));
  return steps.slice(0, last + 1);
}

interface UpgradeOptions extends Pick<StoryOptions, "plan" | "script" | "databaseUrl"> {
  /** Whether the release's workflow, Action and agent do the runs. Otherwise each is held until `release`. */
  readonly runsInstalled?: boolean;
}

/** Requests that only bring what is shown up to date, which a later release may word differently. */
const SHOWING = /^(?:PATCH .*\/issues\/comments\/|\w+ .*\/(?:check-runs|labels)\b)/;

/** GitHub and the store as they were at a moment, once today's App has started on them and swept. */
export async function upgradeAt(source: Source, { runsInstalled, ...options }: UpgradeOptions = {}) {
  const installed = await unpackInstalled(folderOf(source.release));
  const replay = new Replay(installed);
  let replayed = 0;
  const story: Story = await startStory({
    ...options,
    manifest: installed.manifest,
    executeRun: replay.executeRun,
    async prepare(story) {
      await replay.play(story, stepsTo(source));
      replayed = story.exchanges.length;
      await fillStore(source, options.databaseUrl ?? story.dataFile);
      story.jobs.hold(() => true);
      replay.goLive(runsInstalled ? installed.executeRun : story.jobs.execute);
    },
  });
  /** What the App has asked of GitHub since the upgrade, apart from showing how things stand. */
  const sent = () =>
    story.exchanges
      .slice(replayed)
      .filter((exchange) => exchange.who === SELF && isWrite(exchange))
      .filter(({ method, route }) => !SHOWING.test(`${method} ${route}`))
      .map(
        ({ method, path, requestBody }) => `${method} ${path} ${JSON.stringify(requestBody)?.slice(0, 120)}`,
      );
  return { story, sent, [Symbol.asyncDispose]: () => story[Symbol.asyncDispose]() };
}
