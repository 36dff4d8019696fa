import { expect, test } from "vitest";
import { withRecords } from "../../../src/core/ledger/gate-record.ts";
import { STORE_IS_DAMAGED } from "../../../src/core/messages/restore.ts";
import { GATE_CHECK, severityCheck } from "../../../src/core/model/checks.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import { lossesOn } from "../../../src/core/restore/evidence.ts";
import { lastJudged } from "../../../src/core/restore/last-judged.ts";
import { Turn } from "../../../src/core/turn/turn.ts";
import { checkOf } from "../pipeline/changes.ts";
import { sliceOfMany } from "../pipeline/mergeable.ts";
import { Scene } from "../pipeline/scene.ts";
import { situationOf } from "./situation.ts";

function gate(id: number, pull: number, fields = {}, ticket: string | null = null) {
  const counts = { BLOCKER: 0, IMPORTANT: 0, MINOR: 0 };
  const nothing = { open: [], isCut: false, ticket, command: null, isReviewing: false, reviewed: [] };
  const summary = withRecords("", [{ pull, at: 0, counts, ...nothing }]);
  return checkOf(GATE_CHECK, "success", { id, isOwn: true, url: `/pull/${pull}`, summary, ...fields });
}

const blockers = (id: number) =>
  checkOf(severityCheck("BLOCKER"), "success", { id, isOwn: true, url: "/pull/7" });

test.for([
  ["a later verdict", [gate(9, 7)], true],
  ["a later verdict of a release that kept no records", [gate(9, 7, { summary: "" }), blockers(10)], true],
  ["an earlier verdict", [gate(1, 7)], false],
  ["a gate that damage closed", [gate(9, 7, STORE_IS_DAMAGED)], false],
  [
    "an earlier verdict that damage closed",
    [gate(9, 7, { title: STORE_IS_DAMAGED.title }), blockers(2)],
    false,
  ],
  ["another pull request's verdict", [gate(9, 8)], false],
  ["another App's check of the same name", [gate(9, 7, { isOwn: false })], false],
] as const)("whether a commit with %s was judged last", ([, checks, isLast]) => {
  const other = [gate(5, 7)];
  expect(lastJudged(7, [other, checks])).toEqual(isLast ? checks : other);
});

test("a restored task looks at the earlier heads of a pull request that it finds after its first look", () => {
  const scene = new Scene();
  sliceOfMany[0]!(scene);
  const facts = new Map([
    [factKey({ kind: "earlierChecks", query: { pull: 10 } }), [gate(5, 10, {}, "lost")]],
  ]);
  const losses = () =>
    lossesOn(new Turn({ ...situationOf(scene.pull), ledger: scene.ledger, facts }), scene.pull);
  expect(losses()).toEqual([]);
  scene.record("restore.noticed", { markers: [] });
  expect(losses()).toMatchObject([{ record: { ticket: "lost" } }]);
});
