import { expect, test } from "vitest";
import { jobName, LANDING, writeName } from "../../../src/core/ledger/names.ts";
import { fingerprint } from "../../../src/core/review/diff.ts";
import {
  accepted,
  agentReported,
  all,
  answered,
  audited,
  baseMoved,
  check,
  cleared,
  commented,
  config,
  done,
  failedVerification,
  finding,
  fixSliceAdded,
  offered,
  planned,
  pushed,
  recorded,
  requestedFix,
  retried,
  reviewed,
  reviewRequested,
  round,
  slice,
  sliceMerged,
  synced,
  verified,
  worked,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { ADDS_FIX_SLICE, AMENDS, audits, FIXES, merges, reviews } from "./outcomes.ts";
import { type Change, type Files, Scene, TASK_BRANCH } from "./scene.ts";
import { decided, never, type Next, table } from "./table.ts";

const withdrawn = recorded("offer.voided", { name: writeName.offer(1), reason: "" });
const asked = all(withdrawn, requestedFix("B1"));
const atTheSheet = (steps: Change[]) => steps.filter((step) => step !== accepted);
const light: Change = (scene) =>
  Object.assign(scene.recorded("task.started")[0]!, { label: "slicewise:light" });

/** The fixer has answered B1 with the commit `fixed`, which is verified. Each file is one line. */
function fixed(slice: string, files: Files = { "src/greet.ts": "polite" }): Change {
  return all(pushed("fixed", files), worked("fix", { slice, findings: ["B1"] }), answered("B1"), verified);
}

const opinions = [{ name: "auditor", summary: "Sound.", strengths: [], deviations: [] }];
const readByOne = (standsFor = 3) =>
  all(round({ standsFor, hasAudit: true, opinions }), cleared("B1", "fixed"));
const acceptedAnew = all(
  offered,
  recorded("offer.accepted", { name: writeName.offer(2), by: "maintainer", url: "" }),
);

function reviewsFix(head = "fixed", role = "auditor"): Next {
  return {
    phase: "review",
    says: `Reviewing the fix on #10 at ${head}`,
    wants: [`run ${role} on ${head}`],
    ticket: { calls: [{ context: { axes: ["correctness", "tests", "elegance"] } }] },
    checks: { gate: "failure" },
  };
}
const THREE = Array.from({ length: 3 }, () => ({ role: "reviewer" }));
/** A lone slice's audit shares the panel's run. */
const panel = (number: number, head = "fixed", calls = [...THREE, { role: "auditor" }]): Next => ({
  ...reviews(number, head),
  ticket: { calls },
});

table(
  "a /uat fix on a landing",
  [...atTheSheet(landing), asked],
  [
    ["is made on its pull request", [], AMENDS],
    ["does not wait for running checks", [check("build", "pending")], AMENDS],
    [
      "has a failed verification mended there too",
      [fixed(LANDING), failedVerification],
      {
        phase: "review",
        says: "Mending the failed verification of the task's branch",
        wants: ["run fixer on fixed"],
      },
    ],
    [
      "has its reviewer's findings mended there too",
      [fixed(LANDING), readByOne(), finding("MINOR")],
      { ...AMENDS, wants: ["run fixer on fixed"] },
    ],
    [
      "uses up fix rounds",
      [config({ review: { rounds: 1 } }), fixed(LANDING), readByOne(), finding("MINOR")],
      { phase: "review", asks: "#10 has used its budget of 1 fix round" },
    ],
    ["is over at the next sheet", [fixed(LANDING), readByOne(), offered, finding("MINOR")], ADDS_FIX_SLICE],
    [
      "is read by one agent, who is told what it changed",
      [fixed(LANDING)],
      { ...reviewsFix(), mentions: "You are that answer's only reviewer" },
    ],
    ["merges once that is accepted", [fixed(LANDING), readByOne(), acceptedAnew], merges("merge", "fixed")],
    [
      "is shown to that agent as a diff of its own",
      [fixed(LANDING)],
      {
        ...reviewsFix(),
        ticket: {
          calls: [{ context: { changeSinceLastRound: { base: "head", files: [{ path: "src/greet.ts" }] } } }],
        },
      },
    ],
    ["is not reviewed by an audit", [fixed(LANDING), audited], reviewsFix()],
    [
      "needs a panel if the config has since outgrown a slice's review",
      [round({ pull: 21, opinions }), fixed(LANDING)],
      panel(1, "fixed", THREE),
    ],
    [
      "that is already a slice is built as one",
      [fixSliceAdded(["B1"])],
      { phase: "build", says: "Building s3", wants: ["run fixer on head"] },
    ],
    [
      "that has merged as a slice is audited",
      [fixSliceAdded(["B1"]), sliceMerged("s3", "last"), answered("B1"), verified],
      audits("last"),
    ],
  ],
);

const panelInFlight: Change = (scene) => {
  const job = jobName.round("review", 10, 1, "fixed", fingerprint(scene.diff(), "fixed"));
  scene.record("ticket.issued", {
    id: "T1",
    job,
    head: "fixed",
    activity: "",
    tier: null,
    capUsd: 0,
    findings: [],
  });
  done(writeName.dispatch("T1"), { id: "7" })(scene);
};
const limit = (sliceLines: number) => config({ limits: { sliceLines } });
const TWO_LINES = { "src/a.ts": "a", "src/b.ts": "b" };

table(
  "the review of a /uat fix",
  [...atTheSheet(loneSlice), asked],
  [
    ["is one call, which also audits", [fixed("s1")], reviewsFix()],
    ["does not audit a light task", [light, fixed("s1")], reviewsFix("fixed", "reviewer")],
    ["judges a dispute", [worked("fix", { hasChanges: false }), answered("B1")], reviewsFix("head")],
    ["is one call after a sync", [baseMoved(), synced, fixed("s1")], reviewsFix()],
    ["is one call at the size limit", [limit(2), fixed("s1", TWO_LINES)], reviewsFix()],
    ["is a panel's above it", [limit(1), fixed("s1", TWO_LINES)], panel(2)],
    [
      "is a panel's if its commits are above it together",
      [limit(1), pushed("first"), worked("repair"), fixed("s1")],
      panel(2),
    ],
    [
      "is one call again after /sw size",
      [
        limit(1),
        recorded("size.set", { by: "maintainer", lines: 2, restartsPlan: false }),
        fixed("s1", TWO_LINES),
      ],
      reviewsFix(),
    ],
    ["is a panel's after a person's commit", [pushed("theirs"), fixed("s1")], panel(2)],
    ["is a panel's after a conflict", [pushed("merged"), worked("resolve"), fixed("s1")], panel(2)],
    ["is a panel's after /review", [fixed("s1"), reviewRequested], panel(2)],
    ["is a panel's after a new plan", [planned(["s1"]), fixed("s1")], panel(2)],
    [
      "is a panel's after a restore",
      [recorded("restore.noticed", { markers: [] }), retried(), fixed("s1")],
      panel(2),
    ],
    ["is a panel's before any sheet", [never(offered, asked), requestedFix("B1"), fixed("s1")], panel(2)],
    [
      "is a panel's if only a finding called for the fix",
      [never(asked), withdrawn, finding("BLOCKER"), fixed("s1")],
      panel(2),
    ],
    [
      "is a panel's without review.quickFixes",
      [config({ review: { quickFixes: false } }), fixed("s1")],
      panel(2),
    ],
    [
      "is a panel's if the rest has had too few reviewers",
      [never(reviewed), round({ opinions }), fixed("s1")],
      panel(2),
    ],
    [
      "is a panel's for a sensitive path, where code chooses",
      [config({ review: { reviewers: "auto" } }), fixed("s1", { "package.json": "{}" })],
      panel(2),
    ],
    ["is a panel's for a sensitive path by default", [fixed("s1", { "package.json": "{}" })], panel(2)],
    [
      "is a panel's above 200 lines by default",
      [
        limit(400),
        fixed("s1", Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`src/${n}.ts`, "a"]))),
      ],
      panel(2),
    ],
    [
      "is one call for a sensitive path if the config asks for one reviewer",
      [config({ review: { reviewers: 1 } }), fixed("s1", { "package.json": "{}" })],
      reviewsFix(),
    ],
    [
      "is left to a panel that is already running",
      [fixed("s1"), panelInFlight],
      { ...reviews(2, "fixed"), wants: [] },
    ],
    ["is all that a merge needs", [fixed("s1"), readByOne(), acceptedAnew], merges("squash", "fixed")],
    [
      "does not count for more reviewers than the rest has had",
      [fixed("s1"), readByOne(1), acceptedAnew],
      panel(3),
    ],
    [
      "does not count once review.quickFixes is off",
      [fixed("s1"), readByOne(), acceptedAnew, config({ review: { quickFixes: false } })],
      panel(3),
    ],
  ],
);

table(
  "the status of a change that had three reviewers",
  [
    ...loneSlice.filter((step) => step !== offered && step !== accepted),
    pushed("risky", { "package.json": "{}" }),
    reviewed,
    offered,
    asked,
    config({ process: "auto", review: { reviewers: "auto" } }),
    recorded("way.chosen", { isLight: false, reason: "It is risky" }),
  ],
  [
    ["does not claim them for a small fix", [fixed("s1")], { ...reviewsFix(), omits: "Three reviewers" }],
    [
      "names them for a fix that they read",
      [fixed("s1", { "package.json": "[]" })],
      { ...panel(3), mentions: "**Three reviewers** for #10" },
    ],
  ],
);

/** The review that the App asks for finds the fix sound. */
const passed = all(
  decided,
  agentReported("auditor", {
    ...opinions[0],
    vote: "ACCEPT",
    findings: [],
    judgements: [{ id: "B1", verdict: "fixed", reason: "It is polite." }],
    evidence: [{ criterion: "C1", isProven: true, evidence: "It ran." }],
  }),
);
const posts = (...raised: unknown[]): Next => ({
  phase: "review",
  says: "Posting the review",
  wants: ["review"],
  records: ["B1 fixed", ...(raised as string[]), "round.finished", "run done"],
});

table(
  "a fix to a change that is too long to show whole",
  [
    ...loneSlice.filter((step) => step !== offered && step !== accepted),
    pushed("long", { "src/a.ts": "a".repeat(299_980) }),
    reviewed,
    offered,
    asked,
  ],
  [
    ["is shown first, and answers for no other file", [fixed("s1"), passed], posts()],
    [
      "is held if it cannot be shown itself",
      [fixed("s1", { "src/z.ts": "z".repeat(300_000) }), passed],
      { ...posts(expect.stringContaining("BLOCKER")), mentions: "src/z.ts" },
    ],
  ],
);

function fixes(...paths: string[]): Next {
  return { ...FIXES, ticket: { calls: [{ context: { slice: { scope: ["src/", "test/", ...paths] } } }] } };
}
const said = (fields: object) => finding("BLOCKER", { detail: "Add a line to NEWS.md.", ...fields });
const byWriter = { source: "writer", author: "maintainer" };
const NAMED: Next = { ...fixes("NEWS.md"), records: ["scope.named"] };

table("a file", atTheSheet(loneSlice), [
  [
    "is in scope if a /uat fix names it, unless it is protected",
    [
      config({ protected: ["LEGAL.md"] }),
      commented("maintainer", "/uat fix See NEWS.md, LEGAL.md and AGENTS.md."),
    ],
    {
      ...NAMED,
      wants: ["run fixer on head", "react", "comment: reply"],
      records: ["offer.voided", expect.stringContaining("BLOCKER"), "uat.fix-requested", "scope.named"],
      mentions: "any change to `LEGAL.md` and `AGENTS.md` is yours",
    },
  ],
  ["is in scope if a writer's finding names it", [said(byWriter)], NAMED],
  [
    "is in scope if that finding is on one of its lines",
    [said({ ...byWriter, detail: "", path: "NEWS.md" })],
    NAMED,
  ],
  ["is in scope if a retry's advice names it", [finding("BLOCKER"), retried("Change NEWS.md too.")], NAMED],
  [
    "is not if that advice names a file that is only for reading",
    [slice({ scope: ["src/", "test/", "ro:NEWS.md"] }), finding("BLOCKER"), retried("See NEWS.md.")],
    fixes("ro:NEWS.md"),
  ],
  [
    "is not if it is sensitive, and the task is on the light way",
    [
      config({ process: "auto" }),
      recorded("way.chosen", { isLight: true, reason: "This is small" }),
      said({ ...byWriter, detail: "Change NEWS.md and package.json." }),
    ],
    NAMED,
  ],
  [
    "is in scope though sensitive on the full way",
    [said({ ...byWriter, detail: "Change package.json." })],
    { ...fixes("package.json"), records: ["scope.named"] },
  ],
  [
    "is not if a writer may be forbidding it",
    [said({ ...byWriter, detail: "Don't touch NEWS.md." })],
    fixes(),
  ],
  ["is not if a reviewer names it", [said({})], fixes()],
  ["is not if a bot names it", [said({ source: "bot", author: "coderabbitai[bot]" })], fixes()],
  [
    "is not if only hidden text names it",
    [commented("maintainer", "BLOCKER: It shouts. <!-- NEWS.md -->")],
    { ...fixes(), records: ["BLOCKER: It shouts."] },
  ],
]);

test("a retry's advice gives no slice the file of another that is unfinished", () => {
  const scene = new Scene();
  const ownsNews: Change = () => {
    scene.commit(TASK_BRANCH, "first", {});
    Object.assign(scene.recorded("plan.drafted")[0]!.plan.slices[1]!, {
      scope: ["NEWS.md"],
      blockedBy: ["s1"],
    });
  };
  const [started, plan, , ...open] = sliceOfMany;
  all(
    started!,
    plan!,
    ownsNews,
    ...open,
    finding("BLOCKER"),
    retried("See NEWS.md and NOTES.md."),
    decided,
  )(scene);
  expect(scene.recorded("scope.named")).toMatchObject([{ slice: "s1", paths: ["NOTES.md"] }]);
});

const granted = recorded("scope.granted", { slice: "s1", paths: ["docs/"] });
const mayAsk = (mayRequestScope: boolean): Next => ({
  ...FIXES,
  ticket: { calls: [{ context: { mayRequestScope } }] },
});

table("a fixer that has been granted paths", atTheSheet(loneSlice), [
  ["may ask for no more", [asked, granted], mayAsk(false)],
  ["may ask again for a later /uat fix", [granted, asked], mayAsk(true)],
]);
