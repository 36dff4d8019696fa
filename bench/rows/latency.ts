import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { atMost, type Figure, percentile, range, secondsFor } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig, SELF } from "../rig/rig.ts";

const DELAY_MS = 50;
const WARM_UPS = 3;
const SAMPLES = 40;

/** Each sample has a green pull request of its own, and is followed by one of the baseline. */
export async function latency(): Promise<Figure[]> {
  await using rig = await Rig.start({ time: "real" });
  const repository = await Repository.create(rig);
  const pulls: number[] = [];
  for (const _sample of range(WARM_UPS + SAMPLES)) pulls.push(await repository.openPull());
  await rig.rest();
  const { at } = repository;
  const app = repository.as(SELF);
  rig.github.intercept(({ who }) => (who === SELF ? setTimeout(DELAY_MS, undefined) : undefined));

  const subject: number[] = [];
  const baseline: number[] = [];
  for (const pull of pulls) {
    assert.equal((await repository.check(pull)).state, "success");
    const sentAt = performance.now();
    const requests = await rig.requestsFor(() => repository.comment(pull, "BLOCKER: it loses words"));
    const closing = requests.find(({ isWrite }) => isWrite);
    assert.match(JSON.stringify(closing?.requestBody), /"slicewise \/ gate".*"conclusion":"failure"/);
    subject.push((closing?.at ?? Number.NaN) - sentAt);

    const seconds = await secondsFor(async () => {
      const { head } = (await app.pulls.get({ ...at, pull_number: pull })).data;
      await app.checks.create({ ...at, head_sha: head.sha, name: "baseline", conclusion: "failure" });
    });
    baseline.push(seconds * 1000);
    await rig.rest();
  }

  const value = percentile(0.95, subject.slice(WARM_UPS));
  const least = percentile(0.95, baseline.slice(WARM_UPS));
  return [
    {
      measure: "BLOCKER comment to red gate, at p95",
      unit: "ms",
      value,
      baseline: { value: least, of: "one read and one write" },
      target: atMost(2, value / least, "×"),
    },
  ];
}
