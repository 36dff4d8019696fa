import { expect, test } from "vitest";
import { subIssueMark, withMarker } from "../../../src/core/ledger/marks.ts";
import { writeName } from "../../../src/core/ledger/names.ts";
import { MINUTE } from "../../../src/core/model/time.ts";
import { comment } from "../gate/situation.ts";
import { after, all, planned, recorded, slice } from "./changes.ts";
import { sliceOfMany } from "./mergeable.ts";
import { Scene, SELF, START, TASK, TASK_BRANCH } from "./scene.ts";
import { decided } from "./table.ts";

const WRITERS_ISSUE = 5;

/** An old s1 has merged as #21. */
class Restored extends Scene {
  override answer(request: Parameters<Scene["answer"]>[0]) {
    if (request.kind !== "ownPulls") return super.answer(request);
    const merged = { number: 21, baseBranch: TASK_BRANCH, isOpen: false, isMerged: true };
    return request.query.branch.endsWith("/s1") ? [merged] : [];
  }
}

test.for([
  ["was no slice", null, 0, false],
  ["was s2", "s2", 0, false],
  ["has only been s1 since", "s1", 2 * MINUTE, false],
  ["was s1 then too", "s1", 0, true],
] as const)("whether a new s1 inherits the old one's merge, when the writer's issue for it %s", (row) => {
  const [, id, since, isCredited] = row;
  const scene = new Restored();
  const details = {
    ...comment(1, withMarker(subIssueMark(TASK, id ?? ""), "old"), SELF),
    createdAt: START + since,
  };
  const issue = {
    databaseId: 5,
    number: WRITERS_ISSUE,
    url: "",
    title: "Greet",
    body: "",
    isOpen: true,
    edit: null,
  };
  scene.subIssues = [{ ...issue, labels: [], comments: id ? [details] : [], timeline: [], withheld: [] }];
  scene.setPull({ state: "closed" });
  all(
    sliceOfMany[0]!,
    after(MINUTE),
    recorded("restore.noticed", { markers: ["old"] }),
    planned(["s1", "s2"]),
    slice({ issue: WRITERS_ISSUE }),
    decided,
  )(scene);
  expect(scene.recorded("write.done").some(({ name }) => name === writeName.slicePull("s1"))).toBe(
    isCredited,
  );
});
