/** Which tests are guarded, what weakening one does to a task's pull request, and what a red base says of them. */

import { expect, test } from "vitest";
import { causeKey, causeName, jobName, writeName } from "../../../src/core/ledger/names.ts";
import { digest } from "../../../src/core/review/diff.ts";
import { guardedTestsOf } from "../../../src/core/task/model/guarded-tests.ts";
import { failingProofs } from "../../../src/core/task/build/failing-proofs.ts";
import type { Turn } from "../../../src/core/turn/turn.ts";
import { RESULT_VERSION } from "../../../src/ticket/result.ts";
import {
  accepted,
  all,
  answered,
  audited,
  cleared,
  done,
  finding,
  offered,
  pushed,
  recorded,
  reviewed,
  round,
  slice,
  verification,
  verified,
} from "./changes.ts";
import { ledgerOf, merged, OLD, proven, ran } from "./guarded.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { AWAITS_A_PERSON, FIXES, MERGES_SLICE, merges, verifies } from "./outcomes.ts";
import { type Change, Scene, SELF } from "./scene.ts";
import { never, table } from "./table.ts";

const unaccepted = loneSlice.filter((step) => step !== accepted);
const doubted = round({ kind: "audit", evidence: [{ criterion: "C1", isProven: false, evidence: "" }] });
const failed = verification({ commands: [ran("npm run criterion", 1)] });
const GREET = "test/greet.test.ts C1 maintainer";

test.for<[string, Change[], string[]]>([
  ["a lone slice that landed", [...loneSlice, proven, merged()], [GREET]],
  ["a landing", [...landing, proven, merged()], [GREET]],
  [
    "a person's merge with no acceptance",
    [...unaccepted, proven, merged("ana")],
    ["test/greet.test.ts C1 ana"],
  ],
  ["our own merge whose acceptance is lost", [...unaccepted, proven, merged()], []],
  ["work that has not merged", [...loneSlice, proven], []],
  ["a slice on the task's branch", [...sliceOfMany, proven, merged("ana")], []],
  ["a criterion that failed", [...loneSlice, failed, merged()], []],
  ["a criterion that the auditor doubted", [...loneSlice, proven, doubted, merged()], []],
  [
    "a command that names a test of its own",
    [
      ...loneSlice,
      slice({ testFiles: [] }),
      (scene) => (scene.recorded("plan.drafted")[0]!.plan.criteria[0]!.command = "t src/a.ts ./test/b.py::c"),
      verification({ commands: [ran("t src/a.ts ./test/b.py::c")] }),
      merged(),
    ],
    ["test/b.py C1 maintainer"],
  ],
])("what is guarded after %s", ([, changes, expected]) => {
  const tests = guardedTestsOf(1, ledgerOf(...changes));
  expect(tests.map(({ path, criterion, acceptedBy }) => `${path} ${criterion} ${acceptedBy}`)).toEqual(
    expected,
  );
});

const SKIPPED = 'describe.skip("waves")';
const TITLE = "A test that proved #7 (accepted by colleague) may be weaker: test/old.test.ts";

const guarded: Change = (scene) => {
  scene.guardedTests = [OLD];
  for (const { files } of scene.commits.values()) files[OLD.path] = 'it("waves")';
};

function edited(content: string): Change {
  return (scene) => (scene.commits.get(scene.pull.head)!.files[OLD.path] = content);
}

function raised(content: string, pull = 10): Change {
  const cause = causeName("guarded", causeKey.guardedTest(OLD.path, digest([`100644 ${content}`])));
  return finding("BLOCKER", { source: "slicewise", author: SELF, title: TITLE, cause, pull });
}

const runPassed: Change = (scene) => {
  const { head } = scene.pull;
  const job = jobName.verify(10, head);
  recorded("ticket.issued", { id: "T1", job, head, activity: "", tier: null, capUsd: 0, findings: [] })(
    scene,
  );
  done(writeName.dispatch("T1"), { id: "7" })(scene);
  const proof = ran("npm test greet");
  const commands = [
    ran("npm test"),
    ran("npm run criterion"),
    { ...proof, stage: "proof-base" as const, exitCode: 1 },
    { ...proof, stage: "proof-head" as const },
  ];
  const result = { kind: "verify", version: RESULT_VERSION, ticket: "T1", head, commands } as const;
  const ended = { status: "completed", conclusion: "success", minutes: 1, secrets: [] } as const;
  const jobs = [{ name: "verify", conclusion: "success" }];
  scene.runs.set("T1", { id: 7, url: "", updatedAt: scene.now, ...ended, jobs, result });
};

const PASSED = ["verification passed", "run done"];
const skipped = edited(SKIPPED);

table(
  "a slice that skips a guarded test",
  [...sliceOfMany.filter((step) => step !== verified && step !== reviewed), guarded, skipped],
  [
    [
      "gets a BLOCKER as it is verified, which goes to the fixer",
      [reviewed, runPassed],
      { ...FIXES, records: [...PASSED, `BLOCKER: ${TITLE}`], mentions: 'C2 (\\"It waves\\") of #7' },
    ],
    [
      "gets none for only adding to it",
      [edited('it("bows")'), reviewed, runPassed],
      { ...MERGES_SLICE, records: PASSED, omits: "#7" },
    ],
    [
      "gets only the note if an older release verified it",
      [verified, reviewed],
      { ...MERGES_SLICE, mentions: "which colleague accepted" },
    ],
    [
      "waits for a person once the fixer has answered",
      [verified, reviewed, raised(SKIPPED), answered("B1")],
      AWAITS_A_PERSON,
    ],
    [
      "merges once that is waived",
      [reviewed, raised(SKIPPED), cleared("B1", "waived"), runPassed],
      { ...MERGES_SLICE, records: PASSED },
    ],
    [
      "needs a new waiver for another version",
      [reviewed, raised("other"), cleared("B1", "waived"), runPassed],
      { ...FIXES, records: [...PASSED, `BLOCKER: ${TITLE}`] },
    ],
    [
      "is clear when the test is restored",
      [verified, reviewed, raised(SKIPPED), pushed("newer", { [OLD.path]: 'it("waves")' })],
      { ...verifies("review", "newer"), records: ["B1 lapsed"] },
    ],
    [
      "is held again when its branch is put back",
      [verified, reviewed, raised(SKIPPED), cleared("B1", "lapsed")],
      { ...FIXES, records: [`BLOCKER: ${TITLE}`] },
    ],
    [
      "is not held once people have taken it over",
      [
        verified,
        reviewed,
        raised(SKIPPED),
        recorded("task.stopped", { by: "maintainer", byWriter: true, how: "command" }),
      ],
      {
        phase: undefined,
        says: expect.stringContaining("Stopped"),
        records: ["B1 lapsed"],
        isGateGreen: true,
      },
    ],
  ],
);

const planned: Change = (scene) =>
  (scene.recorded("plan.drafted")[0]!.plan.changedTests = [{ path: OLD.path, reason: "It bows now." }]);
const adoptedBy =
  (by: string | null): Change =>
  (scene) =>
    (scene.recorded("plan.adopted")[0]!.by = by);

/** The scene's own patches only add lines. */
const rewritten: Change = (scene) => {
  edited("expect(2)")(scene);
  const diff = scene.diff.bind(scene);
  scene.diff = (...range) => {
    const { files, ...rest } = diff(...range);
    const patch = "@@ -1 +1 @@\n-expect(1)\n+expect(2)";
    return { ...rest, files: files.map((file) => (file.path === OLD.path ? { ...file, patch } : file)) };
  };
};
const HELD = { ...FIXES, records: [...PASSED, `BLOCKER: ${TITLE}`] };

table(
  "a slice that changes a guarded test",
  [...sliceOfMany.filter((step) => step !== verified && step !== reviewed), guarded],
  [
    [
      "may rewrite it if an accepted plan says so",
      [planned, adoptedBy("maintainer"), rewritten, reviewed, runPassed],
      { ...MERGES_SLICE, records: PASSED, mentions: "which colleague accepted" },
    ],
    ["but not otherwise", [adoptedBy("maintainer"), rewritten, reviewed, runPassed], HELD],
    ["nor by a plan that nobody accepted", [planned, adoptedBy(null), rewritten, reviewed, runPassed], HELD],
    ["and may never skip it", [planned, adoptedBy("maintainer"), skipped, reviewed, runPassed], HELD],
  ],
);

const waivedOnSlice = (content: string) => all(raised(content, 21), cleared("B1", "waived"));
const last = [verified, audited, offered, accepted];

table(
  "a landing that holds a skipped test",
  [
    ...landing.filter((step) => !last.includes(step)),
    guarded,
    skipped,
    audited,
    offered,
    accepted,
    runPassed,
  ],
  [
    ["needs no second waiver", [waivedOnSlice(SKIPPED)], { ...merges("merge"), records: PASSED }],
    [
      "nor after a later slice added to the file",
      [waivedOnSlice("older")],
      { ...merges("merge"), records: PASSED },
    ],
    [
      "answers itself for a BLOCKER that a slice merged with",
      [never(skipped, audited, offered, accepted), audited, offered, accepted, raised(SKIPPED, 21)],
      { ...merges("merge"), records: ["B1 lapsed", ...PASSED] },
    ],
  ],
);

function saidOfRedBase(output: string, command = "npm test"): string {
  const scene = new Scene();
  scene.guardedTests = [
    OLD,
    { ...OLD, task: 6, path: "web/cart_test.go" },
    { ...OLD, task: 5, path: "test/gone.py" },
  ];
  scene.commit("main", "red", { [OLD.path]: "a", "web/cart_test.go": "a", "lib/test/old.test.ts": "a" });
  const facts = { get: (kind: never, query: never) => scene.answer({ kind, query }) };
  return failingProofs({ facts } as unknown as Turn, "red", [ran(command, 1, output)]).join("");
}

test.for([
  [" FAIL  test/old.test.ts > waves", "#7"],
  ["    at file:///home/runner/work/app/test/old.test.ts:3:9", "#7"],
  ["--- FAIL: TestCart\n    cart_test.go:12: got 2", "#6"],
  [" ✓ test/old.test.ts > reports an error\n FAIL test/other.test.ts", undefined],
  ["Running test/old.test.ts", undefined],
  ["test/old.test.ts:3: DeprecationWarning", undefined],
  ["FAIL /work/lib/test/old.test.ts", undefined],
  ["FAIL old.test.ts", undefined],
  ["ERROR: file not found: test/gone.py", undefined],
])("a red base that prints %j names %s", ([output, task]) => {
  expect(saidOfRedBase(output!).match(/#\d+/g)?.join()).toBe(task);
});

test("a red base whose failing command is a criterion's says only that", () => {
  expect(saidOfRedBase("", OLD.command)).toMatch(/is the one that proved .*#7.*#6.*does not show/);
});
