import { expect, test } from "vitest";
import { readComment } from "../../src/core/dialects/read-comment.ts";
import { CASES } from "../fixtures/review-comments/cases.ts";

test("the corpus is whole", () => {
  expect(CASES).toHaveLength(110);
});

test.each(CASES)("$id has the labelled findings, with LF or CRLF", (comment) => {
  for (const body of [comment.body, comment.body.replace(/\r?\n/g, "\r\n")]) {
    const counts = { BLOCKER: 0, IMPORTANT: 0, MINOR: 0 };
    for (const { severity } of readComment({ ...comment, body }).findings) counts[severity]++;
    expect(counts).toEqual(comment.expect);
  }
});
