import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import type { Config } from "../core/config/schema.ts";

export function addConfigCommand(program: Command): void {
  const config = program.command("config").description("work with a repository's .github/slicewise.yml");
  config
    .command("check")
    .description("print the resolved config, or what is wrong with it")
    .argument("<file>", "the config file, usually .github/slicewise.yml")
    .option("--json", "print the config, or { problems }, as JSON")
    .action(checkConfig);
  config.command("schema").description("print the config's JSON Schema, for editors").action(printSchema);
}

async function printSchema(): Promise<void> {
  const { configJsonSchema } = await import("../core/config/json-schema.ts");
  process.stdout.write(`${JSON.stringify(configJsonSchema(), null, 2)}\n`);
}

export async function readConfigFile(
  file: string,
): Promise<{ ok: true; config: Config } | { ok: false; problems: string[] }> {
  const { MAX_CONFIG_BYTES, parseConfig } = await import("../core/config/parse.ts");
  // `end` is inclusive, so an oversize file shows itself without being read whole.
  return buffer(createReadStream(file, { end: MAX_CONFIG_BYTES })).then(
    parseConfig,
    (error: NodeJS.ErrnoException) => ({ ok: false as const, problems: [unreadable(error)] }),
  );
}

async function checkConfig(file: string, { json }: { json?: boolean }): Promise<void> {
  const { stringify } = await import("yaml");
  const result = await readConfigFile(file);
  if (result.ok) {
    process.stdout.write(json ? `${JSON.stringify(result.config, null, 2)}\n` : stringify(result.config));
    if (result.config.verify.length === 0) {
      process.stderr.write("Note: verify is empty. The gates will work, but no task can start.\n");
    }
    return;
  }
  process.exitCode = 1;
  if (json) process.stdout.write(`${JSON.stringify({ problems: result.problems }, null, 2)}\n`);
  else process.stderr.write(result.problems.map((problem) => `${file}: ${problem}\n`).join(""));
}

function unreadable({ code, message }: NodeJS.ErrnoException): string {
  if (code === "ENOENT") return "There is no such file. Check the path; it is usually .github/slicewise.yml.";
  if (code === "EISDIR") return "This is a directory. Name the file, usually .github/slicewise.yml.";
  return `The file cannot be read (${message}). Check its path and permissions.`;
}
