/** What a command does, judged by the programs that it and its scripts call. */

import { posix } from "node:path";
import type { Folder } from "../guess/guess.ts";
import { lineOf, unwrap } from "./launchers.ts";
import { CHECKS, HELPER, isCheck, isObstacle, type Role, roleOfLine, roleOfName } from "./programs.ts";
import { scriptsOf } from "./scripts.ts";
import { type Call, callsOf } from "./shell.ts";

const MAX_DEPTH = 6;
const MAX_SCRIPTS = 200;
const INSTALLS: readonly Role[] = ["alters", "install"];

export interface Verdict {
  readonly role: Role;
  /** Two commands with the same suite check the same thing, perhaps with other options. */
  readonly suites: readonly Suite[];
  /** The text of the scripts that the command runs. */
  readonly scripts: string;
}

export interface Suite {
  readonly role: Role;
  /** The folder and the program, as one name. */
  readonly tool: string;
  /** The script or the paths that select a part of the tests. It is empty for the whole suite. */
  readonly part: string;
  /** Whether the role was judged from a name alone. */
  readonly isNamed?: boolean;
}

interface Act extends Suite {
  readonly isConditional: boolean;
}

export function classify(calls: readonly Call[], directory: string, root: Folder): Verdict {
  const seen = new Set<string>();
  const acts = actsOf(calls, directory, root, { seen, depth: 0, script: "" });
  const suites = acts.filter(({ role }) => isCheck(role));
  const scripts = [...seen].join("\n");
  // A script that checks often has other branches too. One that publishes is safe only if an argument selects it.
  const isAside = ({ role, tool, isConditional }: Act): boolean =>
    isConditional &&
    suites.length > 0 &&
    (role !== "publishes" || /cov|curl/.test(tool) || /\$\{?1\b/.test(scripts));
  const obstacle = acts.find((act) => isObstacle(act.role) && !isAside(act));
  const ranked: Role[] = [...CHECKS, ...(installsToRun(acts) ? [] : INSTALLS), "unknown"];
  return {
    role: obstacle?.role ?? ranked.find((role) => acts.some((act) => act.role === role)) ?? "noise",
    suites,
    scripts,
  };
}

/** A script such as a tox environment installs only so as to run its last program, which says what it is for. */
function installsToRun(acts: readonly Act[]): boolean {
  const last = acts.findLast(({ role }) => role !== "noise");
  return (
    last?.role === "unknown" &&
    !last.isNamed &&
    !HELPER.test(last.tool.replace(/^\S+ /, "")) &&
    acts.some(({ role, isNamed }) => isNamed && role === "unknown") &&
    !acts.some(({ role, isNamed }) => isNamed && role === "install")
  );
}

interface Descent {
  readonly seen: Set<string>;
  readonly depth: number;
  /** The name of the script that holds the calls. */
  readonly script: string;
}

function actsOf(calls: readonly Call[], start: string, root: Folder, descent: Descent): Act[] {
  let directory = posix.join(start, ".");
  return calls.flatMap(({ words: written, isConditional }): Act[] => {
    const words = unwrap(written);
    if (words[0] === "cd" && /^[\w./-]+$/.test(words[1] ?? ""))
      directory = posix.join(directory, words[1] ?? "");
    const line = lineOf(words);
    // A repository's own `./build` is not the Python tool of that name.
    const role = words[0] === "./build" ? "unknown" : words.length > 0 ? roleOfLine(line) : "noise";
    const scripts = role === "unknown" && descent.depth < MAX_DEPTH ? scriptsOf(words, directory, root) : [];
    if (scripts.length === 0) {
      const named = role === "test" && partOf(descent.script);
      const tool = `${directory} ${toolOf(line)}`;
      return (named ? [named] : selectionOf(role, words)).map((part) => ({
        role,
        tool,
        part,
        isConditional,
      }));
    }
    return scripts.flatMap(({ name, body, directory: its }) => {
      const key = `${its} ${name} ${body}`;
      if (descent.seen.has(key) || descent.seen.size >= MAX_SCRIPTS) return [];
      descent.seen.add(key);
      const inside = actsOf(callsOf(body), its, root, { ...descent, depth: descent.depth + 1, script: name });
      const named = roleOfName(name);
      const installs =
        !/test|lint|types/.test(named) &&
        inside.every((act) => /install|noise/.test(act.role)) &&
        inside.some((act) => act.role === "install");
      const tells =
        installs || inside.some((act) => isCheck(act.role) && (act.role !== "build" || !isCheck(named)));
      const isBarred = named === "publishes" || named === "outside";
      const own = {
        role: named,
        tool: `${its} ${line.split(" ")[0]}`,
        part: partOf(name),
        isConditional,
        isNamed: true,
      };
      // A script may compile what it installs, and edit what it builds.
      const acts = inside.filter(
        ({ role: inner, tool }) =>
          !(named === "install" && inner === "build") &&
          !(inner === "rewrites" && (named === "build" || /(sed|perl)$/.test(tool))),
      );
      return [
        ...(tells && !isBarred ? [] : [own]),
        ...acts.map((act) => ({ ...act, isConditional: isConditional || act.isConditional })),
      ];
    });
  });
}

/** What a program is told to check: each task of a JVM build, or the paths, tags and marks of tests. */
function selectionOf(role: Role, [program = "", ...args]: readonly string[]): string[] {
  const after = (option: RegExp, index: number): boolean => option.test(args[index - 1] ?? "");
  if (/(mvn[wd]?|gradlew?|sbt)$/.test(program)) {
    const tasks = args
      .filter(
        (word, index) =>
          /^(?!clean$)[:a-z][\w:-]*$/.test(word) && !after(/^-(P|x|pl|-projects|-activate-profiles)$/, index),
      )
      .map((task) => partOf(task.replace(/^(build|verify|install|package)$/, "")));
    return tasks.length > 0 ? tasks : [""];
  }
  const selects = (word: string, index: number): boolean =>
    after(/^(--?tags|-m|--testsuite)$/, index) ||
    (after(/^(-c|--config(uration)?)$/, index) && /[/.]/.test(word)) ||
    /^(--?tags|--testsuite)=|^--doc$/.test(word) ||
    (/^\w/.test(word) && /[/.]|^(tests?|spec)$/.test(word) && !word.endsWith(".xml"));
  if (role === "test") return [args.filter(selects).map(partOf).join(" ").trim()];
  // A linter that fails on warnings checks all that it would otherwise, and more.
  return role === "lint" && /(-D ?|--deny[= ])warnings/.test(args.join(" ")) ? ["", "warnings"] : [""];
}

/** `go`, `cargo` and their kind are many tools in one. */
function toolOf(line: string): string {
  return (
    /^(cargo|go|dotnet|deno|ruff|biome|composer) [a-z-]+|^\S*/
      .exec(line)?.[0]
      .replace(/nextest|llvm-cov|tarpaulin/, "test") ?? ""
  );
}

/** `test`, `test:ci`, `coverage` and `py312` all name the whole suite. */
function partOf(name: string): string {
  return name
    .replace(/\b(run|check|tests?|specs?|unit|ci|cov|cover(age)?|py[\d.]*|phpunit|xml|dist)\b/g, "")
    .replace(/[\W_]+/g, " ")
    .trim();
}
