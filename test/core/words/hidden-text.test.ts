import { expect, test } from "vitest";
import { parseCommands } from "../../../src/core/commands/parse/parse.ts";
import { raise } from "../../../src/core/findings/findings.ts";
import { observeFindings } from "../../../src/core/findings/observe.ts";
import { wording } from "../../../src/core/findings/parsed-comments.ts";
import { visibleMarkdown } from "../../../src/core/markdown/visible/visible.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import { describeFindings } from "../../../src/core/runs/brief.ts";
import { styleOf } from "../../../src/core/style/style.ts";
import { Turn } from "../../../src/core/turn/turn.ts";
import { comment, PULL, situationOf } from "../gate/situation.ts";

const S = "secret words";
const inTags = (text: string) =>
  text.replace(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));

test.each([
  [`a <!-- ${S} --> b`, "a  b"],
  [`a\r\n\r\n<!--\r\n\r\n${S}\r\n-->\r\nb`, "a\n\nb"],
  [`a\n\n<!-- ${S}\n\n\`\`\`\n${S}\n\`\`\``, "a"],
  [`<div><!--\n\n${S}\n\n\`${S}\`\n\n<!-- --> b`, "<div>\n\n\n\nb"],
  [`> - a <!-- ${S}\n>   ${S} --> b\n>   c`, "> - a  b\n>   c"],
  [`## a <!-- ${S} -->`, "## a"],
  [`<details>\n\`\`\`\n<!-- ${S} -->\n\`\`\`\n</details>`, "<details>\n```\n\n```\n</details>"],
  [`\u200B\`\`\`\n<!-- ${S} -->\n\u200B\`\`\``, "```\n```"],
  [`https://a.test/\`<!-- ${S} -->\``, "https://a.test/``"],
  [`a <?${S}?> <![CDATA[${S}]]> <!X ${S}>`, "a"],
  [`<div>a</ ${S}></div>`, "<div>a</div>"],
  [`a\n\n[//]: # (${S})\n[${S}]: <>\n[b]: c\n  "${S}"`, "a"],
  [`[a][b]\n\n[b]: https://a.test "${S}"`, "[a](https://a.test)"],
  [`[a] [a]\n\n[a]: b.md "${S}"`, "[a](b.md) [a]"],
  [`[a][${S}]\n\n[${S}]: <${S}>`, "[a]()"],
  [`[a](b.md "${S}") ![${S}](c.png '${S}')`, "[a](b.md) ![](c.png)"],
  [`[![${S}](a.png)](b.md)`, "[![](a.png)](b.md)"],
  [`a [](https://a.test/${S.replace(" ", "-")})`, "a"],
  [`[a](https://a.test/${"secret-".repeat(20)})`, "[a]()"],
  [`a\n\n![${"[".repeat(30)}${"]".repeat(30)} ${S}](a.png)`, "a"],
  [`<img alt="${S}" src="a.png" width=9> <b title='> ${S}'>a</b>`, '<img src="a.png"> <b>a</b>'],
  [`a <secret words> b`, "a  b"],
  [`<div title="\n\n${S}\n\n">`, ""],
  [`a <svg><svg></svg>${S}</svg> b`, "a  b"],
  [`<template>\n\n${S}\n\n    ${S}\n\n</template>\n\nb`, "b"],
  [`<style>${S}</style>\n\na <script>${S}</script>`, "a"],
  [`a <video>${S}</video> <rp>${S}\n\nb`, "a\n\nb"],
  [
    `| a | b |\n| - | - |\n| c | d | ${S} |\ne \\| f | g | ${S}`,
    "| a | b |\n| - | - |\n| c | d |\n| e \\| f | g |",
  ],
  [`a | b\n--|--\nc | d <!-- ${S} -->`, "a | b\n--|--\n| c | d  |"],
  [`- \`\`\`js ${S}\n  a\n  \`\`\``, "- ```js\n  a\n  ```"],
  ["~~~secret_words_with_no_space_between\na\n~~~", "~~~\na\n~~~"],
  [`\`\`\`mermaid\ngraph TD\n%% ${S}\n\`\`\``, "```mermaid\ngraph TD\n\n```"],
  [`$a \\phantom{${S}}$ b`, "$a $ b"],
  [`a\n\n[^1]: ${S}\n${S}\n\n    ${S}\n\nb`, "a\n\n\n\nb"],
  [`a[^1] \`[^2]\`\n\n[^1]: b <!-- ${S} -->\n[^1]: ${S}\n[^2]: ${S}`, "a[^1] `[^2]`\n\n[^1]: b"],
  [`a\n\n${">".repeat(30)} <!-- ${S} -->`, "a"],
  [`a${inTags(S)}\n\n\`\`\`\nb${inTags(S)}\n\`\`\``, "a\n\n```\nb\n```"],
  [`🏴${inTags("secret")}\u{E007F} 😀\uFE0F\u{E0101}\u{E0102}`, "🏴 😀\uFE0F"],
  ["a\u200B\u200C\u200D\u2060\u202E\u3164\u001Bb", "ab"],
  ["می\u200C\u200D\u200C\u200Dرود", "می\u200Cرود"],
  ["a&#xE0041;&#917570;&zwnj;&ZeroWidthSpace;b", "ab"],
  ["<p>a&#x000E0041&#xE0042;&shy;</p>", "<p>a</p>"],
])("%j is passed on as %j, with a notice", (typed, text) => {
  const visible = visibleMarkdown(typed);
  expect(visible.text).toBe(text);
  expect(visible.hidden).not.toEqual([]);
});

test.each([
  "# A\r\n\r\n- [ ] b  \r\n- [x] *c* &amp; d < e\r\n\r\n---\r\n",
  `\`<!-- ${S} -->\` and \`\` ![${S}](a) \`\` and \\<!-- ${S} --> and &lt;b&gt;`,
  `\`\`\`html\n<!-- ${S} -->\n<script a="b">&zwnj;</script>\n[a]: b\n\`\`\``,
  `1. a\n\n       <!-- ${S} -->\n\n> \`\`\`\n> <svg>\n> \`\`\``,
  "See [this line](https://github.com/owner/words/blob/4be81f2/src/core/list.ts#L10) and <https://a.test>.",
  "| a | b |\n|:--|--:|\n| `c \\| d` | |\n| e |",
  "- | b\n--|--\nc | d",
  "<details><summary>Log</summary>\n\na[0] costs $5, or $6\n\n</details>",
  "The <script> tag is dropped.\n\nA title\n===",
  "a[^Note]\n\n[^note]: b\n    c",
  "👨‍👩‍👧 👩🏽‍💻 ❤️‍🔥 🏳️‍🌈 1️⃣ ©️ 🏴󠁧󠁢󠁳󠁣󠁴󠁿 🇫🇷",
  "می\u200Cخواهم क्\u200Dष ශ්\u200Dරී അവന്\u200D שלום\u200F! ไทย\u200Bไทย 葛\u{E0100}",
])("%j stays as it was typed", (typed) => {
  expect(visibleMarkdown(typed)).toEqual({ text: typed, hidden: [] });
});

test.each([
  '<img width="640" height="480" alt="Image" src="https://a.test/1" />',
  "![image](https://a.test/1)",
  "\uFEFFa <!-- -->",
  "[a][1]\n\n[1]: https://docs.test/some/page",
])("%j loses nothing that is worth a notice", (typed) => {
  expect(visibleMarkdown(typed).hidden).toEqual([]);
});

test("text that is too costly to parse as GitHub does is left out", () => {
  const { text, hidden } = visibleMarkdown(`> \`\`\`\n${S}\n`.repeat(600));
  expect(text).not.toContain(S);
  expect(hidden).toEqual(["markdown"]);
});

test("a command's text is what GitHub draws of it", () => {
  expect(parseCommands(`/sw retry Be brief. <!-- ${S} -->\n/uat fix <!-- ${S} -->`)).toMatchObject([
    { command: { name: "retry", text: "Be brief." }, hidden: ["comment"] },
    { kind: "mistake", suggestion: "/uat fix TEXT" },
  ]);
});

test("a finding reaches agents as GitHub draws it, from a new ledger or an old one", () => {
  const described = (body: string, { detail = "", isHidden = false } = {}) => {
    const source = { ...comment(1, body), isHidden };
    const turn = new Turn(situationOf({ ...PULL, comments: [source] }));
    const id = raise(turn, {
      pull: 1,
      severity: "BLOCKER",
      source: "writer",
      author: "colleague",
      ...wording(source, `a${inTags(S)}`),
      ...(detail && { detail }),
      comment: { id: source.id, reviewId: null, createdAt: 1, requestsChanges: false },
    });
    return describeFindings(turn, [id])[0];
  };
  const body = `BLOCKER: a <!-- ${S} -->`;
  expect(described(body)).toMatchObject({ title: "a", detail: "BLOCKER: a" });
  expect(described(body, { detail: body })?.detail).toBe("BLOCKER: a");
  expect(described(body, { isHidden: true })?.detail).toBe("");
  expect(described(`BLOCKER: a <!-- ${S.repeat(600)} -->`)?.detail).toBe("BLOCKER: a");
});

test.each([
  `BLOCKER: slow <video>${S}</video>`,
  `BLOCKER: slow $\\phantom{${S}}$`,
  `BLOCKER: slow <svg>${S}</svg>`,
])("the title of %j reaches agents as GitHub draws it", (body) => {
  const pull = { ...PULL, comments: [comment(1, body)] };
  const facts = new Map([[factKey({ kind: "writer", query: { login: "colleague", fresh: false } }), true]]);
  const turn = new Turn({ ...situationOf(pull), facts });
  observeFindings(turn, pull, { isOwn: false });
  const title = describeFindings(turn, ["B1"])[0]?.title;
  expect(title).toContain("slow");
  expect(title).not.toMatch(/secret|words/);

  const { events } = turn.conclude({ isActive: false });
  const titleOnceDeleted = (stored: typeof events) => {
    const ledger = stored.map((event, index) => ({ seq: index + 1, at: 0, event }));
    return describeFindings(new Turn({ ...situationOf(PULL), ledger }), ["B1"])[0]?.title;
  };
  expect(titleOnceDeleted(events)).toBe(title);
  const asReleased = events.map((event) =>
    event.type === "finding.raised"
      ? { ...event, finding: { ...event.finding, visibleTitle: undefined, detail: body } }
      : event,
  );
  expect(titleOnceDeleted(asReleased)).toBe(title);
});

test("a reworded finding has the visible title of its new words", () => {
  const facts = new Map([[factKey({ kind: "writer", query: { login: "colleague", fresh: false } }), true]]);
  const turn = new Turn({ ...situationOf(PULL), facts });
  const titleAfter = (body: string) => {
    const written = comment(1, body);
    const comments = [{ ...written, edit: { at: 2, by: written.author } }];
    observeFindings(turn, { ...PULL, comments }, { isOwn: false });
    return describeFindings(turn, ["B1"])[0]?.title;
  };
  titleAfter("BLOCKER: fast");
  expect(titleAfter(`BLOCKER: slow <video>${S}</video>`)).toMatch(/^slow(?!.*secret)/);
  expect(titleAfter("BLOCKER: wrong")).toBe("wrong");
});

test("a commit's subject reaches agents without its invisible characters", () => {
  const commits = [{ subject: `Sort the list${inTags(S)}`, isByBot: false }];
  expect(styleOf(commits, "auto").examples).toEqual(["Sort the list"]);
});
