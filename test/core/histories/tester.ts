import type { CommandRun, FileChange } from "../../../src/ticket/result.ts";
import type { AgentTicket } from "../../../src/ticket/ticket.ts";
import type { History } from "./history.ts";
import { ACCEPTANCE, contextOf, type Record, roleOf } from "./record.ts";

/** What agents do with acceptance tests. A history without any throws no dice here. */

const DONE = {
  status: "DONE",
  subject: "Test codes",
  summary: "Codes are tested",
  decisions: [],
  concerns: [],
  scopeRequest: null,
  capsule: "See the tests",
};

export function writeTests({ world: { dice }, record, odds }: History, ticket: AgentTicket) {
  const { criteria, plan } = contextOf<"builder">(ticket);
  const misstep = dice.chance(odds.misstep)
    ? dice.oneOf("builds", "strays", "skips one", "BLOCKED")
    : undefined;
  const written = criteria.slice(misstep === "skips one" ? 1 : 0).map(({ id }) => {
    // The test lies where a slice may write if it can, so that only its lock keeps workers out.
    const folder = plan.slices.find((slice) => slice.criteria.includes(id))?.scope[0]?.replace(/[^/]*$/, "");
    const path = `${folder}${id}${ACCEPTANCE}`;
    return { criterion: id, path, content: dice.word("check"), command: dice.word("accept ") };
  });
  record.tests.push(
    ...written.map((test) => ({ ...test, isTaken: false, onBase: null, isRuledWrong: false })),
  );

  const files = [
    ...written,
    ...(misstep === "builds" || misstep === "strays" ? [{ path: "src/a/early.js", content: "code" }] : []),
  ];
  const tests = written.map(({ criterion, path, command }) => ({ criterion, files: [path], command }));
  const report =
    misstep === "builds" ? DONE : { ...DONE, tests, ...(misstep === "BLOCKED" && { status: misstep }) };
  return {
    what: `${misstep ?? "writes"} ${files.map(({ path }) => path).join()}`,
    reports: [report],
    changes: files.map(
      ({ path, content }): FileChange => ({ action: "write", path, mode: "100644", base64: btoa(content) }),
    ),
    isFailure: misstep === "strays",
  };
}

/** A worker who finds a test may edit it, and a fixer may dispute it. */
export function meddleWithTests({ world: { dice }, record }: History, ticket: AgentTicket) {
  const { acceptanceTests = [] } = contextOf<"fixer">(ticket);
  const test = acceptanceTests.length > 0 ? dice.among(acceptanceTests) : undefined;
  const edited = test && dice.chance(0.3) ? test.files[0] : undefined;
  if (edited) record.reached.add("acceptance test edited by a worker");
  const isDisputed =
    test && !edited && roleOf(ticket) === "fixer" && dice.chance(test.upheldBecause ? 0.8 : 0.4);
  return {
    edited,
    disputedTests: isDisputed ? [{ criterion: test.criterion, evidence: "It is off by one" }] : [],
  };
}

export function ruleOnTest({ world: { dice }, record }: History, ticket: AgentTicket) {
  const { disputedTest, openFindings } = contextOf<"reviewer">(ticket);
  const verdict = dice.oneOf("open", "dispute-accepted");
  for (const test of record.tests)
    test.isRuledWrong ||= verdict !== "open" && test.command === disputedTest?.command;
  record.reached.add(verdict === "open" ? "acceptance test upheld" : "acceptance test ruled wrong");
  const judgements = openFindings.map(({ id }) => ({ id, verdict, reason: "Checked" }));
  return {
    what: `finds ${verdict}`,
    reports: [{ vote: "ACCEPT", summary: "Read", strengths: [], deviations: [], findings: [], judgements }],
  };
}

/** On the base, the App runs a script that passes if a test's command fails. */
export function noteRunsOnBase(
  record: Record,
  runs: readonly Pick<CommandRun, "command">[],
  failing: string | undefined,
) {
  for (const test of record.tests) {
    const run = runs.find(({ command }) => command.includes("bash -n") && command.includes(test.command));
    if (run && test.onBase !== "passes") test.onBase = run.command === failing ? "passes" : "fails";
  }
}
