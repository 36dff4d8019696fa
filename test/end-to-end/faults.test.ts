/** The sample task through real server processes, under faults. docs/develop/testing.md has the method. */

import { describe, test } from "vitest";
import { killingAtWrites, tally } from "./faults/kills.ts";
import { failingCalls, oneInEvery, webhookFates } from "./faults/mishaps.ts";
import { outcomeOf, playToTheEnd, playWithoutWebhooks } from "./faults/outcome.ts";
import { setUp } from "./faults/play.ts";

/** What the other play is compared with. It has a fault of its own, which saves CI a clean play. */
let referencePlay: ReturnType<typeof playWithoutWebhooks> | undefined;
const reference = () => (referencePlay ??= playWithoutWebhooks());

describe.concurrent("the sample task", { timeout: 1_800_000 }, () => {
  test("lands with no webhook delivered at all", async ({ expect }) => {
    const { outcome, log } = await reference();
    expect(outcome.topics, "the task, three slices, four pull requests and a follow-up").toHaveLength(9);
    expect(outcome.topics.filter(({ state }) => state === "open")).toHaveLength(1);
    expect(Object.fromEntries(tally(outcome.runs)), "with one round of fixes").toMatchObject({
      planner: 1,
      builder: 3,
      fixer: 1,
      reviewer: 4,
    });
    expect(outcome.branches).toEqual(["main"]);
    expect(log).not.toContain("Failed");
  });

  test("ends the same when killed at a sample of its writes, while calls fail and webhooks go astray", async ({
    expect,
  }) => {
    await using play = await setUp({ env: { SLICEWISE_SWEEP_SECONDS: "2" }, isHasty: true });
    const killing = killingAtWrites(play, oneInEvery(60));
    const failing = failingCalls();
    play.github.intercept(
      async (request) => (await failing.intercept(request)) ?? killing.intercept(request),
    );
    play.relay.fate = webhookFates();
    await playToTheEnd(play);
    const { outcome } = await reference();
    // A server that is waiting out a failed call looks as if it were at rest, with a last label or reply to come.
    await expect.poll(() => outcomeOf(play), { interval: 2000, timeout: 180_000 }).toEqual(outcome);
    expect(killing.kills.length).toBeGreaterThan(1);
    expect(failing.lostReplies).not.toEqual([]);
    expect(Math.min(...Object.values(play.relay.counts))).toBeGreaterThan(10);
  });
});
