import { describe, expect, test } from "vitest";
import { z } from "zod";
import { REPORTS } from "../../src/core/model/reports.ts";
import { strictSchema } from "../../src/runner/agents/strict-schema.ts";
import { readReply } from "../../src/runner/proxy/replies.ts";
import { startModelMock } from "../support/model-mock.ts";
import { type Ask, behindProxy } from "./behind-proxy.ts";

const answering = () => startModelMock(() => ({ text: "Hello." }));

test("only the model's routes are forwarded, and only with the call's own token", async () => {
  await using model = await answering();
  await behindProxy(model, async (ask, env) => {
    expect(Object.values(env)).not.toContain(model.key);
    expect(await ask("/v1/messages/batches")).toBe(404);
    expect(await ask("/v1/messages?other=1")).toBe(404);
    expect(await ask("/v1/responses")).toBe(404);
    expect(await ask("/v1/messages", { method: "PUT" })).toBe(405);
    await behindProxy(model, async (askOther) => {
      expect(await askOther(undefined, { headers: { "x-api-key": env.ANTHROPIC_API_KEY ?? "" } })).toBe(401);
    });
    expect(await ask("/v1/messages?beta=true")).toBe(200);
  });

  expect(model.requests).toHaveLength(1);
});

test("a call's token is worth nothing once the call has ended", async () => {
  await using model = await answering();
  let askLater: Ask | undefined;
  await behindProxy(model, async (ask) => (askLater = ask));

  await expect(askLater?.()).rejects.toThrow("fetch failed");
});

test("a gateway gets its bearer token and headers, and none of the agent's choosing", async () => {
  await using model = await answering();
  const env = {
    ANTHROPIC_API_KEY: "",
    ANTHROPIC_AUTH_TOKEN: `${model.key}\n`,
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: tools\r\nX-Route: a: b\n",
  };
  await behindProxy(model, (ask) => ask(undefined, { headers: { "x-team": "other", "x-extra": "1" } }), {
    env,
  });

  const headers = model.requests[0]?.headers;
  expect(headers).toMatchObject({
    authorization: `Bearer ${model.key}`,
    "x-team": "tools",
    "x-route": "a: b",
  });
  expect(headers).not.toHaveProperty("x-extra");
  expect(headers).not.toHaveProperty("x-api-key");
});

test.each([
  ["requests", { maxTurns: 1 }, 6, /cap of 6 model requests/],
  ["tokens", { maxUsd: 0.002 }, 3, /cap of \$0.002 before/],
])("requests sent together cannot pass the cap on %s", async (_name, call, allowed, reason) => {
  await using model = await answering();
  const result = await behindProxy(model, (ask) => Promise.all(Array.from({ length: 12 }, () => ask())), {
    call,
  });

  expect(model.requests).toHaveLength(allowed);
  expect(result).toMatchObject({ outcome: "failed", reason: expect.stringMatching(reason) });
  expect(result.usage).toEqual({
    inputTokens: allowed * 100,
    outputTokens: allowed * 20,
    nominalUsd: expect.closeTo((allowed * 200) / 250_000, 6),
    metered: { usd: result.usage.nominalUsd, unpriced: [] },
  });
});

test("refused requests have a cap too", async () => {
  await using model = await startModelMock(() => ({ status: 400 }));
  await behindProxy(model, (ask) => Promise.all(Array.from({ length: 60 }, () => ask())));

  expect(model.requests).toHaveLength(50);
});

test("a newer CLI's headers pass, but none that chooses who pays", async () => {
  await using model = await answering();
  const steering = [
    "anthropic-workspace-id",
    "anthropic-org-id",
    "x-codex-project",
    "x-openai-internal-codex-residency",
    "openai-project",
    "x-goog-user-project",
  ];
  const headers = Object.fromEntries(["anthropic-new-feature", ...steering].map((name) => [name, "1"]));
  await behindProxy(model, (ask) => ask(undefined, { headers }));

  expect(model.requests[0]?.headers).toHaveProperty("anthropic-new-feature");
  expect(steering.filter((name) => model.requests[0]?.headers[name])).toEqual([]);
});

describe("reading a provider's reply", () => {
  test.each([
    {
      usage: {
        input_tokens: 4,
        cache_creation_input_tokens: 6,
        cache_read_input_tokens: 90,
        output_tokens: 5,
      },
    },
    {
      response: {
        usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 90 }, output_tokens: 5 },
      },
    },
    { usage: { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 90 }, completion_tokens: 5 } },
    { usageMetadata: { promptTokenCount: 100, cachedContentTokenCount: 90, candidatesTokenCount: 5 } },
  ])("counts the tokens in %j", (event) => {
    for (const text of [JSON.stringify(event), `data: ${JSON.stringify(event)}\r\n\r\ndata: [DONE]\n\n`]) {
      const { input, cacheWrite, cacheRead, output } = readReply(text).tokens!;
      expect([input + cacheWrite, cacheRead, output]).toEqual([10, 90, 5]);
    }
  });
});

test.each(Object.entries(REPORTS))(
  "the %s's report schema keeps to strict mode, and loses no field",
  (_role, report) => {
    const check = (strict: any, whole: any) => {
      const allowed =
        /^(type|description|enum|pattern|m(in|ax)Items|items|anyOf|properties|required|additionalProperties)$/;
      expect(Object.keys(strict).filter((keyword) => !allowed.test(keyword))).toEqual([]);
      expect(strict.type).toEqual(whole.type);
      expect(strict.required).toEqual(whole.properties && Object.keys(whole.properties));
      expect(strict.additionalProperties).toBe(whole.properties && false);
      if (whole.items) check(strict.items, whole.items);
      for (const group of ["properties", "anyOf"]) {
        for (const key of Object.keys(whole[group] ?? {})) check(strict[group][key], whole[group][key]);
      }
    };
    const whole = z.toJSONSchema(report, { target: "draft-7" });
    check(strictSchema(whole), whole);
    expect(z.fromJSONSchema(whole).safeParse({}).success).toBe(false);
  },
);
