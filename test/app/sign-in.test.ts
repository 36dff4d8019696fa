import { expect, test, vi } from "vitest";
import { signIn } from "../../src/app/sign-in.ts";
import type { Clock } from "../../src/app/support/time.ts";
import { RateLimited } from "../../src/github/errors.ts";

const SELF = { appId: 42, login: "slicewise[bot]" };

function answer(status: number): Error {
  return Object.assign(new Error(`${status}`), {
    status,
    request: { url: "/app" },
    response: { headers: {}, data: {} },
  });
}

/** Jumps to each time that is waited for. */
function hurriedClock() {
  const waits: number[] = [];
  const clock: Clock = {
    now: () => waits.at(-1) ?? 0,
    at(time, callback) {
      waits.push(time);
      callback();
      return () => {};
    },
  };
  return { clock, waits };
}

test("a start outlasts a server error, and waits out a rate limit", async () => {
  const { clock, waits } = hurriedClock();
  const identity = vi.fn(async () => SELF);
  identity.mockRejectedValueOnce(answer(502)).mockRejectedValueOnce(new RateLimited(30_000));
  expect(await signIn({ identity }, clock)).toEqual(SELF);
  expect(waits).toEqual([1000, 30_000]);
});

test.each([
  [502, 6, "start again later"],
  [401, 1, "Check APP_ID"],
])(
  "a start that is always answered %i gives up after %i tries, and says what to do",
  async (status, tries, advice) => {
    const identity = vi.fn(() => Promise.reject(answer(status)));
    await expect(signIn({ identity }, hurriedClock().clock)).rejects.toThrow(advice);
    expect(identity).toHaveBeenCalledTimes(tries);
  },
);
