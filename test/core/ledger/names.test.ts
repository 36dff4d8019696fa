import { describe, expect, test } from "vitest";
import {
  causeKey,
  causeName,
  isCauseOfKind,
  isInFamily,
  isJobOfLane,
  jobName,
  numberOfTicket,
  occasion,
  rerunIn,
  seenId,
  ticketId,
  workIn,
  writeFamily,
  writeName,
} from "../../../src/core/ledger/names.ts";

const wording = { severity: "MINOR", path: null, title: 'A "title"' };

/** Stored ledgers hold these. Add a row for a new name, and never change one. */
const SPELLINGS: [string, Record<string, any>, Record<string, [...unknown[], string]>][] = [
  [
    "writes",
    writeName,
    {
      dispatch: ["1-2-x", "dispatch/1-2-x"],
      cancel: ["1-2-x", "cancel/1-2-x"],
      commit: ["1-2-x", "commit/1-2-x"],
      push: ["1-2-x", "push/1-2-x"],
      commitRebased: ["1-2-x", "onto", "commit/1-2-x/onto"],
      pushRebased: ["1-2-x", "onto", "push/1-2-x/onto"],
      keepTests: ["sha", "keep-tests/sha"],
      dropTests: ["sha", "drop-tests/sha"],
      commitTests: ["head", "files", "commit/tests/head/files"],
      pushTests: ["sha", 0, "push/tests/sha/0"],
      testRuling: [40, "ruling/40"],
      keepDraft: [4, "sha", "keep-draft/4/sha"],
      dropDraft: [4, "sha", "drop-draft/4/sha"],
      pushFix: [4, "push-fix/4"],
      fixReport: [4, "fix-report/4"],
      fixAnswer: [4, "T1", "fix-answer/4/T1"],
      cutBranch: ["s1", "start", "cut/s1/start"],
      syncTaskBranch: ["head", "base", "sync/task/head/base"],
      taskBranch: [0, "task-branch/0"],
      abandon: [1, "abandon/1"],
      deleteBranch: ["slicewise/1/s1", "delete/slicewise/1/s1"],
      subIssue: ["s1", "issue/s1"],
      blockedBy: ["s2", "s1", "blocked-by/s2/s1"],
      followUp: ["follow-up"],
      followUpItem: [0, "follow-up/item/0"],
      linksEdited: ["s1", 1, "links/s1/1"],
      subIssueEdited: ["s1", 1, "edited/s1/1"],
      slicePull: ["s1", "pull/s1"],
      taskPull: [0, "pull/task/0"],
      landingAgain: [3, "pull/landing/3"],
      ready: [3, "ready/3"],
      retitle: [
        3,
        [
          { id: 9, startedAt: 5 },
          { id: null, startedAt: 6 },
        ],
        "retitle/3/9@5/null@6",
      ],
      restyleTitle: [3, "restyle/3"],
      close: [3, "close/3"],
      sync: [3, "head", "base", "sync/3/head/base"],
      syncAgain: [3, "head", "base", 40, "sync/3/head/base/40"],
      merge: [3, "head", "merge/3/head"],
      enqueue: [3, "head", 0, "enqueue/3/head/0"],
      leaveQueue: ["enqueue/3/head/0", "leave/enqueue/3/head/0"],
      undoQueuing: [3, 40, "leave/enqueue/3/person/40"],
      rerun: ["head", 7, { newestJob: 9, checks: ["a/b c", "d"] }, "rerun/head/7/9/a%2Fb%20c/d"],
      round: [40, "round/40"],
      roundAsComment: [40, "round/40/comment"],
      answer: ["B1", 0, "answer/B1/0"],
      resolveThread: ["T", "resolve/T"],
      botMissing: ["B1", "bot-missing/B1"],
      reviewFailed: [40, "review-failed/40"],
      status: [1, "status/1"],
      ask: ["usd/25", 0, "ask/usd/25/0"],
      questions: ["questions"],
      questionsAgain: [1, "questions/1"],
      offer: [1, "offer/1"],
      offerVoided: ["offer/1", "void/offer/1"],
      noSheet: [40, "no-sheet/40"],
      followUpTold: ["follow-up/told"],
      react: ["C", "react/C"],
      reply: ["C", "reply/C"],
      answerTo: ["IC_1", "answer-to/IC_1"],
      hint: ["IC_1", "hint/IC_1"],
      outsideThread: ["reply/PRRC_1", "outside-thread/reply/PRRC_1"],
      notStarted: ["E", "not-started/E"],
      modeIsFixed: ["E", "mode/E"],
      edited: [0, "edited/0"],
      promoted: ["promoted"],
      redBase: ["base/head", "red/base/head"],
      tooLarge: [40, "too-large/40"],
      noChange: [7, "no-change/7"],
      handover: ["digest", "handover/digest"],
      overlap: [5, "overlap/5"],
      sliceDetails: ["s1", "details/s1"],
      sliceDropped: ["s1", "dropped/s1"],
      scopeGranted: ["s1", "granted/s1"],
      scopeGrantedAgain: ["s1", 40, "granted/s1/40"],
      conflictResolved: ["head", "resolved/head"],
      flaky: ["head", "ci / test", "flaky/head/ci / test"],
      takenOutOfQueue: [40, "unqueued/40"],
      secretRemoved: [["A_KEY", "B_KEY"], "secret/A_KEY/B_KEY"],
      report: ["report"],
      restored: [40, "restored/40"],
      keepsFailing: ["2026-01-02", "distress/2026-01-02"],
    },
  ],
  [
    "families of writes",
    writeFamily,
    {
      cuts: ["cut/"],
      testCommitsOn: ["head", "commit/tests/head/"],
      merges: ["merge/"],
      mergesOf: [3, "merge/3/"],
      syncs: ["sync/"],
      syncsOf: [3, "sync/3/"],
      syncsFrom: [3, "head", "sync/3/head/"],
      enqueues: [3, "head", "enqueue/3/head/"],
      leavesOfQueue: [3, "leave/enqueue/3/"],
      reruns: ["head", 7, "rerun/head/7/"],
      rerunsOn: ["head", "rerun/head/"],
      retitles: [3, "retitle/3/"],
    },
  ],
  [
    "jobs",
    jobName,
    {
      scout: ["quick", 0, "scout/quick/0"],
      plan: [1, 0, "plan/1/0"],
      planReview: [1, "plan-review/1"],
      base: ["head", "digest", "base/head/digest"],
      baseAlone: ["head", "base/head"],
      learn: ["digest", "base/head", "learn/digest/base/head"],
      work: [{ lane: "s1", purpose: "build" }, null, "s1/build/new"],
      context: ["s1", "s1/context"],
      verify: [3, "head", "verify/3/head"],
      writeTests: [1, "digest", "tests/write/1/digest"],
      tryTests: ["sha", "tests/base/sha"],
      dispute: ["s1", 40, "s1/dispute/40"],
      proveFix: [3, "head", "verify/3/head/fix"],
      round: ["audit", 3, 0, "head", "print", "audit/3/0/head/print"],
      fixReview: ["review/3/0/head/print", "review/3/0/head/print/fix"],
      verifyDraft: [4, "sha", "verify-draft/4/sha"],
      reviewDraft: [4, 9, "review-draft/4/9"],
      patch: [4, "patch/4"],
      proof: [3, 40, "control", "proof/3/40/control"],
      sheet: [3, 40, "audit", "sheet/3/40/audit"],
      inquiry: [40, "inquiry/40"],
      writeUp: ["write-up"],
      lessons: ["lessons"],
    },
  ],
  [
    "occasions",
    occasion,
    {
      stopped: [40, "stopped/40"],
      restore: [40, "restore/40"],
      invalidConfig: [null, "digest", "config/null/digest"],
      noVerify: ["blob", "verify/blob"],
      noWorkflow: ["workflow"],
      questions: ["questions"],
      plan: ["plan"],
      noChange: ["no-change"],
      sheet: ["sheet"],
      tampering: ["offer/4", "tampering/offer/4"],
      tooManyFiles: ["too-many-files"],
      noBase: ["next", "no-base/next"],
      redBase: ["base/head", "red-base/head"],
      nothingLeft: [1, "nothing-left/1"],
      branchDeleted: ["slicewise/1/task", "branch/slicewise/1/task"],
      slicesLost: [["s1", "s2"], "lost/s1/s2"],
      pullNotShown: [3, "lag/#3"],
      commitNotShown: [3, "0123456789", "lag/the commit after 0123456 on #3"],
      syncNotShown: [3, "head", "sync-undone/3/head"],
      moving: ["s1", "moving/s1"],
      stalled: ["s1", 5000, "stalled/s1/5000"],
      botReview: [3, "claude", "change", "bot/3/claude/change"],
      runSlot: ["run-slot"],
      taskBranchNotShown: ["lag/the task's branch"],
      refused: ["pull/s1", "refused/pull/s1"],
      reviewRefused: ["refused"],
      run: ["stuck", "1-2-x", "stuck/1-2-x"],
      runLimit: [100, "runs/100"],
      usdLimit: [2.5, "usd/2.5"],
      dailyLimit: ["dailyUsd", "2026-01-02", "dailyUsd/2026-01-02"],
      atHead: ["draft", 3, "head", "draft/3/head"],
      checksWantAction: [3, "head", ["a/b", "c"], "action/3/head/a%2Fb/c"],
      jobsNotShown: [7, "jobs/7"],
      rerunNotStarted: [7, "rerun/7"],
      sharedHead: [3, 4, "shared/3/4"],
      wrongBase: [3, "next", "base/3/next"],
      baseNotShown: [3, "main", "base-lag/3/main"],
      noMergeMethod: [3, "method/3"],
      slowVerification: [3, 40, "slow/3/40"],
      refusedHost: [3, 40, "host/3/40"],
      neverVerifies: [3, 40, "unverified/3/40"],
      roundsSpent: [3, 2, "rounds/3/2"],
      noImprovement: [3, 2, "no-improvement/3/2"],
      fixSliceClosed: ["s4", "fix-closed/s4"],
      testsNotShown: ["sha", "tests-undone/sha"],
      testDisputed: [40, "test-disputed/40"],
      testChanged: ["B1", "test-changed/B1"],
      unseenCommit: ["sha", "unseen/sha"],
      findingsOfPeople: [3, 40, "people/3/40"],
    },
  ],
  [
    "things seen",
    seenId,
    {
      review: ["R", "review R"],
      reviewAgainst: ["R", "main", "review R against main"],
      commentOn: ["C1", "head", "C1 on head"],
      approval: ["R", "approval R"],
      changeRequest: ["R", "change request R"],
      duplicate: ["C", wording, 'duplicate C MINOR A "title"'],
      hint: ["7", "maintainer", "hint 7 maintainer"],
      bodyEdit: [2, "digest", "edit 2 digest"],
      heldCommit: ["sha", "held sha"],
      toldOfHead: [40, "writer", "told of head 40 writer"],
      gateRecord: ["digest", "record digest"],
      paidReview: ["head", "paid review head"],
      repeatOfFinding: ["C", "M1", "repeat C M1"],
      repeatOfWords: ["C", wording, 'repeat C ["MINOR",null,"A \\"title\\""]'],
    },
  ],
  [
    "causes",
    causeKey,
    {
      failingCheck: ["head", "test", "head test"],
      unfinishedCheck: ["head", "test", "unfinished head test"],
      actionForCheck: ["head", "test", "action head test"],
      fromSource: ["head test", "workflow 3", 70, "[workflow 3 #70] head test"],
      awaitedBot: ["claude", "change", "claude change"],
      guardedTest: ["a b.js", "content", '"a b.js" content'],
      acceptanceTest: ["sha", "C1", "fails", "sha C1 fails"],
      failedReview: [40, "failed-40"],
      lostAt: [40, "lost-40"],
      unclearEmail: ["C", 2, "C 2"],
    },
  ],
];

describe.for(SPELLINGS)("the names of %s", ([, names, rows]) => {
  test("are spelled as ledgers hold them, and none lacks a row", () => {
    const spelled = Object.entries(names).map(([key, name]) => [
      key,
      typeof name === "function" ? name(...(rows[key] ?? []).slice(0, -1)) : name,
    ]);
    const stored = Object.entries(rows).map(([key, row]) => [key, row.at(-1)]);
    expect(Object.fromEntries(spelled)).toEqual(Object.fromEntries(stored));
  });
});

test("a cause and a ticket's id are spelled as ledgers hold them", () => {
  expect(causeName("ci", "head test")).toBe("ci:head test");
  expect(ticketId(12, 3, "x9")).toBe("12-3-x9");
  expect(numberOfTicket("Slicewise 12-3-x9")).toBe(12);
});

test("a failed review's cause keeps its spelling, and is not taken for unread files", () => {
  const failed = causeName("failed-review", causeKey.failedReview(40));
  expect(failed).toBe("review:failed-40");
  expect([isCauseOfKind(failed, "failed-review"), isCauseOfKind(failed, "review")]).toEqual([true, false]);
  expect(isCauseOfKind(causeName("review", "fa11ed"), "failed-review")).toBe(false);
});

test("what a name holds is read back", () => {
  const rerun = { newestJob: 9, checks: ["test (a/b, 20)", "100%"] };
  expect(rerunIn(writeName.rerun("head", 7, rerun))).toEqual(rerun);

  const work = { lane: "landing", purpose: "resolve", mergeFrom: "base" } as const;
  expect(jobName.work(work, "head")).toBe("landing/resolve/head/base");
  expect(workIn(jobName.work(work, "head"))).toEqual(work);
  expect(workIn(jobName.proveFix(3, "head"))).toBeUndefined();
});

test("a family or a lane takes no name that only starts alike", () => {
  expect(isInFamily(writeName.sync(31, "head", "base"), writeFamily.syncsOf(3))).toBe(false);
  expect(isJobOfLane(jobName.context("s11"), "s1", 3)).toBe(false);
  expect(isJobOfLane(jobName.planReview(3), "s1", 3)).toBe(false);
  expect(isJobOfLane(jobName.verify(3, "head"), "s1", 3)).toBe(true);
});
