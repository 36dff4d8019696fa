import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import type { Refused } from "../core/config/parse.ts";
import type { Config, Settings } from "../core/config/schema.ts";

interface CheckOptions {
  readonly json?: boolean;
  readonly base?: readonly string[];
}

/** `base` is what the last file's `_extends` names. While there is one, `config` lacks whatever that sets. */
type LocalConfig = { ok: true; config: Config; settings: Settings; base: string | null } | Refused;

export function addConfigCommand(program: Command): void {
  const config = program.command("config").description("work with a repository's .github/slicewise.yml");
  config
    .command("check")
    .description("print the resolved config, or what is wrong with it")
    .argument("<file>", "the config file, usually .github/slicewise.yml")
    .option(
      "--base <file>",
      "a copy of the file that _extends names, which is never fetched; repeat it along a chain",
      (file: string, earlier: string[] = []) => [...earlier, file],
    )
    .option("--json", "print the config, or { problems }, as JSON")
    .action(checkConfig);
  config.command("schema").description("print the config's JSON Schema, for editors").action(printSchema);
}

/** Problems in `file` do not name it; those in a base do. */
export async function readConfigFile(file: string, bases: readonly string[] = []): Promise<LocalConfig> {
  const { MAX_CONFIG_BYTES, parseFile } = await import("../core/config/parse.ts");
  const { mergeSettings, withDefaults } = await import("../core/config/merge.ts");
  const chain: Settings[] = [];
  let base: string | null = null;
  for (const path of [file, ...bases]) {
    if (chain.length > 0 && base === null) {
      return { ok: false, problems: [`No _extends leads to ${path}. Add one, or leave out that --base.`] };
    }
    // `end` is inclusive, so an oversize file shows itself without being read whole.
    const parsed = parseFile(
      await buffer(createReadStream(path, { end: MAX_CONFIG_BYTES })).catch(unreadable),
    );
    const prefix = chain.length > 0 ? `In its base ${path}: ` : "";
    if (!parsed.ok) return { ok: false, problems: parsed.problems.map((problem) => prefix + problem) };
    chain.push(parsed.settings);
    base = parsed.base;
  }
  const settings = mergeSettings(chain);
  return { ok: true, config: withDefaults(settings), settings, base };
}

async function checkConfig(file: string, { json, base: bases }: CheckOptions): Promise<void> {
  const { stringify } = await import("yaml");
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
  const { configJsonSchema } = await import("../core/config/json-schema.ts");
  printJson(configJsonSchema());
}

function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

function unreadable({ code, message }: NodeJS.ErrnoException): { unreadable: string } {
  const known: Readonly<Record<string, string>> = {
    ENOENT: "There is no such file. Check the path; it is usually .github/slicewise.yml.",
    EISDIR: "This is a directory. Name the file, usually .github/slicewise.yml.",
  };
  return {
    unreadable: known[code ?? ""] ?? `The file cannot be read (${message}). Check its path and permissions.`,
  };
}
