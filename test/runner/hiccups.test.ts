/** The model proxy, when the provider is in trouble. */

import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { refusalOf } from "../../src/runner/proxy/refusals.ts";
import { InstantClock } from "../support/instant-clock.ts";
import { type ModelReply, startModelMock } from "../support/model-mock.ts";
import { behindProxy } from "./behind-proxy.ts";

const HELLO = { text: "Hello." };
const inTurn = (...replies: ModelReply[]) => startModelMock(() => replies.shift() ?? HELLO);

const START = { type: "message_start", message: { usage: { input_tokens: 100 } } };
const WORD = { type: "content_block_delta", delta: { text: "Hel" } };
const OVERLOADED = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
const CREATED = { type: "response.created", response: { error: null } };
const LIMITED = { code: "rate_limit_exceeded", message: "Rate limit reached. Please try again in 11.05s." };

function stream(
  events: object[],
  then: (response: ServerResponse) => unknown = (each) => each.end(),
): ModelReply {
  return {
    respond(response) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.write(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""), () =>
        then(response),
      );
    },
  };
}
const cut = (response: ServerResponse) => response.destroy();

test.each<[string, ModelReply, number]>([
  ["a 429", { status: 429 }, 1000],
  ["a 500", { status: 500 }, 1000],
  ["a 529 that names a wait", { status: 529, headers: { "retry-after": "20" } }, 20_000],
  ["a dropped connection", { hangUp: true }, 1000],
  ["a stream that is cut before any content", stream([START], cut), 1000],
  ["a stream that closes before any content", stream([START]), 1000],
  ["an overload inside a stream", stream([START, OVERLOADED]), 1000],
  [
    "a limit inside a stream",
    stream([CREATED, { type: "response.failed", response: { error: LIMITED } }]),
    11_050,
  ],
  ["a limit as an event of its own", stream([CREATED, { ...LIMITED, type: "error" }]), 11_050],
])("%s is waited out, unseen and free", async (_name, reply, wait) => {
  await using model = await inTurn(reply);
  const clock = new InstantClock();
  const result = await behindProxy(
    model,
    async (_ask, _env, send) => {
      const events = (await (await send()).text()).match(/(?<=^event: ).*|^data: .*"error".*/gm);
      expect([events?.at(0), events?.at(-1), events?.length]).toEqual(["message_start", "message_stop", 6]);
    },
    { clock },
  );

  expect(clock.waits).toEqual([wait]);
  expect(result).toMatchObject({ reason: "It gave up.", usage: { inputTokens: 100, nominalUsd: 0.0008 } });
});

test("trouble that lasts is an outage after four minutes, which the agent's own retries do not begin anew", async () => {
  await using model = await startModelMock(() => ({ status: 429 }));
  const clock = new InstantClock();
  const result = await behindProxy(model, async (ask) => [await ask(), await ask()], { clock });

  expect(clock.waits.map((ms) => ms / 1000)).toEqual([1, 2, 4, 8, 16, 30, 30, 30, 30, 30, 30]);
  expect(model.requests).toHaveLength(13);
  expect(result).toMatchObject({ outcome: "outage", reason: expect.stringMatching(/kept limiting/) });
  expect(result.cause, "it pauses no task").toBeUndefined();
});

test("an agent that would sleep through an hour's wait is stopped", async () => {
  await using model = await inTurn({ status: 429, headers: { "retry-after": "3600" } });
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const result = await behindProxy(model, async (ask, _env, _send, signal) => {
    await ask();
    vi.advanceTimersByTime(2000);
    expect(signal.aborted).toBe(true);
  });

  expect(result).toMatchObject({ cause: "usage-limit", resumeAt: Date.parse("2030-01-01T01:00Z") });
});

test("an answer renews the patience", async () => {
  const slow = { status: 503, headers: { "retry-after": "200" } };
  await using model = await inTurn(slow, HELLO, slow);
  await behindProxy(model, async (ask) => expect([await ask(), await ask()]).toEqual([200, 200]));
});

const RETENTION = "This model requires 30-day data retention for your organization.";

test.each<[string, ModelReply, string | undefined, RegExp]>([
  ["a 401", { status: 401 }, "sign-in", /refused the key \(401\).*ANTHROPIC_API_KEY/],
  ["a 403", { status: 403 }, "sign-in", /refused the key \(403\).*ANTHROPIC_API_KEY/],
  ["a 404", { status: 404 }, "sign-in", /does not know the model.*`models`/],
  ["a redirect", { status: 307, headers: { location: "/v1/messages" } }, "sign-in", /address \(307\)/],
  [
    "a 400",
    { status: 400, message: "effort: unknown field" },
    "sign-in",
    /gateway.*\neffort: unknown field$/,
  ],
  [
    "the retention rule",
    { status: 400, message: RETENTION },
    "sign-in",
    /large: claude-opus-5-5 }.*\nThis model/,
  ],
  ["spent credit", { status: 400, message: "Your credit balance is too low" }, "usage-limit", /Add credit/],
  ["a spent quota", { status: 429, message: "You exceeded your current quota" }, "usage-limit", /Add credit/],
  ["an hour's wait", { status: 429, headers: { "retry-after": "3600" } }, "usage-limit", /until it resets/],
  ["a final 503", { status: 503, headers: { "x-should-retry": "false" } }, undefined, /failing \(503\)/],
])("%s is an outage, and is not tried again", async (_name, reply, cause, reason) => {
  await using model = await startModelMock(() => reply);
  const result = await behindProxy(model, (ask) => ask());

  expect(result).toMatchObject({ outcome: "outage", reason: expect.stringMatching(reason) });
  expect(result.cause).toBe(cause);
  expect(model.requests).toHaveLength(1);
});

test.each([
  ["https", 403, "sign-in", /refused a connection to model.test:443 \(403\). Have it allow that host/],
  ["https", 407, "sign-in", /\(407\). Put its user and password/],
  ["http", 407, "sign-in", /\(407\). Put its user and password/],
  ["https", 503, undefined, /could not be reached[^]*It answered 503/],
])("a company's proxy answers an %s request with %i", async (scheme, status, cause, reason) => {
  const company = createServer((_request, response) => void response.writeHead(status).end());
  company.on("connect", (_request, socket) => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`));
  await once(company.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void company.close());
  const address = `http://127.0.0.1:${(company.address() as AddressInfo).port}`;
  const clock = new InstantClock();
  const result = await behindProxy({ url: `${scheme}://model.test`, key: "dummy" }, (ask) => ask(), {
    env: { HTTPS_PROXY: address, HTTP_PROXY: address },
    clock,
  });

  expect(result).toMatchObject({ outcome: "outage", reason: expect.stringMatching(reason) });
  expect([result.cause, clock.waits.length > 0]).toEqual([cause, cause === undefined]);
});

test("a prompt that is too long is no set-up problem, nor is a 400 after an answer", async () => {
  await using model = await inTurn({ status: 400, message: "prompt is too long: 9 > 8" }, HELLO, {
    status: 400,
  });
  expect(await behindProxy(model, (ask) => ask())).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("too long for the model"),
  });

  const later = await behindProxy(model, async (ask) => [await ask(), await ask()]);
  expect([later.outcome, later.cause]).toEqual(["outage", undefined]);
});

test("the agent gets the provider's own error and headers, without the key", async () => {
  const passed = {
    "retry-after": "3600",
    "request-id": "req_1",
    "anthropic-ratelimit-tokens-remaining": "0",
  };
  await using model = await startModelMock(({ headers }) => ({
    status: 429,
    message: `Slow down, ${String(headers["x-api-key"])}.`,
    headers: { ...passed, "x-should-retry": "true", "set-cookie": "a=b" },
  }));
  const log: string[] = [];
  const result = await behindProxy(
    model,
    async (_ask, _env, send) => {
      const reply = await send();
      expect(Object.fromEntries(reply.headers)).toMatchObject({ ...passed, "x-should-retry": "true" });
      expect(reply.headers.has("set-cookie")).toBe(false);
      expect(await reply.json()).toMatchObject({
        error: { type: "rate_limit_error", message: "Slow down, ***." },
      });
    },
    { log },
  );

  expect([result.reason, ...log]).toEqual(Array(2).fill(expect.stringMatching(/Slow down, \*\*\*\.$/)));
});

test("a key in an error inside a stream is masked too", async () => {
  await using model = await startModelMock(({ headers }) =>
    stream([START, WORD, { type: "error", error: { message: `Bad: ${String(headers["x-api-key"])}` } }]),
  );
  const result = await behindProxy(model, async (_ask, _env, send) =>
    expect(await (await send()).text()).toContain('"Bad: ***"'),
  );

  expect(result.reason).toMatch(/Bad: \*\*\*$/);
});

test("a stream that breaks half-way goes back to the agent, and is paid for but is no turn", async () => {
  const broken = [stream([START, WORD], cut), stream([START, WORD]), stream([START, WORD, OVERLOADED])];
  await using model = await inTurn(...broken);
  const clock = new InstantClock();
  const seen: unknown[] = [];
  const result = await behindProxy(
    model,
    async (ask) => {
      for (let count = 0; count < 10; count++) seen.push(await ask().catch(() => "cut"));
    },
    { clock, call: { maxTurns: 1 } },
  );

  expect(seen).toEqual(["cut", "cut", 200, ...Array(6).fill(200), 400]);
  expect(clock.waits).toEqual([1000, 2000, 4000]);
  expect(result).toMatchObject({ atCap: true, usage: { inputTokens: 900 } });
});

test("a whole answer that is cut on its way is asked for again, and paid for", async () => {
  await using model = await inTurn({
    respond: (response) => response.write(`{"content":"${"word ".repeat(4000)}`, () => cut(response)),
  });
  const spent = async () =>
    (await behindProxy(model, async (ask) => expect(await ask()).toBe(200))).usage.nominalUsd;
  const [withCut, without] = [await spent(), await spent()];

  expect(withCut).toBeGreaterThan(without);
});

test("a stream that the agent abandons is ended, and does not hold up its retry", async () => {
  let ended: Promise<unknown> | undefined;
  await using model = await inTurn(stream([START, WORD], (response) => (ended = once(response, "close"))));
  const result = await behindProxy(model, async (ask, _env, send) => {
    await (await send()).body?.cancel();
    expect(await ask()).toBe(200);
    await ended;
  });

  expect(result).toMatchObject({ reason: "It gave up.", usage: { inputTokens: 200 } });
});

test("a provider that keeps stalling is an outage, though one hang-up shows nothing", async () => {
  await using model = await startModelMock(() => stream([START, WORD], () => {}));
  const outcomeAfter = async (hangUps: number) => {
    const result = await behindProxy(model, async (_ask, _env, send) => {
      for (let count = 0; count < hangUps; count++) await (await send()).body?.cancel();
    });
    return result.outcome;
  };

  expect([await outcomeAfter(1), await outcomeAfter(2)]).toEqual(["failed", "outage"]);
});

test("a stream that stalls after its opening is shown to the agent, which can then time it out", async () => {
  await using model = await inTurn(stream([CREATED], () => {}));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  await behindProxy(model, async (_ask, _env, send) => {
    let status: number | undefined;
    const sent = send().then((reply) => (status = reply.status));
    await vi.waitUntil(() => vi.advanceTimersByTime(500) && status, { interval: 1, timeout: 20_000 });
    expect(await sent).toBe(200);
  });
});

test("an agent that hangs up during a wait sends nothing more, and its retry waits out the rest", async () => {
  await using model = await inTurn({ status: 429, headers: { "retry-after": "90" } });
  const impatience = new AbortController();
  const clock = new InstantClock();
  vi.spyOn(clock, "sleep").mockImplementationOnce(async (_ms, signal) => {
    impatience.abort();
    await once(signal, "abort");
    signal.throwIfAborted();
  });
  await behindProxy(
    model,
    async (ask) => {
      await expect(ask(undefined, { signal: impatience.signal })).rejects.toThrow("aborted");
      expect(await ask()).toBe(200);
    },
    { clock },
  );

  expect([model.requests.length, clock.waits]).toEqual([2, [90_000]]);
});

test("counting tokens costs nothing, is no turn, and its failure explains nothing", async () => {
  await using model = await startModelMock(() =>
    model.requests.length < 8
      ? { respond: (response) => response.end('{"input_tokens":9}') }
      : { status: 404 },
  );
  const result = await behindProxy(
    model,
    async (ask) => {
      for (let count = 1; count <= 8; count++)
        expect(await ask("/v1/messages/count_tokens")).toBe(count < 8 ? 200 : 404);
    },
    { call: { maxTurns: 1 } },
  );

  expect(result).toMatchObject({ reason: "It gave up.", usage: { nominalUsd: 0 } });
});

test("the log has a line for each try and each wait, as it happens", async () => {
  await using model = await inTurn({
    status: 529,
    message: "Over\nloaded",
    headers: { "request-id": "req_7" },
  });
  const log: string[] = [];
  await behindProxy(
    model,
    async (ask) => {
      await ask();
      expect(log).toEqual([
        "Model request 1: 529, 0 s, req_7. Over loaded",
        "Waiting 1 s before the next try.",
        "Model request 1: 200, 100 tokens in, 20 out, 0 s",
      ]);
    },
    { log },
  );
});

describe("a refusal", () => {
  const NOW = Date.parse("2030-01-01T00:00Z");
  const HOUR = 3_600_000;
  const reset = { "anthropic-ratelimit-unified-reset": String((NOW + HOUR) / 1000) };

  test.each<[number, Record<string, string>, object, string, number?]>([
    [429, { "retry-after": "3600" }, {}, "spent", HOUR],
    [429, { "retry-after": "Tue, 01 Jan 2030 01:00:00 GMT" }, {}, "spent", HOUR],
    [429, { "retry-after": "2", "retry-after-ms": "1500" }, {}, "hiccup", 1500],
    [429, reset, {}, "spent", HOUR],
    [429, { ...reset, "anthropic-ratelimit-unified-status": "allowed" }, {}, "hiccup"],
    [529, reset, {}, "hiccup"],
    [429, {}, { resets_at: (NOW + HOUR) / 1000 }, "spent", HOUR],
    [400, {}, { message: "Usage limit. You will regain access on 2030-01-01 at 01:00 UTC." }, "spent", HOUR],
    [429, { "retry-after": "soon" }, { resets_at: 5 }, "hiccup"],
    [429, {}, { message: "Please try again in 1m2.5s. Add a card under billing." }, "hiccup", 62_500],
    [429, {}, { message: "Please try again in 120ms." }, "hiccup", 120],
    [
      429,
      {},
      { message: "You exceeded your current quota. Please retry after 20 seconds." },
      "hiccup",
      20_000,
    ],
    [429, { "retry-after": "1" }, { code: "insufficient_quota" }, "spent", 1000],
    [429, {}, { message: "Quota exceeded for quota metric 'Requests per minute'." }, "hiccup"],
    [402, {}, {}, "spent"],
    [400, {}, { code: "context_length_exceeded" }, "too-long"],
    [413, {}, {}, "too-long"],
    [422, {}, {}, "lasting"],
    [408, {}, {}, "hiccup"],
  ])("of %i with %j and %j is %s", (status, headers, error, kind, wait) => {
    expect(refusalOf(status, new Headers(headers), { message: "No.", ...error }, NOW)).toMatchObject({
      kind,
      resumeAt: wait && NOW + wait,
    });
  });
});
