import { describe, expect, test } from "vitest";
import type { NonIdempotentWrite, Write } from "../../src/core/model/effects.ts";
import { labelStyle } from "../../src/core/model/labels.ts";
import type { Ticket } from "../../src/ticket/ticket.ts";
import {
  api,
  connect,
  invalid,
  nextPage,
  NOW,
  post,
  REPO,
  sha,
  useNock,
  VISITOR,
  workflowRun,
} from "./harness.ts";

useNock();

const marked = (body: string) => `${body}\n\n<!-- slicewise:m -->`;
const send = (write: Write) => connect().client.send(write, "m");
const find = (write: NonIdempotentWrite) => connect().client.find(write, "m", NOW);
const refusal = (status: number) => ({ name: "Refusal", status });

const TICKET: Ticket = {
  version: 1,
  id: "7-1-abc",
  kind: "verify",
  head: sha("a"),
  setup: [],
  env: [],
  timeoutMinutes: 5,
  commands: ["echo é"],
  proof: null,
};
const COMMENT = { kind: "comment", issue: 7, body: "Text" } as const;
const REPLY = { kind: "reply", pull: 8, inReplyTo: "31", body: "Text" } as const;
const ISSUE = { kind: "issue", title: "Title", body: "Text", parent: 5007 } as const;
const PULL = {
  kind: "pull",
  title: "Title",
  body: "Text",
  head: "slicewise/7/s1",
  base: "main",
  draft: true,
} as const;
const DISPATCH = { kind: "dispatch", ticket: TICKET, ref: "main" } as const;
const MERGE = {
  kind: "merge",
  pull: 8,
  sha: sha("a"),
  method: "squash",
  title: "Title",
  message: "Why",
  signOff: false,
} as const;
const REVIEW = {
  kind: "review",
  pull: 8,
  commit: sha("a"),
  body: "Text",
  comments: [{ path: "a.js", line: 3, body: "BLOCKER: wrong" }],
  bodyWithoutComments: "All of it",
} as const;

describe("posts", () => {
  test.each<[NonIdempotentWrite, string, object]>([
    [COMMENT, "issues/7/comments", {}],
    [REPLY, "pulls/8/comments/31/replies", {}],
    [ISSUE, "issues", { title: "Title", parent_issue_id: 5007 }],
    [PULL, "pulls", { title: "Title", head: PULL.head, base: "main", draft: true }],
    [
      REVIEW,
      "pulls/8/reviews",
      { commit_id: sha("a"), event: "COMMENT", comments: [{ ...REVIEW.comments[0], side: "RIGHT" }] },
    ],
  ])("a $kind carries its marker, and gives a receipt", async (write, path, fields) => {
    api()
      .post(`${REPO}/${path}`, { ...fields, body: marked("Text") })
      .reply(201, post(5e9, { number: 8 }));
    expect(await send(write)).toEqual({
      id: "5000000000",
      number: 8,
      url: "https://github.test/5000000000",
      createdAt: NOW,
    });
  });

  test("an issue whose parent is refused goes again without one, unless it was stored after all", async () => {
    function refuse(stored: object[]) {
      api().post(`${REPO}/issues`).reply(422, invalid("Parent cannot have more than 100 sub-issues"));
      api().get(`${REPO}/issues`).query(true).reply(200, stored);
    }
    refuse([post(1, { body: marked("Text") })]);
    expect(await send(ISSUE)).toMatchObject({ id: "1" });
    refuse([]);
    api()
      .post(`${REPO}/issues`, { title: "Title", body: marked("Text") })
      .reply(201, post(2));
    expect(await send(ISSUE)).toMatchObject({ id: "2" });
  });

  test.each(["123n", '"123n"', '{"id":12345678901234567890}', "{owner} :repo %2F"])(
    "%s stays text",
    async (body) => {
      api().patch(`${REPO}/issues/comments/31`, { body }).reply(200, {});
      await expect(
        connect().client.project({ kind: "edit-comment", commentId: "31", body }),
      ).resolves.toBeUndefined();
    },
  );
});

describe("a review whose anchor is refused", () => {
  const REVIEWS = `${REPO}/pulls/8/reviews`;
  const refuse = (stored: object[]) =>
    api()
      .post(REVIEWS)
      .reply(422, invalid("Line could not be resolved"))
      .get(REVIEWS)
      .query(true)
      .reply(200, stored);

  test("goes again with its findings in the body, once its leftover draft is gone", async () => {
    refuse([
      post(1, { state: "PENDING", body: marked("Text") }),
      post(2, { user: VISITOR, body: marked("Text") }),
    ]);
    api().delete(`${REVIEWS}/1`).reply(200, {});
    api()
      .post(REVIEWS, ({ body, comments }) => body === marked("All of it") && comments.length === 0)
      .reply(200, post(3));
    expect(await send(REVIEW)).toMatchObject({ id: "3" });
  });

  test.each([
    [REVIEW, REVIEWS, 1],
    [
      { kind: "reply", pull: 8, inReplyTo: 5, body: "Fixed" },
      `${REPO}/pulls/8/comments/5/replies`,
      undefined,
    ],
  ])(
    "goes whole, as a reply does, if only a leftover draft was in the way (%#)",
    async (write, path, comments) => {
      api().post(path).reply(422, invalid("User can only have one pending review per pull request"));
      api()
        .get(REVIEWS)
        .query(true)
        .reply(200, [post(1, { state: "PENDING" })]);
      api().delete(`${REVIEWS}/1`).reply(200, {});
      api()
        .post(path, (body) => body.comments?.length === comments)
        .reply(200, post(3));
      expect(await send(write as any)).toMatchObject({ id: "3" });
    },
  );

  test("does not go again if it was stored after all", async () => {
    refuse([post(1, { state: "COMMENTED", body: marked("Text") })]);
    expect(await send(REVIEW)).toMatchObject({ id: "1" });
  });

  test("has an unknown outcome if what was stored cannot be read", async () => {
    api().post(REVIEWS).reply(422, invalid("Line could not be resolved")).get(REVIEWS).query(true).reply(429);
    await expect(send(REVIEW)).rejects.toMatchObject({ name: "Error", cause: { name: "RateLimited" } });
  });

  test("is refused if it had no anchors", async () => {
    api().post(REVIEWS).reply(422, invalid("No such commit"));
    await expect(send({ ...REVIEW, comments: [] })).rejects.toMatchObject(refusal(422));
  });
});

describe("opening a pull request", () => {
  const exists = (listed: object[]) =>
    api()
      .post(`${REPO}/pulls`)
      .reply(422, invalid({ message: "A pull request already exists for owner:slicewise/7/s1." }))
      .get(`${REPO}/pulls`)
      .query({ state: "open", head: "owner:slicewise/7/s1", base: "main", per_page: 100 })
      .reply(200, listed);

  test("falls back where there are no drafts", async () => {
    api()
      .post(`${REPO}/pulls`)
      .reply(422, { message: "Draft pull requests are not supported in this repository." });
    api()
      .post(`${REPO}/pulls`, ({ draft }) => draft === false)
      .reply(201, post(1, { number: 8 }));
    expect(await send(PULL)).toMatchObject({ number: 8 });
  });

  test("adopts one that this App opened", async () => {
    exists([post(1, { number: 8 })]);
    expect(await send(PULL)).toMatchObject({ number: 8 });
  });

  test("never adopts a person's", async () => {
    exists([post(1, { number: 8, user: VISITOR })]);
    await expect(send(PULL)).rejects.toMatchObject(refusal(422));
  });

  test("is not refused while the list lags", async () => {
    exists([]);
    await expect(send(PULL)).rejects.toMatchObject({
      name: "Error",
      message: expect.stringContaining("not list it yet"),
    });
  });
});

describe("dispatches and merges", () => {
  test.each([
    [200, { workflow_run_id: 12, html_url: "url" }, { id: "12", url: "url" }],
    [204, undefined, {}],
  ])("a dispatch uploads its ticket, and reads a %i", async (status, reply, receipt) => {
    const content = Buffer.from(JSON.stringify(TICKET)).toString("base64");
    const inputs = { id: TICKET.id, blob: sha("f"), kind: "verify" };
    api()
      .post(`${REPO}/git/blobs`, { content, encoding: "base64" })
      .reply(201, { sha: sha("f") })
      .post(`${REPO}/actions/workflows/slicewise.yml/dispatches`, {
        ref: "main",
        inputs,
        return_run_details: true,
      })
      .reply(status, reply);
    expect(await send(DISPATCH)).toEqual(receipt);
  });

  test("a merge names its head", async () => {
    const body = { sha: sha("a"), merge_method: "squash", commit_title: "Title", commit_message: "Why" };
    api()
      .put(`${REPO}/pulls/8/merge`, body)
      .reply(200, { merged: true, sha: sha("d") });
    expect(await send(MERGE)).toMatchObject({ sha: sha("d") });
  });

  test.each([405, 409])("a merge answered %i is refused", async (status) => {
    api().put(`${REPO}/pulls/8/merge`).reply(status, { message: "No" });
    await expect(send(MERGE)).rejects.toMatchObject(refusal(status));
  });
});

describe("git", () => {
  const BRANCH = { kind: "branch", branch: "a/b", sha: sha("a"), isNew: true } as const;
  const SYNC = { kind: "sync", branch: "a/b", from: sha("b"), message: "Why", signOff: false } as const;
  const REF = "heads%2Fa%2Fb";

  function expectCommit(tree: string) {
    api()
      .get(`${REPO}/git/commits/${sha("a")}`)
      .reply(200, { tree: { sha: "base" } });
    api()
      .post(`${REPO}/git/commits`, { message: "Why", tree, parents: [sha("a")] })
      .reply(201, { sha: sha("c") });
  }

  test("a commit keeps bytes, modes and deletions, and names no author", async () => {
    const write = (path: string, content: string | Buffer, mode = "100644") =>
      ({ action: "write", path, mode, base64: Buffer.from(content).toString("base64") }) as const;
    const uploaded = [
      write("latin", Buffer.of(0xe9)),
      write("nul", "\0"),
      write("empty", ""),
      write("big", "a".repeat(2 ** 20)),
    ];
    for (const { path, base64 } of uploaded) {
      api().post(`${REPO}/git/blobs`, { content: base64, encoding: "base64" }).reply(201, { sha: path });
    }
    const tree = [
      { path: "old", mode: "100644", type: "blob", sha: null },
      { path: "run.sh", mode: "100755", type: "blob", content: "\uFEFFé\r\n" },
      ...uploaded.map(({ path }) => ({ path, mode: "100644", type: "blob", sha: path })),
    ];
    api().post(`${REPO}/git/trees`, { base_tree: "base", tree }).reply(201, { sha: "tree" });
    expectCommit("tree");
    const changes = [
      write("run.sh", "\uFEFFé\r\n", "100755"),
      ...uploaded,
      { action: "delete", path: "old" } as const,
    ];
    expect(await send({ kind: "commit", parent: sha("a"), message: "Why", signOff: false, changes })).toEqual(
      {
        sha: sha("c"),
      },
    );
  });

  test("a commit with no changes has its parent's tree", async () => {
    expectCommit("base");
    expect(
      await send({ kind: "commit", parent: sha("a"), message: "Why", signOff: false, changes: [] }),
    ).toEqual({
      sha: sha("c"),
    });
  });

  test("a branch that exists is a success only at the same commit", async () => {
    api()
      .post(`${REPO}/git/refs`, { ref: "refs/heads/a/b", sha: sha("a") })
      .twice()
      .reply(422, { message: "Reference already exists" });
    for (const digit of "ab")
      api()
        .get(`${REPO}/git/ref/${REF}`)
        .reply(200, { object: { sha: sha(digit) } });
    expect(await send(BRANCH)).toEqual({ sha: sha("a") });
    await expect(send(BRANCH)).rejects.toMatchObject(refusal(422));
  });

  test("a branch is never forced", async () => {
    api()
      .patch(`${REPO}/git/refs/${REF}`, { sha: sha("a"), force: false })
      .reply(422, { message: "Update is not a fast forward" });
    api()
      .get(`${REPO}/git/ref/${REF}`)
      .reply(200, { object: { sha: sha("b") } });
    await expect(send({ ...BRANCH, isNew: false })).rejects.toMatchObject(refusal(422));
  });

  test("a sync makes a commit, has nothing to do, or conflicts", async () => {
    const merges = () => api().post(`${REPO}/merges`, { base: "a/b", head: sha("b"), commit_message: "Why" });
    merges().reply(201, { sha: sha("c"), url: "unused" });
    merges().reply(204);
    merges().reply(409, { message: "Merge conflict" });
    expect([await send(SYNC), await send(SYNC)]).toEqual([{ sha: sha("c") }, {}]);
    await expect(send(SYNC)).rejects.toMatchObject(refusal(409));
  });
});

describe("steps", () => {
  describe.each<[Write, string, string, number, object]>([
    [
      { kind: "delete-branch", branch: "b" },
      "DELETE",
      "git/refs/heads%2Fb",
      422,
      { message: "Reference does not exist" },
    ],
    [
      { kind: "blocked-by", issue: 8, blockerId: 5 },
      "POST",
      "issues/8/dependencies/blocked_by",
      422,
      invalid("Target issue has already been taken"),
    ],
    [{ kind: "cancel-run", runId: 3 }, "POST", "actions/runs/3/cancel", 409, { message: "Cannot cancel" }],
    [{ kind: "close-issue", issue: 8, reason: "completed" }, "PATCH", "issues/8", 200, {}],
    [{ kind: "close-pull", pull: 8 }, "PATCH", "pulls/8", 200, {}],
    [{ kind: "rerun-failed-jobs", runId: 3 }, "POST", "actions/runs/3/rerun-failed-jobs", 201, {}],
  ])("$kind", (write, method, path, status, reply) => {
    test("succeeds if its work is done", async () => {
      api().intercept(`${REPO}/${path}`, method).reply(status, reply);
      expect(await send(write)).toEqual({});
    });

    test("is refused for any other reason", async () => {
      api().intercept(`${REPO}/${path}`, method).reply(422, invalid("A rule forbids it"));
      await expect(send(write)).rejects.toMatchObject(refusal(422));
    });
  });

  test.each<[Write, string]>([
    [{ kind: "react", commentId: "N" }, "addReaction"],
    [{ kind: "resolve-thread", threadId: "N" }, "resolveReviewThread"],
    [{ kind: "ready-for-review", pullId: "N" }, "markPullRequestReadyForReview"],
  ])("$kind names its node in a variable", async (write, field) => {
    api()
      .post("/graphql", ({ query, variables }) => query.includes(field) && variables.id === "N")
      .reply(200, { data: { [field]: { clientMutationId: null } } });
    expect(await send(write)).toEqual({});
  });
});

test("a merge commit has both parents, and takes the other side's entries as they are", async () => {
  const gone = { mode: "100644", type: "blob", sha: null };
  const tree = [
    { path: "old", ...gone },
    { path: "lib", mode: "160000", type: "commit", sha: "2" },
    { path: "both", mode: "100644", type: "blob", content: "mended" },
  ];
  api()
    .get(`${REPO}/git/commits/${sha("a")}`)
    .reply(200, { tree: { sha: "T1" } })
    .post(`${REPO}/git/trees`, { base_tree: "T1", tree })
    .reply(201, { sha: "T2" })
    .post(`${REPO}/git/commits`, { message: "Merge", tree: "T2", parents: [sha("a"), sha("b")] })
    .reply(201, { sha: sha("c") });
  const entries = [
    { path: "both", entry: { mode: "100644", sha: "1" } },
    { path: "lib", entry: { mode: "160000", sha: "2" } },
    { path: "old", entry: null },
  ];
  const changes = [{ action: "write", path: "both", mode: "100644", base64: btoa("mended") }] as const;
  const merge = { parent: sha("b"), entries };
  expect(
    await send({ kind: "commit", parent: sha("a"), message: "Merge", signOff: false, changes, merge }),
  ).toEqual({
    sha: sha("c"),
  });
});

test("an issue is closed with the reason given", async () => {
  api().patch(`${REPO}/issues/8`, { state: "closed", state_reason: "not_planned" }).reply(200, {});
  expect(await send({ kind: "close-issue", issue: 8, reason: "not_planned" })).toEqual({});
});

test.each<[Write, boolean, string, object]>([
  [{ kind: "enqueue", pullId: "N", sha: sha("a") }, true, sha("a"), {}],
  [{ kind: "enqueue", pullId: "N", sha: sha("a") }, true, sha("b"), refusal(422)],
  [{ kind: "enqueue", pullId: "N", sha: sha("a") }, false, sha("a"), refusal(422)],
  [{ kind: "dequeue", pullId: "N" }, false, sha("a"), {}],
  [{ kind: "dequeue", pullId: "N" }, true, sha("a"), refusal(422)],
])(
  "a refused $kind counts only if its work is done (%#)",
  async (write, isInMergeQueue, headRefOid, outcome) => {
    api()
      .post("/graphql", ({ query, variables }) => query.includes(write.kind) && variables.id === "N")
      .reply(200, { data: null, errors: [{ type: "UNPROCESSABLE", message: "No" }] })
      .post("/graphql")
      .reply(200, { data: { node: { isInMergeQueue, headRefOid } } });
    expect(await send(write).catch(({ name, status }) => ({ name, status }))).toEqual(outcome);
  },
);

describe("after a lost reply", () => {
  const body = marked("Text");
  const forged = [
    post(1, { body, user: VISITOR }),
    post(2, { body, user: { login: "other[bot]", type: "Bot" } }),
    post(3, { body, user: null }),
  ];

  describe.each<[NonIdempotentWrite, string]>([
    [COMMENT, "issues/7/comments"],
    [REPLY, "pulls/8/comments"],
    [REVIEW, "pulls/8/reviews"],
    [ISSUE, "issues"],
    [PULL, "pulls"],
  ])("a $kind", (write, path) => {
    test("is found on a later page, behind copies of its marker", async () => {
      api().get(`${REPO}/${path}`).query(true).reply(200, forged, nextPage("/second"));
      api()
        .get("/second")
        .reply(200, [post(6, { body }), post(5, { body }), post(4, { body: "<!-- slicewise:mm -->" })]);
      expect(await find(write)).toMatchObject({ id: "5", createdAt: NOW });
    });

    test("is missing only if the list was read", async () => {
      api()
        .get(`${REPO}/${path}`)
        .query(true)
        .reply(200, forged)
        .get(`${REPO}/${path}`)
        .query(true)
        .reply(404);
      expect(await find(write)).toBeNull();
      await expect(find(write)).rejects.toMatchObject({ status: 404 });
    });
  });

  test("a dispatch is found by its run, with a day's allowance for clocks", async () => {
    api()
      .get(`${REPO}/actions/workflows/slicewise.yml/runs`)
      .query(({ created }) => created === ">=2026-03-01T12:00:00Z")
      .reply(200, { workflow_runs: [workflowRun(2), workflowRun(1, { actor: VISITOR })] });
    expect(await find(DISPATCH)).toMatchObject({ id: "2" });
  });

  test.each([
    ["merged at that head", "2026-03-02T12:00:00Z", sha("a"), sha("d")],
    ["merged at another", "2026-03-02T12:00:00Z", sha("b"), undefined],
    ["still open", null, sha("a"), undefined],
  ])("a merge is looked for in a pull request that is %s", async (_name, merged_at, head, commit) => {
    api()
      .get(`${REPO}/pulls/8`)
      .reply(200, post(1, { number: 8, merged_at, head: { sha: head }, merge_commit_sha: sha("d") }));
    expect((await find(MERGE))?.sha).toBe(commit);
  });
});

describe("projections", () => {
  const check = { name: "slicewise / gate", title: "Title", summary: "Summary" };
  const shown = { name: check.name, details_url: "url", output: { title: "Title", summary: "Summary" } };

  test("a pending check is made in progress, and later completed in place", async () => {
    const completed = api()
      .post(`${REPO}/check-runs`, { ...shown, head_sha: sha("a"), status: "in_progress" })
      .reply(201, {})
      .patch(`${REPO}/check-runs/4`, { ...shown, status: "completed", conclusion: "failure" })
      .reply(200, {});
    const { client } = connect();
    const base = { kind: "check", sha: sha("a"), detailsUrl: "url" } as const;
    await client.project({ ...base, check: { ...check, state: "pending" }, pendingId: null });
    await client.project({ ...base, check: { ...check, state: "failure" }, pendingId: 4 });
    expect(completed.isDone()).toBe(true);
  });

  test.each([
    [201, {}],
    [422, invalid({ resource: "Label", field: "name", code: "already_exists" })],
  ])("a missing label is made once (%i), and an absent one is removed quietly", async (status, reply) => {
    const name = "sw:phase/plan";
    const labelled = api()
      .get(`${REPO}/labels/sw%3Aphase%2Fplan`)
      .reply(404)
      .post(`${REPO}/labels`, { name, ...labelStyle(name) })
      .reply(status, reply)
      .delete(`${REPO}/issues/7/labels/sw%3Aneeds-you`)
      .reply(404, { message: "Label does not exist" })
      .post(`${REPO}/issues/7/labels`, { labels: [name] })
      .twice()
      .reply(200, []);
    const { client } = connect();
    await client.project({ kind: "labels", issue: 7, add: [name], remove: ["sw:needs-you"] });
    await client.project({ kind: "labels", issue: 7, add: [name], remove: [] });
    expect(labelled.isDone()).toBe(true);
  });

  test("editing a deleted comment is refused", async () => {
    api().patch(`${REPO}/issues/comments/31`).reply(404, { message: "Not Found" });
    const edit = connect().client.project({ kind: "edit-comment", commentId: "31", body: "Text" });
    await expect(edit).rejects.toMatchObject(refusal(404));
  });
});
