import { describe, expect, test } from "vitest";
import type { Config } from "../../src/core/config/schema.ts";
import type { TicketRecord } from "../../src/core/ledger/state.ts";
import type { Run } from "../../src/core/model/facts.ts";
import { type History, isTooMuchWork } from "../../src/core/runs/attempts.ts";
import { costOfCall, type IssuedCall } from "../../src/core/runs/call-cost.ts";
import { costOfRun } from "../../src/core/runs/cost.ts";
import { estimate } from "../../src/core/task/plan/estimate.ts";
import { AGENTS } from "../../src/ticket/agents.ts";
import { LIST_PRICES, NO_TOKENS, priceOf, pricesWith, rateOf } from "../../src/ticket/prices.ts";
import type { Usage } from "../../src/ticket/result.ts";

describe("rates", () => {
  test.each([
    ["opus", "claude-opus-5-6"],
    ["Sonnet[1m]", "claude-sonnet-5-6"],
    ["claude-haiku-4-5-20251001", "claude-haiku-4-5"],
    ["anthropic.claude-opus-5-5", "claude-opus-5-5"],
    ["us.anthropic.claude-opus-4-1-20250805-v1:0", "claude-opus-4-1"],
    ["arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"],
    ["claude-sonnet-4-5@20250929", "claude-sonnet-4-5"],
    ["anthropic/claude-opus-4.8", "claude-opus-4-8"],
    ["openai/gpt-6.3-astra-2026-12-01", "gpt-6.3-astra"],
  ])("%s is %s", (name, id) => {
    expect(LIST_PRICES).toHaveProperty([id]);
    expect(rateOf(name, LIST_PRICES)).toBe(LIST_PRICES[id]);
  });

  test.each(["gpt-6-luna-pro", "claude-opus-5-7", "team-large", "constructor", ""])("%j has none", (name) => {
    expect(rateOf(name, LIST_PRICES)).toBeUndefined();
  });

  test("every default model has one", () => {
    for (const { models } of Object.values(AGENTS)) {
      for (const model of Object.values(models)) expect(rateOf(model, LIST_PRICES)).toBeDefined();
    }
  });

  test("the config's come first: by alias, and for one cloud's id alone", () => {
    const prices = pricesWith({
      Opus: { input: 10, output: 30 },
      "eu.anthropic.claude-opus-5-6": { input: 5, output: 22, cacheRead: 0 },
    });
    expect(rateOf("claude-opus-5-6@20261221", prices)).toEqual({
      input: 10,
      output: 30,
      cacheRead: 1,
      cacheWrite: 12.5,
    });
    expect(rateOf("eu.anthropic.claude-opus-5-6", prices)).toMatchObject({ input: 5, cacheRead: 0 });
  });

  test.each([
    ["opus", { cacheWrite: 65_000, cacheRead: 600_000, output: 8000 }, 0.605],
    ["opus", { cacheWrite: 100_000, longCacheWrite: 100_000 }, 0.8],
    ["haiku", { input: 100_000 }, 0.01],
    ["haiku", { input: 100_000, cacheRead: 10_000, output: 1000 }, 0.053],
    ["gpt-6.2-sol", { input: 300_000, output: 10_000 }, 1.35],
  ])("on %s, %j cost $%f", (model, tokens, usd) => {
    expect(priceOf({ ...NO_TOKENS, ...tokens }, rateOf(model, LIST_PRICES)!)).toBeCloseTo(usd, 6);
  });
});

describe("a call's cost", () => {
  const on = (model: string | null, isBuiltIn = true): IssuedCall => ({
    name: "a",
    role: "reviewer",
    tier: "large",
    model,
    isBuiltIn,
  });
  const [claude, codex, custom] = [on("opus"), on("gpt-6.3-astra"), on(null, false)];
  /** The released Action's account of 65,000 new tokens, 600,000 cached ones and 8,000 of output. */
  const released = { inputTokens: 665_000, outputTokens: 8000, nominalUsd: 0.66 };
  const metered = (usd: number, ...unpriced: string[]) => ({
    inputTokens: 9,
    nominalUsd: 1,
    metered: { usd, unpriced },
  });
  const CHEAP = { opus: { input: 2, output: 10, cacheRead: 0.1 } };

  test.each<[string, IssuedCall | undefined, Usage, number, number, Config["prices"]?]>([
    ["is the proxy's count, whatever Claude Code says", claude, { ...metered(1), usd: 3 }, 1, 0],
    ["is a custom agent's word, if that is more", custom, { ...metered(1), usd: 3 }, 3, 0],
    ["is the proxy's count, if a custom agent says less", custom, { ...metered(1), usd: 0.1 }, 1, 0],
    ["is assumed for a model with no price", codex, metered(0.25, "other"), 0.25, 0.75],
    ["is priced by the server for the released Action", codex, released, 1.21, 0],
    ["includes what the released Claude Code left out", claude, { ...released, usd: 0.2 }, 0.605, 0],
    ["is the released Claude Code's, if that is more", claude, { ...released, usd: 0.7 }, 0.7, 0],
    ["follows the config with the released Action", claude, { ...released, usd: 0.7 }, 0.3025, 0, CHEAP],
    ["is what the released Action counted, for an unknown model", on("team-large"), released, 0, 0.66],
    ["is nominal for a ticket that names no model", undefined, released, 0, 0.66],
  ])("%s", (_name, call, usage, usd, assumedUsd, prices = {}) => {
    expect(costOfCall(call, { usage }, prices)).toMatchObject({
      usd: expect.closeTo(usd, 6),
      assumedUsd: expect.closeTo(assumedUsd, 6),
      isComplete: assumedUsd === 0,
    });
  });

  test.each<[string, IssuedCall, string, Usage, boolean]>([
    ["with no key", codex, "outage", {}, true],
    ["whose requests were all refused", custom, "outage", { nominalUsd: 0 }, true],
    ["that crashed before its first request", codex, "failed", { nominalUsd: 0 }, true],
    ["that crashed with no account", codex, "failed", {}, false],
    ["of a custom agent that may have its own key", custom, "reported", { nominalUsd: 0 }, false],
  ])("for one %s", (_name, call, outcome, usage, isComplete) => {
    expect(costOfCall(call, { usage, outcome }, {})).toMatchObject({ usd: 0, isComplete });
  });

  test("counts in a cancelled run, and names the model that has no price", () => {
    const ticket = {
      tier: "large",
      capUsd: 4,
      calls: [codex, { ...on("team-large"), name: "b" }],
    } as TicketRecord;
    const run = { minutes: 2, result: { kind: "error", usage: [released, released] } } as Run;
    expect(costOfRun(ticket, run, {})).toMatchObject({ usd: expect.closeTo(1.21), unpriced: ["team-large"] });
  });
});

const CAP = { atCap: true };
test.each<[string, object[], boolean]>([
  ["one stop", [{}, CAP], false],
  ["two stops", [CAP, {}, CAP], true],
  ["the time limit, and then a cap", [{ outOfMinutes: 30 }, CAP], true],
  ["two stops, and then another fault", [CAP, CAP, {}], false],
  [
    "two stops, with edits that have grown",
    [
      { ...CAP, keptDigest: "a" },
      { ...CAP, keptDigest: "b" },
    ],
    false,
  ],
  [
    "two stops, with the same edits",
    [
      { ...CAP, keptDigest: "a" },
      { ...CAP, keptDigest: "a" },
    ],
    true,
  ],
])("whether a person is asked after %s", (_name, countedFailures, isAsked) => {
  expect(isTooMuchWork(countedFailures as History["countedFailures"])).toBe(isAsked);
});

describe("a plan's estimate", () => {
  const ahead = (["builder", "builder", "reviewer", "auditor"] as const).map((role) => ({ role, capUsd: 3 }));
  const builds = [9, 1, 2, 3, 4, 5, 6, 7, 8, 90].map((builder, index) => ({
    key: index % 3,
    usdByRole: { builder },
  }));

  test("needs a build and a review", () => {
    expect(estimate(ahead, builds)).toEqual({ capUsd: 12, history: null });
  });

  test("is not led by one dear run, and gives a role that never ran its cap as the most", () => {
    const past = [...builds, { key: 1, usdByRole: { reviewer: 0.5 } }, { key: 7, usdByRole: { planner: 2 } }];
    expect(estimate(ahead, past).history).toEqual({
      low: 2.5,
      typical: 11.5,
      high: 21.5,
      runs: 11,
      tasks: 3,
    });
  });
});
