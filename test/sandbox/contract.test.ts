import { expect, test } from "vitest";
import type { Exchange } from "../../src/sandbox/stand-in.ts";
import { createContract } from "../support/openapi.ts";

const blob = { sha: "abc", url: "https://example.com/abc" };
const sound: Exchange = {
  who: "developer",
  method: "POST",
  path: "/repos/acme/shop/git/blobs",
  route: "/repos/{owner}/{repo}/git/blobs",
  requestBody: { content: "text" },
  status: 201,
  responseBody: blob,
  injected: false,
};

function judge(change: Partial<Exchange>) {
  const contract = createContract();
  contract.onExchange({ ...sound, ...change });
  return contract.violations.join();
}

test.each([
  [{ responseBody: { url: blob.url } }, /reply .*'sha'/],
  [{ responseBody: { ...blob, sha: null } }, /reply .*must be string/],
  [{ requestBody: { content: 1 } }, /request .*must be string/],
  [{ status: 200 }, /never answers/],
  [{ method: "PUT" }, /no such operation/],
])("the contract catches %j", (change, expected) => {
  expect(judge(change)).toMatch(expected);
});

test.each([{}, { status: 422, requestBody: {} }, { status: 502, injected: true }])(
  "the contract allows %j",
  (change) => {
    expect(judge(change)).toBe("");
  },
);

test("the contract catches a wrong webhook", () => {
  const contract = createContract();
  contract.onEvent({ name: "issues", payload: { action: "opened" } });
  contract.onEvent({ name: "issues", payload: { action: "exploded" } });
  expect(contract.violations).toEqual([
    expect.stringContaining("required"),
    expect.stringContaining("no such event"),
  ]);
});
