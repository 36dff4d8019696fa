import { expect, onTestFinished, test, vi } from "vitest";
import { MINUTE } from "../../src/core/model/time.ts";
import { Inbox } from "../../src/store/tables/inbox.ts";
import { payload, startService } from "./harness.ts";

const DAY = 24 * 60 * MINUTE;
const opened = (number: number) => ({ action: "opened", pull_request: { number, head: { ref: "topic" } } });
const delivery = (id: string, number: number) => ({
  id,
  event: "pull_request",
  payload: payload(opened(number)),
});

function watchCommits() {
  const spy = vi.spyOn(Inbox.prototype, "addDeliveries");
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test("deliveries that arrive together share one commit, in which a repeat counts once", async () => {
  const app = await startService();
  const commits = watchCommits();
  await Promise.all(
    [delivery("a", 1), delivery("b", 2), delivery("a", 3)].map((d) => app.service.receive(d)),
  );
  await app.service.idle();
  expect(commits).toHaveBeenCalledOnce();
  expect(app.takeDecided()).toEqual([1, 2]);
});

test("a delivery that cannot be stored fails alone", async () => {
  const app = await startService();
  const full = new Error("disk full");
  watchCommits().mockRejectedValueOnce(full).mockRejectedValueOnce(full);
  const replies = await Promise.allSettled(
    [delivery("a", 1), delivery("b", 2)].map((d) => app.service.receive(d)),
  );
  await app.service.idle();
  expect(replies.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
  expect(app.takeDecided()).toEqual([2]);
});

test("a delivery is remembered for a week and then pruned, with no sweep", async () => {
  const app = await startService();
  for (const [days, decided] of [
    [0, [1]],
    [6, []],
    [2, [1]],
  ] as const) {
    await app.advance(days * DAY);
    await app.deliver("pull_request", opened(1), "guid");
    expect(app.takeDecided()).toEqual(decided);
  }
});
