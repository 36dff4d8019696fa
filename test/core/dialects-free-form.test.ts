import { expect, test } from "vitest";
import { readComment } from "../../src/core/dialects/read-comment.ts";

function severities(body: string, isLegacy = false) {
  const { findings } = readComment({ author: "claude[bot]", kind: "comment", body }, { isLegacy });
  return findings.map(({ severity }) => severity);
}

test.each([
  "### Blockers\n\nAucun.",
  "### Critical\n\n- 特になし",
  "**Blocker:** ninguno",
  "### Critical Issues\n\n**None** - the guards all hold.",
  "### Blockers\n\nNone found. The migration can be undone.",
])("%j reports no finding, unless it is from before the upgrade", (body) => {
  expect(severities(body)).toEqual([]);
  expect(severities(body, true)).toEqual(["BLOCKER"]);
});

test.each([
  "### Blockers\n\nAucun test ne couvre le remboursement.",
  "### Blockers\n\nNone of the routes checks the session.",
  "### Blockers\n\n`None` - that is what a missing price becomes.",
  "### Blockers\n\nNone. However, the key is still logged.",
  "### Blockers\n\nNone. See below.\n\nBlocker: the key is logged",
])("%j only starts like an empty section", (body) => {
  expect(severities(body)).toEqual(["BLOCKER"]);
});

test.each([
  ["Nessuno.", []],
  ["None found\n\n---", []],
  ["```\nNone\n```", ["BLOCKER"]],
  ["None.\n\nThat is what a missing price becomes.", ["BLOCKER"]],
])("a title that ends in its level, over %j, raises %j", (text, expected) => {
  expect(severities(`## Sicurezza (Critical)\n\n${text}`)).toEqual(expected);
});

test.each([
  ["(Security, Critical)", ["BLOCKER"]],
  ["[Correctness / High]", ["IMPORTANT"]],
  ["(Style - Low Priority)", ["MINOR"]],
  ["(Critical - Low)", ["BLOCKER"]],
  ["(Effort - High)", []],
  ["(Confidence, High)", []],
  ["(RULES.md, Critical)", []],
  ["(Cache, critical path)", []],
])("a title that ends in %s raises %j", (end, expected) => {
  const body = `### 1. Prices are cached for ever ${end}\n\nNothing expires them.`;
  expect(severities(body)).toEqual(expected);
  expect(severities(body, true)).toEqual([]);
});

test("a P level rates a fault, even after a word that High would measure", () => {
  expect(severities("### Bundle size (P1)\n\nIt has doubled.")).toEqual(["IMPORTANT"]);
  expect(severities("### Bundle size (High)\n\nIt has doubled.")).toEqual([]);
});

test.each([
  ["Moved to #31", []],
  ["Follow-up issue: #31", []],
  ["Handled by the proxy", []],
  ["Disagreed", []],
  ["Not handled", ["BLOCKER"]],
  ["Outdated", ["BLOCKER"]],
  ["Follow-up needed", ["BLOCKER"]],
  ["Follow-up in #31 did not help", ["BLOCKER"]],
])("the status %j leaves %j", (status, expected) => {
  const body = `### Critical: the queue has no bound\n\n**Status:** ${status}`;
  expect(severities(body)).toEqual(expected);
  expect(severities(body, true)).toEqual(["BLOCKER"]);
});
