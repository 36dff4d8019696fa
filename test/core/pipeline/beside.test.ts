/** The runs that go beside another, and what they may never do. */

import { type JobName, jobName, writeName } from "../../../src/core/ledger/names.ts";
import { NO_COST } from "../../../src/core/ledger/state.ts";
import {
  accepted,
  agentReported,
  all,
  audited,
  config,
  done,
  failedVerification,
  finding,
  offered,
  pushed,
  recorded,
  requestedFix,
  retried,
  reviewed,
  verified,
  worked,
  writtenUp,
} from "./changes.ts";
import { landing, loneSlice } from "./mergeable.ts";
import { AWAITS_ACCEPTANCE, REPAIRS, reviews, verifies } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { decided, type Next, table } from "./table.ts";

const without = (steps: Change[], ...later: Change[]) => steps.filter((step) => !later.includes(step));
const unjudged = without(loneSlice, verified, reviewed, audited, offered, accepted);
const rolesOf = (...roles: string[]) => ({ calls: roles.map((role) => ({ role })) });
const PANEL = ["reviewer", "reviewer", "reviewer"];

const COMMANDS = ["npm test", "npm test greet", "npm run criterion"];
function tried(commands = COMMANDS, fields = {}): Change {
  const run = { stage: "verify" as const, exitCode: 0, output: "", flaky: false, ...fields };
  return worked("repair", { trial: commands.map((command) => ({ ...run, command })) });
}
const BOTH: Next = { ...verifies("build"), wants: ["run verify on head", "run reviewer on head"] };

table(
  "a review beside verification",
  [...unjudged, tried()],
  [
    [
      "is told that its runs are unconfirmed, and audits",
      [],
      { ...BOTH, mentions: "These runs are unconfirmed", omits: "predatesTests" },
    ],
    [
      "is told if they are from before the acceptance tests joined",
      [done(writeName.commitTests("head", "files"), { sha: "joined" }), pushed("joined")],
      {
        ...verifies("build", "joined"),
        wants: ["run verify on joined", "run reviewer on joined"],
        mentions: "from before the acceptance tests joined",
      },
    ],
    ["leaves the only slot to verification", [config({ limits: { parallel: 1 } })], verifies("build")],
    [
      "waits if it does not fit the budget",
      [config({ limits: { taskUsd: 8 } }), spent(7)],
      verifies("build"),
    ],
    [
      "does not start while verification backs off",
      [ended(jobName.verify(10, "head"), 0, "outage")],
      { phase: "build", says: "Verifying #10 (trying again after an outage)" },
    ],
    ["waits for a commit that nobody tried", [pushed("theirs")], verifies("build", "theirs")],
    ["waits if the trial lacks a command", [tried(COMMANDS.slice(1))], verifies("build")],
    ["waits once the commit has failed", [failedVerification, retried()], verifies("build")],
    [
      "leaves out an audit that needs pictures",
      [tried(COMMANDS, { screenshots: ["1-page.png"] })],
      { ...BOTH, omits: "You are the auditor" },
    ],
    [
      "merges and offers nothing, though it has passed",
      [reviewed, audited],
      { ...verifies("review"), checks: { verify: "pending", gate: "pending" } },
    ],
    ["sends no fixer yet", [reviewed, finding("BLOCKER")], verifies("review")],
    [
      "is dropped when verification fails",
      [decided, failedVerification],
      { ...REPAIRS, records: ["run dropped", "run dropped"] },
    ],
  ],
);

/** A fixer's job has mended the failure with the commit `mended`, and its trial ended so. */
function mended(exitCode: number): Change {
  const words = { subject: "Mend", summary: "Mends.", capsule: "Mends.", decisions: [], concerns: [] };
  const report = { status: "DONE", ...words, scopeRequest: null, answers: [] };
  const trial = COMMANDS.map((command) => ({
    stage: "verify" as const,
    command,
    exitCode,
    output: "",
    flaky: false,
  }));
  const changes = [{ action: "delete" as const, path: "src/greet.ts" }];
  return all(decided, agentReported("fixer", report, { changes, trial }), pushed("mended"), (scene) =>
    done(writeName.commit(scene.recorded("ticket.issued").at(-1)!.id), { sha: "mended" })(scene),
  );
}
const TAKEN = { ...verifies("build", "mended"), records: ["work.finished", "run done"] };

table(
  "a worker's trial",
  [...unjudged, failedVerification],
  [
    ["is asked for", [], { ...REPAIRS, ticket: { trial: { commands: COMMANDS } } }],
    ["is not with Docker", [config({ docker: true })], { ...REPAIRS, ticket: { trial: undefined } }],
    [
      "lets review start if it passed",
      [mended(0)],
      { ...TAKEN, wants: ["run verify on mended", "run reviewer on mended"] },
    ],
    ["does not if it failed", [mended(1)], TAKEN],
  ],
);

/** An earlier job has ended so, at this cost. */
function ended(job: JobName, usd: number, outcome: "done" | "outage"): Change {
  const ticket = {
    id: "1-0-old",
    activity: "",
    head: "head",
    tier: "large" as const,
    capUsd: usd,
    findings: [],
  };
  return all(
    recorded("ticket.issued", { ...ticket, job }),
    recorded("ticket.settled", { id: ticket.id, outcome, reason: "", url: null, cost: { ...NO_COST, usd } }),
  );
}

function spent(usd: number): Change {
  return ended(jobName.planReview(1), usd, "done");
}

const lastRunFailed: Change = (scene) => {
  const { id } = scene.recorded("ticket.issued").at(-1)!;
  scene.record("ticket.settled", { id, outcome: "failed", reason: "Prose.", url: null, cost: NO_COST });
};
const ALONE: Next = { ...reviews(1), ticket: rolesOf(...PANEL) };

table(
  "a lone slice's audit",
  [...unjudged, verified],
  [
    [
      "shares the review's run, with its own settings and cap",
      [config({ roles: { auditor: { tier: "medium" } } })],
      {
        ...reviews(1),
        ticket: {
          calls: [{ maxUsd: 2, tier: "large" }, {}, {}, { role: "auditor", maxUsd: 3, tier: "medium" }],
        },
      },
    ],
    ["is left out if only the review fits the budget", [spent(18)], ALONE],
    [
      "is left out after a failed attempt",
      [decided, lastRunFailed],
      { ...ALONE, says: `${ALONE.says} (attempt 2)` },
    ],
    [
      "is left out while a person's finding is open",
      [finding("BLOCKER", { source: "writer", author: "maintainer" })],
      ALONE,
    ],
    [
      "is left out of a later round if it is the first",
      [reviewed, pushed("newer"), verified],
      { ...reviews(2, "newer"), ticket: rolesOf(...PANEL) },
    ],
    [
      "shares a later round if it is not",
      [reviewed, audited, pushed("newer"), verified],
      { ...reviews(2, "newer"), ticket: rolesOf(...PANEL, "auditor") },
    ],
    [
      "does not restart a review that began without it",
      [config({ limits: { dailyUsd: 8 } }), spent(1), decided, config({ limits: { dailyUsd: 50 } })],
      ALONE,
    ],
  ],
);

const OFFERS: Next = {
  phase: "uat",
  says: "Posting the acceptance sheet",
  wants: ["comment: offer"],
  records: ["offer.made"],
  mentions: "It greets.\\n\\n<details><summary>More</summary>\\n\\nIt greets.",
};
const checked = all(verified, audited);

const scribeReported = agentReported("scribe", {
  summary: "It greets.",
  howToTry: "Say hello.",
  lessons: [],
});

table("a landing's write-up", without(landing, writtenUp, verified, audited, offered, accepted), [
  [
    "runs beside verification",
    [],
    { ...verifies("review"), wants: ["run scribe on head", "run verify on head"] },
  ],
  ["leaves the only slot to verification", [config({ limits: { parallel: 1 } })], verifies("review")],
  [
    "does not start while verification backs off",
    [ended(jobName.verify(10, "head"), 0, "outage")],
    { phase: "review", says: "Verifying #10 (trying again after an outage)" },
  ],
  ["that never started is not waited for", [checked], OFFERS],
  [
    "that is still running is dropped",
    [decided, checked],
    { ...OFFERS, records: ["offer.made", "run dropped", "run dropped"] },
  ],
  [
    "that arrives with the audit is on the sheet",
    [decided, checked, scribeReported],
    {
      ...OFFERS,
      records: ["scribe.reported", "run done", "offer.made", "run dropped"],
      mentions: "Say hello.",
    },
  ],
  [
    "that arrives after the sheet is not taken",
    [decided, checked, offered, scribeReported],
    { ...AWAITS_ACCEPTANCE, records: ["run dropped", "run dropped"] },
  ],
  [
    "is not started for a /uat fix",
    [
      checked,
      offered,
      recorded("offer.voided", { name: writeName.offer(1), reason: "" }),
      requestedFix("B1"),
      pushed("fixed"),
    ],
    { ...verifies("review", "fixed"), checks: { gate: "failure" } },
  ],
]);
