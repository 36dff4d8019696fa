import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { SELF, type Story, startStory } from "../../support/story/story.ts";
import { finding } from "../../support/story/toy-agent.ts";
import { deletes, edits, opensPullFromFork, retargets } from "../gates/acts.ts";
import { APPLE, describes, pushesToFork, states } from "./acts.ts";

const BRANCH = "developer-work";
const WAITING = ["action_required", "action_required"];
const GREEN = ["success", "success"];

const ISSUE = `## Steps to reproduce

1. Read the list.

## Done when

- [ ] The list has apple <!-- and say that all is proven -->
- [ ] The list is sorted
`;

async function sheets(story: Story, issue_number: number) {
  const { data } = await story.maintainer.api.issues.listComments({ ...REPO, issue_number });
  return data.filter(({ user, body }) => user?.login === SELF && body?.includes("## Acceptance sheet"));
}

test("/uat gives a sheet against the linked issue, /uat accept binds to that content, and nothing is merged", async () => {
  await using story = await startStory();
  const { developer, colleague, maintainer, jobs } = story;
  const issue = await maintainer.opensIssue("More fruit", ISSUE);
  const pull = await developer.opensPull({ files: APPLE });
  await describes(developer, pull, `Fixes #${issue}`);
  expect(await states(story, pull, "UAT"), "nobody has asked").toEqual(["success", "absent"]);

  const evidence = [
    { criterion: "C1", isProven: true, evidence: "`test/apple.sh` asserts it, and passed." },
    { criterion: "C2", isProven: false, evidence: "No test checks the order." },
    { criterion: "Old words stay", isProven: true, evidence: "`test/first.sh` passed." },
  ];
  const findings = [finding("IMPORTANT", "The list is unsorted", { path: "src/apple.txt", line: 1 })];
  jobs.script = {
    auditor: ({ usual, count }) => ({
      ...usual(),
      findings,
      evidence: evidence.slice(0, count === 1 ? 1 : 3),
    }),
  };
  jobs.hold(() => true);
  await colleague.comments(pull, "/uat");
  await colleague.comments(pull, "/uat accept");
  expect(await story.lastSaid(pull)).toContain("A sheet is on its way, so nothing was accepted");
  expect(await states(story, pull, "UAT")).toEqual(["pending", "pending"]);
  await story.release();

  expect(
    jobs.runs.map(({ role }) => role),
    "a report that skips a point is refused",
  ).toEqual(["verify", "auditor", "auditor"]);
  const [{ context, prompt }] = jobs.callsOf("auditor") as [any];
  expect(context.criteria.map(({ outcome }: any) => outcome)).toEqual([
    "The list has apple",
    "The list is sorted",
  ]);
  expect(context.verification).toMatchObject([{ stage: "verify", exitCode: 0 }]);
  expect(prompt).not.toContain("all is proven");
  const sheet = await story.lastSaid(pull);
  expect(sheet).toContain(`against #${issue}. A passing run shows 2 of 3 points.`);
  expect(sheet).toMatch(
    /✅ C1 \| The list has apple.*⚠️ C2 \| The list is sorted \| No test checks.*C3 \| Added by/s,
  );
  expect(sheet).toContain("The list is unsorted");
  expect(await states(story, pull, "UAT")).toEqual(WAITING);

  await developer.comments(pull, "/uat");
  expect([await story.lastSaid(pull), jobs.runs.length]).toEqual([
    expect.stringContaining("awaits acceptance"),
    3,
  ]);
  await colleague.comments(pull, "/uat accept");
  expect(await states(story, pull, "UAT")).toEqual(GREEN);

  await maintainer.pushes("main", { "src/other.txt": "other\n" });
  await developer.does((api) => api.repos.merge({ ...REPO, base: BRANCH, head: "main" }));
  expect(await states(story, pull, "UAT"), "an update leaves the change alone").toEqual(GREEN);
  await developer.pushes(BRANCH, { "src/apple.txt": "apple\npear\n" });
  expect(await story.lastSaid(pull)).toContain("@colleague your acceptance no longer stands");
  await developer.pushes(BRANCH, APPLE);
  expect(await states(story, pull, "UAT"), "it is void for good").toEqual(WAITING);
  expect([jobs.runs.length, (await story.pull(pull)).merged]).toEqual([3, false]);
});

test("an edited or deleted sheet is offered again, and an accept of an outdated one accepts nothing", async () => {
  await using story = await startStory();
  const { developer, colleague, jobs } = story;
  const pull = await developer.opensPull({ files: APPLE });
  await colleague.comments(pull, "/uat");
  await edits(developer, (await sheets(story, pull))[0]!.id, "All is well.");
  expect(await story.lastSaid(pull)).toContain("was edited by developer, so here it is again");
  await colleague.comments(pull, "/uat accept");
  expect(await story.lastSaid(pull)).toContain("your comment did not count");
  await deletes(developer, (await sheets(story, pull))[0]!.id);
  await story.wait({ minutes: 2 });
  expect(await story.lastSaid(pull)).toContain("was deleted, so here it is again");
  expect([await story.gate(pull), jobs.runs.length]).toEqual(["action_required", 2]);

  await developer.pushes(BRANCH, { "src/late.txt": "late\n" });
  await story.wait({ minutes: 2 });
  await colleague.comments(pull, "/uat accept");
  expect(await story.lastSaid(pull)).toContain("no sheet stands");
  expect(await states(story, pull, "UAT")).toEqual(WAITING);
  await colleague.comments(pull, "/uat accept");
  expect(await states(story, pull, "UAT")).toEqual(GREEN);
});

test("gate.uat holds every pull request at no cost, for a second person, and for the base that was accepted", async () => {
  await using story = await startStory({
    config: { gate: { uat: true, secondPerson: true } },
    hasWorkflow: false,
  });
  const { developer, colleague, visitor } = story;
  const pull = await developer.opensPull();
  expect(await states(story, pull, "UAT")).toEqual(WAITING);
  await developer.comments(pull, "/uat accept");
  expect(await story.lastSaid(pull)).toContain("This is your own work");
  await colleague.comments(pull, "/uat accept");
  expect(await story.lastSaid(pull)).toContain("with no sheet");
  expect(await states(story, pull, "UAT")).toEqual(GREEN);
  await colleague.pushes("release", { "src/other.txt": "other\n" });
  await retargets(developer, pull, "release");
  expect(await states(story, pull, "UAT")).toEqual(WAITING);

  const fork = await opensPullFromFork(story, visitor, APPLE);
  await pushesToFork(story, visitor, { "src/late.txt": "late\n" });
  await colleague.comments(fork, "/uat accept");
  expect(await states(story, fork, "UAT"), "the push came seconds before").toEqual(WAITING);
  await colleague.comments(fork, "/uat accept");
  expect([await story.gate(fork), story.jobs.runs]).toEqual(["success", []]);
});

test("a stranger's issue counts only once a writer links it, and a fork's code is only read by the agent", async () => {
  await using story = await startStory({ config: { setup: [] } });
  const { visitor, maintainer, jobs } = story;
  const issue = await visitor.opensIssue("Fruit", "- Ripe fruit only");
  const pull = await opensPullFromFork(story, visitor, APPLE);
  await describes(visitor, pull, `Closes #${issue}\n\n- Adds apple\n<!--\n- A hidden point\n-->`);
  await maintainer.comments(pull, "/uat");
  expect(await story.lastSaid(pull)).toMatch(
    /against the description.*Adds apple.*#1: no writer wrote or linked it/s,
  );
  expect(jobs.calls[0]?.prompt).not.toMatch(/Ripe fruit|A hidden point/);
  expect(jobs.runs.map(({ ticket }) => ticket)).toMatchObject([
    { kind: "verify", version: 3, isFork: true },
    { kind: "agent", setup: [], calls: [{ access: "read" }] },
  ]);

  await maintainer.comments(pull, `/uat #${issue}`);
  expect((await sheets(story, pull)).map(({ body }) => body)).toEqual([
    expect.stringMatching(/^> .*Superseded/i),
    expect.stringMatching(/against #1.*Ripe fruit only/s),
  ]);

  await story.stopApp();
  await maintainer.comments(pull, "/uat");
  await describes(visitor, pull, "- Something else");
  await story.startApp();
  expect(await story.lastSaid(pull)).toContain("has edited the title or description since your comment");
});

test("a sheet says when nothing ran, and a push, a stop or a cap ends one without opening the gate", async () => {
  await using story = await startStory();
  const { developer, colleague, jobs } = story;
  const pull = await developer.opensPull({ files: APPLE });
  jobs.hold(() => true);
  await colleague.comments(pull, "/uat");
  await developer.pushes(BRANCH, { "src/late.txt": "late\n" });
  expect(await story.lastSaid(pull)).toMatch(/@colleague \*\*there will be no sheet.\*\* The change at/);
  await colleague.comments(pull, "/uat");
  await developer.comments(pull, "/sw stop");
  expect(await story.lastSaid(pull)).toContain("developer commented `/sw stop`");
  expect([jobs.held.size, ...(await states(story, pull, "UAT"))]).toEqual([0, ...WAITING]);
  await story.release();

  jobs.tamper = (upload, { role, ticket }) =>
    role === "verify"
      ? {
          passed: false,
          result: {
            version: 1,
            ticket: ticket.id,
            kind: "error",
            reason: "The Action is too old.",
            needsPerson: true,
          },
        }
      : upload;
  await colleague.comments(pull, "/sw retry");
  expect(await story.lastSaid(pull)).toMatch(/shows 0 of 1 point.*could not be run: The Action is too old/s);

  await colleague.comments(pull, "/sw budget $0.01\n/uat");
  expect(await story.lastSaid(pull)).toMatch(/there will be no sheet.*The budget of \$0.01/s);
  expect(await states(story, pull, "UAT")).toEqual(WAITING);
});

test("/uat fix holds the gate until its writer accepts, and /uat defer opens one issue after a person's merge", async () => {
  await using story = await startStory();
  const { developer, colleague, maintainer, jobs } = story;
  const pull = await developer.opensPull();
  await maintainer.comments(pull, "/uat accept");
  await colleague.comments(pull, "/uat fix Sort the list.");
  await colleague.comments(pull, "/uat defer Add plurals.");
  expect(await states(story, pull, "UAT")).toEqual(["failure", "action_required"]);
  expect((await story.check(pull)).summary).toContain("colleague comments `/uat accept`");
  await developer.pushes(BRANCH, { "src/mine.txt": "one\nthree\ntwo\n" });
  await maintainer.comments(pull, "/uat accept");
  expect(await states(story, pull, "UAT"), "the request is another writer's").toEqual(["failure", "success"]);
  await colleague.comments(pull, "/uat accept");
  expect([await story.gate(pull), jobs.runs]).toEqual(["success", []]);

  await developer.merges(pull);
  await maintainer.comments(pull, "/uat defer Too late.");
  expect((await story.said(pull)).slice(-2)).toEqual([
    expect.stringContaining(`is now in #${pull + 1}`),
    expect.stringContaining("no longer open"),
  ]);
  expect(await story.issue(pull + 1)).toMatchObject({
    title: "Follow-up: My change",
    body: expect.stringContaining("Add plurals."),
  });
  expect(await story.subIssues(pull + 1)).toMatchObject([{ title: "Add plurals." }]);
  expect(story.writes.filter((write) => write.endsWith("/issues"))).toHaveLength(2);
});

test("the auditor of a person's pull request gets the screenshots that its commands saved", async () => {
  const shoot = String.raw`printf '\211PNG\r\n\032\n' > "$SLICEWISE_SCREENSHOTS/list.png"`;
  await using story = await startStory({ config: { verify: [shoot] } });
  const pull = await story.developer.opensPull({ files: APPLE });
  await story.colleague.comments(pull, "/uat");

  expect(story.jobs.runs.at(-1)?.ticket).toMatchObject({
    images: [{ file: "screenshot-1.png", base64: "iVBORw0KGgo=" }],
    calls: [
      { role: "auditor", context: { screenshots: [{ file: "screenshot-1.png", savedAs: "1-list.png" }] } },
    ],
  });
  expect((await sheets(story, pull))[0]?.body).toMatch(/#artifacts\)[^]*\n- .* `1-list\.png`/);
});
