import { SAMPLE, SELF } from "./maintainer.ts";
import { type Play, setUp } from "./play.ts";

export async function playToTheEnd(play: Play) {
  await play.label();
  play.servers.start();
  await play.finish();
  return outcomeOf(play);
}

export async function playWithoutWebhooks() {
  await using play = await setUp({ env: { SLICEWISE_SWEEP_SECONDS: "1" } });
  play.github.setWebhookUrl(undefined);
  return { outcome: await playToTheEnd(play), log: play.servers.log() };
}

/** All that the task has left behind and paid for, word for word, apart from numbers, times and addresses. */
export async function outcomeOf({ api, jobs }: Play) {
  const all = { ...SAMPLE, per_page: 100 };
  const topics = await api.paginate(api.issues.listForRepo, { ...all, state: "all" });

  async function describePull(pull_number: number) {
    const { data: pull } = await api.pulls.get({ ...SAMPLE, pull_number });
    const { data: checks } = await api.checks.listForRef({ ...all, ref: pull.head.sha });
    const { repository } = await api.graphql<any>(
      `query($owner: String!, $repo: String!, $number: Int!) { repository(owner: $owner, name: $repo) {
        pullRequest(number: $number) { reviewThreads(first: 100) { nodes {
          isResolved comments(first: 100) { nodes { body } } } } } } }`,
      { ...SAMPLE, number: pull_number },
    );
    return {
      route: `${pull.head.ref} -> ${pull.base.ref}`,
      mergedBy: pull.merged_by?.login,
      commits: pull.commits,
      checks: checks.check_runs.map(({ name, conclusion }) => `${name}: ${conclusion}`).sort(),
      reviews: (await api.pulls.listReviews({ ...all, pull_number })).data.map(wordsOf),
      threads: (repository.pullRequest.reviewThreads.nodes as any[]).map(({ isResolved, comments }) => ({
        isResolved,
        comments: comments.nodes.map(wordsOf),
      })),
    };
  }

  async function describe(topic: (typeof topics)[number]) {
    const at = { ...all, issue_number: topic.number };
    const { data: comments } = await api.issues.listComments(at);
    return {
      title: `${topic.pull_request ? "Pull request" : "Issue"}: ${wordsOf({ body: topic.title })}`,
      body: wordsOf(topic),
      state: topic.state,
      labels: topic.labels.map((label) => (label as { name: string }).name).sort(),
      // Sorted: a run that ends during a restart can get its comment in before the status comment.
      said: comments
        .filter(({ user }) => user?.login === SELF)
        .map(wordsOf)
        .sort(),
      reactions: comments
        .filter(({ user }) => user?.login !== SELF)
        .map(({ reactions }) => reactions?.total_count),
      ...(topic.pull_request
        ? await describePull(topic.number)
        : {
            subIssues: (await api.issues.listSubIssues(at)).data.length,
            blockers: (await api.issues.listDependenciesBlockedBy(at)).data.map(({ title }) => title),
          }),
    };
  }

  const { data: main } = await api.git.getRef({ ...SAMPLE, ref: "heads/main" });
  return {
    topics: (await Promise.all(topics.map(describe))).sort((a, b) => a.title.localeCompare(b.title)),
    runs: jobs.runs.map(({ role }) => role).sort(),
    agentCalls: jobs.calls.length,
    branches: (await api.repos.listBranches(all)).data.map(({ name }) => name),
    tree: (await api.git.getCommit({ ...SAMPLE, commit_sha: main.object.sha })).data.tree.sha,
  };
}

/** Its lines are sorted, since slices that are built together may finish in either order. */
function wordsOf({ body }: { body?: string | null }): string {
  return (body ?? "")
    .replaceAll(/<!--.*?-->|http:[^\s)]+|\/slicewise-faults-[^\s)']+/g, "")
    .replaceAll(/\b[\da-f]{7,40}\b|\d+(?:\.\d+)?/g, "_")
    .split("\n")
    .sort()
    .join("\n")
    .trim();
}
