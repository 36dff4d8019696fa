// Holds src/ to the rules in .dependency-cruiser.cjs. The linter keeps the clock out of the core.
import { readdirSync } from "node:fs";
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

// With a TypeScript that it does not support, dependency-cruiser reads nothing and reports success.
const cruised = new Set(result.modules.map(({ source }) => source));
const sources = readdirSync("src", { recursive: true }).filter((path) => path.endsWith(".ts"));
const missed = sources.filter((path) => !cruised.has(`src/${path.replaceAll(sep, "/")}`));
if (missed.length > 0 || result.summary.totalDependenciesCruised < sources.length) {
  console.error(
    `dependency-cruiser read ${sources.length - missed.length} of the ${sources.length} modules in src/, and ` +
      `${result.summary.totalDependenciesCruised} imports. Check that it supports the installed TypeScript.`,
  );
  process.exitCode = 1;
}
