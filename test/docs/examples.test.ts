/** Every example in the docs is run or validated. A block in a language with no check here fails. */

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import { Octokit } from "@octokit/rest";
import type { Command } from "commander";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { createProgram } from "../../src/cli/program.ts";
import { pathProblem } from "../../src/core/change/scope.ts";
import { parseCommands } from "../../src/core/commands/parse/parse.ts";
import { parseFile } from "../../src/core/config/parse.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { scoutReport } from "../../src/core/model/reports.ts";
import { startStandIn } from "../../src/sandbox/stand-in.ts";
import { usageSchema } from "../../src/ticket/result.ts";
import { createContract } from "../support/openapi.ts";
import { inlineTokensOf, PAGES, read, tokensOf } from "./pages.ts";

const SCRIPTS = Object.keys(JSON.parse(read("package.json")).scripts);

/** The commands that bash would run. With no PATH it finds none of them, and reports each instead. */
function commandsIn(script: string): string[][] {
  const home = mkdtempSync(join(tmpdir(), "slicewise-docs-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [, input = ""] of script.matchAll(/ < ([\w.-]+)/g)) writeFileSync(join(home, input), "");
  const report = String.raw`PATH=/nowhere; exec 3>&1 >/dev/null; set -e; cd() { :; }
    command_not_found_handle() { local IFS=$'\t'; printf '%s\0' "$*" >&3; }`;
  const flat = script.replace(/ (>>?) \S*\/(\S+)/g, " $1 $2");
  const printed = execFileSync("bash", ["-c", `${report}\n${flat}`], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
    encoding: "utf8",
  });
  return printed.split("\0").flatMap((line) => (line ? [line.split("\t")] : []));
}

/** Parses the arguments as the real program does, and runs nothing. */
async function parseOnly(args: string[]) {
  const disarm = (command: Command) => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(disarm);
    return command;
  };
  return disarm(createProgram())
    .parseAsync(args, { from: "user" })
    .then(
      () => null,
      (error) => (error.exitCode === 0 ? null : error),
    );
}

/** What is wrong with the script's calls of Slicewise and of npm scripts. A mention may leave arguments out. */
async function faultsIn(script: string, { isMention } = { isMention: false }) {
  const faults: string[] = [];
  for (const words of commandsIn(script)) {
    const [program, verb, name = ""] = words;
    const bin = words.findIndex((word) => word.endsWith("dist/cli/main.js"));
    const error =
      program === "slicewise" || bin >= 0 ? await parseOnly(words.slice(Math.max(bin, 0) + 1)) : null;
    if (error && !(isMention && /missingArgument|help/.test(error.code))) faults.push(error.message);
    if (program === "npm" && verb === "run" && !SCRIPTS.includes(name)) faults.push(`no script ${name}`);
  }
  return faults;
}

function problemsIn(config: string) {
  const parsed = parseFile(Buffer.from(config));
  return parsed.ok ? [] : parsed.problems;
}

const CHECKS: Record<string, (text: string, file?: string) => unknown> = {
  sh: async (text) => expect(await faultsIn(text)).toEqual([]),
  yaml(text, excerptOf) {
    if (excerptOf) return expect(read(excerptOf)).toContain(text);
    const scope = parse(text);
    expect(Array.isArray(scope) ? scope.map(pathProblem).filter(Boolean) : problemsIn(text)).toEqual([]);
  },
  json(text) {
    const { report, usage } = JSON.parse(text);
    expect([scoutReport.parse(report), usageSchema.parse(usage)]).toEqual([report, usage]);
  },
  async ts(text, excerptOf) {
    const unindented = (code: string) => code.replace(/^ +/gm, "");
    if (excerptOf) return expect(unindented(read(excerptOf))).toContain(unindented(text));
    const manifest = read("app.yml");
    const scope = { createContract, startStandIn, Octokit, expect, manifest, executeRun: async () => {} };
    await runInThisContext(`async ({ ${Object.keys(scope).join()} }) => { ${text} }`)(scope);
  },
  // A user's own program: it must parse, and import only what exists.
  async js(text) {
    const imports = /^import \{ (.*) \} from "(.*)";$/gm;
    for (const [, names = "", from = ""] of text.matchAll(imports)) {
      const module = await (from === "slicewise" ? import("../../src/index.ts") : import(from));
      expect(Object.keys(module)).toEqual(expect.arrayContaining(names.split(", ")));
    }
    expect(runInThisContext(`async () => { ${text.replace(imports, "")}\n}`)).toBeTypeOf("function");
  },
  // Output and diagrams, which are not for typing.
  text() {},
  mermaid() {},
};

const BLOCKS = PAGES.flatMap((page) =>
  tokensOf(page)
    .filter(({ type, info }) => type === "fence" && info !== "")
    .map(({ info, content, map }) => [`${page}:${(map?.[0] ?? 0) + 1}`, info, content] as const),
);

test.each(BLOCKS)("the example at %s (%s) holds", async (_, info, text) => {
  const [language = "", file] = info.split(" ");
  expect(Object.keys(CHECKS)).toContain(language);
  await CHECKS[language]?.(text, file);
});

test("a command that does not exist is noticed", async () => {
  const script =
    "npm run build && npm run bild\nA=1 slicewise status --al | cat\nnode dist/cli/main.js backup";
  expect(await faultsIn(script)).toEqual([
    "no script bild",
    expect.stringContaining("unknown option '--al'"),
    expect.stringContaining("missing required argument"),
  ]);
});

const MENTIONS = new Set(
  PAGES.flatMap(inlineTokensOf).flatMap(({ type, content }) => (type === "code_inline" ? content : [])),
);
const mentions = (pattern: RegExp) => [...MENTIONS].filter((text) => pattern.test(text));

test.each(mentions(/^(slicewise [a-z-]|node dist\/cli|npm run )/))("`%s` is a command", async (text) => {
  expect(await faultsIn(text.replace(/[[\]]/g, ""), { isMention: true })).toEqual([]);
});

test.each(mentions(new RegExp(`^(${Object.keys(DEFAULT_CONFIG).join("|")})(\\.\\w+)*: [^"]`)))(
  "`%s` is a setting",
  (text) => {
    const [, path = "", value] = /^(.*?): (.*)/.exec(text) ?? [];
    const config = path.split(".").reduceRight((inner, key) => `{ ${key}: ${inner} }`, value ?? "");
    expect(problemsIn(config)).toEqual([]);
  },
);

test("comment commands are read as commands, but for those shown as mistakes", () => {
  const filledIn = (text: string) =>
    text
      .replace("waive ID…", "waive B1")
      .replace("forget ID…", "forget L1-1")
      .replace(/\b(N|LINES)$/, "5")
      .replace(/ …$/, "");
  const refused = mentions(/^\/(sw|slicewise|uat|review)\b/).filter(
    (text) => parseCommands(filledIn(text))[0]?.kind !== "command",
  );
  const onlyNamed = ["/uat fix", "/uat defer", "/sw base"];
  const mistakes = ["/uat acept", "/uat accept?", "/uat accept if CI passes"];
  expect(new Set(refused)).toEqual(new Set([...onlyNamed, ...mistakes]));
});
