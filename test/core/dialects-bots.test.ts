import { describe, expect, test } from "vitest";
import { KNOWN_REVIEW_BOTS, sameBot } from "../../src/core/dialects/bots.ts";
import { readComment } from "../../src/core/dialects/read-comment.ts";
import type { CommentKind } from "../../src/core/dialects/reading.ts";
import { CASES } from "../fixtures/review-comments/cases.ts";

function bot(author: string, rows: [kind: CommentKind, body: string, initials: string][]) {
  describe(`from ${author}`, () => {
    test.each(rows)("%s %j gives %j", (kind, body, initials) => {
      const { findings } = readComment({ author, kind, body });
      expect(findings.map(({ severity }) => severity[0]).join("")).toBe(initials);
    });
  });
}

const fold = (title: string, body: string) =>
  `<details>\n<summary>${title}</summary>\n\n${body}\n\n</details>\n`;
const section = (title: string, entries: string) =>
  `<details>\n<summary>${title} (1)</summary><blockquote>\n\n<details>\n<summary>a.ts (1)</summary><blockquote>\n\n${entries}\n\n</blockquote></details>\n\n</blockquote></details>\n`;
const caution = (body: string) => `> [!CAUTION]\n${body.replace(/^/gm, "> ")}\n\n`;
const CRITICAL = "_⚠️ Potential issue_ | _🔴 Critical_";

bot("coderabbitai[bot]", [
  ["inline", "_🧹 Nitpick_ | _🟠 Major_\n\n**a**", "I"],
  ["inline", "_🛠️ Refactor suggestion_ | _🔴 Critical_ | _🏗️ Heavy lift_\n**a**", "B"],
  [
    "inline",
    "_🗄️ Data Integrity & Integration_ | _🟡 Minor_\n\n**a**\n\n> ‼️ **IMPORTANT**\n\nblocker: b",
    "M",
  ],
  ["inline", `<!-- a -->\n${CRITICAL}\n\n**a**\n\n✅ Addressed in commits 1a2b3c4 to 5d6e7f8`, ""],
  ["inline", `${CRITICAL}\n\n**a**\n\n\`\`\`\n✅ Addressed in commit 1a2b3c4\n\`\`\``, "B"],
  ["inline", `\`${CRITICAL}\``, ""],
  ["inline", `@developer, thanks. It was:\n\n${CRITICAL}`, ""],
  ["inline", "Critical: a", ""],
  ["inline", "_⚠️ Potential issue_\n\n**a**", "I"],
  ["inline", "_🛠️ Refactor suggestion_\n\n**a**", "M"],
  ["review", section("🧹 Nitpick comments", `\`1\`: ${CRITICAL}\n\n**a**\n\nAlso applies to: \`4-5\``), "M"],
  ["review", section("🟠 Major comments", `\`1\`: **a**\n\n---\n\n\`2-3\`: ${CRITICAL}\n\n**b**`), "IB"],
  [
    "review",
    section("🟡 Minor comments", `\`1\`: _⚡ Quick win_\n\n**a**\n\n\`\`\`\n\`2\`: **b**\n\`\`\``),
    "M",
  ],
  ["review", section("🟠 Major comments", "`1`: **Critical**\n\n`x`: is unused"), "I"],
  ["review", section("⚠️ Outside diff range comments", `\`1\`: ${CRITICAL}\n\n**a**`), "B"],
  [
    "review",
    caution(section("⚠️ Outside diff range comments", `\`1\`: ${CRITICAL}`)) +
      section("🧹 Nitpick comments", "`2`: **b**"),
    "BM",
  ],
  [
    "review",
    section("🧹 Nitpick comments", `\`1\`: **a**\n\n${fold("🤖 Prompt for AI Agents", "`1`: **a**")}`),
    "M",
  ],
  ["review", section("🧹 Nitpick comments", "`1`: **a**").replaceAll("\n\n", "\n"), "M"],
  ["review", section("🔇 Additional comments", `\`1\`: ${CRITICAL}`), ""],
  ["review", "### Critical\n- a", ""],
]);

const gemini = (level: string) => `![${level}](https://www.gstatic.com/codereviewagent/${level}.svg)`;
bot("gemini-code-assist[bot]", [
  ["inline", `${gemini("low")}\n\nblocker: a\n\n${gemini("critical")}`, "M"],
  ["inline", `${gemini("security-critical")}\n\na`, "B"],
  ["inline", `\`${gemini("high")}\`\n<!-- ${gemini("high")} -->`, ""],
  [
    "review",
    `<details>\n<summary>a</summary>\n### a.ts (1)\n${gemini("high")}\nb\n### b.ts (2)\n${gemini("high")}\n</details>`,
    "II",
  ],
  ["comment", "## Summary of Changes\n### Critical\n- a", ""],
]);

const codex = (level: string) =>
  `**<sub><sub>![${level} Badge](https://img.shields.io/badge/${level}-red)</sub></sub>  a**`;
bot("chatgpt-codex-connector[bot]", [
  ["inline", `${codex("P3")}\n\n${codex("P0")}`, "M"],
  ["inline", "[P0] a", ""],
  ["review", `### 💡 Codex Review\n${codex("P0")}\n${codex("P2")}`, "BM"],
]);

bot("cursor[bot]", [
  [
    "inline",
    "### a\n**Low Severity**\n<!-- DESCRIPTION START -->\n**High Severity**\n<!-- DESCRIPTION END -->",
    "M",
  ],
  ["inline", "### a\n\nThis is of **High Severity** to users.", ""],
  ["inline", "### Bug: a\n\nb", "I"],
  ["inline", "### Bug: a\n\n**Low Severity**", "M"],
]);

const greptile = (alt: string) =>
  `<a href="#"><img alt="${alt}" src="https://example.com/badges/p1.svg"></a>`;
bot("greptile-apps[bot]", [
  ["inline", `${greptile("P3")} **P0 a**`, "M"],
  ["inline", `${greptile("P0")}\n**a**`, "B"],
  ["inline", "**logic:** a", "I"],
  ["inline", "style: a", "M"],
  ["comment", `${greptile("Retrigger")}\n\n1. ${greptile("P1")} **a**`, ""],
  [
    "comment",
    fold("<h3>Comments Outside Diff (2)</h3>", `1. ${greptile("P0")} **a**\n2. ${greptile("P2")} **b**`),
    "BM",
  ],
]);

const qodo = (alt: string) => `<img src="https://example.com/High.png" alt="${alt}">\n\n`;
bot("qodo-free-for-open-source-projects[bot]", [
  ["inline", `${qodo("Informational")}1\\. Critical a`, "M"],
  [
    "comment",
    qodo("Action required") +
      qodo("Informational") +
      fold("1. a", "1. x") +
      fold("View more (1)", fold("2. b", "")),
    "MM",
  ],
  [
    "comment",
    `${qodo("Action required")}${fold("1. a", "")}\n${qodo("Grey Divider")}${fold("2. b", "")}`,
    "II",
  ],
  ["comment", `${qodo("Action required")}${fold("1. a <code>✓ Resolved</code>", "")}`, ""],
  [
    "comment",
    `${qodo("Action required")}${fold("1. a", "")}<!-- FOLDED_SECTION_START -->\n${qodo("Action required")}${fold("1. a", "")}`,
    "I",
  ],
]);

const suggestion = (title: string, score: number) =>
  `<tr><td>General</td><td>\n\n${fold(title, fold(`Suggestion importance[1-10]: ${score}`, "Why"))}</td></tr>`;
bot("self-hosted-agent", [
  ["inline", "**Suggestion:** a [security, importance: 10]", "I"],
  ["inline", "**Suggestion:** a\nblocker: b [possible issue, importance: 8]", "M"],
  ["inline", "**Suggestion:** a `[general, importance: 9]`", "M"],
  [
    "comment",
    `## PR Code Suggestions ✨\n<table>${suggestion("a", 9)}${suggestion("✅ <s>b</s>", 9)}${suggestion("c", 5)}</table>`,
    "IM",
  ],
]);

bot("sourcery-ai[bot]", [
  ["inline", "**nitpick (typo):** a\n\n**issue:** b", "M"],
  ["inline", "**🚨 suggestion (security, blocking):** a", "B"],
  ["inline", "**issue (complexity):**\nSplit it.", "I"],
  ["inline", "**question:** a\n\nblocker: b", ""],
  ["review", "- **issue:** a\n- Consider a set.", ""],
]);

const icon = (level: string) => `<picture><img alt="${level} severity"></picture>`;
bot("Copilot", [
  ["inline", "Critical: a [nitpick]", ""],
  ["inline", "Blocking: a", "B"],
  ["review", fold("2 open findings", `- ${icon("High")} a\n- ${icon("Medium")} b`), "IM"],
  [
    "review",
    `### 1 open issue\n- ${icon("High")} a\n### Resolved since last review (1)\n- ${icon("High")} b`,
    "I",
  ],
  [
    "review",
    `**Open (1)**\n- ${icon("Low")} a\n\n${fold("Suppressed comments (1)", `- ${icon("High")} b`)}`,
    "M",
  ],
  ["review", `**Findings:** 1 ${icon("High")}`, ""],
]);

bot("claude[bot]", [
  ["inline", "🔴 **Critical:** a\n\nnit: b", "I"],
  ["inline", "🟡 (optional) a", "M"],
  ["inline", "🟣 blocker: a", ""],
  ["inline", "**Critical:** a", "B"],
  ["comment", "🔴 **Critical:** a", "B"],
  ["review", "### Critical\n- a\n\n<!-- bhrv:1 -->", ""],
  ["review", "### Critical\n- a\n\n`<!-- bhrv:1 -->`", "B"],
]);

bot("sentry[bot]", [
  ["inline", "**Bug:** a\nSeverity: CRITICAL\n<sub>Severity: LOW</sub>\n<!-- BUG_PREDICTION -->", "M"],
  ["inline", "**Bug:** a\n<sub>Severity: HIGH | Confidence: 0.9</sub>", "I"],
  ["inline", "**Bug:** a `Severity: HIGH`", ""],
]);

const devin = (id: string) => `<!-- devin-review-comment {"id": "${id}_1"} -->\n`;
bot("devin-ai-integration[bot]", [
  ["inline", `${devin("BUG")}🟡 **Critical a**\n\n🔴 b`, "M"],
  ["inline", `${devin("ANALYSIS")}🔴 **a**`, ""],
  ["inline", `${devin("SEC")}🟥 **a**`, "I"],
]);

bot("ellipsis-dev[bot]", [
  ["review", "> [!CAUTION]\n> Critical: a", ""],
  ["inline", "Blocking: a", ""],
]);

bot("cursor", [["inline", "major: a person may have this login", "I"]]);

test.each([
  ["open-coderabbit-02", { title: "The last page of results is never fetched." }],
  ["open-coderabbit-07", { title: "Purge ignores the tenant id.", path: "jobs/purge.py", line: 13 }],
  ["open-coderabbit-09", { title: "Upload size is unbounded.", path: "web/upload.js" }],
  [
    "open-gemini-04",
    { title: "The database password is echoed into the job log.", path: "scripts/backup.sh" },
  ],
  ["open-codex-04", { title: "Stop the ticker on shutdown", path: "sync/pull.go" }],
  ["open-cursor-01", { title: "Discount applied twice at checkout" }],
  ["open-greptile-03", { title: "Old setting name still read", path: "mail/send.py" }],
  ["open-qodo-01", { title: "Lock kept after timeout" }],
  ["open-qodo-03", { title: "Webhook retried without limit" }],
  ["open-qodo-05", { title: "Compile the pattern once at module level." }],
  ["open-copilot-03", { title: "Report rows that fail to parse", threadCommentId: "4243573" }],
  ["open-copilot-04", { title: "Round the percentage before display", path: "ui/meter.ts" }],
  ["open-claude-02", { title: "the comment above still describes the removed flag." }],
  ["open-sentry-02", { title: "A high score of zero is treated as missing and shown as a dash." }],
  ["open-devin-01", { title: "Newer entries are overwritten by older ones" }],
])("%s is named as a person would name it", (id, expected) => {
  const [first] = CASES.filter((comment) => comment.id === id).flatMap(
    (comment) => readComment(comment).findings,
  );
  expect(first).toMatchObject(expected);
});

test.each([
  [
    "coderabbitai[bot]",
    "<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->\nWait.",
    "quota",
  ],
  ["coderabbitai[bot]", "> [!WARNING]\n> ## Rate limit exceeded", "quota"],
  ["coderabbitai[bot]", "> [!IMPORTANT]\n> ## Draft PR not reviewed", "skipped"],
  ["coderabbitai[bot]", "> [!NOTE]\n> Currently processing new changes in this PR.", "status"],
  ["coderabbitai[bot]", "## Walkthrough\nTells a user who has reached the limit to wait.", null],
  ["coderabbitai[bot]", "**Actionable comments posted: 0**", null],
  ["chatgpt-codex-connector[bot]", "You have reached your Codex usage limits for code reviews.", "quota"],
  ["gemini-code-assist[bot]", "> [!WARNING]\n> You have reached your daily quota limit.", "quota"],
  [
    "gemini-code-assist[bot]",
    "## Code Review\nThis change warns a user who has reached the upload limit.",
    null,
  ],
  ["Copilot", "Copilot wasn't able to review any files in this pull request.", "skipped"],
  ["claude[bot]", "Claude Code is working…", "status"],
  ["claude[bot]", "The fix is working as intended.", null],
  ["coderabbitai[bot]", "Action not completed\n\nReview rate limited.", "quota"],
  ["chatgpt-codex-connector[bot]", "Codex usage limits have been reached here.", "quota"],
  ["chatgpt-codex-connector[bot]", "To use Codex here, [set it up](https://example.com).", "skipped"],
  ["chatgpt-codex-connector[bot]", "Codex Review: Something went wrong. Ask again.", "skipped"],
  ["chatgpt-codex-connector[bot]", "Codex Review: Didn't find any major issues.", null],
  ["Copilot", "Copilot was unable to review this: the requester has insufficient remaining quota.", "quota"],
  ["cursor[bot]", "This change is too large for Bugbot to review.", "skipped"],
  ["cursor[bot]", "Bugbot is not enabled for this repository.", "skipped"],
  ["gemini-code-assist[bot]", "> [!CAUTION]\n> This edition of Gemini has been sunset.", "skipped"],
  ["greptile-apps[bot]", "`developer` has reached the 20-credit limit of a trial.", "quota"],
  ["greptile-apps[bot]", "Your organization has used all 20 credits of its plan.", "quota"],
  ["qodo-code-review[bot]", "<!-- qodo:billing-blocked -->\n\nAsk an admin.", "quota"],
  ["qodo-code-review[bot]", "<h3>Qodo is busy working</h3>", "status"],
  ["sourcery-ai[bot]", "Sorry @developer, this is larger than the review limit of 9 characters", "skipped"],
  ["sourcery-ai[bot]", "Hey - the loop goes on after it has reached the limit.", null],
  ["unlisted[bot]", "Review skipped: too many files.", "skipped"],
  ["maintainer", "Review skipped, I am away.", null],
])("from %s, %j is the notice %j", (author, body, notice) => {
  expect(readComment({ author, kind: "comment", body }).notice).toBe(notice);
});

test("a bot is the same under each of its names", () => {
  expect(sameBot("CodeRabbitAI", "coderabbitai[bot]")).toBe(true);
  expect(sameBot("Copilot", "copilot-pull-request-reviewer[bot]")).toBe(true);
  expect(sameBot("copilot-swe-agent[bot]", "Copilot")).toBe(false);
  expect(KNOWN_REVIEW_BOTS).toContain("claude[bot]");
  expect(KNOWN_REVIEW_BOTS).not.toContain("github-actions[bot]");
});
