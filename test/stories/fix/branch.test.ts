/** `/sw fix` never takes anything from a person's branch, and never lets its own commit land unseen. */

import { expect, test } from "vitest";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import { configFile, SELF, type Story } from "../../support/story/story.ts";
import { onLine, openIds, retargets } from "../gates/acts.ts";
import { backUp, sweepUntil } from "../recovery/acts.ts";
import {
  BOT,
  BRANCH,
  commitsOf,
  enablesAutoMerge,
  headOf,
  MINE,
  PULL,
  pushIn,
  resets,
  roles,
  scratchRefs,
  startPull,
} from "./acts.ts";

const AUTO_MERGE = { repository: { allowsAutoMerge: true } };
const LOST = { when: "after", status: 502 } as const;

/** Acts just as the App's push reaches GitHub, when no snapshot can have shown it. */
function atPush(story: Story, act: (commit: string) => Promise<typeof LOST | void>) {
  story.github.intercept(async (request) => {
    const commit = pushIn(request);
    if (!commit) return undefined;
    story.github.intercept(undefined);
    return (await act(commit)) ?? undefined;
  });
}

/** The push takes effect, and the App hears nothing more from GitHub. */
function diesAtPush(story: Story) {
  atPush(story, async () => {
    story.github.intercept(({ who }) => (who === SELF ? { when: "before", status: 500 } : undefined));
    return LOST;
  });
}

function commitsLate({ github }: Story) {
  const files = new Map([["src/late.txt", "late\n"]]);
  return github.commitFiles(FULL_NAME, { branch: BRANCH, files, message: "Late", by: "developer" });
}

async function isMerged(story: Story) {
  return (await story.pull(PULL)).merged;
}

test("auto-merge cannot land an agent's fix unseen", async () => {
  await using story = await startPull(AUTO_MERGE);
  const { developer, colleague, visitor, maintainer } = story;
  await story.as(BOT).commentsOnLine(PULL, onLine(1, "important: One is wrong"));
  await colleague.reviews(PULL, "APPROVE");
  await enablesAutoMerge(story, developer);
  const before = await headOf(story);
  const gates: string[] = [];
  atPush(story, async (commit) => void gates.push(await story.gate(commit)));

  await developer.comments(PULL, "/sw fix");
  expect(gates, "the gate is closed before the branch moves").toEqual(["action_required"]);
  expect([await openIds(story, PULL), await story.gate(PULL)]).toEqual([[], "action_required"]);
  expect(await story.labels(PULL)).toEqual(["sw:needs-you"]);

  await visitor.reviews(PULL, "APPROVE");
  await story.as(BOT).reviews(PULL, "APPROVE");
  await visitor.comments(PULL, "/uat accept");
  await colleague.reviews(PULL, "COMMENT");
  await colleague.does((api) =>
    api.pulls.createReview({ ...REPO, pull_number: PULL, event: "APPROVE", commit_id: before }),
  );
  await developer.comments(PULL, "/review");
  await developer.pushes(BRANCH, { "src/more.txt": "more\n" });
  await developer.setsState(PULL, "closed");
  await developer.setsState(PULL, "open");
  expect([await story.gate(PULL), await isMerged(story)]).toEqual(["action_required", false]);

  await maintainer.reviews(PULL, "APPROVE");
  expect(await story.file(MINE)).toContain("mended");
});

test("/uat accept opens the gate too, but only for content that holds the fix", async () => {
  await using story = await startPull(AUTO_MERGE);
  const { developer, jobs } = story;
  jobs.hold(({ role }) => role === "reviewer");
  await developer.comments(PULL, "/sw fix Add four");
  await enablesAutoMerge(story, developer);
  await developer.comments(PULL, "/uat accept");
  await story.release();
  expect([(await story.check(PULL)).title, await isMerged(story)]).toEqual([
    expect.stringContaining("an agent's change"),
    false,
  ]);
  await story.wait({ minutes: 1 });
  await developer.comments(PULL, "/uat accept");
  expect(await story.file(MINE)).toContain("mended");
});

test("a squash that hides the agent's commit still waits for a writer", async () => {
  await using story = await startPull();
  const { developer, colleague } = story;
  const first = await headOf(story);
  await colleague.reviews(PULL, "APPROVE");
  await developer.comments(PULL, "/sw fix Add four");
  const squashed = await developer.pushes("squashed", { [MINE]: (await story.file(MINE, BRANCH))! });
  for (const sha of [first, squashed]) {
    await developer.does(() => resets(developer, sha));
    expect(await story.gate(PULL)).toBe("action_required");
  }
  await colleague.reviews(PULL, "APPROVE");
  expect(await story.gate(PULL)).toBe("success");
});

test("under gate.secondPerson, whoever asked for the fix cannot approve it, and a bot's BLOCKER stays", async () => {
  await using story = await startPull({ config: { gate: { secondPerson: true } } });
  const { colleague, maintainer } = story;
  await story.as(BOT).commentsOnLine(PULL, onLine(1, "blocker: One is wrong"));
  await colleague.comments(PULL, "/sw fix");
  expect(await openIds(story, PULL)).toEqual(["B1"]);
  await colleague.resolves(PULL, "One is wrong");
  await colleague.reviews(PULL, "APPROVE");
  expect(await story.check(PULL)).toMatchObject({
    state: "action_required",
    summary: expect.stringContaining("other than whoever asked for it (colleague)"),
  });
  await maintainer.reviews(PULL, "APPROVE");
  expect(await story.gate(PULL)).toBe("success");
});

test.for(["fixer", "reviewer"])(
  "a person's push while the %s runs is kept, and a retry builds on it",
  async (step) => {
    await using story = await startPull();
    const { developer, jobs } = story;
    jobs.hold(({ role }) => role === step);
    await developer.comments(PULL, "/sw fix Add four");
    const theirs = await developer.pushes(BRANCH, { [MINE]: "theirs\n" });
    expect(jobs.held.size, "the run is cancelled").toBe(0);
    await story.release();
    expect([await headOf(story), await story.gate(PULL)]).toEqual([theirs, "success"]);
    expect(await story.lastSaid(PULL)).toContain(
      "The branch has moved since the command, and that push stands.",
    );

    await developer.comments(PULL, "/sw retry");
    expect(await story.file(MINE, BRANCH)).toBe("theirs\nmended\n");
  },
);

test.for(["forwards", "backwards"])("a person's push %s at the very last moment is kept", async (way) => {
  await using story = await startPull();
  const { developer } = story;
  let theirs = await headOf(story);
  await developer.pushes(BRANCH, { "src/regret.txt": "a password\n" });
  atPush(story, async () => {
    if (way === "forwards") theirs = await commitsLate(story);
    else await resets(developer, theirs);
  });
  await developer.comments(PULL, "/sw fix Add four");
  expect([await headOf(story), await story.gate(PULL)]).toEqual([theirs, "success"]);
  expect(await story.lastSaid(PULL)).toMatch(/nothing was pushed.*The branch has moved/);
});

test("a push whose reply is lost is made once, told once and held", async () => {
  await using story = await startPull();
  atPush(story, async () => LOST);
  await story.developer.comments(PULL, "/sw fix Add four");
  await story.wait({ minutes: 1 });
  expect(story.errors.splice(0)).toHaveLength(1);
  expect([(await commitsOf(story)).length, await story.gate(PULL)]).toEqual([2, "action_required"]);
  expect(await story.said(PULL)).toEqual([
    expect.stringContaining("Working on"),
    expect.stringContaining("is pushed"),
  ]);
});

test.for(["squashes it", "takes it off"])(
  "a server that dies as it pushes holds the gate, and repeats nothing once a person %s",
  async (deed) => {
    await using story = await startPull();
    const { developer } = story;
    const before = await headOf(story);
    diesAtPush(story);
    await developer.comments(PULL, "/sw fix Add four");
    await story.stopApp();
    story.github.intercept(undefined);
    story.errors.length = 0;
    const files = { [MINE]: (await story.file(MINE, BRANCH))! };
    const theirs = deed === "squashes it" ? await developer.pushes("squashed", files) : before;
    await resets(developer, theirs);
    await story.startApp();
    await story.wait({ minutes: 1 });
    expect(await story.lastSaid(PULL)).toContain("may have reached the branch first");
    expect([await headOf(story), await story.gate(PULL)]).toEqual([theirs, "action_required"]);
  },
);

test("with no webhooks, lagging lists and the first reply to each kind of write lost, all happens once", async () => {
  await using story = await startPull({ polls: true, listLagMs: 3000 });
  const { developer, colleague } = story;
  await colleague.commentsOnLine(PULL, onLine(1, "nit: Zero is missing"));
  const lost = new Set<string>();
  story.github.intercept((request) => {
    const { who, method, route } = request;
    const isWrite = route === "/graphql" ? pushIn(request) : method !== "GET";
    if (who !== SELF || !isWrite || lost.has(`${method} ${route}`)) return undefined;
    lost.add(`${method} ${route}`);
    return LOST;
  });
  await developer.comments(PULL, "/sw fix");
  await sweepUntil(story, async () => (await story.lastSaid(PULL)).includes("is pushed"));
  await story.wait({ minutes: 10 });
  await story.sweep();
  story.errors.length = 0;

  expect([roles(story).join(), (await commitsOf(story)).length]).toEqual(["fixer,verify,reviewer", 2]);
  expect([(await story.said(PULL)).length, (await story.threads(PULL))[0]?.comments.length]).toEqual([2, 2]);
  expect([await story.gate(PULL), await scratchRefs(story)]).toEqual(["action_required", []]);
});

test("taking the commit off the branch reopens the finding that it cleared", async () => {
  await using story = await startPull();
  const { developer } = story;
  const before = await headOf(story);
  await story.as(BOT).commentsOnLine(PULL, onLine(1, "important: One is wrong"));
  await developer.comments(PULL, "/sw fix");
  expect(await openIds(story, PULL)).toEqual([]);
  await developer.does(() => resets(developer, before));
  expect(await openIds(story, PULL)).toEqual(["I1"]);
  await developer.comments(PULL, "/sw fix");
  expect(await story.file(MINE, BRANCH)).toContain("mended");
});

test("a command that a push has overtaken starts nothing", async () => {
  await using story = await startPull();
  await story.stopApp();
  await story.colleague.comments(PULL, "/sw fix Add four");
  await story.developer.pushes(BRANCH, { [MINE]: "theirs\n" });
  await story.startApp();
  expect([await story.said(PULL), roles(story)]).toEqual([
    [expect.stringContaining("after your comment")],
    [],
  ]);
});

test("nothing is pushed while GitHub will not show the gate on the commit", async () => {
  await using story = await startPull();
  const before = await headOf(story);
  story.github.intercept(({ method, route, requestBody }) =>
    method === "POST" && route?.endsWith("/check-runs") && (requestBody as any).head_sha !== before
      ? { when: "before", status: 502 }
      : undefined,
  );
  await story.developer.comments(PULL, "/sw fix Add four");
  expect([await headOf(story), story.errors.splice(0).length > 0]).toEqual([before, true]);
  story.github.intercept(undefined);
  await story.wait({ minutes: 1 });
  expect(await story.file(MINE, BRANCH)).toContain("mended");
});

test.for(["before the command", "during the review"])(
  "a backup from %s neither opens the gate nor repeats the fix",
  async (when) => {
    await using story = await startPull();
    const { developer, colleague, jobs } = story;
    let restore = await backUp(story);
    jobs.hold(({ role }) => role === "reviewer");
    await developer.comments(PULL, "/sw fix Add four");
    if (when === "during the review") {
      restore = await backUp(story);
      // The gate's record is then the only trace of what the backup lacks.
      diesAtPush(story);
    }
    await story.release();
    await story.stopApp();
    story.github.intercept(undefined);
    await restore();
    story.errors.length = 0;

    expect([await story.gate(PULL), roles(story).join(), (await commitsOf(story)).length]).toEqual([
      "action_required",
      "fixer,verify,reviewer",
      2,
    ]);
    await colleague.reviews(PULL, "APPROVE");
    expect(await story.gate(PULL)).toBe("success");
  },
);

test.for<[string, string, (story: Story) => Promise<unknown>]>([
  ["is closed", "was closed", ({ developer }) => developer.setsState(PULL, "closed")],
  [
    "gets another base",
    "The base branch was changed",
    async ({ developer }) => {
      await developer.pushes("release", { "src/old.txt": "old\n" });
      await retargets(developer, PULL, "release");
    },
  ],
  [
    "gets a branch rule",
    "a branch rule protects its branch",
    async ({ github }) => github.setRules(FULL_NAME, { branches: "all", restricts: ["update"] }),
  ],
  [
    "has its file protected",
    "The config now protects `src/mine.txt`",
    ({ maintainer }) =>
      maintainer.pushes("main", { ".github/slicewise.yml": configFile({ protected: [MINE] }) }),
  ],
  [
    "loses the writer who asked",
    "You no longer have write access",
    async ({ github }) =>
      github.intercept(({ path }) =>
        path.endsWith("/colleague/permission") ? { when: "before", status: 404 } : undefined,
      ),
  ],
])("a pull request that %s midway gets no commit", async ([, reason, act]) => {
  await using story = await startPull();
  const before = await headOf(story);
  story.jobs.hold(({ role }) => role === "reviewer");
  await story.colleague.comments(PULL, "/sw fix Add four");
  await act(story);
  await story.release();
  expect(await story.lastSaid(PULL)).toContain(reason);
  expect((await story.maintainer.api.repos.getBranch({ ...REPO, branch: BRANCH })).data.commit.sha).toBe(
    before,
  );
});

test("under gate.secondPerson, two writers are enough: the author confirms the fix that the other asked for", async () => {
  await using story = await startPull({ config: { gate: { secondPerson: true, uat: true } } });
  const { developer, colleague } = story;
  await colleague.comments(PULL, "/sw fix Add four");
  await developer.comments(PULL, "/uat accept");
  expect(await story.lastSaid(PULL)).toContain("You may have read an earlier version");
  await developer.comments(PULL, "/uat accept");
  expect((await story.check(PULL)).title, "that is no acceptance").toBe("Waiting for /uat accept");
  await colleague.comments(PULL, "/uat accept");
  expect(await story.gate(PULL)).toBe("success");

  await developer.comments(PULL, "/sw fix Add five");
  await story.wait({ minutes: 1 });
  await developer.comments(PULL, "/uat accept");
  expect(await story.lastSaid(PULL)).toContain("This is your own work");
  expect((await story.check(PULL)).title).toContain("an agent's change");
});
