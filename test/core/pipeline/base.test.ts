/** When an earlier verification of the base counts, and when a red one is told of. */

import { jobName } from "../../../src/core/ledger/names.ts";
import { all, config, passingRun, pull, recorded } from "./changes.ts";
import { loneSlice } from "./mergeable.ts";
import { type Change, Scene } from "./scene.ts";
import { decided, never, type Next, table } from "./table.ts";

const [started, plan] = loneSlice as [Change, Change];
const labelled = all(
  started,
  ({ ledger }) => ledger.pop(),
  pull({ state: "closed", head: "base", baseHead: "base" }),
  recorded("scouts.reported", { research: [] }),
);

/** The job that verifies the base as a scene opens. */
function baseJob() {
  const other = new Scene();
  all(labelled, plan, decided)(other);
  return other.recorded("ticket.issued")[0]!.job;
}

const passedElsewhere: Change = (scene) => scene.basePasses.add(baseJob());
function endedEarly(passed: boolean, job = baseJob()): Change {
  return recorded("base.verified-early", { verification: { ...passingRun, head: "base", passed }, job });
}

const BUILDS: Next = {
  phase: "build",
  says: "Building s1",
  wants: ["run builder on base"],
  records: ["base.verified"],
};
function verifies(head = "base"): Next {
  return { phase: "build", says: "Verifying the default branch", wants: [`run verify on ${head}`] };
}

for (const [title, passed] of [
  ["another task's pass of the base", passedElsewhere],
  ["a pass of the base beside planning", endedEarly(true)],
] as const) {
  table(
    title,
    [labelled, passed, plan],
    [
      ["lets building start", [], BUILDS],
      ["is needed for that", [never(passed)], verifies()],
      ["outlasts a setting that no command sees", [config({ review: { rounds: 1 } })], BUILDS],
      ["does not cover another commit", [(scene) => scene.commit("main", "newer", {})], verifies("newer")],
      ["does not cover another verify command", [config({ verify: ["npm run lint"] })], verifies()],
      ["does not cover another setup", [config({ setup: ["npm ci"] })], verifies()],
      ["does not cover another workflow", [(scene) => (scene.workflow = "other jobs")], verifies()],
      [
        "does not cover another Action",
        [({ commits }) => (commits.get("base")!.files[".github/actions/slicewise/index.mjs"] = "newer")],
        verifies(),
      ],
    ],
  );
}

const DRAFTS: Next = { phase: "understand", says: "Writing the plan", wants: ["run planner on base"] };
const red = endedEarly(false);

table(
  "a red base during planning",
  [labelled, red],
  [
    ["is told of, and holds nothing", [], { ...DRAFTS, wants: ["comment: red", "run planner on base"] }],
    [
      "is not once it has been replaced",
      [never(red), endedEarly(false, jobName.base("older", "set-up"))],
      { ...DRAFTS, wants: ["run planner on base", "run verify on base"] },
    ],
    ["is not if it passed", [never(red), endedEarly(true)], DRAFTS],
    [
      "is not before the way is chosen",
      [config({ process: "auto" })],
      { ...DRAFTS, says: "Working out what this needs" },
    ],
  ],
);
