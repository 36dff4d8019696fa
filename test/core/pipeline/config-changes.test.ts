import { expect, test } from "vitest";
import { configSchema, type Settings } from "../../../src/core/config/schema.ts";
import { jobName, writeName } from "../../../src/core/ledger/names.ts";
import { NO_COST } from "../../../src/core/ledger/state.ts";
import {
  accepted,
  all,
  audited,
  baseMoved,
  branchRules,
  cleared,
  config,
  done,
  failedVerification,
  finding,
  offered,
  pull,
  pushed,
  recorded,
  reviewed,
  round,
  verification,
  verified,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { AWAITS_A_PERSON, FIXES, merges, MERGES_SLICE, reviews, SYNCS, verifies } from "./outcomes.ts";
import { type Change, CONFIG_FILE } from "./scene.ts";
import { decided, never, type Next, table } from "./table.ts";

/** The App itself asks for the verification, so that the record holds the settings as they now are. */
const verifiedAfresh: Change = (scene) => {
  decided(scene);
  const { id, basis } = scene.recorded("ticket.issued").at(-1)!;
  scene.record("ticket.settled", { id, outcome: "done", reason: "", url: null, cost: NO_COST });
  verification({ basis })(scene);
};
const byOne = { opinions: [{ name: "reviewer", summary: "Sound.", strengths: [], deviations: [] }] };
const waived = all(decided, cleared("B1", "waived"));

const VERIFIES: Next = { ...verifies("land"), mentions: "The config or the workflow has changed" };
const REVIEWS: Next = { ...reviews(2), mentions: "so this is reviewed again" };
const PROTECTED = "BLOCKER: An agent changed 1 file that is now protected";
const HELD: Next = { ...AWAITS_A_PERSON, records: [PROTECTED] };

/** What a change of each key does to an accepted pull request, which one reviewer read with a file left out. */
const BY_KEY: { [Key in keyof Settings]-?: [Settings[Key], Next][] } = {
  setup: [[["npm ci"], VERIFIES]],
  verify: [[["npm test", "npm run lint"], VERIFIES]],
  env: [[["TZ"], VERIFIES]],
  secrets: [[["API_KEY"], { ...VERIFIES, ticket: { version: 4, env: ["API_KEY"], secrets: ["API_KEY"] } }]],
  transcripts: [[true, merges()]],
  checkout: [
    [{ history: "full" }, VERIFIES],
    [{ submodules: true }, VERIFIES],
    [{ lfs: true }, VERIFIES],
  ],
  services: [
    [
      { web: { port: 3000, run: "npm start" } },
      { ...VERIFIES, ticket: { version: 4, services: [{ name: "web", port: 3000, startSeconds: 60 }] } },
    ],
  ],
  docker: [[true, VERIFIES]],
  network: [
    [
      { mode: "restricted" },
      { ...VERIFIES, says: "Learning which hosts main needs", wants: ["run verify on base"] },
    ],
    [{ allow: ["example.com"] }, merges()],
  ],
  protected: [
    [["src/greet.ts"], HELD],
    [["docs/"], merges()],
  ],
  generated: [
    [[], REVIEWS],
    [["test/", "dist/"], merges()],
  ],
  review: [
    [{ reviewers: 3 }, REVIEWS],
    [{ reviewers: 1, rounds: 0, auto: true, bots: [] }, merges()],
  ],
  gate: [
    [{ slices: "MINOR" }, FIXES],
    [{ slices: "IMPORTANT", others: "MINOR", uat: true }, merges()],
  ],
  proof: [[{ test: "run {files}", others: true, acceptanceTests: true }, merges()]],
  // This changes only what comments raise, which teaching.test.ts shows.
  comments: [[{ labels: { BLOCKER: ["boulder"] } }, merges()]],
  merge: [["manual", { phase: "land", asks: "#10 is ready to merge", isGateGreen: true }]],
  commits: [[{ signOff: true }, { ...merges(), mentions: '"signOff":true' }]],
  // These say how work is done, or were fixed when the plan was accepted.
  caches: [[["~/.npm"], merges()]],
  agent: [["codex", merges()]],
  models: [[{ large: "another" }, merges()]],
  prices: [[{ opus: { input: 1, output: 5 } }, merges()]],
  roles: [[{ reviewer: { tier: "small" } }, merges()]],
  process: [["auto", merges()]],
  // This counts only where code chooses the reviewers, which panel-size.test.ts shows.
  sensitive: [[["src/"], merges()]],
  research: [["deep", merges()]],
  limits: [[{ sliceLines: 1, runMinutes: 1, taskRuns: 1 }, merges()]],
  base: [["develop", merges()]],
  landing: [["trunk", merges()]],
};

test("every key of the config has a row for what its change does to a merge", () => {
  expect(Object.keys(BY_KEY).sort()).toEqual(Object.keys(configSchema.shape).sort());
});

const beforeTheChange = [
  ...loneSlice.filter((step) => step !== verified && step !== reviewed),
  config({ review: { reviewers: 1 }, gate: { slices: "IMPORTANT" }, generated: ["test/"] }),
  verifiedAfresh,
  round({ skipped: ["test/greet.test.ts"] }),
  finding("MINOR"),
];

table(
  "a change of config after acceptance",
  beforeTheChange,
  Object.entries(BY_KEY).flatMap(([key, rows]) =>
    rows.map(([value, next]): [string, Change[], Next] => [
      `to ${key}: ${JSON.stringify(value)}`,
      [config({ [key]: value })],
      next,
    ]),
  ),
);

const newCommand = config({ verify: ["npm test", "npm run lint"] });

table("a verification under earlier settings", loneSlice, [
  [
    "is run again after the workflow changes",
    [never(verified), verifiedAfresh, (scene) => (scene.workflow = "other jobs")],
    VERIFIES,
  ],
  [
    "is replaced while it is still running",
    [never(verified), decided, newCommand],
    {
      ...verifies("land"),
      records: ["run dropped"],
      ticket: { commands: expect.arrayContaining(["npm run lint"]) },
    },
  ],
  ["waits for the base, which a new command may need", [baseMoved(), newCommand], SYNCS],
  ["with no digest stands while it shows every command", [config({ env: ["TZ"] })], merges()],
  ["with no digest is run again for a new command", [newCommand], VERIFIES],
  ["with no digest is run again for a new setup", [config({ setup: ["npm ci"] })], VERIFIES],
  [
    "with no digest is run again once Docker is taken away",
    [(scene) => (scene.recorded("verification.finished")[0]!.verification.hadDocker = true)],
    VERIFIES,
  ],
]);

table("a slice under a new config", sliceOfMany, [
  ["is verified again", [newCommand], verifies("review")],
  [
    "is verified again if it had failed",
    [verification({ passed: false, basis: "older" })],
    verifies("review"),
  ],
  [
    "still goes to the fixer if its failure has no digest",
    [failedVerification],
    { ...FIXES, says: "Mending the failed verification of s1" },
  ],
  [
    "gets a whole first round from a larger panel",
    [round(byOne), never(reviewed)],
    { ...REVIEWS, ticket: { calls: Array(3).fill({ context: { changedSinceLastRound: null } }) } },
  ],
  ["keeps a review by a larger panel", [config({ review: { reviewers: 1 } })], MERGES_SLICE],
  ["is held by a protected path", [config({ protected: ["src/"] })], HELD],
  ["merges once that is waived", [config({ protected: ["src/"] }), waived], MERGES_SLICE],
]);

const builtByTicket = all(
  recorded("ticket.issued", {
    id: "T1",
    job: "s1/build/new" as never,
    activity: "Building s1",
    head: "base",
    tier: null,
    capUsd: 0,
    findings: [],
  }),
  done(writeName.commit("T1"), { sha: "head" }),
  recorded("ticket.settled", { id: "T1", outcome: "done", reason: "", url: null, cost: NO_COST }),
);
const pushedAndAccepted = (files: Record<string, string>) => [
  never(offered, accepted),
  all(pushed("theirs", files), verified, reviewed, audited, offered, accepted),
];

table("a protected path", loneSlice, [
  ["holds what an agent's commit changed", [builtByTicket, config({ protected: ["src/"] })], HELD],
  [
    "does not hold what a person changed, even in the slice's scope",
    [builtByTicket, config({ protected: ["src/keys.ts"] }), ...pushedAndAccepted({ "src/keys.ts": "keys" })],
    merges("squash", "theirs"),
  ],
  [
    "stops holding when the config lets it go",
    [config({ protected: ["src/"] }), decided, config({ protected: [] })],
    { ...merges(), records: ["B1 lapsed"] },
  ],
]);

table("a landing under a new config", landing, [
  ["is verified again", [newCommand], verifies("land")],
  ["is held by a protected path in a merged slice", [config({ protected: ["src/s2.ts"] })], HELD],
  ["is reviewed itself if a slice had too few reviewers", [round({ pull: 22, ...byOne })], reviews(1)],
  [
    "is reviewed itself if a slice's file is no longer generated",
    [round({ pull: 22, skipped: ["src/s2.ts"] })],
    reviews(1),
  ],
]);

const leaves = (next: Next): Next => ({ ...next, wants: ["dequeue", ...(next.wants ?? [])] });

table(
  "a pull request in the merge queue",
  [
    ...beforeTheChange,
    branchRules({ hasMergeQueue: true }),
    done(writeName.enqueue(10, "head", 0)),
    pull({ isQueued: true, queue: { head: "group", checks: [], ahead: [] } }),
  ],
  [
    ["leaves for a new command", [newCommand], leaves(VERIFIES)],
    ["leaves before the base is merged in", [baseMoved(), newCommand], { ...SYNCS, wants: ["dequeue"] }],
    ["leaves for more reviewers", [config({ review: { reviewers: 3 } })], leaves(REVIEWS)],
    ["leaves for a protected path", [config({ protected: ["src/"] })], leaves(HELD)],
    ["leaves for a stricter gate", [config({ gate: { slices: "MINOR" } })], leaves(FIXES)],
    [
      "leaves for merge: manual",
      [config({ merge: "manual" })],
      { ...leaves(BY_KEY.merge[0]![1]), isGateGreen: false },
    ],
    [
      "leaves when the config pauses the task",
      [config({ verify: [] })],
      { phase: undefined, asks: expect.stringContaining("verify"), wants: ["dequeue"] },
    ],
    [
      "stays for a change that does not bear on it",
      [config({ research: "deep" })],
      { phase: "land", says: "#10 is in the merge queue", isGateGreen: true },
    ],
  ],
);

const INVALID = "BLOCKER: This pull request makes the config invalid, which would pause every task";
const stopped = recorded("task.stopped", { by: "maintainer", byWriter: true, how: "command" });
const STOPPED: Next = { phase: undefined, says: "Stopped by maintainer" };

table("the config that a task's pull request proposes", loneSlice, [
  [
    "is a BLOCKER if it is invalid",
    pushedAndAccepted({ [CONFIG_FILE]: "veryfy: make" }),
    { ...AWAITS_A_PERSON, records: [INVALID] },
  ],
  ["merges if it is valid", pushedAndAccepted({ [CONFIG_FILE]: "verify: make" }), merges("squash", "theirs")],
]);

table(
  "a stopped task's pull request",
  [...sliceOfMany, stopped],
  [
    [
      "has its config checked",
      [pushed("theirs", { [CONFIG_FILE]: "veryfy: make" })],
      { ...STOPPED, records: [INVALID] },
    ],
    [
      "is reviewed under review.auto",
      [config({ review: { auto: true } }), pushed("theirs")],
      { ...STOPPED, records: ["review.requested"], wants: ["run reviewer on theirs"] },
    ],
    [
      "keeps its review under review.auto",
      [config({ review: { auto: true } })],
      { ...STOPPED, isGateGreen: true },
    ],
    [
      "is not held by a protected path",
      [finding("BLOCKER", { source: "slicewise", cause: "protected:digest" })],
      { ...STOPPED, records: ["B1 lapsed"], isGateGreen: true },
    ],
  ],
);

const reviewUnderWay = (head: string) =>
  recorded("ticket.issued", {
    id: "T2",
    job: jobName.round("review", 10, 0, head, "print"),
    activity: "Reviewing",
    head,
    tier: null,
    capUsd: 2,
    findings: [],
  });
const newEnv = all(verifiedAfresh, config({ env: ["SEED"] }));
const VERIFIES_SLICE: Next = verifies("build");

table("a review that is under way when the config changes", sliceOfMany, [
  ["is left to finish", [never(verified, reviewed), newEnv, reviewUnderWay("head")], VERIFIES_SLICE],
  [
    "is dropped if it is of another commit",
    [never(verified, reviewed), newEnv, reviewUnderWay("older")],
    { ...VERIFIES_SLICE, records: ["run dropped"] },
  ],
]);

const stoppedWithAutoReview = all(
  config({ review: { auto: true } }),
  recorded("task.stopped", { by: "maintainer", byWriter: true, how: "command" }),
);

table("review.auto after a stop", sliceOfMany, [
  [
    "pays for no review of what the task left",
    [never(reviewed), stoppedWithAutoReview],
    { ...STOPPED, isGateGreen: true },
  ],
  [
    "reviews the next change",
    [never(reviewed), stoppedWithAutoReview, pushed("mine")],
    { ...STOPPED, wants: ["run reviewer on mine"], records: ["review.requested"] },
  ],
]);
