import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { agentCall, agentTicket, commandTicket, reporting, startOrigin } from "./origin.ts";

test("calls run at the same time, and one's crash does not lose the others", async () => {
  await using origin = await startOrigin();
  const calls = ["a", "b", "c"].map((name) => agentCall({ name }));
  let started = 0;
  const { result, passed } = await origin.run(
    agentTicket(origin.head, { calls }),
    {},
    async (call, place) => {
      started++;
      await vi.waitUntil(() => started === 3);
      if (call.name === "b") throw new Error("boom");
      return reporting(call, place);
    },
  );

  expect(result.calls).toMatchObject([
    { name: "a", outcome: "reported" },
    { name: "b", outcome: "failed", reason: "The agent crashed: boom" },
    { name: "c", outcome: "reported" },
  ]);
  expect(passed).toBe(false);
});

test("a cancelled job still says what its calls had used", async () => {
  await using origin = await startOrigin();
  const cancellation = new AbortController();
  const { result } = await origin.run(
    agentTicket(origin.head),
    { signal: cancellation.signal },
    async ({ name }) => {
      cancellation.abort();
      return { name, outcome: "failed", reason: "Stopped.", usage: { nominalUsd: 0.5 } };
    },
  );

  expect(result).toMatchObject({ kind: "error", usage: [{ nominalUsd: 0.5 }] });
});

test("after a failed setup the agent still runs, and is told at the end of its prompt", async () => {
  await using origin = await startOrigin();
  const agent = vi.fn(reporting);
  const { passed } = await origin.run(
    agentTicket(origin.head, { setup: ["cat README.md; exit 4"] }),
    {},
    agent,
  );

  expect(agent.mock.calls[0]?.[0].prompt).toMatch(
    /^Do the work\.\n\n## Setup failed[^]*code 4[^]*\n {4}Sample$/,
  );
  expect(passed).toBe(true);
});

describe("a custom agent", () => {
  test("runs from the checkout, reads the request, and edits the workspace", async () => {
    await using origin = await startOrigin({ "agent.cjs": "throw new Error('The copy at the head ran.')" });
    origin.commit({
      "agent.cjs": `const fs = require("node:fs");
        const request = JSON.parse(fs.readFileSync(0, "utf8"));
        fs.writeFileSync(request.workspace + "/new.txt", "x");
        console.log(JSON.stringify({ report: request, usage: { inputTokens: 7, usd: 0.5 } }));`,
    });
    const call = { role: "builder", access: "write", model: "own", context: { slice: 1 } } as const;
    const { result } = await origin.run(commandTicket(origin.head, "node agent.cjs", call));

    expect(result.calls[0].report).toEqual({
      version: 1,
      role: "builder",
      prompt: "Do the work.",
      schema: agentCall().schema,
      model: "own",
      context: { slice: 1 },
      workspace: expect.stringMatching(/^\//),
    });
    expect(result.calls[0].usage).toEqual({ inputTokens: 7, usd: 0.5 });
    expect(result.changes).toMatchObject([{ path: "new.txt" }]);
  });

  test.each([
    ["exits non-zero", `echo '{"report":{}}'; echo why >&2; exit 3`, /exited with code 3[^]*why/],
    ["does not exist", "./missing", /exited with code 127.*agent\.command/],
    ["answers in prose", "echo Looks good", /not a JSON object[^]*Looks good/],
    ["is silent", "true", /printed nothing/],
    ["gives no report", "echo {}", /no `report`/],
    ["gives a negative cost", `echo '{"report":{},"usage":{"usd":-1}}'`, /`usage` is malformed/],
    ["prints without end", "yes", /printed more than/],
  ])("fails if it %s", async (_name, command, reason) => {
    await using origin = await startOrigin();
    // Larger than a pipe's buffer, and none of these agents reads it.
    const { result, passed } = await origin.run(
      commandTicket(origin.head, command, { prompt: "x".repeat(500_000) }),
    );

    expect(result.calls[0]).toMatchObject({ outcome: "failed", reason: expect.stringMatching(reason) });
    expect(passed).toBe(false);
  });
});

describe("installing an agent", () => {
  /** A PATH whose `npm` and `claude` are scripts that only leave a note. */
  function fakeTools(root: string, npm: string) {
    const bin = join(root, "bin");
    const answer = '{"is_error":false,"subtype":"success","structured_output":{"summary":"installed"}}';
    mkdirSync(bin);
    writeFileSync(
      join(bin, "npm"),
      `#!/bin/sh\necho "$@ key=$ANTHROPIC_API_KEY" >> ${root}/npm-ran\n${npm}`,
      { mode: 0o755 },
    );
    writeFileSync(join(bin, "claude"), `#!/bin/sh\ntouch ${root}/claude-ran`, { mode: 0o755 });
    writeFileSync(join(root, "package"), `#!/bin/sh\necho '${answer}'`, { mode: 0o755 });
    return { PATH: `${bin}${delimiter}${process.env.PATH}`, ANTHROPIC_API_KEY: "dummy" };
  }

  test("takes the pinned version, once, without the key, and not the one on PATH", async () => {
    await using origin = await startOrigin();
    const env = fakeTools(
      origin.root,
      `mkdir -p node_modules/.bin; cp ${origin.root}/package node_modules/.bin/claude`,
    );
    const calls = [agentCall({ name: "a" }), agentCall({ name: "b" })];
    const { passed } = await origin.run(agentTicket(origin.head, { calls }), { env, isolation: "off" });

    expect(passed).toBe(true);
    expect(readFileSync(join(origin.root, "npm-ran"), "utf8")).toMatch(
      /^install .* @anthropic-ai\/claude-code@2\.1\.358 key=\n$/,
    );
    expect(existsSync(join(origin.root, "claude-ran"))).toBe(false);
  });

  test.each([
    ["https://npm.example.com", "dummy-registry-token\n//npm.example.com/:_authToken=${NODE_AUTH_TOKEN}\n"],
    ["", "\n"],
  ])("has the registry token only for a mirror, here %j", async (mirror, seen) => {
    await using origin = await startOrigin({ npmrc: "//npm.example.com/:_authToken=${NODE_AUTH_TOKEN}" });
    const env = {
      ...fakeTools(origin.root, `(echo $NODE_AUTH_TOKEN; cat ~/.npmrc) > ${origin.root}/seen; exit 1`),
      NPM_CONFIG_REGISTRY: mirror,
      NPM_CONFIG_USERCONFIG: join(origin.repo, "npmrc"),
      SLICEWISE_REGISTRY_TOKEN: "dummy-registry-token",
    };
    await origin.run(agentTicket(origin.head), { env, isolation: "off" });

    expect(readFileSync(join(origin.root, "seen"), "utf8")).toBe(seen);
  });

  test.each([
    ["there is no key", "claude", { ANTHROPIC_API_KEY: "" }, "sign-in", /Add the secret ANTHROPIC_API_KEY/],
    ["only another vendor's key is set", "codex", {}, "sign-in", /Add the secret OPENAI_API_KEY/],
    [
      "the key has a space",
      "claude",
      { ANTHROPIC_API_KEY: "Bearer x" },
      "sign-in",
      /Set it to the key alone/,
    ],
    ["the base URL is none", "claude", { ANTHROPIC_BASE_URL: "gateway" }, "sign-in", /is not a base URL/],
    ["a header has no name", "claude", { ANTHROPIC_CUSTOM_HEADERS: "x" }, "sign-in", /"Name: value"/],
    ["npm fails", "claude", {}, undefined, /could not be installed[^]*offline/],
  ])("is an outage if %s", async (_name, agent, variables, cause, reason) => {
    await using origin = await startOrigin();
    const env = { ...fakeTools(origin.root, "echo offline; exit 1"), ...variables };
    const ticket = agentTicket(origin.head, { calls: [agentCall({ agent })] });
    const { result } = await origin.run(ticket, { env, isolation: "off" });

    expect(result.calls[0]).toMatchObject({ outcome: "outage", reason: expect.stringMatching(reason) });
    expect(result.calls[0].cause).toBe(cause);
  });

  test.each([
    ["claude-path is a bare name", "claude", /could not be started.*SLICEWISE_CLAUDE_PATH/],
    ["the agent is unknown", "other", /no agent named "other".*claude, codex/],
  ])("needs a person if %s", async (_name, agent, reason) => {
    await using origin = await startOrigin();
    const ticket = agentTicket(origin.head, { calls: [agentCall({ agent })] });
    const job = { env: fakeTools(origin.root, ""), agentPaths: { claude: "claude" }, isolation: "off" };

    expect((await origin.run(ticket, job)).result).toMatchObject({
      kind: "error",
      needsPerson: true,
      reason: expect.stringMatching(reason),
    });
  });
});
