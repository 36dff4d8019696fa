import { writeName } from "../../../src/core/ledger/names.ts";
import { MINUTE, SECOND } from "../../../src/core/model/time.ts";
import {
  accepted,
  after,
  all,
  audited,
  cleared,
  commented,
  done,
  offered,
  posted,
  recorded,
  requestedFix,
  retried,
  reviewed,
} from "./changes.ts";
import { loneSlice } from "./mergeable.ts";
import { AWAITS_ACCEPTANCE, merges } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { decided, type Next, table } from "./table.ts";

const twoWriters: Change = ({ writers }) => writers.fresh.push("developer");
const voided: Change = (scene) =>
  scene.record("offer.voided", { name: scene.recorded("offer.made").at(-1)!.offer.name, reason: "" });
const replaced = all(voided, after(MINUTE), offered);
const askedForFix = all(requestedFix("B1"), cleared("B1", "fixed"));
const restored = all(recorded("restore.noticed", { markers: [] }), retried(), reviewed, audited);
const accepts = (login = "maintainer") => commented(login, "/uat accept");

/** The App has answered the newest comment, and GitHub shows that `seconds` later. */
function replied(seconds = 1): Change {
  return (scene) => {
    const { id } = scene.pull.comments.at(-1)!;
    all(decided, done(writeName.react(id)), after(seconds * SECOND))(scene);
    all(posted(writeName.reply(id)), after((1 - seconds) * SECOND))(scene);
  };
}

const COUNTS: Next = { ...merges(), records: ["offer.accepted"] };
const IS_TOO_SOON: Next = {
  ...AWAITS_ACCEPTANCE,
  wants: ["comment: reply"],
  records: ["offer.pointed-out"],
  mentions: "less than a minute before your comment",
};

table(
  "an accept in the first minute of a sheet that replaces another",
  [...loneSlice.filter((step) => step !== accepted), twoWriters],
  [
    ["may be meant for the old one", [replaced, accepts()], IS_TOO_SOON],
    ["counts from whoever asked for the change", [askedForFix, replaced, accepts()], COUNTS],
    ["does not count from anyone else", [askedForFix, replaced, accepts("developer")], IS_TOO_SOON],
    ["counts from whoever had accepted the old one", [accepted, replaced, accepts()], COUNTS],
    [
      "does not count if another sheet came between",
      [askedForFix, replaced, replaced, accepts()],
      IS_TOO_SOON,
    ],
    [
      "does not count if a restored ledger may have forgotten one",
      [askedForFix, restored, replaced, accepts()],
      IS_TOO_SOON,
    ],
    [
      "counts if the change was asked for since the restore",
      [restored, replaced, askedForFix, replaced, accepts()],
      COUNTS,
    ],
    [
      "never counts from before the sheet",
      [askedForFix, voided, accepts(), after(SECOND), offered],
      { ...IS_TOO_SOON, mentions: "Your comment came before" },
    ],
    ["counts when it is said again", [replaced, accepts(), replied(), accepts()], COUNTS],
    [
      "counts after /uat has linked to the sheet",
      [replaced, commented("maintainer", "/uat"), replied(), accepts()],
      COUNTS,
    ],
    [
      "does not count when it is repeated before the reply",
      [replaced, accepts(), replied(5), accepts()],
      IS_TOO_SOON,
    ],
    [
      "does not count after a reply to someone else",
      [replaced, accepts("developer"), replied(), accepts()],
      IS_TOO_SOON,
    ],
    [
      "does not count after a link to an older sheet",
      [replaced, accepts(), replied(), replaced, accepts()],
      IS_TOO_SOON,
    ],
  ],
);
