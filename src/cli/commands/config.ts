import type { Command } from "commander";

interface CheckOptions {
  readonly json?: boolean;
  readonly base?: readonly string[];
}

export function addConfigCommand(program: Command): void {
  const config = program.command("config").description("work with a repository's .github/slicewise.yml");
  config
    .command("check")
    .description("print the resolved config, or what is wrong with it")
    .argument("<file>", "the config file, usually .github/slicewise.yml")
    .option(
      "--base <file>",
      "a copy of the file that _extends names, which is never fetched; repeat it along a chain",
      (file: string, earlier: string[] | undefined) => [...(earlier ?? []), file],
    )
    .option("--json", "print the config, or { problems }, as JSON")
    .action(checkConfig);
  config.command("schema").description("print the config's JSON Schema, for editors").action(printSchema);
}

async function checkConfig(file: string, { json, base: bases }: CheckOptions): Promise<void> {
  const { stringify } = await import("yaml");
  const { readConfigFile } = await import("../support/config-file.ts");
  const result = await readConfigFile(file, bases);
  if (!result.ok) {
    process.exitCode = 1;
    if (json) printJson({ problems: result.problems });
    else process.stderr.write(result.problems.map((problem) => `${file}: ${problem}\n`).join(""));
    return;
  }
  const { config, settings, base } = result;
  // A default would be a guess wherever the base may set the key.
  const shown = base === null ? config : { _extends: base, ...settings };
  if (json) printJson(shown);
  else process.stdout.write(stringify(shown, { lineWidth: 0 }));
  if (base !== null) {
    process.stderr.write(
      `Note: the base ${base} was not read, so this is only what is laid over it. ` +
        "For the whole config, give a copy of it with --base FILE. slicewise doctor checks the one on GitHub.\n",
    );
  } else if (config.verify.length === 0) {
    process.stderr.write("Note: verify is empty. The gates will work, but no task can start.\n");
  }
}

async function printSchema(): Promise<void> {
  const { configJsonSchema } = await import("../../core/config/json-schema.ts");
  printJson(configJsonSchema());
}

function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
