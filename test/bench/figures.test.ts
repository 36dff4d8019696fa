import { expect, test } from "vitest";
import { atMost, verdictOf } from "../../bench/rig/figures.ts";

test.for([
  [15, undefined, "met", false],
  [16, undefined, "MISSED", true],
  [20, 20, "known miss, within the recorded 20", false],
  [21, 20, "MISSED, and behind the recorded 20", true],
] as const)(
  "%i against a target of 15 and a recorded limit of %s is: %s",
  ([value, recordedLimit, text, isRegression]) => {
    const figure = { measure: "A burst", unit: "requests", value, target: atMost(15, value), recordedLimit };
    expect(verdictOf(figure)).toEqual({ text, isRegression });
  },
);
