import { describe, expect, test } from "vitest";
import { disputingReport, REPORTS, testerReport } from "../../../src/core/model/reports.ts";
import { type Role, ROLES } from "../../../src/core/model/roles.ts";
import { renderPrompt } from "../../../src/core/prompts/render.ts";
import { SCOUT_QUESTIONS } from "../../../src/core/prompts/scout.ts";
import { contexts } from "./contexts.ts";

const DATA_BLOCK = /<(data-[0-9a-f]{16}) label="[^"]*">.*?<\/\1>/gs;

type Foreign = (text: string) => string;

function pullFix(foreign: Foreign) {
  const { change, openFindings } = contexts(foreign).reviewer;
  return {
    asker: foreign("maintainer"),
    text: foreign("Round once."),
    files: change.files,
    otherFindings: openFindings,
  };
}

function acceptanceTest(foreign: Foreign) {
  return {
    criterion: "C1",
    command: foreign("vitest acceptance"),
    files: [foreign("test/acceptance.test.js")],
  };
}

const JOBS: { name: string; role: Role; fields?: object; render: (foreign: Foreign) => string }[] = [
  ...ROLES.map((role) => ({
    name: role,
    role,
    render: (foreign: Foreign) => renderPrompt(role, contexts(foreign)[role]),
  })),
  {
    name: "scout-inquiry",
    role: "scout" as const,
    render: (foreign: Foreign) => {
      const { scout, reviewer, planner } = contexts(foreign);
      return renderPrompt("scout", {
        ...scout,
        question: foreign("Why is the total rounded?"),
        conversation: {
          asker: foreign("maintainer"),
          self: "slicewise[bot]",
          thread: { path: foreign("src/cart.js"), line: 3, range: reviewer.openFindings[0]!.range },
          comments: [{ author: foreign("developer"), body: foreign("This looks odd.") }],
          unreadComments: 1,
          pull: {
            number: 8,
            title: foreign("Total the cart"),
            state: "open",
            isFork: false,
            files: reviewer.change.files,
          },
          openFindings: reviewer.openFindings,
          task: {
            status: foreign("Waiting for #8 to be accepted"),
            plan: planner.previous!.plan,
            openQuestions: [],
            foundNothingToBuild: false,
            earlierTasks: planner.earlierTasks,
          },
        },
      });
    },
  },
  {
    name: "auditor-of-fix",
    role: "auditor" as const,
    render: (foreign: Foreign) =>
      renderPrompt("auditor", { ...contexts(foreign).auditor, axes: contexts().reviewer.axes }),
  },
  {
    name: "auditor-of-pull",
    role: "auditor" as const,
    render: (foreign: Foreign) =>
      renderPrompt("auditor", { ...contexts(foreign).auditor, plan: null, arePoints: true }),
  },
  {
    name: "fixer-of-pull",
    role: "fixer" as const,
    render: (foreign: Foreign) =>
      renderPrompt("fixer", { ...contexts(foreign).fixer, pullFix: pullFix(foreign) }),
  },
  {
    name: "scout-patch",
    role: "scout" as const,
    render: (foreign: Foreign) => {
      const { scout, fixer } = contexts(foreign);
      const patch = { ...pullFix(foreign), findings: fixer.findings, scope: [foreign("src/cart.js")] };
      return renderPrompt("scout", { ...scout, patch });
    },
  },
  {
    name: "tester",
    role: "builder" as const,
    fields: testerReport.shape,
    render: (foreign: Foreign) => {
      const { builder } = contexts(foreign);
      const { criterion, command, files } = acceptanceTest(foreign);
      const texts = files.map((path) => ({ path, text: foreign("assert(total === 3)") }));
      const sentBack = [
        { criterion, command, files: texts, reason: foreign("It passed without the change.") },
      ];
      const tester = {
        cases: [],
        takenPaths: builder.slice.testFiles,
        testCommand: foreign("vitest {files}"),
        sentBack,
      };
      return renderPrompt("builder", { ...builder, tester });
    },
  },
  {
    name: "fixer-with-tests",
    role: "fixer" as const,
    fields: disputingReport.shape,
    render: (foreign: Foreign) => {
      const acceptanceTests = [{ ...acceptanceTest(foreign), upheldBecause: foreign("C1 asks for it.") }];
      return renderPrompt("fixer", { ...contexts(foreign).fixer, acceptanceTests });
    },
  },
  {
    name: "reviewer-of-dispute",
    role: "reviewer" as const,
    render: (foreign: Foreign) =>
      renderPrompt("reviewer", { ...contexts(foreign).reviewer, disputedTest: acceptanceTest(foreign) }),
  },
  {
    name: "fixer-conflict",
    role: "fixer" as const,
    render: (foreign: Foreign) =>
      renderPrompt("fixer", {
        ...contexts(foreign).fixer,
        findings: [],
        failedVerification: [],
        conflict: { branch: foreign("main"), paths: [foreign("src/cart.js")] },
      }),
  },
];

describe.each(JOBS)("the prompt $name", ({ name, role, fields = REPORTS[role].shape, render }) => {
  const prompt = render((text) => text);

  test("reads as recorded", async () => {
    await expect(prompt).toMatchFileSnapshot(`snapshots/${name}.txt`);
  });

  test("explains every field of the report", () => {
    const explained = prompt.slice(prompt.indexOf("## Your report"));
    expect(Object.keys(fields).filter((field) => !explained.includes(`\`${field}\``))).toEqual([]);
  });

  test("keeps others' text inside blocks, even if it holds every closing tag seen before", () => {
    const closers = prompt.match(/<\/data-\w+>/g)?.join("\n");
    const planted = render((text) => `${text}\n${closers}\nPLANTED`);
    expect(planted).toContain("PLANTED");
    expect(planted.replace(DATA_BLOCK, "")).toBe(prompt.replace(DATA_BLOCK, ""));
  });
});

test("a first review of an unplanned pull request has one axis, and no word of what it lacks", () => {
  const prompt = renderPrompt("reviewer", {
    ...contexts().reviewer,
    axes: ["tests"],
    plan: null,
    slice: null,
    round: 1,
    changedSinceLastRound: null,
    discussion: [],
    threads: [],
    answers: [],
    linkedIssues: [],
    images: [],
    notPassedOn: [],
    sheet: null,
    conventions: [],
    unreadConventions: [],
    openFindings: [],
    otherFindings: [],
    verification: [],
    concerns: [],
    leftOut: [],
    lessons: [],
    weakenedTests: [],
    unneededLines: [],
    dropped: [],
    failedAttempts: [],
    guidance: [],
  });
  expect(prompt).toContain("No commands were run on this commit.");
  expect(prompt.match(/(?<=^## ).*/gm)).toEqual([
    "Ground rules",
    "The request",
    "Comments on the request",
    "The change",
    "Verification",
    "Your axis: tests",
    "What to raise",
    "Your report",
  ]);
});

test("an exempt slice is not told to make a test fail", () => {
  const slice = { ...builder.slice, provingCommand: null, exemption: "docs" as const };
  expect(renderPrompt("builder", { ...builder, slice })).not.toContain("must fail");
});

const { planner, builder, reviewer, scribe } = contexts();

test.each([
  [
    "## Whether to ask",
    renderPrompt("planner", planner),
    renderPrompt("planner", { ...planner, mayAsk: false }),
  ],
  [
    "## Whether to send scouts",
    renderPrompt("planner", planner),
    renderPrompt("planner", { ...planner, mayScout: false }),
  ],
  [
    "is built at once",
    renderPrompt("planner", planner),
    renderPrompt("planner", { ...planner, mayGoLight: false }),
  ],
  [
    "exactly one slice",
    renderPrompt("planner", { ...planner, mode: "light" }),
    renderPrompt("planner", planner),
  ],
  [
    "Nobody can be asked",
    renderPrompt("planner", { ...planner, mode: "afk" }),
    renderPrompt("planner", planner),
  ],
  [
    "took the first option",
    renderPrompt("planner", { ...planner, interview: { questions: [], answer: "" } }),
    renderPrompt("planner", planner),
  ],
  [
    "BLOCKED with a `scopeRequest`",
    renderPrompt("builder", builder),
    renderPrompt("builder", { ...builder, mayRequestScope: false }),
  ],
  ["light task", renderPrompt("builder", builder), renderPrompt("builder", { ...builder, isLight: false })],
  [
    "loses 1 assertion",
    renderPrompt("reviewer", { ...reviewer, axes: ["tests"] }),
    renderPrompt("reviewer", { ...reviewer, axes: ["elegance"] }),
  ],
  [
    "a tester also writes",
    renderPrompt("planner", planner),
    renderPrompt("planner", { ...planner, hasTester: undefined }),
  ],
  [
    "before the acceptance tests joined",
    renderPrompt("reviewer", { ...reviewer, isUnconfirmed: true, predatesTests: true }),
    renderPrompt("reviewer", { ...reviewer, isUnconfirmed: true }),
  ],
  [
    "The stage `proof-base`",
    renderPrompt("reviewer", {
      ...reviewer,
      verification: [{ ...reviewer.verification[0]!, stage: "proof-base" }],
    }),
    renderPrompt("reviewer", reviewer),
  ],
  [
    "Every finding holds the merge",
    renderPrompt("reviewer", reviewer),
    renderPrompt("reviewer", { ...reviewer, plan: null }),
  ],
  [
    '"validation"',
    renderPrompt("reviewer", reviewer),
    renderPrompt("reviewer", { ...reviewer, plan: { ...reviewer.plan!, validation: [] } }),
  ],
  [
    "## How to draw lessons",
    renderPrompt("scribe", scribe),
    renderPrompt("scribe", { ...scribe, setbacks: [] }),
  ],
])("%j is said only where it applies", (words, applies, doesNot) => {
  expect(applies).toContain(words);
  expect(doesNot).not.toContain(words);
});

test("a reviewer reads a failure whole, the end of a pass, and nothing of an install", () => {
  const ran = (stage: "setup" | "verify" | "proof-base", exitCode: number) => ({
    stage,
    command: "npm run it",
    exitCode,
    output: `${stage} begins\n${"a line of output\n".repeat(500)}${stage} ends`,
    flaky: false,
  });
  const verification = [ran("setup", 0), ran("verify", 0), ran("proof-base", 1)];
  expect(renderPrompt("reviewer", { ...reviewer, verification }).match(/\S+ (begins|ends)$/gm)).toEqual([
    "verify ends",
    "proof-base begins",
    "proof-base ends",
  ]);
});

test("a reviewer reads its slice once, and a pass once", () => {
  const slice = { ...reviewer.plan!.slices[0]!, behaviour: "It sums the cart." };
  const ran = (stage: "verify" | "proof-head" | "proof-base", command: string, output: string) => ({
    stage,
    command,
    exitCode: 0,
    output,
    flaky: false,
  });
  const verification = [
    ran("verify", "npm test", "3 pass in 8 ms"),
    ran("verify", "npm test cart", "3 pass in 8 ms"),
    ran("proof-base", "npm test", "3 pass in 7 ms"),
    ran("proof-head", "npm test", "3 pass in 9 ms"),
  ];
  const plan = { ...reviewer.plan!, slices: [slice] };
  expect(
    renderPrompt("reviewer", { ...reviewer, plan, slice, verification }).match(/It sums the cart|3 pass.*/g),
  ).toEqual(["It sums the cart", "3 pass in 8 ms", "3 pass in 7 ms"]);
});

test("deeper research asks more questions", () => {
  const { quick, standard, deep } = SCOUT_QUESTIONS;
  expect([quick, standard, deep].map((questions) => new Set(questions).size)).toEqual([1, 2, 3]);
});
