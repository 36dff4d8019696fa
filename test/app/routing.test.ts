import { describe, expect, test } from "vitest";
import type { Signal } from "../../src/core/ledger/events.ts";
import { note, verdict } from "../store/fixtures.ts";
import { decided, NO_SCOPE, REPOSITORY, SELF, startService } from "./harness.ts";

const echo = { sender: { login: SELF.login } };
const ci = { id: 15368 };
const own = { id: SELF.appId };

const issue = (number: number, ...labels: string[]) => ({
  issue: { number, labels: labels.map((name) => ({ name })) },
});
const pull = (number: number, ref = "feature", repo: object | null = { id: 1 }) => ({
  pull_request: { number, head: { ref, repo } },
});
const comment = (body: string) => ({ comment: { node_id: "C1", body } });
const run = (display_title: string) => ({ workflow_run: { display_title } });

/** Task 1 is active, and owns issue 2 and pull request 3. Pull request 4 stands alone, and is queued. */
async function seeded() {
  const app = await startService(({ number, ledger }) => {
    if (number === 4) return decided({ verdicts: [verdict(4, "lone", "Clear", "group")] });
    if (number !== 1) return decided();
    return decided({
      isActive: true,
      verdicts: [verdict(3, "slice")],
      events: ledger.length ? [] : [note("started")],
    });
  });
  app.scopeOf.mockImplementation((number) =>
    number === 1 ? { ...NO_SCOPE, issues: [2], pulls: [3] } : NO_SCOPE,
  );
  await app.wake(1, 4);
  app.takeDecided();
  return app;
}

test.each<[string, string, object, number[]]>([
  ["a start label, in any case", "issues", { action: "labeled", ...issue(8, "Slicewise:AFK") }, [8]],
  [
    "a start label's removal",
    "issues",
    { action: "unlabeled", ...issue(8), label: { name: "slicewise" } },
    [8],
  ],
  ["a label of ours", "pull_request", { ...pull(4), label: { name: "SW:needs-you" } }, [4]],
  ["any other label", "pull_request", { ...pull(4), label: { name: "bug" } }, []],
  ["a plain issue", "issues", { action: "opened", ...issue(8, "bug") }, []],
  ["talk on a plain issue", "issue_comment", { ...issue(8), ...comment("Me too") }, []],
  ["a slash on a plain issue", "issue_comment", { ...issue(8), ...comment("/sw help") }, [8]],
  ["talk on an issue with a ledger", "issue_comment", { ...issue(1), ...comment("Yes") }, [1]],
  ["talk on a sub-issue", "issue_comment", { ...issue(2), ...comment("Yes") }, [1]],
  [
    "talk on a pull request",
    "issue_comment",
    { issue: { number: 8, pull_request: {} }, ...comment("Hm") },
    [8],
  ],
  ["a task's pull request", "pull_request_review", pull(3), [1]],
  ["a thread", "pull_request_review_thread", pull(4), [4]],
  ["a pull request from a task's branch", "pull_request", pull(8, "slicewise/1/s2"), [1, 8]],
  ["a fork's branch of that name", "pull_request", pull(8, "slicewise/1/s2", { id: 2 }), [8]],
  ["a deleted fork", "pull_request", pull(8, "slicewise/1/s2", null), [8]],
  ["a branch named for no task", "push", { ref: `refs/heads/slicewise/${"9".repeat(400)}/task` }, []],
  ["a push to a task's branch", "push", { ref: "refs/heads/slicewise/1/task" }, [1]],
  ["a push to the default branch, which may change the config,", "push", { ref: "refs/heads/main" }, [1, 4]],
  ["a tag of that name", "push", { ref: "refs/tags/main" }, []],
  [
    "a ticket's run ending",
    "workflow_run",
    { action: "completed", ...run("Slicewise 1-2-abc"), ...echo },
    [1],
  ],
  ["a ticket's run starting", "workflow_run", { action: "in_progress", ...run("Slicewise 1-2-abc") }, []],
  [
    "another run with such a title",
    "workflow_run",
    { action: "completed", ...run("Release 2027-01-02") },
    [],
  ],
  ["CI that our push set off", "check_run", { check_run: { head_sha: "slice", app: ci }, ...echo }, [1]],
  [
    "CI on a pull request that no task owns",
    "check_suite",
    { check_suite: { head_sha: "group", app: ci } },
    [],
  ],
  ["an assignment", "pull_request", { action: "assigned", ...pull(4) }, []],
  ["a path on a plain issue", "issue_comment", { ...issue(8), ...comment("See src/a.ts") }, []],
  [
    "CI that ends on a head which the task has not recorded yet",
    "check_run",
    {
      action: "completed",
      check_run: { head_sha: "new", app: ci, check_suite: { head_branch: "slicewise/1/s1" } },
    },
    [1],
  ],
  ["a status on such a head", "status", { sha: "new", branches: [{ name: "slicewise/1/s1" }] }, [1]],
  ["a status on a task's head", "status", { sha: "slice" }, [1]],
  ["a dismissed review", "pull_request_review", { action: "dismissed", ...pull(3) }, [1]],
  ["a task's thread being resolved", "pull_request_review_thread", { action: "resolved", ...pull(3) }, [1]],
  ["our pull request leaving the queue", "pull_request", { action: "dequeued", ...pull(3), ...echo }, [1]],
  ["a CI run starting", "workflow_run", { action: "requested", workflow_run: { head_sha: "slice" } }, [1]],
  [
    "a CI run ending on a head that its task has yet to see",
    "workflow_run",
    { action: "completed", workflow_run: { head_sha: "new", head_branch: "slicewise/1/s1" } },
    [1],
  ],
  ["a CI run ending", "workflow_run", { action: "completed", workflow_run: { head_sha: "slice" } }, [1]],
  ["a status on a pull request that no task owns", "status", { sha: "lone" }, []],
  ["a status on another commit", "status", { sha: "other" }, []],
  [
    "a new merge group",
    "merge_group",
    { merge_group: { head_sha: "new", head_ref: "refs/heads/gh-readonly-queue/a/b/pr-3-0af" } },
    [1],
  ],
  ["our own check", "check_run", { action: "completed", check_run: { head_sha: "lone", app: own } }, []],
  ["our own comment", "issue_comment", { ...issue(1, "slicewise"), ...comment("/uat"), ...echo }, []],
  ["our own review", "pull_request_review", { ...pull(4), ...echo }, []],
  ["our own label", "pull_request", { action: "labeled", ...pull(4), ...echo }, []],
  ["our own push to a slice", "push", { ref: "refs/heads/slicewise/1/s1", ...echo }, []],
  ["our merge moving the default branch", "push", { ref: "refs/heads/main", ...echo }, [1, 4]],
  ["our merge retargeting a pull request", "pull_request", { action: "edited", ...pull(4), ...echo }, [4]],
  ["our merge closing an issue", "issues", { action: "closed", ...issue(1), ...echo }, [1]],
  ["an event that we did not ask for", "star", {}, []],
])("%s wakes the keys that it concerns", async (_, event, fields, keys) => {
  const app = await seeded();
  await app.deliver(event, fields);
  expect(app.takeDecided()).toEqual(keys);
});

test("a repeated delivery does nothing", async () => {
  const app = await seeded();
  await app.deliver("pull_request", pull(4), "guid");
  await app.deliver("pull_request", pull(4), "guid");
  expect(app.takeDecided()).toEqual([4]);
});

test("a delivery follows a repository's rename", async () => {
  const app = await seeded();
  const repository = { id: 1, name: "renamed", owner: { login: "heir" }, default_branch: "main" };
  await app.deliver("pull_request", { ...pull(4), repository });
  expect(app.github.repository).toHaveBeenLastCalledWith(
    { ...REPOSITORY, owner: "heir", name: "renamed" },
    4,
    "person",
  );
});

describe("a signal", () => {
  const deleted: Signal = { kind: "comment-deleted", id: "guid", commentId: "C1", by: "maintainer" };
  const rerun = { action: "rerequested" };

  test.each<[string, string, object, Signal[]]>([
    ["a deleted comment", "issue_comment", { action: "deleted", ...issue(2), ...comment("") }, [deleted]],
    [
      "a deleted inline comment",
      "pull_request_review_comment",
      { action: "deleted", ...pull(3, "slicewise/1/s1"), ...comment("") },
      [deleted],
    ],
    ["an edit", "pull_request_review_comment", { action: "edited", ...pull(3), ...comment("") }, []],
    [
      "a re-run check",
      "check_run",
      { ...rerun, check_run: { head_sha: "slice", name: "verify", app: own } },
      [{ kind: "rerun", id: "guid", sha: "slice", check: "verify" }],
    ],
    [
      "a re-run suite",
      "check_suite",
      { ...rerun, check_suite: { head_sha: "slice", app: own } },
      [{ kind: "rerun", id: "guid", sha: "slice", check: null }],
    ],
    ["another App's re-run", "check_suite", { ...rerun, check_suite: { head_sha: "slice", app: ci } }, []],
  ])("is made, or not, of %s", async (_, event, fields, signals) => {
    const app = await seeded();
    await app.deliver(event, fields, "guid");
    expect(app.decide.mock.lastCall?.[0]).toMatchObject({ number: 1, signals });
  });

  test("is offered, across restarts, until the ledger has it", async () => {
    const app = await startService();
    await app.deliver(
      "pull_request_review_comment",
      { action: "deleted", ...pull(4), ...comment("") },
      "guid",
    );
    await app.restart();
    app.decide.mockImplementation(({ signals }) =>
      decided({ events: signals.map((signal) => ({ type: "signal.seen", signal })) }),
    );
    await app.wake(4);
    expect(await app.store.inbox.signals(1, [4])).toEqual([]);
    await app.wake(4);
    expect(await app.events(4)).toEqual([{ type: "signal.seen", signal: deleted }]);
  });
});
