import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { pullBody } from "../../../src/core/messages/pull-body.ts";
import { chooseTemplate } from "../../../src/core/style/template.ts";

const KNOWN = { summary: "Summary.", reason: "Reason.", issue: "Part of #1.", testing: "Proof.", risks: "" };
const fill = (template: string, answers: Record<string, string> = {}) => {
  const given = Object.entries(answers).map(([heading, answer]) => ({ heading, answer }));
  return pullBody({ template, answers: given }, KNOWN, ["Facts.", KNOWN.testing]).split(/\n+/).join(" | ");
};

test.each([
  [
    "## What\n<!-- Say\nwhat. -->\n-\n## Why\n## Related issues\n## Test plan\n## Breaking changes",
    "## What | Summary. | ## Why | Reason. | ## Related issues | Part of #1. | ## Test plan | Proof. | ## Breaking changes | _Not answered._ | --- | Facts.",
  ],
  [
    "# Changes\n## Description\n## Summary",
    "# Changes | ## Description | Summary. | ## Summary | _Not answered._ | --- | Facts. | Proof.",
  ],
  [
    "Summary\n===\n\n**Why it is needed**:",
    "Summary | === | Summary. | **Why it is needed**: | Reason. | --- | Facts. | Proof.",
  ],
  [
    "---\nname: Fix\n---\n## Type of change\n- [x] Fix\n  * [X] Small\n- [ ] Tests pass",
    "Summary. | ## Type of change | - [ ] Fix |   * [ ] Small | - [ ] Tests pass | --- | Facts. | Proof.",
  ],
  [
    "## Issue\nFixes #123\n\nSay, closes #9",
    "Summary. | ## Issue | Part of #1. | Say, closes issue #9 | --- | Facts. | Proof.",
  ],
  [
    "# Summary\n- [ ] Read\n# Why\nSay why.",
    "# Summary | Summary. | - [ ] Read | # Why | Say why. | Reason. | --- | Facts. | Proof.",
  ],
  ["```\n# Why\n```", "Summary. | ``` | # Why | ``` | --- | Facts. | Proof."],
])("%j is filled", (template, body) => {
  expect(fill(template)).toBe(body);
});

test("an agent's answer goes under its heading, defused, and ticks no box", () => {
  const answers = {
    "release note": "@all, fixes #2 <!-- slicewise:a -->\n- [x] Tested",
    Testing: "By hand.",
    Other: "No.",
  };
  expect(fill("### 📝 Release note:\n### Testing", answers).replaceAll("\u200B", "·")).toBe(
    "Summary. | ### 📝 Release note: | @·all, f·ixes #2 &lt;·!-- slicewise:a --> | - [ ] Tested | ### Testing | By hand. | --- | Facts. | Proof.",
  );
});

test.each(["## A\n```", "## A\n<!-- open", "## A\n<pre>", `## A\n${"語語語\n".repeat(5000)}`])(
  "no template hides Slicewise's facts (%#)",
  (template) => {
    const body = pullBody({ template, answers: [] }, KNOWN, ["Facts."]);
    expect(new MarkdownIt({ html: true }).render(body)).toMatch(/<hr>\n<p>Facts.<\/p>\n$/);
    expect(Buffer.byteLength(body)).toBeLessThan(33_000);
  },
);

test("of several templates the usual one is taken, or else the one for the type of change", () => {
  const named = (...names: string[]) => names.map((name) => ({ name, text: `\uFEFF${name}\r\n` }));
  const several = named("release.md", "bug_fix.md", "default.md");
  expect(["fix", "feat"].map((type) => chooseTemplate(several, type))).toEqual(["bug_fix.md", "default.md"]);
  expect(chooseTemplate([...several, ...named("PULL_REQUEST_TEMPLATE")], "fix")).toBe(
    "PULL_REQUEST_TEMPLATE",
  );
  expect(chooseTemplate(named("a.md"), "fix")).toBe("a.md");
  expect(chooseTemplate([], "fix")).toBeNull();
});
