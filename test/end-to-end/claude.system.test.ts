import { expect, test } from "vitest";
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
});
