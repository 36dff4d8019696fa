import { expect, test } from "vitest";
import { REPO } from "../support/story/person.ts";
import { configFile, startAcceptedTask, startStory } from "../support/story/story.ts";
import { finding, Outcome, planOf, type Script } from "../support/story/toy-agent.ts";

test("an exhausted budget of rounds asks a person, who can add rounds or waive", async () => {
  await using story = await startAcceptedTask({
    config: { review: { rounds: 1, reviewers: 1 } },
    script: {
      reviewer: ({ count, usual }) => ({ ...usual(), findings: [finding("BLOCKER", `Fault ${count}`)] }),
    },
  });
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  expect([jobs.count("fixer"), jobs.count("reviewer")], "work never ends on a fix").toEqual([1, 2]);
  expect(await story.lastSaid(1)).toMatch(
    /^@maintainer .*used its budget of 1 fix round[^]*B2[^]*\/sw budget 3/,
  );
  expect(await story.labels(1)).toEqual(["sw:needs-you", "sw:phase/review", "sw:severity/blocker"]);
  expect(await story.gate(pull)).toBe("failure");

  await maintainer.comments(1, "/sw budget 2");
  expect(jobs.count("fixer")).toBe(2);
  await maintainer.comments(pull, "/sw waive B3 We can live with it.");
  expect(await story.lastSaid(pull)).toContain("**Waived** by maintainer: We can live with it.");
});

test("a retry learns why it was rejected, and a round that improves nothing stops early", async () => {
  await using story = await startAcceptedTask({
    config: { review: { rounds: "unlimited", reviewers: 1 } },
    script: {
      reviewer: ({ count, usual }) =>
        count === 1
          ? { ...usual(), findings: [finding("IMPORTANT", "No colour")] }
          : {
              ...usual(),
              vote: "REVISE",
              judgements: [{ id: "I1", verdict: "open", reason: "Still grey." }],
            },
    },
  });
  expect(story.jobs.count("fixer")).toBe(1);
  expect(await story.lastSaid(1)).toContain("improved nothing");

  await story.maintainer.comments(1, "/sw retry Make it red.");
  const { context } = story.jobs.callsOf("fixer")[1] ?? {};
  expect(context?.findings).toMatchObject([
    { id: "I1", answer: { explanation: "Mended." }, keptOpenBecause: "Still grey." },
  ]);
  expect(context?.capsules).toHaveLength(2);
  expect(story.jobs.count("fixer")).toBe(2);
});

test("outages back off, use up no round or attempt, and after five in a row ask a person", async () => {
  const outage = new Outcome({ outcome: "outage", reason: "The provider answered 529." });
  await using story = await startAcceptedTask({
    config: { review: { rounds: 0, reviewers: 1 } },
    script: { reviewer: ({ count, usual }) => (count <= 5 ? outage : usual()) },
  });
  const { jobs } = story;
  expect(await story.status()).toMatch(/after an outage[^]*529/);
  for (const [index, seconds] of [30, 60, 120, 240].entries()) {
    await story.wait({ seconds: seconds - 1 });
    expect(jobs.count("reviewer")).toBe(index + 1);
    await story.wait({ seconds: 1 });
  }
  expect(await story.lastSaid(1)).toContain("met 5 outages in a row");

  await story.maintainer.comments(1, "/sw retry");
  expect(jobs.callsOf("reviewer").at(-1)).toMatchObject({ context: { round: 1, failedAttempts: [] } });
  expect(await story.gate(await story.pullOf("task"))).toBe("action_required");
});

test("a refused key asks a person at once, and a usage limit pauses the task until it lifts", async () => {
  await using story = await startStory();
  const { maintainer, jobs } = story;
  jobs.script = {
    scout: () => new Outcome({ outcome: "outage", cause: "sign-in", reason: "Set ANTHROPIC_API_KEY." }),
  };
  await maintainer.labels(await maintainer.opensIssue());
  expect(await story.lastSaid(1)).toMatch(/cannot start[^]*ANTHROPIC_API_KEY/);

  const resumeAt = story.clock.now() + 3 * 3600_000;
  jobs.script = {
    scout: () => new Outcome({ outcome: "outage", cause: "usage-limit", resumeAt, reason: "Limit hit." }),
  };
  await maintainer.comments(1, "/sw retry");
  expect(await story.status()).toMatch(
    /Paused by the model provider's usage limit[^]*goes on at 2027-01-02 15:00 UTC/,
  );
  jobs.script = {};
  await story.wait({ minutes: 170 });
  expect(jobs.count("scout")).toBe(2);
  await story.wait({ minutes: 10 });
  expect(jobs.callsOf("scout").at(-1)).toMatchObject({ tier: "small", context: { failedAttempts: [] } });
  expect(await story.lastSaid(1)).toContain("## Plan");
});

test("an Action that is too old asks a person to run init, after one try", async () => {
  await using story = await startStory();
  const { maintainer, jobs } = story;
  jobs.tamper = (upload) => ({ ...upload, result: '{ "version": 0 }' });
  await maintainer.labels(await maintainer.opensIssue());

  expect(await story.lastSaid(1)).toMatch(/cannot start[^]*Action is too old[^]*slicewise init/);
  expect(jobs.runs.map(({ role }) => role).sort()).toEqual(["scout", "verify"]);
});

test("a run that never starts, hangs, is cancelled or loses its artifact is noticed and retried", async () => {
  await using story = await startStory();
  const { maintainer, jobs } = story;
  story.github.intercept(({ route }) =>
    route?.endsWith("/dispatches")
      ? { when: "before", status: 200, body: { workflow_run_id: 1, run_url: "", html_url: "" } }
      : undefined,
  );
  await maintainer.labels(await maintainer.opensIssue());
  story.github.intercept(undefined);
  jobs.hold(({ role }) => role === "scout");
  await story.wait({ minutes: 5 });
  expect(await story.status()).toContain("no run appeared");

  await story.wait({ minutes: 1 });
  await story.wait({ minutes: 120 });
  expect(await story.status()).toContain("had not finished 90 minutes after its time limit");
  expect(jobs.held.size, "it is cancelled").toBe(0);

  await story.wait({ minutes: 1 });
  await maintainer.does((api) =>
    api.actions.cancelWorkflowRun({ ...REPO, run_id: [...jobs.held.keys()][0] ?? 0 }),
  );
  expect(await story.status()).toContain("The run ended (cancelled)");

  jobs.release();
  jobs.tamper = (upload) => ({ ...upload, result: null });
  await story.wait({ minutes: 2 });
  await story.wait({ seconds: 20 });
  expect(await story.status()).toContain("without leaving a result");

  jobs.tamper = (upload) => upload;
  await story.wait({ minutes: 4 });
  expect(await story.lastSaid(1)).toContain("## Plan");
  expect(await story.status(), "runs that left no account may have spent money").toContain(
    "plus an unknown amount",
  );
});

test("work that outlasts the App's one-hour token is still committed, and signed", async () => {
  await using story = await startAcceptedTask(
    { repository: { rules: { branches: "all", signatures: true } } },
    ({ jobs }) => jobs.hold(({ role }) => role === "builder"),
  );
  await story.wait({ minutes: 90 });
  story.github.intercept(({ who }) => {
    if (who !== "slicewise[bot]") return undefined;
    story.github.intercept(undefined);
    return { when: "before", status: 401, body: { message: "Bad credentials" } };
  });
  await story.release();
  story.errors.splice(0);
  await story.wait({ minutes: 1 });

  const { head } = await story.pull(await story.pullOf("task"));
  const { data } = await story.maintainer.api.repos.getCommit({ ...REPO, ref: head.sha });
  expect(data.commit.verification?.verified).toBe(true);
  expect(data.commit.message).toBe("Add apple\n\nAdds the word apple.\n\nSlice s1 of #1.");
  expect(story.jobs.count("builder")).toBe(1);
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.file("src/apple.txt")).toBe("apple\n");
});

const costing = (usage: object): Script => ({
  builder: ({ usual }) => new Outcome({ report: usual(), usage }),
});

test("the dollar limit counts what is in flight, and asks a person before it would be passed", async () => {
  await using story = await startAcceptedTask(
    {
      plan: planOf("apple", "pear", "plum", "fig"),
      config: { limits: { taskUsd: 4, parallel: 9 } },
      script: costing({ usd: 1, inputTokens: 1000, outputTokens: 200 }),
    },
    ({ jobs }) => jobs.hold(({ role }) => role === "builder"),
  );
  expect(story.jobs.held.size, "a fourth cap of $1 would pass $4").toBe(3);
  await story.release();
  expect(story.jobs.count("reviewer")).toBe(0);
  expect(await story.said(1)).toEqual([
    expect.stringContaining("## Plan"),
    expect.stringMatching(/budget of \$4\.00 has no room for the next run[^]*\/sw budget \$\d+/),
  ]);
  const status = await story.status();
  expect(status).toMatch(/\*\*Cost:\*\* \$3\.05 · 3,600 tokens · 10 runs · 10 Actions minutes/);
  expect(status).toContain("| s1 | 2 | $1.00 | 1,200 | 2 |");
  expect(status).toMatch(/\| \[Building s1\]\(.*\) \| medium \| done \| \$1\.00 \| 1,200 \| 1 \|/);

  story.jobs.hold(({ role }) => role === "reviewer");
  await story.maintainer.comments(1, "/sw budget $30");
  expect(story.jobs.count("reviewer")).toBeGreaterThan(0);
});

test("an unknown cost is shown as unknown, and the run cap binds even with an unlimited budget", async () => {
  await using story = await startAcceptedTask({
    config: { review: { rounds: "unlimited", reviewers: 1 }, limits: { taskRuns: 10 } },
    script: {
      ...costing({}),
      reviewer: ({ count, usual }) => ({ ...usual(), findings: [finding("BLOCKER", `Fault ${count}`)] }),
    },
  });
  expect(story.jobs.runs).toHaveLength(10);
  expect(await story.lastSaid(1)).toMatch(/limit of 10 runs[^]*limits\.taskRuns/);
  expect(await story.status()).toContain("| s1 | 6 | at least $0.03 |");
});

test("runs of unknown cost use up the dollar limits: by the proxy's count, or with no account by their cap", async () => {
  await using story = await startStory({
    config: { limits: { taskUsd: 4, dailyUsd: 4 } },
    script: { scout: () => new Outcome({ outcome: "failed", reason: "Lost.", usage: { nominalUsd: 0.5 } }) },
  });
  const { maintainer, jobs } = story;
  jobs.tamper = (upload, { role }) => {
    if (role !== "scout") return upload;
    const cancelled = { kind: "error", reason: "Cancelled.", usage: [{ nominalUsd: 0.75 }] };
    const result = [null, { ...(upload.result as any), ...cancelled }][jobs.count("scout") - 1];
    return result === undefined ? upload : { ...upload, result };
  };
  await maintainer.labels(await maintainer.opensIssue());
  for (const seconds of [20, 30, 60]) await story.wait({ seconds });

  expect(jobs.count("scout")).toBe(5);
  expect(await story.lastSaid(1)).toMatch(
    /budget of \$4\.00[^]*\$3\.25 is counted for runs whose cost is unknown/,
  );
  expect(await story.status()).toContain("an unknown amount");

  await maintainer.labels(await maintainer.opensIssue());
  expect(await story.status(2)).toContain("daily limit of $4.00");
});

test("parallel and daily limits hold across the tasks of a repository, and the App owns the queue", async () => {
  await using story = await startStory({ config: { limits: { parallel: 1, dailyRuns: 4 } } });
  const { maintainer, jobs } = story;
  jobs.hold(() => true);
  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.labels(await maintainer.opensIssue());
  expect(jobs.runs).toHaveLength(1);
  expect(await story.status(2)).toContain("queued behind other runs");

  await story.release();
  expect(jobs.runs).toHaveLength(4);
  expect([await story.status(1), await story.status(2)].join()).toContain("daily limit of 4 runs");

  await story.wait({ minutes: 12 * 60 });
  for (const task of [1, 2]) expect(await story.lastSaid(task)).toContain("## Plan");
});

test("each role runs on its tier, unless the config or the plan says otherwise", async () => {
  const plan = planOf("apple", "pear");
  Object.assign(plan.slices[1] ?? {}, { tier: "large" });
  await using story = await startAcceptedTask({
    plan,
    config: {
      models: { large: "big-model" },
      roles: { auditor: { agent: { command: "other" }, tier: "medium", effort: "high" } },
    },
  });
  const calls = story.jobs.runs.flatMap(({ ticket }) =>
    ticket.kind === "agent" ? ticket.calls.slice(0, 1) : [],
  );
  expect(new Set(calls.map(({ role, tier, access }) => `${role} ${tier} ${access}`))).toEqual(
    new Set([
      "scout small read",
      "planner large read",
      "plan-reviewer large read",
      "builder medium write",
      "builder large write",
      "reviewer large read",
      "scribe small read",
      "auditor medium read",
    ]),
  );
  expect(calls.find(({ role }) => role === "planner")).toMatchObject({
    model: "big-model",
    agent: { command: "toy" },
  });
  expect(calls.at(-1)).toMatchObject({
    role: "auditor",
    model: null,
    agent: { command: "other" },
    effort: "high",
  });
});

test("a role that has another vendor's agent is not given the first vendor's model", async () => {
  await using story = await startStory({
    config: { agent: "claude", models: { large: "opus" }, roles: { "plan-reviewer": { agent: "codex" } } },
  });
  await story.maintainer.labels(await story.maintainer.opensIssue());
  const calls = story.jobs.runs.flatMap(({ ticket }) => (ticket.kind === "agent" ? ticket.calls : []));
  expect(calls.find(({ role }) => role === "planner")).toMatchObject({ agent: "claude", model: "opus" });
  expect(calls.at(-1)).toMatchObject({ agent: "codex", tier: "large", model: null });
});

test("NEEDS_CONTEXT sends a scout and moves up a tier; if that does not help, a person is asked", async () => {
  await using story = await startAcceptedTask({
    files: {
      "AGENTS.md": "Words are lower case.\n",
      "src/AGENTS.md": "One word a line.\n",
      "docs/AGENTS.md": "Be brief.\n",
    },
    script: {
      builder: ({ count, usual }) =>
        count > 2 ? usual() : { ...usual(), status: "NEEDS_CONTEXT", summary: "Which apple?" },
    },
  });
  const { jobs } = story;
  expect(jobs.callsOf("scout").at(-1)?.context.question).toBe("Which apple?");
  expect(jobs.callsOf("builder")[1]).toMatchObject({
    tier: "large",
    context: { research: [{ question: "Which apple?" }] },
  });
  expect(jobs.callsOf("builder")[1]?.context.conventions.map(({ path }) => path)).toEqual([
    "AGENTS.md",
    "src/AGENTS.md",
  ]);
  expect(await story.lastSaid(1)).toMatch(/Building s1 is stuck[^]*Which apple\?/);
  expect(await story.branches(), "what it wrote meanwhile is not used").toEqual(["main"]);

  await story.maintainer.comments(1, "/sw retry The red one.");
  expect(await story.gate(await story.pullOf("task"))).toBe("action_required");
});

test("a base that is already red is reported before any slice is paid for", async () => {
  await using story = await startAcceptedTask({ files: { "src/first.txt": "broken\n" } });
  expect(await story.lastSaid(1)).toMatch(/^@maintainer \*\*The default branch already fails verification/);
  expect(story.jobs.count("builder")).toBe(0);

  story.jobs.hold(({ role }) => role === "builder");
  await story.developer.pushes("main", { "src/first.txt": "first\n", ".github/slicewise.yml": configFile() });
  expect(story.jobs.count("builder")).toBe(1);
});

test("a default branch that moves does not restart its verification", async () => {
  await using story = await startAcceptedTask({}, ({ jobs }) => jobs.hold(({ role }) => role === "verify"));
  await story.developer.pushes("main", { "README.md": "# Moved\n" });
  await story.sweep();
  expect(story.jobs.count("verify")).toBe(1);
  expect(story.jobs.held.size).toBe(1);
});
