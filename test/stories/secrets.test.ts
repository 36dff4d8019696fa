import { expect, test } from "vitest";
import { configFile, startAcceptedTask, startStory, type Story } from "../support/story/story.ts";
import { Outcome, TOY_VERIFY } from "../support/story/toy-agent.ts";
import { viewOf } from "../support/story/view.ts";

const TOKEN = `ghp_${"aB3".repeat(12)}`;
const SHOP = "dummy-shop-secret";

const allSentBy = (story: Story) => JSON.stringify(story.exchanges.filter(({ method }) => method !== "GET"));

test("a failing test's secrets reach no check, comment or prompt, and its fixer gets the rest", async () => {
  const failing = `if test -f src/apple.txt && ! grep -q mended src/apple.txt; then echo "shop $SHOP"; echo "as $GIT"; echo "$((6 * 7)) is wrong"; exit 1; fi`;
  const config = { verify: [TOY_VERIFY, failing], env: ["GIT"], secrets: ["SHOP"] };
  await using story = await startStory({ config });
  story.jobs.takesShortcuts = false;
  story.jobs.variables = { SHOP, GIT: TOKEN, SLICEWISE_ISOLATION: "off" };
  await story.maintainer.labels(await story.maintainer.opensIssue(), "slicewise:light");

  const { prompt } = story.jobs.callsOf("fixer")[0] ?? {};
  expect(prompt).toMatch(/shop \*{3}.*Withheld.*GitHub token.*actions\/runs\/\d+.*42 is wrong/s);
  expect(allSentBy(story)).toMatch(/Withheld.*42 is wrong/);
  expect(allSentBy(story) + JSON.stringify([story.jobs.runs, await viewOf(story)])).not.toMatch(
    new RegExp(`${SHOP}|${TOKEN}`),
  );
  expect(await story.status()).toContain("to be accepted");
});

test("a comment on a failed run links its log and says how to get a transcript, which the retry then asks for", async () => {
  const builder = () => new Outcome({ outcome: "failed", reason: "It crashed." });
  await using story = await startAcceptedTask({ script: { builder } });
  expect(await story.lastSaid(1)).toMatch(/\[log\]\(.*actions\/runs\/\d+.*`transcripts: true`/s);
  expect(story.jobs.runs.at(-1)?.ticket).not.toHaveProperty("transcripts");

  await story.maintainer.pushes("main", { ".github/slicewise.yml": configFile({ transcripts: true }) });
  await story.maintainer.comments(1, "/sw retry");
  expect(story.jobs.runs.findLast(({ role }) => role === "builder")?.ticket).toMatchObject({
    transcripts: true,
  });
});
