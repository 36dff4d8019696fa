import { expect, test } from "vitest";
import { comment, configOf, judge, thread } from "./situation.ts";

const RABBIT = "coderabbitai[bot]";
const BODIES = {
  [RABBIT]: { B: "_🔴 Critical_\n\n**a**", I: "_🟠 Major_\n\n**a**", M: "_🟡 Minor_\n\n**a**" },
  cursor: { B: "blocker: a", I: "major: a", M: "nit: a" },
  colleague: { B: "blocker: a", I: "major: a", M: "nit: a" },
};

/** Each row has the gate's section, a finding's author and file, and the severities that hold the merge. */
test.each([
  ["{}", RABBIT, "a.ts", "BI"],
  ["{ bots: { coderabbitai: BLOCKER } }", RABBIT, "a.ts", "B"],
  ["{ bots: { 'CodeRabbitAI[bot]': minor } }", RABBIT, "a.ts", "BIM"],
  ["{ bots: { coderabbitai: never } }", RABBIT, "a.ts", ""],
  ["{ bots: { cursor: never } }", "cursor", "a.ts", "BI"],
  ["{ bots: { cursor: never } }", RABBIT, "a.ts", "BI"],
  ["{ paths: { docs/: BLOCKER } }", "colleague", "docs/a.md", "B"],
  ["{ paths: { docs/: BLOCKER } }", "colleague", "src/docs.ts", "BI"],
  ["{ paths: { '*.sql': MINOR } }", RABBIT, "db/up/1.sql", "BIM"],
  ["{ paths: { src: MINOR, src/made: BLOCKER } }", "colleague", "src/made/a.ts", "B"],
  ["{ paths: { src/made: BLOCKER, src: MINOR } }", "colleague", "src/made/a.ts", "BIM"],
  ["{ bots: { coderabbitai: BLOCKER }, paths: { auth: MINOR } }", RABBIT, "auth/a.ts", "BIM"],
  ["{ bots: { coderabbitai: MINOR }, paths: { docs: BLOCKER } }", RABBIT, "docs/a.md", "BIM"],
  ["{ bots: { coderabbitai: never }, paths: { auth: MINOR } }", RABBIT, "auth/a.ts", ""],
] as const)("under %s, %s on %s is held by %j", (gate, login, path, expected) => {
  const holding = Object.entries(BODIES[login]).filter(([, body]) => {
    const threads = [{ ...thread(1, body, login), path }];
    return judge()({ threads }, { config: configOf(`gate: ${gate}`) }).gate?.state === "failure";
  });
  expect(holding.map(([initial]) => initial).join("")).toBe(expected);
});

test("a finding that names no file has the usual threshold", () => {
  const config = configOf("gate: { paths: { '**': BLOCKER } }");
  expect(judge()({ comments: [comment(1, "major: a")] }, { config }).gate?.state).toBe("failure");
});

test("the checks say which findings hold the merge, and by what rule", () => {
  const config = configOf("gate: { bots: { coderabbitai: BLOCKER } }");
  const look = judge();
  const threads = [thread(1, BODIES[RABBIT].I, RABBIT)];
  expect(look({ threads }, { config }).IMPORTANT).toMatchObject({
    state: "neutral",
    title: "1 open: I1 · not holding the merge",
  });
  const checks = look({ threads, comments: [comment(5, "major: b")] }, { config });
  expect(checks.IMPORTANT).toMatchObject({
    state: "failure",
    title: "2 open: I1, I2 · the merge is held by I2",
  });
  expect(checks.gate?.title).toBe("Held by 1 IMPORTANT (I2)");
  expect(checks.gate?.summary).toContain("their own thresholds: `coderabbitai` (BLOCKER).");
});

test("review.moreBots adds a bot, and keeps the known ones", () => {
  const threads = [thread(1, BODIES[RABBIT].B, RABBIT), thread(3, "[P0] b", "house-review[bot]")];
  const held = (yaml: string) => judge()({ threads }, { config: configOf(yaml) }).gate?.title;
  expect(held("")).toBe("Held by 1 BLOCKER (B1)");
  expect(held("review: { moreBots: house-review }")).toBe("Held by 2 BLOCKER (B1, B2)");
  expect(held("review: { bots: [], moreBots: house-review }")).toBe("Held by 1 BLOCKER (B1)");
});
