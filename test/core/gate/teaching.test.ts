import { describe, expect, test } from "vitest";
import { readComment } from "../../../src/core/dialects/read-comment.ts";
import type { CommentKind } from "../../../src/core/dialects/reading.ts";
import type { Comment, Thread } from "../../../src/core/model/snapshot.ts";
import { comment, configOf, judge, review, thread } from "./situation.ts";

const HOUSE = "house-review[bot]";
const COPILOT = "copilot-pull-request-reviewer[bot]";

function reading(yaml: string, author: string, kind: CommentKind, body: string) {
  return readComment({ author, kind, body }, { taught: configOf(yaml).comments });
}

function initials(...args: Parameters<typeof reading>) {
  return reading(...args)
    .findings.map(({ severity }) => severity[0])
    .join("");
}

const LABELS = `
comments:
  labels:
    BLOCKER: [showstopper, "**Must do:**", ⛔️, 必須, "c++ (ub)"]
    IMPORTANT: [warning, medium, "[boulder]", ":wrench:"]
    MINOR: [pebble, showstopper]
    none: [todo, 💭]`;

test.each([
  ["Showstopper: a", "B"],
  ["### Showstoppers\n- a\n- b\n### Pebbles\nNo pebbles", "BB"],
  ["must-do - a\nmust fix: b\n[must] c", "BBB"],
  ["⛔ a\n\n- ⛔️ b\n\n1. :wrench: c", "BBI"],
  ["⛔ nit: a", "M"],
  ["【必須】a", "B"],
  ["C++ (UB): a\ncc (ub): b", "B"],
  ["| Severity | What |\n|-|-|\n| Warning | a |\n\nSeverity: pebble", "IM"],
  ["medium: a", "I"],
  ["[boulder] a\nboulder: b", "I"],
  ["todo: a\n💭 b", ""],
  ["No showstopper here ⛔\n> showstopper: a\n\n`⛔` b", ""],
])("with a team's labels, %j gives %j", (body, expected) => {
  expect(initials(LABELS, "colleague", "comment", body)).toBe(expected);
});

test("a known bot may be told to open a thread with a team's label", () => {
  expect(initials(LABELS, COPILOT, "inline", "Showstopper: a")).toBe("B");
  expect(initials(LABELS, COPILOT, "inline", "Critical: a")).toBe("");
});

const MARKERS = `
review: { moreBots: [house-review] }
comments:
  markers:
    house-review:
      BLOCKER: ["sev:1", "**Grave**", skull.svg]
      IMPORTANT: ["sev:12", "<!-- level=b -->"]
      MINOR: [🌱]
      none: [sev:0]
      fixed: [Mended]
    gemini-code-assist: { IMPORTANT: "![medium]" }`;

test.each([
  ["inline", "Leak [SEV:1]\n\n🌱 nit: b", "B"],
  ["inline", "sev:12 a", "I"],
  ["inline", "sev:0 🌱 a\n\nsev:1", "B"],
  ["inline", "sev:1 This must be mended", "B"],
  ["inline", "sev:123 a, Grave b", ""],
  ["inline", "**Grave** a", "B"],
  ["inline", "<!-- level=b -->\n\na", "I"],
  ["inline", '<img src="https://a.test/skull.svg"> a', "B"],
  ["inline", "sev:0 blocker: a", ""],
  ["inline", "`sev:1`\n> sev:1\n\n```\n**Grave**\n```", ""],
  ["inline", "major: a", "I"],
  ["inline", "sev:1 a\n\nMended now", ""],
  ["inline", "major: a\n\nMended now", ""],
  ["comment", "- sev:1 a\n- 🌱 b\n- sev:1 c (mended)\n\nblocker: d", "BMB"],
  ["comment", "### sev:1\n- a\n  - detail\n- b\n### 🌱\nNone", "BB"],
  ["comment", "| Level | What |\n|-|-|\n| sev:1 | It leaks memory |\n| 🌱 | 2 |", "B"],
  ["comment", "### Mended\n- sev:1 a\n### Open\n- 🌱 b", "M"],
  ["comment", "<details><summary>Mended</summary>\n\nsev:1 a\n</details>\n\n🌱 b", "M"],
] as const)("with a bot's markers, %s %j gives %j", (kind, body, expected) => {
  expect(initials(MARKERS, HOUSE, kind, body)).toBe(expected);
});

test("markers are one bot's, give a title, can say fixed in a reply, and outrank a known bot's own", () => {
  expect(initials(MARKERS, "other[bot]", "inline", "sev:1 a")).toBe("");
  expect(initials(MARKERS, "house-review", "inline", "sev:1 a")).toBe("");
  expect(reading(MARKERS, HOUSE, "inline", "**Grave**: It leaks").findings[0]?.title).toBe("It leaks");
  expect(reading(MARKERS, HOUSE, "inline", "Mended, thanks.").saysFixed).toBe(true);
  expect(initials(MARKERS, "gemini-code-assist[bot]", "inline", "![medium](m.svg)\n\na")).toBe("I");
});

const titleUnder = (yaml: string, fields: Parameters<ReturnType<typeof judge>>[0]) =>
  judge()(fields, { config: configOf(yaml) }).gate?.title;
const GREEN = expect.stringContaining("No finding holds");

function withReply(opened: Thread, body: string, login: string): Thread {
  return { ...opened, comments: [...opened.comments, ...thread(99, body, login).comments] };
}

describe("a thread with no label", () => {
  const BOTH = "comments: { unlabelled: { writers: BLOCKER, Copilot: IMPORTANT } }";

  test.each([
    ["a writer's", thread(1, "Why is this here?"), "Held by 1 BLOCKER (B1)"],
    [
      "a bot's",
      withReply(thread(1, "This may be null.", COPILOT), "No.", "colleague"),
      "Held by 1 IMPORTANT (I1)",
    ],
    ["another bot's", thread(1, "This may be null.", "cursor[bot]"), GREEN],
    ["the author's", thread(1, "I moved this.", "developer"), GREEN],
    ["a resolved one", thread(1, "Why?", "colleague", "colleague"), GREEN],
    ["praise", thread(1, "praise: neat"), GREEN],
    ["a command", thread(1, "/sw help"), GREEN],
  ])("counts by the config: %s", (_, opened, expected) => {
    expect(titleUnder(BOTH, { threads: [opened] })).toEqual(expected);
  });

  test("keeps the severity that its bot's summary gives it", () => {
    const reviews = [review(2, '**Open (1)**\n- <img alt="Low severity"> [a](#discussion_r1)', COPILOT)];
    expect(titleUnder(BOTH, { reviews, threads: [thread(1, "a", COPILOT)] })).toEqual(GREEN);
  });
});

test("the gate names the bots that it ignores, with lines that make them count", () => {
  const threads = [thread(1, "P0: a", HOUSE), thread(3, "b", COPILOT), thread(5, "c", COPILOT)];
  const { summary = "", state } = judge()({ threads }).gate ?? {};
  expect(state).toBe("success");
  expect(summary).toMatch(/does not list: 1 by house-review.*no severity: 2 by copilot/s);
  const lines = [...summary.matchAll(/```yaml\n(.*)/g)].map(([, line]) => line).join("\n");
  const { gate } = judge()({ threads }, { config: configOf(lines) });
  expect(gate?.title).toBe("Held by 1 BLOCKER (B1) and 2 IMPORTANT (I1, I2)");
  expect(gate?.summary).not.toContain("Not counted");
});

describe("when the config changes", () => {
  const as = (severity: string) => ({ config: configOf(`comments: { labels: { ${severity}: [boulder] } }`) });
  const editedBy = (login: string, original: Comment, body: string): Comment => ({
    ...original,
    body,
    edit: { by: { login, isBot: false }, at: 50 },
  });

  test("open findings follow it, both ways, and the others in their comment keep their ids", () => {
    const look = judge();
    const fields = { comments: [comment(1, "boulder: a\nmajor: b")] };
    expect(look(fields).gate?.title).toBe("Held by 1 IMPORTANT (I1)");
    expect(look(fields, as("BLOCKER")).gate?.title).toBe("Held by 1 BLOCKER (B1) and 1 IMPORTANT (I1)");
    const checks = look(fields, as("IMPORTANT"));
    expect(checks.gate?.title).toBe("Held by 2 IMPORTANT (I1, I2)");
    expect(checks.BLOCKER?.summary).toContain("The config now reads its comment differently");
    expect(look(fields).gate?.title).toBe("Held by 1 IMPORTANT (I1)");
  });

  test("a finding that it took away comes back when it is put back", () => {
    const look = judge();
    const fields = { comments: [comment(1, "todo: a")] };
    look(fields);
    expect(look(fields, { config: configOf("comments: { labels: { none: todo } }") }).gate?.state).toBe(
      "success",
    );
    expect(look(fields).gate?.title).toBe("Held by 1 IMPORTANT (I2)");
  });

  test("a waiver stays with a finding that reads the same", () => {
    const look = judge();
    const raised = comment(1, "blocker: a");
    look({ comments: [raised] });
    const comments = [raised, comment(9, "/sw waive B1 Agreed", "maintainer")];
    expect(look({ comments }).gate?.state).toBe("success");
    expect(look({ comments }, as("MINOR")).gate?.state).toBe("success");
  });

  test("someone else's edit still withdraws nothing", () => {
    const look = judge();
    const raised = comment(1, "blocker: a");
    look({ comments: [raised] });
    const comments = [editedBy("developer", raised, "Fine")];
    expect(look({ comments }, as("MINOR")).gate?.title).toBe("Held by 1 BLOCKER (B1)");
  });
});

describe("a summary that restates its threads in other words", () => {
  const AMAZON = "amazon-q-developer[bot]";
  const SUMMARY = "### Critical Issues\n- The retry helper never retries\n- Passwords reach the audit trail";
  const opened = (resolvedBy: string | null) =>
    thread(1, ":stop_sign: **Logic Error**: This helper makes no retry at all.", AMAZON, resolvedBy);

  test("is cleared with them, except for what no thread says", () => {
    const look = judge();
    const reviews = [review(2, SUMMARY, AMAZON)];
    expect(look({ reviews, threads: [opened(null)] }).BLOCKER?.title).toBe("2 open: B1, B2");
    expect(look({ reviews, threads: [opened("maintainer")] }).gate?.title).toBe("Held by 1 BLOCKER (B2)");
  });

  test("is not cleared by a thread of an earlier review", () => {
    const look = judge();
    const reviews = [review(7, SUMMARY, AMAZON)];
    look({ reviews, threads: [opened(null)] });
    expect(look({ reviews, threads: [opened("maintainer")] }).gate?.title).toBe("Held by 2 BLOCKER (B1, B2)");
  });

  test.each([
    [1, "Held by 1 IMPORTANT (I1)"],
    [8, "Held by 2 IMPORTANT (I1, I2)"],
  ])("counts once if it names the thread's line: %i", (line, expected) => {
    const KILO = "kilo-code-bot[bot]";
    const body = `#### WARNING\n| File | Line | Issue |\n|-|-|-|\n| a.txt | ${line} | Retry missing from helper |`;
    const threads = [thread(1, "**WARNING:** The helper makes no retry", KILO)];
    expect(titleUnder("", { threads, comments: [comment(5, body, KILO)] })).toBe(expected);
  });
});
