import { expect, test } from "vitest";
import type { Pull } from "../../../src/core/model/snapshot.ts";
import { comment, configOf, judge, thread } from "./situation.ts";

const CUBIC = "cubic-dev-ai[bot]";
const UPGRADED = { answersSince: 10 };

test.each<[string, (at: number) => Partial<Pull>, string, string]>([
  ["a NACK", (at) => ({ comments: [comment(at, "NACK")] }), "success", "failure"],
  ["a newly listed bot's finding", (at) => ({ threads: [thread(at, "P0: a", CUBIC)] }), "success", "failure"],
  [
    "an answered finding",
    (at) => ({ comments: [comment(at, "### Blocker: a\nStatus: Done")] }),
    "failure",
    "success",
  ],
  [
    "a label that no server has read yet",
    (at) => ({ comments: [comment(at, "blocker: a")] }),
    "failure",
    "failure",
  ],
])("%s from before the upgrade and after it", (_, posted, before, after) => {
  expect([10, 11].map((at) => judge()(posted(at), UPGRADED).gate?.state)).toEqual([before, after]);
});

test("an older comment is read anew once it is edited", () => {
  const look = judge();
  const old = comment(1, "NACK");
  expect(look({ comments: [old] }, UPGRADED).gate?.state).toBe("success");
  expect(look({ comments: [{ ...old, edit: { by: old.author, at: 11 } }] }, UPGRADED).gate?.state).toBe(
    "failure",
  );
});

test.each([
  ["review: { bots: [cubic-dev-ai] }", thread(1, "P0: a", CUBIC)],
  ["review: { moreBots: [kilo-code-bot] }", thread(1, "**WARNING:** a", "kilo-code-bot[bot]")],
  ["comments: { labels: { BLOCKER: boulder } }", thread(1, "boulder: a")],
])("%s is a person's choice, and reaches older comments", (yaml, old) => {
  expect(judge()({ threads: [old] }, { ...UPGRADED, config: configOf(yaml) }).gate?.state).toBe("failure");
});

test("the gate says how to count a newly listed bot's older findings", () => {
  expect(judge()({ threads: [thread(1, "P0: a", CUBIC)] }, UPGRADED).gate?.summary).toContain(
    "review: { moreBots: [cubic-dev-ai] }",
  );
});
