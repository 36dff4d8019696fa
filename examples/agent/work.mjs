import { findBug, isAboutBug } from "./bug.mjs";
import { SMALL_TITLE } from "./small.mjs";
import { applySolution } from "./workspace.mjs";

const SUMMARIES = new Map([
  ["s1", "Quantities may now be fractions, so recipes from books can be used as they are written."],
  ["s2", "The new shop command adds several recipes up into one shopping list."],
  ["s3", "The list adds grams to kilograms and millilitres to litres, so flour is bought once."],
  ["small", "A missing recipe now gets an error that names its path, in place of Node's ENOENT."],
]);

function workReport(status, subject, summary) {
  return {
    status,
    subject,
    summary,
    decisions: [],
    concerns: [],
    scopeRequest: null,
    capsule: `[assumed] ${summary}`,
  };
}

const ACCEPTANCE_TESTS = new Map([
  ["C1", "test/acceptance/fractions.test.js"],
  ["C2", "test/acceptance/shop.test.js"],
  ["C3", "test/acceptance/units.test.js"],
  ["small", "test/acceptance/missing.test.js"],
]);

/** The tester's call is a builder's, whose context has `tester`. */
async function writeTests({ plan, criteria }, workspace) {
  const isSmall = plan.slices.some(({ title }) => title === SMALL_TITLE);
  const tests = [];
  for (const { id } of criteria) {
    const solution = isSmall ? "small" : id;
    const file = ACCEPTANCE_TESTS.get(solution);
    if (!file) continue;
    await applySolution(workspace, `tester/${solution}`);
    tests.push({ criterion: id, files: [file], command: `node --test ${file}` });
  }
  const summary = "The agent is scripted, and has tests only for the criteria of the sample tasks.";
  return { ...workReport("DONE", "Add acceptance tests", summary), tests };
}

export async function build(context, workspace) {
  if (context.tester) return writeTests(context, workspace);
  const { slice } = context;
  const solution = slice.title === SMALL_TITLE ? "small" : slice.id;
  const summary = SUMMARIES.get(solution);
  if (!summary) {
    return workReport(
      "BLOCKED",
      "Change nothing",
      "The agent is scripted, and has no solution for this slice.",
    );
  }
  await applySolution(workspace, solution);
  const workItems = slice.checklist.map((_, index) => ({ number: index + 1, isDone: true }));
  return { ...workReport("DONE", slice.title, summary), workItems };
}

export async function fix({ findings, failedVerification, conflict }, workspace) {
  const isCaught = failedVerification.some(
    ({ command, exitCode }) => exitCode !== 0 && command.includes(ACCEPTANCE_TESTS.get("C1")),
  );
  const canMend = (isCaught || findings.some(isAboutBug)) && (await findBug(workspace)) !== null;
  const answers = findings.map((finding) => answer(finding, canMend));
  if (canMend) {
    await applySolution(workspace, "s1-fix");
    const summary =
      "The whole part of 1 1/2 was joined to the fraction as text. It is now added as a number.";
    return { ...workReport("DONE", "Add the whole part of a mixed number", summary), answers };
  }
  const report =
    failedVerification.length > 0 || conflict
      ? workReport("BLOCKED", "Change nothing", "The agent is scripted, and cannot mend this failure.")
      : workReport("DONE", "Change nothing", "The script has no change to make for these findings.");
  return { ...report, answers };
}

function answer(finding, canMend) {
  const [outcome, explanation, cause = null] =
    canMend && isAboutBug(finding)
      ? [
          "fixed",
          "`whole` was a string. It now goes through Number(), and a new test doubles 1 1/2 cup to 3.",
          "A regular expression captures strings, so `+` joined the two parts instead of adding them.",
        ]
      : ["disputed", "This agent is scripted, so it cannot act on this finding. Nothing was changed for it."];
  return { id: finding.id, outcome, explanation, cause };
}
