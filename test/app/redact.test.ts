import { expect, test } from "vitest";
import { redactor } from "../../src/app/support/redact.ts";
import { locate, passwordIn } from "../../src/store/drivers/location.ts";

const redact = redactor([
  "3f9a.*1c7e",
  undefined,
  "",
  ...passwordIn(locate("postgres://app:p%40ss@db/slicewise")),
]);

test.each([
  ["signed with 3f9a.*1c7e, twice: 3f9a.*1c7e", "signed with [hidden], twice: [hidden]"],
  ["the password p@ss, or p%40ss", "the password [hidden], or [hidden]"],
  ["token ghs_abc123 refused", "token [hidden] refused"],
  ["bearer eyJhbGc.eyJpYXQ.c2ln-_ refused", "bearer [hidden] refused"],
  ["at https://user:other@host/path", "at https://user:[hidden]@host/path"],
  ["GET https://host/zip?se=1&sig=a%2Fb&sp=r", "GET https://host/zip?se=1&sig=[hidden]&sp=r"],
  [
    "Failed sweeping owner/sample at http://host:80/a@b",
    "Failed sweeping owner/sample at http://host:80/a@b",
  ],
])("%s is logged as %s", (text, logged) => {
  expect(redact(text)).toBe(logged);
});
