import type { Plan, Slice } from "../../../src/core/model/plan.ts";
import type { Role } from "../../../src/core/model/roles.ts";
import { REVIEW_AXES } from "../../../src/core/model/reports.ts";
import type { Context, OpenFinding } from "../../../src/core/prompts/contexts.ts";
import type { CommandRun } from "../../../src/ticket/result.ts";

/** A full context for each role. Every text that Slicewise does not write goes through `foreign`. */
export function contexts(foreign = (text: string) => text): { [R in Role]: Context<R> } {
  const command = foreign("node --test test/cart.test.js");
  const path = foreign("src/cart.js");
  const criteria = [
    {
      id: "C1",
      given: foreign("two items"),
      when: "totalled",
      outcome: "the sum",
      shouldNot: "round",
      command,
    },
  ];
  const slice: Slice = {
    id: "s1",
    title: foreign("Total the cart"),
    behaviour: "The cart shows its total.",
    entryPoint: "GET /cart",
    scope: [path, "test/cart.test.js"],
    mustNotChange: [],
    criteria: ["C1"],
    testFiles: ["test/cart.test.js"],
    provingCommand: command,
    exemption: null,
    checklist: [],
    blockedBy: [],
    integration: [],
    issue: null,
    tier: null,
  };
  const plan: Plan = {
    goal: foreign("Shoppers see a total."),
    requirements: ["The cart has a total."],
    validation: [foreign("Must pass: 2 and 3 make 5.")],
    assumptions: [],
    approach: "Sum the items.",
    examples: [],
    alternatives: [],
    components: [],
    risks: [],
    criteria,
    slices: [slice],
  };
  const range = { start: 2, end: 3, side: "new", isOutdated: false, code: foreign("+a\n+b") } as const;
  const remark = (body: string) => ({ author: foreign("developer"), body: foreign(body) });
  const sheet = { head: "c".repeat(40), text: foreign("Ready for acceptance") };
  const finding: OpenFinding = {
    id: "B1",
    severity: "BLOCKER",
    author: foreign("developer"),
    path,
    line: 3,
    range,
    title: foreign("An empty cart throws"),
    detail: foreign("reduce has no initial value."),
    answer: { outcome: "disputed", explanation: foreign("A cart is never empty.") },
    keptOpenBecause: foreign("A new cart is."),
  };
  const run: CommandRun = {
    stage: "verify",
    command,
    exitCode: 1,
    output: foreign("not ok 1"),
    flaky: false,
  };
  const brief = {
    request: {
      number: 7,
      title: foreign("Show a total"),
      body: foreign("The cart should show its total."),
      comments: [{ author: foreign("maintainer"), body: foreign("In cents.") }],
    },
    discussion: [{ on: 9, kind: "review" as const, ...remark("Mind the rounding."), findings: [] }],
    threads: [
      {
        on: 9,
        url: foreign("https://github.test/9"),
        path,
        range,
        isResolved: false,
        findings: [{ id: "B1", status: "open" as const }],
        comments: [remark("Start from 0.")],
      },
    ],
    linkedIssues: [
      {
        number: 3,
        kind: "issue" as const,
        state: "closed" as const,
        title: foreign("Prices"),
        body: foreign("Use cents."),
        comments: [remark("Done.")],
      },
    ],
    images: [
      {
        file: "image-1.png",
        address: foreign("https://github.test/a"),
        post: { kind: "description" as const, on: 7 },
      },
    ],
    notPassedOn: [{ what: foreign("#4"), why: "not-vouched" as const }],
    conventions: [{ path: foreign("AGENTS.md"), text: foreign("No dependencies."), isCut: true }],
    unreadConventions: [foreign("docs/style.md")],
    answers: [
      { on: 1, asker: foreign("maintainer"), comment: foreign("Is tax included?"), answer: foreign("No.") },
    ],
    lessons: [{ text: foreign("Prices are integers."), paths: [path] }],
    failedAttempts: [foreign("The report was prose.")],
    guidance: [foreign("Look in src/.")],
  };
  const limits = { verify: [foreign("npm test")], sliceLines: 400, protectedPaths: [foreign(".github/")] };
  const research = [{ question: "Where is the cart?", answer: foreign("In one file."), places: [] }];
  const question = {
    question: foreign("Is tax included?"),
    options: [
      { answer: "Yes", example: "12.00", tradeOff: "It needs a rate." },
      { answer: "No", example: "10.00", tradeOff: "Checkout shows more." },
    ],
  };
  const titles = { isConventional: true, examples: [foreign("fix(cart): keep the order")] };
  const pullTemplate = foreign("## What changes\n\n## Release note");
  const planning = {
    titles,
    ...brief,
    ...limits,
    research,
    setup: [foreign("npm ci")],
    requestedChanges: [foreign("Use one slice.")],
    hasTester: true as const,
    mode: "full" as const,
    interview: { questions: [question], answer: foreign("Without tax.") },
    subIssues: [{ number: 8, title: foreign("Total the cart"), body: foreign("As a sum.") }],
    replan: {
      reasons: [foreign("s1 is too large.")],
      merged: [],
      unfinished: [slice],
      dropped: [],
      firstFreeId: "s2",
    },
  };
  const leftOut = [
    { path: foreign("docs/build/cart.md"), why: "ignored", rule: foreign(".gitignore:1:build/") },
  ];
  const work = {
    titles,
    pullTemplate,
    ...brief,
    ...limits,
    plan,
    slice,
    criteria,
    capsules: [{ slice: "s1", text: foreign("[executed] It passes.") }],
    scouting: [{ question: "How is it tested?", answer: foreign("With node:test."), places: [] }],
    research,
    mayRequestScope: true,
    isLight: true,
    sandbox: {
      minutes: 30,
      checkout: { history: "recent" as const, submodules: false, lfs: false },
      submodules: [foreign("vendor/zlib")],
      lfsPatterns: [foreign("*.png")],
      verifiesWithDocker: true,
    },
    leftOut,
  };
  const judging = {
    ...brief,
    plan,
    slice,
    change: {
      base: "a".repeat(40),
      head: "b".repeat(40),
      files: [
        { path, status: "modified", patch: foreign("@@ -1 +1 @@\n-old\n+new"), renamed: null },
        { path: "logo.png", status: "added", patch: null, renamed: null },
      ],
      generated: [foreign("package-lock.json")],
    },
    round: 2,
    changedSinceLastRound: [path],
    changeSinceLastRound: {
      base: "c".repeat(40),
      head: "b".repeat(40),
      files: [{ path, status: "modified", patch: foreign("@@ -1 +1 @@\n-newish\n+new"), renamed: null }],
    },
    sheet,
    openFindings: [finding],
    otherFindings: [{ severity: "MINOR", title: foreign("A vague name") }],
    verification: [run],
    weakenedTests: [{ path: foreign("test/cart.test.js"), how: "loses 1 assertion" }],
    unneededLines: [{ path, first: 3, last: 9, isRemoved: false }],
    dropped: [foreign("s2: Show the tax")],
    concerns: [foreign("Currencies may differ.")],
    leftOut,
  } as const;
  const objection = {
    severity: "IMPORTANT",
    title: foreign("No wiring"),
    problem: "No route.",
    remedy: "Add it.",
  } as const;
  return {
    scout: { ...brief, question: foreign("Where is the cart?") },
    planner: {
      ...planning,
      mayAsk: true,
      mayScout: true,
      mayGoLight: true,
      earlierTasks: [{ number: 4, title: foreign("Show the tax"), start: foreign("The cart hides it.") }],
      earlierNoChange: { kind: "already-done", reason: foreign("The cart has a total.") },
      previous: { plan, objections: [objection] },
    },
    "plan-reviewer": { ...planning, plan, axes: REVIEW_AXES },
    builder: work,
    fixer: {
      ...work,
      findings: [finding],
      sheet,
      failedVerification: [run],
      conflict: null,
      unneededLines: judging.unneededLines,
    },
    reviewer: { ...judging, axes: REVIEW_AXES },
    auditor: { ...judging, slice: null, criteria },
    scribe: {
      ...brief,
      plan,
      built: [{ slice: "s1", title: slice.title, summary: foreign("Added a total.") }],
      setbacks: [{ what: foreign("An empty cart throws"), path }],
    },
  };
}
