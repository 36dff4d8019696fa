import { expect, test } from "vitest";
import { orderIn } from "../../src/runner/proxy/order.ts";
import { readReply } from "../../src/runner/proxy/replies.ts";
import { pricesWith } from "../../src/ticket/prices.ts";
import type { AgentCall } from "../../src/ticket/ticket.ts";
import { startModelMock } from "../support/model-mock.ts";
import { behindProxy } from "./behind-proxy.ts";

/** Each reply counts 100 tokens in and 20 out. */
async function asking(models: readonly string[], call: Partial<AgentCall>, fields = {}, env = {}) {
  await using mock = await startModelMock(() => ({ text: "Hello." }));
  const bodies = models.map((model) => JSON.stringify({ model, messages: [], stream: true, ...fields }));
  const result = await behindProxy(
    mock,
    async (ask) => {
      for (const body of bodies) await ask(undefined, { body });
    },
    { call, env },
  );
  return { ...result, answered: mock.requests.length };
}

const OWN_PRICE = { prices: pricesWith({ ours: { input: 1, output: 5 } }) };

test.each<[string, string[], Partial<AgentCall>, number, number, string[]]>([
  [
    "by its own model, whatever the tier",
    ["claude-haiku-5-5", "claude-opus-4-1"],
    { tier: "small" },
    3020,
    0,
    [],
  ],
  ["at the ticket's price", ["ours"], OWN_PRICE, 200, 0, []],
  ["by its tier, if the call's model has no price", ["ours", "ours"], { tier: "medium" }, 0, 800, ["ours"]],
  [
    "at the dearest rate, if it turns to an unknown one",
    ["claude-opus-5-6", "x-pro"],
    {},
    800,
    27_000,
    ["x-pro"],
  ],
  ["by its tier, if the call's model comes second", ["a", "b"], { model: "B[1m]" }, 0, 1600, ["a", "b"]],
  ["by its tier for all of a custom agent's", ["a", "b"], { agent: { command: "own" } }, 0, 1600, ["a", "b"]],
])("a request is priced %s", async (_name, models, call, priced, assumed, unpriced) => {
  expect((await asking(models, call)).usage).toMatchObject({
    nominalUsd: expect.closeTo((priced + assumed) / 1e6, 9),
    metered: { usd: expect.closeTo(priced / 1e6, 9), unpriced },
  });
});

test("a deployment that the workflow names, and a custom agent's fallback, are priced by the tier", async () => {
  const helper = await asking(["ours", "our-haiku"], {}, {}, { ANTHROPIC_DEFAULT_HAIKU_MODEL: "our-haiku" });
  const fallback = await asking(["a"], { agent: { command: "own" } }, { fallbacks: [{ model: "b" }] });
  const shell = await asking(["a"], {}, { fallbacks: [{ model: "b" }] });

  expect([helper, fallback, shell].map(({ usage }) => Math.round(usage.nominalUsd * 1e6))).toEqual([
    1600, 800, 27_000,
  ]);
});

test("a dearer model, or a faster service, reaches the cap sooner", async () => {
  const call = { tier: "small", maxUsd: 0.004 } as const;
  const five = (model: string) => Array<string>(5).fill(model);
  expect(await asking(five("claude-opus-5-6"), call)).toMatchObject({ answered: 5 });
  expect(await asking(five("claude-opus-4-1"), call)).toMatchObject({ answered: 2, atCap: true });
  expect(await asking(five("claude-opus-5-6"), call, { speed: "fast" })).toMatchObject({ answered: 1 });
});

const VERTEX = "/v1/projects/p/locations/global/publishers/anthropic/models/claude-opus-5@1:rawPredict";
test.each<[string, string | null, number?, string?]>([
  [String.raw`{"input":[{"model":"b"},"\\","\"model\":{"],"model":"a"}`, "a"],
  ['{"model":"a"}', "claude-opus-5@1", 1, VERTEX],
  ['{"model":"a","service_tier":"priority"}', "a", 2.5],
  ['{"model":"a","service_tier":"default"}', "a"],
  [String.raw`{"mod\u0065l":"b","model":"a"}`, null],
  ['{"model":"a","Model":"b"}', null],
  ['{"model":"a","fallbacks":["b"]}', null],
  ['{"model":["a"]}', null],
  ["model=a", null],
])("%s orders %s", (body, model, premium = 1, path = "/v1/responses") => {
  expect(orderIn(path, Buffer.from(body))).toEqual({ model, premium });
});

test.each([
  [{ input_tokens: 4, cache_creation_input_tokens: 6, cache_creation: { ephemeral_1h_input_tokens: 2 } }, 2],
  [{ input_tokens: 10, input_tokens_details: { cache_write_tokens: 6 } }, 0],
])("writes to the cache are counted apart in %j", (usage, longCacheWrite) => {
  expect(readReply(JSON.stringify({ usage })).tokens).toMatchObject({
    input: 4,
    cacheWrite: 6,
    longCacheWrite,
  });
});
