// Fuzzes the comment parsers and the defuser. Usage: npm run fuzz -- [SECONDS]
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const seconds = Number(process.argv[2] ?? 180);
if (!Number.isInteger(seconds) || seconds < 1) {
  console.error("Give the time in whole seconds, such as: npm run fuzz -- 60");
  process.exit(2);
}

function run(command, args) {
  const { status } = spawnSync(command, args, { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

if (!existsSync("node_modules/@jazzer.js/core")) run("npm", ["ci"]);

// Packages stay outside the bundle, so that only our own code is instrumented.
buildSync({
  entryPoints: ["target.ts", "properties.ts", "words.ts"],
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  packages: "external",
});
const { WRITERS } = (await import("./dist/properties.cjs")).default;
const { WORDS } = (await import("./dist/words.cjs")).default;

mkdirSync("dist/corpus", { recursive: true });
for (const line of readFileSync("../fixtures/review-comments/cases.jsonl", "utf8").trim().split("\n")) {
  const { id, author, kind, body } = JSON.parse(line);
  const known = WRITERS.findIndex((writer) => writer.author === author && writer.kind === kind);
  writeFileSync(`dist/corpus/${id}`, Buffer.concat([Buffer.of(Math.max(0, known)), Buffer.from(body)]));
}
const escaped = (word) => Buffer.from(word).toString("hex").replace(/../g, "\\x$&");
writeFileSync("dist/words.dict", WORDS.map((word) => `"${escaped(word)}"\n`).join(""));

const limits = [`-max_total_time=${seconds}`, "-max_len=2048", "-print_final_stats=1"];
const files = ["-dict=dist/words.dict", "-artifact_prefix=dist/"];
// The code under test does no I/O, so the detectors for injection and traversal have nothing to watch.
const options = ["--sync", "--disable_bug_detectors=.*"];
run("node_modules/.bin/jazzer", ["dist/target.cjs", "dist/corpus", ...options, "--", ...limits, ...files]);
