import type { Point } from "../../../src/core/ledger/events.ts";
import * as fix from "../../../src/core/messages/pull-fix.ts";
import * as report from "../../../src/core/messages/pull-fix-report.ts";
import { runLimitReached } from "../../../src/core/messages/runs.ts";
import { chapter } from "./catalogue.ts";
import * as the from "./fixtures.ts";

const { URL, HEAD, OLD_HEAD } = the;

const finding: Point = { ...the.blocker, kind: "finding", isRequired: true };
const request: Point = { ...finding, id: "REQUEST", kind: "request", threadId: null };
const check: Point = { ...request, id: "CI1", kind: "check", title: 'The check "test" fails', path: null };
const objection: Point = {
  ...finding,
  kind: "objection",
  url: null,
  title: "Accents sort last",
  detail: "É follows Z.",
};
const chosen = { points: [request, finding, check], more: 0, unmendable: [] };
const start = { ...chosen, head: OLD_HEAD, added: [], offLimits: [], why: null, from: null };

const answer = {
  id: "B1",
  outcome: "fixed" as const,
  explanation: "It now compares without regard to case.",
};
const mended = { point: finding, answer, keptOpenBecause: null, isMended: true };
const disputed = {
  point: check,
  answer: { ...answer, outcome: "disputed" as const, explanation: "The registry was down." },
  keptOpenBecause: "The log shows a failing assertion too.",
  isMended: false,
};
const account = {
  fix: { by: "maintainer", url: URL, head: OLD_HEAD, isPatch: false },
  repository: "https://github.com/owner/sample",
  runs: 3,
  cost: the.cost,
  omitted: [],
  hiddenText: [],
};
const draft = {
  report: the.built,
  verification: the.passed,
  review: { reviewers: 1, verdicts: [], objections: [] },
  leftOut: [],
};
const patch = "--- a/NEWS\n+++ b/NEWS\n@@ -1,1 +1,1 @@\n-Old\n+New\n";

export const PULL_FIX = [
  chapter(fix, {
    started: [
      [{ ...start, added: ["README.md"], offLimits: [".github/workflows/ci.yml"], more: 4, from: HEAD }],
      [{ ...start, why: "kept-from-secrets", unmendable: [the.check] }],
    ],
    nothingToFix: [
      [{ ...chosen, points: [finding] }, false],
      [chosen, true],
    ],
    mendsUnasked: [["Verifying #8"]],
    mendThese: [[["B1", "M2"]]],
    drafting: [[account.fix]],
    verifyingDraft: [[HEAD]],
    reviewingDraft: [[HEAD]],
    pushing: [[HEAD]],
    awaitingWriter: [
      [[{ commit: HEAD }], []],
      [[{ commit: OLD_HEAD }, { commit: HEAD }], ["maintainer"]],
    ],
    asSlice: [[8]],
    objectionDetail: [
      [
        {
          ...objection,
          problem: "É follows Z.",
          consequence: "Éclairs are lost.",
          remedy: "Use a collator.",
        },
      ],
    ],
    howToMend: [[chosen]],
    outOfScope: [["README.md"]],
    noLongerOpen: [["closed"], ["merged"]],
    stoppedBy: [["colleague"]],
    mayNoLongerCommit: [["auto-merge"]],
    nowProtected: [[["src/list.js"]]],
    refused: [[{ status: 422, message: "Repository rule violations found" }]],
    cannotGoOn: [[runLimitReached(100)]],
    agentObjects: [
      [{ summary: "Which order is meant?", scopeRequest: null }],
      [
        {
          summary: "The order is set elsewhere.",
          scopeRequest: { paths: ["src/sort.js"], evidence: "It sorts.", alternative: "" },
        },
      ],
    ],
    unreadable: [[["data/words.bin"]]],
    neverVerified: [[the.failed]],
    neverPassedReview: [[[objection], [disputed]]],
  }),
  chapter(report, {
    pushed: [
      [
        {
          ...account,
          author: "colleague",
          commit: HEAD,
          results: [{ ...mended, isOpen: true }, disputed],
          drafts: [draft],
          notes: [{ ...objection, severity: "MINOR" }],
          weakenedTests: [{ path: "test/list.test.js", how: "an assertion is gone" }],
        },
      ],
    ],
    answered: [
      [
        {
          ...account,
          results: [{ ...mended, isMended: false }],
          summary: "It sorts by locale.",
          patch,
          head: HEAD,
        },
      ],
      [
        {
          ...account,
          results: [{ ...disputed, keptOpenBecause: null }],
          summary: "The code is sound.",
          patch: null,
          head: OLD_HEAD,
        },
      ],
    ],
    unfinished: [
      [{ ...account, reason: fix.BRANCH_MOVED, commit: HEAD, mayBePushed: false }],
      [{ ...account, reason: fix.BRANCH_MOVED, commit: HEAD, mayBePushed: true }],
    ],
    lostTrack: [[account.fix]],
    inThread: [
      [[{ ...mended, isOpen: false }], { commit: HEAD }],
      [[{ ...mended, point: request }], "patch"],
    ],
    pointLine: [[finding]],
  }),
];
