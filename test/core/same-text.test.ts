import { expect, test } from "vitest";
import { readsBackAs } from "../../src/core/model/same-text.ts";

test.each([
  ["line ends", "one\r\ntwo", "one\ntwo"],
  ["trailing space", "one  \ntwo\n\n", "one\ntwo"],
  ["an emoji and its short code", "✅ Merged", ":white_check_mark: Merged"],
  ["a variation selector", "⚠\uFE0F Careful", "⚠ Careful"],
  ["a dropped emoji", "🧪 test ✅", "test ✅"],
  ["an emoji that could not be stored", "👍🏽 Good", "\uFFFD\uFFFD Good"],
  ["composed letters", "caf\u00E9", "cafe\u0301"],
])("texts that differ only in %s read back alike", (_how, one, other) => {
  expect([readsBackAs(one, other), readsBackAs(other, one)]).toEqual([true, true]);
});

test.each([
  ["a word", "✅ 1 open", "✅ 2 open"],
  ["which emoji they have", "✅ UAT", "❌ UAT"],
  ["a name between colons", "a::left::b", "a::right::b"],
  ["a time", "12:30:45", "12:31:45"],
])("texts that differ in %s do not", (_how, one, other) => {
  expect(readsBackAs(one, other)).toBe(false);
});
