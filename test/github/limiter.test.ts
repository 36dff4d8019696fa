import { expect, onTestFinished, test } from "vitest";
import type { WriteUse } from "../../src/core/model/effects.ts";
import type { Priority } from "../../src/core/model/priority.ts";
import { Deferred, RateLimited } from "../../src/github/errors.ts";
import { Limiter } from "../../src/github/limits/limiter.ts";
import type { WriteKind } from "../../src/github/limits/pace.ts";
import { openStore } from "../../src/store/store.ts";
import { temporaryFile } from "../store/fixtures.ts";
import { START } from "../support/clock.ts";
import { api, connect, failureOf, NOW, post, REPO, useNock } from "./harness.ts";

useNock();

/** Each hundred numbers are a repository's. */
const key = (number: number) => ({ repository: Math.ceil(number / 100), number });

/** Each call goes through a new limiter, as if on another replica: only the store is shared. */
async function startLimiter(writeGapMs = 1000) {
  const store = await openStore(temporaryFile());
  onTestFinished(() => store.close());
  const clock = { now: START, canPause: true, duringPause: async () => {} };
  const woken: number[] = [];
  store.onWanted(({ number }) => void woken.push(number));
  const limiter = (installation = 9) =>
    new Limiter({
      paces: store.paces,
      installation,
      writeGapMs,
      now: () => clock.now,
      canPause: () => clock.canPause,
      async pauseUntil(time) {
        clock.now = time;
        const { duringPause } = clock;
        clock.duringPause = async () => {};
        await duringPause();
      },
    });
  /** The seconds after the start at which it went, or at which it is to ask again. */
  const write = (
    number: number,
    use: WriteUse = "write",
    kind: WriteKind | "slot" = "creation",
    priority: Priority = "person",
  ) =>
    limiter()
      .admitWrite(
        {
          key: key(number),
          priority,
          use,
          ...(kind === "slot" ? { kind: "creation", isAhead: true } : { kind }),
        },
        "rest",
      )
      .then(
        () => (clock.now - START) / 1000,
        (error: Deferred) => `${error.name} ${(error.retryAt - START) / 1000}`,
      );
  const releaseWriteSlot = (number: number) => limiter().releaseWriteSlot(key(number));
  return { clock, woken, limiter, write, releaseWriteSlot };
}

const deferred = expect.stringMatching(/^Deferred/);

test("writes keep their gap, and other keys leave at once, to be woken in order", async () => {
  const { write, releaseWriteSlot, woken } = await startLimiter();
  expect([await write(1), await write(2), await write(3), await write(1)]).toEqual([
    0,
    deferred,
    deferred,
    1,
  ]);
  await releaseWriteSlot(1);
  expect([await write(3), await write(2)]).toEqual([deferred, 2]);
  await releaseWriteSlot(2);
  expect(woken).toEqual([2, 3]);
});

test("repositories take turns, however many keys one of them has in line", async () => {
  const { write, releaseWriteSlot, woken } = await startLimiter();
  for (const number of [1, 2, 3, 4, 101, 102, 201]) await write(number);
  for (let turns = 0; turns < 6; turns++) await releaseWriteSlot(woken.at(-1) ?? 1);
  expect(woken).toEqual([101, 201, 2, 102, 3, 4]);
});

test("of replicas that ask at the same moment, one writes", async () => {
  const { write } = await startLimiter();
  expect((await Promise.all([write(1), write(2), write(3)])).filter((answer) => answer === 0)).toHaveLength(
    1,
  );
});

test("a busy key goes to the back after ten writes, and a dead one loses its place", async () => {
  const { write, woken, clock } = await startLimiter();
  for (let count = 0; count < 10; count++) await write(1);
  await write(2);
  expect(await write(1, "write", "slot")).toEqual(deferred);
  expect(woken).toEqual([2]);
  clock.now += 31_000;
  expect(await write(1)).toBe(40);
});

test("closing a gate goes before every waiting write, even one that is only waiting out the gap", async () => {
  const { write, releaseWriteSlot, clock, woken } = await startLimiter();
  await write(1);
  await write(2);
  let closed: unknown;
  clock.duringPause = async () => {
    closed = await write(3, "gate");
  };
  expect([await write(1), closed]).toEqual([deferred, 1]);
  await releaseWriteSlot(3);
  expect(woken).toEqual([1]);
});

test.each([
  ["minute", 1, 70, 80, 60],
  ["hour", 2000, 450, 500, 3600],
])(
  "of the content that GitHub allows in one %s, the last is kept for gates",
  async (_name, gap, ordinary, all, seconds) => {
    const { write } = await startLimiter(gap);
    for (let count = 0; count < ordinary; count++) expect(await write(1)).toBeTypeOf("number");
    expect(await write(1)).toBe(`Deferred ${seconds}`);
    for (let count = ordinary; count < all; count++) expect(await write(2, "gate")).toBeTypeOf("number");
    expect(await write(2, "gate")).toBe(`Deferred ${seconds}`);
  },
);

test("with no write gap, nothing is paced", async () => {
  const { write } = await startLimiter(0);
  for (let key = 0; key < 600; key++) expect(await write(key)).toBe(0);
});

test("with no worker to spare, a key leaves between two effects, but sleeps within one", async () => {
  const { write, clock } = await startLimiter();
  clock.canPause = false;
  expect([await write(1), await write(1, "write", "slot"), await write(1)]).toEqual([0, "Deferred 1", 1]);
});

test("the backlog is read at a steady rate, and leaves three tenths of a quota alone", async () => {
  const { limiter, clock, write } = await startLimiter();
  const process = limiter();
  const read = (number: number) =>
    process.admitBacklog(key(number)).then(
      () => "read",
      (error: Deferred) => (error.retryAt - START) / 1000,
    );
  for (let number = 1; number <= 240; number++) expect(await read(number)).toBe("read");
  expect([await read(241), await read(242)]).toEqual([60, 60.25]);
  clock.now += 60_000;
  expect(await read(241)).toBe("read");
  await limiter().observe("graphql", {
    "x-ratelimit-remaining": "1500",
    "x-ratelimit-reset": `${START / 1000 + 900}`,
  });
  expect(await read(242)).toBe(900);
  await write(243, "gate", "check", "backlog");
  expect(await read(243), "a key that is closing a gate").toBe("read");
});

test("an upload that is interrupted goes on where it stopped, on any replica", async () => {
  const store = await openStore(temporaryFile());
  onTestFinished(() => store.close());
  const uploaded: string[] = [];
  api()
    .persist()
    .get(/git\/commits/)
    .reply(200, { tree: { sha: "base" } });
  api()
    .persist()
    .post(`${REPO}/git/blobs`)
    .reply(201, (_uri, { content }: any) => ({ sha: `${uploaded.push(content)}` }));
  api()
    .post(`${REPO}/git/trees`, ({ tree }) => new Set(tree.map(({ sha }: any) => sha)).size === 25)
    .reply(201, { sha: "tree" });
  api().post(`${REPO}/git/commits`).reply(201, { sha: "made" });
  const changes = Array.from(
    { length: 25 },
    (_item, index) =>
      ({
        action: "write",
        path: `${index}.png`,
        mode: "100644",
        base64: Buffer.of(0, index).toString("base64"),
      }) as const,
  );
  const commit = { kind: "commit", parent: "a".repeat(40), message: "Why", signOff: false, changes } as const;

  let now = NOW;
  const shared = {
    paces: store.paces,
    now: () => now,
    pauseUntil: async (time: number) => void (now = time),
  };
  const attempt = () =>
    connect(1000, shared)
      .client.send(commit, "m")
      .catch((error: Error) => error.name);
  expect([await attempt(), await attempt(), await attempt()]).toEqual([
    "Deferred",
    "Deferred",
    { sha: "made" },
  ]);
  expect(uploaded).toEqual(changes.map(({ base64 }) => base64));
  expect(JSON.parse((await store.paces.read(9)) ?? "").uploads).toEqual({});
});

test("a merge waits out a short gap, but comes back with a new snapshot after a long one", async () => {
  for (const [gap, answer] of [
    [1000, 1],
    [30_000, "Deferred 30"],
  ] as const) {
    const { write } = await startLimiter(gap);
    await write(1);
    expect(await write(1, "merge")).toBe(answer);
  }
});

test("the end of a primary limit is kept for noticing findings, and its very end for closing gates", async () => {
  const { limiter, write, clock } = await startLimiter(0);
  const left = (remaining: number) =>
    limiter().observe("rest", {
      "x-ratelimit-remaining": `${remaining}`,
      "x-ratelimit-reset": `${START / 1000 + 900}`,
    });
  const read = () =>
    limiter()
      .admitRead("read", "rest")
      .then(
        () => "read",
        (error: Error) => error.name,
      );
  await left(251);
  expect(await write(1)).toBe(0);
  await left(250);
  expect([await write(1), await read(), await write(1, "gate")]).toEqual(["Deferred 900", "read", 0]);
  expect(await write(1, "verdict")).toBe(0);
  await expect(limiter().admitRead("sweep", "graphql")).rejects.toBeInstanceOf(Deferred);
  await left(20);
  await left(21);
  expect([await read(), await write(1, "gate")]).toEqual(["RateLimited", 0]);
  await left(0);
  expect(await write(1, "gate")).toBe("RateLimited 900");
  clock.now += 900_000;
  expect(await write(1)).toBe(900);
});

test("a limit with no time named is waited out for longer each time, and holds no other installation", async () => {
  const { limiter, clock } = await startLimiter(0);
  const waits = [];
  for (let strikes = 0; strikes < 3; strikes++) {
    const { retryAt } = await limiter().obey(
      new RateLimited(clock.now + 60_000, { kind: "untimed" }),
      "read",
    );
    await expect(limiter().admitRead("read", "graphql")).rejects.toMatchObject({ retryAt });
    await expect(limiter(10).admitRead("read", "graphql")).resolves.toBeUndefined();
    waits.push((retryAt - clock.now) / 1000);
    clock.now = retryAt;
  }
  expect(waits).toEqual([60, 120, 240]);
});

test("a refusal that shows check runs to be content holds for every replica, and no other installation", async () => {
  const { limiter, write, clock } = await startLimiter();
  for (let count = 0; count < 460; count++) await write(1, "verdict", "check");
  clock.now = (await limiter().obey(new RateLimited(clock.now, { kind: "untimed" }), "check")).retryAt;
  expect(await write(1, "verdict", "check")).toBe(519);
  for (let count = 461; count < 470; count++) await write(1, "verdict", "check");
  expect(await write(1, "verdict", "check")).toBe("Deferred 3600");
  const request = { key: key(1), priority: "task", use: "write", kind: "check" } as const;
  await expect(limiter(10).admitWrite(request, "rest")).resolves.toBeUndefined();
});

test("a GraphQL reply that spends the last point stops the next query unsent, but not a REST read", async () => {
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(NOW / 1000 + 900) };
  api()
    .post("/graphql")
    .reply(200, { data: { addReaction: {} } }, spent);
  api()
    .get(`${REPO}/issues/7/comments`)
    .query(true)
    .reply(200, [post(1)]);
  const { client } = connect();
  await client.send({ kind: "react", commentId: "C1" }, "m");
  const error = await failureOf(client.snapshot(7, { issues: [], pulls: [], branchPrefix: null }));
  expect(error).toMatchObject({ name: "RateLimited", retryAt: NOW + 900_000 });
  expect(await client.find({ kind: "comment", issue: 7, body: "" }, "m", NOW)).toBeNull();
});
