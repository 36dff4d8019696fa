import assert from "node:assert/strict";
import { once } from "node:events";
import type { RunExecutor } from "../../src/sandbox/executor.ts";
import { atMost, type Figure, range, secondsFor } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig } from "../rig/rig.ts";
import type { Usage } from "../rig/usage.ts";

const REPOSITORIES = 10;
const PULLS_PER_TASK = 10;
/** This row takes minutes, so it prints its progress after this many requests. */
const PROGRESS_EVERY = 5000;

interface Load extends Usage {
  readonly seconds: number;
  readonly requests: number;
}

/** A run that stays in progress. */
export const neverEnds: RunExecutor = async ({ signal }) => {
  await once(signal, "abort");
};

/** A new server finds it all in one sweep, checks every pull request and starts every task. */
async function catchUp(tasks: number): Promise<Load> {
  await using rig = await Rig.start({ time: "real", executeRun: () => neverEnds });
  rig.github.setWebhookUrl(undefined);
  const repositories: Repository[] = [];
  const limits = { parallel: tasks, dailyUsd: 100 * tasks, dailyRuns: tasks };
  for (const index of range(REPOSITORIES))
    repositories.push(await Repository.create(rig, `r${index}`, limits));
  for (const repository of repositories) {
    for (const _task of range(tasks / REPOSITORIES)) {
      await repository.openIssue(["slicewise"]);
      await Promise.all(range(PULLS_PER_TASK).map(() => repository.openPull()));
    }
  }

  const counts = { requests: 0, checks: 0, runs: 0 };
  async function tellProgress(): Promise<void> {
    const { cpuSeconds, peakMegabytes } = await rig.server.usage();
    console.error(
      `load: ${counts.runs} of ${2 * tasks} runs, ${Math.floor(counts.checks / 4)} pull requests, ` +
        `${Math.round(cpuSeconds)} CPU seconds, ${Math.round(peakMegabytes)} MB`,
    );
  }
  rig.listen(({ route = "", isWrite }) => {
    counts.requests++;
    if (isWrite && route.endsWith("/check-runs")) counts.checks++;
    if (route.endsWith("/dispatches")) counts.runs++;
    if (counts.requests % PROGRESS_EVERY === 0) void tellProgress();
  });
  const before = await rig.server.usage();
  const seconds = await secondsFor(async () => {
    await rig.server.sweep();
    await rig.rest();
  });
  const { cpuSeconds, peakMegabytes } = await rig.server.usage();
  // Each task verifies its base beside its first run.
  assert.deepEqual([counts.runs, counts.checks], [2 * tasks, 4 * PULLS_PER_TASK * tasks]);
  return { seconds, cpuSeconds: cpuSeconds - before.cpuSeconds, peakMegabytes, requests: counts.requests };
}

export async function load(): Promise<Figure[]> {
  const small = await catchUp(100);
  const large = await catchUp(1000);
  const figure = (measure: string, unit: string, field: keyof Load): Figure => ({
    measure: `1,000 tasks and 10,000 pull requests: ${measure}`,
    unit,
    value: large[field],
    baseline: { value: small[field], of: "a tenth of them" },
  });
  return [
    { ...figure("time", "s", "seconds"), target: atMost(12, large.seconds / small.seconds, "×") },
    {
      ...figure("the server's CPU time", "s", "cpuSeconds"),
      target: atMost(12, large.cpuSeconds / small.cpuSeconds, "×"),
    },
    { ...figure("its peak memory", "MB", "peakMegabytes"), target: atMost(300, large.peakMegabytes, " MB") },
    figure("requests", "requests", "requests"),
  ];
}
