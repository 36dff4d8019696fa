/** Where `/sw fix`, `/sw proof` and `/uat` meet each other, a second pull request, or a refusal. */

import { expect, test } from "vitest";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import { SELF, type Story, startStory } from "../../support/story/story.ts";
import { finding, Outcome } from "../../support/story/toy-agent.ts";
import {
  answers,
  BRANCH,
  enablesAutoMerge,
  headOf,
  MINE,
  PULL,
  pushIn,
  resets,
  roles,
  startPull,
} from "../fix/acts.ts";
import { openIds, opensPullFromFork } from "../gates/acts.ts";
import { APPLE, describes, PROOF, pushesToFork, states } from "./acts.ts";

const AUTO_MERGE = { repository: { allowsAutoMerge: true } };

function refuses(story: Story, isMeant: (route: string, body: any) => boolean, status: number) {
  story.github.intercept(({ who, method, route = "", requestBody }) =>
    who === SELF && method === "POST" && isMeant(route, requestBody)
      ? { when: "before", status, body: { message: "Not today" } }
      : undefined,
  );
}

test("a new pull request from the same branch waits for a writer too", async () => {
  await using story = await startPull();
  const { developer, colleague } = story;
  const before = await headOf(story);
  await developer.comments(PULL, "/sw fix Add four");
  const fixed = await headOf(story);
  await developer.setsState(PULL, "closed");
  const second = await developer.opensPull({ files: {} });
  expect(await story.gate(second)).toBe("action_required");
  for (const sha of [before, fixed]) await developer.does(() => resets(developer, sha));
  await developer.pushes(BRANCH, { "src/more.txt": "more\n" });
  expect(await story.gate(second)).toBe("action_required");
  await colleague.reviews(second, "APPROVE");
  expect(await story.gate(second)).toBe("success");
});

test("a second pull request at an agent's draft neither opens its gate nor outlasts the first one's approval", async () => {
  await using story = await startPull(AUTO_MERGE);
  const { developer, colleague, visitor, jobs } = story;
  jobs.hold(({ role }) => role === "reviewer");
  await developer.comments(PULL, "/sw fix Add four");
  await enablesAutoMerge(story, developer);
  const sha = jobs.runs.at(-1)!.ticket.head;
  await colleague.does((api) => api.git.createRef({ ...REPO, ref: "refs/heads/copy", sha }));
  const second = await visitor.opensPull({ branch: "copy", files: {} });
  const before = story.exchanges.length;
  story.github.intercept((request) => (pushIn(request) ? { when: "before", status: 502 } : undefined));
  await story.release();
  await visitor.reviews(second, "COMMENT");
  story.github.intercept(undefined);
  await story.wait({ minutes: 5 });
  story.errors.length = 0;

  const gates = story.exchanges
    .slice(before)
    .map(({ requestBody }) => requestBody as any)
    .filter((body) => body?.name === "slicewise / gate" && body.head_sha === sha);
  expect(gates.map(({ conclusion }) => conclusion)).not.toContain("success");
  expect([await headOf(story), (await story.pull(PULL)).merged]).toEqual([sha, false]);
  await colleague.reviews(PULL, "APPROVE");
  await story.wait({ minutes: 1 });
  expect((await story.pull(PULL)).merged).toBe(true);
});

test("an accept that was typed as the agent's commit arrived accepts nothing", async () => {
  await using story = await startPull(AUTO_MERGE);
  const { developer, colleague, jobs } = story;
  jobs.hold(({ role }) => role === "reviewer");
  await developer.comments(PULL, "/sw fix Add four");
  await enablesAutoMerge(story, developer);
  await story.release();
  await colleague.comments(PULL, "/uat accept");
  expect((await story.pull(PULL)).merged).toBe(false);
  expect(await story.lastSaid(PULL)).toContain("You may have read an earlier version");
  await colleague.comments(PULL, "/uat accept");
  expect((await story.pull(PULL)).merged).toBe(true);
});

test("the accept that a fix's report asks for counts at once, though an older sheet is on the page", async () => {
  await using story = await startPull();
  const { developer } = story;
  await developer.comments(PULL, "/uat");
  expect(await story.lastSaid(PULL)).toContain("Acceptance sheet");
  await developer.comments(PULL, "/sw fix Add four");
  await story.wait({ minutes: 2 });
  await developer.comments(PULL, "/uat accept");
  expect(await story.gate(PULL)).toBe("success");
});

test.for(["/sw proof", "/uat"])(
  "/sw retry after a stopped %s does not take up an older fix",
  async (command) => {
    await using story = await startPull({ config: { proof: PROOF } });
    const { developer, jobs } = story;
    await developer.pushes(BRANCH, APPLE);
    jobs.hold(() => true);
    for (const each of ["/sw fix Add four", "/sw stop", command, "/sw stop"])
      await developer.comments(PULL, each);
    await story.release();
    await developer.comments(PULL, "/sw retry");
    expect(roles(story).slice(2)).toEqual(command === "/uat" ? ["verify", "auditor"] : ["verify"]);
  },
);

test("/sw retry takes up a fix and the proof that one stop ended, whatever has failed and recovered since", async () => {
  await using story = await startPull({ config: { proof: PROOF } });
  const { developer, jobs } = story;
  await developer.pushes(BRANCH, APPLE);
  jobs.hold(() => true);
  await developer.comments(PULL, "/sw proof\n/sw fix Add four");
  await developer.comments(PULL, "/sw stop");
  await developer.comments(PULL, "/sw retry");
  expect(await story.lastSaid(PULL)).toMatch(/Working on your request.*Proving/s);

  await developer.pushes(BRANCH, { [MINE]: "theirs\n" });
  let isFirst = true;
  jobs.tamper = (upload) => (isFirst ? ((isFirst = false), { passed: false, result: "{" }) : upload);
  await story.release();
  expect((await story.check(PULL, "proof")).state).toBe("success");
  await developer.comments(PULL, "/sw retry");
  expect(await story.file(MINE, BRANCH)).toBe("theirs\nmended\n");
});

test("no sheet is paid for that the running fix is about to outdate", async () => {
  await using story = await startPull();
  await story.developer.comments(PULL, "/sw fix Add four\n/uat");
  expect([roles(story).join(), (await story.said(PULL))[0]]).toEqual([
    "fixer,verify,reviewer",
    expect.stringContaining("Comment `/uat` once it has ended"),
  ]);
});

test("no review clears a writer's /uat fix", async () => {
  await using story = await startPull({ config: { review: { auto: true, reviewers: 1 } } });
  const { developer, colleague } = story;
  await colleague.comments(PULL, "/uat fix Sort the list.");
  await developer.pushes(BRANCH, { [MINE]: "one\nthree\ntwo\n" });
  await developer.comments(PULL, "/uat accept");
  expect([story.jobs.count("reviewer"), await openIds(story, PULL)]).toEqual([2, ["B1"]]);
  await colleague.comments(PULL, "/uat accept");
  expect(await story.gate(PULL)).toBe("success");
});

test("work that has ended is not said to run again by itself", async () => {
  const timedOut = () => new Outcome({ outcome: "failed", reason: "It was stopped.", timedOut: true });
  await using story = await startPull({ script: { auditor: timedOut, reviewer: timedOut, fixer: timedOut } });
  for (const command of ["/uat", "/review", "/sw fix Add four"]) {
    await story.developer.comments(PULL, command);
    expect(await story.lastSaid(PULL)).toMatch(/raise `limits.runMinutes`.*on the default branch\. Or/);
  }
});

test("a sheet that GitHub will not post says so on its check, and is posted at a retry", async () => {
  await using story = await startPull();
  refuses(story, (_, body) => body?.body?.includes("## Acceptance sheet"), 422);
  await story.colleague.comments(PULL, "/uat");
  expect(await story.check(PULL, "UAT")).toMatchObject({
    state: "action_required",
    summary: expect.stringMatching(/422: Not today.*\/sw retry/s),
  });
  story.github.intercept(undefined);
  await story.colleague.comments(PULL, "/sw retry");
  expect([await story.lastSaid(PULL), roles(story).join()]).toEqual([
    expect.stringContaining("## Acceptance sheet"),
    "verify,auditor",
  ]);
});

test("links in comments crowd no closed issue off the sheet", async () => {
  await using story = await startPull();
  const { developer, maintainer } = story;
  for (const fruit of ["Apple", "Pear"]) await maintainer.opensIssue(fruit, "");
  await describes(developer, PULL, "Fixes #2, and fixes #3");
  for (const other of [11, 12, 13, 14]) await maintainer.comments(PULL, `See #${other}`);
  await maintainer.comments(PULL, "/uat");
  expect(await story.lastSaid(PULL)).toMatch(/against #2 and #3.*Apple.*Pear/s);
});

test("issues that are linked in the sidebar count as those of the description do", async () => {
  await using story = await startStory();
  const { visitor, developer, maintainer, github, jobs } = story;
  const ours = await maintainer.opensIssue("Fruit", "In the greenhouse:\n\n- Apples only");
  const theirs = await visitor.opensIssue("More fruit", "- Pears too");
  const [own, fork] = [await developer.opensPull(), await opensPullFromFork(story, visitor, APPLE)];
  for (const pull of [own, fork])
    for (const issue of [ours, theirs]) github.linkIssue(FULL_NAME, pull, issue);

  await maintainer.comments(own, "/uat");
  expect(await story.lastSaid(own)).toMatch(/against #1 and #2.*Apples only.*Pears too/s);
  expect(jobs.calls[0]?.prompt).toContain("In the greenhouse");
  await maintainer.comments(fork, "/uat");
  expect(await story.lastSaid(fork)).toMatch(/against #1\..*#2: no writer wrote or linked it/s);
  expect(jobs.calls[1]?.prompt).not.toContain("Pears too");
});

test("a pull request in the merge queue gets no fix", async () => {
  const CI = { ".github/workflows/ci.yml": "name: CI\non: push\njobs: { test: {} }\n" };
  await using story = await startPull({
    files: CI,
    repository: { mergeQueue: true, requiredChecks: [{ context: "test" }] },
  });
  const { developer, jobs } = story;
  const before = await headOf(story);
  jobs.hold(({ role }) => role === "reviewer");
  await developer.comments(PULL, "/sw fix Add four");
  jobs.ciRun = () => {};
  const enqueue =
    "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
  const id = (await story.pull(PULL)).node_id;
  await developer.does((api) => api.graphql(enqueue, { id }));
  await story.release();
  expect(await story.lastSaid(PULL)).toMatch(/nothing was pushed.*in the merge queue/);
  await developer.comments(PULL, "/sw fix Add five");
  expect(await story.lastSaid(PULL)).toContain("in the merge queue");
  expect([await headOf(story), jobs.count("fixer")]).toEqual([before, 1]);
});

test("a draft that the reviewers cannot read is never pushed", async () => {
  await using story = await startPull({
    script: {
      fixer: (input) => (input.write(MINE, "a long line of words\n".repeat(25_000)), answers(input)),
    },
  });
  const before = await headOf(story);
  await story.developer.comments(PULL, "/sw fix Add many");
  expect(await story.lastSaid(PULL)).toMatch(/nothing was pushed.*cannot read the change to `src\/mine.txt`/);
  expect([await headOf(story), roles(story).join()]).toEqual([before, "fixer,verify"]);
});

test("what was deferred is given back if GitHub refuses the follow-up issue", async () => {
  await using story = await startPull();
  await story.colleague.comments(PULL, "/uat defer Add plurals, @developer.");
  refuses(story, (route) => route.endsWith("/issues"), 410);
  await story.developer.merges(PULL);
  await story.wait({ minutes: 30 });
  expect((await story.said(PULL)).slice(1)).toEqual([
    expect.stringMatching(/^@colleague GitHub refused.*Not today.*```\w*\nAdd plurals/s),
  ]);
});

test("a fork's ledger costs no request, and an unchanged pull request is judged in one", async () => {
  await using story = await startStory();
  const { developer, visitor, maintainer } = story;
  const [own, fork] = [await developer.opensPull(), await opensPullFromFork(story, visitor, APPLE)];
  async function requestsFor(act: () => Promise<unknown>) {
    const before = story.exchanges.length;
    await act();
    const sent = story.exchanges.slice(before).filter(({ who }) => who === SELF);
    return sent.map(({ method, route }) => `${method} ${route}`);
  }
  expect(await requestsFor(() => pushesToFork(story, visitor, { "a.txt": "a\n" }))).toEqual(
    await requestsFor(() => developer.pushes(BRANCH, { "a.txt": "a\n" })),
  );
  for (const pull of [own, fork]) {
    expect(await requestsFor(() => maintainer.reviews(pull, "COMMENT"))).toContain("POST /graphql");
    expect(await requestsFor(() => maintainer.reviews(pull, "COMMENT"))).toEqual(["POST /graphql"]);
    expect(await states(story, pull, "UAT")).toEqual(["success", "absent"]);
  }
});

test("a sheet's auditor gets the proof that was asked for with it, and /sw fix gets the auditor's faults", async () => {
  const fault = finding("IMPORTANT", "Pears are missing", { path: MINE, line: 1 });
  await using story = await startPull({
    config: { proof: PROOF },
    script: { auditor: ({ usual }) => ({ ...usual(), findings: [fault] }) },
  });
  const { developer, maintainer, jobs } = story;
  await developer.pushes(BRANCH, APPLE);
  await describes(developer, PULL, `Fixes #${await maintainer.opensIssue("Apples throw", "They do.")}`);
  jobs.hold(({ ticket }) => ticket.kind === "verify" && ticket.proof !== null);
  await maintainer.comments(PULL, "/sw proof\n/uat");
  await story.release();
  expect(jobs.callsOf("auditor")[0]?.context.verification.map(({ stage }) => stage)).toContain("proof-base");
  expect(await story.lastSaid(PULL)).toMatch(
    /comment `\/sw fix`.*C1 \| This issue is resolved: Apples throw/s,
  );

  await maintainer.comments(PULL, "/sw fix and add four");
  expect(jobs.callsOf("fixer")[0]?.context.findings).toMatchObject([
    { id: "REQUEST" },
    { id: "A1", title: fault.title, path: MINE },
  ]);
  expect((await story.said(PULL)).join()).toMatch(
    /Working on your request and 1 fault on the sheet.*Pears are missing.*changed in/s,
  );
});
