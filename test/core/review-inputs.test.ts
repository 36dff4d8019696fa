/** What reviewers and the auditor are given once, and what is posted once of what they say. */

import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { distinctNotes } from "../../src/core/findings/titles.ts";
import type { Diff } from "../../src/core/model/facts.ts";
import { screenshotsOf } from "../../src/core/review/audit-evidence.ts";
import { diffForReviewers } from "../../src/core/review/diff.ts";
import type { Turn } from "../../src/core/turn/turn.ts";
import { contexts } from "./prompts/contexts.ts";

/** Each command saves these names. A picture's content is its name, less the number before it. */
function shown(saved: Record<string, string[]>) {
  const plan = contexts().reviewer.plan!;
  const criteria = ["C1", "C2"].map((id) => ({ ...plan.criteria[0]!, id, command: id }));
  const cases = [{ id: "V1", text: "", criterion: "C2", command: "case", fixture: null }];
  const pictureOf = (name: string) => ({ type: "png", bytes: Buffer.from(name.replace(/^\d+-/, "")) });
  const turn = {
    state: { acceptanceTests: [{ criterion: "C1", command: "acceptance" }] },
    facts: {
      get: (_: string, { names }: { names: string[] }) =>
        new Map(names.map((name) => [name, pictureOf(name)])),
    },
  } as unknown as Turn;
  const run = { stage: "verify" as const, exitCode: 0, output: "", flaky: false, runId: 7 };
  const verification = Object.entries(saved).map(([command, screenshots]) => ({
    ...run,
    command,
    screenshots,
  }));
  return screenshotsOf(turn, { verification, plan: { ...plan, cases } }, criteria);
}

test("a picture is sent once, for each criterion whose command, case or acceptance test saved it", () => {
  const { screenshots, images } = shown({
    all: ["1-home", "1-form"],
    C1: ["2-form"],
    case: ["3-error", "3-form"],
    acceptance: ["4-empty"],
  });

  expect(images.map(({ base64 }) => atob(base64))).toEqual(["form", "error", "empty", "home"]);
  expect(screenshots).toMatchObject([
    { savedAs: "2-form", criteria: ["C1", "C2"], copies: ["3-form", "1-form"] },
    { savedAs: "3-error", criteria: ["C2"] },
    { savedAs: "4-empty", criteria: ["C1"] },
    { savedAs: "1-home", criteria: [] },
  ]);
});

test("twenty different pictures are sent, and the criteria's are never the ones left out", () => {
  const ten = (prefix: string) => Array.from({ length: 10 }, (_, index) => `${prefix}${index}`);
  const { screenshots, images } = shown({
    all: ["1-home"],
    C1: ten("2-a"),
    acceptance: ten("3-a"),
    C2: ten("4-b"),
  });

  expect(images).toHaveLength(20);
  expect(screenshots.filter(({ file }) => file === null)).toMatchObject([{ savedAs: "1-home" }]);
});

test("a change names the lockfile that it leaves out", () => {
  const diff = { mergeBase: "base", files: [{ path: "package-lock.json" }] } as unknown as Diff;

  expect(diffForReviewers(diff, "head", DEFAULT_CONFIG).change).toMatchObject({
    files: [],
    generated: ["package-lock.json"],
  });
});

test("notes that say nearly the same are posted once, and short ones that differ are all kept", () => {
  const notes = [
    "The output shown does not include the three tests in test/acceptance/form.test.js.",
    "The README lacks an example.",
    "The output has 73 tests and does not include the three in test/acceptance/form.test.js. They should pass.",
    "The README lacks a licence.",
  ];

  expect(distinctNotes([...notes, ...notes])).toEqual(notes.slice(1));
});
