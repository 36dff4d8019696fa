/** Times the comment parsers and the defuser on hostile text. */

import { parseCommands } from "../../src/core/commands/parse/parse.ts";
import { KNOWN_REVIEW_BOTS } from "../../src/core/dialects/bots.ts";
import { readComment } from "../../src/core/dialects/read-comment.ts";
import { visibleMarkdown } from "../../src/core/markdown/visible/visible.ts";
import { code, fenced, fit, inline, plain, plainLines, prose } from "../../src/core/markdown/write/defuse.ts";
import type { Comment } from "../../src/core/model/snapshot.ts";
import { withOwnWords } from "../../src/core/words/own-words.ts";
import { atMost, type Figure } from "../rig/figures.ts";

const LONGEST = 65_536;
const LENGTHS = [LONGEST / 4, LONGEST / 2, LONGEST];
const LIMIT_MS = 1000;
/** For times shorter than this, a growth ratio is only noise. */
const MEASURABLE_MS = 25;

/** A start, a unit that is repeated to fill the length, and an end. A long start depends on that length. */
type Shape = readonly [start: string | ((length: number) => string), unit: string, end?: string];

const repeated = (...units: string[]): Shape[] => units.map((unit) => ["", unit]);
const BADGES = '![high](a)![P0 Badge](a)<img alt="P0"><img alt="Action required"><img alt="High severity">';

const MARKDOWN: Shape[] = [
  ...repeated(
    "An ordinary sentence.\n",
    "a\n",
    "\n",
    "[",
    "![",
    "[a](",
    "[a]",
    "*a",
    "**a** ",
    "~~a",
    "`a",
    "` ``",
    "\\",
  ),
  ...repeated(
    "<",
    "<a ",
    '<a b="',
    "<!--",
    "a <!--\n\n",
    "<?",
    "&",
    "&#64;",
    "🔴",
    "_",
    ">",
    "> a\n",
    "> ```\na\n",
  ),
  ...repeated(
    "- ",
    "- a\n",
    "1. ",
    "- > ",
    "# a\n",
    "a\n-\n",
    "___\n",
    "```\n",
    "<details>",
    "<li>a",
    "<br>a",
    "<b>a</b> ",
  ),
  ...repeated("<details><summary>Nits</summary>\n", "On a wrote", "a|b\n-|-\n", `${">".repeat(39)}a\nb\n`),
  ["a", " ", "b"],
  ["<a", " ", "b"],
  ["<img ", "a", ">"],
  ["<img", " ", "a>"],
  ["On ", "a <br>"],
  ["- ".repeat(19), "a\n"],
  [`${"- ".repeat(19)}a`, "\n", "b"],
  [`${"|a".repeat(250)}\n${"|-".repeat(250)}\n`, "|\n"],
  ["a|a\n-|-\n", "|a\n"],
];

const GENERAL: Shape[] = [
  ...repeated(
    "nit: a\n",
    "- nit: a\n",
    "nit:\n",
    "**a**\n",
    "### Nits\n",
    "Severity: low\n",
    ":a",
    "1.",
    "nit ",
    "(nit) ",
  ),
  ["### Nits\n", "- a\n"],
  ["### Nits\n", "**a**\n"],
  ["### Nits\n", "#### a\n"],
  ["Level|a\n-|-\n", "P0|a\n"],
  ["<table><tr><td>Level", "<tr><td>P0"],
  ["nit: ", "1 "],
  ["nit", " ", "a"],
  ["must", "-"],
  ...repeated(
    "### Critical bugs found\n",
    "**a** (High)\n",
    "**blocker: a**\nStatus: Done\n",
    "style nit: a\n",
    "NACK\n",
  ),
  ["### Critical ", "a "],
  ["### a ", "(high "],
  ["### Code review\nFound 9999 issues:\n", "1. a\n"],
];

const BOTS: Shape[] = [
  ...repeated(
    BADGES,
    `${BADGES} a\n`,
    "**Low Severity**\n",
    "Severity: LOW\n",
    "<!-- devin-review-comment -->",
  ),
  ["<details><summary>Nitpick comments (1)</summary>\n\n", "`1`: a\n"],
  [`${"<details><summary>Open (1)</summary>".repeat(40)}\n\n`, `\`1\`: ${BADGES}\n`],
  [`${BADGES}\n\n`, "<summary>1. a</summary>"],
  [`<details><summary>Open (1)</summary>\n\n`, '<img alt="Low severity">[a](b)'],
  ["**Suggestion:** ", "[a, "],
  ["_", " ", "a|"],
  ["```diff\n", " ```\n"],
  ["", ">", "a"],
  ["**Outside diff range comments**\n\n", "<details><summary>Major · <code>a</code></summary></details>\n"],
  ["<details><summary>Additional Comments</summary>\n\n", "**`a`**\nb\n"],
  ["<details><summary>outside of the diff</summary><details>\n\n", "> HIGH RISK\n"],
  ["", "<details><summary>⚠️ <b>a:</b> b</summary>\n"],
];

const COMMANDS: Shape[] = [
  ...MARKDOWN.map(([start, unit, end = ""]): Shape => [start, unit, `${end}\n/sw`]),
  ...repeated("/uat fix a\n", "/sw stpo\n", "/"),
  ["/", "a"],
  ["/uat accept", " ", "a"],
  ["/uat fix", "\n", "a"],
  ["/sw stop", "? ", "a"],
  ["/sw waive ", "B1 "],
  ["/sw waive", " ", "a"],
];

const DEFUSING = [
  ...MARKDOWN,
  ...repeated("fix ", "fix-", "@a", "a-", "[skip ", "/a\n", "`a|b`", "`", "~"),
  ["fix", " ", "a"] as const,
];

const HIDING: Shape[] = [
  ...MARKDOWN,
  ...repeated(
    "[a](b)",
    "[a]: b\n",
    "[^a]: b\n",
    "[^",
    "<svg>",
    "<div a=",
    "<div a='",
    "\u200D",
    "👨\u200D",
    "`a`www.",
    "$\\phantom",
  ),
  ["[a]: b\n\n", "[a]"],
  [(length) => `[a]: ${"b".repeat(length / 2)}\n\n`, "[a]"],
  [(length) => `[a]: b "${"b ".repeat(length / 4)}"\n\n`, "[a]"],
  ["[a]: b '", "a\n"],
  ["```mermaid\n", "accDescr "],
  ["```\n", "\n", "a"],
];

const MAIL: Shape[] = [
  ...MARKDOWN,
  ...repeated(
    "From: a@b.c\n\n",
    "---\n\n",
    "1:11 2026\n",
    "> a\n\nnit: a\n\n",
    "/sw stop\n\n> a\n\n",
    "a@",
    ": [a/",
    "http://",
  ),
];

/** Reads a comment as if Slicewise had posted what `isPosted` accepts. */
const ownWords = (isByEmail: boolean, isPosted: (print: number) => boolean) => (body: string) =>
  withOwnWords({ author: { isBot: false }, body, isByEmail } as Comment, isPosted, () => false);

interface Job {
  readonly name: string;
  readonly shapes: readonly Shape[];
  readonly calls: readonly ((text: string) => unknown)[];
}

const reader = (author: string, kind: "inline" | "review") => (body: string) =>
  readComment({ author, kind, body });

const OWN = {
  BLOCKER: Array.from({ length: 50 }, (_, n) => `s${n}`),
  MINOR: ["a b a b a c", "**s1**", "🌱"],
};
const TAUGHT = { labels: OWN, markers: { house: { ...OWN, fixed: ["mended"] } }, unlabelled: {} };

const JOBS: Job[] = [
  { name: "general rules", shapes: [...MARKDOWN, ...GENERAL], calls: [reader("maintainer", "review")] },
  ...KNOWN_REVIEW_BOTS.map((name) => ({
    name,
    shapes: BOTS,
    calls: [reader(name, "inline"), reader(name, "review")],
  })),
  {
    name: "a team's labels and markers",
    shapes: [...GENERAL, ...repeated("s1 a\n", "s1\n- a\n", "s", "**s1", "a b "), ["s1\n", "- a\n"]],
    calls: (["inline", "review"] as const).map(
      (kind) => (body: string) => readComment({ author: "house[bot]", kind, body }, { taught: TAUGHT }),
    ),
  },
  { name: "commands", shapes: COMMANDS, calls: [parseCommands] },
  { name: "hidden text", shapes: HIDING, calls: [visibleMarkdown] },
  {
    name: "echoes and e-mails",
    shapes: MAIL,
    calls: [ownWords(true, () => false), ownWords(true, () => true), ownWords(false, () => true)],
  },
  { name: "defusing", shapes: DEFUSING, calls: [inline, prose, code, fenced, plain, plainLines] },
  {
    name: "defusing with a cut",
    shapes: DEFUSING,
    calls: [(text) => prose(text, text.length / 2), (text) => fit(text, text.length / 2)],
  },
];

function startOf([start]: Shape, length: number): string {
  return typeof start === "string" ? start : start(length);
}

function build(shape: Shape, length: number): string {
  const [start, [, unit, end = ""]] = [startOf(shape, length), shape];
  return start + unit.repeat(Math.floor((length - start.length - end.length) / unit.length)) + end;
}

/** Measures CPU time, which other work on the machine changes little. It includes the collector's threads. */
function cpuMs(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function measure(call: (text: string) => unknown, shape: Shape) {
  const first = cpuMs(() => call(build(shape, LONGEST)));
  const best = (text: string) => Math.min(...[1, 2, 3].map(() => cpuMs(() => call(text))));
  const times = first < MEASURABLE_MS ? [] : LENGTHS.map((length) => best(build(shape, length)));
  const [shortest = 0, , longest = 0] = times;
  const growth = longest < MEASURABLE_MS ? 0 : Math.sqrt(longest / shortest);
  return { shape: JSON.stringify(shape.with(0, startOf(shape, 8))).slice(0, 44), first, times, growth };
}

/** This row also prints a table of the shapes behind its figure, to standard error. */
export async function comments(): Promise<Figure[]> {
  console.error("CPU milliseconds; growth is per doubling, so 2 is linear.\n");
  console.error(
    `| Job | Shapes | Worst first run | Its shape | Best of 3 at ${LENGTHS.join(", ")} | Worst growth | Its shape |`,
  );
  console.error("|---|---|---|---|---|---|---|");
  let value = 0;
  for (const { name, shapes, calls } of JOBS) {
    const results = shapes.flatMap((shape) => calls.map((call) => measure(call, shape)));
    const slowest = results.reduce((a, b) => (b.first > a.first ? b : a));
    const steepest = results.reduce((a, b) => (b.growth > a.growth ? b : a));
    const growth = steepest.growth ? [steepest.growth.toFixed(1), steepest.shape] : ["-", "-"];
    const times = slowest.times.map(Math.round).join(", ") || "-";
    console.error(
      `| ${[name, shapes.length, Math.round(slowest.first), slowest.shape, times, ...growth].join(" | ")} |`,
    );
    value = Math.max(value, slowest.first);
  }
  const target = atMost(LIMIT_MS, value, " ms");
  return [{ measure: "The slowest hostile comment of 65,536 characters", unit: "ms", value, target }];
}
