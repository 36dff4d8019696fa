import { expect, onTestFinished, test, vi } from "vitest";
import { at, refusal, startHub } from "./hub.ts";

const inRepo = (fields: string) => `{ repository(owner: "acme", name: "shop") { ${fields} } }`;
const WRITING =
  "id databaseId fullDatabaseId body url author { __typename login } editor { login } lastEditedAt createdAt updatedAt";
const COMMENT = `${WRITING} isMinimized createdViaEmail`;

test("one query reads all of a pull request", async () => {
  const { app, bot, developer, openPull } = await startHub(
    { requiredChecks: [{ context: "gate" }] },
    { answers: { ownAppIsHidden: false } },
  );
  const pull = await openPull();
  const { sha } = pull.head;
  await app.checks.create({
    ...at,
    name: "gate",
    head_sha: sha,
    conclusion: "success",
    output: { title: "T", summary: "S" },
  });
  await bot.repos.createCommitStatus({ ...at, sha, context: "ci", state: "pending" });
  await bot.pulls.createReview({
    ...pull.at,
    event: "COMMENT",
    body: "One",
    comments: [{ path: "src/list.txt", line: 15, body: "Here" }],
  });
  const { id } = (await app.issues.createComment({ ...at, issue_number: 1, body: "Mine" })).data;
  await developer.issues.updateComment({ ...at, comment_id: id, body: "Theirs" });

  const { repository } = await app.graphql<any>(
    inRepo(`pullRequest(number: 1) {
      ${WRITING} number title state isDraft merged mergedAt mergedBy { login } mergeCommit { oid }
      headRefName headRefOid headRef { name } headRepository { nameWithOwner } isCrossRepository
      baseRefName baseRefOid baseRef { target { oid } } mergeable mergeStateStatus additions deletions changedFiles
      mergeQueueEntry { position } labels(first: 5) { totalCount } files(first: 5) { nodes { path changeType } }
      comments(last: 5) { nodes { ${COMMENT} } }
      reviews(first: 5) { nodes { ${COMMENT} state submittedAt commit { oid } } }
      reviewThreads(first: 5) { nodes { path subjectType resolutionReason viewerCanResolve comments(first: 5) {
        nodes { ${COMMENT} pullRequestReview { body } replyTo { id } path line originalLine commit { oid } } } } }
      commits(last: 1) { nodes { commit { message parents(first: 2) { nodes { oid } }
        associatedPullRequests(first: 5) { nodes { number } } } } }
      statusCheckRollup { state contexts(first: 5) { nodes {
        ... on CheckRun { databaseId name status conclusion title summary text externalId startedAt completedAt
          detailsUrl url checkSuite { app { databaseId slug } } isRequired(pullRequestNumber: 1) }
        ... on StatusContext { context state createdAt targetUrl isRequired(pullRequestNumber: 1) } } } } }`),
  );
  expect(repository.pullRequest).toMatchObject({
    headRefOid: sha,
    mergeable: "MERGEABLE",
    mergeStateStatus: "UNSTABLE",
    comments: {
      nodes: [
        {
          fullDatabaseId: `${id}`,
          author: { __typename: "Bot", login: "slicewise" },
          editor: { login: "developer" },
        },
      ],
    },
    reviews: { nodes: [{ state: "COMMENTED", commit: { oid: sha } }] },
    reviewThreads: {
      nodes: [
        { viewerCanResolve: true, comments: { nodes: [{ line: 15, pullRequestReview: { body: "One" } }] } },
      ],
    },
    commits: { nodes: [{ commit: { associatedPullRequests: { nodes: [{ number: 1 }] } } }] },
    statusCheckRollup: {
      state: "PENDING",
      contexts: {
        nodes: [
          { title: "T", isRequired: true },
          { context: "ci", isRequired: false },
        ],
      },
    },
  });
});

test("reading a pull request needs no git process", async () => {
  const { app, openPull } = await startHub();
  await openPull();
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PATH", "/nowhere");
  const query = inRepo("pullRequest(number: 1) { mergeable additions files(first: 5) { totalCount } }");
  expect((await app.graphql<any>(query)).repository.pullRequest).toEqual({
    mergeable: "MERGEABLE",
    additions: 1,
    files: { totalCount: 1 },
  });
});

test("a reply joins its thread", async () => {
  const { app, bot, openPull } = await startHub();
  const pull = await openPull();
  const place = { commit_id: pull.head.sha, path: "src/list.txt", line: 15 };
  const { data: first } = await bot.pulls.createReviewComment({ ...pull.at, ...place, body: "Here" });
  const { repository } = await app.graphql<any>(
    inRepo("pullRequest(number: 1) { reviewThreads(first: 1) { nodes { id } } }"),
  );
  const reply = await app.graphql<any>(
    `mutation($id: ID!) { addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: "Fixed" }) {
      comment { replyTo { id } } } }`,
    repository.pullRequest.reviewThreads.nodes[0],
  );
  expect(reply.addPullRequestReviewThreadReply.comment.replyTo.id).toBe(first.node_id);
});

test("a repository shows its refs and files", async () => {
  const { app, commit } = await startHub();
  const oid = await commit("slicewise/1/task", { bin: "\0" });
  const { repository } = await app.graphql<any>(
    inRepo(`owner { __typename } defaultBranchRef { name } ref(qualifiedName: "refs/heads/none") { name }
      refs(refPrefix: "refs/heads/slicewise/", query: "1/", first: 5) { nodes { name target { oid } } }
      text: object(expression: "HEAD:README.md") { ... on Blob { text byteSize } }
      binary: object(expression: "${oid}:bin") { ... on Blob { text isBinary } }
      none: object(expression: "main:bin") { oid }`),
  );
  expect(repository).toEqual({
    owner: { __typename: "Organization" },
    defaultBranchRef: { name: "main" },
    ref: null,
    refs: { nodes: [{ name: "1/task", target: { oid } }] },
    text: { text: "# Shop\n", byteSize: 7 },
    binary: { text: null, isBinary: true },
    none: null,
  });
});

test("mutations change what queries then show", async () => {
  const { app, visitor, openIssue, openPull } = await startHub();
  const [task, slice, pull] = [await openIssue(), await openIssue(), await openPull()];
  await app.issues.update({ ...task.at, labels: ["a"], title: "Task", state: "closed" });
  const toDraft = `convertPullRequestToDraft(input: { pullRequestId: "${pull.node_id}" }) { pullRequest { isDraft } }`;
  expect(await refusal(visitor.graphql(`mutation { ${toDraft} }`))).toMatch(/^FORBIDDEN/);
  const done = await app.graphql<any>(`mutation {
    addSubIssue(input: { issueId: "${task.node_id}", subIssueId: "${slice.node_id}" }) { subIssue { parent { number } } }
    addBlockedBy(input: { issueId: "${task.node_id}", blockingIssueId: "${slice.node_id}" }) { issue { number } }
    addComment(input: { subjectId: "${task.node_id}", body: "Hello" }) { commentEdge { node { id } } }
    ${toDraft}
    markPullRequestReadyForReview(input: { pullRequestId: "${pull.node_id}" }) { pullRequest { isDraft } } }`);
  expect([done.convertPullRequestToDraft, done.markPullRequestReadyForReview]).toEqual([
    { pullRequest: { isDraft: true } },
    { pullRequest: { isDraft: false } },
  ]);
  await app.graphql(
    `mutation($id: ID!) { addReaction(input: { subjectId: $id, content: EYES }) { reaction { content } }
      minimizeComment(input: { subjectId: $id, classifier: OUTDATED }) { clientMutationId } }`,
    done.addComment.commentEdge.node,
  );
  const { node } = await app.graphql<any>(`{ node(id: "${task.node_id}") { ... on Issue { stateReason
    subIssues(first: 5) { nodes { blocking(first: 5) { nodes { number } } } } comments(first: 5) { nodes { isMinimized } }
    timelineItems(first: 5, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]) { nodes {
      ... on LabeledEvent { actor { login } label { name } } ... on RenamedTitleEvent { currentTitle } } } } } }`);
  expect(node).toEqual({
    stateReason: "COMPLETED",
    subIssues: { nodes: [{ blocking: { nodes: [{ number: 1 }] } }] },
    comments: { nodes: [{ isMinimized: true }] },
    timelineItems: {
      nodes: [{ currentTitle: "Task" }, { actor: { login: "slicewise" }, label: { name: "a" } }],
    },
  });
});

test("connections page by cursor, in both directions", async () => {
  const { app, openIssue } = await startHub();
  for (const title of ["a", "b", "c"]) await openIssue(title);
  const page = async (args: string) =>
    (
      await app.graphql<any>(
        inRepo(`issues(${args}) { nodes { title } pageInfo { hasNextPage startCursor endCursor } }`),
      )
    ).repository.issues;
  const first = await page("first: 2, states: OPEN");
  expect(first).toMatchObject({ nodes: [{ title: "a" }, { title: "b" }], pageInfo: { hasNextPage: true } });
  const second = await page(`first: 2, after: "${first.pageInfo.endCursor}"`);
  expect(second).toMatchObject({ nodes: [{ title: "c" }], pageInfo: { hasNextPage: false } });
  expect((await page(`last: 1, before: "${second.pageInfo.startCursor}"`)).nodes).toEqual([{ title: "b" }]);
  expect((await page("first: 1, orderBy: { field: CREATED_AT, direction: DESC }")).nodes).toEqual([
    { title: "c" },
  ]);
});

test.each([
  ["issues { nodes { id } }", /^MISSING_PAGINATION_BOUNDARIES/],
  ["issues(first: 101) { nodes { id } }", /^EXCESSIVE_PAGINATION/],
  ["issues(last: 0) { nodes { id } }", /^EXCESSIVE_PAGINATION/],
  [
    "pullRequests(first: 100) { nodes { reviews(first: 100) { nodes { comments(first: 100) { nodes { id } } } } } }",
    /^MAX_NODE_LIMIT/,
  ],
  ["nonsense", /Cannot query field/],
  ["issues(", /Syntax Error/],
])("%s is refused before it runs", async (fields, expected) => {
  const { app } = await startHub();
  expect(await refusal(app.graphql(inRepo(fields)))).toMatch(expected);
});

test("a missing node is a partial error", async () => {
  const { app, openIssue } = await startHub();
  const { node_id: id } = await openIssue();
  const query = `{ viewer { login } rateLimit { cost } nodes(ids: ["${id}", "none"]) { id }
    repository(owner: "acme", name: "shop") { pullRequest(number: 1) { id } } }`;
  const { data, errors } = (await app.request("POST /graphql", { query })).data;
  expect(data).toEqual({
    viewer: { login: "slicewise[bot]" },
    rateLimit: { cost: 1 },
    nodes: [{ id }, null],
    repository: { pullRequest: null },
  });
  expect(errors.map((error: any) => `${error.type} ${error.path}`).sort()).toEqual([
    "NOT_FOUND nodes,1",
    "NOT_FOUND repository,pullRequest",
  ]);
});

test("a field or argument that the stand-in lacks fails loudly", async () => {
  const { app, contract } = await startHub();
  expect(await refusal(app.graphql(inRepo("homepageUrl")))).toMatch(/^501.*Repository.homepageUrl/);
  expect(await refusal(app.graphql(inRepo('issues(filterBy: { assignee: "*" }) { totalCount }')))).toMatch(
    /^501.*filterBy/,
  );
  expect(contract.violations.splice(0)).toHaveLength(2);
});
