import {
  accepted,
  audited,
  commented,
  offered,
  pushed,
  reviewed,
  round,
  verified,
  worked,
  fixSliceAdded,
  sliceMerged,
} from "./changes.ts";
import { landing, loneSlice } from "./mergeable.ts";
import { AWAITS_ACCEPTANCE, FIXES, merges, POSTS_SHEET } from "./outcomes.ts";
import type { Change } from "./scene.ts";
import { never, type Next, table } from "./table.ts";

const lostAccess: Change = (scene) => (scene.writers.fresh = []);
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

const CONCERN = "It may lose data.";
const report = { status: "DONE", subject: "Mend it", scopeRequest: null, capsule: "" } as const;
const flagged: Change = (scene) => scene.recorded("work.finished")[0]!.report.concerns.push(CONCERN);
const fixed = (...concerns: string[]) =>
  worked("fix", { report: { ...report, decisions: [], summary: "It keeps a copy.", concerns } });
const judged = (kind: "review" | "audit", stands: boolean) =>
  round({ kind, concerns: [{ text: CONCERN, stands, reason: "I looked." }] });
const STANDS: Next = {
  ...POSTS_SHEET,
  mentions: `The builder was unsure: ${CONCERN}`,
  omits: "concern mended",
};

table(
  "a concern on the sheet",
  [...loneSlice.filter((step) => step !== offered && step !== accepted), flagged],
  [
    ["stands while nothing has changed, whatever a reviewer says", [judged("review", false)], STANDS],
    [
      "is mended if a reviewer says so after a fix",
      [fixed(), judged("review", false)],
      { ...POSTS_SHEET, mentions: "1 concern mended", omits: `: ${CONCERN}` },
    ],
    ["stands if the auditor disagrees", [fixed(), judged("review", false), judged("audit", true)], STANDS],
    ["stands if the fixer repeats it", [fixed(CONCERN), judged("review", false)], STANDS],
    [
      "is shown as unchecked if no report judges it",
      [fixed()],
      {
        ...POSTS_SHEET,
        mentions: `no reviewer said whether it still holds: ${CONCERN}`,
        omits: "was unsure",
      },
    ],
    [
      "is unchecked again once the code has changed",
      [fixed(), judged("review", false), pushed("newer"), verified, reviewed, audited],
      { ...POSTS_SHEET, mentions: "no reviewer said whether it still holds" },
    ],
  ],
);

const fixLanded = [
  never(offered, accepted),
  fixSliceAdded([]),
  sliceMerged("s3", "fix"),
  (scene: Parameters<Change>[0]) =>
    (scene.recorded("work.finished").at(-1)!.report.summary = "It keeps a copy."),
  verified,
  audited,
];

table("a fix slice's summary", landing, [
  [
    "is on the next sheet",
    fixLanded,
    { ...POSTS_SHEET, mentions: "Changed since:**\\n\\n- It keeps a copy." },
  ],
  [
    "is in the merge commit",
    [...fixLanded, offered, accepted],
    { ...merges("merge", "fix"), mentions: "It greets.\\n\\nThen: It keeps a copy." },
  ],
]);
