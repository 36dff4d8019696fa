/** What a service's failure and a command's screenshots do to a pull request. */

import { expect } from "vitest";
import { jobName, writeName } from "../../../src/core/ledger/names.ts";
import { NO_COST } from "../../../src/core/ledger/state.ts";
import { type CommandRun, RESULT_VERSION } from "../../../src/ticket/result.ts";
import {
  accepted,
  after,
  agentReported,
  all,
  audited,
  config,
  done,
  failedVerification,
  offered,
  recorded,
  retried,
  reviewed,
  round,
  verification,
  verified,
  worked,
} from "./changes.ts";
import { landing, loneSlice } from "./mergeable.ts";
import { audits, REPAIRS, reviews, verifies } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { decided, type Next, table } from "./table.ts";

const without = (steps: Change[], ...later: Change[]) => steps.filter((step) => !later.includes(step));
const ran = (command: string, fields: Partial<CommandRun & { runId: number }> = {}) => ({
  stage: "verify" as const,
  command,
  exitCode: 0,
  output: "",
  flaky: false,
  ...fields,
});
const WEB = config({ services: { web: { port: 3000, run: "npm start" } } });

/** The verify job ends with the service down. */
function serviceDown(isOutage: boolean): Change {
  const output = "[The service web exited with 1 as it started.]\nNo such table";
  const commands = [ran("npm start", { stage: "service", service: "web", exitCode: 1, output, isOutage })];
  return all(decided, (scene) => {
    const { id, head } = scene.recorded("ticket.issued").at(-1)!;
    done(writeName.dispatch(id), { id: "7" })(scene);
    scene.runs.set(id, {
      id: 7,
      url: "",
      updatedAt: scene.now,
      minutes: 1,
      secrets: [],
      status: "completed",
      conclusion: "failure",
      jobs: [{ name: "verify", conclusion: "failure" }],
      result: { kind: "verify", version: RESULT_VERSION, ticket: id, head, commands },
    });
  });
}
const fiveOutages = all(...Array.from({ length: 5 }, () => all(after(600_000), serviceDown(true), decided)));
const BACKS_OFF: Next = {
  phase: "build",
  says: "Verifying #10 (trying again after an outage)",
  records: ["run outage"],
};
const FIXER: Next = {
  ...REPAIRS,
  records: ['verification failed: the service "web" did not stay up', "run done"],
};

table(
  "a service that is down",
  [...without(loneSlice, verified, reviewed, audited, offered, accepted), WEB],
  [
    ["will be tried on the base", [], { ...verifies("build"), ticket: { comparesWith: "base" } }],
    ["is an outage", [serviceDown(true)], { ...BACKS_OFF, mentions: "Its last output:\\nNo such table" }],
    [
      "goes to the fixer if it is the change's fault",
      [serviceDown(false)],
      { ...FIXER, mentions: "No such table" },
    ],
    [
      "asks a person in the end",
      [fiveOutages],
      {
        phase: "build",
        asks: "Verifying #10 met 5 outages in a row",
        mentions: "The service web exited with 1",
      },
    ],
    ["is still an outage after a bare retry", [fiveOutages, retried(), serviceDown(true)], BACKS_OFF],
    ["is failing code after advice", [fiveOutages, retried("Mend the server."), serviceDown(true)], FIXER],
    ["is not after advice that came before any outage", [retried("Be brief."), serviceDown(true)], BACKS_OFF],
  ],
);

const pictured = verification({
  commands: [
    ran("npm test", { screenshots: ["1-home.png", "1-huge.png"], runId: 7 }),
    ran("npm run criterion", { screenshots: ["2-greeting.png"], runId: 7 }),
  ],
});
const IMAGES = [
  { file: "screenshot-1.png", base64: btoa("2-greeting.png") },
  { file: "screenshot-2.png", base64: btoa("1-home.png") },
];
const AUDITOR = {
  role: "auditor",
  prompt: expect.stringContaining("## Screenshots"),
  context: {
    screenshots: [
      { file: "screenshot-1.png", savedAs: "2-greeting.png", criteria: ["C1"] },
      { file: "screenshot-2.png", savedAs: "1-home.png", command: "npm test", criteria: [] },
      { file: null, savedAs: "1-huge.png" },
    ],
  },
};

table("a lone slice's screenshots", without(loneSlice, verified, reviewed, audited, offered, accepted), [
  [
    "reach an auditor who shares the review's run",
    [pictured],
    { ...reviews(1), ticket: { images: IMAGES, calls: [{}, {}, {}, AUDITOR] } },
  ],
  [
    "reach one who follows it",
    [pictured, reviewed],
    { ...audits(), ticket: { images: IMAGES, calls: [AUDITOR] } },
  ],
]);

const sliceVerified = (fields: Partial<CommandRun> = {}) =>
  verification({ pull: 21, head: "s1-head", commands: [ran("npm test greet", fields)] });
const sliceTried = (fields: Partial<CommandRun> = {}) =>
  worked("build", { slice: "s1", commit: "s1-head", trial: [ran("npm test greet", fields)] });
const tried = all(sliceTried(), sliceVerified());
const auditedEarly = (isProven: boolean) =>
  round({ kind: "audit", isEarly: true, evidence: [{ criterion: "C1", isProven, evidence: "" }] });
const doubted = agentReported("auditor", {
  vote: "REVISE",
  summary: "It has not run.",
  strengths: [],
  deviations: [],
  findings: [],
  judgements: [],
  evidence: [{ criterion: "C1", isProven: false, evidence: "No run covers it." }],
});
const WAITS = verifies("review");
const backingOff = all(
  recorded("ticket.issued", {
    id: "1-0-old",
    job: jobName.verify(10, "head"),
    activity: "",
    head: "head",
    tier: null,
    capUsd: 0,
    findings: [],
  }),
  recorded("ticket.settled", { id: "1-0-old", outcome: "outage", reason: "", url: null, cost: NO_COST }),
);

table("a landing's audit", without(landing, verified, audited, offered, accepted), [
  [
    "runs beside verification, on the slices' runs",
    [tried],
    {
      ...WAITS,
      wants: ["run verify on head", "run auditor on head"],
      mentions: "These runs verified each slice by itself",
    },
  ],
  [
    "waits if a slice's verification saved a screenshot",
    [sliceTried(), sliceVerified({ screenshots: ["a.png"] })],
    WAITS,
  ],
  ["waits if a slice's trial did", [sliceTried({ screenshots: ["a.png"] }), sliceVerified()], WAITS],
  [
    "waits if a command names the folder",
    [tried, config({ verify: ["shoot $SLICEWISE_SCREENSHOTS"] })],
    WAITS,
  ],
  ["waits under an Action that tries nothing", [sliceVerified()], WAITS],
  ["waits once the commit has failed", [tried, failedVerification, retried()], WAITS],
  ["leaves the only slot to verification", [tried, config({ limits: { parallel: 1 } })], WAITS],
  [
    "does not start while verification backs off",
    [tried, backingOff],
    { phase: "review", says: "Verifying #10 (trying again after an outage)" },
  ],
  [
    "offers nothing until verification passes",
    [tried, auditedEarly(true)],
    { ...WAITS, checks: { gate: "pending" } },
  ],
  [
    "then stands",
    [tried, auditedEarly(true), verified],
    {
      phase: "uat",
      says: "Posting the acceptance sheet",
      wants: ["comment: offer"],
      records: ["offer.made"],
      mentions: "given the slices' runs and not this commit's",
    },
  ],
  [
    "is done again if there are screenshots after all",
    [tried, auditedEarly(true), pictured],
    { ...audits(), ticket: { images: IMAGES, calls: [AUDITOR] } },
  ],
  [
    "raises nothing for a criterion that it saw no run of",
    [tried, decided, doubted],
    { ...WAITS, wants: ["run verify on head", "review"], records: ["round.finished", "run done"] },
  ],
  ["is done again after such a doubt", [tried, auditedEarly(false), verified], audits()],
]);
