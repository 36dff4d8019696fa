// Usage: tally.mjs REPORT [FAILED_STEP...]
// Sums up a CI run from vitest's JSON report. A test that did not run, and a failed step, count as failures.
import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";

const [reportPath, ...failedSteps] = process.argv.slice(2);
const files = existsSync(reportPath) ? JSON.parse(readFileSync(reportPath, "utf8")).testResults : [];

let passed = 0;
const failures = [];
for (const { name, status, assertionResults: tests } of files) {
  const file = relative(".", name);
  const others = tests.filter((test) => test.status !== "passed");
  passed += tests.length - others.length;
  for (const test of others) {
    failures.push(`${test.status === "failed" ? "FAILED" : "NOT RUN"}  ${file}: ${test.fullName}`);
  }
  if (status === "failed" && others.length === 0) failures.push(`FAILED  ${file}`);
}

const testsExplainIt = failures.length > 0;
for (const step of failedSteps) {
  if (step !== "tests" || !testsExplainIt) failures.push(`FAILED  step: ${step}`);
}
if (passed === 0 && failures.length === 0) failures.push("FAILED  no test ran");

for (const failure of failures) console.log(failure);
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
