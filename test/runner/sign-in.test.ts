// Every sign-in here is given the mock's `send`, so none can reach a real host.
import { describe, expect, test } from "vitest";
import type { AgentPlace } from "../../src/runner/agents/adapter.ts";
import { proxied } from "../../src/runner/agents/proxied.ts";
import { commandEnvironment, holdsSecret, secretsOf } from "../../src/runner/isolation/environment.ts";
import { providerOf } from "../../src/runner/proxy/providers.ts";
import { signInTo } from "../../src/runner/sign-in/sign-in.ts";
import { signForAws } from "../../src/runner/sign-in/sigv4.ts";
import { type Job, NeedsPerson, type Variables } from "../../src/runner/support/job.ts";
import { InstantClock } from "../support/instant-clock.ts";
import { type ModelReply, type ModelRequest, startModelMock } from "../support/model-mock.ts";
import {
  CAN_MINT,
  KEYLESS,
  LIFE_MS,
  mockVendors,
  STORED_KEY,
  SUB,
  VERTEX_MODELS,
  WITH_KEY,
} from "../support/vendors-mock.ts";
import { agentCall } from "./origin.ts";

const BODY = JSON.stringify({ model: "any", messages: [], input: [] });
const hello = () => ({ text: "Hello." });

async function signedIn(settings: Variables, script: (request: ModelRequest) => ModelReply = hello) {
  const model = await startModelMock(script);
  const clock = { time: Date.parse("2030-01-01T00:00Z") };
  const vendors = mockVendors(model, () => clock.time);
  const job = { env: { ...CAN_MINT, ...settings }, obtained: new Set(), token: "" } as unknown as Job;
  const isOpenAi = Object.keys(settings).some((name) => name.includes("OPENAI"));
  const signIn = signInTo(providerOf(isOpenAi ? "openai" : "anthropic"), job, {
    send: vendors.send,
    now: () => clock.time,
  })!;
  const vertexPath = settings.CLOUD_ML_REGION && `${VERTEX_MODELS}claude@1:streamRawPredict`;
  const usualPath = vertexPath || (isOpenAi ? "/v1/responses" : "/v1/messages?beta=true");
  const headers = { "content-type": "application/json", "anthropic-beta": "other" };

  const ask = async () => {
    const reply = await signIn.send(
      { path: usualPath, headers, body: Buffer.from(BODY) },
      new AbortController().signal,
    );
    return { status: reply.status, text: await reply.text() };
  };
  /** Runs an agent that makes these requests of its proxy, and then gives up. */
  const behindProxy = async (paths = [usualPath]) => {
    const seen = { statuses: [] as number[], text: "", env: {} as Variables };
    const adapter = proxied(
      async ({ name }, { env }) => {
        seen.env = env;
        const { origin } = new URL(
          Object.values(env).find((value) => value?.startsWith("http://127.0.0.1"))!,
        );
        const authorization = Object.values(env).find((value) => value?.startsWith("slicewise-"))!;
        for (const path of paths) {
          const reply = await fetch(origin + path, {
            method: "POST",
            headers: { ...headers, authorization },
            body: BODY,
          });
          seen.text += await reply.text().catch(String);
          seen.statuses.push(reply.status);
        }
        return { name, outcome: "failed", reason: "It gave up.", usage: {} };
      },
      [signIn],
      { secrets: () => secretsOf(job), clock: new InstantClock(), isRestricted: false },
    );
    return {
      result: (await adapter(agentCall(), {
        env: {},
        signal: new AbortController().signal,
        log: () => {},
      } as unknown as AgentPlace)) as any,
      ...seen,
    };
  };
  return { ...model, clock, vendors, job, signIn, ask, behindProxy };
}

const signInWith = (env: Variables, vendor: "anthropic" | "openai" = "anthropic") =>
  signInTo(providerOf(vendor), { env }, { send: (url) => Promise.resolve(new Response(url.href)) });

describe.each(Object.entries(KEYLESS))("with no key, %s", (_name, settings) => {
  test("shares one exchange among parallel requests, and renews early and after a refusal", async () => {
    await using it = await signedIn(settings);
    const together = () => Promise.all([it.ask(), it.ask(), it.ask()]);

    await together();
    it.clock.time += LIFE_MS - 121_000;
    await together();
    expect(it.vendors.exchanges).toBe(1);
    it.clock.time += 2000;
    await together();
    expect([it.vendors.exchanges, new Set(it.vendors.statuses)]).toEqual([2, new Set([200])]);

    it.vendors.expireTokens();
    expect((await together()).map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(it.vendors.exchanges).toBe(3);
    expect(secretsOf(it.job)).toEqual(expect.arrayContaining(it.vendors.issued));
  });

  test("reports a refused exchange as a set-up problem, with the reason and the real claims", async () => {
    await using it = await signedIn(settings);
    it.vendors.tokenService = (body) => new Response(`No rule matches ${body}`, { status: 400 });
    const { result } = await it.behindProxy();

    expect(result).toMatchObject({ outcome: "outage", cause: "sign-in" });
    expect(result.reason).toContain(`sub "${SUB}", aud "`);
    expect(result.reason).toMatch(/refused to sign the job in \(400\)\. Check [^]*No rule matches .*\*\*\*/);
    expect(result.reason).not.toContain(it.vendors.issued[0]);
  });

  test("cannot start without the permission", () => {
    const vendor =
      "OPENAI_WIF_AUDIENCE" in settings || "AZURE_OPENAI_ENDPOINT" in settings ? "openai" : "anthropic";
    expect(() => signInWith(settings, vendor)).toThrow(
      /Add `id-token: write` to the `permissions` of the job `agent`/,
    );
  });
});

test.each([...Object.entries(KEYLESS), ...Object.entries(WITH_KEY)])(
  "%s is metered, and the agent holds no credential (%#)",
  async (_name, settings) => {
    await using it = await signedIn(settings);
    const { result, statuses, env } = await it.behindProxy();

    expect([statuses, result.usage]).toMatchObject([[200], { inputTokens: 100, outputTokens: 20 }]);
    expect(secretsOf(it.job).filter((secret) => JSON.stringify(env).includes(secret))).toEqual([]);
    expect(it.vendors.exchanges).toBe(Object.values(settings).includes(STORED_KEY) ? 0 : 1);
  },
);

test.each([
  [503, "Down."],
  [429, "Slow down."],
  [400, "<Code>IDPCommunicationError</Code>"],
  [200, "<html>A portal</html>"],
])("a token service's %i (%s) is an outage, which an unexpired token rides out", async (status, text) => {
  await using it = await signedIn(KEYLESS.bedrock);
  await it.ask();
  it.vendors.tokenService = () => new Response(text, { status });
  it.clock.time += LIFE_MS - 1000;
  expect((await it.ask()).status).toBe(200);

  it.clock.time += 1000;
  const error = await it.ask().catch((thrown: unknown) => thrown);
  expect(String(error)).toContain("The token service sts.eu-west-1.amazonaws.com");
  expect(error).not.toBeInstanceOf(NeedsPerson);
  it.vendors.tokenService = undefined;
  expect((await it.ask()).status).toBe(200);
});

test("a 401 that lasts is tried with one new token, and a token that it quotes is masked", async () => {
  const it = await signedIn(KEYLESS.anthropic, () => ({
    status: 401,
    message: `Bad: ${it.vendors.issued.at(-1)}`,
  }));
  await using _ = it;

  expect(await it.behindProxy()).toMatchObject({
    statuses: [401],
    text: expect.stringContaining('"Bad: ***"'),
  });
  expect(it.requests.map(({ headers }) => headers["anthropic-beta"])).toEqual(
    Array(2).fill("other,oauth-2025-04-20"),
  );
});

test("a token that expires while a hiccup is waited out is renewed", async () => {
  const it = await signedIn(KEYLESS.anthropic, () => {
    it.vendors.expireTokens();
    return it.requests.length < 3 ? { status: 529 } : hello();
  });
  await using _ = it;

  expect((await it.behindProxy()).statuses).toEqual([200]);
  expect(it.vendors.statuses).toEqual([529, 401, 529, 401, 200]);
});

test.each([
  [
    "text/event-stream",
    'data: {"type":"ping"}\n\ndata: {"type":"error","error":{"message":"Bad: TOKEN"}}\n\n',
  ],
  ["text/event-stream", 'event: error\ndata: {"message":"Bad: TOKEN"}\n\n'],
  ["application/json", '{\n  "error": {\n    "message": "Bad: TOKEN",\n    "code": 400\n  }\n}\n'],
  ["application/json", '{"error":"Bad: TOKEN"}'],
])("an issued token is masked in an error that comes with a 200 (%#)", async (type, body) => {
  const it = await signedIn(KEYLESS.anthropic, () => ({
    respond: (response) =>
      response.writeHead(200, { "content-type": type }).end(body.replace("TOKEN", it.vendors.issued.at(-1)!)),
  }));
  await using _ = it;

  expect((await it.behindProxy()).text).toBe(body.replace("TOKEN", "***"));
});

test("a gateway's credential is masked where a refused exchange quotes it", async () => {
  await using it = await signedIn({
    ...KEYLESS.anthropic,
    ANTHROPIC_BASE_URL: "https://api.anthropic.com",
    ANTHROPIC_CUSTOM_HEADERS: `X-Gateway: ${STORED_KEY}`,
  });
  it.vendors.tokenService = () => new Response(`Bad: ${STORED_KEY}`, { status: 401 });

  expect((await it.behindProxy()).text).toContain("Bad: ***");
});

test("only Vertex's own route for counting is free", async () => {
  await using it = await signedIn(KEYLESS.vertex);
  const tokensFor = async (model: string) =>
    (await it.behindProxy([`${VERTEX_MODELS}${model}:rawPredict`])).result.usage.inputTokens;

  expect([await tokensFor("count-tokens"), await tokensFor("claude@count-tokens")]).toEqual([undefined, 100]);
});

test.each([
  [KEYLESS.vertex, 404, /Set `models.small`.*Model Garden and served in us-east5/],
  [WITH_KEY.foundry, 404, /Set `models.small`.*names of your deployments/],
  [KEYLESS.bedrock, 403, /identity has bedrock-mantle:CreateInference/],
  [WITH_KEY["azure-openai"], 401, /in the secret AZURE_OPENAI_API_KEY/],
])("a cloud's refusal says what to set (%#)", async (settings, status, advice) => {
  await using it = await signedIn(settings, () => ({ status }));

  expect((await it.behindProxy()).result.reason).toMatch(advice);
  expect(it.requests).toHaveLength(1);
});

test.each([
  [
    KEYLESS.vertex,
    [
      `${VERTEX_MODELS.replace("shop", "other")}claude:rawPredict`,
      `${VERTEX_MODELS.replace("us-east5", "global")}claude:rawPredict`,
      `${VERTEX_MODELS.replace("anthropic", "google")}gemini:rawPredict`,
      `${VERTEX_MODELS}claude:predictLongRunning`,
      `${VERTEX_MODELS}claude%2F..%2Fother:rawPredict`,
      `${VERTEX_MODELS}claude:rawPredict?userProject=other`,
      "/v1/messages",
    ],
  ],
  [KEYLESS.anthropic, ["/v1/oauth/token", "/v1/files"]],
  [KEYLESS.bedrock, ["/v1/projects", "/v1/responses"]],
  [KEYLESS["azure-openai"], ["/v1/files", "/v1/fine_tuning/jobs"]],
])("the credential goes to no other project or API (%#)", async (settings, paths) => {
  await using it = await signedIn(settings);

  expect((await it.behindProxy(paths)).statuses).toEqual(paths.map(() => 404));
  expect(it.vendors.issued).toEqual([]);
});

describe("settings", () => {
  const withKey = { ...CAN_MINT, ANTHROPIC_API_KEY: STORED_KEY };

  test.each([
    [{ CLAUDE_CODE_USE_MANTLE: "true" }, /lacks AWS_REGION, AWS_ROLE_ARN\..*key in AWS_BEARER_TOKEN_BEDROCK/],
    [{ ...KEYLESS.anthropic, ANTHROPIC_ORGANIZATION_ID: " " }, /lacks ANTHROPIC_ORGANIZATION_ID/],
    [
      { ...KEYLESS.bedrock, ...KEYLESS.vertex },
      /CLAUDE_CODE_USE_MANTLE and CLAUDE_CODE_USE_VERTEX each choose/,
    ],
    [{ ...KEYLESS.bedrock, AWS_REGION: "example.com/" }, /AWS_REGION is malformed/],
    [{ ...KEYLESS.bedrock, AWS_ROLE_ARN: "agents" }, /AWS_ROLE_ARN is malformed/],
    [{ ...KEYLESS.vertex, ANTHROPIC_VERTEX_PROJECT_ID: ".*" }, /PROJECT_ID is malformed/],
    [{ ...KEYLESS.vertex, GCP_WORKLOAD_IDENTITY_PROVIDER: "github" }, /like projects\/123456789/],
    [{ ...KEYLESS.foundry, AZURE_TENANT_ID: "a/b" }, /AZURE_TENANT_ID is malformed/],
  ])("a chosen method that is wrong does not fall back to the vendor's key: %j", (settings, message) => {
    expect(() => signInWith({ ...withKey, ...settings })).toThrow(message);
  });

  test("a switch that is off, or a cloud's settings alone, choose nothing", () => {
    const env = { ...withKey, ...WITH_KEY.bedrock, CLAUDE_CODE_USE_MANTLE: "0", CLAUDE_CODE_USE_VERTEX: "" };
    expect(signInWith(env)?.variable).toBe("ANTHROPIC_API_KEY");
  });

  test.each([
    ["global", "aiplatform.googleapis.com"],
    ["eu", "aiplatform.eu.rep.googleapis.com"],
  ])("Vertex serves the region %s at %s", (CLOUD_ML_REGION, host) => {
    expect(signInWith({ ...CAN_MINT, ...KEYLESS.vertex, CLOUD_ML_REGION })?.advice.unknown).toContain(
      `https://${host}/v1.`,
    );
  });

  test("a gateway's headers go to a cloud only at an address that was set", async () => {
    const sentWith = async (more: Variables) => {
      const env = { ...WITH_KEY.foundry, ANTHROPIC_CUSTOM_HEADERS: "X-Team: tools", ...more };
      const signIn = signInTo(
        providerOf("anthropic"),
        { env },
        {
          send: (url, { headers }) => Promise.resolve(new Response(`${url.host} ${headers["x-team"]}`)),
        },
      )!;
      const request = { path: "/v1/messages", headers: {}, body: Buffer.from(BODY) };
      return (await signIn.send(request, new AbortController().signal)).text();
    };
    expect(await sentWith({})).toBe("shop.services.ai.azure.com undefined");
    expect(await sentWith({ ANTHROPIC_FOUNDRY_BASE_URL: "https://gateway.test" })).toBe("gateway.test tools");
  });

  test("an agent gets the listed switches, and no other variable of its CLI", () => {
    const env = {
      ...withKey,
      CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
      CLAUDE_CODE_SHELL_PREFIX: "other",
    };
    expect(signInWith(env)?.variablesFor("http://proxy", "token")).toEqual({
      CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
      ANTHROPIC_BASE_URL: "http://proxy",
      ANTHROPIC_API_KEY: "token",
    });
  });
});

describe("what counts as a secret", () => {
  const seen = (env: Variables) => commandEnvironment({ env } as Job, Object.keys(env), "/home");

  test("the means to get an OIDC token does, even with no keyless sign-in", () => {
    expect(holdsSecret({ env: CAN_MINT } as unknown as Job)).toBe(true);
    expect(seen(CAN_MINT)).toEqual(seen({}));
  });

  test.each(Object.values(WITH_KEY))("a cloud's key does where that cloud is chosen (%#)", (env) => {
    const [, ...unchosen] = Object.entries(env);
    expect(holdsSecret({ env } as unknown as Job)).toBe(true);
    expect(Object.values(seen(env))).not.toContain(STORED_KEY);
    expect(Object.values(seen(Object.fromEntries(unchosen)))).toContain(STORED_KEY);
  });
});

// These cases are from AWS's published Signature Version 4 test suite.
test.each([
  ["post-vanilla", "", {}, "", "5da7c1a2acd57cee7505fc6676e4e544621c30862966e37dddb68e92efbe5d6b"],
  [
    "post-vanilla-query",
    "?Param1=value1",
    {},
    "",
    "28038455d6de14eafc1f9222cf5aa6f1a96197d7deb8263271d420d138af7f11",
  ],
  [
    "post-x-www-form-urlencoded",
    "",
    { "content-type": "application/x-www-form-urlencoded" },
    "Param1=value1",
    "ff11897932ad3f4e8b18135d722051e5ac45fc38421b1da7b9d196a0fe09473a",
  ],
  ["post-sts-header-before", "", {}, "", "85d96828115b5dc0cfc3bd16ad9e210dd772bbebba041836c64533a82be05ead"],
])("the signer agrees with AWS's %s", (name, query, headers, body, signature) => {
  const sessionToken =
    "AQoDYXdzEPT//////////wEXAMPLEtc764bNrC9SAPBSM22wDOk4x4HIZ8j4FZTwdQWLWsKWHGBuFqwAeMicRXmxfpSPfIeoIYRqTflfKD8YUuwthAx7mSEI/qkPpKPi/kMcGdQrmGdeehM4IC1NtBmUpp2wUE8phUZampKsburEDy0KPkyQDYwT7WZ0wq5VSXDvp75YU9HFvlRd8Tx6q6fE8YQcHNVXAkiY9q6d+xo0rKwT38xVqr7ZD0u0iPPkUL64lIZbqBAz+scqKmlzm8FDrypNC9Yjc8fPOLn9FX9KSYvKTr4rvx3iSIlTJabIQwj2ICCR/oLxBA==";
  const { authorization } = signForAws(
    { url: new URL(`https://example.amazonaws.com/${query}`), headers, body: Buffer.from(body) },
    {
      id: "AKIDEXAMPLE",
      secret: "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY",
      ...(name.includes("sts") && { sessionToken }),
    },
    { region: "us-east-1", service: "service", now: Date.parse("2015-08-30T12:36:00Z") },
  );

  expect(authorization).toMatch(
    new RegExp(
      `^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, SignedHeaders=\\S+, Signature=${signature}$`,
    ),
  );
});
