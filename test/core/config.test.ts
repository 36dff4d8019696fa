import fc from "fast-check";
import { expect, test } from "vitest";
import { withDefaults } from "../../src/core/config/merge.ts";
import { MAX_CONFIG_BYTES, parseFile } from "../../src/core/config/parse.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { AGENT_NAMES } from "../../src/ticket/agents.ts";

function parseConfig(bytes: Uint8Array) {
  const file = parseFile(bytes);
  return file.ok ? { ok: true as const, config: withDefaults(file.settings) } : file;
}

const parse = (text: string) => parseConfig(new TextEncoder().encode(text));

test.each([
  ["an empty file", "", {}],
  ["only comments", "# nothing yet\n---\n", {}],
  ["empty sections", "verify:\ngate:\nreview:\n  rounds:\nroles:\n  scout:\nlimits: {}\n", {}],
  [
    "a BOM and CRLF",
    "\uFEFFverify:\r\n  - npm test\r\nmerge: manual\r\n",
    { verify: ["npm test"], merge: "manual" },
  ],
  ["bare CR", "verify: x\rmerge: manual\r", { verify: ["x"], merge: "manual" }],
  [
    "a comma within a command",
    "verify: pytest --cov=a,b -k 'x, y'",
    { verify: ["pytest --cov=a,b -k 'x, y'"] },
  ],
  ["a comment after quotes", `verify: echo "it's" # "all"`, { verify: [`echo "it's"`] }],
  ["a path with a space", "protected: [design files/]", { protected: ["design files/"] }],
  ["a list with no spaces", "verify: [npm test,npm run lint]", { verify: ["npm test", "npm run lint"] }],
  ["a glob with braces", 'protected: "*.{pem,key}"', { protected: ["*.{pem,key}"] }],
  ["curly quotes that are meant", "verify: 'grep “x” a' # it’s\u00A0“so”", { verify: ["grep “x” a"] }],
  [
    "a line that a formatter wrapped",
    `verify:\n  - ${"x".repeat(70)}\n    --all`,
    { verify: [`${"x".repeat(70)} --all`] },
  ],
  ["a command that goes on", "verify: make &&\n  make test", { verify: ["make && make test"] }],
  ["tabs that do not indent", "verify:\tnpm test\t# all", { verify: ["npm test"] }],
  ["a command that YAML 1.1 would read as false", "verify: no", { verify: ["no"] }],
  ["an effort in capitals", "roles: { scout: { effort: High } }", { roles: { scout: { effort: "high" } } }],
  ["on", "review: { auto: ON }", { review: { ...DEFAULT_CONFIG.review, auto: true } }],
  ["one string for a list", "verify: npm test", { verify: ["npm test"] }],
  ["an empty entry", "verify:\n  - npm test\n  -\n", { verify: ["npm test"] }],
  ["a block of text", "verify: |\n  cd web\n  npm test\n", { verify: ["cd web\nnpm test"] }],
  [
    "text that looks like something else",
    "setup: [true]\nmodels: { large: 4.10 }",
    { setup: ["true"], models: { large: "4.10" } },
  ],
  [
    "one vendor reviewing another",
    "agent: Codex\nroles: { reviewer: { agent: claude } }",
    { agent: "codex", roles: { reviewer: { agent: "claude" } } },
  ],
  [
    "any letter case in a choice",
    "agent: Claude\nresearch: DEEP\ngate: { slices: blocker }\nreview: { rounds: Unlimited }",
    {
      research: "deep",
      gate: { ...DEFAULT_CONFIG.gate, slices: "BLOCKER" },
      review: { ...DEFAULT_CONFIG.review, rounds: "unlimited" },
    },
  ],
  [
    "yes, and quoted numbers",
    'review: { auto: yes, reviewers: "1", rounds: 0, bots: [] }',
    { review: { ...DEFAULT_CONFIG.review, auto: true, reviewers: 1, rounds: 0, bots: [] } },
  ],
  [
    "an alias",
    "agent: &mine { command: ./agent }\nroles: { scout: { agent: *mine, tier: Large } }",
    { agent: { command: "./agent" }, roles: { scout: { agent: { command: "./agent" }, tier: "large" } } },
  ],
])("reads %s", (_name, text, settings) => {
  expect(parse(text)).toEqual({ ok: true, config: { ...DEFAULT_CONFIG, ...settings } });
});

test.each([
  ["\nverfy: [x]", 'Line 2: "verfy" is not a setting. Did you mean verify?'],
  ["Verify: [x]", "Did you mean verify?"],
  ["limits:\n  slice_lines: 9", 'Line 2: "slice_lines" is not a setting of limits. Did you mean sliceLines?'],
  ["review:\nrounds: 2", 'Line 2: "rounds" is not a setting. Indent it under review.'],
  ["review:\n  merge: auto", "It belongs at the top level"],
  ["models: { enormous: x }", "Use small, medium or large."],
  ["prices: { gpt-6.2-sol: { input: 2 } }", "output"],
  ["prices: { opus: 4 }", "a section with keys such as input, output"],
  ["prices: { opus: { input: -4, output: 20 } }", "a number from 0 up"],
  ["prices: { opus: { input: 0.000004, output: 20 } }", "for a million tokens"],
  ["prices: { opus: { input: 4, output: 20, cache_read: 1 } }", "Did you mean cacheRead?"],
  ["__proto__: { verify: x }", '"__proto__" is not a setting.'],
  ["landing: trunc", 'landing cannot be "trunc". Did you mean trunk?'],
  ["gate: { others: critical }", "It must be BLOCKER, IMPORTANT or MINOR."],
  [
    "gate: { bots: { cursor: high } }",
    'gate.bots.cursor cannot be "high". It must be BLOCKER, IMPORTANT, MINOR or never.',
  ],
  ["gate: { bots: [cursor] }", "It must be a section with entries such as { NAME: BLOCKER }."],
  ["gate: { bots: { cursor } }", "Give it a value: BLOCKER, IMPORTANT, MINOR or never."],
  ["gate: { bots: { cursor:BLOCKER } }", "with a space after the colon"],
  ["gate: { bots: { '@cursor': BLOCKER } }", 'gate.bots cannot have the entry "@cursor". Name one bot'],
  ["gate:\n  bots:\n    a: MINOR\n    a: BLOCKER", "Line 4: gate.bots.a is set twice."],
  ["gate: { paths: { docs: never } }", "It must be BLOCKER, IMPORTANT or MINOR."],
  ["gate: { paths: { '!docs': MINOR } }", "cannot be negated"],
  ["gate: { paths: { 2024: MINOR } }", "End a folder's name with a slash."],
  ["gate: { paths: { [a, b]: MINOR } }", "Give each name an entry of its own"],
  ["gate:\n  paths:\n    *.md: BLOCKER", "or starts with a symbol."],
  ["bots: [a]", "Indent it under gate or review."],
  ["comments: { labels: { boulder: BLOCKER } }", "Use BLOCKER, IMPORTANT, MINOR or none."],
  ["comments: { labels: { MINOR: ['a, b'] } }", "Give one label in each entry."],
  ["comments: { labels: { MINOR: [''] } }", "is blank."],
  ...["^sev", "/sev1/i", "sev.*1", "P[0-1]", "sev\\d", "(high|low)"].map((marker) => [
    `comments: { markers: { a: { BLOCKER: ['${marker}'] } } }`,
    "This is matched as plain text",
  ]),
  ["comments: { markers: { a: [sev1] } }", "It must be a section with keys such as BLOCKER"],
  ["comments: { markers: { BLOCKER: [sev1] } }", "comments.markers.BLOCKER cannot be a list."],
  ["comments: { unlabelled: IMPORTANT }", "entries such as { NAME: BLOCKER }"],
  ["comments: { unlabelled: { people: MINOR } }", "Write writers for people"],
  ["review: { reviewers: 2 }", 'review.reviewers cannot be "2". It must be 1, 3 or auto.'],
  ["review: { rounds: -1 }", "It must be a whole number from 0 up or unlimited."],
  ["review: { auto: maybe }", "It must be true or false."],
  ["limits: { taskUsd: $25 }", "It must be a number above 0."],
  ["limits: { taskUsd: .inf }", "It must be a number above 0."],
  ["limits: { parallel: 1.5 }", "It must be a whole number above 0."],
  ["agent: node my.mjs", `It must be ${AGENT_NAMES.join(", ")} or { command: "…" }.`],
  ["agent:\n  command:\n", "agent is incomplete."],
  ['verify: [""]', "An entry of verify is blank."],
  [
    "verify:\n  - echo a: b",
    "Line 2: An entry of verify cannot be a section. Put text that holds a colon in quotes.",
  ],
  ["verify:\n  - ! grep TODO src", "Line 2: YAML reads a value that starts with ! as a tag."],
  ["verify: !grep TODO", "as a tag"],
  ["env: [A=1]", "Name one variable in each entry"],
  ["env: A, B", "env looks like several entries in one."],
  ["verify: npm test, npm run lint", "verify looks like several entries in one."],
  ["protected: infra/ db/", "protected looks like several entries in one."],
  ["protected: |\n  infra/\n  db/", "protected looks like several entries in one."],
  ["protected:\n  - infra/, db/", "Give one path in each entry."],
  ["protected: [infra/ db/]", "Give one path in each entry."],
  ["protected: [a.sql; b.sql]", "Give one path in each entry."],
  [`verify:\n  ${"x".repeat(70)}\n  npm test`, "verify looks like several entries in one."],
  ["verify:\n  npm test\n  npm run lint", "Line 2: YAML would join this line and the next"],
  [`verify:\n  - ${"x".repeat(80)}\n   - npm test`, "Line 2: YAML would join this line and the next"],
  ["verify:\n  -npm test", "verify starts with a dash."],
  ['verify:\n  - grep "issue #12" log', "Line 2: YAML drops all that follows a space and a #"],
  ["verify: [pytest --cov=a,b]", "split at a comma"],
  ["verify: “npm test”", "There are curly quotes."],
  ["verify: npm test –watch=false", "There is a long dash"],
  ['verify: "npm\u00A0test"', "There is a no-break space"],
  ["protected: [infra/\u200B]", "an invisible character"],
  ["verify:npm test\nmerge: auto", "Line 1: Write each setting as key: value"],
  ["gate: { others:MINOR }", "Write each setting as key: value"],
  ["merge = manual", "Write each setting as key: value"],
  ["gate.others: MINOR", "Write gate: on a line of its own"],
  ["limits: { sliceLines: 1.000 }", "no thousands separator"],
  ...["all", "All", "TRUE", "yes"].map((word) => [
    `review: { bots: ${word} }`,
    "Leave the key out for all the known bots.",
  ]),
  ['review: { bots: ["@linter"] }', "without @"],
  ["protected:\n  - *.pem", "Line 2: YAML reads a value that starts with * as an alias."],
  ['protected: ["!docs/"]', "cannot be negated"],
  ["protected: ['infra\\keys']", "Separate directories with /."],
  ["protected: [../x]", "without `..`"],
  ['generated: ["{1..9999999}"]', "braces give more than 64"],
  ["merge: auto\nmerge: manual", "Line 2: merge is set twice."],
  ["gate:\n\tslices: MINOR", "Line 2: A tab is used to indent."],
  ["verify: [npm test", "This is not valid YAML"],
  ["merge: auto\n---\nmerge: manual", "Line 2: A second YAML document"],
  ["verify: x\nagent:\u00A0claude\nmerge: auto", "Line 2: There is a no-break space"],
  ["- npm test", "The file cannot be a list."],
  ["verify: \0", "Save the file as UTF-8."],
])("refuses %j", (text, problem) => {
  expect(parse(text)).toEqual({ ok: false, problems: [expect.stringContaining(problem)] });
});

test.each([
  ["little", "\uFEFF"],
  ["big", "\uFEFF"],
  ["little", ""],
  ["big", ""],
])("reads %s-endian UTF-16 that starts with %j", (endian, mark) => {
  const bytes = Buffer.from(`${mark}verify: make tëst\r\n`, "utf16le");
  const config = { ...DEFAULT_CONFIG, verify: ["make tëst"] };
  expect(parseConfig(endian === "big" ? bytes.swap16() : bytes)).toEqual({ ok: true, config });
});

test("lists every problem at once", () => {
  expect(parse("merge: never\nverify: x\nlimit: {}")).toEqual({
    ok: false,
    problems: [expect.stringMatching(/^Line 1: merge/), expect.stringMatching(/^Line 3: "limit"/)],
  });
});

const aliasBomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);

test.each([
  ["an oversize file", `#${"x".repeat(MAX_CONFIG_BYTES)}`, "larger than 32 KiB"],
  ["an alias bomb", ["a0: &a0 x", ...aliasBomb].join("\n"), "more than 100 aliases"],
  ["a list that holds itself", "verify: &v [*v]", "cannot be a list"],
  ["endless nesting", `verify: ${"[".repeat(15_000)}${"]".repeat(15_000)}`, "nested too deeply"],
])("refuses %s", (_name, text, problem) => {
  expect(parse(text)).toEqual({ ok: false, problems: [expect.stringContaining(problem)] });
});

test("never throws, and keeps each problem on one line", () => {
  const pieces = [
    "verify",
    "agent",
    "review",
    "rounds",
    "command",
    ": ",
    "\n",
    "\r",
    "  ",
    "- ",
    "? ",
    "&a ",
    "*a",
    "!!binary ",
    "!!set ",
    "!!omap ",
    "~",
    '"\\n"',
    ...Array.from("[]{},|\"'#1"),
  ];
  const text = fc
    .array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (source) => {
      const result = parse(source);
      expect(result.ok ? "Line 1: fine" : result.problems.join(" ")).toMatch(/^Line \d+: .+$/);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
