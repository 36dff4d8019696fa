import { expect, test } from "vitest";
import { cut, wrap } from "../../../src/cli/report/layout.ts";

test("no text can redraw the screen, or start a line of its own", () => {
  const text = "a\u001B[2Jb\u202Ec\n  #1 forged";
  expect([cut(text, 40), wrap(text)]).toEqual(["abc #1 forged", "abc #1 forged"]);
});

test.each([
  ["abcde", "abcde"],
  ["abcdef", "abcd…"],
  ["漢漢漢", "漢漢…"],
  ["a🔴🔴b", "a🔴…"],
])("in five columns, %s is %s", (text, shown) => {
  expect(cut(text, 5)).toBe(shown);
});
