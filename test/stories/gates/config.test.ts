import { expect, test } from "vitest";
import { type Story, startStory } from "../../support/story/story.ts";
import { requestsDuring, sweepLater } from "../recovery/acts.ts";
import { GATES_ONLY } from "./acts.ts";

const YML = ".github/slicewise.yml";
const YAML = ".github/slicewise.yaml";
const STRICT = "gate: { others: MINOR }\n";

function addRepository(story: Story, name: string, config: string, installed: boolean) {
  const files = new Map([[YML, config]]);
  return story.github.createRepository({
    owner: "owner",
    name,
    files,
    collaborators: { maintainer: "admin" },
    installed,
  });
}

function pushTo(story: Story, name: string, config: string | null) {
  const commit = { branch: "main", files: new Map([[YML, config]]), message: "Change it", by: "maintainer" };
  return story.maintainer.does(() => story.github.commitFiles(`owner/${name}`, commit));
}

test("an inherited config follows its base, by webhook or by sweep, at no cost while nothing changes", async () => {
  await using story = await startStory({ config: null });
  const { maintainer, developer } = story;
  const pulls = [
    await developer.opensPull(),
    await maintainer.opensPull({ files: { "a.txt": "a\n" } }),
  ] as const;
  for (const pull of pulls) await maintainer.comments(pull, "**MINOR:** A typo.");
  const gates = () => Promise.all(pulls.map((pull) => story.gate(pull)));
  const summary = async () => (await story.check(pulls[0])).summary;
  expect(await gates()).toEqual(["success", "success"]);

  await addRepository(story, ".github", STRICT, true);
  await sweepLater(story);
  expect(await gates(), "the owner's config has appeared").toEqual(["failure", "failure"]);
  await pushTo(story, ".github", "");
  expect(await gates(), "a push is enough").toEqual(["success", "success"]);

  await addRepository(story, "settings", STRICT, false);
  await maintainer.pushes("main", { [YAML]: Buffer.from("\uFEFF_extends: settings\r\n", "utf16le") });
  expect(await gates()).toEqual(["failure", "failure"]);

  await sweepLater(story);
  await sweepLater(story);
  const idle = await requestsDuring(story, () => sweepLater(story));
  expect(
    idle.filter((request) => !request.includes("installation")),
    "two probes, and the bases",
  ).toHaveLength(3);
  await developer.comments(pulls[0], "Thanks.");
  expect(await requestsDuring(story, () => developer.comments(pulls[0], "Again."))).toEqual([
    "POST /graphql",
  ]);

  await pushTo(story, "settings", null);
  await sweepLater(story);
  expect(await summary()).toContain(`${YAML}: _extends names owner/settings:${YML}, which is not on`);
  expect(await gates(), "the last valid config holds").toEqual(["failure", "failure"]);
  await pushTo(story, "settings", STRICT);
  await sweepLater(story);
  expect(await summary()).not.toContain("invalid");

  await maintainer.pushes("main", { [YML]: "" });
  expect(await summary()).toContain(`There are both ${YML} and ${YAML}.`);
});

test("a pull request that changes the config has it checked, and is judged by the default branch's", async () => {
  await using story = await startStory({ config: STRICT });
  const { maintainer, developer } = story;
  const pull = await developer.opensPull({ files: { [YML]: "verify: make\nmerge: manul\n" } });
  const afterPush = (files: Record<string, string | null>) =>
    developer.pushes("developer-work", files).then(() => story.check(pull));
  expect(await story.check(pull)).toMatchObject({
    title: "Held by 1 BLOCKER (B1)",
    summary: expect.stringContaining(`${YML}: Line 2: merge cannot be "manul". Did you mean manual?`),
  });
  expect(await requestsDuring(story, () => developer.comments(pull, "Oops."))).toEqual(["POST /graphql"]);

  const oversize = await requestsDuring(story, () => afterPush({ [YML]: "#".repeat(40_000) }));
  expect((await story.check(pull)).summary).toContain("larger than 32 KiB");
  expect(oversize.join()).not.toContain("/git/blobs/");
  expect((await afterPush({ [YML]: STRICT, [YAML]: "" })).summary).toContain("There are both");

  const renamed = await afterPush({ [YML]: null, [YAML]: "_extends: vault\ngate: { others: BLOCKER }\n" });
  expect(renamed.state).toBe("success");
  expect(renamed.summary).toMatch(
    /The new file is valid\.\s+Its base, `vault`, is read only after the merge/,
  );
  expect(JSON.stringify(story.exchanges.map(({ requestBody }) => requestBody))).not.toContain('"vault"');
  await maintainer.comments(pull, "**MINOR:** A typo.");
  expect(await story.gate(pull), "its own looser rule does not apply").toBe("failure");

  const bystander = await maintainer.opensPull();
  await maintainer.pushes("main", { [YML]: "" });
  expect((await story.check(bystander)).summary, "it is only behind").not.toContain("changes the config");
});

test("a team teaches the gate a bot and a label, but no pull request can teach it for itself", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, colleague } = story;
  const lax = "gate: { paths: { '**': BLOCKER } }\ncomments: { labels: { none: [major] } }";
  const pull = await developer.opensPull({ files: { [YML]: lax } });
  await colleague.comments(pull, "major: No test\n\nboulder: Wrong table");
  await story.as("house-review[bot]").comments(pull, "- sev1 The key is logged\n\nnit: A stray space");
  const before = await story.check(pull);
  expect(before.title).toBe("Held by 1 IMPORTANT (I1)");
  expect(before.summary).toContain("review: { moreBots: [house-review] }");

  await maintainer.pushes("main", {
    [YML]: `review: { moreBots: [house-review] }
comments: { labels: { IMPORTANT: [boulder] }, markers: { house-review: { BLOCKER: [sev1] } } }`,
  });
  expect((await story.check(pull)).title).toBe("Held by 1 BLOCKER (B1) and 2 IMPORTANT (I1, I2)");
});
