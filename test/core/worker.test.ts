/** A worker on a person's pull request, with no task, plan or lane in the ledger. */

import { expect, test } from "vitest";
import type { Entry, LedgerEvent } from "../../src/core/ledger/events.ts";
import type { Write } from "../../src/core/model/effects.ts";
import { factKey, type FactRequest } from "../../src/core/model/facts.ts";
import { DROPPED } from "../../src/core/runs/job.ts";
import { MissingFacts } from "../../src/core/turn/facts.ts";
import { Turn } from "../../src/core/turn/turn.ts";
import { runWorker } from "../../src/core/worker/run-worker.ts";
import type { WorkSubject } from "../../src/core/worker/subject.ts";
import { PULL, situationOf } from "./gate/situation.ts";
import { contexts } from "./prompts/contexts.ts";

const background = contexts().builder;
const REPORT = {
  status: "DONE",
  subject: "Close the file",
  summary: "It leaked.",
  decisions: [],
  concerns: [],
  scopeRequest: null,
  capsule: "Nothing more.",
  templateAnswers: [],
  answers: [],
};

const WORKFLOW = ".github/workflows/ci.yml";

/**
 * Plays one attempt at a fix, in which the agent writes `path`, and gives all that was sent and recorded. With
 * `overtakenIn` the branch is new, and during the run the base changes a workflow and those paths.
 */
function playFix(path: string, more: Partial<WorkSubject> = {}, overtakenIn?: string[]) {
  const subject: WorkSubject = {
    id: "pull",
    branch: PULL.headBranch,
    base: PULL.baseBranch,
    slice: { ...background.slice, scope: ["src/"] },
    works: [],
    background: () => ({ ...background, images: [], linkedIssues: [], notPassedOn: [] }),
    commitText: (_, { subject: message }) => ({ message, signOff: false }),
    onObjection: () => DROPPED,
    ...more,
  };
  const answer = ({ kind, query }: FactRequest) => {
    if (kind === "tree") {
      const isNewer = query.commit === "newer" && overtakenIn;
      return { entries: new Map(isNewer ? [[WORKFLOW, { sha: "new" }]] : []), isTruncated: false };
    }
    if (kind === "diff")
      return {
        behindBy: 0,
        isComplete: true,
        files: [WORKFLOW, ...overtakenIn!].map((each) => ({ path: each })),
      };
    if (kind === "usage") return { runsInFlight: 0, runsToday: 0, usdToday: 0 };
    if (kind !== "run") throw new Error(`A worker has no need of the fact "${kind}".`);
    const calls = [{ name: "fixer", outcome: "reported", report: REPORT, usage: {} }];
    const changes = [{ action: "write", path, mode: "100644", base64: btoa("fixed") }];
    const result = { kind: "agent", ticket: query.ticket, head: PULL.head, calls, changes };
    return { id: 1, status: "completed", conclusion: "success", jobs: [{}], minutes: 1, secrets: [], result };
  };

  const ledger: Entry[] = [];
  const record = (event: LedgerEvent) => ledger.push({ seq: ledger.length + 1, at: 0, event });
  const facts = new Map<string, unknown>();
  const situation = situationOf(PULL);
  // A branch that is overtaken has no commit yet, and so no pull request.
  const pulls = overtakenIn ? [] : [PULL];
  const sent: Write[] = [];
  while (!ledger.some(({ event }) => event.type === "ticket.settled")) {
    const defaultHead = sent.length > 0 ? "newer" : PULL.head;
    const repository = { ...situation.snapshot.repository, defaultBranch: PULL.baseBranch, defaultHead };
    const snapshot = { ...situation.snapshot, repository, pulls };
    const turn = new Turn({ ...situation, snapshot, ledger, facts });
    try {
      turn.settle(() => {
        if (!turn.state.tickets[0]?.settled)
          runWorker(turn, "fixer", subject, { purpose: "fix", head: PULL.head, findings: [] });
      });
      const { events, writes } = turn.conclude({ isActive: true });
      events.forEach(record);
      for (const { name, write } of writes) {
        sent.push(write);
        const sha = write.kind === "commit" && write.parent === "newer" ? "rebased" : "fixed";
        if (overtakenIn && write.kind === "branch" && write.sha === "fixed")
          record({
            type: "write.refused",
            name,
            status: 403,
            message: "Resource not accessible by integration",
          });
        else record({ type: "write.done", name, receipt: { sha } });
      }
    } catch (error) {
      if (!(error instanceof MissingFacts)) throw error;
      for (const request of error.requests) facts.set(factKey(request), answer(request));
    }
  }
  return { sent, events: ledger.map(({ event }) => event) };
}

test("a fix is committed on the head that the agent saw, and pushed to the pull request's branch", () => {
  const { sent, events } = playFix("src/file.ts");
  expect(sent).toMatchObject([
    { kind: "dispatch", ticket: { head: "head", calls: [{ role: "fixer" }] } },
    { kind: "commit", parent: "head", message: "Close the file" },
    { kind: "branch", branch: "work", sha: "fixed", isNew: false },
  ]);
  expect(events).toContainEqual(expect.objectContaining({ type: "work.finished", commit: "fixed" }));
});

test("a change outside the subject's scope is never committed", () => {
  const { sent, events } = playFix("README.md");
  expect(sent).toMatchObject([{ kind: "dispatch" }]);
  expect(events.at(-1)).toMatchObject({ outcome: "failed", reason: expect.stringContaining("README.md") });
});

test("a commit that the subject refuses reaches no branch", () => {
  const { sent } = playFix("src/file.ts", { vetCommit: () => DROPPED });
  expect(sent).toMatchObject([{ kind: "dispatch" }, { kind: "commit" }]);
});

test("a change that a new workflow has overtaken goes on the newer base", () => {
  const { sent, events } = playFix("src/file.ts", {}, ["src/other.ts"]);
  expect(sent.slice(3)).toMatchObject([
    { kind: "commit", parent: "newer" },
    { kind: "branch", sha: "rebased", isNew: true },
  ]);
  expect(events).toContainEqual(expect.objectContaining({ type: "work.finished", commit: "rebased" }));
});

test("it is dropped instead, at no cost in attempts, if it would overwrite the base's change to a file", () => {
  const { sent, events } = playFix("src/file.ts", {}, ["src/file.ts"]);
  expect(sent.map(({ kind }) => kind)).toEqual(["dispatch", "commit", "branch"]);
  expect(events.at(-1)).toMatchObject({ outcome: "dropped" });
});
