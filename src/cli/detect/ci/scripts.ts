/** What a command runs in the repository's own scripts: those of package.json, Make, just, tox and the like. */

import { posix } from "node:path";
import { z } from "zod";
import type { Folder } from "../guess/guess.ts";

export interface Script {
  readonly name: string;
  /** The script's shell text, which is empty if it cannot be read. */
  readonly body: string;
  readonly directory: string;
}

type Opener = (args: readonly string[], directory: string, root: Folder) => Script[];

const MAX_BODY = 64_000;

const NPM_COMMANDS = /^(i|ci|install|add|remove|update|publish|audit|config|exec|dlx|x|ls|list|pack|link)$/;
const FOLDER_OPTION = /^(-C|--(prefix|cwd|dir|directory|working-dir))$/;
const OPTION_WITH_VALUE =
  /^(-[CFfjw]|--(prefix|cwd|dir|directory|working-dir|filter|workspace|file|concurrency))$/;

const scriptsSchema = z.object({
  scripts: z.record(
    z.string(),
    z.union([z.string(), z.array(z.string()).transform((lines) => lines.join("\n"))]).catch(""),
  ),
});

const OPENERS: readonly (readonly [RegExp, Opener])[] = [
  [/^(npm|pnpm|yarn|bun)$/, packageScript],
  [/^(run-[sp]|npm-run-all2?|concurrently)$/, severalScripts],
  [/^composer$/, composerScript],
  [
    /^g?make$/,
    (args, directory, root) =>
      recipes("make", ["GNUmakefile", "makefile", "Makefile"], args, directory, root),
  ],
  [
    /^just$/,
    (args, directory, root) => recipes("just", ["justfile", "Justfile", ".justfile"], args, directory, root),
  ],
  [/^tox$/, toxEnvironments],
  [/^nox$/, noxSessions],
  [/^(rake|rails|bake|task|turbo|nx|lerna|poe|inv(oke)?|mage|grunt|gulp|hatch|mise|vp)$/, namedTasks],
];

/** The scripts that the words run. There is none if the words are a program's own. */
export function scriptsOf(words: readonly string[], directory: string, root: Folder): Script[] {
  const [program = "", ...args] = words;
  const open = OPENERS.find(([name]) => name.test(posix.basename(program)))?.[1];
  const folder = args.find((_arg, index) => FOLDER_OPTION.test(args[index - 1] ?? "")) ?? "";
  const scripts = open ? open(args, posix.join(directory, folder), root) : scriptFile(words, directory, root);
  return scripts.map((script) => ({
    ...script,
    body: script.body.slice(0, MAX_BODY).replaceAll("\r\n", "\n"),
  }));
}

function operandsOf(args: readonly string[]): string[] {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return own.filter((arg, index) => !/^-|^\w+=/.test(arg) && !OPTION_WITH_VALUE.test(own[index - 1] ?? ""));
}

function scriptsIn(root: Folder, path: string): Map<string, string> {
  const text = root.read(path);
  try {
    return new Map(Object.entries(scriptsSchema.parse(JSON.parse(text)).scripts));
  } catch {
    return new Map();
  }
}

function packageScript(args: readonly string[], directory: string, root: Folder): Script[] {
  const operands = operandsOf(args);
  // Yarn names the package first, as in `yarn workspace web test`.
  const [first = "", second = ""] = operands.slice(
    operands[0]?.startsWith("workspace") && operands[1] !== "run" ? 2 : 0,
  );
  const isRun = /^run(-script)?$/.test(first);
  const name = isRun ? second : first.replace(/^t$/, "test");
  if (!name || (!isRun && NPM_COMMANDS.test(name))) return [];
  const isElsewhere = args.some((arg) => /^(-[rwF]|--(recursive|filter|workspace)|workspace)/.test(arg));
  const scripts = scriptsIn(root, posix.join(directory, "package.json"));
  const rest = args
    .slice(args.indexOf(name) + 1)
    .filter((arg) => arg !== "--")
    .join(" ");
  if (isElsewhere) return [{ name, body: "", directory }];
  // Without a script of that name, pnpm, Yarn and Bun run a program.
  if (!scripts.has(name)) return [{ name, body: name === "test" ? "" : `${name} ${rest}`, directory }];
  const hook = (prefix: string): string => (scripts.has(prefix + name) ? `npm run ${prefix}${name}` : "");
  return [{ name, body: [hook("pre"), `${scripts.get(name)} ${rest}`, hook("post")].join("\n"), directory }];
}

function severalScripts(args: readonly string[], directory: string, root: Folder): Script[] {
  const names = [...scriptsIn(root, posix.join(directory, "package.json")).keys()];
  return operandsOf(args).map((operand) => {
    const wanted = operand.replace(/^p?npm:/, "");
    const [start = "", end] = wanted.split(/\*+/);
    const found = names.filter((name) =>
      end === undefined ? name === start : name.startsWith(start) && name.endsWith(end),
    );
    return { name: wanted, body: found.map((name) => `npm run ${name}`).join("\n") || operand, directory };
  });
}

function composerScript(args: readonly string[], directory: string, root: Folder): Script[] {
  const [name = ""] = operandsOf(args).filter((operand) => !/^run(-script)?$/.test(operand));
  const body = scriptsIn(root, posix.join(directory, "composer.json")).get(name);
  if (body === undefined) return [];
  const shell = body.replace(/^@(php|composer) /gm, "$1 ").replace(/^@/gm, "composer ");
  return [{ name, body: `${shell} ${args.slice(args.indexOf(name) + 1).join(" ")}`, directory }];
}

/** Matches a recipe on its rule's own line, such as `lint:: ; golint`, which a `define` may indent. */
const INLINE_RECIPE = /^ {0,16}([\w/.-]{1,100}::?[^;=#\n]{0,200});/gm;

/** Make and just write a rule alike: a name, a colon, what it depends on, and indented lines. */
function recipes(
  program: string,
  files: readonly string[],
  args: readonly string[],
  directory: string,
  root: Folder,
): Script[] {
  const text = files
    .map((file) => root.read(posix.join(directory, file)))
    .join("\n")
    .replace(/\\\r?\n/g, " ")
    .replace(INLINE_RECIPE, program === "make" ? "$1\n\t" : "$&");
  const variables = new Map(
    [...text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  const expand = (line: string): string =>
    line
      .slice(0, MAX_BODY)
      .replace(/\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (_match, make?: string, just?: string) =>
        make === "MAKE" ? "make" : (variables.get(make ?? just) ?? make?.toLowerCase() ?? "").slice(0, 200),
      );
  const rules = [
    ...text.matchAll(/^@?(\w[^:=\n]*):(?!=)(.*)((?:\r?\n(?:[ \t#].*|ifn?(?:eq|def).*|else|endif)?)*)/gm),
  ];
  const targets = operandsOf(args).filter((operand) => !/^\d+$|\$/.test(operand));
  const first = rules[0]?.[1]?.split(" ")[0] ?? "all";
  return (targets.length > 0 ? targets : [first]).map((name) => {
    const own = rules.filter(([, names = ""]) => names.split(" ").includes(name));
    const body = own.map(([, , needs = "", lines = ""]) => {
      const before = (needs.split("#")[0] ?? "")
        .split(/\s+/)
        .filter((need) => /^\w[\w:.-]*$/.test(need) && !root.has(posix.join(directory, need)));
      const commands = expand(expand(lines.replace(/^(?![ \t]).*/gm, "")))
        .replace(/^[ \t]+[@+-]*/gm, "")
        .replaceAll("$$", "$");
      return [...before.map((need) => `${program} ${need}`), commands].join("\n");
    });
    // By GNU's convention `make check` runs the tests. A file's name says nothing of the work.
    const meaning = name === "check" && own.length === 0 ? "test" : name;
    const group = /^(tests?|lint|check)\//.exec(name)?.[0];
    const isFile =
      name.includes("/") &&
      (!group || root.files.some((file) => file.startsWith(posix.join(directory, group))));
    return {
      name: targets.length === 0 || isFile ? "all" : meaning,
      body: body.join("\n"),
      directory,
    };
  });
}

function valuesAfter(args: readonly string[], option: RegExp): string[] {
  const start = args.findIndex((arg) => option.test(arg));
  const rest = start < 0 ? [] : args.slice(start + 1);
  const end = rest.findIndex((arg) => arg.startsWith("-"));
  return (end < 0 ? rest : rest.slice(0, end)).flatMap((arg) => arg.split(","));
}

function toxEnvironments(args: readonly string[], directory: string, root: Folder): Script[] {
  if (args.includes("--notest")) return [];
  const sections = root.read(posix.join(directory, "tox.ini")).split(/^(?=\[)/m);
  const names = valuesAfter(
    args.flatMap((arg) => /^(-e)=?(.+)/.exec(arg)?.slice(1) ?? arg),
    /^-[efm]$/,
  );
  return (names.length > 0 ? names : ["py"]).map((name) => {
    const section = sections.find((text) => text.startsWith(`[testenv:${name}]`)) ?? "";
    const body = /^commands *=(.*(?:\r?\n[ \t].*)*)/m.exec(section)?.[1] ?? "";
    return { name: name.replace(/^\d[\d.]*/, "py"), body: body.replace(/\{[^{}]*\}/g, ""), directory };
  });
}

function noxSessions(args: readonly string[], directory: string, root: Folder): Script[] {
  if (args.includes("--install-only")) return [];
  const functions = root.read(posix.join(directory, "noxfile.py")).split(/^def /m);
  const names = valuesAfter(args, /^(-[set]|--sessions?)$/);
  return (names.length > 0 ? names : ["tests"]).map((name) => {
    const source = functions.find((text) => text.startsWith(`${name}(`)) ?? "";
    const runs = [...source.matchAll(/session\.run\(([^()]*)/g)].map(([, list = ""]) =>
      list.match(/"[^"\n]*"|'[^'\n]*'/g)?.join(" "),
    );
    return { name, body: runs.join("\n"), directory };
  });
}

/** These runners keep their tasks in code, so the names are all that can be read. */
function namedTasks(args: readonly string[], directory: string): Script[] {
  const names = operandsOf(args).filter((name) => !/^(run|run-many|affected)$/.test(name));
  return names.map((name) => ({ name, body: "", directory }));
}

function scriptFile(words: readonly string[], directory: string, root: Folder): Script[] {
  const [program = "", ...args] = words;
  if (/^(ba)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? ""))
    return [{ name: "", body: args[1] ?? "", directory }];
  const written = /^((ba)?sh|python[\d.]*|node|tsx|ruby|php|pwsh)$/.test(program)
    ? (operandsOf(args)[0] ?? "")
    : program;
  const path = written.includes("GITHUB_WORKSPACE")
    ? written.replace(/^[^/]*\//, "")
    : posix.join(directory, written);
  if (!root.has(path) || (written === program && !written.includes("/"))) return [];
  const text = root.read(path);
  const isShell = /\.(ba)?sh$/.test(path) || /^#!.*\b(ba)?sh\b/.test(text.slice(0, 80));
  // A script often names its tools as "${PREFIX}pytest".
  const body = isShell ? text.replace(/^([ \t]*)\$\{\w+\}(?=\w)/gm, "$1") : "";
  // PowerShell is read only for the lines that call dotnet.
  const dotnet = path.endsWith(".ps1") ? (text.match(/\bdotnet (build|test|nuget push)\b/g) ?? []) : [];
  // Plain arguments mostly name the script's targets.
  const targets = args.filter(
    (arg, index) => /^[a-z][\w:-]*$/i.test(arg) && arg !== written && !args[index - 1]?.startsWith("--"),
  );
  return [
    { name: [posix.parse(path).name, ...targets].join(" "), body: body || dotnet.join("\n"), directory },
  ];
}
