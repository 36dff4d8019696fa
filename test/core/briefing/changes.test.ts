import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import type { Diff, DiffFile } from "../../../src/core/model/facts.ts";
import { renderPrompt } from "../../../src/core/prompts/render.ts";
import { diffForReviewers, diffSinceRound } from "../../../src/core/review/diff.ts";
import { capsulesFor } from "../../../src/core/task/worker/hand-over.ts";
import { contexts } from "../prompts/contexts.ts";

const blob = (sha: string) => ({ mode: "100644", sha, size: 9 });
const diffOf = (files: DiffFile[]): Diff => ({
  mergeBase: "base",
  behindBy: 0,
  commits: [],
  files,
  isComplete: true,
});

function moved(from: string, to: string, sha: string, patch: string | null = null): DiffFile[] {
  return [
    { path: from, before: blob("old"), after: null, patch: null, lines: 0, renamed: { to } },
    { path: to, before: null, after: blob(sha), patch, lines: 0, renamed: { from } },
  ];
}

test.each([
  [moved("a.js", "b.js", "old"), 'renamed "a.js" to "b.js"\n(its content is the same)'],
  [moved("a.js", "b.js", "new", "@@ -1 +1 @@"), 'renamed "a.js" to "b.js"\n@@ -1 +1 @@'],
  [moved("a.js", "b.js", "new"), 'renamed "a.js" to "b.js"\n(no patch)'],
  [moved("a.js", "package-lock.json", "old"), 'deleted "a.js"\n(no patch)'],
])("a reviewer reads move %# as one block", (files, block) => {
  const { change } = diffForReviewers(diffOf(files), "head", DEFAULT_CONFIG);
  const prompt = renderPrompt("reviewer", { ...contexts().reviewer, change });
  expect(prompt.match(/(?<=label="diff">\n)[^<]*(?=\n<)/g)).toEqual([block]);
});

test("a custom agent still finds a move as a deletion and an addition", () => {
  expect(diffForReviewers(diffOf(moved("a.js", "b.js", "old")), "head", DEFAULT_CONFIG).change.files).toEqual(
    [
      { path: "a.js", status: "deleted", patch: null, renamed: { to: "b.js" } },
      { path: "b.js", status: "added", patch: null, renamed: { from: "a.js", isIdentical: true } },
    ],
  );
});

test.each([
  [1000, "+new"],
  [299_999, null],
])("beside a change of %i characters, the patch since the last round is %j", (length, patch) => {
  const edited = (path: string, text: string) => ({
    path,
    before: blob("a"),
    after: blob("b"),
    patch: text,
    lines: 1,
    renamed: null,
  });
  const { change } = diffForReviewers(
    diffOf([edited("ours.js", "+".repeat(length))]),
    "head",
    DEFAULT_CONFIG,
  );
  const since = diffOf([edited("ours.js", "+new"), edited("from-the-base.js", "+theirs")]);
  expect(diffSinceRound(since, ["ours.js"], change, DEFAULT_CONFIG).files).toMatchObject([
    { path: "ours.js", patch },
  ]);
});

test("the last of a chain of slices gets the capsule of every build beneath it, and the newest of the fixes", () => {
  const chain = Array.from({ length: 29 }, (_, index) => `s${index + 1}`);
  const records = [...chain, "s30"].map((id, index) => ({
    slice: { id, blockedBy: id === "s30" ? [] : chain.slice(index - 1, index) },
    fix: null,
  }));
  const works = [...chain, "s30"].flatMap((slice) =>
    ["build", "fix"].map((purpose) => ({ slice, purpose, report: { capsule: purpose } })),
  );
  const state = {
    slices: new Map(records.map((record) => [record.slice.id, record])),
    works,
    failedCapsules: [],
  };
  const { capsules, omitted } = capsulesFor(state as never, { record: records[28] } as never);
  const from = (purpose: string) => capsules.filter(({ text }) => text === purpose).map(({ slice }) => slice);

  expect([from("build"), from("fix")]).toEqual([chain, chain.slice(-20)]);
  expect(omitted).toMatchObject([{ why: "no-room" }]);
});
