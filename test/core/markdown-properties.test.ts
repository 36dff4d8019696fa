import fc from "fast-check";
import { expect, test } from "vitest";
import { CASES } from "../fixtures/review-comments/cases.ts";
import { defusingHolds, quotingSilences, readsSoundly, WRITERS } from "../fuzz/properties.ts";
import { WORDS } from "../fuzz/words.ts";

const SETTINGS = { seed: 20_261_225, numRuns: Number(process.env.PROPERTY_RUNS ?? 500) };

const writer = fc.constantFrom(...WRITERS);
const fragment = fc.oneof(
  { weight: 40, arbitrary: fc.constantFrom(...WORDS) },
  { weight: 2, arbitrary: fc.string({ unit: "binary", maxLength: 3 }) },
  { weight: 1, arbitrary: fc.constantFrom(...CASES.map(({ body }) => body)) },
);
const text = fc.array(fragment, { maxLength: 40, size: "max" }).map((fragments) => fragments.join(""));

function counterexample<T>(property: fc.IProperty<T>) {
  return fc.defaultReportMessage(fc.check(property, SETTINGS));
}

test("any text is read without an error, into sound findings", () => {
  expect(counterexample(fc.property(writer, text, readsSoundly))).toBeUndefined();
});

test("quoting or fencing any text leaves no finding and no command", () => {
  expect(counterexample(fc.property(writer, text, quotingSilences))).toBeUndefined();
});

test("quoting or fencing any corpus comment leaves no finding from its own author", () => {
  expect(() => CASES.forEach((comment) => quotingSilences(comment, comment.body))).not.toThrow();
});

test("defused text fires nothing, mentions nobody, closes nothing and stays in its place", () => {
  const maxLength = fc.oneof(fc.integer({ min: 0, max: 300 }), fc.constant(100_000));
  expect(counterexample(fc.property(text, maxLength, defusingHolds))).toBeUndefined();
});
