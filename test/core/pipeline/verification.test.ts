import { expect } from "vitest";
import { jobName, type JobName, writeName } from "../../../src/core/ledger/names.ts";
import { NO_COST } from "../../../src/core/ledger/state.ts";
import { GATE_CHECK, VERIFY_CHECK } from "../../../src/core/model/checks.ts";
import type { Run } from "../../../src/core/model/facts.ts";
import { type CommandRun, RESULT_VERSION } from "../../../src/ticket/result.ts";
import {
  accepted,
  all,
  audited,
  config,
  done,
  failedVerification,
  finding,
  offered,
  planned,
  pushed,
  recorded,
  requestedFix,
  retried,
  reviewed,
  round,
  slice,
  synced,
  baseMoved,
  times,
  verification,
  verified,
  worked,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { ADDS_FIX_SLICE, merges, MERGES_SLICE, REPAIRS, reviews, verifies } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { never, type Next, table } from "./table.ts";

const rerunPressed = (check: string, sha = "head") =>
  recorded("signal.seen", { signal: { kind: "rerun", id: "R1", sha, check } });

table("a verification", loneSlice, [
  [
    "that is missing is run, and holds the gate",
    [never(verified, accepted)],
    { ...verifies("review"), checks: { verify: "pending", gate: "pending" } },
  ],
  [
    "of another commit does not count, though the content is the same",
    [baseMoved(), synced],
    verifies("land", "synced"),
  ],
  ["of another pull request does not count", [never(verified), verification({ pull: 11 })], verifies("land")],
  ["from before the plan does not count for what lands", [planned(["s1"])], verifies("land")],
  ["is run again when a person presses Re-run", [rerunPressed(VERIFY_CHECK)], verifies("land")],
  ["is run only once for each press", [rerunPressed(VERIFY_CHECK), verified], merges()],
  ["stands when another check is rerun", [rerunPressed(GATE_CHECK)], merges()],
  ["stands when another commit's is rerun", [rerunPressed(VERIFY_CHECK, "older")], merges()],
  ["that passed stands through a retry", [retried()], merges()],
]);

table("a slice's verification", sliceOfMany, [
  ["is part of building until the first review", [never(verified, reviewed)], verifies("build")],
  [
    "is part of building though another slice was reviewed",
    [never(verified, reviewed), round({ pull: 22 })],
    verifies("build"),
  ],
  ["is part of the review afterwards", [pushed("fixed")], verifies("review", "fixed")],
  ["stands through a new plan", [planned(["s1", "s2"])], MERGES_SLICE],
]);

const timedOut = verification({ passed: false, outOfMinutes: 30 });

table("a failed verification", sliceOfMany, [
  [
    "goes to the fixer, and fails the gate",
    [failedVerification],
    { ...REPAIRS, checks: { verify: "failure", gate: "failure" } },
  ],
  ["goes to the fixer a fourth time", [times(4, failedVerification)], REPAIRS],
  [
    "goes to a person the fifth time",
    [times(5, failedVerification)],
    { phase: "review", asks: "#10 failed verification 5 times" },
  ],
  ["is counted anew after a pass", [times(4, failedVerification), verified, failedVerification], REPAIRS],
  ["is counted anew after a retry", [times(5, failedVerification), retried(), failedVerification], REPAIRS],
  [
    "is counted for its own pull request",
    [times(4, verification({ pull: 22, passed: false })), failedVerification],
    REPAIRS,
  ],
  ["is run again after a retry", [failedVerification, retried()], verifies("review")],
  [
    "is run again after a retry with advice",
    [failedVerification, retried("Look again.")],
    verifies("review"),
  ],
  [
    "that ran out of time goes to a person",
    [timedOut],
    { phase: "review", asks: "Verifying #10 ran out of time" },
  ],
  [
    "that ran out of time is run again under a higher limit",
    [timedOut, config({ limits: { runMinutes: 31 } })],
    verifies("review"),
  ],
  ["that ran out of time is run again after a bare retry", [timedOut, retried()], verifies("review")],
  [
    "that ran out of time goes to the fixer after a retry with advice",
    [timedOut, retried("It hangs.")],
    REPAIRS,
  ],
]);

const PROOF = { base: "first", testFiles: ["test/greet.test.ts"], command: "npm test greet" };
const runs = (ticket: object, head = "head"): Next => ({ ...verifies("review", head), ticket });

table("what a slice must show", sliceOfMany, [
  ["is that its tests fail without it", [never(verified)], runs({ commands: ["npm test"], proof: PROOF })],
  [
    "is the tests that the plan named, whichever others changed",
    [pushed("more", { "test/more.test.ts": "test" })],
    runs({ proof: PROOF }, "more"),
  ],
  [
    "is only that its tests pass, if it is exempt",
    [never(verified), slice({ exemption: "refactor" })],
    runs({ commands: ["npm test", "npm test greet"], proof: null }),
  ],
  [
    "is only that its tests pass, if it changes nothing else",
    [never(verified), slice({ testFiles: ["src/greet.ts"] })],
    runs({ commands: ["npm test", "npm test greet"], proof: null }),
  ],
  [
    "is that the repository's commands fail on the tests it changed, if the plan named none",
    [never(verified), slice({ provingCommand: null, testFiles: [] })],
    runs({ proof: { ...PROOF, command: "(npm test\n)" } }),
  ],
]);

function ticketed(id: string, job: JobName, head: string, fields = {}): Change {
  const ticket = { id, job, head, activity: "", tier: null, capUsd: 0, findings: [], ...fields };
  return all(recorded("ticket.issued", ticket), done(writeName.dispatch(id), { id: "7" }));
}

function running(
  fields: Partial<Run> = {},
  { job = jobName.verify, hasDocker = false, id = "T1" } = {},
): Change {
  return (scene) => {
    ticketed(id, job(10, scene.pull.head), scene.pull.head, { hasDocker })(scene);
    const run = { id: 7, url: "", updatedAt: scene.now, conclusion: null, minutes: 1, secrets: [] };
    scene.runs.set(id, { ...run, status: "running", jobs: [], result: null, ...fields });
  };
}

function ended(
  commands: CommandRun[],
  {
    head = "head",
    jobs = [{ name: "verify", conclusion: "success" }],
    ...options
  }: { head?: string; jobs?: Run["jobs"] } & Parameters<typeof running>[1] = {},
): Change {
  const result = {
    kind: "verify",
    version: RESULT_VERSION,
    ticket: options.id ?? "T1",
    head,
    commands,
  } as const;
  return running({ status: "completed", conclusion: "success", jobs, result }, options);
}

function ran(stage: CommandRun["stage"], command: string, exitCode: number | null): CommandRun {
  return { stage, command, exitCode, output: "", flaky: false, timedOut: exitCode === null };
}

const [tests, onBase, onHead] = [
  ran("verify", "npm test", 0),
  ran("proof-base", "npm test greet", 1),
  ran("proof-head", "npm test greet", 0),
];
const PASSES: Next = { ...MERGES_SLICE, records: ["verification passed", "run done"] };
const fails = (note: string): Next => ({ ...REPAIRS, records: [`verification failed: ${note}`, "run done"] });
const IS_RUN_AGAIN: Next = {
  ...verifies("review"),
  says: "Verifying #10 (attempt 2)",
  records: ["run failed"],
};
const IS_NOT_BELIEVED: Next = {
  phase: "review",
  says: "Verifying #10 (trying again after an outage)",
  records: ["run outage"],
};

table(
  "the run that verifies",
  sliceOfMany.filter((step) => step !== verified),
  [
    ["is awaited, and not started twice", [running()], { phase: "review", says: "Verifying #10" }],
    [
      "is cancelled by a push",
      [running(), pushed("newer")],
      { ...verifies("review", "newer"), wants: ["run verify on newer", "cancel-run"] },
    ],
    [
      "passes when the tests fail on the base and pass on the head",
      [ended([tests, onBase, onHead])],
      { ...PASSES, omits: "hadDocker" },
    ],
    [
      "says why an exempt slice showed no failure",
      [slice({ exemption: "docs" }), ended([tests, ran("verify", "npm test greet", 0)])],
      { ...PASSES, mentions: "exempted before it was built" },
    ],
    [
      "notes that it had Docker",
      [config({ docker: true }), ended([tests, onBase, onHead], { hasDocker: true })],
      { ...PASSES, mentions: '"hadDocker":true' },
    ],
    [
      "fails on a command's exit code",
      [ended([ran("verify", "npm test", 1)], { jobs: [{ name: "verify", conclusion: "failure" }] })],
      fails('"npm test" exited with 1'),
    ],
    [
      "fails when the tests pass without the change",
      [ended([tests, { ...onBase, exitCode: 0 }, onHead])],
      fails('"npm test greet" passes without the change, so it proves nothing'),
    ],
    [
      "fails on a command's own failure, whatever ran out of time",
      [ended([ran("verify", "npm test", 1), onBase, ran("proof-head", "npm test greet", null)])],
      fails('"npm test" exited with 1'),
    ],
    [
      "blames the proof for a time-out, since that runs first",
      [ended([ran("verify", "npm test", null), onBase, ran("proof-head", "npm test greet", null)])],
      {
        phase: "review",
        asks: "Verifying #10 ran out of time",
        records: ['verification failed: "npm test greet" ran out of time', "run done"],
      },
    ],
    [
      "is not believed if its job failed",
      [
        ended([tests, onBase, onHead], {
          jobs: [
            { name: "verify", conclusion: "failure" },
            { name: "agent", conclusion: "success" },
          ],
        }),
      ],
      IS_NOT_BELIEVED,
    ],
    [
      "is run again if it left a command out",
      [ended([ran("verify", "true", 0), onBase, onHead])],
      IS_RUN_AGAIN,
    ],
    ["is run again if it left the proof on the base out", [ended([tests, onHead])], IS_RUN_AGAIN],
    [
      "is run again if its result is an agent's",
      [
        running({
          status: "completed",
          jobs: [{ name: "verify", conclusion: "success" }],
          result: {
            kind: "agent",
            version: RESULT_VERSION,
            ticket: "T1",
            head: "head",
            calls: [],
            changes: [],
          },
        }),
      ],
      IS_RUN_AGAIN,
    ],
  ],
);

const WITH_TEST = { "src/greet.ts": "polite", "test/polite.test.ts": "test" };
const FIX_COMMAND = "(npm test\n) && (npm test greet\n)";

const settled = (id: string) =>
  recorded("ticket.settled", { id, outcome: "done", reason: "", url: null, cost: NO_COST });

/** The fixer has answered a finding with the commit `fixed`. */
function fixed(files: Record<string, string>, findings = ["B1"]): Change {
  return all(
    ticketed("T0", jobName.work({ lane: "s1", purpose: "fix" }, "head"), "head"),
    settled("T0"),
    done(writeName.commit("T0"), { sha: "fixed" }),
    pushed("fixed", files),
    worked("fix", { findings }),
  );
}

const proven = (findings: string[]) =>
  recorded("uat.fix-proven", { findings, head: "fixed", failure: [ran("proof-base", FIX_COMMAND, 1)] });
const hollow = verification({ head: "other", passed: false, commands: [ran("proof-base", FIX_COMMAND, 0)] });
const broken = verification({
  head: "other",
  passed: false,
  commands: [ran("proof-base", FIX_COMMAND, 1), ran("proof-head", FIX_COMMAND, 0)],
});
const fixProofEnded = (exitCodeOnBase: number) =>
  ended([ran("proof-base", FIX_COMMAND, exitCodeOnBase), ran("proof-head", FIX_COMMAND, 0)], {
    head: "fixed",
    job: jobName.proveFix,
  });
/** The usual verification starts beside the proof. */
const PROVES_FIX: Next = {
  ...runs(
    { commands: [], proof: { base: "head", testFiles: ["test/polite.test.ts"], command: FIX_COMMAND } },
    "fixed",
  ),
  wants: ["run verify on fixed", "run verify on fixed"],
};
const ALL_PASSED = [tests, ran("verify", "npm run criterion", 0), onBase, onHead];
const verifiedBeside = ended(ALL_PASSED, { head: "fixed", id: "T2" });
const VERIFIES_AS_USUAL = runs(
  { commands: ["npm test", "npm run criterion"], proof: { base: "base" } },
  "fixed",
);

table(
  "the answer to a /uat fix",
  [...loneSlice.filter((step) => ![audited, offered, accepted].includes(step)), requestedFix("B1")],
  [
    ["must have tests that fail on the code that was shown", [fixed(WITH_TEST)], PROVES_FIX],
    [
      "is recorded as proven, and then verified as usual",
      [fixed(WITH_TEST), fixProofEnded(1)],
      {
        ...VERIFIES_AS_USUAL,
        records: ["uat.fix-proven", "run done"],
        event: { findings: ["B1"], failure: [ran("proof-base", FIX_COMMAND, 1)] },
      },
    ],
    [
      "is not verified until its proof has ended",
      [fixed(WITH_TEST), running({}, { job: jobName.proveFix }), verifiedBeside],
      { phase: "review", says: "Verifying #10", checks: { verify: "pending" } },
    ],
    [
      "is verified by the run beside its proof, once that has passed",
      [fixed(WITH_TEST), fixProofEnded(1), verifiedBeside],
      { ...reviews(2, "fixed"), records: ["uat.fix-proven", "run done", "verification passed", "run done"] },
    ],
    [
      "is not verified by that run if the proof fails",
      [fixed(WITH_TEST), fixProofEnded(0), verifiedBeside],
      {
        ...REPAIRS,
        wants: ["run fixer on fixed"],
        records: [expect.stringContaining("proves nothing"), "run done", "run dropped"],
      },
    ],
    [
      "has its proof run first where only one run may",
      [fixed(WITH_TEST), config({ limits: { parallel: 1 } })],
      { ...PROVES_FIX, wants: ["run verify on fixed"] },
    ],
    [
      "fails verification if its tests passed before",
      [fixed(WITH_TEST), fixProofEnded(0)],
      {
        ...fails('"(npm test ) && (npm test greet )" passes without the change, so it proves nothing'),
        wants: ["run fixer on fixed"],
      },
    ],
    [
      "is proven against the commit that its own run started from",
      [ticketed("T9", jobName.scout("quick", 0), "base"), settled("T9"), fixed(WITH_TEST)],
      PROVES_FIX,
    ],
    [
      "needs no proof of the other findings that it answered",
      [fixed(WITH_TEST, ["B1", "M1"]), proven(["B1"])],
      VERIFIES_AS_USUAL,
    ],
    [
      "needs no proof if the ledger has lost its run",
      [pushed("fixed", WITH_TEST), worked("fix", { findings: ["B1"] })],
      VERIFIES_AS_USUAL,
    ],
    [
      "shows its failing tests for no later commit",
      [
        fixed(WITH_TEST),
        proven(["B1"]),
        slice({ exemption: "refactor" }),
        pushed("later"),
        ended([tests, ran("verify", "npm test greet", 0), ran("verify", "npm run criterion", 0)], {
          head: "later",
        }),
      ],
      {
        ...reviews(2, "later"),
        records: ["verification passed", "run done"],
        mentions: "exempted before it was built",
      },
    ],
    ["is not proven by another request's proof", [fixed(WITH_TEST), proven(["B2"])], PROVES_FIX],
    ["is not proven by an earlier answer's proof", [proven(["B1"]), fixed(WITH_TEST)], PROVES_FIX],
    ["gets a second try at a proof", [fixed(WITH_TEST), hollow], PROVES_FIX],
    [
      "is taken to be beyond tests after two proofs that showed nothing",
      [fixed(WITH_TEST), times(2, hollow)],
      VERIFIES_AS_USUAL,
    ],
    ["is not let off by failures of another kind", [fixed(WITH_TEST), times(2, broken)], PROVES_FIX],
    [
      "is not let off by another pull request's pass",
      [fixed(WITH_TEST), verification({ pull: 11 })],
      PROVES_FIX,
    ],
    [
      "is not let off by a later answer that changed nothing",
      [fixed(WITH_TEST), worked("fix", { findings: ["B1"], hasChanges: false, commit: "other" })],
      PROVES_FIX,
    ],
    [
      "needs no proof once it has been verified",
      [fixed(WITH_TEST), verification({ head: "other" })],
      VERIFIES_AS_USUAL,
    ],
    ["needs no proof if it brings no test", [fixed({ "src/greet.ts": "polite" })], VERIFIES_AS_USUAL],
    ["needs no proof if it brings only tests", [fixed({ "test/polite.test.ts": "test" })], VERIFIES_AS_USUAL],
    [
      "needs a proof, where the fix of a lesser finding does not",
      [fixed(WITH_TEST, ["M1"])],
      VERIFIES_AS_USUAL,
    ],
    [
      "shows the reviewers how its tests failed",
      [
        fixed(WITH_TEST),
        proven(["B1"]),
        slice({ exemption: "refactor" }),
        ended([tests, ran("verify", "npm test greet", 0), ran("verify", "npm run criterion", 0)], {
          head: "fixed",
        }),
      ],
      {
        ...reviews(2, "fixed"),
        records: ["verification passed", "run done"],
        event: { verification: expect.objectContaining({ note: "" }) },
        mentions: "the new tests fail without the change",
      },
    ],
  ],
);

const blocked = (fields = {}) => all(finding("BLOCKER", fields), fixed(WITH_TEST));
const triedOnce = all(ticketed("T1", jobName.proveFix(10, "fixed"), "fixed"), settled("T1"));

table(
  "the fix of a BLOCKER",
  loneSlice.filter((step) => ![audited, offered, accepted].includes(step)),
  [
    ["is proven beside verification", [blocked()], PROVES_FIX],
    ["gets one try at that", [blocked(), triedOnce], VERIFIES_AS_USUAL],
    ["needs no proof if it is a check already", [blocked({ source: "slicewise" })], VERIFIES_AS_USUAL],
  ],
);

const exempt = [slice({ exemption: "refactor" }), ended([tests, ran("verify", "npm test greet", 0)])];
const asFix: Change = (scene) =>
  scene.record("fix-slice.added", {
    slice: scene.recorded("plan.drafted")[0]!.plan.slices.shift()!,
    pull: 9,
    findings: [],
  });
const saysHeld =
  (command: string): Change =>
  (scene) =>
    Object.assign(scene.runs.get("T1")!.result!, { heldOnBase: [command] });

table(
  "empty proof",
  sliceOfMany.filter((step) => step !== verified),
  [
    ["is recorded of a slice beyond its exemption", exempt, { ...PASSES, mentions: '"overreach"' }],
    ["is not of a fix slice, which claims none", [...exempt, asFix], { ...PASSES, omits: '"overreach"' }],
    [
      "is recorded of a criterion that held on the base",
      [ended([tests, onBase, onHead]), saysHeld("npm run criterion")],
      { ...PASSES, mentions: "heldOnBase" },
    ],
    [
      "is not of a command that nobody asked about",
      [ended([tests, onBase, onHead]), saysHeld("true")],
      { ...PASSES, omits: "heldOnBase" },
    ],
    [
      "is not looked for in the proof's own command",
      [slice({ provingCommand: "npm run criterion" })],
      { ...verifies("review"), omits: "onBase" },
    ],
  ],
);

table("a landing's verification", landing, [
  ["is part of the review from the start", [never(verified, audited, offered, accepted)], verifies("review")],
  [
    "runs every criterion, and needs no test to fail first",
    [never(verified)],
    { ...verifies("land"), ticket: { commands: ["npm test", "npm run criterion"], proof: null } },
  ],
  [
    "does not prove a /uat fix again, since its fix slice did",
    [requestedFix("B1"), fixed(WITH_TEST)],
    {
      ...verifies("review", "fixed"),
      wants: ["run verify on fixed", "comment: void"],
      records: ["offer.voided"],
      ticket: { proof: null },
    },
  ],
  [
    "that fails is mended by one more slice",
    [failedVerification],
    { ...ADDS_FIX_SLICE, event: { findings: [] } },
  ],
]);
