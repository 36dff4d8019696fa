import { expect, test } from "vitest";
import { resolveConfig } from "../../src/core/config/resolve.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";

const YML = ".github/slicewise.yml";
const YAML = ".github/slicewise.yaml";
const OWN = `acme/shop:${YML}`;
const OWNERS = `acme/.github:${YML}`;
const BASE = `acme/base:${YML}`;

function resolve(files: Record<string, string | { unreadable: string }>) {
  return resolveConfig({ owner: "Acme", repo: "shop" }, async ({ owner, repo, path }) => {
    const file = files[`${owner.toLowerCase()}/${repo.toLowerCase()}:${path}`] ?? null;
    return typeof file === "string" ? Buffer.from(file) : file;
  });
}

test.each([
  ["no file anywhere", {}, "auto", []],
  ["either ending", { [`acme/shop:${YAML}`]: "merge: manual" }, "manual", [YAML]],
  ["the owner's, for want of its own", { [OWNERS]: "merge: manual" }, "manual", [OWNERS]],
  ["its own alone, even if empty", { [OWN]: "", [OWNERS]: "merge: manual" }, "auto", [YML]],
  ["the owner's by name", { [OWN]: "_extends: .github", [OWNERS]: "merge: manual" }, "manual", [YML, OWNERS]],
  [
    "a base of the owner's",
    { [OWNERS]: "_extends: Base", [BASE]: "merge: manual" },
    "manual",
    [OWNERS, BASE],
  ],
  [
    "another owner's file, whose own base is looked for at home",
    {
      [OWN]: "_extends: guild/rules:web/strict.yaml",
      "guild/rules:web/strict.yaml": "_extends: base",
      [BASE]: "merge: manual",
    },
    "manual",
    [YML, "guild/rules:web/strict.yaml", BASE],
  ],
])("finds %s", async (_name, files, merge, read) => {
  expect(await resolve(files)).toEqual({ ok: true, config: { ...DEFAULT_CONFIG, merge }, files: read });
});

test("the nearer file wins key by key, lists join, and no default hides a base's value", async () => {
  const resolved = await resolve({
    [BASE]: `
      verify: [make lint, make test]
      protected: [infra/]
      agent: { command: ./theirs }
      landing: trunk
      gate: { slices: BLOCKER, others: BLOCKER }
      roles: { reviewer: { tier: medium, agent: claude } }
      review: { rounds: 1, bots: [a, b] }`,
    [OWN]: `
      _extends: base
      verify: [make test, make e2e]
      protected: []
      agent: codex
      landing:
      gate: { others: MINOR }
      roles: { reviewer: { agent: { command: ./ours } } }
      review: { bots: [b] }`,
  });
  expect(resolved.ok && resolved.config).toEqual({
    ...DEFAULT_CONFIG,
    verify: ["make lint", "make test", "make e2e"],
    protected: ["infra/"],
    agent: "codex",
    landing: "trunk",
    gate: { ...DEFAULT_CONFIG.gate, slices: "BLOCKER", others: "MINOR" },
    roles: { reviewer: { tier: "medium", agent: { command: "./ours" } } },
    review: { ...DEFAULT_CONFIG.review, rounds: 1, bots: ["b"] },
  });
});

test.each([
  ["moreBots: [c]", ["a"], ["b", "c"]],
  ["bots: [d]", ["d"], []],
  ["bots: [], moreBots: [c]", [], ["c"]],
])("over a base's bots, { %s } trusts %j and %j", async (own, bots, moreBots) => {
  const files = {
    [BASE]: "review: { bots: [a], moreBots: [b] }",
    [OWN]: `_extends: base\nreview: { ${own} }`,
  };
  expect(await resolve(files)).toMatchObject({ config: { review: { bots, moreBots } } });
});

function chainOf(bases: number) {
  const links = Array.from({ length: bases }, (_, n) => [
    `acme/b${n}:${YML}`,
    n + 1 < bases ? `_extends: b${n + 1}` : "",
  ]);
  return { [OWN]: "_extends: b0", ...Object.fromEntries(links) };
}

test("follows four bases", async () => {
  expect(await resolve(chainOf(4))).toMatchObject({ ok: true, files: { length: 5 } });
});

test.each([
  ["both endings", { [OWN]: "", [`acme/shop:${YAML}`]: "" }, `There are both ${YML} and ${YAML}. Keep one.`],
  ["a missing base", { [OWN]: "_extends: base" }, `${YML}: _extends names ${BASE}, which is not on`],
  [
    "an unreadable base",
    { [OWN]: "_extends: base", [BASE]: { unreadable: "Refused." } },
    `${BASE}: Refused.`,
  ],
  ["an invalid base", { [OWN]: "_extends: base", [BASE]: "\nverfy: x" }, `${BASE}: Line 2: "verfy" is not`],
  ["an invalid owner's file", { [OWNERS]: "merge: never" }, `${OWNERS}: Line 1: merge cannot be`],
  [
    "a circle",
    { [OWN]: "_extends: base", [BASE]: "_extends: ACME/Shop" },
    `${BASE}: _extends leads back to ${YML}.`,
  ],
  ["a fifth base", chainOf(5), "more than 4 bases"],
  ["a path that climbs", { [OWN]: "_extends: base:../x.yml" }, "Write REPO or OWNER/REPO"],
  ["several bases", { [OWN]: "_extends: [a, b]" }, "_extends cannot be a list"],
])("refuses %s", async (_name, files, problem) => {
  expect(await resolve(files)).toEqual({ ok: false, problems: [expect.stringContaining(problem)] });
});

test("quotes nothing from a file that was not written for Slicewise", async () => {
  const resolved = await resolve({
    [OWN]: "_extends: vault:hosts.yml",
    "acme/vault:hosts.yml": "\nsecret-host: 1",
  });
  expect(resolved).toEqual({
    ok: false,
    problems: [
      "acme/vault:hosts.yml: Line 2: This is not a valid config. Run slicewise config check on it to see why.",
    ],
  });
});

test.each([
  ["process: full", "", "standard", 3],
  ["process: auto", "", "auto", "auto"],
  ["review: { rounds: 1 }", "process: auto", "auto", "auto"],
  ["process: auto\nresearch: standard\nreview: { reviewers: 3 }", "", "standard", 3],
  ["process: auto", "research: deep\nreview: { reviewers: 1 }", "deep", 1],
  ["process: full", "process: auto", "standard", 3],
])("%j over the base %j has research %s and %s reviewers", async (own, base, research, reviewers) => {
  expect(await resolve({ [OWN]: `_extends: base\n${own}`, [BASE]: base })).toMatchObject({
    config: { research, review: { reviewers } },
  });
});

test.each([
  ["process: full", "", 3],
  ["process: auto\nlimits: { taskUsd: 9 }", "", 6],
  ["process: auto", "limits: { parallel: 1 }", 1],
])("%j over the base %j allows %s runs at one time", async (own, base, parallel) => {
  expect(await resolve({ [OWN]: `_extends: base\n${own}`, [BASE]: base })).toMatchObject({
    config: { limits: { parallel } },
  });
});

test.each([
  ["verify: make", "", true],
  ["process: auto", "review: { reviewers: 1 }", true],
  ["verify: make", "review: { reviewers: 3 }", false],
  ["review: { reviewers: 3 }", "review: { quickFixes: true }", true],
])("%j over the base %j has quickFixes: %s", async (own, base, quickFixes) => {
  expect(await resolve({ [OWN]: `_extends: base\n${own}`, [BASE]: base })).toMatchObject({
    config: { review: { quickFixes } },
  });
});
