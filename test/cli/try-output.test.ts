import { expect, test } from "vitest";
import { commentText, patchIn } from "../../src/cli/try/comment-text.ts";
import { readActivity } from "../../src/cli/try/events.ts";
import { Inbox } from "../../src/cli/try/inbox.ts";
import { formatEntry, Timeline } from "../../src/cli/try/timeline.ts";
import { STATUS_MARK } from "../../src/core/ledger/marks.ts";
import { jobName } from "../../src/core/ledger/names.ts";
import { leftToPerson, noChangeComment } from "../../src/core/messages/no-change.ts";
import { awaitingAcceptance } from "../../src/core/messages/plan.ts";
import { awaits } from "../../src/core/messages/replies.ts";
import { askComment } from "../../src/core/messages/status.ts";
import { baseIsRed } from "../../src/core/messages/verification.ts";
import { promoted } from "../../src/core/messages/way.ts";

const bot = { login: "slicewise[bot]", type: "Bot" };
const issue = (number: number, ...labels: string[]) => ({
  number,
  title: "A task",
  state: "open",
  labels: labels.map((name) => ({ name })),
});
const commented = (on: object, body: string) =>
  readActivity("issue_comment", { action: "created", sender: bot, issue: on, comment: { id: 1, body } });
const labelled = (on: object) => readActivity("issues", { action: "labeled", sender: bot, issue: on });

test("a comment is shown without its folds, markers, escapes and diagrams, and with its code as written", () => {
  const body = [
    "**Plan** for [the task](https://example.com): a\\_b &lt; c",
    "<details><summary>More</summary>",
    "",
    "```\n</details>\n```",
    "Hidden",
    "</details>",
    "",
    "```\n<details> **as typed**\n```",
    "```mermaid\ngraph LR\n  s1 --> s2\n```",
    "<!-- slicewise:1 -->",
  ].join("\n");
  expect(commentText(body)).toBe("Plan for the task: a_b < c\n\n```\n<details> **as typed**\n```");
});

test.for(["Try it", "✅ 4 of 4 criteria passed"])("a sheet's fold %j is printed open", (summary) => {
  const body = `<details><summary>${summary}</summary>\n\n- One\n\n</details>\n\nEnd`;
  expect(commentText(body)).toBe(`${summary}\n\n- One\n\nEnd`);
});

test("a red base is shown with the output of the command that failed", () => {
  const run = {
    stage: "setup" as const,
    command: "npm ci",
    exitCode: 1,
    output: "No lockfile.",
    flaky: false,
  };
  const failed = { head: "base", passed: false, note: "", commands: [run], url: "", seq: 1, at: 0 };
  const body = askComment("maintainer", baseIsRed(failed, jobName.baseAlone("base"), null, []));
  expect(commentText(body)).toContain("No lockfile.");
});

test("an entry is one line, with no control characters", () => {
  const text = "a\u001B[2J\u001B]0;title\u0007b\r\nc\u200B\u202E\u0008";
  expect(formatEntry({ topic: "PR", text }, 65_400)).toBe(" 1:05  PR       ab c");
});

test("a gate is mentioned only when its verdict changes", () => {
  const timeline = new Timeline(1);
  const branch = { ref: "main", sha: "a" };
  const pull_request = { number: 5, title: "A slice", head: branch, base: branch };
  timeline.describe(readActivity("pull_request", { action: "opened", pull_request }));
  const lines = [null, "failure", "failure", "action_required", "success"].map((conclusion) => {
    const check_run = { name: "slicewise / gate", head_sha: "a", conclusion, output: { title: "Why" } };
    return timeline.describe(readActivity("check_run", { action: "completed", check_run }))?.text;
  });
  expect(lines).toEqual([undefined, "#5 red: Why", undefined, "#5 needs you: Why", "#5 green: Why"]);
});

test.each([
  ["failure", "CI ended in failure"],
  ["skipped", undefined],
  ["success", undefined],
])("a run that ends in %s gives the line %j", (conclusion, text) => {
  const workflow_run = { display_title: "CI", conclusion };
  const ended = readActivity("workflow_run", { action: "completed", workflow_run });
  expect(new Timeline(1).describe(ended)?.text).toBe(text);
});

test("no line appears twice", () => {
  const timeline = new Timeline(1);
  const phase = (name: string) =>
    readActivity("issues", { action: "labeled", issue: issue(1), label: { name: `sw:phase/${name}` } });
  const retry = { ...commented(issue(1), "/sw retry"), sender: { login: "maintainer", type: "User" } };
  const activities = [phase("build"), phase("review"), phase("build"), retry, retry, retry];
  expect(activities.flatMap((activity) => timeline.describe(activity)?.text ?? [])).toEqual([
    "build",
    "review",
    "comment on #1: /sw retry",
    "again: comment on #1: /sw retry",
    "again (3): comment on #1: /sw retry",
  ]);
});

test.each([
  ["Bot", "#5 the reviewers confirm that B1 is settled"],
  ["User", undefined],
])("a thread that a %s resolves gives the line %j", (type, text) => {
  const branch = { ref: "main", sha: "a" };
  const resolved = readActivity("pull_request_review_thread", {
    action: "resolved",
    sender: { ...bot, type },
    pull_request: { number: 5, title: "A slice", head: branch, base: branch },
    thread: { comments: [{ body: "**BLOCKER B1:** It throws" }] },
  });
  expect(new Timeline(1).describe(resolved)?.text).toBe(text);
});

test.each([
  ["questions", 1, "@maintainer\n```\n/sw answer\n```"],
  ["plan", 1, "@maintainer\n```\n/uat accept\n```"],
  ["result", 9, "@maintainer\n```text\n/uat accept\n```"],
])("a %s notice comes once, after the label", (kind, number, body) => {
  const inbox = new Inbox(1, "maintainer");
  inbox.receive(commented(issue(number), body));
  expect(inbox.take()).toBeNull();
  inbox.receive(labelled(issue(1, "sw:needs-you", "sw:phase/understand")));
  expect([inbox.take(), inbox.take()]).toEqual([{ kind, number, body }, null]);
});

test("any other mention means stuck only if the label outlasts the work", () => {
  const inbox = new Inbox(1, "maintainer");
  const body = "@maintainer, `/uat accept` will not help.";
  inbox.receive(commented(issue(1, "sw:needs-you"), body));
  expect(inbox.take()).toBeNull();
  expect(inbox.stillWaiting()).toEqual({ kind: "stuck", number: 1, body });
  inbox.receive(labelled(issue(1, "sw:phase/build")));
  expect(inbox.stillWaiting()).toBeNull();
});

const WAITING = issue(1, "sw:needs-you");
const PATCH = "--- a/ci.yml\n+++ b/ci.yml\n@@ -1 +1 @@\n-old\n+new\n";

test.each(["already-done", "question", "duplicate", "cannot-reproduce", "needs-person", null] as const)(
  "nothing to build (%s) is an answer, and not a task that is stuck",
  (kind) => {
    const inbox = new Inbox(1, "maintainer");
    const body = noChangeComment("maintainer", { by: "planner", kind, reason: "See a.js:3.", patch: null });
    inbox.receive(commented(WAITING, body));
    expect(inbox.take()).toEqual({ kind: "nothing", number: 1, body });
  },
);

test.each([
  ["a pointer to the sheet", `@maintainer ${awaits(5, "https://example.com/5")}`],
  ["a patch for a person", leftToPerson("maintainer", PATCH)],
  ["a promotion", promoted("This needs more than one slice", "slicewise:light")],
])("%s is shown at once, and asks for no decision", (_, body) => {
  const inbox = new Inbox(1, "maintainer");
  expect([inbox.receive(commented(WAITING, body)), inbox.take()]).toEqual([{ number: 1, body }, null]);
});

test("a patch can be taken out of its comment whole", () => {
  expect(patchIn(leftToPerson("maintainer", PATCH))).toMatch(
    /^git apply .*\n--- a\/ci\.yml\n.*\+new\nPATCH\n$/s,
  );
  expect(patchIn("```diff\n-old\n+new\n```")).toBeUndefined();
});

test("a request stays open while the status links to it, unless Slicewise calls for help", () => {
  const inbox = new Inbox(1, "maintainer");
  const plan = commented(WAITING, "## Plan\n```\n/uat accept\n```");
  const url = "https://example.com/1#issuecomment-1";
  const showStatus = (link: string) =>
    inbox.receive(commented(WAITING, `${STATUS_MARK} Waiting\n\n${awaitingAcceptance(link).ask?.advice}`));
  inbox.receive({ ...plan, comment: { ...plan.comment!, html_url: url } });
  const request = inbox.take();

  showStatus(`${url}0`);
  expect(inbox.stillOpen()).toBeNull();
  showStatus(url);
  expect(inbox.stillOpen()).toBe(request);

  const body = askComment("maintainer", { ...awaitingAcceptance(url), headline: "The budget is spent" });
  expect([inbox.receive(commented(WAITING, body)), inbox.stillOpen()]).toEqual([null, null]);
  expect(inbox.stillWaiting()).toEqual({ kind: "stuck", number: 1, body });
  expect(inbox.stillOpen()).toBe(request);
});

test("a call for help stays open until the status says something else", () => {
  const inbox = new Inbox(1, "maintainer");
  inbox.receive(commented(WAITING, `${STATUS_MARK} Building s1 failed\n\n3 runs`));
  inbox.receive(commented(WAITING, askComment("maintainer", { headline: "Building s1 failed" })));
  const request = inbox.stillWaiting();
  inbox.receive(commented(WAITING, `${STATUS_MARK} Building s1 failed\n\n4 runs`));
  expect(inbox.stillOpen()).toBe(request);

  const body = `${STATUS_MARK} The budget is spent`;
  inbox.receive(commented(WAITING, body));
  expect([inbox.stillOpen(), inbox.stillWaiting()]).toEqual([null, { kind: "stuck", number: 1, body }]);
});
