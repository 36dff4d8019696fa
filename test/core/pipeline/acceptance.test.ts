import { accepted, audited, commented, offered, pushed, reviewed, round, verified } from "./changes.ts";
import { landing, loneSlice } from "./mergeable.ts";
import { AWAITS_ACCEPTANCE, FIXES, merges } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { never, type Next, table } from "./table.ts";

const lostAccess: Change = (scene) => (scene.writers.fresh = []);
const POSTS_SHEET: Next = {
  phase: "uat",
  says: "Posting the acceptance sheet",
  wants: ["comment: offer"],
  records: ["offer.made"],
};
const IS_DECLINED: Next = { ...AWAITS_ACCEPTANCE, wants: ["comment: reply"] };

table("a lone slice's acceptance", loneSlice, [
  ["is asked for with a sheet", [never(offered, accepted)], { ...POSTS_SHEET, checks: { UAT: "pending" } }],
  [
    "is asked for with the auditor's evidence",
    [
      never(offered, accepted),
      round({
        kind: "audit",
        evidence: [{ criterion: "C1", isProven: true, evidence: "The test greets Ana." }],
      }),
    ],
    { ...POSTS_SHEET, mentions: "The test greets Ana." },
  ],
  [
    "is awaited, and holds the gate",
    [never(accepted)],
    { ...AWAITS_ACCEPTANCE, checks: { UAT: "action_required", gate: "action_required" } },
  ],
  [
    "is a writer's /uat accept",
    [never(accepted), commented("maintainer", "/uat accept")],
    { ...merges(), records: ["offer.accepted"] },
  ],
  ["is not a stranger's", [never(accepted), commented("stranger", "/uat accept")], IS_DECLINED],
  [
    "is not that of someone who has just lost write access",
    [never(accepted), lostAccess, commented("maintainer", "/uat accept")],
    IS_DECLINED,
  ],
  ["stands if its giver loses write access afterwards", [lostAccess], merges()],
  [
    "is not given before the sheet",
    [never(offered, accepted), commented("maintainer", "/uat accept")],
    { ...POSTS_SHEET, wants: ["comment: offer", "comment: reply"] },
  ],
  [
    "is void once the content changes, and is asked for again",
    [pushed("newer"), verified, reviewed, audited],
    { ...POSTS_SHEET, wants: ["comment: offer", "comment: void"], records: ["offer.voided", "offer.made"] },
  ],
  [
    "is taken back by a /uat fix",
    [commented("maintainer", "/uat fix Greet politely.")],
    {
      ...FIXES,
      wants: ["run fixer on head", "react", "comment: reply"],
      records: ["offer.voided", "BLOCKER: Greet politely.", "uat.fix-requested"],
    },
  ],
]);

table("a landing's acceptance", landing, [
  ["is asked for with a sheet", [never(offered, accepted)], POSTS_SHEET],
  ["is awaited", [never(accepted)], AWAITS_ACCEPTANCE],
]);
