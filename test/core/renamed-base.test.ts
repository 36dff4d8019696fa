import { expect, test } from "vitest";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import { factKey } from "../../src/core/model/facts.ts";
import { baseBranchOf } from "../../src/core/runs/base.ts";
import {
  chooseBase,
  followConfiguredBase,
  followRenamedBase,
} from "../../src/core/task/lifecycle/choose-base.ts";
import { lanesOf } from "../../src/core/task/model/lanes.ts";
import { holdForBase } from "../../src/core/task/pipeline/branch-rules.ts";
import { Turn } from "../../src/core/turn/turn.ts";
import { PULL, situationOf } from "./gate/situation.ts";
import { planned, worked } from "./pipeline/changes.ts";
import { Scene } from "./pipeline/scene.ts";

interface Given {
  /** The config's base. Without one, the task has been built for the default branch, which was `main`. */
  base?: string;
  isBuilt?: boolean;
  branches?: string[];
  redirects?: Record<string, string>;
  pullBase?: string;
}

/** A task in a repository whose default branch is now `trunk`. */
function turnFor({ base, isBuilt = !base, branches = [], redirects = {}, pullBase = "other" }: Given) {
  const scene = new Scene();
  const chosen: LedgerEvent[] = base ? [{ type: "base.chosen", branch: base, by: null, isMove: true }] : [];
  for (const event of chosen) scene.record(event.type, event);
  if (isBuilt) for (const step of [planned(["s1"]), worked("build")]) step(scene);
  const facts = new Map<string, unknown>();
  for (const name of ["main", "master", "old", "new", "slicewise/9/task"]) {
    facts.set(factKey({ kind: "branch", query: { name } }), branches.includes(name) ? "head" : null);
    facts.set(factKey({ kind: "newName", query: { branch: name } }), redirects[name] ?? null);
  }
  const situation = situationOf({ ...PULL, baseBranch: pullBase });
  const repository = { ...situation.snapshot.repository, defaultBranch: "trunk" };
  const turn = new Turn({
    ...situation,
    snapshot: { ...situation.snapshot, repository },
    config: { ...situation.config, base },
    ledger: scene.ledger,
    facts,
  });
  turn.settle(() => {
    followRenamedBase(turn);
    followConfiguredBase(turn);
  });
  return turn;
}

test.for<[string, Given, string]>([
  ["goes to the default branch if its own is gone", {}, "trunk"],
  ["stays if another branch only became the default", { branches: ["main"] }, "main"],
  ["follows its own branch, not the default", { branches: ["new"], redirects: { main: "new" } }, "new"],
  [
    "follows a base that the config still names",
    { base: "old", branches: ["new"], redirects: { old: "new" } },
    "new",
  ],
  ["waits for a base that was deleted", { base: "old" }, "old"],
  [
    "follows no rename into Slicewise's own branches",
    { base: "old", branches: ["slicewise/9/task"], redirects: { old: "slicewise/9/task" } },
    "old",
  ],
  [
    "doubts a redirect of master to the default branch",
    { base: "master", redirects: { master: "trunk" } },
    "master",
  ],
  [
    "believes it if the pull request has followed",
    { base: "master", redirects: { master: "trunk" }, pullBase: "trunk" },
    "trunk",
  ],
])("a task %s", ([, given, expected]) => {
  const turn = turnFor(given);
  expect(baseBranchOf(turn)).toBe(expected);
  expect(turn.state.baseMoves, "nothing is planned again").toBe(given.base ? 1 : 0);
});

test("a writer can name a base that has gone from under a build, and nothing is planned again", () => {
  const turn = turnFor({ base: "old", isBuilt: true, branches: ["new"] });
  expect(chooseBase(turn, "new", "maintainer").isObeyed).toBe(true);
  expect([baseBranchOf(turn), turn.state.replanReasons]).toEqual(["new", []]);
});

test("a pull request that GitHub has yet to retarget is waited for, and not blamed on anyone", () => {
  const turn = turnFor({});
  const hold = (baseBranch: string) => holdForBase(turn, lanesOf(1, turn.state)[0]!, { ...PULL, baseBranch });
  expect(hold("main").ask).toBeUndefined();
  expect(hold("other").ask?.advice).toContain("Change it back to `trunk`");
});
