import { expect } from "vitest";
import { jobName } from "../../../src/core/ledger/names.ts";
import { versionOf } from "../../../src/core/review/diff.ts";
import { comment } from "../gate/situation.ts";
import {
  accepted,
  all,
  answered,
  audited,
  cleared,
  finding,
  offered,
  pull,
  pushed,
  recorded,
  requestedFix,
  reviewed,
  round,
  verified,
} from "./changes.ts";
import { landing, sliceOfMany } from "./mergeable.ts";
import { audits, MERGES_SLICE, verifies } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { never, type Next, noted, table } from "./table.ts";

const FILE = "src/greet.ts";
const BOT = { source: "bot", author: "coderabbitai[bot]", path: FILE } as const;
const byBot = finding("BLOCKER", BOT);
const seen = noted("finding.fix-noted");

/** A round that lists the files that it read. */
function read(fields: Parameters<typeof round>[0] = {}): Change {
  return (scene) =>
    round({ files: scene.diff().files.map((file) => [file.path, versionOf(file)]), ...fields })(scene);
}

function handedToFixer(...findings: string[]): Change {
  return (scene) => {
    const { head } = scene.pull;
    const id = `t${scene.ledger.length}`;
    const job = jobName.work({ lane: "s1", purpose: "fix", mergeFrom: undefined }, head);
    const cost = { inputTokens: 0, outputTokens: 0, usd: 0, isComplete: true, minutes: 0 };
    scene.record("ticket.issued", { id, job, activity: "", head, tier: null, capUsd: 1, findings });
    scene.record("ticket.settled", { id, outcome: "done", reason: "", url: null, cost });
  };
}

function putBack(head: string): Change {
  return (scene) => {
    scene.branches.set(scene.pull.headBranch, head);
    scene.setPull({ head });
  };
}

const mended = all(handedToFixer("B1"), pushed("fix"), answered("B1"), verified);
const confirmed = all(mended, read({ judged: ["B1"] }), cleared("B1", "fixed"));
const fixed = all(confirmed, seen);
const reverted = pushed("undo", { [FILE]: "code" });

const REOPENED = { records: ["finding.reopened", "finding.upheld"], checks: { BLOCKER: "failure" } };
const REVIEWS: Next = { phase: "review", says: expect.stringContaining("Reviewing #10") };
const reopensAt = (head: string): Next => ({ ...REVIEWS, wants: [`run reviewer on ${head}`], ...REOPENED });
const staysCleared = (head: string): Next => verifies("review", head);

const inReviewOf = (commit: string): Change =>
  all(
    pull({
      reviews: [{ ...comment(5, "", BOT.author), id: "R5", kind: "review", state: "COMMENTED", commit }],
    }),
    finding("BLOCKER", {
      ...BOT,
      comment: { id: "C6", reviewId: "R5", createdAt: 0, requestsChanges: false },
    }),
  );

table("an undone fix reopens a finding", sliceOfMany, [
  ["that came after a round", [byBot, fixed, putBack("head")], reopensAt("head")],
  ["that came before any round", [never(reviewed), byBot, read(), fixed, putBack("head")], reopensAt("head")],
  [
    "that came between a push and its round",
    [pushed("more"), byBot, verified, read(), fixed, putBack("more")],
    reopensAt("more"),
  ],
  [
    "that was about a commit which no round read",
    [pushed("unread"), verified, inReviewOf("unread"), pushed("more"), read(), fixed, putBack("unread")],
    reopensAt("unread"),
  ],
  [
    "if the branch goes back further than the finding",
    [pushed("more"), read(), requestedFix("B1"), fixed, putBack("head")],
    reopensAt("head"),
  ],
  [
    "if only its file is back",
    [read(), byBot, fixed, pushed("undo", { [FILE]: "code", "src/new.ts": "new" }), verified],
    reopensAt("undo"),
  ],
  [
    "that a person resolved after the fixer's answer",
    [byBot, mended, cleared("B1", "resolved"), seen, putBack("head")],
    reopensAt("head"),
  ],
]);

table("a cleared finding stays cleared", sliceOfMany, [
  ["when its file changes again", [read(), byBot, fixed, pushed("more")], staysCleared("more")],
  ["if it was waived", [byBot, mended, cleared("B1", "waived"), seen, reverted], staysCleared("undo")],
  [
    "if it was resolved with no fix",
    [byBot, pushed("more"), cleared("B1", "resolved"), seen, reverted],
    staysCleared("undo"),
  ],
  [
    "if an older release had already passed the undone code",
    [byBot, confirmed, putBack("head"), reviewed],
    MERGES_SLICE,
  ],
]);

const takenBack = all(requestedFix("B2"), handedToFixer("B2"));
const byWriter = finding("BLOCKER", { id: "B2", source: "writer", author: "maintainer" });

table("the fixer may undo a fix", sliceOfMany, [
  ["for a later /uat fix", [requestedFix("B1"), fixed, takenBack, reverted], staysCleared("undo")],
  [
    "for a writer's later finding",
    [byBot, fixed, byWriter, handedToFixer("B2"), reverted],
    staysCleared("undo"),
  ],
  [
    "and it stays undone after the next round",
    [
      requestedFix("B1"),
      fixed,
      takenBack,
      reverted,
      seen,
      answered("B2"),
      cleared("B2", "fixed"),
      verified,
      read(),
    ],
    { ...MERGES_SLICE, wants: ["squash #10 at undo"] },
  ],
  [
    "but not for a reviewer's finding",
    [requestedFix("B1"), fixed, finding("BLOCKER", { id: "B2" }), handedToFixer("B2"), reverted, verified],
    reopensAt("undo"),
  ],
  [
    "but a force-push meanwhile is not its answer",
    [requestedFix("B1"), fixed, takenBack, putBack("head")],
    reopensAt("head"),
  ],
  [
    "nor is a revert after its answer was reviewed",
    [requestedFix("B1"), fixed, takenBack, pushed("other"), answered("B2"), read(), reverted, verified],
    reopensAt("undo"),
  ],
]);

/** B1 was raised on the pull request of s1, and fixed there before that merged. */
const fixedInSlice = all(
  read({ pull: 21, files: [[FILE, "100644 faulty"]], fingerprint: "faulty" }),
  finding("BLOCKER", { ...BOT, pull: 21 }),
  cleared("B1", "fixed"),
  recorded("finding.fix-noted", { id: "B1", fingerprint: "sound", version: "100644 s1" }),
);

table("a slice's fix", landing, [
  [
    "reopens its finding if it is undone in the landing",
    [never(audited, offered, accepted), fixedInSlice, pushed("undo", { [FILE]: "faulty" }), verified],
    reopensAt("undo"),
  ],
  ["holds nothing while it stands", [never(audited), fixedInSlice], audits()],
]);
