/** Samples of what is said about the proof and the acceptance of a person's pull request. */

import * as proof from "../../../src/core/messages/proof.ts";
import * as sheet from "../../../src/core/messages/pull-sheet.ts";
import { runLimitReached } from "../../../src/core/messages/runs.ts";
import { chapter } from "./catalogue.ts";
import * as the from "./fixtures.ts";

const { pull, HEAD, OLD_HEAD, RUN_URL } = the;
const weakened = [{ path: "test/scale.test.js", how: "loses 2 assertions" }];
const onBase = { ...the.red, stage: "proof-base" } as const;
const onHead = { ...the.green, stage: "proof-head" } as const;
const ran = (...commands: (typeof the.green)[]) => ({
  run: { ...the.passed, commands },
  control: null,
  abandoned: null,
});
const report: proof.ProofReport = {
  standing: "proven",
  attempt: undefined,
  progress: null,
  finding: undefined,
  isSealed: false,
  isWholeSuite: false,
  weakened: [],
};
const stopped = { run: null, control: null, abandoned: { pull: 8, ...proof.stoppedBy("maintainer") } };

const whole: sheet.PullSheet = {
  request: {
    by: "maintainer",
    head: HEAD,
    base: "main",
    issues: [7],
    verified: { pull: 8, outcome: the.passed, trouble: null },
  },
  criteria: [
    { id: "C1", outcome: "1000 g is printed as 1 kg" },
    { id: "C2", outcome: "The README shows the new units" },
  ],
  audit: {
    summary: "The conversion is wired into `pantry list`, and tested end to end.",
    deviations: ["Millilitres are converted too."],
    findings: [
      {
        severity: "IMPORTANT",
        title: "Zero is printed as 0 kg",
        problem: "The unit is chosen first.",
        path: "src/units.js",
        line: 4,
      },
    ],
    evidence: [
      { criterion: "C1", isProven: true, evidence: "`test/units.test.js` runs the CLI, and asserts it." },
      { criterion: "C2", isProven: false, evidence: "No test can show it. README.md has the table." },
    ],
  },
  runs: [the.green, onBase, onHead],
  isSealed: true,
  openFindings: [the.blocker],
  weakened,
  unread: [],
  deferrals: [the.deferral.text],
  hiddenText: [{ place: "description", url: the.URL, kinds: ["comment"] }],
  omitted: [{ what: "#9", why: "not-vouched" }],
  cost: the.cost,
  runCount: 2,
};
const bare = {
  ...whole,
  runs: [],
  openFindings: [],
  weakened: [],
  deferrals: [],
  hiddenText: [],
  omitted: [],
};

export const PULL_CHECKS = [
  chapter(proof, {
    proving: [[8]],
    checkingBase: [[8]],
    started: [
      [pull.head, true, false],
      [pull.head, false, true],
    ],
    decidedAtOnce: [["exempt"], ["untested"]],
    alreadyAsked: [[HEAD, true]],
    cannotProve: [["no-command"], ["no-workflow"]],
    stoppedBy: [["maintainer"]],
    blocker: (
      [
        "untested",
        "fails-on-head",
        "head-not-set-up",
        "base-not-set-up",
        "not-run-on-base",
        "flaky",
        "unlisted",
      ] as const
    ).map((standing) => [standing]),
    weakerTests: [[weakened]],
    proofCheck: [
      [{ ...report, attempt: ran(onBase, onHead), weakened, isSealed: true }],
      [{ ...report, standing: "proven-by-loading" }],
      [{ ...report, standing: "draft" }],
      [{ ...report, standing: "awaits-command" }],
      [{ ...report, standing: "running", progress: { headline: proof.proving(8), url: RUN_URL } }],
      [
        {
          ...report,
          standing: "base-is-red",
          attempt: { ...ran(onBase, onHead), control: the.failed },
          finding: the.blocker,
          isWholeSuite: true,
        },
      ],
      [{ ...report, standing: "abandoned", attempt: stopped, finding: the.blocker }],
      [{ ...report, standing: "passes-on-base", finding: the.cleared(the.blocker, "waived") }],
    ],
  }),
  chapter(sheet, {
    runningCommands: [[8]],
    gatheringEvidence: [[8]],
    isResolved: [["Tabs in a list throw"]],
    theRest: [[4]],
    started: [
      [pull.head, [7], false, true],
      [pull.head, [], true, false],
    ],
    sheet: [
      [whole],
      [{ ...bare, request: { ...whole.request, issues: [], verified: null }, unread: ["data.bin"] }],
    ],
    preparingCheck: [[{ headline: sheet.gatheringEvidence(8), url: RUN_URL }]],
    noSheetCheck: [[null]],
    changedSince: [[{ head: pull.head }, pull]],
    acceptanceVoided: [["maintainer", sheet.changedSince({ head: OLD_HEAD }, pull)]],
    couldNotRun: [[runLimitReached(100)]],
    noSheet: [["maintainer", sheet.RECORDS_WERE_LOST]],
    acceptWithoutSheet: [[HEAD]],
    acceptedWithoutSheet: [[HEAD]],
    changeRequested: [["B1", pull]],
    followUpOpened: [[9]],
    noFollowUp: [["Issues are disabled for this repo", [the.deferral]]],
  }),
];
