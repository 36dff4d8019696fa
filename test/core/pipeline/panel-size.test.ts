import {
  accepted,
  all,
  audited,
  config,
  offered,
  pushed,
  recorded,
  reviewed,
  round,
  verified,
} from "./changes.ts";
import { landing, loneSlice, sliceOfMany } from "./mergeable.ts";
import { audits, merges, MERGES_SLICE, reviews } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { never, type Next, table } from "./table.ts";

const auto = config({ process: "auto", review: { reviewers: "auto" } });
const unreviewed = never(reviewed);
const labelledLight: Change = (scene) =>
  Object.assign(scene.recorded("task.started")[0]!, { label: "slicewise:light" });
const foundSmall = recorded("way.chosen", { isLight: true, reason: "This is small" });
const risky: Change = (scene) => scene.recorded("plan.drafted")[0]!.plan.risks.push("The API changes.");

/** The pull request already changes two lines, and each of these files adds one. */
function adds(...paths: string[]): Change {
  return all(pushed("newer", Object.fromEntries(paths.map((path) => [path, "text"]))), verified);
}

const files = (count: number, folder = "src") =>
  Array.from({ length: count }, (_, index) => `${folder}/${index}.ts`);

function by(count: number, next: Next, mentions = ""): Next {
  return { ...next, mentions, ticket: { calls: Array.from({ length: count }, () => ({})) } };
}

const NEWER = reviews(1, "newer");

table(
  "the reviewers that code chooses",
  [auto, ...sliceOfMany],
  [
    ["are one for a small change", [unreviewed], by(1, reviews(1))],
    ["are one for 200 lines", [unreviewed, adds(...files(198))], by(1, NEWER)],
    ["are three for 201", [unreviewed, adds(...files(199))], by(3, NEWER)],
    [
      "leave generated lines uncounted",
      [unreviewed, config({ generated: ["dist/"] }), adds(...files(199, "dist"))],
      by(1, NEWER),
    ],
    ["are three for a lockfile, though it is generated", [unreviewed, adds("yarn.lock")], by(3, NEWER)],
    ["are three if the plan lists a risk", [unreviewed, risky], by(3, reviews(1))],
    [
      "are three if GitHub cannot list the change",
      [unreviewed, (scene) => scene.hugeCommits.add("head")],
      by(3, reviews(1)),
    ],
    ["let one review stand", [], MERGES_SLICE],
    [
      "review again once a path becomes sensitive",
      [config({ sensitive: ["src/greet.ts"] })],
      by(3, reviews(2)),
    ],
    [
      "are named in the status, with the reason",
      [unreviewed, foundSmall, adds("package.json")],
      by(3, NEWER, "**Three reviewers** for #10. The change reaches `package.json`"),
    ],
    [
      "are three for a sensitive path under the light label",
      [unreviewed, labelledLight, adds("go.mod")],
      by(3, NEWER),
    ],
    [
      "yield to a config that says one",
      [unreviewed, config({ review: { reviewers: 1 } }), risky, adds("package.json")],
      by(1, NEWER),
    ],
    [
      "yield to a config that says three, even on the light way",
      [unreviewed, config({ review: { reviewers: 3 } }), foundSmall],
      by(3, reviews(1)),
    ],
  ],
);

const sliceRead = round({ pull: 21, head: "s1-head", files: [["src/greet.ts", "100644 s1"]] });

table(
  "a landing whose slice had the one reviewer that code chose",
  [auto, ...landing, sliceRead],
  [
    ["needs no review of its own", [], merges("merge")],
    ["is reviewed once that slice's path is sensitive", [config({ sensitive: ["src/"] })], by(3, reviews(1))],
  ],
);

table(
  "an audit under process: auto",
  [auto, ...loneSlice],
  [
    ["is left out on the light way", [never(audited), foundSmall], merges()],
    [
      "is due after a promotion",
      [never(audited, offered, accepted), foundSmall, recorded("task.promoted", { reason: "It grew" })],
      audits(),
    ],
  ],
);
