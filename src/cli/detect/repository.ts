import { covers } from "./ci/choose.ts";
import { classify } from "./ci/classify.ts";
import { installerOf } from "./ci/combine.ts";
import { type Ci, readCi } from "./ci/read-ci.ts";
import { callsOf } from "./ci/shell.ts";
import { ECOSYSTEMS } from "./guess/ecosystems.ts";
import { type Ecosystem, type Folder, type Guess, isMarker, NOTHING, type Step } from "./guess/guess.ts";
import { dockerAdvice, needsOf } from "./guess/needs.ts";
import { guessProofCommand } from "./guess/proof.ts";

const MAX_PROJECTS = 10;

/**
 * A project lies at most two folders deep. Its path goes into commands and the workflow as it is, so it must
 * be plain.
 */
const PROJECT_FOLDER = /^(\w[\w.-]*\/){0,2}$/;
const NOT_THE_PRODUCT =
  /(^|\/)(docs?|examples?|samples?|demos?|templates?|tests?|testdata|fixtures?|benchmarks?|fuzz|scripts|tools|vendor|third[-_]party|node_modules)\//i;

/** These commands install a package manager, which makes the guessed step for it needless. */
const MANAGER_INSTALL = /^corepack|\b(?:npm (?:i|install)|pip[x3]? install) .*\b(?:pnpm|yarn|poetry|uv)\b/;

export interface RepositoryGuess extends Omit<Ci, "suites" | "docker" | "lacks"> {
  /** Each project's kind and place, such as "Go in api/". */
  readonly projects: readonly string[];
  readonly leaves: readonly string[];
  /** The config's `proof.test`, if one runner has all the tests. */
  readonly proofCommand?: string | undefined;
}

/** What CI checks, as commands that run at the root. Where CI has no tests to take, they are guessed from the files. */
export function guessRepository(root: Folder, defaultBranch = "main"): RepositoryGuess {
  const { suites, docker, lacks, ...ci } = readCi(root, defaultBranch);
  const found = ECOSYSTEMS.flatMap((ecosystem) => guessProjects(root, ecosystem));
  const checking = found.filter(({ verify }) => verify.length > 0);
  // Beside a project that has checks, one without any would only slow `setup` down.
  const used = checking.length > 0 ? checking : [...found, ...fromMakefile(root)];
  const needs = needsOf(root);
  const dockerReason = needs.reasons.docker ?? docker;

  const hasTests = !lacks.includes("test");
  const isLacking = (command: string): boolean => {
    const verdict = classify(callsOf(command), "", root);
    return (
      (!hasTests || lacks.includes(verdict.role)) &&
      !ci.verify.includes(command) &&
      !covers(suites, verdict.suites)
    );
  };
  const verify = used.flatMap((guess) => guess.verify).filter(isLacking);
  const isGuessing = verify.length > 0 || ci.verify.length === 0;
  const installed = new Set(ci.setup.map(installerOf));
  const setup = used
    .flatMap((guess) => guess.setup)
    .filter(
      (command) =>
        !ci.setup.includes(command) && !(installerOf(command) && installed.has(installerOf(command))),
    )
    // CI may install the dependencies through an action that is not known.
    .filter(
      (command) =>
        isGuessing ||
        (installerOf(command) &&
          !ci.setup.some((own) => /\b(install|ci|update|yarn|bundle)\b(?![:-])/.test(own))),
    );
  const installsManager = ci.setup.some((command) => MANAGER_INSTALL.test(command));
  const steps = used
    .flatMap((guess) => guess.steps)
    .filter(({ run = "" }) => !(installsManager && MANAGER_INSTALL.test(run)));

  return {
    ...ci,
    projects: used.map(({ name }) => name),
    steps: [
      ...ci.steps,
      ...distinct(steps).filter(({ name }) => !ci.steps.some((step) => step.name === name)),
    ],
    setup: [...setup, ...ci.setup],
    verify: [...ci.verify, ...verify],
    proofCommand: used.length > 1 ? undefined : guessProofCommand(root, [...ci.verify, ...verify]),
    checkout: { ...needs.checkout, ...ci.checkout },
    leaves: used.flatMap(({ leaves }) => leaves).filter((path) => isGuessing || path !== ".venv/"),
    notes: [
      ...ci.notes,
      ...(hasTests ? [] : found.flatMap(({ notes }) => notes)),
      ...(dockerReason ? [dockerAdvice(dockerReason)] : []),
    ],
  };
}

function guessProjects(root: Folder, ecosystem: Ecosystem): Guess[] {
  const folders = root.files
    .filter((file) => isMarker(ecosystem, file))
    .map((file) => file.slice(0, file.lastIndexOf("/") + 1))
    .filter((path) => PROJECT_FOLDER.test(path) && !NOT_THE_PRODUCT.test(path));

  const guesses: Guess[] = [];
  const covered: string[] = [];
  for (const path of [...new Set(folders)].sort()) {
    if (covered.some((outer) => path.startsWith(outer))) continue;
    if (guesses.length === MAX_PROJECTS) {
      const note = `Only the first ${MAX_PROJECTS} projects of a kind were looked at. Add commands for ${path} and those after it.`;
      return [...guesses, { ...NOTHING, name: "more", notes: [note] }];
    }
    const guess = ecosystem.guess(subfolder(root, path), root);
    guesses.push(fromRoot(guess, path));
    if (guess.coversSubfolders) covered.push(path);
  }
  return guesses;
}

function subfolder(root: Folder, path: string): Folder {
  return {
    path,
    files: root.files.filter((file) => file.startsWith(path)).map((file) => file.slice(path.length)),
    has: (file) => root.has(path + file),
    read: (file) => root.read(path + file),
  };
}

function fromRoot(guess: Guess, path: string): Guess {
  if (path === "") return guess;
  const there = (command: string): string => `cd ${path.slice(0, -1)} && ${command}`;
  return {
    ...guess,
    name: `${guess.name} in ${path}`,
    setup: guess.setup.map(there),
    verify: guess.verify.map(there),
    leaves: guess.leaves.map((folder) => path + folder),
  };
}

function fromMakefile(root: Folder): Guess[] {
  const makefile = ["GNUmakefile", "makefile", "Makefile"].map((name) => root.read(name)).join("\n");
  const target = ["test", "check"].find((name) => new RegExp(`^${name}\\s*:(?!=)`, "m").test(makefile));
  if (!target) return [];
  return [{ ...NOTHING, name: "a Makefile", verify: [`make ${target}`] }];
}

/** A job has one version of each tool, and the first project's wins. */
function distinct(steps: readonly Step[]): Step[] {
  const keyOf = (step: Step): string => `${step.name} ${step["working-directory"]}`;
  return steps.filter((step, index) => steps.findIndex((other) => keyOf(other) === keyOf(step)) === index);
}
