import { expect, test } from "vitest";
import { at, NUMBERED, refusal, startHub } from "./hub.ts";

const path = "src/list.txt";
const THREADS = `{ repository(owner: "acme", name: "shop") { pullRequest(number: 1) { reviewThreads(first: 10) {
  nodes { id line originalLine isOutdated isResolved resolvedBy { login } } } } } }`;
const RESOLVE =
  "mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { isResolved } } }";

async function startReview() {
  const hub = await startHub();
  const pull = await hub.openPull();
  return {
    ...hub,
    pull,
    comment: async (place: object) =>
      (
        await hub.maintainer.pulls.createReviewComment({
          ...pull.at,
          commit_id: pull.head.sha,
          path,
          body: "Look",
          ...place,
        })
      ).data,
    threads: async () => (await hub.app.graphql<any>(THREADS)).repository.pullRequest.reviewThreads.nodes,
  };
}

test.each([
  { line: 19 },
  { line: 15, path: "README.md" },
  { line: 15, start_line: 16 },
  { line: 15, start_line: 2 },
  { subject_type: "file" },
  {},
])("one comment placed at %j fails the whole review", async (place) => {
  const { app, pull } = await startReview();
  const comments = [
    { path, line: 15, body: "Fine" },
    { path, body: "Lost", ...place },
  ];
  expect(
    await refusal(app.pulls.createReview({ ...pull.at, event: "COMMENT", body: "Two", comments })),
  ).toMatch(/^422/);
  expect((await app.pulls.listReviews(pull.at)).data).toEqual([]);
});

test("a review is submitted, edited and dismissed", async () => {
  const { app, maintainer, developer, visitor, pull, sent } = await startReview();
  const comments = [
    { path, line: 15, side: "LEFT", body: "Old" },
    { path, start_line: 12, line: 18, body: "Range" },
  ];
  const request = { ...pull.at, event: "REQUEST_CHANGES", body: "No", comments } as const;
  expect(await refusal(developer.pulls.createReview(request))).toMatch(/^422.*your own/);
  expect(await refusal(maintainer.pulls.createReview({ ...request, body: "" }))).toMatch(/^422/);
  const review = { ...pull.at, review_id: (await maintainer.pulls.createReview(request)).data.id };
  expect((await app.pulls.listCommentsForReview(review)).data).toMatchObject([
    { side: "LEFT" },
    { start_line: 12 },
  ]);
  expect(sent("pull_request_review_comment.created")).toHaveLength(2);
  await maintainer.pulls.updateReview({ ...review, body: "Not yet" });
  expect(await refusal(visitor.pulls.dismissReview({ ...review, message: "Mine" }))).toMatch(/^403/);
  await developer.pulls.dismissReview({ ...review, message: "Done" });
  expect((await app.pulls.getReview(review)).data).toMatchObject({ state: "DISMISSED", body: "Not yet" });
  expect(await refusal(developer.pulls.dismissReview({ ...review, message: "Again" }))).toMatch(/^422/);
});

test("a pending review is private, and blocks its author's next one", async () => {
  const { app, maintainer, pull, threads } = await startReview();
  const draft = { ...pull.at, comments: [{ path, line: 15, body: "Hmm" }] };
  await maintainer.pulls.deletePendingReview({
    ...pull.at,
    review_id: (await maintainer.pulls.createReview(draft)).data.id,
  });
  const { id } = (await maintainer.pulls.createReview(draft)).data;
  expect([(await app.pulls.listReviews(pull.at)).data, await threads()]).toEqual([[], []]);
  expect(await refusal(maintainer.pulls.createReview({ ...pull.at, event: "APPROVE" }))).toMatch(
    /one pending review/,
  );
  await maintainer.pulls.submitReview({ ...pull.at, review_id: id, event: "APPROVE" });
  expect(await threads()).toHaveLength(1);
});

test("replies join the thread of its first comment", async () => {
  const { app, visitor, pull, comment, threads } = await startReview();
  const first = await comment({ line: 15 });
  const { data: second } = await app.pulls.createReplyForReviewComment({
    ...pull.at,
    comment_id: first.id,
    body: "Why?",
  });
  await comment({ in_reply_to: second.id });
  expect((await app.pulls.listReviewComments(pull.at)).data.map((each) => each.in_reply_to_id)).toEqual([
    undefined,
    first.id,
    first.id,
  ]);
  const reply = { ...at, comment_id: second.id };
  await app.reactions.createForPullRequestReviewComment({ ...reply, content: "+1" });
  expect((await app.reactions.listForPullRequestReviewComment(reply)).data).toHaveLength(1);
  await app.pulls.updateReviewComment({ ...reply, body: "How?" });
  expect((await app.pulls.getReviewComment(reply)).data).toMatchObject({
    body: "How?",
    reactions: { "+1": 1 },
  });
  expect(await refusal(visitor.pulls.updateReviewComment({ ...reply, body: "Mine" }))).toMatch(/^403/);
  expect(await refusal(visitor.pulls.deleteReviewComment(reply))).toMatch(/^403/);
  for (const { id } of (await app.pulls.listReviewCommentsForRepo(at)).data) {
    await app.pulls.deleteReviewComment({ ...at, comment_id: id });
  }
  expect(await threads()).toEqual([]);
});

test("a thread follows its line, and is outdated once the line changes", async () => {
  const { app, pull, comment, commit, threads } = await startReview();
  const { id, pull_request_review_id: reviewId } = await comment({ line: 15 });
  await comment({ line: 17 });
  await comment({ subject_type: "file" });
  await commit("topic", { [path]: `new\n${NUMBERED.replace("line 15", "XV")}` });
  expect(await threads()).toMatchObject([
    { isOutdated: true, isResolved: false, line: null, originalLine: 15 },
    { isOutdated: false, line: 18, originalLine: 17 },
    { isOutdated: true, originalLine: null },
  ]);
  expect(
    (await app.pulls.updateReviewComment({ ...at, comment_id: id, body: "Old" })).data.line ?? null,
  ).toBeNull();
  expect((await app.pulls.listCommentsForReview({ ...pull.at, review_id: reviewId ?? 0 })).data).toHaveLength(
    1,
  );
});

test("resolving a thread takes write access, and leaves no trace in REST", async () => {
  const { app, developer, visitor, jwt, installation, client, pull, comment, threads, clock, sent } =
    await startReview();
  await comment({ line: 15 });
  const [{ id }] = await threads();
  const etags = async () => [
    (await app.pulls.get(pull.at)).headers.etag,
    (await app.pulls.listReviewComments(pull.at)).headers.etag,
  ];
  const before = await etags();
  const permissions = { pull_requests: "write", contents: "read" } as const;
  const narrowed = client(
    (await jwt.apps.createInstallationAccessToken({ ...installation, permissions })).data.token,
  );
  for (const caller of [visitor, narrowed])
    expect(await refusal(caller.graphql(RESOLVE, { id }))).toMatch(/^FORBIDDEN/);

  clock.ms += 5000;
  await developer.graphql(RESOLVE, { id });
  expect(await threads()).toMatchObject([{ isResolved: true, resolvedBy: { login: "developer" } }]);
  expect(await etags()).toEqual(before);
  await app.graphql(RESOLVE.replace("resolve", "unresolve"), { id });
  await app.graphql(RESOLVE, { id });
  expect(await threads()).toMatchObject([{ isResolved: true, resolvedBy: null }]);
  expect(sent("pull_request_review_thread").map(({ action }) => action)).toEqual([
    "resolved",
    "unresolved",
    "resolved",
  ]);
});
