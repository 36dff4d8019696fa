/** One `run:` of CI, cut into the commands that can be kept and those that must be left out. */

import { posix } from "node:path";
import { isWithheld } from "../../../runner/environment.ts";
import type { Checkout } from "../../../ticket/ticket.ts";
import type { Folder, Step } from "../guess/guess.ts";
import { adapt, type Shell } from "./adapt.ts";
import { classify, type Verdict } from "./classify.ts";
import { isKnown, SECRET, type Variables } from "./expressions.ts";
import type { CiStep } from "./jobs.ts";
import { isCheck, isObstacle, OBSTACLES, roleOfName } from "./programs.ts";
import { partsOf } from "./parts.ts";
import { type Services, servicesOfCommand } from "./services.ts";
import { type Statement, statementsOf } from "./shell.ts";
import { rustupStep } from "./toolchains.ts";

/** Tests run without these tokens, which serve reports, caches and rate limits. */
const OPTIONAL_SECRET =
  /GITHUB|^GH_|CODECOV|COVERALLS|SONAR|TURBO|NX_|GRADLE|DEVELOCITY|CC_TEST|COMPOSER_AUTH|NODE_AUTH|NPM_TOKEN/;
/** Colours would only clutter a command's output, and the runner sets CI itself. */
const NEEDLESS_VARIABLE = /COLOU?R|^TERM$|^RUSTC_WRAPPER$|^SCCACHE|^(UV_SYSTEM_PYTHON|GOPATH)$/;

const MAX_DEPTH = 3;

const NEW_PATH = /^echo +["']?([^"'\n]+?)["']? *>> *"?\$\{?GITHUB_PATH\}?"?$/;
const WAITING = /^(sleep|wait-on|npx wait-on|curl|timeout|until|while)\b/;

export const NO_CHECK = "is no check that Slicewise knows";

export interface CiCommand extends Shell, Verdict {}

/** What the steps of a job have come to so far. */
export interface Reading {
  readonly commands: CiCommand[];
  readonly steps: Step[];
  readonly services: Record<string, Services[string]>;
  readonly checkout: Partial<Checkout>;
  /** These are the system packages that CI installs. */
  readonly packages: string[];
  readonly leftOut: { readonly what: string; readonly reason: string; readonly isTest?: boolean }[];
  /** These statements outlast their step in CI: additions to PATH, and programs left running. */
  readonly carried: string[];
}

interface Place {
  readonly root: Folder;
  readonly branch: string;
  readonly job: string;
  readonly depth?: number;
  /** Whether the job has by now downloaded what another job made. */
  readonly hasArtifact: boolean;
}

export function readRun(step: CiStep, reading: Reading, place: Place): void {
  const { root, branch, hasArtifact, job, depth = 0 } = place;
  const statements = /^((ba)?sh|pwsh)\b/.test(step.shell) ? statementsOf(step.run) : null;
  if (!statements || !isKnown(step.directory) || step.directory.startsWith("..")) {
    reading.leftOut.push({
      what: step.run,
      reason: statements ? "runs in a folder that only CI has" : "is not bash",
    });
    return;
  }
  const env = usable(step.env);
  const state: string[] = [];
  let { directory } = step;

  for (const statement of statements) {
    const { form, calls } = statement;
    const text = adapt(statement.text, env, branch);
    const words = calls[0]?.words ?? [];
    if (text === "") continue;
    const path = NEW_PATH.exec(text)?.[1];
    if (path) {
      if (isKnown(path)) reading.carried.push(`export PATH="${path.replace(/^~/, "$HOME")}:$PATH"`);
    } else if (
      words[0] === "cd" &&
      form === "state" &&
      state.length === 0 &&
      /^[\w.][\w./-]*$/.test(words[1] ?? "")
    ) {
      directory = posix.join(directory, words[1] ?? "").replace(/^\.$|\/$/, "");
    } else if (form === "state") {
      if (words[0] !== "set") state.push(text);
    } else if (!takeAsSetting(statement, directory, reading, root)) {
      const verdict = judge(statement, [step.name, job], directory, root);
      const before = [...reading.carried, ...state];
      const usesArtifact =
        hasArtifact && (verdict.role === "unknown" || /\bdist\/|\.whl\b|\.tgz\b/.test(text));
      const reason =
        reasonAgainst([...state, text].join("\n"), verdict, step, statement) ??
        (usesArtifact ? "works on another job's artifact" : null);
      const isTest = verdict.role === "test" || verdict.suites.some(({ role }) => role === "test");
      const isServing = reading.carried.some((line) => line.endsWith("&"));
      if (verdict.role === "noise" && !/>(?!&| *"?\/dev\/| *"?\$\{?GITHUB_)/.test(text)) continue;
      const parts =
        isObstacle(verdict.role) &&
        verdict.suites.length > 0 &&
        form === "command" &&
        state.length === 0 &&
        depth < MAX_DEPTH
          ? partsOf(words, directory, root)
          : null;
      if (parts)
        readRun({ ...step, name: "", run: parts, directory }, reading, { ...place, depth: depth + 1 });
      else if (reason) reading.leftOut.push({ what: text, reason, isTest });
      else if (form === "background")
        reading.carried.push(`${directory ? `(cd ${directory} && ${text})` : text} &`);
      else if (isServing && WAITING.test(text) && !isCheck(verdict.role)) reading.carried.push(text);
      else reading.commands.push({ ...verdict, text, directory, env, before });
    }
  }
}

/** Takes a statement whose work the workflow or the config does in its place. */
function takeAsSetting(
  { calls, form }: Statement,
  directory: string,
  reading: Reading,
  root: Folder,
): boolean {
  const words = calls[0]?.words ?? [];
  const line = words.join(" ");
  const lines = calls.map((call) => call.words.join(" "));
  const packages = lines.flatMap(
    (text) => /^(?:sudo .*)?apt(?:-get)? (?:\S+ )*?install (.*)/.exec(text)?.[1]?.split(" ") ?? [],
  );
  reading.packages.push(...packages.filter((name) => /^[a-z\d][a-z\d.+-]+$/.test(name)));
  if (lines.some((text) => /^(sudo .*)?apt(-get)? /.test(text))) return true;
  if (form !== "command") return false;

  const rust = rustupStep(words, root);
  const { services, isWhole } = servicesOfCommand(words, directory, root);
  const checkout: Partial<Checkout> = {
    ...(/^git fetch .*--(tags|unshallow)/.test(line) && { history: "full" }),
    ...(line.startsWith("git submodule ") && { submodules: true }),
    ...(line.startsWith("git lfs ") && { lfs: true }),
  };
  if (rust) reading.steps.push(rust);
  Object.assign(reading.services, services);
  Object.assign(reading.checkout, checkout);
  return (
    rust !== null ||
    isWhole ||
    /^(git (fetch|submodule|lfs)|docker[ -]compose .*\b(down|logs|ps|pull|stop))\b/.test(line)
  );
}

/** A program that nothing else explains is what its step's name says, or a linter if its job lints. */
function judge(
  { calls, text }: Statement,
  [step, job]: readonly [string, string],
  directory: string,
  root: Folder,
): Verdict {
  const verdict = classify(calls, directory, root);
  const isLinting = roleOfName(step) === "unknown" && /lint|types/.test(roleOfName(job));
  const named = roleOfName(isLinting ? job : step);
  const isHelper = /^(mkdir|cp|mv|rm|ln|chmod|touch|curl|wget|tar|unzip|sleep|git|coverage)\b/.test(text);
  if (verdict.role !== "unknown" || isHelper || named === "unknown") return verdict;
  return { role: named, suites: [] };
}

function reasonAgainst(text: string, { role }: Verdict, step: CiStep, { mayFail }: Statement): string | null {
  if (isObstacle(role)) return OBSTACLES[role];
  const named = new Set(text.match(/(?<=\$\{?)\w+/g));
  const used = Object.entries(step.env).filter(
    ([name, value]) =>
      named.has(name) ||
      (value.includes(SECRET) &&
        step.ownNames.includes(name) &&
        !OPTIONAL_SECRET.test(name) &&
        role !== "install"),
  );
  const all = [text, ...used.map(([, value]) => value)].join("\n");
  if (all.includes(SECRET)) return "needs a secret";
  if (!isKnown(all) || /GITHUB_(ENV|OUTPUT|PATH)/.test(text))
    return "needs a value that only a run of CI has";
  return (mayFail || step.mayFail) && isCheck(role) ? "may fail in CI" : null;
}

function usable(env: Variables): Variables {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) =>
        /^[A-Za-z_]\w*$/.test(name) &&
        !/^(|HEAD|refs\/pull\/.*)$/.test(value) &&
        isKnown(value) &&
        !isWithheld(name) &&
        !NEEDLESS_VARIABLE.test(name) &&
        `${name}=${value}` !== "CI=true",
    ),
  );
}
