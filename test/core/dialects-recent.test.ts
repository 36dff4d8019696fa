/** The formats that release 0.1.0 misread. Each row also gives that reading, which older comments keep. */
import { describe, expect, test } from "vitest";
import { KNOWN_REVIEW_BOTS } from "../../src/core/dialects/bots.ts";
import { readComment } from "../../src/core/dialects/read-comment.ts";
import type { CommentKind, ReadFinding } from "../../src/core/dialects/reading.ts";

const initials = (findings: readonly ReadFinding[]) => findings.map(({ severity }) => severity[0]).join("");

function from(author: string, rows: [kind: CommentKind, body: string, now: string, before?: string][]) {
  describe(`from ${author}`, () => {
    test.each(rows)("%s %j gives %j", (kind, body, now, before = "") => {
      for (const text of [body, body.replaceAll("\n", "\r\n")])
        expect(initials(readComment({ author, kind, body: text }).findings)).toBe(now);
      expect(initials(readComment({ author, kind, body }, { isLegacy: true }).findings), "before").toBe(
        before,
      );
    });
  });
}

const fold = (title: string, body: string) =>
  `<details>\n<summary>${title}</summary>\n\n${body}\n\n</details>\n\n`;
const quoted = (body: string) => body.replace(/^/gm, "> ");
const caution = (body: string) => `> [!CAUTION]\n${quoted(body)}\n\n`;
const section = (title: string, entries: string, count = " (1)") =>
  fold(title + count, fold(`lib/a.ts${count}`, entries));

const RABBIT = "coderabbitai[bot]";
const MAJOR = "_⚠️ Potential issue_ | _🟠 Major_\n\n**Tabs break the table.**\n\n";
const DIFF_OF_MARKDOWN = "```diff\n Run it:\n ```\n-make\n+make all\n ```\n```\n\n";
const ICON_HEADER =
  '**<picture><img src="i.svg" alt=""></picture> Critical** · **Stability** · **Quick win**';
const ENTRY_AS_FOLD = caution(
  `**⚠️ Outside diff range comments (1)**\n\n${fold(
    "<strong>🟠 Major</strong> · Close the… · <code>a.ts:4-9</code>",
    "`lib/a.ts:4-9`\n**🎯 Correctness** | **🟠 Major**\n\n**Close the socket.**",
  )}`,
);

from(RABBIT, [
  ["inline", `${MAJOR}✅ Confirmed as addressed by @some-one`, "", "I"],
  ["inline", `${MAJOR}> ✅ Confirmed as addressed by @some-one`, "I", "I"],
  ["inline", `${MAJOR}${DIFF_OF_MARKDOWN.replace(" ```\n-", "-")}✅ Addressed in commit 0a1b2c3`, "", "I"],
  [
    "inline",
    `${MAJOR}\`\`\`diff\n-a\n \`\`\`\nSee:\n\n\`\`\`\n✅ Addressed in commit 0a1b2c3\n\`\`\``,
    "I",
    "I",
  ],
  [
    "review",
    caution(
      section(
        "Outside diff range comments",
        `\`1\`: ${MAJOR}\`\`\`diff\n-a\n \`\`\`\n\`\`\`\n\n\`7\`: _🔴 Critical_`,
      ),
    ),
    "IB",
    "I",
  ],
  [
    "inline",
    `${MAJOR}${DIFF_OF_MARKDOWN.replace("```\n```", "```\n</details>")}✅ Addressed in commit 0a1b2c3`,
    "",
    "I",
  ],
  ["inline", "_🧹 Nitpick (assertive)_\n\n**a**", "M"],
  ["comment", section("🧹 Recent nitpick comments", "`3`: **a**"), "M"],
  ["inline", "_💡 Verification agent_\n\n**a**", ""],
  ["inline", `${ICON_HEADER}\n\n**a**`, "B"],
  ["review", section("🔭 Outside diff range comments", "`3-5`: **a**\n\n---\n\n`8`: **b**"), "MM"],
  ["review", section("Outside diff range comments", `\`3\`: ${ICON_HEADER}\n\n**a**`, ": 1"), "B"],
  ["review", ENTRY_AS_FOLD, "I"],
  ["review", fold("🟡 Minor comments (1)", fold("<em>🟡 Minor</em> · a · <code>a.ts:1</code>", "b")), "M"],
  ["review", section("♻️ Duplicate comments", `\`3\`: ${MAJOR}`), ""],
]);

from("cursor[bot]", [
  ["inline", "### a\n\n<!-- **Critical Severity** -->\n\nb", "B"],
  ["inline", "### Bug: a\n\n<!-- **Low Severity** -->", "M", "I"],
  ["inline", "### a\n<!-- DESCRIPTION START -->\n<!-- **High Severity** -->\n<!-- DESCRIPTION END -->", ""],
]);

const GREPTILE_ENTRIES = fold(
  "Additional Comments (3)",
  '**`a.py`**\n**CRITICAL RACE**: b\n\n---\n\n**`c.py`**\nThis is unused.\n\n---\n\n**`d.py`**\n<img alt="P1"> **e**',
);
from("greptile-apps[bot]", [
  ["inline", "**Critical Security Flaw: a**\n\nb", "B"],
  ["inline", "**CRITICAL MEMORY GROWTH**: a", "B"],
  ["inline", "**Critical Ordering Mistake**\n\na", "B"],
  ["inline", "**Critical path is slow**: a", ""],
  ["inline", "**DEAD CODE**: a, which is not critical", ""],
  ["comment", GREPTILE_ENTRIES, "BMI"],
  [
    "comment",
    fold(
      "<h3>Comments Outside Diff (2)</h3>",
      "1. `a.py`, line 3\n\n   **b**\n\n2. `c.py`, line 4\n\n   **logic:** d",
    ),
    "MI",
  ],
  ["comment", "<h3>Greptile Summary</h3>\n\n**`a.py`**\n**Critical Bug: b**", ""],
]);

const group = (alt: string, title: string) => `<img src="a.png" alt="${alt}">\n\n${fold(title, "")}`;
from("qodo-code-review[bot]", [
  ["comment", group("Action required", "1. a") + group("Advisory comments", "2. b"), "IM", "II"],
  ["inline", '<img alt="Advisory comments">\n\n1\\. a', "M"],
]);

from("devin-ai-integration[bot]", [
  ["inline", '<!-- devin-review-comment {"id": "ANALYSIS-0002"} -->\n🟡 **a**', "", "M"],
]);

const PERMALINK = "https://github.test/o/r/blob/0a1b2c3/lib/a.ts#L1-L2";
const PLUGIN = `### Code review\n\nFound 2 issues:\n\n1. a\n\n${PERMALINK}\n\n- detail\n\n2. b\n\n<sub>- React if useful</sub>`;
from("claude[bot]", [
  ["comment", PLUGIN, "II"],
  ["comment", "## Code Review\n\nFound 2 issues:\n\n1. **Critical:** a\n2. b", "BI", "B"],
  ["comment", "### Code review\n\nNo issues found.\n\n1. a", ""],
  ["comment", "### Plan\n\nFound 1 issue:\n\n1. a", ""],
]);

from("cubic-dev-ai[bot]", [
  ["inline", "<!-- cubic:v=1 --><!-- metadata:{} -->\nP1: a\n\nSuggestion: b", "I", "IM"],
  ["inline", "P0: a\n\n✅ Addressed in [`0a1b2c3`](https://github.test)", "", "B"],
  ["inline", "P0: a\n\nAddressed in 0a1b2c3, and then undone.", "B", "B"],
  ["review", `**1 issue found across 1 file**\n\n${fold("Prompt", "```text\nP0: a\n```")}`, ""],
]);
from("factory-droid[bot]", [["inline", "**[P2] a**\n\nb", "M", "M"]]);
from("macroscopeapp[bot]", [
  ["inline", "🔴 **Critical** `a.go:3`\n\nb", "B", "B"],
  ["inline", "🟠 **High** `a.go:3`\n\nb\n\n✅ Resolved in 0a1b2c3d", "", "I"],
]);
from("augmentcode[bot]", [
  ["inline", "Note: a\n\nIssue: b\n\n**Severity: low**", "M", "IM"],
  ["inline", "a", ""],
]);

const CODACY_OUTSIDE = fold(
  "<b><code>1</code> comment outside of the diff</b>",
  fold("<code>lib/a.ts</code>", quoted("<sub>`line 9` :red_circle: HIGH RISK</sub>\nLock it.")),
);
from("codacy-production[bot]", [
  ["inline", "<sub>:yellow_circle: MEDIUM RISK</sub>\n\nSuggestion: a", "M", "M"],
  ["inline", "<sub>🔴 HIGH RISK</sub>\n\nNitpick: a", "I", "M"],
  [
    "comment",
    `## Not up to standards\n${fold("<strong>🔴 Issues</strong> <code>4 high</code>", "")}`,
    "",
    "I",
  ],
  ["review", CODACY_OUTSIDE, "I"],
  ["review", quoted(CODACY_OUTSIDE), ""],
]);

const gitar = (emoji: string, category: string) =>
  fold(`${emoji} <b>${category}:</b> Rounds twice`, "<kbd>📄 lib/a.ts:4</kbd>");
from("gitar-bot[bot]", [
  ["inline", gitar("🚨", "Security"), "B"],
  ["inline", gitar("💡", "Bug"), "M", "I"],
  ["inline", gitar("✅", "Bug"), "", "I"],
  [
    "comment",
    fold(
      "<b>Code Review</b>",
      gitar("⚠️", "Performance") + fold("<kbd>✅ 1 resolved</kbd>", gitar("✅", "Quality")),
    ),
    "I",
  ],
]);

from("codeant-ai[bot]", [
  ["inline", `**Suggestion:** a\n\n${fold("<b>Severity Level:</b> Major ⚠️", "")}`, "I", "M"],
  ["inline", "**🔴 Architect Review — CRITICAL**\n\na\n\n**Suggestion:** b", "B", "M"],
  ["inline", "**Suggestion:** a\n\n```\n**Severity Level:** Critical\n```", "M", "M"],
]);

const deepsource = (name: string) => `<h3><img src="https://static.test/light/${name}.svg?v=2"/>a</h3>`;
from("deepsource-io[bot]", [
  ["inline", deepsource("severity_indicator_critical"), "B"],
  ["inline", `a\n\n${deepsource("severity_minor")}`, "M"],
  ["comment", deepsource("grade_a"), ""],
]);

const table = (level: string) =>
  `#### ${level}\n\n| File | Line | Issue |\n|-|-|-|\n| \`a.ts\` | 3 | b |\n\n`;
from("kiloconnect[bot]", [
  ["inline", "**WARNING**: a\n\n**Suggestion:** b", "I", "M"],
  ["inline", "**CRITICAL:** a", "B", "B"],
  [
    "comment",
    `| Severity | Count |\n|-|-|\n| WARNING | 1 |\n\n${fold("Issue Details", table("WARNING") + table("SUGGESTION"))}<!-- kilo-review-history -->\n${table("CRITICAL")}<!-- /kilo-review-history -->`,
    "IM",
    "MB",
  ],
]);

from("amazon-q-developer[bot]", [
  ["inline", "🛑 **Security Vulnerability**: a", "I"],
  ["inline", ":stop_sign: **Crash Risk**: a", "I"],
  ["inline", "Consider a map.", ""],
]);

const all = (now: string, bodies: string[], before = "") =>
  bodies.map((body): [CommentKind, string, string, string] => ["comment", body, now, before]);
const over = (entries: string, titles: string) =>
  titles.split("; ").map((title) => `### ${title}\n${entries}`);

from("github-actions[bot]", [
  ...all(
    "BB",
    over(
      "- a\n- b",
      "Critical Issues Identified; P0 Blockers; Critical Defects:; 🚨 Critical Security Flaws (2); Blocking Problems; Must Fix Before Merge; Remaining Critical Bugs; Critical / High Priority; 2 Critical Violations; Critical Changes Required; Kritische Fehler (Critical Issues); Critical Issues Found - Do Not Merge",
    ),
  ),
  ...all("BB", over("- a\n- b", "Critical Issues - Fix These First"), "B"),
  ...all(
    "II",
    over("- a\n- b", "High Priority Recommendations; Major Problems; Security Concerns (High Priority)"),
  ),
  ...all("MM", over("- a\n- b", "Minor Observations; Suggestions for Improvement; Optional Enhancements")),
  ...all(
    "",
    over(
      "- a\n- b",
      "Critical Path Issues; Important Notes; High-Level Problems; Major Improvements; Blocking I/O Issues; High Memory Usage; Critical Issues Fixed; Critical Bug Fixes; CRITICAL FILES; Minor Version Bump; Risk Assessment (High); Code Quality - High; ✅ Stale cache (Critical)",
    ),
  ),
  ...all(
    "B",
    over(
      "- detail\n- detail",
      "CRITICAL DEFECT #2: a; 3. Critical Bug - a; Critical Race Condition in the Cache; 🔴 CRITICAL STATE CORRUPTION; 1. **Stale cache** (Critical); Stale cache [BLOCKER]; 2. Stale cache — CRITICAL; 4. Stale cache 🔴 Critical; 5. Stale cache (Severity: Critical)",
    ),
  ),
  ...all("B", [
    "Critical bug: a",
    "- **Critical Vulnerability**: a",
    "1. **Stale cache** (Critical): a",
    "**Critical Defects:**\n- a",
  ]),
  ...all("BB", ["## 重大な問題 (Critical)\n### 1. a\nx\n### 2. b\ny"]),
  ...all("", [
    "Critical bugs are rare here.",
    "**Critical bugs** are rare here.",
    "Critical error: disk full",
    "### Critical Issues Found\nNone.",
    "### Critical Defects (0)\nGood.",
    "**Critical Violations**: 2",
    "It reads the file (critical)",
  ]),
  ["comment", "### Critical\n**1. a (Low)**\nx\n\n**2. b**\ny", "MB", "BB"],
  ...all("", ["### Critical: a ✅ Fixed", "### ✅ Resolved since the last review\n- **Critical:** a"], "B"),
  ...all(
    "B",
    [
      "### Not yet resolved\n- **Critical:** a",
      "### Fixed\n- a\n\nblocker: b",
      "### Fixed\n- **Critical:** a is still open",
    ],
    "B",
  ),
]);

from("colleague", [
  ...all("M", [
    "Naming nit: a",
    "tiny nit - a",
    "micro-nit: a",
    "Super minor style nit: a",
    "0a1b2c3d nit: a",
    'In 0a1b2c3 "Add a cart": nit, a',
    "`0a1b2c3`: style nit: a",
    "[optional nit] a",
    "**Tiny nit:** a",
    "nit, a",
    "µnit: a",
  ]),
  ...all("", [
    "Not a nit: a",
    "Fixed your nit: a",
    "A few nits, otherwise good",
    "nit fixed",
    "The unit: a",
    "One nit, see inline",
  ]),
  ...all("B", [
    "NACK",
    "Approach NACK. a",
    "Thanks.\n\nconcept NACK for now",
    "**NACK** 0a1b2c3",
    "NACK - a",
  ]),
  ...all("", [
    "NACK packets are resent",
    "Concept ACK",
    "Is that a NACK?",
    "> NACK",
    "NACK withdrawn",
    "| Type | Who |\n|-|-|\n| Concept NACK | a |",
  ]),
  ...all(
    "",
    ["Fixed in 0a1b2c3", "Won't fix, by design", "✅ DEFERRED to the next change"].map(
      (status) => `### 1. BLOCKER: a\n**Status:** ${status}\n\nb`,
    ),
    "B",
  ),
  ...all(
    "B",
    ["Open", "Not fixed", "Partially fixed", "Fixed, but still failing"].map(
      (status) => `### BLOCKER: a\n**Status:** ${status}`,
    ),
    "B",
  ),
  ["comment", "### Critical\n#### a\nStatus: Done\n#### b\nc", "B", "BB"],
  ["comment", "blocker: a\n\n## Review\nStatus: Done", "B", "B"],
  ["comment", "- Answered: 4\n- Blocker: 1 (moved to its own issue)", "", "B"],
  ["comment", "blocker: 500 (on every save)", "B", "B"],
]);

from("colleague", [
  ...all("B", [
    "Also NACK. a",
    "Sorry, concept re-NACK!",
    "Slight NACK on this",
    "NACK renaming it",
    "(NACK until a)",
    "Well, for now, NACK from me",
  ]),
  ...all("M", [
    "A small nit:\n\nSort these.",
    "0a1b2c3d  nit: a",
    "nit, is this used?",
    "minor nit sort these",
    "just a take-it-or-leave-it nit: a",
  ]),
  ...all("", ["nack on failure", "NACK the message first", "Send NACK on error", "NACK is sent twice"]),
  ...all("BB", ["## Critical Issues Found\nIt cannot merge.\n\n**Critical Defects:**\n1. a\n2. b"]),
  ...all("MM", ["Some style nits:\n- a\n- b"]),
  ...all("B", [
    "### 2.1 CRITICAL: a",
    "**[B3] Critical: a**",
    "### Issue 4: Critical - a",
    "### P0-2 — a",
    "### Critical Risk: a",
  ]),
  ...all(
    "BB",
    over("- a\n- b", "Part 1: Blocking Issues; Key Blockers; Critical Risks; Critical Bugs Not Yet Fixed"),
  ),
  ...all("B", [
    "### Fixed delays hide the race (Critical)",
    "**Blocker**\nSlow.\n\n| Old | New |\n|-|-|\n| 1 | 9 |",
  ]),
  ...all("", [
    "**New Blocking Issues:** No",
    "**High Risk**: it touches billing",
    "### The race is fixed (Critical)",
    "### 2.1 High level design",
  ]),
  ...all(
    "B",
    [
      "Blockers: 1 (the key is logged)",
      "blocker: it prints\nstatus: done",
      "### Critical\n- a\n\n**Status**: Done",
    ],
    "B",
  ),
]);

test.each([
  [RABBIT, "review", ENTRY_AS_FOLD, { title: "Close the socket.", path: "lib/a.ts", lines: [4, 9] }],
  [
    RABBIT,
    "review",
    section("Nitpick comments", `\`3\`: ${ICON_HEADER}\n\n**b**`, ": 1"),
    { title: "b", path: "lib/a.ts", lines: [3, 3] },
  ],
  ["greptile-apps[bot]", "comment", GREPTILE_ENTRIES, { title: "b", path: "a.py" }],
  ["claude[bot]", "comment", PLUGIN, { title: "a", path: "lib/a.ts" }],
  ["claude[bot]", "comment", "### 1. **Stale cache** (Critical)", { title: "Stale cache" }],
  ["codacy-production[bot]", "review", CODACY_OUTSIDE, { title: "Lock it.", path: "lib/a.ts" }],
  ["gitar-bot[bot]", "comment", gitar("⚠️", "Bug"), { title: "Rounds twice", path: "lib/a.ts" }],
  ["macroscopeapp[bot]", "inline", "🟢 **Low** `a.go:3`\n\nIt leaks.", { title: "It leaks." }],
  ["kilo-code-bot[bot]", "comment", table("WARNING"), { title: "b", path: "a.ts", lines: [3, 3] }],
] as const)("a finding of %s is named and placed (%#)", (author, kind, body, expected) => {
  expect(readComment({ author, kind, body }).findings[0]).toMatchObject(expected);
});

from("reviewer", [
  ["comment", "### Security (blocking): any tenant can read it", "B"],
  ["comment", "It calls read (blocking): that is fine here", ""],
  ["comment", "Release blocker: the licence is gone", "B"],
  ["comment", "### Merge-blocking issues\n\n- a\n- b", "BB"],
  ["comment", "Release notes: none yet", ""],
  ["comment", "### 2. Lost update (High) - not fixed yet", "I"],
  ["comment", "### Lost update [Critical]: two writers race", "B"],
  ["comment", "### Lost update (Critical) - fixed", ""],
  ["comment", "### Overall risk (High): see below", ""],
  ["comment", "### P1: Should fix\n\n- a\n- b", "II", "I"],
  ["comment", "Leaning towards NACK, for the cost.", "B"],
  ["comment", "I am going to NACK it, sorry.", "B"],
  ["comment", "have to nack on failure", ""],
  ["comment", "Unit: bytes", ""],
  ["comment", "nit/idea: a set", "M"],
  ["comment", "### Should-fix points\n\n- a", "I"],
  ["comment", "Blocking objection: it needs a design", "B"],
  ["comment", "### Lost update\n\nPriority: P1", "I"],
  ["comment", "### Roadmap\n\nPriority: High", ""],
  ["comment", "### Major: no index\n\n✅ Done, see the migration.", "", "I"],
  ["comment", "### Major: no index\n\n✅ Fixed for users, but not for teams.", "I", "I"],
  ["comment", "### Major: no index\n\nIt scans.\n\n✅ Fixed:", "I", "I"],
  ["comment", "- **Major: no index** -> done", "", "I"],
  ["comment", "major: no index - fixed in 0a1b2c3", "", "I"],
  ["comment", "blocker: a job jumps from queued -> done", "B", "B"],
  ["comment", "### Blocker: no lock ✅", "", "B"],
  ["comment", "blocker: a failed job is shown as ✅", "B", "B"],
  ["comment", "### Blockers (3/3 resolved)\n\n- a", "", "B"],
  ["comment", "### Blockers (1/3 resolved)\n\n- a", "B", "B"],
  ["comment", "### Issues I want fixed\n\n- blocker: a", "B", "B"],
  [
    "comment",
    "| Severity | Issue | Response |\n|-|-|-|\n| P0 | a | Declined |\n| P1 | b | Soon |",
    "I",
    "BI",
  ],
  ["comment", "| Severity | Issue | Cause |\n|-|-|-|\n| P0 | a | Skipped |", "B", "B"],
  ["comment", "# Review comments addressed\n\n## Major\n\n- a\n\n## Still open\n\n- P0: b", "B", "IB"],
  ["comment", "## Fixes applied\n\n**Major:**\n- a\n\n## Blockers\n\n- b", "B", "IB"],
  ["comment", "# Earlier issues resolved\n\n## Major\n\n- a", "I", "I"],
]);

test("CodeRabbit's duplicates are repeats, and no findings", () => {
  const comment = {
    author: RABBIT,
    kind: "review",
    body: section("♻️ Duplicate comments", `\`3-4\`: ${MAJOR}`),
  } as const;
  expect(readComment(comment).repeats).toMatchObject([
    { severity: "IMPORTANT", title: "Tabs break the table.", path: "lib/a.ts", lines: [3, 4] },
  ]);
  expect(readComment(comment, { isLegacy: true }).repeats).toEqual([]);
});

test.each([
  [RABBIT, `${MAJOR}✅ Addressed in commits 0a1b2c3 to 4d5e6f7`, true],
  [RABBIT, "Thanks, that does it.\n\n<!-- <review_comment_addressed> -->", true],
  [RABBIT, "Thanks, but it is still there.", false],
  [RABBIT, "```\n<!-- <review_comment_addressed> -->\n```", false],
  ["devin-ai-integration[bot]", "✅ **Resolved**: the lock is now released.", true],
  ["devin-ai-integration[bot]", "This is not ✅ **Resolved**: a", false],
  ["colleague", "Fixed in 0a1b2c3", false],
])("from %s, %j says that its thread is fixed: %j", (author, body, expected) => {
  expect(readComment({ author, kind: "inline", body }).saysFixed).toBe(expected);
});

const CHECKLIST =
  "### Code review\n\n- [x] Read the diff\n- [ ] Write it up\n\n[View job run](https://github.test)";
test.each([
  ["claude[bot]", "## Code review\n\nNo issues found.", "review"],
  [
    "claude[bot]",
    "**Claude finished @developer's task** —— [View job](a)\n\n### PR Review: Add a cart\n\nGood.",
    "review",
  ],
  ["claude[bot]", CHECKLIST, "status"],
  ["claude[bot]", "## Re-review (round 3)\n\nAll is well.", "review"],
  ["claude[bot]", "### ✅ Final follow-up review: Add a cart\n\nAll is well.", "review"],
  ["claude[bot]", "LGTM, the lock is released now.", "review"],
  ["claude[bot]", "## Reply to your review\n\nI renamed it.", null],
  ["claude[bot]", "## Addressing review\n\nI renamed it.", null],
  ["qodo-code-review[bot]", "<pre><b>You have reached your monthly limit.</b></pre>", "quota"],
  ["claude[bot]", "The cache is filled at start.", null],
  [RABBIT, "No actionable comments were generated in the recent review. 🎉\n\n## Walkthrough", "review"],
  [RABBIT, "## Walkthrough\n\na\n\n## Estimated code review effort", null],
  [RABBIT, "## Review skipped", "skipped"],
  ["kilo-code-bot[bot]", "## Code Review Summary\n\n**Status:** No Issues Found", "review"],
  ["gitar-bot[bot]", fold("<b>Code Review</b> <kbd>✅ Approved</kbd>", "a"), "review"],
  ["gitar-bot[bot]", '<kbd><img src="spin.svg"> Reviewing your code</kbd>', "status"],
  ["gitar-bot[bot]", `<kbd>Reviewing your code</kbd>\n\n${gitar("💡", "Bug")}`, "status"],
  ["github-actions[bot]", "## Coverage report\n\n91%", null],
  ["colleague", "## Code review\n\nGood.", null],
])("from %s, %j is %j", (author, body, expected) => {
  const { isReview, notice } = readComment({ author, kind: "comment", body });
  expect(isReview ? "review" : notice).toBe(expected);
});

test("every bot that states a severity is listed by default, and none that states none is added", () => {
  const stating =
    "amazon-q-developer augmentcode codacy-production codeant-ai cubic-dev-ai deepsource-io factory-droid gitar-bot kilo-code-bot kiloconnect macroscopeapp";
  expect(KNOWN_REVIEW_BOTS).toEqual(expect.arrayContaining(stating.split(" ").map((name) => `${name}[bot]`)));
  expect(KNOWN_REVIEW_BOTS).not.toContain("github-advanced-security[bot]");
});
