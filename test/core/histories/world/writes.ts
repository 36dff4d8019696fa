import type { Receipt } from "../../../../src/core/ledger/events.ts";
import { withMarker } from "../../../../src/core/ledger/marks.ts";
import type { Projection, Write } from "../../../../src/core/model/effects.ts";
import type { Comment } from "../../../../src/core/model/snapshot.ts";
import type { Ticket } from "../../../../src/ticket/ticket.ts";
import { dequeue, enqueue } from "./queue.ts";
import { actor, APP, type World } from "./world.ts";

export interface Refusal {
  readonly status: number;
  readonly message: string;
}

type Of<Kind extends Write["kind"]> = Extract<Write, { kind: Kind }>;

/** What GitHub does with one of the App's writes. */
export function send(world: World, write: Write, marker: string): Receipt | Refusal {
  const body = "body" in write ? withMarker(write.body, marker) : "";
  switch (write.kind) {
    case "comment":
      return receiptOf(world.comment(world.subject(write.issue), APP, body));
    case "reply": {
      const reply = { ...world.post("inline", APP, body), reviewId: null };
      const { threads } = world.pull(write.pull);
      threads.find(({ comments }) => comments[0]?.databaseId === write.inReplyTo)?.comments.push(reply);
      return receiptOf(reply);
    }
    case "review": {
      const pull = world.pull(write.pull);
      const review = world.review(pull, APP, "COMMENTED", body, write.commit);
      for (const comment of write.comments) world.startThread(pull, review, comment);
      return receiptOf(review);
    }
    case "issue": {
      const { databaseId, number, url } = world.openIssue(write.title, body);
      return { id: String(databaseId), number, url };
    }
    case "pull":
      return openPull(world, { ...write, body });
    case "dispatch":
      return dispatch(world, write.ticket);
    case "merge":
      return merge(world, write);
    case "commit":
      return { sha: commit(world, write) };
    case "branch":
      return setBranch(world, write);
    case "sync":
      return sync(world, write);
    case "delete-branch":
      world.moveBranch(write.branch, null);
      return {};
    case "ready-for-review":
      world.pull(write.pullId).isDraft = false;
      return {};
    case "close-issue":
      for (const issue of world.issues) {
        if (issue.number === write.issue && issue.isOpen) world.change(issue, APP, "closed");
      }
      return {};
    case "retitle":
      world.pull(write.pull).title = write.title;
      return {};
    case "close-pull":
      Object.assign(world.pull(write.pull), { state: "closed", closedBy: APP });
      world.refreshPulls();
      return {};
    case "resolve-thread":
      for (const thread of world.pulls.flatMap(({ threads }) => threads)) {
        if (thread.id === write.threadId) Object.assign(thread, { isResolved: true, resolvedBy: APP });
      }
      return {};
    case "cancel-run":
      for (const run of world.runs.filter(({ shown }) => shown.id === write.runId && !shown.conclusion)) {
        run.shown = { ...run.shown, status: "completed", conclusion: "cancelled", updatedAt: world.now };
      }
      return {};
    case "rerun-failed-jobs": {
      const head = [...world.ci.runs.values()].find(({ id }) => id === write.runId)?.head ?? "";
      const isRerun = world.ci.rerun(head, world.dice.oneOf("reopened", "the old failure", "nothing"));
      return isRerun ? {} : { status: 403, message: "This workflow is already running" };
    }
    case "enqueue": {
      const pull = world.pull(write.pullId);
      const isQueued = pull.head === write.sha && (pull.isQueued || enqueue(world, pull, APP));
      return isQueued ? {} : { status: 422, message: "Not mergeable" };
    }
    case "dequeue":
      dequeue(world.pull(write.pullId));
      return {};
    case "react":
      world.reactions.add(write.commentId);
      return {};
    case "blocked-by":
    case "scratch-ref":
      return {};
    case "advance-branch":
      throw new Error(`Only a fix to a person's pull request needs ${write.kind}, and no history has one.`);
  }
}

export function project(world: World, projection: Projection) {
  if (projection.kind === "check") {
    world.setCheck(projection.sha, projection.check, projection.detailsUrl);
  } else if (projection.kind === "labels") {
    const subject = world.subject(projection.issue);
    subject.labels = subject.labels.filter((label) => !projection.remove.includes(label));
    if (subject !== world.task) subject.labels.push(...projection.add);
    else for (const label of projection.add) world.change(world.task, APP, "labeled", label);
  } else {
    const edited = { body: projection.body, edit: { at: world.now, by: actor(APP) } };
    for (const { comments } of [...world.issues, ...world.pulls]) {
      const index = comments.findIndex(({ databaseId }) => databaseId === projection.commentId);
      const comment = comments[index];
      if (comment) comments[index] = { ...comment, ...edited };
    }
  }
}

function receiptOf({ databaseId, url, createdAt }: Comment): Receipt {
  return { id: databaseId, url, createdAt };
}

function openPull(world: World, { title, body, head, base, draft }: Of<"pull">): Receipt | Refusal {
  if (!world.branches.has(head) || !world.branches.has(base))
    return { status: 422, message: "No such branch" };
  if (world.git.holds(world.head(base), world.head(head)))
    return { status: 422, message: "No commits between" };
  const { number, url } =
    world.openPulls.find(({ headBranch, baseBranch }) => headBranch === head && baseBranch === base) ??
    world.openPull({ title, body, headBranch: head, baseBranch: base, isDraft: draft });
  return { number, url };
}

function dispatch(world: World, ticket: Ticket): Receipt {
  // The Action does a ticket's work once, however often it is dispatched.
  const earlier = world.runs.find((run) => run.ticket.id === ticket.id);
  if (earlier?.fate === "lost") world.runs.splice(world.runs.indexOf(earlier), 1);
  else if (earlier) return { id: String(earlier.shown.id), url: earlier.shown.url };
  const id = world.nextId();
  const url = `https://github.test/runs/${id}`;
  world.runs.push({
    ticket,
    startedAt: world.now,
    fate: world.dice.chance(0.015) ? world.dice.oneOf("lost", "hangs") : "ends",
    shown: {
      id,
      url,
      status: "running",
      updatedAt: world.now,
      conclusion: null,
      jobs: [],
      minutes: 0,
      secrets: [],
      result: null,
    },
  });
  return { id: String(id), url };
}

function merge(world: World, { pull: number, sha, method }: Of<"merge">): Receipt | Refusal {
  const pull = world.pull(number);
  if (pull.head !== sha) return { status: 409, message: "Head branch was modified" };
  if (world.rulesOf(pull.baseBranch).hasMergeQueue)
    return { status: 405, message: "Changes must be made through the merge queue" };
  const isMergeable = pull.state === "open" && !pull.isDraft && pull.mergeState === "CLEAN";
  if (!isMergeable || !world.setting.mergeMethods.includes(method))
    return { status: 405, message: "Not mergeable" };
  return { number, sha: world.mergePull(pull, APP, method) };
}

function commit(world: World, { parent, changes, entries, merge: other }: Of<"commit">) {
  return world.git.commit(other ? [parent, other.parent] : [parent], [
    ...(other?.entries ?? entries ?? []).map(({ path, entry }) => [path, entry?.sha] as const),
    ...changes.map(
      (change) => [change.path, change.action === "write" ? atob(change.base64) : undefined] as const,
    ),
  ]);
}

function setBranch(world: World, { branch, sha, isNew }: Of<"branch">): Receipt | Refusal {
  const current = world.branches.get(branch);
  const isAllowed =
    current === undefined ? isNew : current === sha || (!isNew && world.git.holds(sha, current));
  if (!isAllowed) return { status: 422, message: "Update is not a fast forward" };
  world.moveBranch(branch, sha);
  return { sha };
}

function sync(world: World, { branch, from }: Of<"sync">): Receipt | Refusal {
  const head = world.branches.get(branch);
  if (!head) return { status: 404, message: "Base does not exist" };
  if (world.git.holds(head, from)) return {};
  if (world.git.conflicts(head, from).length > 0) return { status: 409, message: "Merge conflict" };
  const sha = world.git.merge(head, from);
  world.moveBranch(branch, sha);
  return { sha };
}
