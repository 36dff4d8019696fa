import { DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import { checksFor } from "../../../src/core/gate/verdict.ts";
import { jobName, writeName } from "../../../src/core/ledger/names.ts";
import { type Finding, NO_COST } from "../../../src/core/ledger/state.ts";
import * as acceptance from "../../../src/core/messages/acceptance.ts";
import * as awaitedBots from "../../../src/core/messages/awaited-bots.ts";
import * as base from "../../../src/core/messages/base.ts";
import * as checks from "../../../src/core/messages/checks.ts";
import * as ci from "../../../src/core/messages/ci.ts";
import * as commits from "../../../src/core/messages/commits.ts";
import * as config from "../../../src/core/messages/config.ts";
import * as estimate from "../../../src/core/messages/estimate.ts";
import * as noResult from "../../../src/core/messages/no-result.ts";
import * as cost from "../../../src/core/messages/cost.ts";
import * as doubts from "../../../src/core/messages/doubts.ts";
import * as findings from "../../../src/core/messages/findings.ts";
import * as hiddenText from "../../../src/core/messages/hidden-text.ts";
import * as hints from "../../../src/core/messages/hints.ts";
import * as ignored from "../../../src/core/messages/ignored.ts";
import * as landing from "../../../src/core/messages/landing.ts";
import * as lessons from "../../../src/core/messages/lessons.ts";
import * as merging from "../../../src/core/messages/merging.ts";
import * as shape from "../../../src/core/messages/plan-shape.ts";
import * as terms from "../../../src/core/messages/plan-terms.ts";
import * as noChange from "../../../src/core/messages/no-change.ts";
import * as plan from "../../../src/core/messages/plan.ts";
import * as pushProtection from "../../../src/core/messages/push-protection.ts";
import * as questions from "../../../src/core/messages/questions.ts";
import * as replanning from "../../../src/core/messages/replanning.ts";
import * as replies from "../../../src/core/messages/replies.ts";
import * as restore from "../../../src/core/messages/restore.ts";
import * as review from "../../../src/core/messages/review.ts";
import * as runs from "../../../src/core/messages/runs.ts";
import * as size from "../../../src/core/messages/size.ts";
import * as slice from "../../../src/core/messages/slice.ts";
import * as status from "../../../src/core/messages/status.ts";
import * as talk from "../../../src/core/messages/talk.ts";
import * as tampering from "../../../src/core/messages/tampering.ts";
import * as troubles from "../../../src/core/messages/troubles.ts";
import * as verification from "../../../src/core/messages/verification.ts";
import * as way from "../../../src/core/messages/way.ts";
import * as workflows from "../../../src/core/messages/workflows.ts";
import { ACCEPTANCE_TESTS } from "./acceptance-tests.ts";
import { type Chapter, chapter } from "./catalogue.ts";
import { SLICES } from "./protocol.ts";
import { DEPENDENCIES } from "./dependencies.ts";
import { GUARDED_TESTS } from "./guarded-tests.ts";
import { PULL_CHECKS } from "./pull-checks.ts";
import { EVIDENCE } from "./evidence.ts";
import { SERVICES } from "./services.ts";
import { NETWORK } from "./network.ts";
import { UNTESTED } from "./untested.ts";
import * as the from "./fixtures.ts";
import { PULL_FIX } from "./pull-fix.ts";

const { blocker, remark, cleared, pull, URL, HEAD, OLD_HEAD, NOON } = the;

const repository = { url: "https://github.test/acme/pantry", defaultBranch: "main" };
const signOff = {
  ...the.check,
  name: "sign-off",
  run: null,
  title: "Not signed",
  summary: "Legal must sign.",
};
const stopped = { ...the.green, exitCode: null, timedOut: true };
const revised = {
  ...the.plan,
  risks: ["`pantry scale` prints 1000 g as 1 kg, which changes its output."],
  slices: [the.s1, the.s2, { ...the.s3, id: "s4", scope: [...the.s3.scope, "src/scale.js"] }],
};
const objection = {
  title: "Nothing proves the change to scale",
  problem: "No criterion runs `pantry scale` on 1000 g.",
  remedy: "Add one.",
};
const lane = { slice: the.s3, criteria: the.plan.criteria.slice(2), base: "slicewise/1/task", lands: false };
const request = {
  paths: ["src/format.js"],
  evidence: "Units are printed by `formatAmount`, in that file.",
  alternative: "Copy the function into src/units.js.",
};
const obstacle = (wording: { title: string; detail: string }): Finding => ({
  ...remark,
  ...wording,
  id: "B2",
  severity: "BLOCKER",
  source: "slicewise",
  author: "slicewise[bot]",
});
const inView = {
  pullAuthor: "colleague",
  isOwn: false,
  isCommentGone: false,
  hasThread: true,
  isResolved: false,
};
const five = <Item>(item: Item): Item[] => Array.from({ length: 5 }, () => item);
const refused = the.settled("failed", '"src/cli.js" is outside the scope. Undo your change to it.');
const outage = the.settled("outage", "The provider answered 503.");
const fixed = { outcome: "fixed", explanation: "It now copies the ingredient.", commit: HEAD } as const;
const disputed = {
  outcome: "disputed",
  explanation: "test/shop.test.js:30 tests it.",
  commit: HEAD,
} as const;
const firstRound = { round: the.round, number: 1, raised: [], judged: [], standing: [], blockers: [] };
const gatesOf = (subject: typeof the.subject) => checksFor(subject, []).slice(0, -1);
const held = { ...the.subject, findings: [], hold: merging.needsApproval(pull, 2) };
const CONFIG_PROBLEM = '.github/slicewise.yml: Line 3: "veryfy" is not a setting. Did you mean verify?';
const HOWS = [
  "fixed",
  "dispute-accepted",
  "resolved",
  "approved",
  "withdrawn",
  "dismissed",
  "duplicate",
  "waived",
  "lapsed",
  "addressed",
  "superseded",
  "minimised",
] as const;

const TEMPLATE =
  "## Description\n\n<!-- Say why. -->\n\nFixes # (issue)\n\n## How was it tested?\n\n## Screenshots\n\n## Checklist\n\n- [ ] I have read the guidelines";

const asked = { by: "maintainer", url: URL, head: HEAD };

export const TOPICS: Record<string, readonly Chapter[]> = {
  "pull-checks": PULL_CHECKS,
  evidence: EVIDENCE,
  untested: UNTESTED,
  services: SERVICES,
  network: NETWORK,
  "acceptance-tests": ACCEPTANCE_TESTS,
  planning: [
    chapter(questions, {
      awaitingAnswer: [[URL]],
      questions: [[{ labeller: "maintainer", goal: the.plan.goal, questions: [the.question] }]],
    }),
    chapter(noChange, {
      noChangeComment: [
        [
          "maintainer",
          {
            by: "planner",
            kind: "already-done",
            reason: "`parseQuantity` reads `1/2`, at src/quantity.js:4.",
            patch: null,
          },
        ],
        [
          "maintainer",
          {
            by: "builder",
            kind: "cannot-reproduce",
            reason: "A test that doubles `1/2 tsp` passes on the code as it is.",
            patch: null,
          },
        ],
        [
          "maintainer",
          {
            by: "planner",
            kind: "needs-person",
            reason: "The version is set in a workflow, which no agent may write.",
            patch:
              "--- a/.github/workflows/ci.yml\n+++ b/.github/workflows/ci.yml\n@@ -1,2 +1,2 @@\n steps:\n-  - uses: actions/checkout@v4\n+  - uses: actions/checkout@v5\n",
          },
        ],
      ],
      awaitingReply: ([null, "question", "duplicate"] as const).map((kind) => [{ kind }, URL]),
      foundByBuilder: [["s2", "The shop command exists already."]],
      toApply: [["--- a/NEWS\n+++ b/NEWS\n@@ -1,1 +1,1 @@\n-Old\n+New\n"]],
      leftToPerson: [
        [
          "maintainer",
          "--- a/CODEOWNERS\n+++ b/CODEOWNERS\n@@ -1,1 +1,2 @@\n src/ @acme/web\n+docs/ @acme/writers\n",
        ],
      ],
    }),
    chapter(way, {
      small: [[2]],
      sensitive: [["package.json"]],
      anywhereIn: [["src/"]],
      risky: [[1]],
      sliced: [[5]],
      large: [[312]],
      promoted: [
        [way.NEEDS_SEVERAL_SLICES, "slicewise:light"],
        [way.sensitive("package.json"), "slicewise"],
        [way.NEEDS_SEVERAL_SLICES, "slicewise:afk"],
      ],
      wayLines: [
        [{ choice: null, isUnattended: false, panels: [] }],
        [{ choice: { isLight: true, reason: way.small(2) }, isUnattended: false, panels: [] }],
        [
          {
            choice: { isLight: false, reason: way.NEEDS_SEVERAL_SLICES },
            isUnattended: false,
            panels: [{ pull: 7, reason: way.large(312) }],
          },
        ],
      ],
    }),
    chapter(plan, {
      assumedAnswer: [[the.question]],
      superseded: [[URL]],
      awaitingAcceptance: [[URL]],
      planComment: [
        [the.offer],
        [
          {
            ...the.offer,
            number: 2,
            plan: revised,
            previous: the.plan,
            merged: ["s1"],
            objections: [
              { ...objection, severity: "IMPORTANT" },
              { ...objection, severity: "MINOR", title: "The title of s4 leaves out scale" },
            ],
            replanReasons: [replanning.tooLarge("s3", 612, 400)],
            isUnread: true,
            requestedChanges: [{ by: "maintainer", text: "Convert units in pantry scale too." }],
            ignoredCommenters: ["visitor"],
            olderComments: 4,
            usdLimit: 5,
            runs: 95,
            unplannedIssues: [12],
            overlaps: [{ task: 14, path: "src/cli.js" }],
          },
        ],
        [{ ...the.offer, needsAcceptance: false, interview: null, rounds: "unlimited" }],
      ],
      criteriaTable: [[the.plan.criteria]],
    }),
    chapter(tampering, {
      whatHappened: [["sheet", { how: "hidden", by: null }]],
      postedAgain: [
        ["plan", { how: "edited", by: "developer" }],
        ["questions", { how: "edited", by: "developer" }],
        ["sheet", { how: "deleted", by: null }],
      ],
      didNotCount: [["plan", { how: "edited", by: "developer" }, URL]],
      keepsHappening: [["sheet", { how: "edited", by: "linker[bot]" }, writeName.offer(4)]],
    }),
    chapter(shape, {
      sliceGraph: [[the.plan.slices]],
      reasonsForOrder: [[the.plan.slices]],
      changes: [
        [the.plan, revised],
        [
          the.plan,
          {
            ...the.plan,
            criteria: the.plan.criteria.map((each) =>
              each.id === "C3" ? { ...each, command: "true" } : each,
            ),
            slices: [
              the.s1,
              the.s2,
              { ...the.s3, scope: ["src/"], mustNotChange: ["The order of the list"] },
            ],
          },
        ],
        [the.plan, the.plan],
      ],
    }),
    chapter(terms, {
      termsBytes: [[the.plan, []]],
      scopeTable: [[the.plan, ["s1"]]],
      changedTestTable: [[{ changedTests: [{ path: "test/units.test.js", reason: "1000 g is now 1 kg." }] }]],
      commandTable: [[{ ...the.plan, slices: [{ ...the.s1, exemption: "docs" }] }, [], the.offer.config]],
    }),
    chapter(size, {
      sentBack: [["s3", 612, 400]],
      toKeepWhole: [[612]],
      keptWhole: [
        ["s3", 700, { needsReading: false }],
        ["s1", 700, { needsReading: true }],
      ],
      fixAwaitsPlan: [[8]],
      slicedOff: [["s4", 612, 400]],
      cutToFit: [[400]],
      sizeSet: [
        [700, { isPlanned: false }],
        [700, { isPlanned: true }],
      ],
      cannotLower: [[400]],
    }),
    chapter(replanning, {
      nothingLeft: [[1]],
      couldNotFinish: [[{ ...the.built, status: "BLOCKED", summary: "No table of units exists." }]],
      scoutingFor: [["s3"]],
      ownedBy: [["s2"]],
      scopeGranted: [
        ["s3", request],
        ["landing", request],
      ],
      scopeRefused: [["s3", request, replanning.ownedBy("s2")]],
      blockedTwice: [["s3", "No table of units exists."]],
      tooLarge: [["s3", 612, 400]],
      fixOutgrewLight: [["s1"]],
      notLight: [["s1"]],
      outgrewLight: [[612, 400]],
      fixDropped: [["s4"]],
      slicesLost: [[[{ ...the.s2, issue: 3 }], "slicewise/1/task", HEAD]],
      lostForPlanner: [[the.s2]],
      blockerDropped: [["s2", ["s3"]]],
      askedBy: [
        ["maintainer", "Leave units out."],
        ["maintainer", ""],
      ],
      dropped: [
        [the.s2, ["s3"]],
        [the.s1, []],
      ],
    }),
  ],

  status: [
    chapter(status, {
      headline: [[["s1", "s2", "s3", "s4"].map((id) => ({ headline: slice.working(id, "build") }))]],
      statusComment: [
        [the.status],
        [
          {
            ...the.status,
            headline: plan.SCOUTING,
            phase: "understand",
            lanes: [],
            progress: [runs.running(plan.SCOUTING, [], the.RUN_URL)],
          },
        ],
        ...[
          [slice.budgetSpent({ ...pull, number: 6 }, [blocker], 3)],
          [merging.stillDraft({ ...pull, number: 5 }), merging.needsApproval({ ...pull, number: 6 }, 1)],
        ].map((progress): [status.Status] => [
          { ...the.status, headline: status.headline(progress), progress },
        ]),
      ],
      askComment: [["maintainer", runs.runLimitReached(100)]],
    }),
    chapter(cost, {
      costDetails: [[the.spending]],
      noPriceFor: [[["team-large", "team-small"]]],
      assumedCost: [[{ ...the.offer.spent, assumedUsd: 1.4, unpriced: ["team-large"] }]],
    }),
    chapter(estimate, { estimateLine: [[the.offer.estimate], [{ capUsd: 13, history: null }]] }),
    chapter(noResult, {
      noResult: [
        ["startup_failure", { at: "start", step: null }],
        ["failure", { at: "queue", step: null }],
        ["cancelled", { at: "queue", step: null }],
        ["failure", { at: "set-up", step: "Set up Node" }],
        ["failure", { at: "action-and-upload", step: "Upload the result" }],
        ["cancelled", { at: "unknown", step: "Run the ticket" }],
        ["failure", undefined],
      ],
    }),
    chapter(pushProtection, {
      secretRemoved: [[["GITHUB_PERSONAL_ACCESS_TOKEN"]]],
      runHoldsSecret: [[["STRIPE_LIVE_KEY"]]],
      writeHoldsSecret: [[[]]],
      changeHoldsSecret: [[["STRIPE_LIVE_KEY"]]],
    }),
    chapter(troubles, {
      stalled: [[merging.queued(pull), "s1", Date.UTC(2026, 0, 2, 9, 30)]],
      tooManyFiles: [["main"]],
      labelledByStranger: [["visitor", "slicewise"]],
      editedSinceLabel: [["maintainer", "slicewise"]],
      editedMidTask: [["maintainer"]],
      modeIsFixed: [["maintainer", "slicewise:afk", "slicewise"]],
      overlapWarning: [[{ task: 14, path: "src/cli.js" }]],
      keepsFailing: [["maintainer", "22000001#1"]],
      stopped: [
        [{ seq: 1, at: NOON, by: "maintainer", byWriter: true, how: "command" }],
        [{ seq: 1, at: NOON, by: "maintainer", byWriter: true, how: "label" }],
        [{ seq: 1, at: NOON, by: "visitor", byWriter: false, how: "closed" }],
      ],
      invalidConfig: [[HEAD, [CONFIG_PROBLEM]]],
      noVerifyCommand: [[null]],
      refusal: [
        "dispatch",
        "merge",
        "sync",
        "commit",
        "push",
        "leave",
        "task-branch",
        "enqueue",
        "issue",
        "pull",
        "report",
      ].map((name) => [{ name, status: 403, message: "Resource not accessible by integration" }]),
    }),
  ],

  runs: [
    chapter(runs, {
      forEndedWork: [[runs.RAISE_THE_LIMIT]],
      tooMuchWork: [["Building s1", [the.settled("failed", "The agent reached its cap of $4.")]]],
      resultLost: [
        [
          "Building s1",
          [the.settled("outage", noResult.noResult("failure", { at: "upload", step: "Upload" }))],
        ],
      ],
      callFailed: [["reviewer", "tests", "It answered in prose."]],
      invalidReport: [["builder", "builder", "✖ Invalid input: expected string\n  → at summary"]],
      running: [["Building s1", [refused], the.RUN_URL]],
      waitingForSlot: [["Building s1"]],
      backingOff: [["Building s1", [outage], NOON]],
      tooManyFailures: [["Building s1", five(refused)]],
      jobCutOff: [[120]],
      outOfTime: [
        ["Building s1", [{ ...the.settled("failed", "The builder gave no report."), outOfMinutes: 30 }]],
        ["Building s1", [{ ...the.settled("failed", "It was stopped."), outOfMinutes: 30, keptFiles: 3 }]],
      ],
      tooManyOutages: [["Building s1", five(outage)]],
      agentIsStuck: [["Building s1", [the.settled("doubted", "No table of units exists.")]]],
      cannotRun: [["Building s1", [the.settled("outage", "The provider refused the key (401).")]]],
      pausedByProvider: [[the.settled("outage", "The usage limit is reached (429)."), NOON]],
      holdsSecrets: [[[{ path: "src/cli.js", line: 3, kind: "a GitHub token" }]]],
      runLimitReached: [[100]],
      budgetReached: [
        [{ spent: 21.3, assumed: 0, needed: 6, limit: 25 }],
        [{ spent: 17.3, assumed: 4, needed: 6, limit: 25 }],
      ],
      dailyLimitReached: [
        ["2026-01-15", "dailyUsd", DEFAULT_CONFIG.limits],
        ["2026-01-15", "dailyRuns", DEFAULT_CONFIG.limits],
      ],
    }),
  ],

  building: [
    chapter(base, {
      chosen: [
        ["develop", { isLabelled: false, isPlannedAgain: false }],
        ["develop", { isLabelled: true, isPlannedAgain: true }],
      ],
      moved: [["develop"]],
      ownBranch: [["slicewise/7/task"]],
      noSuchBranch: [["devlop"]],
      tooLate: [["main"]],
      baseIsMissing: [["develop"]],
    }),
    chapter(slice, {
      blockedBy: [[["s1", "s2"]]],
      working: [
        ["s1", "build"],
        ["s1", "repair"],
        ["s1", "fix"],
        ["landing", "resolve"],
      ],
      creatingBranch: [["s1"]],
      openingPull: [["s1"]],
      beingDropped: [["s1"]],
      leftUnanswered: [[["B1", "I1"]]],
      subIssue: [[1, lane, "owner", URL]],
      slicePull: [null, TEMPLATE].map((template) => [
        { task: 1, issue: 4, lane: { ...lane, plan: the.plan }, report: the.built, template },
      ]),
      fixSlice: [
        [8, [blocker, remark]],
        [8, []],
      ],
      neverVerifies: [[pull, five(the.failed)]],
      budgetSpent: [[pull, [blocker, remark], 3]],
      fixSliceClosed: [
        [pull, "s4", [blocker]],
        [pull, "s4", []],
      ],
      noImprovement: [[pull, [blocker], 2]],
      waitingForPeople: [
        [pull, [remark]],
        [pull, [obstacle(ci.failingOnBase(the.check))]],
      ],
    }),
    chapter(verification, {
      verifying: [[8]],
      commandLine: [[the.red]],
      exempt: [["docs"]],
      verifyingBase: [[null], ["develop"]],
      baseIsRed: [[the.failed, jobName.baseAlone(HEAD), null, [hints.HISTORY]]],
      redBaseAhead: [["maintainer", the.failed, null, []]],
      ranOutOfTime: [
        [{ ...the.failed, note: verification.whyFailed(stopped), commands: [stopped], outOfMinutes: 30 }],
      ],
      failingOutput: [[the.failed]],
      leftUnrun: [[["node --test"]]],
      whyFailed: [
        [the.red],
        [stopped],
        [{ ...the.red, exitCode: null }],
        [{ ...the.green, stage: "proof-base" }],
      ],
      verifyCheck: [
        [undefined],
        [
          {
            ...the.passed,
            commands: [
              { ...the.green, flaky: true },
              { ...the.red, stage: "proof-base" },
              { ...the.green, stage: "proof-head" },
            ],
          },
        ],
        [the.failed],
      ],
      ending: [[{ ...the.red, exitCode: null }]],
      output: [[{ ...the.red, output: "✔ passes\n".repeat(50) + the.red.output }, 100]],
    }),
    chapter(hints, { submodules: [[["vendor/zlib"]]], service: [["PostgreSQL"], [undefined]] }),
    chapter(ci, {
      failingCi: [[the.check, "src/units.js:4 'gram' is never used\nProcess completed with exit code 1."]],
      failingOnBase: [[the.check]],
      failingElsewhere: [[the.check]],
      unmendable: [
        [{ ...the.check, name: "license/cla" }, "paperwork"],
        [the.check, "no-log"],
      ],
      cutShort: [
        [{ ...the.check, cutShort: "cancelled" }],
        [{ ...the.check, cutShort: "stale" }],
        [{ ...the.check, cutShort: "unknown" }],
        [{ ...the.check, id: null, name: "CI", cutShort: "unstarted" }],
        [{ ...the.check, id: null, name: "CI", cutShort: "no-failed-job" }],
        [{ ...the.check, run: null, cutShort: "timed-out" }],
        [{ ...the.check, id: null, run: null, cutShort: "errored", title: "The build agent went away." }],
        [{ ...the.check, id: null, run: null, name: "2 of the checks", cutShort: "withheld" }],
      ],
      unfinished: [
        [the.check, 60],
        [the.check, 90],
      ],
      wantsAction: [[{ ...the.check, id: null, name: "CI" }], [signOff]],
      checksWantAction: [[pull, [signOff]]],
      runNumbered: [[7]],
      failingTitle: (["theirs", "unclear", "spent", "notRerun"] as const).map((why) => [
        { ...the.check, name: "PR title" },
        why,
        "The title must name a ticket.",
      ]),
      failingCommits: [[{ ...the.check, name: "DCO" }]],
      flaky: [[the.check]],
      waitingForChecks: [[["lint"]], [["lint", "unit", "types", "docs", "browser"]]],
      checksOverdue: [[pull, [the.check]]],
      checksAbsent: [[pull, ["lint"]]],
    }),
  ],

  review: [
    chapter(review, {
      repeatedByBot: [["The file is still left open"]],
      reviewing: [[8, 1, HEAD]],
      reviewingFix: [[8, HEAD]],
      auditing: [[8]],
      leftUnjudged: [["tests", ["B1"]]],
      leftUnaudited: [[["C2", "C3"]]],
      reviseWithoutFinding: [["tests"]],
      unprovenCriterion: [[{ criterion: "C3", isProven: false, evidence: "Its test mocks the conversion." }]],
      findingDetail: [[{ ...blocker, ...objection, consequence: "A regression would pass." }]],
      inlineFinding: [[blocker]],
      roundReport: [
        [
          { ...firstRound, raised: [{ ...remark, source: "reviewer", author: blocker.author }, blocker] },
          ["B1"],
        ],
        [
          {
            ...firstRound,
            number: 2,
            judged: [cleared(blocker, "fixed"), { ...blocker, id: "B2", upheld: "The copy is shallow." }],
            blockers: [{ ...obstacle(findings.unread(["data/units.bin"], true)), id: "B3" }],
          },
          [],
        ],
        [{ ...firstRound, round: { ...the.round, kind: "audit" } }, []],
      ],
      answer: [
        [{ ...blocker, answers: [fixed] }, 0, { isInThread: true }],
        [{ ...remark, answers: [disputed] }, 0, { isInThread: false }],
        [{ ...blocker, answers: [fixed] }, 0, { isInThread: false, isRequest: true }],
        [{ ...blocker, answers: [disputed] }, 0, { isInThread: false, isRequest: true }],
        [
          { ...remark, id: "M1", severity: "MINOR", source: "writer", answers: [disputed] },
          0,
          { isInThread: true },
        ],
      ],
      runRefused: [[{ status: 404, message: "Not Found" }]],
      reviewStalled: [[runs.waitingForSlot("Reviewing #8"), "review-8", Date.UTC(2026, 0, 2, 9, 30)]],
      reviewFailed: [["maintainer", runs.tooManyOutages(review.reviewing(8, 1, HEAD), five(outage))]],
    }),
    chapter(findings, {
      overflow: [["more than 5,000 review threads"]],
      unclearBlocker: [["maintainer"]],
      withheld: [[12, { noun: "reviews", count: 1 }]],
      unread: [
        [["data/units.bin"], true],
        [[], false],
      ],
      unfinishedReview: [[runs.runLimitReached(100)]],
      titleOf: [[blocker]],
      placeOf: [[blocker]],
      authorOf: [[blocker], [remark]],
      findingLine: [[blocker]],
      howCleared: [[blocker], ...HOWS.map((how): [Finding] => [cleared(remark, how)])],
      blockerAdvice: [[obstacle(ci.failingElsewhere(the.check))]],
      howToClear: [
        [blocker, { ...inView, isOwn: true }],
        [
          { ...remark, id: "B2", severity: "BLOCKER" },
          { ...inView, isResolved: true },
        ],
        [remark, { ...inView, hasThread: false, isCommentGone: true }],
        [
          { ...remark, comment: { id: "R_1", reviewId: "R_1", createdAt: NOON, requestsChanges: true } },
          inView,
        ],
        [
          { ...remark, source: "bot", author: "coderabbitai[bot]" },
          { ...inView, hasThread: false },
        ],
        [obstacle(ci.failingCi(the.check, "")), inView],
      ],
    }),
  ],

  gates: [
    chapter(awaitedBots, {
      waitingFor: [[["coderabbitai", "claude"]]],
      noReview: [
        ["claude", null, DEFAULT_CONFIG],
        ["claude", "status", DEFAULT_CONFIG],
        ["claude", "quota", DEFAULT_CONFIG],
        ["claude", "skipped", DEFAULT_CONFIG],
      ],
      askAbout: [["developer", obstacle(awaitedBots.noReview("claude", "skipped", DEFAULT_CONFIG))]],
    }),
    chapter(config, {
      proposedConfig: [
        [{ problems: [CONFIG_PROBLEM], isRemoved: false, base: null }],
        [{ problems: [], isRemoved: false, base: "acme/settings" }],
        [{ problems: [], isRemoved: true, base: null }],
      ],
      nowProtected: [[["src/units.js"]]],
      configInForce: [[[CONFIG_PROBLEM]]],
    }),
    chapter(ignored, {
      lineThatRates: [[["critic[bot]"]]],
      lineThatLists: [[["linter[bot]"]]],
      ignoredBots: [
        [
          {
            ...the.subject,
            uncounted: [
              { severity: "BLOCKER", title: "Too long", author: "linter[bot]", isBot: true, url: URL },
            ],
            unrated: ["Copilot", "Copilot"],
          },
        ],
      ],
    }),
    chapter(checks, {
      severityCheck: [
        [the.subject, "IMPORTANT"],
        [{ ...the.subject, findings: [cleared(blocker, "fixed")] }, "BLOCKER"],
        [{ ...the.subject, awaitsReview: true }, "MINOR"],
      ],
      waysToClear: [[the.subject, [blocker, remark]]],
      heldBy: [[[blocker, remark]]],
      clearToMerge: [[the.subject], [{ ...held, coverage: { current: [], outdated: [], declined: [] } }]],
      gateSummary: [
        [the.subject, gatesOf(the.subject), [blocker, remark], []],
        [held, gatesOf(held), [], [CONFIG_PROBLEM]],
      ],
      sharedCommit: [
        [{ name: "slicewise / gate", state: "failure", title: checks.heldBy([blocker]), summary: "" }, 9],
      ],
      noLongerApplies: [["slicewise / UAT"]],
    }),
  ],

  dependencies: DEPENDENCIES,
  protocol: SLICES,
  "guarded-tests": GUARDED_TESTS,

  landing: [
    chapter(doubts, {
      absentLines: [[{ dropped: ["s4: Export the list"], lost: ["s2: Add the shop command"] }]],
      standing: [[cleared(remark, "waived")]],
      doubtsOn: [[the.sheet, [{ criterion: the.plan.criteria[0]!, run: undefined, flaw: "not run" }]]],
    }),
    chapter(acceptance, {
      awaitingAcceptance: [[pull, URL]],
      sheet: [
        [the.sheet],
        [
          {
            ...the.sheet,
            unacceptedPlan: { ...the.plan, risks: ["`pantry scale` prints 1000 g as 1 kg."] },
            isReplacement: true,
            verification: {
              ...the.passed,
              commands: the.passed.commands.map((run) => ({ ...run, screenshots: ["list.png"] })),
            },
            audit: { ...the.round, evidence: the.round.evidence.slice(0, 2) },
            findings: [
              cleared({ ...blocker, author: "maintainer", path: null }, "fixed"),
              cleared(remark, "waived"),
            ],
            requestedFixes: ["B1"],
            fixes: ["The list is now sorted without regard to case."],
            concerns: [
              ...the.built.concerns.map((text) => ({ text, state: "stands" as const })),
              { text: "A long list may be slow to sort.", state: "unjudged" },
              {
                text: "Adding up changes the recipe.",
                state: "mended",
                reason: "It copies each ingredient.",
              },
            ],
            ungatedMerges: [the.earlyMerge],
            dropped: ["Export the list"],
            grants: request.paths,
            named: ["HISTORY.md"],
            deferrals: [the.deferral],
          },
        ],
        [
          {
            ...the.sheet,
            pull: { ...pull, reviewDecision: "REVIEW_REQUIRED" },
            criteria: the.plan.criteria.slice(0, 1),
            audit: null,
            findings: [the.cleared({ ...blocker, author: "maintainer" }, "dispute-accepted")],
            requestedFixes: [blocker.id],
          },
        ],
      ],
      startFrom: [[pull, [the.s3.entryPoint]]],
      contentChanged: [[OLD_HEAD, HEAD]],
      acceptedOwnWork: [["maintainer"]],
      baseChangedSameFiles: [[pull]],
      acceptanceVoided: [["maintainer", "The change is not the one that was shown."]],
      acceptedCheck: [[{ name: "offer/2", by: "maintainer", url: URL }]],
      awaitingCheck: [[URL]],
      notReadyCheck: [[null], [replies.changesAskedBy("maintainer")]],
    }),
    chapter(landing, {
      landingPull: [
        [
          {
            task: 1,
            plan: the.plan,
            summary: the.sheet.built,
            answers: [],
            template: null,
            slices: [
              { title: the.s1.title, pull: 5 },
              { title: the.s2.title, pull: undefined },
            ],
          },
        ],
      ],
      followUp: [[1, pull.title, "owner", [the.deferral], the.plan]],
      followUpItem: [[1, "owner", the.deferral]],
      report: [
        [the.taskReport],
        [
          {
            ...the.taskReport,
            merges: new Map([...the.taskReport.merges, [6, the.earlyMerge]]),
            findings: [cleared(remark, "waived")],
            keptBranches: ["slicewise/1/s4"],
            dropped: ["Export the list"],
            lessons: [],
            followUp: undefined,
            cost: { ...the.cost, isComplete: false },
          },
        ],
      ],
    }),
    chapter(merging, {
      pullNeverShown: [[8]],
      commitNeverShown: [[pull]],
      taskBranchNeverShown: [[]],
      syncNeverShown: [[pull]],
      merging: [[pull]],
      heldByOtherPull: [[pull, 9]],
      readyForPerson: [[pull]],
      wrongBase: [[{ ...pull, baseBranch: "release" }, "main"]],
      stillDraft: [[pull]],
      closedUnmerged: [[pull]],
      branchDeleted: [[pull.headBranch]],
      needsApproval: [
        [pull, 2],
        [{ ...pull, reviewDecision: "CHANGES_REQUESTED" }, 1],
      ],
      needsResolvedThreads: [[pull, pull.threads]],
      noMergeMethod: [[pull]],
      queued: [[pull]],
      leftQueue: [[pull]],
      takenOutOfQueue: [
        [["B1", "M2"], "closed"],
        [[], "stopped"],
        [[], "closed"],
      ],
      mergeGroupNeverShown: [[pull]],
      joinQueueYourself: [[pull]],
      leaveQueueYourself: [[pull]],
      baseNeverFollowed: [[pull, "trunk"]],
      conflictWithWorkflows: [[pull, [".github/workflows/ci.yml"]]],
      syncing: [[pull]],
      conflictNeedsRebase: [[pull]],
      needsRebase: [[pull]],
      retitling: [[pull]],
      conflict: [
        [pull, ["AGENTS.md"]],
        [pull, []],
      ],
      conflictResolved: [[pull, { ...the.built, summary: "Both new commands are kept in src/cli.js." }]],
      notInConflict: [["README.md"]],
      markersLeft: [["src/cli.js"]],
    }),
    chapter(workflows, {
      mergeBaseYourself: [[repository, { branch: pull.headBranch, base: "main", from: HEAD }]],
      setBranchYourself: [true, false].map((isNew) => [
        repository,
        { branch: "slicewise/1/s1", sha: HEAD, isNew },
      ]),
    }),
    chapter(commits, {
      workCommit: [[1, "s3", the.built.subject, the.built.summary]],
      pullFixCommit: [[8, "maintainer", "Sort the list", [the.built.summary]]],
      testsSubject: [[{ added: ["C1"], removed: [] }], [{ added: [], removed: ["C1"] }]],
      testsCommit: [[1, "Replace acceptance tests", { added: ["C1"], removed: ["C1"] }]],
      syncSubject: [[pull]],
      syncCommit: [["chore: merge main into slicewise/1/task"]],
      mergeCommit: [
        [{ task: 1, pull: 8, title: pull.title, summary: the.sheet.built, fixes: ["The list is sorted."] }],
      ],
    }),
  ],

  talk: [
    chapter(talk, {
      answering: [["maintainer"]],
      answer: [
        [
          {
            inquiry: asked,
            answer:
              "Because the shop command is of use without units.\n\n- s2 adds the command.\n- s3 adds up units.",
            citations: [
              {
                path: "src/cli.js",
                line: 12,
                note: "Where a command is picked.",
                blobs: `${URL}/blob/${HEAD}`,
                lines: 40,
              },
              { path: "src/cli.js", line: 90, note: "Its help.", blobs: `${URL}/blob/${HEAD}`, lines: 40 },
              { path: "src/unit.js", line: null, note: "The table of units.", blobs: null, lines: null },
            ],
            conclusion: talk.noRequest(false, talk.HOW_TO_FIX),
            unread: { strangers: 2, older: 0 },
            hiddenText: [],
            run: { url: URL, cost: { ...NO_COST, usd: 0.04 } },
          },
        ],
        [
          {
            inquiry: asked,
            answer: "No test covers that.",
            citations: [],
            conclusion: talk.concludedElsewhere(null, "issue"),
            unread: { strangers: 0, older: 12 },
            hiddenText: [{ place: "description", url: URL, kinds: ["comment"] }],
            run: { url: URL, cost: { ...NO_COST, isComplete: false } },
          },
        ],
      ],
      concludedElsewhere: [
        [false, "pull"],
        [true, "pull"],
        [true, "closed-issue"],
      ],
      noRequest: [[null, talk.QUESTIONS_STAY_OPEN]],
      requestTaken: [
        ["drop that", replies.fixRequested("B2", "drop that", []), "B2"],
        ["make it one slice", replies.planReturned("make it one slice"), undefined],
      ],
      takenAsAnswer: [["1b, if that is all right?"]],
      requestNotTaken: [
        [replies.nothingAwaits("Building s1"), talk.LATER_AGENTS_READ_IT, talk.HOW_TO_REPLAN],
      ],
      alreadyRaised: [[talk.goesToFixer("B1")]],
      goesToFixer: [["M1"]],
      holdsUntilResolved: [["M1"]],
      noAnswer: [
        [asked, talk.runFailed({ reason: "The provider refused the key.", url: URL })],
        [asked, talk.cannotStart(runs.budgetReached({ spent: 24.5, assumed: 0, needed: 1, limit: 25 }))],
      ],
      runFailed: [[{ reason: runs.RUN_NEVER_APPEARED, url: null }]],
      cannotStart: [[runs.runLimitReached(100)]],
      providerIsPaused: [[NOON]],
      stoppedBy: [["developer"]],
      enoughReplies: [[20]],
      hint: [
        ["maintainer", "slicewise[bot]", [{ ...plan.awaitingAcceptance(URL), postUrl: URL }]],
        ["maintainer", "acme-slices[bot]", [{ ...runs.runLimitReached(100), postUrl: URL }]],
      ],
    }),
  ],

  "pull-fix": PULL_FIX,
  replies: [
    chapter(replies, {
      reply: [[the.comment, [replies.NOTHING_TO_STOP]]],
      help: [[]],
      headIsNewer: [[HEAD, "/sw proof"]],
      mistake: [
        [
          {
            kind: "mistake",
            typed: "/uat acept",
            problem: "There is no such command.",
            suggestion: "/uat accept",
          },
        ],
      ],
      reviewStarted: [[{ ...pull, isFork: true }]],
      alreadyReviewing: [[HEAD]],
      unknownFindings: [[["B9"], [blocker, remark]]],
      raisedSinceWaiver: [[[blocker]]],
      waivedAll: [
        [[remark], []],
        [[remark], [blocker]],
      ],
      ownWork: [["accept it"]],
      alreadyCleared: [[["B1"]]],
      whichPull: [
        ["/review", [pull, { ...pull, number: 9 }]],
        ["/review", []],
      ],
      nothingAwaits: [["Building s1"]],
      awaits: [
        [null, URL],
        [8, URL],
      ],
      alreadyAccepted: [["maintainer"]],
      acceptAgain: [
        ["too-early", URL],
        ["too-soon", URL],
      ],
      changesAskedBy: [["maintainer"]],
      replanning: [[{ isEdited: true, keepsSlices: true }]],
      planReturned: [["Convert units in pantry scale too."]],
      emailCut: [[3]],
      fixRequested: [
        ["B2", "Sort the list without regard to case.", []],
        ["B2", "Test on Node 22 in ci.yml too.", [".github/workflows/ci.yml"]],
      ],
      deferred: [[the.deferral.text]],
      deferredFromPlan: [[the.deferral.text]],
      leaveOut: [[the.deferral.text]],
    }),
    chapter(restore, {
      pausedAfterRestore: [[NOON]],
      recordsWereLost: [[[the.comment]]],
      commandsWereLost: [[[the.comment]]],
    }),
    chapter(hiddenText, {
      leftOut: [
        [[{ place: "description", url: URL, kinds: ["comment"] }]],
        [
          [
            { place: "description", url: URL, kinds: ["markdown", "characters"] },
            { place: "comment", url: URL, kinds: ["link", "email"] },
          ],
        ],
      ],
      notPassedOn: [
        [
          [
            { what: "#4", why: "not-vouched" },
            { what: "#5", why: "changed" },
            { what: "#6", why: "missing" },
            { what: "other/words#7", why: "other-repository" },
            { what: URL, why: "hidden" },
            { what: `${URL}/2`, why: "cut" },
            { what: "#8", why: "no-room" },
            { what: "some review threads", why: "no-room" },
            { what: "https://elsewhere.test/@maintainer.png", why: "not-attached" },
            ...(["not-an-image", "not-shown", "too-large", "unavailable", "old-action"] as const).map(
              (why) => ({
                what: "https://github.test/user-attachments/assets/1",
                why,
              }),
            ),
          ],
        ],
      ],
      leftOutOfCommand: [[["html"]]],
      leftOutOfSubIssues: [[[4, 5]]],
    }),
    chapter(lessons, {
      lessonList: [[[the.lesson]]],
      allLessons: [[[the.lesson]], [[]]],
      lessonOfGivingUp: [[1, { kind: "finding", text: "Thirds lose precision" }]],
      withLessons: [[{ headline: "Stopped by maintainer" }, [the.lesson], 14]],
      unknownLessons: [[["L1-9"]]],
    }),
  ],
};
