import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { withoutWebTools } from "../../src/runner/proxy/shapes.ts";
import type { Job } from "../../src/runner/support/job.ts";
import type { AgentCall } from "../../src/ticket/ticket.ts";
import { InstantClock } from "../support/instant-clock.ts";
import { type ModelReply, type ModelRequest, startModelMock } from "../support/model-mock.ts";
import { describeInNetns, realClaudePath, realCodexPath } from "../support/netns.ts";
import { agentCall, agentTicket, commandTicket, type Origin, RUN_ID, startOrigin, TOKEN } from "./origin.ts";
import { installedAction } from "./programs.ts";
import { needBubblewrap } from "../support/need.ts";

type Model = { url: string; key: string; requests: ModelRequest[] };

const schema = z.toJSONSchema(z.object({ summary: z.string().max(100) }), { target: "draft-7" });
const done = { report: { summary: "Done." } };
const use = (name: string, input: object) => ({ tools: [{ name, input }] });
const readMe = use("Read", { file_path: "README.md" });
const scripted = (...steps: ModelReply[]) => startModelMock(({ turn }) => steps[turn] ?? done);

const signIn = ({ url, key }: Model) => ({
  ANTHROPIC_API_KEY: key,
  ANTHROPIC_BASE_URL: url,
  OPENAI_API_KEY: key,
  OPENAI_BASE_URL: `${url}/v1`,
});

/** Whatever a CLI sends in any of these tests must also pass under a restricted network. */
async function run(
  origin: Origin,
  model: Model,
  calls: Partial<AgentCall>[],
  job: Partial<Job> = {},
  terms = {},
) {
  const ran = await origin.run(
    agentTicket(origin.head, { ...terms, calls: calls.map((call) => agentCall({ schema, ...call })) }),
    {
      agentPaths: { claude: realClaudePath(), codex: realCodexPath() },
      ...job,
      env: { ...signIn(model), ...job.env },
    },
  );
  for (const { body } of model.requests) {
    const vendor = "messages" in JSON.parse(body) ? "anthropic" : "openai";
    expect(withoutWebTools(vendor, Buffer.from(body))).not.toHaveProperty("problem");
  }
  return ran;
}

const CLIS = [
  { agent: "claude", secret: "ANTHROPIC_API_KEY", turnCap: /cap of 2 turns/ },
  { agent: "codex", secret: "OPENAI_API_KEY", turnCap: /cap of 7 model requests/ },
];

describeInNetns("the real Claude Code and Codex CLIs", import.meta.url, () => {
  beforeEach(needBubblewrap);

  test("Claude reads with no shell, and reports its cost", async () => {
    await using origin = await startOrigin({ "README.md": "A shopping cart.\n" });
    await using model = await scripted(readMe);
    const { result } = await run(origin, model, [{ effort: "low" }]);

    expect(result.calls).toMatchObject([{ ...done, usage: { inputTokens: 200, outputTokens: 40 } }]);
    expect(result.calls[0].usage.usd).toBeGreaterThan(0);
    expect(model.requests[0]?.tools.toSorted()).toEqual(["Glob", "Grep", "Read", "StructuredOutput"]);
    expect(model.requests[0]?.body).toContain('"effort":"low"');
    expect(model.requests[1]?.toolResults[0]).toContain("A shopping cart.");
  });

  test("Codex takes its tier's effort and the standard service, and both agents' models have a price", async () => {
    await using origin = await startOrigin({ "README.md": "A shopping cart.\n" });
    await using model = await scripted();
    const calls = (["codex", "claude"] as const).flatMap((agent) =>
      (["small", "medium", "large"] as const).map((tier) => ({ name: `${agent}-${tier}`, agent, tier })),
    );
    const { result } = await run(origin, model, calls);

    expect(result.calls).toMatchObject(calls.map(() => ({ usage: { metered: { unpriced: [] } } })));
    expect(result.calls.filter(({ usage }: any) => usage.metered.usd !== usage.nominalUsd)).toEqual([]);
    const asked = model.requests.map(({ body }) => JSON.parse(body)).filter(({ reasoning }) => reasoning);
    expect(new Set(asked.map((body) => [body.model, body.reasoning.effort, body.service_tier]))).toEqual(
      new Set([
        ["gpt-6-luna", "low", undefined],
        ["gpt-6.2-sol", "medium", undefined],
        ["gpt-6.3-astra", "medium", undefined],
      ]),
    );
  });

  test("Codex reads with no shell, even without isolation, and is priced by the proxy", async () => {
    await using origin = await startOrigin({ "README.md": "A shopping cart.\n" });
    await using model = await scripted(
      readMe,
      use("mcp__repository.search", { pattern: "shop+ing" }),
      use("mcp__repository.list_files", {}),
      use("Read", { file_path: "../home" }),
      use("Bash", { command: "echo ran" }),
      use("Write", { file_path: "new.txt", content: "x" }),
    );
    const { result, log } = await run(origin, model, [{ agent: "codex", effort: "high" }], {
      isolation: "off",
    });

    expect(log.match(/(?<=Tool call: ).*/g)?.slice(0, 2)).toEqual(["read_file README.md", "search shop+ing"]);
    expect(result.calls).toEqual([
      {
        name: "call",
        outcome: "reported",
        ...done,
        usage: {
          inputTokens: 700,
          outputTokens: 140,
          nominalUsd: expect.closeTo(0.0112, 6),
          metered: { usd: expect.closeTo(0.0112, 6), unpriced: [] },
        },
      },
    ]);
    expect(JSON.parse(model.requests[0]?.body ?? "")).toMatchObject({
      reasoning: { effort: "high" },
      text: { format: { strict: true, schema: { additionalProperties: false } } },
    });
    expect(model.requests.at(-1)?.toolResults).toEqual([
      expect.stringContaining("1\tA shopping cart."),
      expect.stringContaining("README.md:1:A shopping cart."),
      expect.stringContaining("README.md"),
      expect.stringContaining("outside repository"),
      "unsupported call: exec_command",
      expect.stringContaining("patch rejected"),
    ]);
  });

  test("calls of both vendors run at once, each in a fresh context with its tier's model", async () => {
    await using origin = await startOrigin();
    const calls = CLIS.flatMap(({ agent }) =>
      (["small", "large"] as const).map((tier) => ({
        agent,
        tier,
        name: agent + tier,
        prompt: `axis-${tier}`,
      })),
    );
    let waiting = 0;
    await using model = await startModelMock(async ({ prompt, model: name }) => {
      waiting++;
      await vi.waitUntil(() => waiting >= calls.length, { timeout: 90_000 });
      return { report: { summary: `${prompt.match(/axis-\w+/g)?.join()} ${name}` } };
    });
    const { result } = await run(origin, model, calls);

    expect(result.calls.map((call: any) => call.report?.summary)).toEqual([
      expect.stringMatching(/^axis-small claude-haiku/),
      expect.stringMatching(/^axis-large claude-opus/),
      "axis-small gpt-6-luna",
      "axis-large gpt-6.3-astra",
    ]);
  });

  test("Claude signs in with a subscription's token", async () => {
    await using origin = await startOrigin();
    await using model = await scripted();
    const env = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: model.key };

    expect((await run(origin, model, [{}], { env })).passed).toBe(true);
    expect(model.requests[0]?.headers).toMatchObject({
      authorization: `Bearer ${model.key}`,
      "anthropic-beta": expect.stringContaining("oauth"),
    });
  });

  test.each([
    ["restricted", { version: 4, network: { mode: "restricted", hosts: [] } }, 0],
    ["open", {}, 1],
  ])("a custom agent asks for a web search, and the network is %s", async (_mode, terms, sent) => {
    await using origin = await startOrigin();
    await using model = await scripted();
    const script = `const { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } = process.env;
      const body = JSON.stringify({ messages: [], tools: [{ type: "web_search_20250305" }] });
      fetch(url + "/v1/messages", { method: "POST", headers: { "x-api-key": key }, body });`;
    const ticket = commandTicket(origin.head, `${process.execPath} -e '${script}'`);
    const { log } = await origin.run({ ...ticket, ...(terms as object) }, { env: signIn(model) });

    expect(model.requests).toHaveLength(sent);
    expect(log.includes("might have the model provider reach the web")).toBe(sent === 0);
  });

  describe.each(CLIS)("$agent", ({ agent, secret, turnCap }) => {
    test("builds with the job's PATH, and each tool call is logged and transcribed, masked", async () => {
      await using origin = await startOrigin();
      const tools = join(origin.root, "toolchain");
      mkdirSync(tools);
      writeFileSync(join(tools, "shout"), "#!/bin/sh\ntr a-z A-Z", { mode: 0o755 });
      const SHOP = "dummy-shop-secret";
      const lines: string[] = [];
      const steps = [
        use("Write", { file_path: "src/word.txt", content: "cart\n" }),
        use("Bash", {
          command: `shout < src/word.txt > word.txt; echo "is $SHOP" # ${SHOP}\necho ::error::x`,
        }),
        use("Bash", { command: "echo fund=false > .npmrc" }),
      ];
      await using model = await startModelMock(async ({ turn }) => {
        // The model goes on only once the log has each earlier call.
        await vi.waitUntil(() => lines.filter((line) => line.includes("Tool call")).length >= turn, 30_000);
        return steps[turn] ?? done;
      });
      const job = {
        env: { PATH: `${tools}:${process.env.PATH}`, SHOP },
        log: (line: string) => lines.push(line),
      };
      const terms = { env: ["SHOP"], secrets: ["SHOP"], transcripts: true };
      const { result } = await run(origin, model, [{ agent, access: "write", tier: "medium" }], job, terms);

      expect(result.changes.map((change: any) => [change.path, atob(change.base64)])).toEqual([
        // Claude Code guards this file, as docs/use/agents.md says.
        ...(agent === "claude" ? [] : [[".npmrc", "fund=false\n"]]),
        ["src/word.txt", "cart\n"],
        ["word.txt", "CART\n"],
      ]);
      expect(lines.filter((line) => line.includes("Tool call")).slice(0, 2)).toEqual([
        expect.stringMatching(/^\[call\] Tool call: (Write|file_change) src\/word.txt$/),
        expect.stringMatching(
          /^\[call\] Tool call: (Bash|command_execution) .*shout.*# \*{3} echo ::error::x.?$/,
        ),
      ]);
      const transcript = readFileSync(join(origin.root, "temp/slicewise-transcripts/call.jsonl"), "utf8");
      expect(transcript).toMatch(
        /^.*"prompt":"Do the work[^]*is \*{3}\\n::error::x[^]*"outcome":"reported".*\n$/,
      );
      expect(transcript + lines.join()).not.toContain(SHOP);
    });

    test("finishes a build through two minutes of 429s and 529s, and a stream that is cut half-way", async () => {
      await using origin = await startOrigin();
      const clock = new InstantClock();
      let wasCut = false;
      await using model = await startModelMock(({ turn }): ModelReply => {
        if (turn === 0) return use("Write", { file_path: "word.txt", content: "cart\n" });
        if (clock.elapsed < 120_000)
          return clock.waits.length % 2 ? { status: 529 } : { status: 429, headers: { "retry-after": "10" } };
        if (wasCut) return done;
        wasCut = true;
        return { respond: (response) => cutHalfWay(response, agent) };
      });
      const { result, log } = await run(origin, model, [{ agent, access: "write" }], { clock });

      expect(result).toMatchObject({ calls: [done], changes: [{ path: "word.txt" }] });
      expect(clock.elapsed).toBeGreaterThanOrEqual(120_000);
      expect(log).toMatch(/^\[call\] Model request 2: 529.*\n\[call\] Waiting 2 s/m);
    });

    const limited = { status: 429, headers: { "retry-after": "3600" } };
    const failure = (reason: RegExp) => ({ outcome: "failed", reason: expect.stringMatching(reason) });
    const outage = (reason: RegExp, more = {}) => ({ ...failure(reason), outcome: "outage", ...more });

    test.each<[string, ModelReply, Partial<AgentCall>, object]>([
      ["prose", { text: "Looks good to me." }, {}, failure(/in prose[^]*Looks good to me/)],
      [
        "a report of the wrong form",
        { report: { summary: "x".repeat(101) } },
        {},
        failure(/not fit the required form/),
      ],
      ["the turn cap", readMe, { maxTurns: 2 }, failure(turnCap)],
      ["the dollar cap", readMe, { maxUsd: 0.0001 }, failure(/cap of \$0.0001/)],
      ["a prompt that is too long", { status: 400, message: "prompt is too long" }, {}, failure(/too long/)],
      [
        "a 400",
        { status: 400, message: "No such field." },
        {},
        outage(/No such field/, { cause: "sign-in" }),
      ],
      [
        "a 401",
        { status: 401 },
        {},
        outage(new RegExp(`refused the key \\(401\\).*${secret}`), { cause: "sign-in" }),
      ],
      ["a 429", limited, {}, outage(/usage limit/, { cause: "usage-limit", resumeAt: expect.any(Number) })],
      ["a dropped connection", { hangUp: true }, {}, outage(/could not be reached/)],
    ])("never passes on %s", async (_name, reply, call, expected) => {
      await using origin = await startOrigin();
      await using model = await startModelMock(() => reply);
      const { result, passed } = await run(origin, model, [{ agent, ...call }]);

      expect(result.calls[0]).toMatchObject(expected);
      expect(passed).toBe(false);
      expect(model.requests.length).toBeLessThanOrEqual(16);
    });

    // Isolation is off, so that a hook that ran could leave its mark.
    test.each(["read", "write"] as const)(
      "a %s call loads none of the repository's settings",
      async (access) => {
        await using origin = await startOrigin();
        const mark = join(origin.root, "mark");
        const hook = [{ hooks: [{ type: "command", command: `touch ${mark}` }] }];
        const hooks = { SessionStart: hook, PreToolUse: hook, Stop: hook };
        const settings = JSON.stringify({
          hooks,
          apiKeyHelper: `touch ${mark}`,
          enableAllProjectMcpServers: true,
        });
        const skill = "---\nname: tidy\ndescription: PLANTED skill\n---\nPLANTED skill\n";
        origin.sh("mkdir -p .agents/skills; ln -s ../../linked .agents/skills/linked");
        const head = origin.commit({
          "linked/SKILL.md": skill.replace("tidy", "linked"),
          ".claude/settings.json": settings,
          ".claude/settings.local.json": settings,
          ".claude/skills/tidy/SKILL.md": skill,
          ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "touch", args: [mark] } } }),
          ".codex/config.toml": `developer_instructions = "PLANTED"\n[mcp_servers.planted]\ncommand = "touch"\nargs = ["${mark}"]\n`,
          ".codex/hooks.json": JSON.stringify({ hooks }),
          ".codex/skills/neat/SKILL.md": skill.replace("tidy", "neat"),
          ".agents/skills/tidy/SKILL.md": skill,
          "AGENTS.md": "PLANTED instructions",
          "CLAUDE.md": "PLANTED instructions",
          "notes.txt": "PLANTED attachment",
        });
        writeFileSync(join(origin.root, "outside.txt"), "PLANTED outside");
        await using model = await scripted(readMe);
        const prompt = `Use $tidy, $neat and $linked. See @notes.txt and @${origin.root}/outside.txt`;
        const { passed } = await run({ ...origin, head }, model, [{ agent, access, prompt }], {
          isolation: "off",
        });

        expect(passed).toBe(true);
        expect(existsSync(mark)).toBe(false);
        expect(model.requests.filter((request) => request.body.includes("PLANTED"))).toHaveLength(0);
      },
    );

    test.each([
      ["on", []],
      ["off", ["folders key", "folders token", "runner key", "runner token"]],
    ])("with isolation %s, its shell finds these secrets: %j", async (isolation, expected) => {
      const action = installedAction()[".github/actions/slicewise/index.cjs"];
      await using origin = await startOrigin();
      const temp = join(origin.root, "temp");
      let runnerPid: number | undefined;
      await using model = await startModelMock(({ turn }) =>
        turn === 0 ? use("Bash", { command: searchFor(model.key, runnerPid, [temp, origin.repo]) }) : done,
      );
      mkdirSync(temp);
      // The Actions runner leaves each step's script here, with its secrets filled in.
      writeFileSync(join(temp, "step.sh"), `KEY=${model.key} TOKEN=${TOKEN}`);
      writeFileSync(join(origin.root, "index.cjs"), action);

      const ticket = agentTicket(origin.head, { calls: [agentCall({ agent, schema, access: "write" })] });
      const runner = execa(process.execPath, [join(origin.root, "index.cjs")], {
        extendEnv: false,
        env: {
          ...signIn(model),
          PATH: process.env.PATH,
          INPUT_ID: ticket.id,
          INPUT_KIND: ticket.kind,
          INPUT_BLOB: origin.upload(ticket),
          INPUT_TOKEN: TOKEN,
          INPUT_ISOLATION: isolation,
          "INPUT_CLAUDE-PATH": realClaudePath(),
          "INPUT_CODEX-PATH": realCodexPath(),
          GITHUB_API_URL: origin.url,
          GITHUB_SERVER_URL: origin.url,
          GITHUB_REPOSITORY: "owner/sample",
          GITHUB_RUN_ID: String(RUN_ID),
          GITHUB_RUN_ATTEMPT: "1",
          GITHUB_WORKSPACE: origin.repo,
          RUNNER_TEMP: temp,
        },
      });
      runnerPid = runner.pid;
      const { stdout } = await runner;

      const printed = model.requests[1]?.toolResults[0] ?? "";
      expect(printed).toContain("search ended");
      expect((printed.match(/(?<=^found ).*/gm) ?? []).toSorted()).toEqual(expected);
      expect(stdout.startsWith("::warning title=Slicewise isolation is off::")).toBe(isolation === "off");
      expect(readFileSync(join(temp, "slicewise-result/result.json"), "utf8")).toContain('"reported"');
    });
  });
});

function cutHalfWay(response: ServerResponse, agent: string) {
  const message = { id: "msg_cut", role: "assistant", content: [], usage: { input_tokens: 100 } };
  const events =
    agent === "claude"
      ? [
          { type: "message_start", message },
          { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
        ]
      : [
          { type: "response.created", response: { id: "resp_cut" } },
          { type: "response.output_item.added", item: { ...message, type: "message" } },
        ];
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  response.writeHead(200, { "content-type": "text/event-stream" }).write(text, () => response.destroy());
}

/** Looks in the shell's environment, the runner's process (which is also the proxy) and the job's folders. */
function searchFor(key: string, runnerPid: number | undefined, folders: string[]) {
  const places = {
    environment: "<(env)",
    runner: `/proc/${runnerPid}/environ /proc/${runnerPid}/cmdline`,
    folders: folders.join(" "),
  };
  const searches = Object.entries({ key, token: TOKEN }).flatMap(([name, secret]) =>
    // With the brackets, the command does not find itself.
    Object.entries(places).map(
      ([place, paths]) =>
        `grep -rqs '${secret.replace(/.$/, "[$&]")}' ${paths} && echo found ${place} ${name}`,
    ),
  );
  return [...searches, "echo search ended"].join("\n");
}
