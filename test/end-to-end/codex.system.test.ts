import { expect, test } from "vitest";
import { needBubblewrap } from "../support/need.ts";
import { type ModelReply, type ModelRequest, startModelMock } from "../support/model-mock.ts";
import { describeInNetns, realCodexPath } from "../support/netns.ts";
import { expectTaskToLand, nextMove, roleOf, startRealAgentStory } from "./one-slice.ts";

function reply({ prompt, toolResults }: ModelRequest): ModelReply {
  const move = nextMove(prompt, toolResults);
  const use = (name: string, input: object) => ({ tools: [{ name, input }] });
  if ("read" in move) return use("mcp__repository.read_file", { path: move.read });
  if ("write" in move) return use("Write", { file_path: move.write, content: move.content });
  if ("shell" in move) return use("exec_command", { cmd: move.shell });
  return move;
}

describeInNetns("a whole task with the real Codex CLI", import.meta.url, () => {
  test("it plans, builds and reviews one slice, from label to merge", {
    timeout: 500_000,
  }, async (context) => {
    needBubblewrap(context);
    await using model = await startModelMock(reply);
    await using story = await startRealAgentStory("codex", {
      secrets: { OPENAI_API_KEY: model.key },
      variables: { OPENAI_BASE_URL: `${model.url}/v1`, SLICEWISE_CODEX_PATH: realCodexPath() },
    });

    await expectTaskToLand(story);

    const withShell = model.requests.filter(
      ({ turn, body }) => turn === 0 && !body.includes("You have no shell, and"),
    );
    expect(withShell.map(({ prompt }) => roleOf(prompt))).toEqual(["builder"]);
    expect(await story.status(), "Codex reports no dollars, so the proxy prices its tokens").toContain(
      "**Cost:** $0.02 ·",
    );
    expect(JSON.stringify(story.exchanges), "the key never reaches GitHub").not.toContain(model.key);
  });
});
