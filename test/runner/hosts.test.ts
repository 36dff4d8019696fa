import { expect, test } from "vitest";
import { covers, entryFor, hostProblem, localPortsIn, networkReport } from "../../src/ticket/network.ts";
import { versionFor } from "../../src/ticket/ticket.ts";

test.for([
  "example.com",
  "*.example.com",
  "example.com:8443",
  "nexus",
  "10.0.0.7:8081",
  "[fd00::7]:8081",
  "localhost:4873",
])("%s is a host", (entry) => expect(hostProblem(entry)).toBeNull());

test.for([
  ["", /no scheme or path/],
  ["*", /no scheme or path/],
  ["https://example.com", /no scheme or path/],
  ["example.com/npm", /no scheme or path/],
  ["Example.com", /lower case/],
  ["example.com\n", /no scheme or path/],
  ["a.*.example.com", /no scheme or path/],
  ["0x7f.1", /no scheme or path/],
  ["example.com:0", /no scheme or path/],
  ["example.com:65536", /up to 65535/],
  ["*.com", /two parts/],
  ["*.10.0.0.7", /two parts/],
  ["localhost", /1024 or above/],
  ["127.0.0.1:80", /1024 or above/],
] as const)("%j is no host", ([entry, advice]) => expect(hostProblem(entry)).toMatch(advice));

test.for([
  ["example.com", "example.com", 443, true],
  ["example.com", "example.com", 80, true],
  ["example.com", "example.com", 22, false],
  ["example.com", "www.example.com", 443, false],
  ["example.com", "example.com.evil.test", 443, false],
  ["example.com:8443", "example.com", 8443, true],
  ["example.com:8443", "example.com", 443, false],
  ["*.example.com", "a.b.example.com", 443, true],
  ["*.example.com", "example.com", 443, false],
  ["*.example.com", "badexample.com", 443, false],
] as const)("%s covers %s:%i: %s", ([entry, host, port, expected]) => {
  expect(covers([entry], { host, port })).toBe(expected);
  expect(covers([entryFor({ host, port })], { host, port })).toBe(true);
});

test("only entries for the runner itself name its ports", () => {
  expect(localPortsIn(["localhost:4873", "[::1]:5432", "example.com:8443"])).toEqual([4873, 5432]);
});

test("a result can teach no pattern, and a malformed item costs only itself", () => {
  const refused = [
    { host: "***.example.com", by: "npm ci", why: "unlisted" },
    { host: "example.org", by: "npm ci", why: "unlisted" },
  ];
  expect(networkReport.parse({ refused, reached: ["*.example.com", "a b", "example.com"] })).toEqual({
    refused: refused.slice(1),
    reached: ["example.com"],
  });
});

test("a ticket that is not open has a version that older Actions refuse", () => {
  const versions = ["open", "restricted", "learning"].map((mode) => versionFor({ network: { mode } }));
  expect(versions).toEqual([1, 4, 4]);
});
