/** One `run:` of CI, cut into the commands that can be kept and those that must be left out. */

import { posix } from "node:path";
import { isWithheld } from "../../../runner/isolation/environment.ts";
import type { Checkout } from "../../../ticket/ticket.ts";
import type { Folder, Step } from "../guess/guess.ts";
import { adapt, type Shell } from "./adapt.ts";
import type { Verdict } from "./classify.ts";
import { isKnown, type Variables } from "./expressions.ts";
import type { CiStep } from "./jobs.ts";
import { judge, mayBeCheck, missingFile, missingProgram, reasonAgainst } from "./judge.ts";
import { partsOf } from "./parts.ts";
import { CHECKS, isCheck, isObstacle, type Role } from "./programs.ts";
import { type Services, servicesOfCommand } from "./services.ts";
import { callsOf, type Statement, statementsOf } from "./shell.ts";
import { rustupStep } from "./toolchains.ts";

/** Colours would only clutter a command's output, and the runner sets CI itself. */
const NEEDLESS_VARIABLE = /COLOU?R|^TERM$|^RUSTC_WRAPPER$|^SCCACHE|^(UV_SYSTEM_PYTHON|GOPATH)$/;

const MAX_DEPTH = 3;

const NEW_PATH = /^echo +["']?([^"'\n]+?)["']? *>> *"?\$\{?GITHUB_PATH\}?"?$/;
const WAITING = /^(sleep|wait-on|npx wait-on|curl|timeout|until|while)\b/;

const DAEMON = /^(tmux new\S* .*-d|\S+ .*--daemonize)\b/;

export interface CiCommand extends Shell, Verdict {
  /** Whether the command is unknown, and nothing speaks against its being a check. */
  readonly mayCheck: boolean;
}

export interface Omission {
  readonly what: string;
  readonly reason: string;
  /** The kind of check that is lost, if any. */
  readonly check?: Role;
  /** Whether the omitted command comes after every check that is kept. */
  isLate: boolean;
}

/** What the steps of a job have come to so far. */
export interface Reading {
  readonly commands: CiCommand[];
  readonly steps: Step[];
  readonly services: Record<string, Services[string]>;
  readonly checkout: Partial<Checkout>;
  /** The system packages that CI installs. */
  readonly packages: string[];
  readonly leftOut: Omission[];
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
    leaveOut(reading, step.run, statements ? "runs in a folder that only CI has" : "is not bash");
    return;
  }
  const env = usable(step.env);
  const state: string[] = [];
  let { directory } = step;

  for (const written of statements) {
    const text = adapt(written.text, env, branch);
    const statement = { ...written, calls: text === written.text ? written.calls : callsOf(text) };
    const { form, calls } = statement;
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
        hasArtifact && (verdict.role === "unknown" || /\b(dist|artifacts?)\/|\.(whl|tgz|nupkg)\b/.test(text));
      const reason =
        reasonAgainst([...state, text].join("\n"), verdict, step, statement) ??
        (usesArtifact
          ? "works on another job's artifact"
          : (missingProgram(words, reading.leftOut) ?? missingFile(words, reading.leftOut)));
      const roles = [verdict.role, ...verdict.suites.map(({ role }) => role)];
      const check = /outside|publishes/.test(verdict.role)
        ? undefined
        : CHECKS.find((role) => roles.includes(role));
      const mayCheck = verdict.role === "unknown" && mayBeCheck(statement, step);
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
      else if (reason) leaveOut(reading, text, reason, check);
      else if (form === "background")
        reading.carried.push(`${directory ? `(cd ${directory} && ${text})` : text} &`);
      else if (DAEMON.test(text) || (isServing && WAITING.test(text) && !isCheck(verdict.role)))
        reading.carried.push(text);
      else {
        reading.commands.push({ ...verdict, text, directory, env, before, mayCheck });
        if (mayCheck || isCheck(verdict.role))
          for (const omission of reading.leftOut) omission.isLate = false;
      }
    }
  }
}

export function leaveOut({ leftOut }: Reading, what: string, reason: string, check?: Role): void {
  leftOut.push({ what, reason, isLate: true, ...(check && { check }) });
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
