/** The words in which a row says how it differs from a mergeable pull request. They happen in the row's order. */

import { configSchema, type Settings } from "../../../src/core/config/schema.ts";
import type { EventData, LedgerEvent, NewFinding, Receipt } from "../../../src/core/ledger/events.ts";
import { type WriteName, writeName } from "../../../src/core/ledger/names.ts";
import type { BranchRules } from "../../../src/core/model/facts.ts";
import type { Slice } from "../../../src/core/model/plan.ts";
import type { Severity } from "../../../src/core/model/severity.ts";
import type { Check, CiRun, MergeMethod, Pull } from "../../../src/core/model/snapshot.ts";
import { SECOND } from "../../../src/core/model/time.ts";
import { fingerprint } from "../../../src/core/review/diff.ts";
import { type AgentResult, RESULT_VERSION } from "../../../src/ticket/result.ts";
import { comment } from "../gate/situation.ts";
import { type Change, type Files, NO_RULES, SELF, START, TASK_BRANCH, TITLE } from "./scene.ts";

export function all(...changes: Change[]): Change {
  return (scene) => changes.forEach((change) => change(scene));
}

export function times(count: number, change: Change): Change {
  return all(...Array<Change>(count).fill(change));
}

export function after(milliseconds: number): Change {
  return (scene) => (scene.now += milliseconds);
}

// The repository.

export function config(settings: Settings): Change {
  return (scene) => (scene.config = configSchema.parse({ ...scene.config, ...settings }));
}

export function allowsOnly(...methods: MergeMethod[]): Change {
  return (scene) => (scene.mergeMethods = methods);
}

/** The rules are those of the pull request's base, unless a branch is named. */
export function branchRules(rules: Partial<BranchRules>, branch?: string): Change {
  return (scene) => scene.rules.set(branch ?? scene.pull.baseBranch, { ...NO_RULES, ...rules });
}

export function pushed(sha: string, files: Files = { "src/greet.ts": sha }): Change {
  return (scene) => scene.commit(scene.pull.headBranch, sha, files);
}

export function baseMoved(files: Files = { "src/other.ts": "theirs" }, sha = "moved"): Change {
  return (scene) => scene.commit(scene.pull.baseBranch, sha, files);
}

export const conflicted = all(baseMoved({ "src/greet.ts": "theirs" }), pull({ mergeState: "DIRTY" }));

// The pull request.

export function pull(fields: Partial<Pull>): Change {
  return (scene) => scene.setPull(fields);
}

export function commented(login: string, body: string): Change {
  return (scene) => {
    scene.now += SECOND;
    const { comments } = scene.pull;
    const made = { ...comment(100 + comments.length, body, login), createdAt: scene.now };
    scene.setPull({ comments: [...comments, made] });
  };
}

export function checkOf(name: string, state: Check["state"], fields: Partial<Check> = {}): Check {
  const job = { id: 70, source: "workflow 1", isJob: true, run: null, startedAt: null, cutShort: null };
  return {
    name,
    state,
    isOwn: false,
    isRequired: false,
    title: state === "failure" ? "It failed" : "",
    summary: "",
    url: null,
    ...job,
    ...fields,
  };
}

/** A run of the workflow "CI" that began and ended as the scene opened. */
export function ciRun(fields: Partial<CiRun> = {}): CiRun {
  return {
    id: 7,
    workflow: "CI",
    isOver: true,
    isRunning: false,
    createdAt: START,
    movedAt: START,
    ...fields,
  };
}

/** The base has this file among its workflows. */
export function workflow(text: string): Change {
  return (scene) => scene.otherWorkflows.push(text);
}

/** An Actions job that has just started. It names no run by which to rerun it, unless `fields` does. */
export function check(name: string, state: Check["state"], fields: Partial<Check> = {}): Change {
  return (scene) =>
    scene.setPull({
      checks: [...scene.pull.checks, checkOf(name, state, { startedAt: scene.now, ...fields })],
    });
}

/** GitHub does not yet show what the App sends of its own checks. */
export const checksLag: Change = (scene) => (scene.showsChecks = false);

// The ledger.

export function recorded<Type extends LedgerEvent["type"]>(type: Type, data: EventData<Type>): Change {
  return (scene) => scene.record(type, data);
}

export function done(name: WriteName, receipt: Receipt = {}): Change {
  return recorded("write.done", { name, receipt });
}

export function refused(name: WriteName, status = 422, message = "Refused."): Change {
  return recorded("write.refused", { name, status, message });
}

export function retried(text = ""): Change {
  return all(after(SECOND), recorded("retry.requested", { by: "maintainer", text }));
}

function sliceOf(id: string, fields: Partial<Slice> = {}): Slice {
  return {
    id,
    title: TITLE,
    behaviour: "The greeting names the user.",
    entryPoint: "greet()",
    scope: ["src/", "test/"],
    mustNotChange: [],
    criteria: ["C1"],
    testFiles: ["test/greet.test.ts"],
    provingCommand: "npm test greet",
    exemption: null,
    checklist: [],
    blockedBy: [],
    integration: [],
    issue: null,
    tier: null,
    ...fields,
  };
}

export function planned(ids: string[]): Change {
  const criterion = { id: "C1", given: "a user", when: "greeted", outcome: "named", shouldNot: "shout" };
  const plan = {
    goal: TITLE,
    approach: "Pass the name in.",
    requirements: ["The greeting names the user."],
    validation: [],
    assumptions: [],
    examples: [],
    alternatives: [],
    components: [],
    risks: [],
    criteria: [{ ...criterion, command: "npm run criterion" }],
    slices: ids.map((id) => sliceOf(id)),
  };
  const isLone = ids.length === 1;
  return all(
    recorded("plan.drafted", { plan }),
    recorded("plan.adopted", { by: "maintainer", landing: "task-branch", defaultBranch: "main", isLone }),
    ...ids.map(filed),
  );
}

function filed(id: string): Change {
  return done(writeName.subIssue(id), { number: 1 + Number(id.slice(1)) });
}

/** Rewrites what the plan says of s1. */
export function slice(fields: Partial<Slice>): Change {
  return (scene) => Object.assign(scene.recorded("plan.drafted")[0]!.plan.slices[0]!, fields);
}

export function worked(
  purpose: EventData<"work.finished">["purpose"],
  fields: Partial<EventData<"work.finished">> = {},
): Change {
  const words = { subject: TITLE, summary: "It greets.", capsule: "It greets." };
  const report = { status: "DONE" as const, ...words, decisions: [], concerns: [], scopeRequest: null };
  const work = { slice: "s1", purpose, hasChanges: true, report, findings: [] };
  return (scene) => scene.record("work.finished", { ...work, commit: scene.pull.head, ...fields });
}

export const built = all(
  pushed("head", { "src/greet.ts": "code", "test/greet.test.ts": "test" }),
  worked("build"),
);

/** The pull request of s1 is #21, that of s2 is #22, and so on. */
export function sliceMerged(
  id: string,
  commit: string,
  fields: Partial<EventData<"pull.merged">> = {},
): Change {
  const number = 20 + Number(id.slice(1));
  return all(
    worked("build", { slice: id, commit: `${id}-head` }),
    done(writeName.slicePull(id), { number }),
    (scene) => scene.commit(TASK_BRANCH, commit, { [id === "s1" ? "src/greet.ts" : `src/${id}.ts`]: id }),
    recorded("pull.merged", {
      pull: number,
      head: `${id}-head`,
      commit,
      by: SELF,
      openGate: null,
      ...fields,
    }),
  );
}

/** The newest ticket's run has ended, and its one call has reported. */
export function agentReported(name: string, report: object, fields: Partial<AgentResult> = {}): Change {
  return (scene) => {
    const { id, head } = scene.recorded("ticket.issued").at(-1)!;
    const calls = [{ name, outcome: "reported" as const, report, usage: { usd: 0 } }];
    done(writeName.dispatch(id), { id: "7" })(scene);
    scene.runs.set(id, {
      id: 7,
      url: "",
      updatedAt: scene.now,
      minutes: 1,
      secrets: [],
      status: "completed",
      conclusion: "success",
      jobs: [{ name: "agent", conclusion: "success" }],
      result: { kind: "agent", version: RESULT_VERSION, ticket: id, head, calls, changes: [], ...fields },
    });
  };
}

export const writtenUp = recorded("scribe.reported", {
  report: { summary: "It greets.", howToTry: "Run it.", lessons: [] },
});

export const passingRun = { passed: true, note: "", commands: [], url: "https://github.test/run" };

export function verification(fields: Partial<EventData<"verification.finished">["verification"]>): Change {
  return (scene) =>
    scene.record("verification.finished", {
      verification: { ...passingRun, pull: scene.pull.number, head: scene.pull.head, ...fields },
    });
}

const ran = (command: string) => ({
  stage: "verify" as const,
  command,
  exitCode: 0,
  output: "",
  flaky: false,
});

/** As the first release stored it, with its commands and no digest of the settings. */
export const verified: Change = (scene) =>
  verification({ commands: [...scene.config.setup, ...scene.config.verify].map(ran) })(scene);
export const failedVerification = verification({ passed: false, note: "A test failed." });

/** A round on the code as it now is, which knows of every request and answer so far. */
export function round(
  fields: Partial<EventData<"round.finished">["round"]>,
  { isPosted = true } = {},
): Change {
  return (scene) => {
    const { number, head } = scene.pull;
    const findings = scene.recorded("finding.raised").map(({ finding: raised }) => raised);
    const answers = scene
      .recorded("finding.answered")
      .filter(({ id }) => findings.some((raised) => raised.id === id && /reviewer|bot/.test(raised.source)));
    const causes = [answers, scene.recorded("review.requested"), scene.recorded("restore.noticed")];
    const empty = { files: [], raised: [], anchored: [], judged: [], evidence: [] };
    const opinion = { name: "reviewer", summary: "Sound.", strengths: [], deviations: [] };
    const { reviewers } = scene.config.review;
    const opinions = Array.from({ length: reviewers === "auto" ? 1 : reviewers }, () => opinion);
    const subject = { pull: number, head, fingerprint: fingerprint(scene.diff(), head) };
    const seq = scene.record("round.finished", {
      round: { kind: "review", ...subject, epoch: causes.flat().length, ...empty, opinions, ...fields },
    });
    if (isPosted) done(writeName.round(seq))(scene);
  };
}

export const reviewed = round({ kind: "review" });
export const audited = round({ kind: "audit" });
export const reviewRequested = recorded("review.requested", { pull: 10, head: "head", by: "maintainer" });

const SHEET = { name: writeName.offer(1), url: "https://github.test/sheet" };

/** GitHub has taken one of the App's comments, on the pull request or else on the task. */
export function posted(name: WriteName, on: "pull" | "task" = "pull"): Change {
  return (scene) => {
    const id = 1 + [...scene.pull.comments, ...scene.taskComments].length;
    const made = { ...comment(id, "It is ready.", SELF), url: `${SHEET.url}/${id}`, createdAt: scene.now };
    if (on === "pull") scene.setPull({ comments: [...scene.pull.comments, made] });
    else scene.taskComments.push(made);
    done(name, { id: made.databaseId, url: made.url })(scene);
  };
}

export const offered: Change = (scene) => {
  const { number, head } = scene.pull;
  const content = fingerprint(scene.diff(), head);
  const name = writeName.offer(scene.recorded("offer.made").length + 1);
  scene.record("offer.made", { offer: { name, pull: number, head, content } });
  posted(name)(scene);
};

export const accepted = recorded("offer.accepted", { ...SHEET, by: "maintainer" });

/** Its id is its severity's initial and 1, such as `B1`. Our reviewers raised it, unless `fields` says otherwise. */
export function finding(severity: Severity, fields: Partial<NewFinding> = {}): Change {
  const words = { id: `${severity[0]}1`, title: "The name is not escaped", detail: "" };
  const nowhere = { path: null, line: null, url: null, threadId: null, comment: null, cause: null };
  return recorded("finding.raised", {
    finding: { pull: 10, severity, source: "reviewer", author: SELF, ...words, ...nowhere, ...fields },
  });
}

export function cleared(id: string, how: EventData<"finding.cleared">["clearance"]["how"]): Change {
  return recorded("finding.cleared", { id, clearance: { how, by: "maintainer", reason: "" } });
}

/** The fixer has answered the finding, and the answer is posted. */
export function answered(id: string): Change {
  return (scene) => {
    const index = scene.recorded("finding.answered").filter((earlier) => earlier.id === id).length;
    const answer = { outcome: "fixed" as const, explanation: "It is escaped.", commit: scene.pull.head };
    scene.record("finding.answered", { id, answer });
    done(writeName.answer(id, index))(scene);
  };
}

export function requestedFix(findingId: string): Change {
  return all(
    finding("BLOCKER", { id: findingId, author: "maintainer" }),
    recorded("uat.fix-requested", { pull: 10, by: "maintainer", text: "Greet politely.", findingId }),
  );
}

/** s3 has been added to mend the landing, and has its issue. */
export function fixSliceAdded(findings: string[], id = "s3"): Change {
  const fix = sliceOf(id, { provingCommand: null, testFiles: [], criteria: [] });
  return all(recorded("fix-slice.added", { slice: fix, pull: 10, findings }), filed(id));
}

/** The App has merged the base in, which makes the commit `synced`. */
export const synced: Change = (scene) => {
  const { number, head, headBranch, baseHead } = scene.pull;
  scene.commit(headBranch, "synced", {}, baseHead);
  done(writeName.sync(number, head, baseHead), { sha: "synced" })(scene);
};
