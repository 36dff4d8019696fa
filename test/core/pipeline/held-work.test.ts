/** A commit that sent its task back to planning, and when it is used after all. */

import { jobName, writeName } from "../../../src/core/ledger/names.ts";
import { NO_COST } from "../../../src/core/ledger/state.ts";
import { comment } from "../gate/situation.ts";
import {
  accepted,
  agentReported,
  all,
  cleared,
  config,
  done,
  planned,
  pull,
  pushed,
  recorded,
  requestedFix,
  verified,
} from "./changes.ts";
import { loneSlice } from "./mergeable.ts";
import { FIXES, verifies } from "./outcomes.ts";
import type { Change, Files } from "./scene.ts";
import { type Next, table } from "./table.ts";

const FILES = { "src/a.ts": "a", "src/b.ts": "b", "src/c.ts": "c" };
const WORDS = { subject: "Greet", summary: "It greets.", capsule: "It greets.", decisions: [], concerns: [] };
const report = { status: "DONE" as const, ...WORDS, scopeRequest: null };
const answers = [{ id: "B1", outcome: "fixed" as const, explanation: "It is polite." }];
const limit = (sliceLines: number) => config({ limits: { sliceLines } });
const replanned = (reason = "Too large.") => recorded("replan.requested", { reason });

/** The run T1 has made the commit `held` on `head`. Each file is one line. */
function committed(purpose: "build" | "fix", head: string, files: Files = FILES): Change {
  const job = jobName.work({ lane: "s1", purpose }, purpose === "build" ? null : head);
  const findings = purpose === "build" ? [] : ["B1"];
  return all(
    recorded("ticket.issued", { id: "T1", job, head, activity: "", tier: "medium", capUsd: 1, findings }),
    done(writeName.dispatch("T1"), { id: "7" }),
    done(writeName.commit("T1"), { sha: "held" }),
    ({ commits }) =>
      commits.set("held", { parents: [head], files: { ...commits.get(head)!.files, ...files } }),
  );
}

function held(purpose: "build" | "fix", head: string): Change {
  const isFix = purpose === "fix";
  const work = {
    slice: "s1",
    purpose,
    hasChanges: true,
    commit: "held",
    report,
    findings: isFix ? ["B1"] : [],
  };
  return all(
    committed(purpose, head),
    replanned(),
    recorded("work.held", { ticket: "T1", work, answers: isFix ? answers : [] }),
    recorded("ticket.settled", { id: "T1", outcome: "dropped", reason: "", url: null, cost: NO_COST }),
  );
}

const unbuilt = [...loneSlice.slice(0, 2), pull({ state: "closed", head: "base", baseHead: "base" })];
const keptByPlan = planned(["s1"]);
const holdsSecret = recorded("write.refused", {
  name: writeName.push("T1"),
  status: 409,
  message: "Secret detected in content",
  secrets: [],
});
const PUSHES: Next = { phase: "build", says: "Building s1", wants: ["branch"], mentions: '"sha":"held"' };
const builds = (head = "base"): Next => ({
  phase: "build",
  says: "Building s1",
  wants: [`run builder on ${head}`],
});

table(
  "a held build whose slice the next plan keeps",
  [...unbuilt, held("build", "base"), keptByPlan],
  [
    ["is pushed", [limit(3)], PUSHES],
    ["is pushed though the base has moved on", [(scene) => scene.commit("main", "newer", {})], PUSHES],
    ["is built again if it is still too large", [limit(2)], builds()],
    ["is built again if a path is now protected", [config({ protected: ["src/a.ts"] })], builds()],
    ["is built again if GitHub finds a secret in it", [holdsSecret], builds()],
    [
      "is built again if the base has lost its parent",
      [
        ({ commits, branches }) => {
          commits.set("root", { parents: [], files: {} }).set("other", { parents: ["root"], files: {} });
          commits.get("base")!.parents.push("root");
          branches.set("main", "other");
        },
      ],
      builds("other"),
    ],
  ],
);

function sized(lines: number): Change {
  return (scene) =>
    scene.taskComments.push({ ...comment(900, `/sw size ${lines}`, "maintainer"), createdAt: ++scene.now });
}
const REPLIES = ["react", "comment: reply"];
const REDRAFTS: Next = {
  phase: "plan",
  says: "Revising the plan",
  wants: ["run planner on base", ...REPLIES],
  records: ["size.set"],
};
const unread: Change = (scene) => Object.assign(scene.recorded("plan.adopted")[0]!, { by: null });
const scouted = recorded("scouts.reported", { research: [] });

table(
  "/sw size after a build that was too large",
  [...unbuilt, scouted, limit(1)],
  [
    [
      "brings its plan back, and has it pushed",
      [held("build", "base"), sized(3)],
      { ...PUSHES, wants: ["branch", ...REPLIES], records: ["size.set", "plan.drafted", "plan.adopted"] },
    ],
    [
      "has the plan of a promoted task read first",
      [unread, recorded("task.promoted", {}), held("build", "base"), sized(3)],
      {
        phase: "plan",
        says: "Reviewing the plan",
        wants: ["run plan-reviewer on base", ...REPLIES],
        records: ["size.set", "plan.drafted"],
      },
    ],
    ["leaves it to the planner if the build is still too large", [held("build", "base"), sized(2)], REDRAFTS],
    [
      "leaves it to the planner if a writer has asked for a change",
      [held("build", "base"), recorded("plan.returned", { by: "maintainer", text: "Shout." }), sized(3)],
      REDRAFTS,
    ],
    [
      "leaves it to the planner if there was another reason too",
      [replanned("Blocked."), held("build", "base"), sized(3)],
      REDRAFTS,
    ],
  ],
);

const asked = [
  ...loneSlice.filter((step) => step !== accepted),
  recorded("offer.voided", { name: writeName.offer(1), reason: "" }),
  requestedFix("B1"),
];
const PUSHES_FIX: Next = { ...FIXES, wants: ["branch"], checks: { gate: "failure" } };

table(
  "a held fix whose slice the next plan keeps",
  [...asked, held("fix", "head"), keptByPlan],
  [
    ["is pushed, whatever its size", [limit(1)], PUSHES_FIX],
    ["is not pushed over a person's commit", [pushed("theirs")], verifies("review", "theirs")],
    ["is not pushed once its request is waived", [cleared("B1", "waived")], verifies("review")],
  ],
);

/** The fixer's run has ended, with three lines to add to the two that are there. */
const fixerReported = all(
  committed("fix", "head"),
  agentReported(
    "fixer",
    { ...report, answers },
    {
      changes: Object.entries(FILES).map(([path, text]) => ({
        action: "write",
        path,
        mode: "100644",
        base64: btoa(text),
      })),
    },
  ),
);
const AUTO = config({ process: "auto" });
const light = recorded("way.chosen", { isLight: true, reason: "This is small" });
const labelled: Change = (scene) =>
  Object.assign(scene.recorded("task.started")[0]!, { label: "slicewise:light" });
const PROMOTES: Next = {
  phase: "plan",
  says: "Revising the plan",
  wants: ["run planner on base", "comment: promoted"],
  records: ["task.promoted", "replan.requested", "work.held", "capsule.left", "run dropped"],
};

table(
  "a fix that takes a change over the size limit",
  [...asked, scouted, verified, fixerReported, limit(4)],
  [
    ["promotes a task on the light way", [AUTO, light], PROMOTES],
    ["promotes one with the light label", [AUTO, labelled], PROMOTES],
    ["is pushed if the change only reaches the limit", [AUTO, light, limit(5)], PUSHES_FIX],
    ["is pushed under process: full", [labelled], PUSHES_FIX],
    ["is pushed if the task has an accepted plan", [AUTO], PUSHES_FIX],
  ],
);
