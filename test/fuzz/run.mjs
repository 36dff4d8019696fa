// Fuzzes the comment parsers and the defuser. Usage: npm run fuzz -- [SECONDS]
import { execSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const seconds = Number(process.argv[2] ?? 180);
if (!Number.isInteger(seconds) || seconds < 1) {
  console.error("Give the time in whole seconds, such as: npm run fuzz -- 60");
  process.exit(2);
}

if (!existsSync("node_modules/jsfuzz")) execSync("npm ci --ignore-scripts", { stdio: "inherit" });

// The fuzzer's instrumenter reads no newer syntax than this.
buildSync({
  absWorkingDir: process.cwd(),
  entryPoints: ["./target.ts"],
  outfile: "dist/target.js",
  bundle: true,
  platform: "node",
  target: "es2017",
});
process.chdir("dist");
// It instruments only CommonJS files that end in .js.
writeFileSync("package.json", '{ "type": "commonjs" }');
const { WRITERS } = (await import("./dist/target.js")).default;

mkdirSync("corpus", { recursive: true });
const seed = (name, choice, body) => writeFileSync(`corpus/${name}`, Buffer.of(choice, ...Buffer.from(body)));
for (const line of readFileSync("../../fixtures/review-comments/cases.jsonl", "utf8").trim().split("\n")) {
  const { id, author, kind, body } = JSON.parse(line);
  const known = WRITERS.findIndex((writer) => writer.author === author && writer.kind === kind);
  seed(id, known === -1 ? 128 : known, body);
}
const COMMANDS = [
  "review",
  "uat accept",
  "uat fix a\nb",
  "uat defer a",
  "waive B1 a",
  "budget $5",
  "retry",
  "stop",
];
COMMANDS.forEach((command, index) => seed(`command-${index}`, 128 + index, `a\n\n/sw ${command}`));

rmSync("finished", { force: true });
// The versifier keeps every input that it is shown, and runs out of memory on long ones.
const options = ["--no-versifier", "--rss-limit-mb=768"];
spawnSync(
  process.execPath,
  ["../node_modules/jsfuzz/build/src/index.js", "target.js", "corpus", ...options],
  {
    stdio: "inherit",
    env: { ...process.env, FUZZ_SECONDS: String(seconds) },
  },
);
process.exitCode = existsSync("finished") ? 0 : 1;
