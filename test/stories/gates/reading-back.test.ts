/** Slicewise knows what it has posted, however GitHub shows that to it. */

import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { startStory } from "../../support/story/story.ts";
import { GATES_ONLY } from "./acts.ts";

test.each([true, false])(
  "a server with no memory of its checks knows them, and takes no namesake for one (its App hidden: %s)",
  async (ownAppIsHidden) => {
    await using story = await startStory({ ...GATES_ONLY, answers: { ownAppIsHidden } });
    const pull = await story.developer.opensPull();
    const written = story.writes.length;
    await story.stopApp();
    await story.startApp();
    await story.developer.comments(pull, "Any news?");
    expect(story.writes.slice(written)).toEqual([]);

    // The namesake has the very words that the gate is about to have, and comes first.
    await story.stopApp();
    const { state, title, summary } = await story.check(pull);
    const sha = await story.developer.pushes("developer-work", { "src/mine.txt": "four\n" });
    const name = "slicewise / gate";
    const { api } = story.as("mimic[bot]");
    const conclusion = state as "success";
    await api.checks.create({ ...REPO, name, head_sha: sha, conclusion, output: { title, summary } });
    await api.repos.createCommitStatus({ ...REPO, sha, context: name, state: "success", description: title });
    await story.startApp();
    const app_id = story.github.app.id;
    const { data } = await api.checks.listForRef({
      ...REPO,
      ref: sha,
      check_name: name,
      app_id,
      filter: "all",
    });
    expect(data.check_runs).toMatchObject([{ conclusion, output: { title, summary } }]);
  },
);

test("checks and comments that GitHub has normalised are not written again", async () => {
  await using story = await startStory({ answers: { textIsNormalised: true } });
  await story.maintainer.labels(await story.maintainer.opensIssue(), "slicewise:light");
  const pull = await story.pullOf("task");
  const head_sha = (await story.pull(pull)).head.sha;
  await story.as("ci[bot]").does((api) => api.checks.create({ ...REPO, name: "🧪 test", head_sha }));
  expect(await story.check(pull)).toMatchObject({ title: 'Waiting for ":u1f9ea: test"' });
  expect(await story.status()).toMatch(/:u\w+:/);

  const written = story.writes.length;
  await story.visitor.comments(pull, "Any news?");
  expect(story.writes.slice(written)).toEqual([]);
});
