import { occasion, writeName } from "../../../src/core/ledger/names.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import {
  accepted,
  after,
  all,
  audited,
  baseMoved,
  branchRules,
  check,
  config,
  conflicted,
  done,
  failedVerification,
  finding,
  offered,
  planned,
  pull,
  recorded,
  refused,
  retried,
  reviewed,
  reviewRequested,
  round,
  verified,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import {
  audits,
  AWAITS_ACCEPTANCE,
  CATCHES_UP,
  FIXES,
  merges,
  MERGES_SLICE,
  REPAIRS,
  RESOLVES,
  reviews,
  SYNCS,
  verifies,
  waitsFor,
} from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { never, type Next, table } from "./table.ts";

const allGreen = { BLOCKER: "success", IMPORTANT: "success", MINOR: "success", verify: "success" };

table("a lone slice", loneSlice, [
  ["is squashed at the commit that was judged", [], { ...merges(), checks: { ...allGreen, UAT: "success" } }],
]);
table("a slice of many", sliceOfMany, [
  ["is squashed with no audit or acceptance", [], { ...MERGES_SLICE, checks: allGreen }],
]);
table("a landing", landing, [
  [
    "is merged with its slices' commits, and with no review of its own",
    [],
    { ...merges("merge"), checks: { ...allGreen, UAT: "success" } },
  ],
]);

const branchAhead: Change = (scene) => {
  const { head, headBranch } = scene.pull;
  scene.commit(headBranch, "ahead", {});
  scene.setPull({ head });
};
const draftAgain = [done(writeName.ready(10)), pull({ isDraft: true })];
const conventional = config({ commits: { style: "conventional" } });
const STARTS_TO_WAIT: Next = { phase: "build", ...CATCHES_UP, records: ["wait.started"] };
const WRONG_BASE = { asks: "#10 has the wrong base branch" };

table("of two things left to do", loneSlice, [
  [
    "a wrong base comes before a lagging head",
    [pull({ baseBranch: "release" }), branchAhead],
    { phase: "build", ...WRONG_BASE },
  ],
  ["a lagging head comes before a conflict", [conflicted, branchAhead], STARTS_TO_WAIT],
  ["a conflict comes before verification", [never(verified), conflicted], RESOLVES],
  ["a conflict comes before a failed verification", [failedVerification, conflicted], RESOLVES],
  [
    "verification comes before the review",
    [never(verified, reviewed, audited, offered, accepted)],
    verifies("build"),
  ],
  [
    "a failed verification comes before findings",
    [never(accepted), failedVerification, finding("BLOCKER")],
    REPAIRS,
  ],
  [
    "posting a round comes before the next one",
    [round({}, { isPosted: false }), reviewRequested],
    { phase: "review", says: "Posting the review", wants: ["review"] },
  ],
  ["the review comes before the audit", [never(reviewed, audited)], reviews(1)],
  ["the review comes before findings", [never(reviewed), finding("BLOCKER")], reviews(1)],
  ["findings come before the audit", [never(audited), finding("BLOCKER")], FIXES],
  ["findings come before other checks", [finding("BLOCKER"), check("build", "pending")], FIXES],
  ["the audit comes before other checks", [never(audited), check("build", "pending")], audits()],
  ["other checks come before a draft", [check("build", "pending"), ...draftAgain], waitsFor("build")],
  [
    "a draft comes before the title's style",
    [...draftAgain, conventional],
    { phase: "review", asks: "#10 is a draft" },
  ],
  [
    "the title's style comes before acceptance",
    [never(offered, accepted), conventional],
    { phase: "review", says: "Changing the title of #10", wants: ["retitle to feat: greet by name"] },
  ],
  [
    "acceptance comes before a sync",
    [never(accepted), baseMoved(), branchRules({ mustBeUpToDate: true })],
    AWAITS_ACCEPTANCE,
  ],
  [
    "a sync comes before GitHub's approval",
    [baseMoved(), pull({ reviewDecision: "REVIEW_REQUIRED" })],
    SYNCS,
  ],
]);

table("a draft", loneSlice, [
  ["stays one until it is verified", [never(verified), pull({ isDraft: true })], verifies("land")],
  [
    "is marked ready as its review starts",
    [never(reviewed), pull({ isDraft: true })],
    { ...reviews(1), wants: ["ready-for-review", "run reviewer on head"] },
  ],
  [
    "does not merge until GitHub shows it ready",
    [pull({ isDraft: true })],
    { phase: "review", ...CATCHES_UP, wants: ["ready-for-review"] },
  ],
  ["that a person made one again is left to them", draftAgain, { phase: "review", asks: "#10 is a draft" }],
  [
    "that GitHub will not mark ready is left to a person",
    [pull({ isDraft: true }), refused(writeName.ready(10))],
    { phase: "review", asks: "#10 is a draft" },
  ],
]);

const lagAfter = (head: string) => occasion.commitNotShown(10, head);
const waiting = (head = "head") => recorded("wait.started", { occasion: lagAfter(head) });
const askedAbout = (head: string) => done(writeName.ask(lagAfter(head), 0));
const NEVER_CAUGHT_UP = { phase: "build", asks: "GitHub has not caught up" } as const;

table("a pull request that lags behind its branch", loneSlice, [
  ["is looked at again in five seconds", [branchAhead], { ...STARTS_TO_WAIT, wakesIn: 5 * SECOND }],
  [
    "is looked at less often as time passes",
    [branchAhead, waiting(), after(2 * MINUTE)],
    { phase: "build", ...CATCHES_UP, wakesIn: MINUTE + 5 * SECOND },
  ],
  [
    "is a person's matter after five minutes",
    [branchAhead, waiting(), after(5 * MINUTE)],
    { ...NEVER_CAUGHT_UP, wakesIn: null },
  ],
  [
    "gets its five minutes anew after a retry",
    [branchAhead, waiting(), after(5 * MINUTE), askedAbout("head"), retried()],
    { phase: "build", ...CATCHES_UP, wakesIn: 5 * SECOND },
  ],
  [
    "gets its five minutes anew for each commit",
    [waiting("older"), askedAbout("older"), after(5 * MINUTE), branchAhead],
    { ...STARTS_TO_WAIT, records: ["wait.ended", "wait.started"] },
  ],
  [
    "ends its wait when GitHub catches up",
    [waiting(), after(MINUTE)],
    { ...merges(), records: ["wait.ended"] },
  ],
]);

const OTHER_ASK = "#23 was closed without merging";
const anotherSliceAsks = all(
  planned(["s1", "s2", "s3"]),
  done(writeName.slicePull("s3"), { number: 23 }),
  (scene) => scene.otherPulls.push({ ...scene.pull, number: 23, state: "closed", closedBy: "stranger" }),
  recorded("status.changed", { headline: OTHER_ASK, phase: "build" }),
);

table(
  "a slice that lags while another asks for a person",
  [...sliceOfMany, anotherSliceAsks, branchAhead, waiting()],
  [
    ["is no news at first", [after(4 * MINUTE)], { phase: "build", asks: OTHER_ASK }],
    [
      "is a person's matter too after five minutes",
      [after(5 * MINUTE)],
      { phase: "build", asks: `${NEVER_CAUGHT_UP.asks} · ${OTHER_ASK}` },
    ],
  ],
);

const closedByWriter = pull({ state: "closed", closedBy: "maintainer" });

table("a slice's pull request", sliceOfMany, [
  [
    "is not merged into a base that someone changed",
    [pull({ baseBranch: "main" })],
    { phase: "build", ...WRONG_BASE },
  ],
  [
    "that a writer has closed is about to be dropped",
    [closedByWriter],
    {
      phase: "review",
      says: "s1 was closed, and is dropped unless it is reopened at once",
      records: ["closing.noticed"],
      wakesIn: 15 * SECOND,
    },
  ],
  [
    "that a stranger has closed must be reopened",
    [pull({ state: "closed", closedBy: "stranger" })],
    { phase: "review", asks: "#10 was closed without merging" },
  ],
]);

table("a landing", landing, [
  [
    "is not merged into a base that someone changed",
    [pull({ baseBranch: "release" })],
    { phase: "review", ...WRONG_BASE },
  ],
  ["waits while it lags behind its branch", [branchAhead], { ...STARTS_TO_WAIT, phase: "review" }],
  [
    "that is closed must be reopened",
    [closedByWriter],
    { phase: "review", asks: "#10 was closed without merging" },
  ],
]);
