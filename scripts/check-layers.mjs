// Holds src/ to the rules in .dependency-cruiser.cjs.
import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { cruise, format } from "dependency-cruiser";
import extractOptions from "dependency-cruiser/config-utl/extract-depcruise-options";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const options = await extractOptions("./.dependency-cruiser.cjs");
const { output: result } = await cruise(["src"], options, options.enhancedResolveOptions);
const { output, exitCode } = await format(result, { outputType: "err-long" });
console.log(output.trim());
if (exitCode !== 0) process.exitCode = 1;

const sources = readdirSync("src", { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => `src/${path.replaceAll(sep, "/")}`);

// The linter keeps `Date.now` and the timers out of the core, but cannot tell `new Date()` from `new Date(time)`.
for (const path of sources.filter((path) => /^src\/(core|ticket)\//.test(path))) {
  if (/\bDate\(\)/.test(readFileSync(path, "utf8"))) {
    console.error(`${path} reads the clock with Date(). Take the time as an argument.`);
    process.exitCode = 1;
  }
}

// With a TypeScript that it does not support, dependency-cruiser reads nothing and reports success.
const cruised = new Set(result.modules.map(({ source }) => source));
const missed = sources.filter((path) => !cruised.has(path));
if (missed.length > 0 || result.summary.totalDependenciesCruised < sources.length) {
  console.error(
    `dependency-cruiser read ${sources.length - missed.length} of the ${sources.length} modules in src/, and ` +
      `${result.summary.totalDependenciesCruised} imports. Check that it supports the installed TypeScript.`,
  );
  process.exitCode = 1;
}
