import { expect, test } from "vitest";
import { REPO } from "../support/story/person.ts";
import { type Story, type StoryOptions, startStory } from "../support/story/story.ts";

/** The server's scanner knows the first kind, and only GitHub knows the second. */
const TOKEN = `ghp_${"aB3".repeat(12)}`;
const SHOP_KEY = `shop_live_${"7x".repeat(10)}`;

function startProtected(status: 409 | 422, options: StoryOptions = {}) {
  const patterns = { GITHUB_PERSONAL_ACCESS_TOKEN: /ghp_\w{36}/, SHOP_LIVE_KEY: /shop_live_\w{20}/ };
  return startStory({ ...options, repository: { pushProtection: { status, patterns } } });
}

async function labelsIssue(story: Story, body: string) {
  await story.maintainer.labels(await story.maintainer.opensIssue("More words", body), "slicewise:light");
}

const allSaid = async (story: Story) => [await story.status(), ...(await story.said(1))].join("\n");

test("a key pasted into an issue is kept from the agents, and the task goes on and says so once", async () => {
  await using story = await startProtected(409);
  await labelsIssue(story, `It fails with:\n${TOKEN}\nand the list is too short.`);
  expect(await story.status()).toContain("to be accepted");
  expect(story.jobs.callsOf("planner")[0]?.prompt).toContain(
    "[GitHub token removed]\nand the list is too short.",
  );
  const notices = (await story.said(1)).filter((body) => body.includes("push protection"));
  expect(notices).toEqual([expect.stringMatching(/GITHUB_PERSONAL_ACCESS_TOKEN.*revoke/s)]);
  expect(await allSaid(story)).not.toContain(TOKEN);
});

test("a key that only GitHub knows is named by its kind, with advice that gets the task going", async () => {
  await using story = await startProtected(422);
  await labelsIssue(story, `It fails with ${SHOP_KEY}.`);
  expect(await story.lastSaid(1)).toMatch(/SHOP_LIVE_KEY.*revoke.*\/sw replan/s);
  expect(await allSaid(story)).not.toMatch(new RegExp(`${SHOP_KEY}|Actions is enabled`));

  await story.maintainer.does(({ issues }) => issues.update({ ...REPO, issue_number: 1, body: "It fails." }));
  await story.maintainer.comments(1, "/sw replan");
  expect(story.jobs.count("planner")).toBe(1);
});

test("a change that push protection refuses goes back to its agent", async () => {
  await using story = await startProtected(409, {
    script: {
      builder({ usual, write, count }) {
        const report = usual();
        if (count === 1) write("src/apple.txt", `apple\n${SHOP_KEY}\n`);
        return report;
      },
    },
  });
  await labelsIssue(story, "The list is too short.");
  expect(story.jobs.callsOf("builder")[1]?.prompt).toMatch(/push protection.*SHOP_LIVE_KEY/s);
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBe("apple\n");
});
