// Usage: tally.mjs FOLDER [FAILED_STEP...]
// Sums up a CI run from vitest's JSON reports, each of which is FOLDER/STEP.json. A test that did not run, and a
// failed step, count as failures.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";

const [folder, ...failedSteps] = process.argv.slice(2);

let passed = 0;
const failures = [];
const unexplained = new Set(failedSteps);
for (const report of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
  const before = failures.length;
  const { testResults } = JSON.parse(readFileSync(join(folder, report), "utf8"));
  for (const { name, status, assertionResults: tests } of testResults) {
    const file = relative(".", name);
    const others = tests.filter((test) => test.status !== "passed");
    passed += tests.length - others.length;
    for (const test of others) {
      failures.push(`${test.status === "failed" ? "FAILED" : "NOT RUN"}  ${file}: ${test.fullName}`);
    }
    if (status === "failed" && others.length === 0) failures.push(`FAILED  ${file}`);
  }
  if (failures.length > before) unexplained.delete(basename(report, ".json"));
}

for (const step of unexplained) failures.push(`FAILED  step: ${step}`);
if (passed === 0 && failures.length === 0) failures.push("FAILED  no test ran");

for (const failure of failures) console.log(failure);
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
