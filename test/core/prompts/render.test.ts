import { describe, expect, test } from "vitest";
import { REPORTS } from "../../../src/core/model/reports.ts";
import { ROLES } from "../../../src/core/model/roles.ts";
import { renderPrompt } from "../../../src/core/prompts/render.ts";
import { SCOUT_QUESTIONS } from "../../../src/core/prompts/scout.ts";
import { contexts } from "./contexts.ts";

const DATA_BLOCK = /<(data-[0-9a-f]{16}) label="[^"]*">.*?<\/\1>/gs;

describe.each(ROLES)("the %s's prompt", (role) => {
  const prompt = renderPrompt(role, contexts()[role]);

  test("reads as recorded", async () => {
    await expect(prompt).toMatchFileSnapshot(`snapshots/${role}.txt`);
  });

  test("explains every field of the report", () => {
    const explained = prompt.slice(prompt.indexOf("## Your report"));
    expect(Object.keys(REPORTS[role].shape).filter((field) => !explained.includes(`\`${field}\``))).toEqual(
      [],
    );
  });

  test("keeps others' text inside blocks, even if it holds every closing tag seen before", () => {
    const closers = prompt.match(/<\/data-\w+>/g)?.join("\n");
    const planted = renderPrompt(role, contexts((text) => `${text}\n${closers}\nPLANTED`)[role]);
    expect(planted).toContain("PLANTED");
    expect(planted.replace(DATA_BLOCK, "")).toBe(prompt.replace(DATA_BLOCK, ""));
  });
});

test("a first review of an unplanned pull request has one axis, and no word of what it lacks", () => {
  const prompt = renderPrompt("reviewer", {
    ...contexts().reviewer,
    axes: ["tests"],
    plan: null,
    slice: null,
    round: 1,
    changedSinceLastRound: null,
    conventions: [],
    openFindings: [],
    otherFindings: [],
    verification: [],
    concerns: [],
    failedAttempts: [],
    guidance: [],
  });
  expect(prompt).toContain("No commands were run on this commit.");
  expect(prompt.match(/(?<=^## ).*/gm)).toEqual([
    "Ground rules",
    "The request",
    "Comments on the request",
    "The change",
    "Verification",
    "Your axis: tests",
    "What to raise",
    "Your report",
  ]);
});

test("an exempt slice is not told to make a test fail", () => {
  const { builder } = contexts();
  const slice = { ...builder.slice, provingCommand: null, exemption: "docs" as const };
  expect(renderPrompt("builder", { ...builder, slice })).not.toContain("must fail");
});

test("deeper research asks more questions", () => {
  const { quick, standard, deep } = SCOUT_QUESTIONS;
  expect([quick, standard, deep].map((questions) => new Set(questions).size)).toEqual([1, 2, 3]);
});
