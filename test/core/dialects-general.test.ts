import { describe, expect, test } from "vitest";
import { readComment } from "../../src/core/dialects/read-comment.ts";

const read = (body: string) => readComment({ author: "maintainer", kind: "review", body });

/** Each row is a comment and the initials of its findings, in order. */
function rule(name: string, rows: [body: string, initials: string][]) {
  describe(`rules for ${name}`, () => {
    test.each(rows)("%j gives %j", (body, initials) => {
      for (const text of [body, body.replaceAll("\n", "\r\n")]) {
        expect(
          read(text)
            .findings.map(({ severity }) => severity[0])
            .join(""),
        ).toBe(initials);
      }
    });
  });
}

const labels = (words: string, initial: string): [string, string][] =>
  words.split(", ").map((word) => [`${word}: the lock is held too long`, initial]);

rule("vocabulary", [
  ...labels("critical, Blocker, BLOCKING, p0, must fix, Must-Fix, blockers, must fixes, P0s", "B"),
  ...labels("major, high, important, P1, should fix, should-fix, issue, todo, chore, TODOs", "I"),
  ...labels("medium, P2, low, minor, nit, nitpick, trivial, P3, suggestion, optional, nits", "M"),
  ...labels("non-blocking, non blocking, Nonblocking, consider, quibble, polish, typo, typos", "M"),
  ...labels("praise, question, thought, FYI, note, info, pre-existing, pre existing, if-minor", ""),
  ...labels("Blocking issue, critical findings, Blocking comment, critical-severity", "B"),
  ...labels("High priority, High-priority issues, Major concerns, high severities", "I"),
  ...labels("Non-blocking comments, Low priority", "M"),
  ...labels("highlight, lower, P4, P10, unblocking, criticality, majority, nitrogen, priority", ""),
]);

rule("what is removed first", [
  ["```\nblocker: a\n```\nnit: b", "M"],
  ["````\n```\nblocker: a\n```\n````", ""],
  ["~~~\n```\nblocker: a\n~~~\nnit: b", "M"],
  ["```\nblocker: never closed", ""],
  ["Log:\n\n    blocker: a\n\nnit: b", "M"],
  ["\tblocker: a", ""],
  ["- see\n  ```\n  blocker: a\n  ```", ""],
  ["``blocker: `a` ``", ""],
  ["`a\nblocker: b`", ""],
  ["`cart.ts:4` nit: rename", "M"],
  ["<pre>\nblocker: a\n\nblocker: b\n</pre>\nnit: c", "M"],
  ["<code>blocker: a</code>", ""],
  ["<!-- blocker: a -->", ""],
  ["<!-- a -->blocker: b", "B"],
  ["<!--\n\nblocker: a\n\n-->\nnit: b", "M"],
  ["Fine <!-- a\nblocker: b\n--> by me", ""],
  ["Fine <!-- a\n\n- blocker: b\n\n-->\n\nnit: c", "M"],
  ["A comment opens with <!-- here.\n\nblocker: a", "B"],
  ["nit: use <code> here\n```suggestion\n<code>a</code>\n```\nblocker: b", "MB"],
  ["nit: add a <summary> tag\nblocker: b\n\n`</summary>`", "MB"],
  ["nit: <!-- is not escaped\n\nblocker: a --> b is skipped\n\n<!-- c -->", "MB"],
  ["The <code> and <s> tags are not escaped.\n\nblocker: a", "B"],
  ["<s>blocker: a</s>\n<del>major: b</del>", ""],
  ["<del>\n\nblocker: a\n\n</del>\n\nnit: b", "M"],
  ["~~blocker: a\nmajor: b~~", ""],
  ["blocker: ~~a~~", ""],
  ["blocker: ~~a~~\n\nMy mistake.", ""],
  ["blocker: ~~a~~ b is wrong", "B"],
  ["~~blocker~~ nit: a", "M"],
  ["- ~~blocker~~ nit: a", ""],
  ["### Blockers\n- ~~a~~ done now\n  - detail\n- b", "B"],
  ["### Blockers\n1. ✅ **~~a~~** done now", ""],
  ["- [x] blocker: a\n  - blocker: b\n- [ ] major: c", "I"],
  ["1. [X] **Blocker:** a", ""],
  ["- [x] nit: a\nblocker: b", "B"],
  ["> blocker: a\n>> major: b\n   > nit: c", ""],
  ["- > blocker: a", ""],
  ["> Is this safe?\nblocker: no, it is not", "B"],
  ["> - [x] a\nblocker: b", "B"],
  ["> <details><summary>Legend</summary>\n\nblocker: a", "B"],
  ["<blockquote>\nblocker: a\n</blockquote>\n\nnit: b", "M"],
  ["> [!IMPORTANT]\n> Read the guide first.", ""],
  ["> [!note]\n> nit: a\n>\n> major: b", "MI"],
  ["> [!WARNING]\n> ### Blockers\n> - a\n> - b", "BB"],
  ["> [!TIP]\n> > blocker: a", ""],
  ["> > [!CAUTION]\n> > blocker: a", ""],
  ["> You said:\n> [!CAUTION]\n> blocker: a", ""],
  ["> ### [!CAUTION]blocker: a", ""],
  ["> [!DANGER]\n> blocker: a", ""],
  ["nit: a\n\nOn Monday, developer wrote:\nblocker: b", "M"],
  ["nit: a\n\n> On 3 May 2026, at 10:00, developer wrote:\n\nblocker: b", "M"],
  ["nit: a\n\nOn Tue, 3 Mar 2026 at 09:14, developer <\nmail@example.com> wrote:\n\nblocker: b", "M"],
  ["On Tue, 3 Mar 2026, developer <mail@example.com> wrote:\nblocker: b", ""],
  ["nit: a\n-----Original Message-----\nblocker: b", "M"],
  ["nit: a\n________________________________\nFrom: developer\n\nblocker: b", "M"],
  ["nit: a\n\n___\n\nblocker: b", "MB"],
  ["```\nOn Monday, developer wrote:\n```\nblocker: b", "B"],
  ["<!--\nOn Monday, developer wrote:\n-->\nblocker: b", "B"],
  ["On line 5 you wrote:\n> x = 1\n\nblocker: b", "B"],
]);

rule("labels", [
  ...[
    "**Blocker:** a",
    "**Blocker**: a",
    "__Blocker:__ a",
    "*Blocker*: a",
    "_Blocker:_ a",
    "***Blocker:*** a",
  ]
    .concat([
      "**Blocker:**a",
      "**Blocker：**これ",
      "blocker：a",
      "Blocker : a",
      "**Blocker: a**",
      "blocker:it leaks",
    ])
    .concat(["blocker - a", "Blocker – a", "Blocker — a", "**Blocker** - a", "**Blocker -** a", "P0 -- a"])
    .concat(["[blocker] a", "**[P0]** a", "[**P0**] a", "(blocking) a", "[blocker]: broken", "[P0][auth] a"])
    .concat([
      "**BLOCKER** a",
      "__must fix__ a",
      "**🔴 Critical** a",
      "<b>Blocker</b> a",
      "**Critical** issue in a",
    ])
    .concat([
      "# blocker: a",
      "* blocker: a",
      "+ blocker: a",
      "3) blocker: a",
      "- [ ] 🚨 **Blocker:** a",
      "• P0: a",
    ])
    .concat([
      ":rotating_light: blocker: a",
      "⛔️ blocker: a",
      "1️⃣ blocker: a",
      "👩‍💻 blocker: a",
      "Blocker 🚨: a",
    ])
    .concat([
      "### 2. [critical] a",
      "**1. Blocker:** a",
      "Notes\n2. blocker: a",
      "\u00A0blocker:\u00A0a",
      "\\[P0\\] a",
    ])
    .concat([
      "blocker: `a`",
      "blocker: `None`",
      "blocker: #12",
      "blocker: 3 tests fail",
      "blocker: 500 errors",
    ])
    .concat([
      "a<br>blocker: b",
      "<p>blocker: a</p>",
      "blocker: ![shot](a.png)",
      "[blocker] [a](https://a.example)",
    ])
    .map((body): [string, string] => [body, "B"]),
  ["blocker: a\nmajor: b\nnit: c\nnit: d", "BIMM"],
  ["nit: not a blocker: only style", "M"],
  ["[nit] [blocker] a", "M"],
  ["- major: a\n  - why\n  - nit: b\n- nit: c", "IM"],
  ["- `cart.ts`\n  - major: a\n  - nit: b", "IM"],
  ["- nit: a\n  - blocker: b", "MB"],
  ["🔴 this leaks", ""],
  ["🔴 nit: a", "M"],
  ["[Important](https://example.com) is the guide", ""],
  ["**Important to know** this is cached", ""],
  ["**High**-level view", ""],
  ["*Important* to know", ""],
  ["high::Queue is fine\nmajor:minor is the format\nlow-level - fine", ""],
  ['"blocker: a" is what I would write\n// TODO: remove', ""],
]);

rule("decorations", [
  ["nit (blocking): a\npraise(blocking): b\n**suggestion (security, blocking):** c", "BBB"],
  ["**question** (Blocking): a", "B"],
  ["issue (non-blocking): a\ntodo (if-minor): b\nchore(nit): c\nblocker (optional): d", "MMMM"],
  ["issue (non blocking): a", "M"],
  ["note (non-blocking): a\nthought (nit): b", ""],
  ["issue (security): a\nsuggestion (bug_risk, ux): b\nnit (blocking-io): c", "IMM"],
  ["issue (blocking):\nThe lock is never released.", "B"],
  ["suggestion (blocking):\n```suggestion\na\n```", "B"],
]);

rule("prose", [
  ["Not a blocker: I only wondered.", ""],
  ["The critical path: parse, then check.", ""],
  ["Important to say that this works.", ""],
  ["Low-hanging fruit: none.", ""],
  ["I think this is\nimportant\nto know.", ""],
]);

rule("sections", [
  ["### 🟠 Major issues (2)\n- a\n- b", "II"],
  ["## **Critical:**\n1. a\n   - x\n\n   more\n   ```\n   y\n   ```\n2. b", "BB"],
  ["### Must fix 🚨\n* a", "B"],
  ["Minor:\n- a\n- b\n\nBlockers:\n- c", "MMB"],
  ["**Blockers**\n- a\n**Nits**\n- b", "BM"],
  ["**Blockers** (2)\n- a\n- b\n\n**Testing**\n- c", "BB"],
  ["Blockers:\n- a\nQuestions:\n- b", "B"],
  ["**Blockers**\n- a\n\n###### Other\n- b", "B"],
  ["**Blockers**\n- a\n\n<details><summary>Log</summary>\n\n- b\n</details>", "B"],
  ["**Blockers**\n- **Token is logged**\n- **Key is committed**", "BB"],
  ["**BLOCKER**\nThe token is logged.\n\nIt is also cached.", "B"],
  ["**Blocker:**\n**The token is logged**", "B"],
  ["BLOCKER\nThe token is logged.", "B"],
  ["[P1]\nThe token is logged.", "I"],
  ["- **Blockers**\n  - a\n  - b\n- Nits:\n  - c\n- other", "BBM"],
  ["- **Blocker:**\n  The token is logged.", "B"],
  ["## Critical\n### a\n- x\n- y\n#### deeper\n### b\n## Other\n### c", "BB"],
  ["## Critical\n### a\n**Suggestion:** x\n\n**Issue:** y\n\n**Severity:** High", "B"],
  ["## Critical\n### a\n### nit: b\n### Question: c", "BM"],
  ["## Critical\n### ~~a~~\ntext\n### b", "B"],
  ["## Critical\n### Security\nNone found.", ""],
  ["## Critical\n- a\n### Minor\n- b", "BM"],
  ["## Issues\n### Critical\n- a\n### Low\n- b\n## Summary\n- c", "BM"],
  ["### Critical\nThese two:\n- a\n- b\n\nThanks!", "BB"],
  ["### Critical\n- a\n\n---\n\n- b", "BB"],
  ["### Critical\n**auth.go**\n- a\n- b", "BB"],
  ["### Critical\n- a\n\n**Strengths**\n- b", "B"],
  ["### Critical\n**Token is logged**\n\nIt is in the header.", "B"],
  ["### Critical\n**Token is logged**", "B"],
  ["### Critical\n**1. a**\ntext\n- x\n\n**2. b**\ntext", "BB"],
  ["### Critical\n**Issue:** a\n**Fix:** b", "B"],
  ["### Critical\nblocker: a\n\nIt is in the header.", "B"],
  ["### Critical\nNote: a\n\nThe token is logged.", "B"],
  ["### Critical\nnit: a\nb", "M"],
  ["### Critical\n~~a~~ Fixed.", ""],
  ["### Critical\nNo critical issues were found in this PR.", ""],
  ["### Critical\n1. **a**\n   **Suggestion:** x\n   - nit: y\n2. b", "BB"],
  ["### Critical\n1. a\n\n   **Suggestion:**\n   ```\n   x\n   ```", "B"],
  ["### Nits\n- a\n- blocker: b\n- question: c\n- praise: d", "MB"],
  ["### Blockers\n- [ ] a\n- [x] b", "B"],
  ["### Blockers\nThese must change:\n- [x] a", ""],
  ["### Blockers\n> a", ""],
  ["### Blockers\n```\nx\n```", "B"],
  ["### Summary\n- a\n- major: b\n### Pre-existing\n- c\n### Issues\n- d\n### TODO\n- e", "I"],
  ["Issues:\n- a\n\n**TODO**\n- b", ""],
  ["### Critical path\n- a\n### Important files\n- b", ""],
  ["### Major: a\n- x\n- nit: y\n\n#### Suggestion\nz\n### nit: b", "IM"],
  ["### nit: a\n\nblocker: b", "MB"],
  ["<details><summary>Nits (2)</summary>\n\n- a\n- b\n\n</details>\n\n- c", "MM"],
  ["<details>\n<summary><b>🔴 Blockers</b></summary>\n- a\n- b\n</details>\nThanks\n- c", "BB"],
  ["<details>\n    <summary>\n    Blockers\n    </summary>\n    The token is logged.\n</details>", "B"],
  ["<details>\n<summary>\nBlockers\n</summary>\n\n- a\n- b\n</details>", "BB"],
  ["<details><summary>Blockers</summary><blockquote>\n\n- a\n\n</blockquote></details>", "B"],
  ["<details><summary>Log</summary>\n```\nblocker: a\n```\n</details>\nnit: b", "M"],
  ["<details><summary>Review</summary>\nblocker: a\n</details>", "B"],
  ["<details><summary>Major: a</summary>\n\nnit: x\n</details>\n\nnit: b", "IM"],
  [
    "<details><summary>Major</summary>\n\n- a\n\n<details><summary>Nits</summary>\n\n- b\n</details>\n\n- c\n</details>",
    "IMI",
  ],
  ["<details><summary>Blockers</summary>\n\n### a\n- x\n### b\n</details>", "BB"],
  ["### Critical\n<details><summary>Show</summary>\n\n- a\n- b\n</details>", "BB"],
  ["### Critical\n- a\n\n<details><summary>Steps</summary>\n\n1. x\n2. y\n</details>", "B"],
  ["<h3>Blockers</h3>\n<ul>\n<li>a<ul><li>x</li></ul></li>\n<li>b</li>\n</ul>", "BB"],
  ["Blockers\n--------\n- a\n\nOther\n-----\n- b", "B"],
  ["Blockers\n========\n- a", "B"],
  ["major: a\n---\nnit: b", "IM"],
  ["major: a\nnit: b\n---", "IM"],
  ["### Blockers\nThe token is logged\n---\nThanks", "B"],
]);

rule("empty labels and counts", [
  ...[
    "None",
    "none.",
    "_None found_",
    "**N/A**",
    "Nothing",
    "-",
    "—",
    "No issues found.",
    "None 🎉",
    "No blockers",
  ].flatMap((text): [string, string][] => [
    [`Blockers: ${text}`, ""],
    [`### Blockers\n${text}\n### Nits\n- a`, "M"],
    [`**Blockers:**\n- ${text}`, ""],
  ]),
  ["blocker:", ""],
  ["Blockers:\n-\n\nNits:\n- a", "M"],
  ["### Blockers\n<!-- list them -->\n### Nits", ""],
  ["**Blockers**\n\n**Strengths**\n- a", ""],
  ["### Blockers\nNone.\n\nShip it.", ""],
  ["blocker: none of the tests run", "B"],
  ["blocker: nothing closes the file", "B"],
  ["blocker: no retry when the key is not found", "B"],
  ["nit:\n```suggestion\na\n```", "M"],
  ["typo:\n```suggestion\na\n```", "M"],
  ["nit:\n```suggestion\n```", "M"],
  ["**Blocker** (the key is logged)", "B"],
  ["**Blockers** (0)\n\n**Nits** (none)", ""],
  ["Critical: 0, Nice to have: 2", ""],
  ["**typo:**\n\n```suggestion\na\n```", "M"],
  ["- **Critical:** 3\n- High - 2\n- [P2] 1", ""],
  ["Major: 1, Minor: 3\nCritical: 2 | High: 0 | Low: 4\nP0: 1 · P1: 2 / P2: 3\nBlockers: 1 Nits: 2", ""],
  ["🔴 **Critical:** 1 🟠 **Major:** 2", ""],
  ["1 critical, 2 minor\nIssues: 1 critical and 2 minor", ""],
  ["Critical: 2 high-value orders were lost", "B"],
]);

rule("the Severity field", [
  ["Severity: critical\nThe token is logged.", "B"],
  ["- **Severity**: 🟠 Major\n- **File**: a", "I"],
  ["_Severity:_ **low**", "M"],
  ["### a\nSeverity: High\n### b\nSeverity: P3", "IM"],
  ["### Minor: a\nSeverity: Critical", "M"],
  ["### Critical\n1. a\nSeverity: Critical\n2. b", "BB"],
  ["### Critical\nSeverity: Critical\n\nThe token is logged.", "B"],
  ["### Critical\nSeverity: Critical", "B"],
  ["1. a\n   - Severity: High\n2. b\n   - Severity: Low", "IM"],
  ["**Severity: High**\n---", "I"],
  ["Severity: info\nSeverity: unknown\nSeverity: high values are dropped\nThe severity: high", ""],
]);

rule("tables", [
  ["Severity | Note\n--- | ---\n**Blocker** | a\n🟡 nit | critical b\ninfo | c", "BM"],
  ["Found these:\n| What | **Level** |\n|:-|-:|\n| a | High (P1) |\n| b | :red_circle: P0 |", "IB"],
  [
    "| Priority | What | Status |\n|-|-|-|\n| P0 | a | ✅ Resolved |\n| P0 | b | done |\n| P1 | c | Not fixed |",
    "I",
  ],
  ["| # | Severity | What |\n|-|-|-|\n| 1 | ~~P0~~ P2 | a |\n| ~~2~~ | P0 | b |\n| 3 | P1 | c ~~d~~ |", "I"],
  ["| What | Severity |\n|-|-|\n| ~~a~~ gone | P0 |", ""],
  ["| Severity | Open | Fixed |\n|-|-|-|\n| P0 | **1** | 2 |\n| Total | 1 | 2 |", ""],
  ["| Level | Definition |\n|-|-|\n| P0 | Stop |", ""],
  ["| Critical | Major |\n|-|-|\n| 1 | 2 |", ""],
  ["| File | Risk |\n|-|-|\n| a | High |", ""],
  ["| Severity | What |\n|-|-|\n| Low | `a \\| b`<br>blocker: c |\nblocker: d", "MB"],
  ["### Critical\n| Severity | What |\n|-|-|\n| High | a |", "I"],
  ["<table><tr><th>Severity</th><th>What</th></tr>\n<tr><td>Critical</td><td>a</td></tr></table>", "B"],
  ["<table><tr><td>\n\nblocker: a\n\n</td></tr></table>", "B"],
]);

rule("legends and repeats", [
  ["### Legend\n- blocker: must change\n#### Critical\n- a\n### Findings\nnit: b", "M"],
  ["**Legend:**\n- **Blocker** must change\n\n**Blockers**\n- a", "B"],
  ["Legend:\nblocker: must change", ""],
  ["<details><summary>♻️ Duplicate comments (1)</summary>\n\nblocker: a\n</details>\n\nmajor: b", "I"],
  ["## Duplicates\n| Severity | What |\n|-|-|\n| P0 | a |\n\nSeverity: High", ""],
]);

rule("settled forms", [
  ["LGTM, nit: a", "M"],
  ["@developer blocker: a", "B"],
  ["Rename this (nit)", "M"],
  ["It calls read (blocking)\nPass a name (optional)", ""],
  ["Blocker: fixed\nMajor: done in 4be19c2.", ""],
  ["blocker: fixed sizes overflow", "B"],
  ["Bug: a\nWarning: b", "I"],
  ["### Critical\n1. **Bug:** a", "B"],
  ["### Bug: a\nSeverity: Critical", "B"],
  ["[must] a\n[should] b\n[imo] c\n[nits] d\n[ask] e\nmust: f", "BIMM"],
  ["Bloquant : a", ""],
  ["### Critical\n| File | Problem |\n|-|-|\n| a | b |\n| c | d |", "BB"],
]);

describe("deep nesting", () => {
  const stairs = Array.from({ length: 150 }, (_, depth) => `${"  ".repeat(depth)}- a\n`).join("");
  test.each([
    ["in bullets", `${"- ".repeat(500)}blocker: a`],
    ["after bullets", `${"- ".repeat(500)}a\n\nblocker: a`],
    ["after a staircase", `${stairs}\nblocker: a`],
    ["at the foot of a staircase", `${stairs}${"  ".repeat(150)}- blocker: a`],
    ["after quotes", `${">".repeat(500)} a\n\nblocker: a`],
    ["in folds", `${"<details><summary>a</summary>\n".repeat(500)}\nblocker: a`],
    ["after brackets", `${"[".repeat(500)}\nblocker: a`],
    ["after emphasis", `${"*a **b ".repeat(500)}\nblocker: a`],
  ])("does not hide a BLOCKER %s", (_, body) => {
    expect(read(body).findings.map(({ severity }) => severity)).toEqual(["BLOCKER"]);
  });
});

describe("what a reading says", () => {
  test("a finding has its title, its line and its reason", () => {
    expect(read("`a\nb`\n**Blocker:** `token` is _logged_\n\n### Nits\n1. Sort these").findings).toEqual([
      { severity: "BLOCKER", title: "token is logged", line: 3, why: 'the label "Blocker"' },
      { severity: "MINOR", title: "Sort these", line: 6, why: 'it is under the title "Nits"' },
    ]);
  });

  test.each([
    ["### Leak in the pool\n**File:** a\n**Severity:** High", "Leak in the pool"],
    ["Severity: High\n\nThe pool leaks.", "The pool leaks."],
    ["| Severity | File | Finding |\n|-|-|-|\n| High | `src/a/long/path.ts` | Leak |", "Leak"],
    [`nit: a${"😀".repeat(100)}`, `a${"😀".repeat(59)}…`],
  ])("%j is titled %j", (body, title) => {
    expect(read(body).findings[0]?.title).toBe(title);
  });

  test("a label that raises nothing still marks the comment as labelled", () => {
    expect(read("praise: neat")).toMatchObject({ findings: [], labelled: true });
    expect(read("Neat.\n> nit: a")).toMatchObject({ findings: [], labelled: false });
  });

  test("severity words that did not count are explained", () => {
    expect(read("> blocker: a\n\nNot a blocker.\n\n- [x] nit: b\n\nMajor: 2").ignored).toEqual([
      { line: 1, why: "it is quoted" },
      { line: 3, why: "it is prose, not a label at the start of a line" },
      { line: 5, why: "its task is ticked" },
      { line: 7, why: "it is a count" },
    ]);
  });
});
