import { expect, test } from "vitest";
import { startStory } from "../support/story/story.ts";
import { planOf } from "../support/story/toy-agent.ts";

test.for([
  ["slicewise", "**New dependency** that nobody accepted in a plan: `left-pad` in `package.json`"],
  [
    "slicewise:afk",
    "**New dependencies** that nobody accepted in a plan: `ms` and `left-pad` in `package.json`",
  ],
])("under %s, a package that a builder adds unasked heads the sheet", async ([label, line]) => {
  const plan = planOf("apple");
  plan.slices[0]!.scope.push("package.json");
  plan.dependencies = [
    { kind: "package", manifest: "package.json", name: "ms", source: null, reason: "To read durations." },
  ];
  await using story = await startStory({
    plan,
    files: { "package.json": "{}\n" },
    script: {
      builder({ write, usual }) {
        const dependencies = { ms: "^2.1.3", "left-pad": "^1.3.0" };
        write("package.json", JSON.stringify({ dependencies, scripts: { postinstall: "node get.js" } }));
        return usual();
      },
    },
  });
  const task = await story.maintainer.opensIssue();
  await story.maintainer.labels(task, label);
  const [inSight] = (await story.lastSaid(task)).split("<details>");
  expect(inSight).toContain("| `ms` | `package.json` | To read durations. |");
  if (label === "slicewise") await story.maintainer.comments(task, "/uat accept");

  const sheet = await story.lastSaid(await story.pullOf("task"));
  expect(sheet.split("\n").slice(0, 15).join("\n")).toContain(
    `### Before you accept\n\n- ⚠️ ${line}\n` +
      "- ⚠️ **New install script** that nobody accepted in a plan: `postinstall` running `node get.js` in `package.json`",
  );
});

test("the sheet of a person's pull request names its new dependencies too", async () => {
  await using story = await startStory({ config: { verify: [] } });
  const pull = await story.developer.opensPull({ files: { "requirements.txt": "rich\n", "go.sum": "\n" } });
  await story.maintainer.comments(pull, "/uat");
  expect((await story.said(pull)).join("\n")).toContain(
    "- ⚠️ **New dependency**: `rich` in `requirements.txt`\n- ⚠️ Changed without its manifest",
  );
});
