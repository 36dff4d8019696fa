import { expect, test } from "vitest";
import { findingsAgainst, raise } from "../../../src/core/findings/findings.ts";
import { Turn } from "../../../src/core/turn/turn.ts";
import { PULL, situationOf } from "./situation.ts";

test("a landing pull request inherits its slices' findings, but not their failing checks", () => {
  const landing = { ...PULL, number: 3, headBranch: "slicewise/1/task" };
  const turn = new Turn(situationOf(landing));
  turn.record("pull.merged", { pull: 2, head: "slice", commit: null, by: "maintainer", openGate: null });
  const blocker = { severity: "BLOCKER", source: "slicewise", author: "", detail: "" } as const;
  for (const cause of [null, "ci:test", "check:deploy"])
    raise(turn, { ...blocker, pull: 2, title: `The slice's ${cause ?? "finding"}`, cause });
  raise(turn, { ...blocker, pull: 3, title: "Its own check", cause: "ci:test" });

  expect(findingsAgainst(turn, landing).map(({ title }) => title)).toEqual([
    "The slice's finding",
    "Its own check",
  ]);
});
