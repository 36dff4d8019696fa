import { expect, test } from "vitest";
import type { Upload } from "../support/story/jobs.ts";
import { configFile, type Story } from "../support/story/story.ts";
import { Outcome, planOf, TOY_VERIFY } from "../support/story/toy-agent.ts";
import { LIGHT, plansInTurn, startTask } from "./protocol/acts.ts";

const CONFIG = ".github/slicewise.yml";
/** As the first Action says it, with no field of its own. */
const STOPPED = "Stopped: the time limit of 30 minutes was reached.";

function planWith(...paths: string[]) {
  const plan = planOf("apple");
  plan.slices[0]?.scope.push(...paths);
  return plan;
}

/** Has the next verifications of a slice run out of time. */
function timeOut({ jobs }: Story, times: number): void {
  jobs.tamper = (upload: Upload, { ticket }) => {
    const { result } = upload;
    if (ticket.kind !== "verify" || !ticket.proof || typeof result === "string" || result?.kind !== "verify")
      return upload;
    if (times-- <= 0) return upload;
    const commands = result.commands.map((run) => ({ ...run, exitCode: null, output: `[${STOPPED}]` }));
    return { result: { ...result, commands }, passed: false };
  };
}

test("a verification that runs out of time asks a person, and runs again once the limit is raised", async () => {
  await using story = await startTask(LIGHT, {}, (started) => timeOut(started, 2));
  expect(await story.lastSaid(1)).toMatch(/Verifying #\d+ ran out of time[^]*`limits\.runMinutes`/);
  expect(await story.labels(1)).toContain("sw:needs-you");

  await story.maintainer.comments(1, "/sw retry");
  expect([story.jobs.count("verify"), story.jobs.count("fixer")]).toEqual([3, 0]);
  expect(await story.lastSaid(1)).toContain("ran out of time");

  await story.maintainer.pushes("main", { [CONFIG]: configFile({ limits: { runMinutes: 90 } }) });
  expect(story.jobs.runs.at(-1)?.ticket.timeoutMinutes).toBe(90);
  expect(await story.gate(await story.pullOf("task"))).toBe("action_required");
  expect(story.jobs.count("fixer")).toBe(0);
});

test("a retry with advice sends the fixer after a change that hangs", async () => {
  await using story = await startTask(LIGHT, {}, (started) => timeOut(started, 1));
  await story.maintainer.comments(1, "/sw retry The new loop never ends.");
  const [fixer] = story.jobs.callsOf("fixer");
  expect(fixer?.context.guidance).toEqual(["The new loop never ends."]);
  expect(fixer?.context.failedVerification[0]).toMatchObject({ timedOut: true });
  expect(await story.gate(await story.pullOf("task"))).toBe("action_required");
});

test("an agent that runs out of time is paid for once, and tries again once the limit is raised", async () => {
  await using story = await startTask(LIGHT, {
    script: {
      builder: ({ count, usual }) =>
        count > 1
          ? usual()
          : new Outcome({ outcome: "failed", reason: "The agent was stopped at the time limit." }),
    },
  });
  expect(await story.lastSaid(1)).toMatch(/Building s1 ran out of time[^]*after 30 minutes/);
  expect(story.jobs.count("builder")).toBe(1);

  await story.maintainer.pushes("main", { [CONFIG]: configFile({ limits: { runMinutes: 45 } }) });
  expect(story.jobs.callsOf("builder")[1]?.prompt).toContain("The job ends after 45 minutes");
});

test("a job that its own time-out cancels asks a person, and is not run again", async () => {
  await using story = await startTask(LIGHT, { config: { limits: { runMinutes: 200 } } }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "planner"),
  );
  await story.wait({ minutes: 121 });
  expect(story.jobs.held.size, "it is not overdue").toBe(1);
  const [run_id = 0] = story.jobs.held.keys();
  await story.maintainer.does((api) =>
    api.actions.cancelWorkflowRun({ owner: "owner", repo: "words", run_id }),
  );
  await story.wait({ minutes: 5 });
  expect(await story.lastSaid(1)).toContain("timeout-minutes");
  expect(story.jobs.count("planner")).toBe(1);
});

test("a base that lacks only history names the setting, in clean text, and is verified again once it is set", async () => {
  const verify = [String.raw`printf '\033[2m Test Files \033[22m\n'; git describe --tags`];
  await using story = await startTask(LIGHT, { config: { base: "next", verify } }, ({ developer }) =>
    developer.pushes("next", { "src/next.txt": "next\n" }),
  );
  const asked = await story.lastSaid(1);
  expect(asked).toContain("Set `checkout: { history: full }`");
  expect(asked).toMatch(/^ Test Files $/m);

  await story.maintainer.pushes("main", { "README.md": "# Moved\n" });
  expect(story.jobs.count("verify"), "nothing that it depends on has changed").toBe(1);
  story.jobs.hold(() => true);
  await story.maintainer.pushes("main", { [CONFIG]: configFile({ verify, checkout: { history: "full" } }) });
  expect(story.jobs.runs.at(-1)?.ticket).toMatchObject({
    kind: "verify",
    version: 2,
    checkout: { history: "full" },
  });
});

test("Docker is for verification alone, and both the builder and the sheet are told", async () => {
  await using story = await startTask(LIGHT, { config: { docker: true, verify: [TOY_VERIFY] } });
  const tickets = story.jobs.runs.map(({ role, ticket }) => [
    role,
    ticket.version,
    "docker" in ticket && ticket.docker,
  ]);
  expect(tickets).toEqual([
    ["planner", 1, false],
    ["verify", 2, true],
    ["builder", 1, false],
    ["verify", 2, true],
    ["reviewer", 1, false],
  ]);
  expect(story.jobs.callsOf("builder")[0]?.prompt).toContain(
    "There is no Docker here, though verification has it",
  );
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Verification had Docker");
});

test("a file that belongs in LFS is refused with the reason, and never lands as a plain one", async () => {
  await using story = await startTask(LIGHT, {
    files: { ".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text\n" },
    plan: planWith("art/"),
    script: {
      builder({ count, write, usual }) {
        if (count === 1) write("art/apple.png", "an image");
        return usual();
      },
    },
  });
  const [first, second] = story.jobs.callsOf("builder");
  expect(first?.context.sandbox.lfsPatterns).toEqual(["*.png"]);
  expect(second?.context.failedAttempts).toEqual([
    expect.stringContaining('"art/apple.png" belongs in Git LFS'),
  ]);
  expect(await story.file("art/apple.png", "slicewise/1/task")).toBeNull();
});

test("a plan that names a file which git ignores goes back to the planner, before any build", async () => {
  await using story = await startTask(LIGHT, {
    files: { ".gitignore": "build/\n" },
    script: {
      planner: plansInTurn(planWith("docs/build/apple.md"), planWith("docs/build/apple.md", ".gitignore")),
    },
  });
  expect(story.jobs.callsOf("planner").map(({ context }) => context.failedAttempts)).toEqual([
    [],
    [
      expect.stringContaining(
        '"docs/build/apple.md" could never be committed, because ".gitignore" ignores it',
      ),
    ],
  ]);
});

test("an ignored file that a builder meant to deliver is reported to it, and if it stays out, to everyone after", async () => {
  await using story = await startTask(LIGHT, {
    files: { ".gitignore": "build/\ncoverage/\n__pycache__/\nbundle.js\n" },
    plan: planWith("docs/"),
    script: {
      builder({ write, usual }) {
        write("docs/build/apple.md", "# Apple\n");
        write("docs/coverage/apple.md", "# Apple\n");
        write("docs/__pycache__/words.pyc", "bytes");
        write("bundle.js", "built");
        return { ...usual(), summary: "Adds the word, and docs/build/apple.md." };
      },
    },
  });
  const attempts = story.jobs.callsOf("builder").map(({ context }) => context.failedAttempts);
  expect(attempts).toEqual([[], [expect.stringMatching(/^"docs\/build\/[^\n]*git ignores it[^\n]*$/)]]);
  expect(story.jobs.callsOf("reviewer")[0]?.context.leftOut).toEqual([
    { path: "docs/build/apple.md", why: "ignored", rule: ".gitignore:1:build/" },
    { path: "docs/coverage/apple.md", why: "ignored", rule: ".gitignore:2:coverage/" },
  ]);
  expect(await story.lastSaid(await story.pullOf("task"))).toMatch(
    /not committed as written: `docs\/build\/[^]*<summary>1 ignored file [^]*`bundle.js`/,
  );
});

test("a repository with more files than GitHub lists is refused before any run", async () => {
  const body = { sha: "0".repeat(40), url: "https://api.github.com/", truncated: true, tree: [] };
  await using story = await startTask(LIGHT, {}, ({ github }) =>
    github.intercept(({ route }) =>
      route?.includes("/git/trees/") ? { when: "before", status: 200, body } : undefined,
    ),
  );
  expect(await story.lastSaid(1)).toMatch(/more files than GitHub will list[^]*100,000/);
  expect(story.jobs.runs).toEqual([]);
});
