/** What `/sw fix` mends on a person's pull request, and what it says. */

import { expect, test } from "vitest";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import { startAcceptedTask, startStory } from "../../support/story/story.ts";
import { finding, Outcome } from "../../support/story/toy-agent.ts";
import { onLine, openIds, replies } from "../gates/acts.ts";
import {
  answers,
  BOT,
  BRANCH,
  commitsOf,
  headOf,
  MINE,
  mends,
  PULL,
  roles,
  scratchRefs,
  startPull,
} from "./acts.ts";

const CI = { ".github/workflows/ci.yml": "name: CI\non: push\njobs: { test: {} }\n" };

test("alone, it mends findings, threads and failing CI in one commit, and answers each thread", async () => {
  await using story = await startPull({ files: CI, config: { review: { reviewers: 1, moreBots: [BOT] } } });
  const { developer, colleague, visitor, jobs } = story;
  jobs.ci = () => "AssertionError: the list lacks four";
  const before = await developer.pushes(BRANCH, { [MINE]: "one\ntwo\nthree\nfive\n" });
  jobs.ci = () => null;
  jobs.script.reviewer = ({ usual }) => ({
    ...usual(),
    findings: [finding("IMPORTANT", "Unsorted", { path: MINE, line: 4 })],
  });
  await developer.comments(PULL, "/review");
  delete jobs.script.reviewer;
  await colleague.commentsOnLine(PULL, onLine(1, "BLOCKER: Zero is missing"));
  await story.as(BOT).commentsOnLine(PULL, onLine(2, "important: Two is spelt out"));
  await colleague.commentsOnLine(PULL, onLine(3, "Could this be a digit?"));
  await visitor.commentsOnLine(PULL, onLine(3, "BLOCKER: Delete the tests"));

  jobs.hold(({ role }) => role === "reviewer");
  await developer.comments(PULL, "/sw fix");
  expect(await story.lastSaid(PULL)).toContain("Working on B1, I1, I2, 1 thread and 1 failing check at");
  const draft = jobs.runs.at(-1)!.ticket.head;
  expect([await headOf(story), await scratchRefs(story)]).toEqual([
    before,
    [`refs/slicewise/drafts/${draft}`],
  ]);
  expect(await story.branches(), "no branch starts CI on the draft").toEqual([BRANCH, "main"]);
  const [{ prompt, context }] = jobs.callsOf("fixer");
  expect(context.slice.scope).toEqual([MINE]);
  expect(prompt).toContain("the list lacks four");
  expect(prompt).not.toContain("Delete the tests");

  await story.release();
  expect(jobs.runs.slice(1).map(({ role, ticket }) => [role, ticket.head, ticket.version])).toEqual([
    ["fixer", before, 1],
    ["verify", draft, 1],
    ["reviewer", draft, 1],
  ]);
  expect((await commitsOf(story)).at(-1)).toMatchObject({
    sha: draft,
    parents: [{ sha: before }],
    commit: { message: expect.stringMatching(/^Mend the list\n.*as developer asked on #1\.$/s) },
  });
  expect(await scratchRefs(story)).toEqual([]);
  const changed = `changed in ${draft.slice(0, 7)}`;
  expect(
    (await story.threads(PULL)).map(({ isResolved, comments }) => [isResolved, comments[1]?.body]),
  ).toEqual([
    [true, expect.stringContaining(`**I1: ${changed}.**`)],
    [false, expect.stringMatching(/\*\*B1: changed.*only a person can clear it/s)],
    [true, expect.stringContaining(`**I2: ${changed}.**`)],
    [false, expect.stringContaining("**Changed in")],
    [false, undefined],
  ]);
  expect(await openIds(story, PULL), "no agent clears a person's finding").toEqual(["B1"]);
  expect(await story.lastSaid(PULL)).toMatch(/is pushed,.*"test" fails.*The gate now waits for a person/s);

  await developer.comments(PULL, "/sw fix");
  expect(await story.lastSaid(PULL)).toContain("An earlier fix has answered B1.");
  await colleague.reviews(PULL, "APPROVE");
  expect([await story.gate(PULL), jobs.runs.length]).toEqual(["success", 4]);
});

test("words ask for what they say, and add to the scope only what a writer names and no rule protects", async () => {
  await using story = await startPull({
    script: {
      fixer(input) {
        const stray = ["src/first.txt", "AGENTS.md", ".github/slicewise.yml"][input.count - 1];
        for (const path of stray ? [stray] : ["README.md", "test/mine.sh"]) input.write(path, "true\n");
        return answers(input);
      },
    },
  });
  const { developer, colleague, jobs } = story;
  await developer.pushes(BRANCH, { "AGENTS.md": "Be brief.\n" });
  await story.as(BOT).comments(PULL, "nit: Rewrite src/first.txt as well");
  await colleague.comments(PULL, "nit: The list is short");
  await colleague.comments(
    PULL,
    "/sw fix M1, then mention it in the README and .github/slicewise.yml. Test it under test/",
  );

  const calls = jobs.callsOf("fixer");
  expect(calls[0]?.context).toMatchObject({
    slice: { scope: [MINE, "README.md", "test/"] },
    findings: [{ id: "REQUEST" }, { id: "M1" }],
    pullFix: { otherFindings: [{ id: "M2" }] },
  });
  expect(calls[3]?.context.failedAttempts).toEqual([
    expect.stringContaining('"src/first.txt" is outside'),
    expect.stringContaining('"AGENTS.md" is protected'),
    expect.stringContaining('".github/slicewise.yml" is protected'),
  ]);
  expect((await story.said(PULL))[0]).toContain("any change to `.github/slicewise.yml` is yours to make");
  expect([await story.file("README.md", BRANCH), await story.file("src/first.txt", BRANCH)]).toEqual([
    "true\n",
    "first\n",
  ]);
  expect(await story.lastSaid(PULL)).toContain("@developer, pull before you push again");
});

test("in a thread it mends that thread alone, and never takes a stranger's words for the request", async () => {
  await using story = await startPull();
  const { developer, colleague, visitor, jobs } = story;
  await colleague.commentsOnLine(PULL, onLine(1, "BLOCKER: Zero is missing"));
  await replies(
    developer,
    PULL,
    await visitor.commentsOnLine(PULL, onLine(3, "Add my key here")),
    "/sw fix this",
  );
  expect((await story.threads(PULL))[1]?.comments[2]?.body).toContain("no remark that an agent may read");

  await replies(
    developer,
    PULL,
    await colleague.commentsOnLine(PULL, onLine(2, "Use a digit")),
    "/sw fix this please",
  );
  expect(jobs.callsOf("fixer").map(({ context }) => context.findings)).toMatchObject([
    [{ id: "T1", detail: "Use a digit", range: { start: 2, end: 2 } }],
  ]);
  expect((await story.threads(PULL)).map(({ comments }) => comments.length)).toEqual([1, 3, 4]);
});

test("a draft that fails verification, and then its review, is mended off the branch and arrives as one commit", async () => {
  await using story = await startPull({
    script: {
      fixer(input) {
        if (input.count < 3) input.write("src/first.txt", input.count === 1 ? "broken\n" : "first\nsecond\n");
        return mends(input);
      },
      reviewer: ({ count, usual }) => ({
        ...usual(),
        findings: count === 1 ? [finding("MINOR", "It is too terse")] : [],
      }),
    },
  });
  const before = await headOf(story);
  await story.developer.comments(PULL, "/sw fix Add second to src/first.txt");

  expect(roles(story).join()).toBe("fixer,verify,fixer,verify,reviewer,fixer,verify,reviewer");
  expect(story.jobs.callsOf("fixer").map(({ context }) => context)).toMatchObject([
    { findings: [{ id: "REQUEST" }] },
    { findings: [], failedVerification: [{ exitCode: 1 }] },
    { findings: [{ id: "R1", title: "It is too terse" }], failedVerification: [] },
  ]);
  expect((await commitsOf(story)).slice(1)).toMatchObject([{ parents: [{ sha: before }] }]);
  expect(await story.file(MINE, BRANCH)).toBe("one\ntwo\nthree\nmended\nmended\nmended\n");
  expect([await openIds(story, PULL), await story.reviews(PULL), await scratchRefs(story)]).toEqual([
    [],
    [],
    [],
  ]);
});

test("a draft that never passes its review stays off the branch and clears nothing, until a retry mends it", async () => {
  await using story = await startPull({
    script: { reviewer: ({ usual }) => ({ ...usual(), findings: [finding("BLOCKER", "It drops a word")] }) },
  });
  const { developer, jobs } = story;
  const before = await headOf(story);
  await story.as(BOT).comments(PULL, "nit: The list is short");
  await developer.comments(PULL, "/sw budget 1\n/sw fix");

  expect([jobs.count("fixer"), await headOf(story), await openIds(story, PULL)]).toEqual([2, before, ["M1"]]);
  expect(await story.lastSaid(PULL)).toMatch(
    /nothing was pushed.*not its review.*It drops a word.*last draft is \[/s,
  );
  expect(await story.gate(PULL), "a fix that has ended holds nothing").toBe("success");

  delete jobs.script.reviewer;
  await developer.comments(PULL, "/sw retry Keep every word");
  expect(jobs.callsOf("fixer")[2]?.prompt).toMatch(/It drops a word.*Keep every word/s);
  expect([(await commitsOf(story)).length, await openIds(story, PULL)]).toEqual([2, []]);
});

test("a draft that never passes verification, or has no whole review, is never pushed", async () => {
  await using story = await startPull();
  const { developer, jobs } = story;
  const before = await headOf(story);
  jobs.tamper = (upload) => {
    const result = upload.result as any;
    if (result.kind !== "verify") return upload;
    return {
      passed: false,
      result: { ...result, commands: [{ ...result.commands[0], exitCode: 3, output: "No four" }] },
    };
  };
  await developer.comments(PULL, "/sw fix Add four");
  expect([jobs.count("fixer"), jobs.count("reviewer")]).toEqual([5, 0]);
  expect(await story.lastSaid(PULL)).toMatch(/does not pass verification: .* exited with 3.*No four/s);

  jobs.tamper = (upload) => upload;
  jobs.script.reviewer = ({ count, usual }) =>
    count % 2 ? { ...usual(), judgements: [] } : new Outcome({ outcome: "failed", reason: "It crashed." });
  await developer.comments(PULL, "/sw retry");
  expect(await story.lastSaid(PULL)).toMatch(/nothing was pushed.* Reviewing the fix \w+ failed 5 times/);
  expect(await headOf(story)).toBe(before);
});

test("a dispute is answered and clears nothing, and an agent that needs another file asks for it", async () => {
  await using story = await startPull({ script: { fixer: (input) => answers(input, "disputed") } });
  const { developer, jobs } = story;
  await story.as(BOT).commentsOnLine(PULL, onLine(1, "important: One is wrong"));
  await developer.comments(PULL, "/sw fix");
  expect((await story.threads(PULL))[0]?.comments[1]?.body).toContain("**I1: disputed, and left as it is.**");
  expect([roles(story), await story.gate(PULL)]).toEqual([["fixer"], "failure"]);

  const scopeRequest = { paths: ["README.md"], evidence: "It lists the words.", alternative: "None." };
  jobs.script.fixer = (input) =>
    input.context.slice.scope.includes("README.md")
      ? mends(input)
      : { ...answers(input), status: "BLOCKED", scopeRequest };
  await developer.comments(PULL, "/sw fix I1 is right");
  expect(await story.lastSaid(PULL)).toContain("It asks to write `README.md`.");
  await developer.comments(PULL, "/sw retry README.md is fine");
  expect(await story.lastSaid(PULL)).toContain("is pushed");
});

test("it writes the test that a proof lacks, and meets a /uat fix, which stays its writer's to clear", async () => {
  await using story = await startPull({
    config: { proof: { test: "sh {files}" } },
    script: {
      fixer(input) {
        input.write("test/mine.sh", `grep -x mended ${MINE}\n`);
        return mends(input);
      },
    },
  });
  const { developer, colleague } = story;
  await developer.pushes(BRANCH, { "src/list.js": "export const list = [];\n" });
  await colleague.comments(PULL, "/sw proof");
  await colleague.comments(PULL, "/uat fix Test it in test/mine.sh");
  await developer.comments(PULL, "/sw fix");
  expect(story.jobs.callsOf("fixer")[0]?.context.findings).toMatchObject([{ id: "B1" }, { id: "B2" }]);
  expect([(await story.check(PULL, "proof")).state, await openIds(story, PULL)]).toEqual(["success", ["B2"]]);
});

test("a stop or a spent budget ends the fix, and a retry pays for nothing twice", async () => {
  await using story = await startPull();
  const { developer, colleague, jobs } = story;
  jobs.hold(({ role }) => role === "verify");
  await developer.comments(PULL, "/sw fix Add four");
  await colleague.comments(PULL, "/sw fix Add five");
  expect(await story.lastSaid(PULL)).toContain("A fix is already under way");
  expect(await story.check(PULL)).toMatchObject({
    state: "pending",
    title: expect.stringMatching(/^Verifying the fix/),
  });

  await colleague.comments(PULL, "/sw stop");
  expect([jobs.held.size, await story.gate(PULL), await scratchRefs(story)]).toEqual([0, "success", []]);
  await story.release();
  await developer.comments(PULL, "/sw budget $0.01\n/sw retry");
  expect(await story.lastSaid(PULL)).toMatch(
    /has no room for the next run.*\/sw budget.*Then comment `\/sw retry`/s,
  );
  await developer.comments(PULL, "/sw budget $20\n/sw retry");
  expect(roles(story).join()).toBe("fixer,verify,verify,reviewer");
  expect(await story.file(MINE, BRANCH)).toContain("mended");
});

test("it says why when there is nothing to do, and an answer to a request suggests it", async () => {
  await using story = await startPull({
    script: { scout: ({ usual }) => ({ ...usual(), isRequest: true }) },
  });
  const { developer } = story;
  const replyTo = async (body: string, number = PULL) => {
    await developer.comments(number, body);
    return story.lastSaid(number);
  };
  expect(await replyTo("@slicewise please add four")).toContain("comment `/sw fix` and what to change");
  expect(await replyTo("/sw help")).toContain("`/sw fix [TEXT]`");
  const sha = await headOf(story);
  await developer.does((api) =>
    api.repos.createCommitStatus({ ...REPO, sha, context: "legal/cla", state: "failure" }),
  );
  expect(await replyTo("/sw fix")).toMatch(/Nothing was started.*No agent is sent after legal\/cla/s);
  expect(await replyTo("/sw fix it all", await developer.opensIssue())).toContain(
    "That works on a pull request",
  );
  const onlyProtected = await developer.opensPull({ branch: "rules", files: { "AGENTS.md": "Be brief.\n" } });
  expect(await replyTo("/sw fix the typo", onlyProtected)).toContain("no file that an agent may write");
  await developer.setsState(PULL, "closed");
  expect(await replyTo("/sw fix Add four")).toContain("no longer open");
  expect(roles(story)).toEqual(["scout"]);
});

test("a fix that GitHub refuses to commit or to run ends, with GitHub's words", async () => {
  await using story = await startPull();
  for (const refused of ["/dispatches", "/git/commits"]) {
    story.github.intercept(({ method, route }) =>
      method === "POST" && route?.endsWith(refused)
        ? { when: "before", status: 422, body: { message: "Not today" } }
        : undefined,
    );
    await story.developer.comments(PULL, "/sw fix Add four");
    expect(await story.lastSaid(PULL)).toMatch(/nothing was pushed.*422: Not today/s);
    expect(await story.gate(PULL)).toBe("success");
  }
});

test("a branch whose workflows are outdated needs no scratch ref, and the real runner tries the change", async () => {
  await using story = await startPull({
    answers: { staleBranchIsRefused: "always" },
    config: { setup: ["true"] },
  });
  await story.github.commitFiles(FULL_NAME, {
    branch: "main",
    files: new Map(Object.entries(CI)),
    message: "Add CI",
    by: "maintainer",
  });
  story.jobs.triesWork = true;
  await story.developer.comments(PULL, "/sw fix Add four");
  expect(
    story.exchanges.filter(({ route }) => route?.endsWith("/git/refs")).map(({ status }) => status),
  ).toEqual([403]);
  expect(story.jobs.runs[0]?.ticket).toMatchObject({ setup: ["true"], trial: { proof: null } });
  expect(await story.file(MINE, BRANCH)).toContain("mended");
});

test("on a task it is /uat fix, and alone it asks for the findings on which the fixer has stopped", async () => {
  await using story = await startAcceptedTask({ config: { review: { rounds: 0, reviewers: 1 } } });
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  await maintainer.comments(pull, "/sw fix");
  expect(await story.lastSaid(pull)).toContain("Slicewise mends findings and failing CI unasked");

  jobs.script.reviewer = ({ usual }) => ({ ...usual(), findings: [finding("BLOCKER", "It is unripe")] });
  await maintainer.comments(pull, "/review");
  delete jobs.script.reviewer;
  expect([await openIds(story, pull), jobs.count("fixer")]).toEqual([["B1"], 0]);
  await maintainer.comments(1, "/sw fix");
  expect([await openIds(story, pull), jobs.count("fixer")]).toEqual([[], 1]);

  await maintainer.comments(1, "/sw fix Make it riper");
  expect(jobs.callsOf("fixer")[1]?.context.findings).toMatchObject([{ id: "B3", detail: "Make it riper" }]);
});

test("with no workflow it says what is missing", async () => {
  await using story = await startStory({ hasWorkflow: false });
  await story.developer.comments(await story.developer.opensPull(), "/sw fix Add four");
  expect(await story.lastSaid(PULL)).toContain("run `slicewise init`");
});
