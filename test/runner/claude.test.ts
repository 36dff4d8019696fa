import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import type { AgentCall } from "../../src/ticket/ticket.ts";
import { type ModelReply, startModelMock } from "../support/model-mock.ts";
import { describeInNetns, realClaudePath } from "../support/netns.ts";
import { agentCall, agentTicket, startOrigin } from "./origin.ts";

type Origin = Awaited<ReturnType<typeof startOrigin>>;

const schema = z.toJSONSchema(z.object({ summary: z.string() }));
const readMe = { tools: [{ name: "Read", input: { file_path: "README.md" } }] };

function runClaude(
  origin: Origin,
  model: { url: string; key: string },
  calls: Partial<AgentCall>[],
  head = origin.head,
) {
  return origin.run(agentTicket(head, { calls: calls.map((call) => agentCall({ schema, ...call })) }), {
    claudePath: realClaudePath(),
    env: { ANTHROPIC_API_KEY: model.key, ANTHROPIC_BASE_URL: model.url },
  });
}

describeInNetns("the real Claude Code CLI", import.meta.url, () => {
  test("plans: it reads the workspace, has no shell, and reports with its cost", async () => {
    await using origin = await startOrigin({ "README.md": "A shopping cart.\n" });
    await using model = await startModelMock(({ turn }) =>
      turn === 0 ? readMe : { report: { summary: "One slice." } },
    );
    const { result, passed } = await runClaude(origin, model, [{ role: "planner", effort: "low" }]);

    expect(result.calls).toMatchObject([
      {
        outcome: "reported",
        report: { summary: "One slice." },
        usage: { inputTokens: 200, outputTokens: 40 },
      },
    ]);
    expect(result.calls[0].usage.usd).toBeGreaterThan(0);
    expect(passed).toBe(true);
    expect(model.requests[0]?.tools.toSorted()).toEqual(["Glob", "Grep", "Read", "StructuredOutput"]);
    expect(model.requests[0]?.body).toContain('"effort":"low"');
    expect(model.requests[1]?.toolResults[0]).toContain("A shopping cart.");
  });

  test("builds: it writes a file and runs a shell command", async () => {
    await using origin = await startOrigin();
    const steps: ModelReply[] = [
      { tools: [{ name: "Write", input: { file_path: "src/sum.cjs", content: "console.log(40 + 2);\n" } }] },
      { tools: [{ name: "Bash", input: { command: "node src/sum.cjs | tee sum.txt" } }] },
    ];
    await using model = await startModelMock(({ turn }) => steps[turn] ?? { report: { summary: "Built." } });
    const { result, passed } = await runClaude(origin, model, [
      { role: "builder", access: "write", tier: "medium" },
    ]);

    expect(result.changes.map((change: any) => [change.path, atob(change.base64)])).toEqual([
      ["src/sum.cjs", "console.log(40 + 2);\n"],
      ["sum.txt", "42\n"],
    ]);
    expect(passed).toBe(true);
  });

  test("reviews: three calls at once, each in a fresh context with its tier's model", async () => {
    await using origin = await startOrigin();
    let waiting = 0;
    await using model = await startModelMock(async ({ prompt, model: name }) => {
      waiting++;
      await vi.waitUntil(() => waiting >= 3, { timeout: 90_000 });
      return { report: { summary: `${prompt.match(/axis-\w+/g)?.join()} ${name}` } };
    });
    const tiers = ["small", "medium", "large"] as const;
    const { result } = await runClaude(
      origin,
      model,
      tiers.map((tier) => ({ name: tier, tier, prompt: `Review axis-${tier}` })),
    );

    expect(result.calls.map((call: any) => call.report?.summary)).toEqual([
      expect.stringMatching(/^axis-small claude-haiku/),
      expect.stringMatching(/^axis-medium claude-sonnet/),
      expect.stringMatching(/^axis-large claude-opus/),
    ]);
  });

  test.each<[string, ModelReply, Partial<AgentCall>, string, RegExp]>([
    ["prose", { text: "Looks good to me." }, {}, "failed", /in prose[^]*Looks good to me/],
    ["reports of the wrong form", { report: { summary: 1 } }, {}, "failed", /do not fit the required form/],
    ["the turn cap", readMe, { maxTurns: 2 }, "failed", /cap of 2 turns/],
    ["the dollar cap", readMe, { maxUsd: 0.0001 }, "failed", /cap of \$0.0001/],
    ["a 400", { status: 400, message: "prompt is too long" }, {}, "failed", /too long/],
    ["no credit", { status: 400, message: "Your credit balance is too low" }, {}, "outage", /Add credit/],
    ["a 401", { status: 401 }, {}, "outage", /refused the key \(401\).*ANTHROPIC_API_KEY/],
    ["a dropped connection", { hangUp: true }, {}, "outage", /could not be reached/],
    ["a 429", { status: 429 }, {}, "outage", /limiting requests \(429\)/],
    ["a 500", { status: 500 }, {}, "outage", /failing \(500\)/],
  ])("never passes on %s", async (_name, reply, call, outcome, reason) => {
    await using origin = await startOrigin();
    await using model = await startModelMock(() => reply);
    const { result, passed } = await runClaude(origin, model, [call]);

    expect(result.calls[0]).toMatchObject({ outcome, reason: expect.stringMatching(reason) });
    expect(passed).toBe(false);
    expect(model.requests.length).toBeLessThanOrEqual(6);
  });

  test.each(["read", "write"] as const)(
    "a %s call loads none of the repository's settings, and no attachment",
    async (access) => {
      await using origin = await startOrigin();
      const mark = join(origin.root, "mark");
      const hook = [{ hooks: [{ type: "command", command: `touch ${mark}` }] }];
      const settings = JSON.stringify({
        hooks: { SessionStart: hook, PreToolUse: hook, Stop: hook },
        apiKeyHelper: `touch ${mark}`,
        enableAllProjectMcpServers: true,
      });
      const head = origin.commit({
        ".claude/settings.json": settings,
        ".claude/settings.local.json": settings,
        ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "touch", args: [mark] } } }),
        "CLAUDE.md": "PLANTED instructions",
        "notes.txt": "PLANTED attachment",
      });
      writeFileSync(join(origin.root, "outside.txt"), "PLANTED outside");
      await using model = await startModelMock(({ turn }) =>
        turn === 0 ? readMe : { report: { summary: "Done." } },
      );
      const prompt = `See @notes.txt and @${origin.root}/outside.txt`;
      const { passed } = await runClaude(origin, model, [{ access, prompt }], head);

      expect(passed).toBe(true);
      expect(existsSync(mark)).toBe(false);
      expect(model.requests.filter((request) => request.body.includes("PLANTED"))).toHaveLength(0);
    },
  );
});
