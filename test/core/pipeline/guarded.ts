/** Scenes in which a test has proved an accepted criterion. */

import type { GuardedTest } from "../../../src/core/model/guarded.ts";
import { all, recorded, verification } from "./changes.ts";
import { loneSlice } from "./mergeable.ts";
import { type Change, Scene, SELF } from "./scene.ts";

export const OLD: GuardedTest = {
  path: "test/old.test.ts",
  task: 7,
  criterion: "C2",
  outcome: "It waves.",
  command: "npm test old",
  acceptedBy: "colleague",
};

export function ran(command: string, exitCode = 0, output = "") {
  return { stage: "verify" as const, command, exitCode, output, flaky: false };
}

export const proven = verification({ commands: [ran("npm run criterion")] });

export function merged(by = SELF): Change {
  return recorded("pull.merged", { pull: 10, head: "head", commit: "merged", by, openGate: null });
}

export function ledgerOf(...changes: Change[]): Scene["ledger"] {
  const scene = new Scene();
  all(...changes)(scene);
  return scene.ledger;
}

export const landedEvents = () => ledgerOf(...loneSlice, proven, merged()).map(({ event }) => event);
