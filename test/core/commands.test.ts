import { expect, test } from "vitest";
import { COMMAND_HELP } from "../../src/core/commands/parse/command.ts";
import { parseCommands } from "../../src/core/commands/parse/parse.ts";

const commands = (body: string) =>
  parseCommands(body).map((line) => (line.kind === "command" ? line.command : line));

test.each([
  ["/review", { name: "review" }],
  ["/Review please", { name: "review" }],
  ["/slicewise review", { name: "review" }],
  ["/uat", { name: "uat" }],
  ["  /UAT \u00A0 Accept  \r\n", { name: "uat-accept" }],
  ["\u00A0/uat accept.", { name: "uat-accept" }],
  ["Looks right.\n/sw uat accept!\nThanks", { name: "uat-accept" }],
  ["/uat accept\n---", { name: "uat-accept" }],
  ["- checked\n/uat accept", { name: "uat-accept" }],
  ["> Ready?\n\n/uat accept", { name: "uat-accept" }],
  ["> Ready?\n>\n/uat accept", { name: "uat-accept" }],
  ["```\nlog\n```\n/uat accept", { name: "uat-accept" }],
  ["<!-- a -->\n/uat accept", { name: "uat-accept" }],
  ["/uat fix: use *two*  spaces &amp; `x`", { name: "uat-fix", text: "use *two*  spaces &amp; `x`" }],
  ["/sw fix", { name: "fix", text: "" }],
  ["/sw fix this, please!", { name: "fix", text: "" }],
  ["/sw fix: B1, and keep the API", { name: "fix", text: "B1, and keep the API" }],
  ["/sw fix\n- a\n- b", { name: "fix", text: "- a\n- b" }],
  ["/uat fix --force is ignored", { name: "uat-fix", text: "--force is ignored" }],
  ["/uat fix .env is read twice", { name: "uat-fix", text: ".env is read twice" }],
  ["/uat fix\r\n\r\n- a\r\n- b\r\n", { name: "uat-fix", text: "- a\n- b" }],
  [
    "/uat fix a\n```\n/sw stop\n--\n```\n/usr/bin too",
    { name: "uat-fix", text: "a\n```\n/sw stop\n--\n```\n/usr/bin too" },
  ],
  ["/uat defer a\n\n-- \nmaintainer", { name: "uat-defer", text: "a" }],
  ["/uat defer a\n\nSent from my iPhone", { name: "uat-defer", text: "a" }],
  ["/sw answer a\n\nOn Monday, slicewise wrote:\n/sw stop", { name: "answer", text: "a" }],
  ["/sw answer", { name: "answer", text: "" }],
  [
    "/sw waive b1, I2 and m30 b1: known, see #4",
    { name: "waive", ids: ["B1", "I2", "M30"], reason: "known, see #4" },
  ],
  ["/sw waive all Agreed in review", { name: "waive-all", reason: "Agreed in review" }],
  ["/sw waive ALL: only a prototype", { name: "waive-all", reason: "only a prototype" }],
  ["/sw waive `B1`\nfalse alarm", { name: "waive", ids: ["B1"], reason: "false alarm" }],
  ["/sw waive I1 i18n comes later", { name: "waive", ids: ["I1"], reason: "i18n comes later" }],
  ["/sw base develop", { name: "base", branch: "develop" }],
  ["/SW Base: `Release/1.x`.", { name: "base", branch: "Release/1.x" }],
  ["/sw base “v2.0”, please", { name: "base", branch: "v2.0" }],
  ["/sw base refs/heads/next\nIt is a backport.", { name: "base", branch: "next" }],
  ["/sw budget 5", { name: "budget-rounds", rounds: 5 }],
  ["/sw budget Unlimited", { name: "budget-rounds", rounds: "unlimited" }],
  ["/sw budget $12.50", { name: "budget-usd", usd: 12.5 }],
  ["/sw budget $1,000", { name: "budget-usd", usd: 1000 }],
  ["/sw size 800", { name: "size", lines: 800 }],
  ["/sw size: 1,200 lines, please", { name: "size", lines: 1200 }],
  ["/sw retry", { name: "retry", text: "" }],
  ["/sw replan smaller slices", { name: "replan", text: "smaller slices" }],
  ["/sw stop, wrong issue", { name: "stop" }],
  ["/sw lessons", { name: "lessons" }],
  ["/sw forget l12-1, `L3-2` and L12-1.", { name: "forget", ids: ["L12-1", "L3-2"] }],
  ["/sw help", { name: "help" }],
  ["/sw", { name: "help" }],
])("%j is a command", (body, command) => {
  expect(commands(body)).toEqual([command]);
});

test("several commands in one comment each keep their own text", () => {
  expect(commands("/uat defer a\nb\n/sw budget 2\n\n/uat fix c")).toEqual([
    { name: "uat-defer", text: "a\nb" },
    { name: "budget-rounds", rounds: 2 },
    { name: "uat-fix", text: "c" },
  ]);
});

test.each([
  ["/uat acept", "/uat accept"],
  ["/uat accepted", "/uat accept"],
  ["/uat approve", "/uat accept"],
  ["/uta accept", "/uat accept"],
  ["/uat-accept", "/uat accept"],
  ["/sw accept", "/uat accept"],
  ["/uat accept if CI passes", "/uat accept"],
  ["/uat accept?", "/uat accept"],
  ["/uat accept...", "/uat accept"],
  ["/uat accept, but rename it", "/uat accept"],
  ["/uat accept ~~now~~", "/uat accept"],
  ["/uat accept\nif CI passes", "/uat accept"],
  ["/uat fxi the title", "/uat fix the title"],
  ["/uat fix", "/uat fix TEXT"],
  ["/sw fix?", "/sw fix"],
  ["/sw fxi the title", "/sw fix the title"],
  ["/uat defer\n\n-- \nmaintainer", "/uat defer TEXT"],
  ["/sw stpo", "/sw stop"],
  ["/sw stop if it fails", "/sw stop"],
  ["/slicewize stop", "/slicewise stop"],
  ["/reveiw", "/review"],
  ["/waive B1 agreed", "/sw waive B1 agreed"],
  ["/sw waive B1 I2", "/sw waive B1 I2 REASON"],
  ["/sw waive all of them", "/sw waive ID REASON"],
  ["/sw waive all but B1 agreed", "/sw waive ID REASON"],
  ["/sw waive all, except the first", "/sw waive ID REASON"],
  ["/sw waive all the nits for now", "/sw waive ID REASON"],
  ["/sw waive all", "/sw waive all REASON"],
  ["/sw budget -1", "/sw budget 5"],
  ["/sw budget -1", "/sw budget 5"],
  ["/sw budget 1e999", "/sw budget 5"],
  ["/sw budget 40 dollars", "/sw budget $40"],
  ["/sw budget unlimted", "/sw budget unlimited"],
  ["/sw size", "/sw size 800"],
  ["/sw size 0", "/sw size 800"],
  ["/sw size 1.200", "/sw size 800"],
  ["/sw size 100001", "/sw size 800"],
  ["/sw size 900 if it must", "/sw size 800"],
  ["/sw szie 900", "/sw size 900"],
  ["/sw lesson", "/sw lessons"],
  ["/sw memory", "/sw lessons"],
  ["/sw froget L12-1", "/sw forget L12-1"],
  ["/sw forget", "/sw lessons"],
  ["/sw forget L12", "/sw lessons"],
  ["/sw forget L12-1 but not L12-2", "/sw lessons"],
  ["/sw constructor", "/sw help"],
])("%j is a mistake for %j", (body, suggestion) => {
  expect(parseCommands(body)).toEqual([
    { kind: "mistake", typed: body.split("\n")[0], problem: expect.stringMatching(/\.$/), suggestion },
  ]);
});

test.each([
  "/lgtm",
  "/gemini review",
  "/retest",
  "/preview",
  "/reviewer",
  "/usr/bin",
  "/review/a.ts",
  "/sw.js",
  "/swap",
  "/cc maintainer",
  "/review-app",
  "/stop",
  "// uat",
  "/ uat accept",
  "Type /uat accept",
  "`/uat accept`",
  "\\/uat accept",
  "&#47;uat accept",
  "- /uat accept",
  "# /uat accept",
  "    /uat accept",
  "> /uat accept",
  "> Type this:\n/uat accept",
  "> > Type this:\nnow\n/uat accept",
  "> [!NOTE]\n/uat accept",
  "```\n/uat accept",
  "`a\n/uat accept\n`",
  "<!--\n\n/uat accept\n-->",
  "<!--\n/uat accept",
  "a <!--\n/uat accept\n-->",
  "a <!--\n\n/uat accept\n\n-->",
  "<pre>\n\n/uat accept\n</pre>",
  "a <code>\n/uat accept",
  "<code>\n\n/uat accept\n\n</code>",
  "<blockquote>\n\n/uat accept\n\n</blockquote>",
  "<details><summary>a</summary><blockquote>\n/uat accept",
  "~~a\n/uat accept\nb~~",
  "<del>\n\n/uat accept\n\n</del>",
  '<a title="\n/uat accept\n">a</a>',
  "![a\n/uat accept\n](a.png)",
  "On Monday, slicewise wrote:\n\n/uat accept",
  "-----Original Message-----\n/uat accept",
  "____\nFrom: slicewise\n\n/uat accept",
])("%j gets silence", (body) => {
  expect(parseCommands(body)).toEqual([]);
});

const usages = Object.entries(COMMAND_HELP).flatMap(([name, ways]) =>
  Object.keys(ways).map((usage) => ({ name, usage })),
);

test.each(usages)("the help's $usage is read as the command $name", ({ name, usage }) => {
  const typed = usage
    .replace("LINES", "800")
    .replace("ID…", usage.includes("forget") ? "L1-1" : "B1")
    .replace(/N$/, "3");
  expect(commands(typed)).toMatchObject([{ name }]);
});

test.each([
  "/sw base",
  "/sw base develop if it is green",
  "/sw base develop?",
  "/sw base a..b",
  "/sw base -x",
])("%j names no branch", (body) => {
  expect(commands(body)).toMatchObject([{ kind: "mistake", suggestion: "/sw base BRANCH" }]);
});
