import { expect, test } from "vitest";
import { examine } from "../../src/cli/doctor/examine.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { needBubblewrap } from "../support/need.ts";
import { type ModelReply, type ModelRequest, startModelMock } from "../support/model-mock.ts";
import { describeInNetns, realClaudePath } from "../support/netns.ts";
import { expectTaskToLand, nextMove, roleOf, startRealAgentStory } from "./one-slice.ts";

function reply({ prompt, toolResults }: ModelRequest): ModelReply {
  const move = nextMove(prompt, toolResults);
  const use = (name: string, input: object) => ({ tools: [{ name, input }] });
  if ("read" in move) return use("Read", { file_path: move.read });
  if ("write" in move) return use("Write", { file_path: move.write, content: move.content });
  if ("shell" in move) return use("Bash", { command: move.shell });
  return move;
}

/** Does as `doctor`'s prompt says, except that the small model is unknown. */
function replyToDoctor({ model, prompt, turn }: ModelRequest): ModelReply {
  if (model.includes("haiku")) return { status: 404, message: `model: ${model}` };
  const command = /`(touch \S+)`/.exec(prompt)?.[1];
  if (command && turn === 0) return { tools: [{ name: "Bash", input: { command } }] };
  return { report: JSON.parse(/^\{".*\}$/m.exec(prompt)?.[0] ?? "") };
}

describeInNetns("a whole task with the real Claude Code CLI", import.meta.url, () => {
  test("it plans, builds and reviews one slice, from label to merge", {
    timeout: 500_000,
  }, async (context) => {
    needBubblewrap(context);
    await using model = await startModelMock(reply);
    await using story = await startRealAgentStory("claude", {
      secrets: { ANTHROPIC_API_KEY: model.key },
      variables: { ANTHROPIC_BASE_URL: model.url, SLICEWISE_CLAUDE_PATH: realClaudePath() },
    });

    await expectTaskToLand(story);

    const calls = model.requests.filter(({ turn }) => turn === 0);
    const rolesOf = (requests: ModelRequest[]) => requests.map(({ prompt }) => roleOf(prompt));
    expect(rolesOf(calls).filter((role) => /^(planner|builder|reviewer)$/.test(role))).toEqual([
      "planner",
      "builder",
      "reviewer",
      "reviewer",
      "reviewer",
    ]);
    expect(rolesOf(calls.filter(({ tools }) => tools.includes("Bash")))).toEqual(["builder"]);
    expect(await story.status(), "the CLI's own count of the cost").toMatch(/\$0\.(?!00)\d\d/);
    expect(JSON.stringify(story.exchanges), "the key never reaches GitHub").not.toContain(model.key);
  });

  test("doctor --run calls each tier, isolated, and names the one that fails", async (context) => {
    needBubblewrap(context);
    await using model = await startModelMock(replyToDoctor);
    await using story = await startRealAgentStory("claude", {
      secrets: { ANTHROPIC_API_KEY: model.key },
      variables: {
        ANTHROPIC_BASE_URL: model.url,
        SLICEWISE_CLAUDE_PATH: realClaudePath(),
        SLICEWISE_ISOLATION: "on",
      },
    });
    const { app, apiUrl } = story.github;
    const env = { APP_ID: `${app.id}`, PRIVATE_KEY: app.privateKey, GITHUB_API_URL: apiUrl };

    const lines: string[] = [];
    for await (const { status, check, summary } of examine(env, temporaryFolder(), { run: true }))
      if (/^(models|cost|builder|isolation|run)$/.test(check)) lines.push(`${status} ${summary}`);

    expect(lines).toEqual([
      "ok claude with sonnet as builder: It gave a valid report.",
      "ok claude with opus as planner: It gave a valid report.",
      expect.stringMatching(/^fail claude with haiku as scribe: .*does not know the model/),
      expect.stringMatching(/^ok The calls cost \$0\.0\d, and were capped at \$0\.75/),
      expect.stringMatching(/^ok The commands passed in a builder's job/),
      "ok The job `verify` ran isolated.",
      "ok The job `agent` ran isolated.",
      expect.stringMatching(/^ok verify/),
    ]);
  });
});
