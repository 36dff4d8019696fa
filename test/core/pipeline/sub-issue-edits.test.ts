import { expect, test } from "vitest";
import { writeName } from "../../../src/core/ledger/names.ts";
import { sliceOfMany } from "./mergeable.ts";
import { type Change, Scene, SELF } from "./scene.ts";
import { decided } from "./table.ts";

const watching: Change = (scene) =>
  Object.assign(scene.recorded("plan.adopted")[0]!, { watchesSubIssues: true });

function editedBy(login: string, ago = 0): Change {
  return (scene) => {
    const filed = scene.recorded("write.done").find(({ name }) => name === writeName.subIssue("s1"));
    const number = filed!.receipt.number!;
    const edit = { at: scene.now - ago, by: { login, isBot: false } };
    const blank = { url: "", title: "", labels: [], comments: [], timeline: [], withheld: [] };
    scene.subIssues.push({ ...blank, databaseId: number, number, isOpen: true, body: "Shout it.", edit });
  };
}

test.each<[string, Change[], number]>([
  ["by a writer is kept and answered", [watching, editedBy("maintainer")], 1],
  ["by anyone else changes nothing", [watching, editedBy("visitor")], 0],
  ["by the App changes nothing", [watching, editedBy(SELF), (scene) => scene.writers.fresh.push(SELF)], 0],
  ["from before the plan changes nothing", [watching, editedBy("maintainer", 86_400_000)], 0],
  ["under a plan that an earlier release adopted changes nothing", [editedBy("maintainer")], 0],
])("a sub-issue's edit %s", (_name, changes, count) => {
  const scene = new Scene();
  for (const change of [...sliceOfMany, ...changes, decided, decided]) change(scene);
  expect(scene.recorded("sub-issue.edited")).toHaveLength(count);
  const answers = scene
    .recorded("write.queued")
    .filter(({ name }) => name === writeName.subIssueEdited("s1", 1));
  expect(answers).toHaveLength(count);
});
