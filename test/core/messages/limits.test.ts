import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import { checksFor } from "../../../src/core/gate/verdict.ts";
import { withMarker } from "../../../src/core/ledger/marks.ts";
import { fit } from "../../../src/core/markdown/write/defuse.ts";
import { sheet } from "../../../src/core/messages/acceptance.ts";
import { failingCi, waitingForChecks } from "../../../src/core/messages/ci.ts";
import { followUp, landingPull, report } from "../../../src/core/messages/landing.ts";
import { planComment, superseded } from "../../../src/core/messages/plan.ts";
import { questions } from "../../../src/core/messages/questions.ts";
import { roundReport } from "../../../src/core/messages/review.ts";
import { tooManyFailures } from "../../../src/core/messages/runs.ts";
import { slicePull, subIssue } from "../../../src/core/messages/slice.ts";
import { statusComment } from "../../../src/core/messages/status.ts";
import { verifyCheck, whyFailed } from "../../../src/core/messages/verification.ts";
import { MAX_BODY_BYTES } from "../../../src/core/model/effects.ts";
import { type Plan, planSchema } from "../../../src/core/model/plan.ts";
import { checkPlan } from "../../../src/core/task/plan/check-plan.ts";
import * as the from "./fixtures.ts";

const CUT = "Cut to fit GitHub's size limit: the rest of";
const SURROUNDINGS = { config: DEFAULT_CONFIG, replan: null, subIssues: [] };

/** Three bytes a character, the most that a UTF-16 unit can take. */
const text = (length: number) => "語".repeat(length);
const times = <Item>(length: number, make: (n: number) => Item) =>
  Array.from({ length }, (_, index) => make(index + 1));
const line = text(500);
const lines = times(50, () => line);
const LOG = `${"✔ passes\n".repeat(1_000_000)}THE LAST LINE`;

/** Every field at its maximum, but for the scopes and commands that are given. */
function hugePlan(scope: (n: number) => string[], command: (n: number) => string): Plan {
  return planSchema.parse({
    goal: text(4000),
    requirements: lines,
    validation: lines,
    cases: times(50, (n) => ({ id: `V${n}`, text: line, criterion: "C1", command: null, fixture: null })),
    assumptions: lines,
    approach: text(4000),
    examples: times(5, () => ({ title: line, before: text(4000), after: text(4000) })),
    alternatives: times(5, () => ({ approach: line, whyNot: line })),
    components: times(100, () => ({ name: line, status: "new" })),
    risks: lines,
    criteria: times(99, (n) => ({
      id: `C${n}`,
      given: line,
      when: line,
      outcome: line,
      shouldNot: line,
      command: command(n),
    })),
    slices: times(30, (n) => ({
      ...the.s1,
      id: `s${n}`,
      title: text(100),
      behaviour: text(4000),
      entryPoint: line,
      scope: scope(n),
      mustNotChange: lines,
      criteria: times(50, (k) => `C${((n * 4 + k) % 99) + 1}`),
      testFiles: scope(n).slice(0, 1),
      provingCommand: command(100 + n),
      checklist: lines,
      blockedBy: times(n - 1, (k) => `s${k}`),
      integration: lines,
    })),
  });
}

const largest = hugePlan(
  (n) => times(200, (k) => `${n}/${k}/`.padEnd(500, "x")),
  () => text(1000),
);
const largestAllowed = hugePlan(
  (n) => times(12, (k) => `packages/part-${n}/src/file-${k}.ts`),
  (n) => `npm test -- test/feature-${n}.test.ts`,
);
const findings = times(90, (n) => ({
  ...the.blocker,
  id: `B${n}`,
  title: text(200),
  detail: text(12_000),
  path: line,
}));

function offerOf(plan: Plan): string {
  return planComment({
    ...the.offer,
    plan,
    number: 2,
    previous: the.plan,
    objections: times(60, (n) => ({
      severity: n % 2 ? "BLOCKER" : "MINOR",
      title: text(200),
      problem: text(4000),
      remedy: line,
    })),
    replanReasons: times(5, () => text(4000)),
    requestedChanges: times(5, () => ({ by: "maintainer", text: text(60_000) })),
    config: { ...DEFAULT_CONFIG, verify: times(30, () => "x".repeat(1000)) },
  });
}

/** It needs no cut from the end, even once it is marked as superseded, and leaves no fold open. */
function expectToFit(body: string): void {
  const posted = withMarker(`${superseded(the.URL)}\n\n${body}`, "0".repeat(32));
  expect(Buffer.byteLength(posted)).toBeLessThanOrEqual(MAX_BODY_BYTES);
  const html = new MarkdownIt({ html: true }).render(body);
  expect(html.split("<details>").length).toBe(html.split("</details>").length);
}

test("a plan of 30 slices shows every scope and command, and names each part that it cuts", () => {
  expect(checkPlan(largestAllowed, SURROUNDINGS)).toEqual([]);
  const body = offerOf(largestAllowed);
  expectToFit(body);
  const terms = [
    ...largestAllowed.slices.flatMap(({ scope, provingCommand }) => [...scope, provingCommand]),
    ...largestAllowed.criteria.map(({ command }) => command),
  ];
  expect(terms.filter((term) => !body.includes(`\`${term}\``))).toEqual([]);
  for (const part of ["/uat accept", "s29 --> s30\n```", "**Budget:**", "see `.github/slicewise.yml`"])
    expect(body).toContain(part);
  for (const part of ["the objections", "the risks", "the approach"])
    expect(body).toContain(`${CUT} ${part}.`);
});

test("a plan whose scopes and commands cannot be shown goes back to the planner", () => {
  const long = hugePlan(
    (n) => [`src/${n}.ts`],
    () => "x".repeat(200),
  );
  expect(checkPlan(long, SURROUNDINGS)).toEqual([
    expect.stringContaining("a person can be shown only 32000"),
  ]);
});

test("if such a plan is posted all the same, nobody is asked to accept it", () => {
  const body = offerOf(largest);
  expectToFit(body);
  expect(body).toContain("do not accept this plan");
  expect(body).toContain(`${CUT} the slices and their scopes.`);
  expect(body).not.toContain("/uat accept");
});

test("a check keeps the end of a 10 MB log, and the failure however many commands came first", () => {
  expect(Buffer.byteLength(LOG)).toBeGreaterThan(10_000_000);
  const failure = { ...the.red, command: text(1000), output: LOG };
  const before = largest.criteria.map(({ command }) => ({ ...the.green, command, output: text(16_000) }));
  const { title, summary } = verifyCheck({
    ...the.failed,
    note: whyFailed(failure),
    commands: [...before, failure],
  });
  expectToFit(summary);
  expect(title.length).toBeLessThanOrEqual(255);
  expect(summary).toMatch(/characters cut\)[^]*THE LAST LINE\n```/);
  expect(summary).toContain(`${CUT} the commands`);
  expect(failingCi(the.check, LOG).detail).toMatch(/the start is cut[^]{1,12100}THE LAST LINE/);
});

test("a sheet of 99 criteria keeps its warnings, its cost and some output", () => {
  const commands = largest.criteria.map(({ command }) => ({ ...the.green, command, output: LOG }));
  const evidence = largest.criteria.map(({ id }) => ({
    criterion: id,
    isProven: id !== "C99",
    evidence: line,
  }));
  const body = sheet({
    ...the.sheet,
    asked: largest.goal,
    built: text(4000),
    criteria: largest.criteria,
    verification: { ...the.passed, commands },
    audit: { ...the.round, evidence },
    findings,
  });
  expectToFit(body);
  for (const part of ["Not proven: C99", "**Cost so far:**", "THE LAST LINE", `${CUT} the criteria.`])
    expect(body).toContain(part);
});

test("a review that is cut still names every finding", () => {
  const raised = findings.map((finding) => ({ ...finding, title: "It breaks" }));
  const body = roundReport(
    { round: the.round, number: 1, raised, judged: [], standing: [], blockers: [] },
    [],
  );
  expectToFit(body);
  expect(raised.filter(({ id }) => !body.includes(`BLOCKER ${id}: It breaks`))).toEqual([]);
});

test("the questions, the status and the report keep their last parts", () => {
  const options = times(4, () => ({ answer: line, example: line, tradeOff: line }));
  const asked = questions({
    labeller: "maintainer",
    goal: largest.goal,
    questions: times(5, () => ({ question: line, options })),
  });
  const progress = times(30, (n) => tooManyFailures(`Building s${n}`, [the.settled("failed", text(8000))]));
  const status = statusComment({ ...the.status, progress });
  const closing = report({
    ...the.taskReport,
    findings: [...findings, ...findings.map((each) => the.cleared(each, "fixed"))],
  });
  for (const body of [asked, status, closing]) expectToFit(body);
  expect(asked).toContain("### 5.");
  expect(status).toContain("**Cost:**");
  expect(closing).toContain("90 findings cleared");
});

test("every title fits, and so does each other body once it is cut from the end", () => {
  const lane = { slice: largest.slices[29] ?? the.s1, criteria: largest.criteria, base: "main", lands: true };
  const hold = waitingForChecks(times(50, () => line));
  const [template, summary] = [text(20_000), text(30 * 4000)];
  const posts = [
    subIssue(1, lane, "owner"),
    {
      title: "",
      body: slicePull({ task: 1, issue: 2, lane: { ...lane, plan: largest }, report: the.built, template }),
    },
    { title: "", body: landingPull({ task: 1, plan: largest, summary, answers: [], slices: [], template }) },
    followUp(1, text(256), "owner", [the.deferral]),
    ...[
      { ...the.subject, findings },
      { ...the.subject, findings: [], hold },
    ]
      .flatMap((subject) => checksFor(subject, []))
      .map(({ title, summary }) => ({ title, body: summary })),
  ];
  for (const { title, body } of posts) {
    expect(title.length).toBeLessThanOrEqual(255);
    const posted = fit(body, MAX_BODY_BYTES);
    expect(Buffer.byteLength(posted)).toBeLessThanOrEqual(65_535);
    expect(posted === body || posted.endsWith("cut to fit GitHub's size limit._")).toBe(true);
  }
});
