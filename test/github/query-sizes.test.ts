import { expect, test } from "vitest";
import { isTooHeavy } from "../../src/github/client/failures.ts";
import { snapshotDocument, withPageSize } from "../../src/github/snapshot/documents.ts";
import { api, connect, useNock } from "./harness.ts";

useNock();

const NUMBERS = Array.from({ length: 30 }, (_, index) => index + 1);
const NONE = { nodes: [] };
const REPOSITORY = {
  databaseId: 500,
  isArchived: false,
  defaultBranchRef: null,
  yml: null,
  yaml: null,
  issues: NONE,
  pullRequests: NONE,
  mergeQueue: null,
  refs: { ...NONE, pageInfo: { hasNextPage: false } },
};

/** Answers probes of at most `github.fits` items, after the first `github.blips`, and notes the size of each. */
function answerProbes(fits: number, refusal: [number, object]) {
  const github = { fits, blips: 0, sizes: [] as number[] };
  api()
    .persist()
    .post("/graphql")
    .reply((_uri, { variables }: any) => {
      const aliases = Object.keys(variables).filter((name) => name.startsWith("item"));
      github.sizes.push(aliases.length);
      const items = Object.fromEntries(aliases.map((alias) => [alias, { __typename: "Issue" }]));
      return github.blips-- > 0 || aliases.length > github.fits
        ? refusal
        : [200, { data: { repository: { ...REPOSITORY, ...items } } }];
    });
  return github;
}

const inPart = {
  data: { repository: { ...REPOSITORY, item0: null } },
  errors: [{ type: "RESOURCE_LIMITS_EXCEEDED", message: "Too much", path: ["repository", "item0"] }],
};

test.each<[string, [number, object]]>([
  ["a 502", [502, {}]],
  ["a 504", [504, {}]],
  ["partial data", [200, inPart]],
  [
    "a time-out under 200",
    [200, { data: null, errors: [{ message: "This may be the result of a timeout" }] }],
  ],
])("after %s, a probe is made smaller, misses nothing, and stays so for an hour", async (_name, refusal) => {
  const { sizes } = answerProbes(12, refusal);
  const { client, clock } = connect();
  const { watched } = await client.probe(NUMBERS, []);
  expect([...watched].filter(([, { isIssue }]) => isIssue).map(([number]) => number)).toEqual(NUMBERS);
  expect(sizes.splice(0)).toEqual([...(refusal[0] === 200 ? [] : [30]), 30, 25, 12, 12, 6]);
  await client.probe(NUMBERS, []);
  expect(sizes.splice(0)).toEqual([12, 12, 6]);
  clock.now += 3_600_000;
  await client.probe(NUMBERS, []);
  expect(sizes[0]).toBe(30);
});

test.each([502, 504])("one passing %i costs one request, and makes no query smaller", async (status) => {
  const github = answerProbes(50, [status, {}]);
  const { client } = connect();
  github.blips = 1;
  await client.probe(NUMBERS, []);
  await client.probe(NUMBERS, []);
  expect(github.sizes).toEqual([30, 30, 30]);
});

test("if no size works, partial data is not used, and no size is remembered", async () => {
  const github = answerProbes(0, [200, inPart]);
  const { client } = connect();
  await expect(client.probe(NUMBERS, [])).rejects.toThrow("Too much");
  github.fits = 50;
  await client.probe(NUMBERS, []);
  expect(github.sizes).toEqual([30, 25, 12, 6, 3, 1, 30]);
});

test("any other failure is not repeated", async () => {
  const { sizes } = answerProbes(0, [500, {}]);
  await expect(connect().client.probe(NUMBERS, [])).rejects.toMatchObject({ status: 500 });
  expect(sizes).toEqual([30]);
});

test("a query that our own time limit ended was too heavy", async () => {
  api().post("/graphql").replyWithError(new DOMException("Too slow", "TimeoutError"));
  await expect(connect().client.probe([], [])).rejects.toSatisfy(isTooHeavy);
});

test("only a list that has a cursor gets smaller pages", () => {
  const document = withPageSize(snapshotDocument([{ kind: "key", number: 1 }], true), 5);
  for (const list of [
    "comments(last: 5)",
    "reviewThreads(first: 5)",
    "comments(first: 5)",
    "commits(last: 1)",
  ])
    expect(document).toContain(list);
  const whole = "suites(first: 100) { nodes { id } }";
  expect(withPageSize(whole, 5)).toBe(whole);
});
