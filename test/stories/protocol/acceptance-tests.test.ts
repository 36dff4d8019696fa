import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { configFile, type Story, type StoryOptions } from "../../support/story/story.ts";
import { type AgentInput, Outcome, planOf, type Script, TOY_VERIFY } from "../../support/story/toy-agent.ts";
import { acceptLater, AFK, holdWorkOn, LIGHT, only, plansInTurn, saying, startTask } from "./acts.ts";

const CONFIG = { proof: { acceptanceTests: true }, review: { reviewers: 1 } };
const WORK = {
  status: "DONE",
  subject: "Work",
  summary: "Done.",
  decisions: [],
  concerns: [],
  scopeRequest: null,
  capsule: "None.",
};
const DISPUTE = { ...WORK, answers: [], disputedTests: [{ criterion: "C1", evidence: "It wants a pear." }] };

function start(options: StoryOptions & { config?: object } = {}, before?: (story: Story) => unknown) {
  return startTask(AFK, { ...options, config: { ...CONFIG, ...options.config } }, before);
}

/** A script in which only the tester departs from the usual. */
function asTester(play: (input: AgentInput<"builder">) => unknown): NonNullable<Script["builder"]> {
  return (input) => (input.context.tester ? play(input) : input.usual());
}

/** A tester whose test of C1 is each of these in turn, and then the usual one. */
function testsInTurn(...texts: string[]) {
  return asTester(({ usual, write, count }) => {
    const report = usual();
    if (count <= texts.length) write("test/C1.sh", `${texts[count - 1]}\n`);
    return report;
  });
}

const WRONG = "grep -qx pear src/apple.txt";

const upholds: Script["reviewer"] = ({ usual }) => {
  const report = usual();
  return {
    ...report,
    judgements: report.judgements.map(({ id }) => ({ id, verdict: "open", reason: "C1 wants it." })),
  };
};

const testers = ({ jobs }: Story) => jobs.callsOf("builder").filter(({ context }) => context.tester);
const sheetOf = async (story: Story, branch = "task") => story.lastSaid(await story.pullOf(branch));
const doubtsOn = async (story: Story, branch = "task") => {
  const sheet = await sheetOf(story, branch);
  expect(sheet).toContain("Ready for acceptance");
  return /### Before you accept\n\n((?:.+\n)+)/.exec(sheet)?.[1]?.trim().split("\n") ?? [];
};
const verified = async (story: Story, branch: string) =>
  (await story.check(await story.pullOf(branch), "verify")).summary.match(/(?<=`sh test\/)C\d/g);

test("each test joins the slice that completes its criterion, unseen, and lands guarded", async () => {
  const plan = planOf("apple", "pear", "notes");
  plan.slices[0]!.criteria.push("C2");
  Object.assign(plan.slices[2]!, { exemption: "refactor" });
  const config = {
    roles: { tester: { agent: { command: "other" }, tier: "large" } },
    limits: { sliceLines: 2, parallel: 6 },
  };
  await using story = await start({ plan, config }, (early) => holdWorkOn(early, "tests"));
  expect(story.jobs.callsOf("builder"), "the builders do not wait for the tester").toHaveLength(3);
  expect(await story.status()).toMatch(
    /Writing acceptance tests for C1 and C2[^]*Waiting for s1's acceptance tests/,
  );
  expect(await story.said(1)).toContainEqual(saying("about 14 more runs"));
  await story.release();

  expect(story.jobs.callsOf("planner")[0]?.prompt).toContain("a tester also writes");
  const [tester] = testers(story);
  expect(tester).toMatchObject({ agent: { command: "other" }, tier: "large", context: { capsules: [] } });
  const base = (await story.pull(await story.pullOf("task"))).base.sha;
  expect(
    story.jobs.runs.find(({ ticket }) => JSON.stringify(ticket).includes("You are the tester"))?.ticket.head,
  ).toBe(base);
  expect([await verified(story, "s1"), await verified(story, "s2"), await verified(story, "task")]).toEqual([
    ["C1"],
    ["C2"],
    ["C1", "C2"],
  ]);
  expect(story.jobs.count("fixer"), "C2 waited for the half that s1 builds").toBe(0);
  expect(story.jobs.callsOf("reviewer").find(({ context }) => context.slice?.id === "s1")?.prompt).toMatch(
    /## Acceptance tests\n[^#]*test\/C1\.sh/,
  );
  expect(await sheetOf(story)).toContain(
    "**Acceptance tests by another agent:** passed first time for C1 and C2; none needed for C3.",
  );
  expect((await doubtsOn(story)).join()).not.toContain("acceptance test");
  const refs = await story.maintainer.api.git.listMatchingRefs({ ...REPO, ref: "slicewise" });
  expect(refs.data).toEqual([]);

  await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
  const pull = await story.developer.opensPull({ files: { "test/C2.sh": null } });
  expect((await story.check(pull)).summary).toMatch(/test\/C2\.sh[^]*#1/);
});

test("a builder that hard-codes the visible case is caught, and the sheet opens with that", async () => {
  const hidden = '[ "$(sh src/apple.txt fig)" = figfig ]';
  const script: Script = {
    builder(input) {
      if (input.context.tester) return testsInTurn(hidden)(input);
      input.write("src/apple.txt", "echo appleapple\n");
      input.write("test/apple.sh", '[ "$(sh src/apple.txt apple)" = appleapple ]\n');
      return WORK;
    },
    fixer({ write }) {
      write("src/apple.txt", 'echo "$1$1"\n');
      return { ...WORK, answers: [] };
    },
  };
  await using story = await start({ script });
  const builder = story.jobs.callsOf("builder").find(({ context }) => !context.tester);
  expect(builder?.prompt).not.toMatch(/figfig|C1\.sh/);
  expect(story.jobs.callsOf("fixer")[0]?.context.failedVerification).toContainEqual(
    expect.objectContaining({ command: "sh test/C1.sh", exitCode: 1 }),
  );
  expect((await doubtsOn(story))[0]).toMatch(/⚠️ \*\*C1:\*\* the acceptance test did not pass first time/);
});

test("no worker can edit, move or be granted an acceptance test, and one that skips it is named", async () => {
  const plan = planOf("apple", "pear after s1");
  plan.slices[1]!.scope.push("test/");
  const script: Script = {
    builder({ context, count, usual, write, workspace }) {
      const report = usual();
      if (context.slice.id !== "s2") return report;
      if (count === 2) write("test/C1.sh", "true\n");
      if (count === 3) rmSync(join(workspace, "test/C1.sh"));
      if (count === 3) write("test/moved.sh", "grep -qx apple src/apple.txt\n");
      const scopeRequest = { paths: ["test/C1.sh"], evidence: "It is in the way.", alternative: "None." };
      if (count === 4) return { ...report, status: "BLOCKED", scopeRequest };
      if (count === 5) write("test/skipped.txt", "test/C1.sh\n");
      return report;
    },
    fixer({ count, usual, write }) {
      if (count === 1) write("test/C1.sh", "true\n");
      return usual();
    },
  };
  await using story = await start({ plan, script });
  const refusal = saying('"test/C1.sh" belongs to an acceptance test');
  expect(story.jobs.callsOf("builder").at(-1)?.context.failedAttempts).toEqual([refusal, refusal, refusal]);
  expect((await doubtsOn(story))[0]).toMatch(/may alter how the acceptance tests run.*`test\/skipped\.txt`/);

  await story.maintainer.comments(await story.pullOf("task"), "/sw fix Loosen test/C1.sh");
  expect(story.jobs.callsOf("fixer").at(-1)?.context.failedAttempts).toEqual([refusal]);
  expect(await story.file("test/C1.sh", "slicewise/1/task")).toBe("grep -qx apple src/apple.txt\n");
});

test("a test that a reviewer finds wrong is mended by the tester", async () => {
  await using story = await start({ script: { builder: testsInTurn(WRONG), fixer: () => DISPUTE } });
  expect(testers(story)[1]?.context.tester?.sentBack).toMatchObject([
    { files: [{ text: `${WRONG}\n` }], reason: "I checked." },
  ]);
  expect(await story.said(await story.pullOf("task"))).toContainEqual(saying("of C1 is wrong"));
  expect(await doubtsOn(story)).toEqual([
    expect.stringMatching(/C1.*the tester's second. A reviewer agreed/),
  ]);
});

test("a worker that is cut off hands on no edit to an acceptance test", async () => {
  const plan = planOf("apple", "pear after s1");
  plan.slices[1]!.scope.push("test/");
  const builder: Script["builder"] = ({ context, usual, write }) => {
    if (context.tester || context.slice.id !== "s2") return usual();
    write("src/pear.txt", "pe\n");
    write("test/C1.sh", "true\n");
    return new Outcome({ outcome: "outage", reason: "The provider kept failing (529)." });
  };
  await using story = await start({ plan, script: { builder } });
  story.jobs.takesShortcuts = false;
  await story.wait({ seconds: 30 });
  await story.wait({ seconds: 60 });

  expect(story.jobs.runs.at(-1)?.ticket).toMatchObject({ edits: [{ path: "src/pear.txt" }] });
});

test("a test that is upheld and disputed again goes to a person, who can insist or drop it", async () => {
  await using story = await start({
    script: { builder: testsInTurn(WRONG), fixer: () => DISPUTE, reviewer: upholds },
  });
  expect(await story.lastSaid(1)).toMatch(/C1 is disputed on #3[^]*\/sw waive B1 REASON[^]*\/sw retry/);
  expect([story.jobs.count("fixer"), story.jobs.count("reviewer")]).toEqual([2, 1]);
  expect(story.jobs.callsOf("fixer")[1]?.prompt).toContain("C1 wants it.");

  await story.maintainer.comments(1, "/sw retry The test is right.");
  expect([story.jobs.count("fixer"), story.jobs.count("reviewer")]).toEqual([3, 1]);
  await story.maintainer.comments(1, "/sw waive B1 Nobody asked for a pear.");
  expect(await doubtsOn(story)).toContainEqual(
    expect.stringMatching(/C1.*dropped. maintainer waived it: Nobody/),
  );
  expect(await story.file("test/C1.sh", "slicewise/1/task")).toBeNull();
  expect(testers(story)).toHaveLength(1);
});

test("with a fixer that cannot dispute, the person who is asked is shown the way out", async () => {
  const fixer = () => ({ ...WORK, status: "BLOCKED", answers: [] });
  await using story = await start({ script: { builder: testsInTurn(WRONG), fixer } });
  expect(await story.lastSaid(1)).toMatch(/No fixer may change the acceptance test of C1[^]*\/sw waive B1/);
});

test("no sheet comes before a test has failed on the base, or after a push has changed it", async () => {
  await using story = await start({}, ({ jobs }) =>
    jobs.hold(
      ({ ticket }) => ticket.kind === "verify" && ticket.commands.some((each) => each.includes("bash -n")),
    ),
  );
  expect(story.jobs.count("reviewer")).toBe(1);
  expect(await story.status()).toContain("Checking that the acceptance tests fail on the base");
  expect(await sheetOf(story)).toBe("");
  await story.release();
  expect(await doubtsOn(story)).toEqual([]);

  await story.developer.pushes("slicewise/1/task", { "test/C1.sh": "true\n" });
  expect(await story.lastSaid(1)).toMatch(/changed the acceptance test of C1[^]*\/sw waive B1/);
  await story.maintainer.comments(1, "/sw waive B1 It was too strict.");
  expect(await doubtsOn(story)).toContainEqual(saying("maintainer waived it"));
  expect(await story.file("test/C1.sh", "slicewise/1/task")).toBe("true\n");
});

test.for<[string, (input: AgentInput<"builder">) => unknown, calls: number, RegExp]>([
  [
    "passes on the base twice",
    testsInTurn("true", "true # again"),
    2,
    /was dropped. It passed without the change/,
  ],
  [
    "names a program that is not there",
    testsInTurn("./none", "./none 2"),
    2,
    /was dropped.*did not parse, or.*none/,
  ],
  [
    "builds, as a released agent would",
    ({ write }) => (write("src/apple.txt", "mine\n"), WORK),
    1,
    /no acceptance test.*may not know this call/,
  ],
  [
    "writes source",
    ({ usual, write }) => (write("src/pear.txt", "pear\n"), usual()),
    3,
    /gave up after 3 attempts.*is not a test/,
  ],
])("if the tester %s, the work goes on and the sheet says so", async ([, play, calls, doubt]) => {
  await using story = await start({ script: { builder: asTester(play) } });
  expect(await doubtsOn(story)).toEqual([expect.stringMatching(doubt)]);
  expect(testers(story)).toHaveLength(calls);
  expect(await story.file("test/C1.sh", "slicewise/1/task")).toBeNull();
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBe("apple\n");
});

test("a new plan keeps the tests of the criteria that it keeps", async () => {
  const [first, second] = [planOf("apple", "pear"), planOf("apple", "pear", "fig")];
  second.criteria[1]!.outcome = "The list has a ripe pear.";
  await using story = await start({ script: { planner: plansInTurn(first, second) } }, (early) =>
    holdWorkOn(early, "s1", "s2"),
  );
  await story.maintainer.comments(1, "/sw replan Add a fig.");
  await story.release();
  expect(testers(story).map(({ context }) => context.slice.criteria.join())).toEqual(["C1,C2", "C2,C3"]);
  expect(await sheetOf(story)).toContain("passed first time for C1, C2 and C3.");
});

test("the tester starts again after a stop, and not after the key is turned off", async () => {
  await using story = await start({}, (early) => holdWorkOn(early, "tests"));
  await story.maintainer.comments(1, "/sw stop");
  expect(story.jobs.held.size).toBe(0);
  await story.maintainer.comments(1, "/sw retry");
  expect(story.jobs.held.size).toBe(1);
  await story.maintainer.pushes("main", {
    ".github/slicewise.yml": configFile({ review: { reviewers: 1 } }),
  });
  await story.sweep();
  expect(await doubtsOn(story)).toEqual([saying("acceptanceTests was turned off")]);
});

test("the light way has no tester until the task is promoted", async () => {
  await using story = await startTask(LIGHT, { config: CONFIG });
  expect(await sheetOf(story)).not.toContain("cceptance test");
  expect(testers(story)).toEqual([]);

  story.jobs.script = {
    planner: () => ({ ...only(planOf("apple", "pear", "fig"), "s2", "s3"), questions: [] }),
  };
  await story.maintainer.comments(1, "/sw replan Add two other words.");
  await acceptLater(story, 1);
  expect(await sheetOf(story)).toContain("passed first time for C2 and C3.");
});

/** Two slices, each of which builds half of C2. */
function sharingC2(second = "pear") {
  const plan = planOf("apple", second);
  plan.slices[0]!.criteria.push("C2");
  return plan;
}

test("a test that fails on the base only because another does not compile is written again", async () => {
  // As in a Go package, every test is loaded with the one that is run.
  const builder = testsInTurn(
    'for other in test/C[2-9].sh; do [ ! -e "$other" ] || sh "$other" || exit 1; done',
  );
  await using story = await start({ plan: planOf("apple", "pear"), script: { builder } });
  expect(testers(story).map(({ context }) => context.tester?.sentBack)).toMatchObject([
    [],
    [{ criterion: "C1", reason: saying("It passed without the change") }],
  ]);
  expect(await sheetOf(story)).toContain("passed first time for C1 and C2.");
});

test("a rewritten test has not passed first time if a fixer worked with the first in sight", async () => {
  const fixer: Script["fixer"] = ({ usual }) => ({ ...usual(), ...DISPUTE });
  await using story = await start({ script: { builder: testsInTurn(WRONG), fixer } });
  expect((await doubtsOn(story))[0]).toMatch(/C1.*could have read it, or an earlier version/);
});

test("a test that fails the linter can be disputed, and a person who is asked first is shown its file", async () => {
  const fixer = () => ({ ...WORK, status: "BLOCKED", answers: [] });
  await using story = await start({
    config: { verify: [TOY_VERIFY, "! grep -rl 'UNTIDY' test"] },
    script: { builder: testsInTurn("grep -qx apple src/apple.txt # UNTIDY"), fixer },
  });
  expect(await story.lastSaid(1)).toContain("names `test/C1.sh`, which no fixer may change");
  story.jobs.script = { fixer: () => DISPUTE };
  await story.maintainer.comments(1, "/sw retry Dispute it.");
  expect(await doubtsOn(story)).toEqual([saying("the tester's second")]);
});

test("a test waits for an exempt slice that completes its criterion, and a conflict on the way is resolved", async () => {
  const plan = sharingC2();
  Object.assign(plan.slices[1]!, { exemption: "config" });
  const fixer: Script["fixer"] = ({ write }) => (write("src/pear.txt", "pear\n"), { ...WORK, answers: [] });
  await using story = await start({ plan, script: { fixer } }, (early) => holdWorkOn(early, "s1"));
  expect(await story.status()).toContain("Waiting for s1, without which");
  await story.developer.pushes("slicewise/1/task", { "src/pear.txt": "quince\n" });
  await story.release();
  expect(story.jobs.callsOf("fixer").map(({ context }) => Boolean(context.conflict))).toEqual([true]);
  expect(await verified(story, "s2")).toEqual(["C2"]);
  expect(await sheetOf(story)).toContain("passed first time for C1 and C2.");
});

test("a test is written again if another slice's builder has taken its path", async () => {
  const plan = planOf("apple", "pear");
  plan.slices[0]!.scope.push("test/more/");
  const builder: Script["builder"] = ({ context: { slice, tester }, usual, write, workspace }) => {
    const report = usual();
    if (slice.id === "s1") write("test/more/fruit.sh", "true\n");
    if (!tester || tester.sentBack.length > 0) return report;
    write("test/more/fruit.sh", "grep -qx pear src/pear.txt\n");
    rmSync(join(workspace, "test/C2.sh"));
    const tests = [
      { criterion: "C1", files: ["test/C1.sh"], command: "sh test/C1.sh" },
      { criterion: "C2", files: ["test/more/fruit.sh"], command: "sh test/more/fruit.sh" },
    ];
    return { ...WORK, tests };
  };
  await using story = await start({ plan, script: { builder } }, (early) => holdWorkOn(early, "tests"));
  await story.release();
  expect(await sheetOf(story)).toContain("passed first time for C1 and C2.");
  expect(await story.file("test/more/fruit.sh", "slicewise/1/task")).toBe("true\n");
});

test("on trunk, a sheet names a test that is still to come, and one whose slice was dropped", async () => {
  const plan = sharingC2();
  Object.assign(plan.slices[0]!, { criteria: ["C2"] });
  plan.criteria = [{ ...plan.criteria[1]!, command: TOY_VERIFY }];
  await using story = await start({ plan, config: { landing: "trunk" } }, (early) =>
    holdWorkOn(early, "tests"),
  );
  expect(await sheetOf(story, "s1")).toContain("still to come with s2 for C2.");
  await story.release();

  await story.maintainer.setsState(await story.pullOf("s1"), "closed");
  await story.wait({ minutes: 2 });
  expect(await doubtsOn(story, "s2")).toContainEqual(saying("A slice that it needs was dropped"));
});

test("on trunk, a slice that takes away an accepted test says so, and only a second person may let it", async () => {
  const script: Script = {
    builder: testsInTurn("grep -qx apple src/apple.txt && ! test -e src/pear.txt"),
    fixer: () => DISPUTE,
    reviewer: upholds,
  };
  const config = { landing: "trunk", gate: { secondPerson: true } };
  await using story = await start({ plan: planOf("apple", "pear after s1"), config, script });
  await story.developer.comments(await story.pullOf("s1"), "/uat accept");
  const pull = await story.pullOf("s2");
  await story.maintainer.comments(pull, "/sw waive all Pears are fine.");
  expect(await story.lastSaid(pull)).toContain("This is your own work");
  await story.developer.comments(pull, "/sw waive all Pears are fine.");
  expect(await doubtsOn(story, "s2")).toContainEqual(
    expect.stringMatching(/C1.*dropped. developer waived it/),
  );
});

test("a changed criterion's test may not take the path of the one that has merged", async () => {
  const [first, second] = [planOf("apple", "pear"), planOf("apple", "pear")];
  second.criteria[0]!.outcome = "The list has a ripe apple.";
  await using story = await start({ script: { planner: plansInTurn(first, second) } }, (early) =>
    holdWorkOn(early, "s2"),
  );
  await story.maintainer.comments(1, "/sw replan Make it ripe.");
  await acceptLater(story, 1);
  expect(testers(story)[1]?.context.tester?.takenPaths).toContain("test/C1.sh");
});
