import { describe, expect, test } from "vitest";
import { z } from "zod";
import { REPORTS } from "../../src/core/model/reports.ts";
import type { AgentPlace } from "../../src/runner/agents/adapter.ts";
import { proxied } from "../../src/runner/agents/proxied.ts";
import { strictSchema } from "../../src/runner/agents/strict-schema.ts";
import { credentialsIn, PROVIDERS } from "../../src/runner/proxy/providers.ts";
import { readRefusal, readReply } from "../../src/runner/proxy/replies.ts";
import { signInTo } from "../../src/runner/sign-in/sign-in.ts";
import type { Variables } from "../../src/runner/support/job.ts";
import type { AgentCall } from "../../src/ticket/ticket.ts";
import { type ModelReply, startModelMock } from "../support/model-mock.ts";
import { agentCall } from "./origin.ts";

type Ask = (path?: string, init?: RequestInit) => Promise<number>;

const BODY = JSON.stringify({ model: "any", messages: [] });

/** Runs an agent that talks to its proxy, and then gives up. */
async function behindProxy(
  model: { url: string; key: string },
  agent: (ask: Ask, env: Variables) => Promise<unknown>,
  { call = {}, env = {} }: { call?: Partial<AgentCall>; env?: Variables } = {},
): Promise<any> {
  const jobEnv = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: model.key, ...env };
  const adapter = proxied(
    async ({ name }, place) => {
      await agent(async (path = "/v1/messages", init = {}) => {
        const headers = { "x-api-key": place.env.ANTHROPIC_API_KEY ?? "", ...(init.headers as object) };
        const reply = await fetch(place.env.ANTHROPIC_BASE_URL + path, {
          method: "POST",
          body: BODY,
          ...init,
          headers,
        });
        await reply.text();
        return reply.status;
      }, place.env);
      return { name, outcome: "failed", reason: "It gave up.", usage: {} };
    },
    PROVIDERS.flatMap((provider) => signInTo(provider, { env: jobEnv }) ?? []),
    credentialsIn(jobEnv),
  );
  return adapter(agentCall(call), { env: {} } as AgentPlace);
}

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
  ["tokens", { maxUsd: 0.002 }, 3, /cap of \$0.002 \(taken as 500 weighted tokens\)/],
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
  });
});

test("refused requests have a cap too", async () => {
  await using model = await startModelMock(() => ({ status: 400 }));
  await behindProxy(model, (ask) => Promise.all(Array.from({ length: 60 }, () => ask())));

  expect(model.requests).toHaveLength(50);
});

test.each<[string, ModelReply, string | undefined, RegExp, number]>([
  ["a 403", { status: 403 }, "sign-in", /refused the key \(403\).*ANTHROPIC_API_KEY/, 1],
  [
    "spent credit",
    { status: 400, message: "Your credit balance is too low" },
    "usage-limit",
    /Add credit/,
    1,
  ],
  ["a 429 that lasts", { status: 429 }, "usage-limit", /limiting requests/, 3],
  ["a 404", { status: 404 }, undefined, /Check `models`/, 1],
  ["a redirect", { status: 307, headers: { location: "/v1/messages" } }, undefined, /address \(307\)/, 1],
  ["a 529", { status: 529 }, undefined, /failing \(529\)/, 1],
])("%s is an outage", async (_name, reply, cause, reason, requests) => {
  await using model = await startModelMock(() => reply);
  const result = await behindProxy(model, (ask) => ask());

  expect(result).toMatchObject({ outcome: "outage", reason: expect.stringMatching(reason) });
  expect(result.cause).toBe(cause);
  expect(model.requests).toHaveLength(requests);
});

test("a refusal that the call got past is no outage", async () => {
  const replies: ModelReply[] = [{ status: 500 }, { status: 429 }];
  await using model = await startModelMock(() => replies.shift() ?? { text: "Hello." });
  const result = await behindProxy(model, async (ask) =>
    expect([await ask(), await ask()]).toEqual([500, 200]),
  );

  expect(result).toMatchObject({ outcome: "failed", reason: "It gave up." });
});

test("a key that the provider quotes does not come back", async () => {
  await using model = await startModelMock(({ headers }) => ({
    status: 401,
    message: `Bad: ${String(headers["x-api-key"])}`,
  }));

  expect((await behindProxy(model, (ask) => ask())).reason).toMatch(/Bad: \*\*\*$/);
});

describe("reading a provider's reply", () => {
  const NOW = Date.parse("2030-01-01T00:00Z");
  const LATER = Date.parse("2030-01-01T01:00Z");

  test.each([
    [{ "retry-after": "3600" }, {}, LATER],
    [{ "retry-after": "Tue, 01 Jan 2030 01:00:00 GMT" }, {}, LATER],
    [{ "anthropic-ratelimit-unified-reset": String(LATER / 1000) }, {}, LATER],
    [{}, { resets_at: LATER / 1000 }, LATER],
    [{}, { message: "You will regain access on 2030-01-01 at 01:00 UTC." }, LATER],
    [{ "retry-after": "soon" }, { resets_at: 5 }, undefined],
  ])("finds when to resume in %j and %j", (headers, error, resumeAt) => {
    const text = JSON.stringify({ error: { message: "Limited.", ...error } });
    expect(readRefusal(429, new Headers(headers), text, NOW).resumeAt).toBe(resumeAt);
  });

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
      expect(readReply(text).tokens).toEqual({ input: 10, cached: 90, output: 5 });
    }
  });

  test("sees an error at the end of a stream", () => {
    const event = { response: { error: { code: "insufficient_quota", message: "Spent." } } };
    expect(readReply(`data: ${JSON.stringify(event)}\n\n`).refusal).toEqual({
      status: 429,
      message: "Spent.",
    });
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
