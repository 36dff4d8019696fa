import assert from "node:assert/strict";
import { atMost, type Figure, range } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig } from "../rig/rig.ts";

const SWEEP_EVERY_MS = 60_000;

/** Counts a sweep's requests for each repository. Every fourth pull request has an open thread to watch. */
export async function countSweeps(
  repositories: number,
  pullsEach: number,
): Promise<{ first: number; idle: number }> {
  await using rig = await Rig.start({ time: "manual" });
  rig.github.setWebhookUrl(undefined);
  for (const index of range(repositories)) {
    const repository = await Repository.create(rig, `words-${index}`);
    for (const count of range(pullsEach)) {
      const pull = await repository.openPull();
      if (count % 4 === 0) await repository.openThread(pull, "BLOCKER: it loses words");
    }
  }

  async function sweep(): Promise<{ all: number; writes: number }> {
    await rig.wait(SWEEP_EVERY_MS);
    const requests = await rig.requestsFor(() => rig.server.sweep());
    return { all: requests.length, writes: requests.filter(({ isWrite }) => isWrite).length };
  }
  const first = await sweep();
  assert.ok(first.writes >= 4 * repositories * pullsEach, "Each pull request should have its checks.");
  // The second sweep finds what the first one wrote, so it is not yet idle.
  await sweep();
  return { first: first.all / repositories, idle: (await sweep()).all / repositories };
}

export async function sweep(): Promise<Figure[]> {
  const { first, idle } = await countSweeps(50, 20);
  return [
    {
      measure: "An idle sweep of 50 repositories with 1,000 open pull requests",
      unit: "requests a repository",
      value: idle,
      baseline: { value: first, of: "the first sweep" },
      target: atMost(2, idle),
    },
  ];
}
