import { posix } from "node:path";
import { go } from "./go.ts";
import { type Ecosystem, type Folder, type Guess, NOTHING, type Step } from "./guess.ts";
import { node } from "./node.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";

const ECOSYSTEMS = [node, python, go, rust];

const MAX_PROJECTS = 10;

/** One or two folders deep. A name goes into commands and the workflow as it is, so only plain ones count. */
const PROJECT_FOLDER = /^(\w[\w.-]*\/){0,2}$/;
const NOT_THE_PRODUCT =
  /(^|\/)(docs?|examples?|samples?|demos?|templates?|tests?|testdata|fixtures?|benchmarks?|fuzz|scripts|tools|vendor|third[-_]party|node_modules)\//i;

export interface RepositoryGuess extends Omit<Guess, "name" | "coversSubfolders"> {
  /** Such as "Go in api/". */
  readonly projects: readonly string[];
}

/** The guesses for every project in a repository, as commands that run at its root. */
export function guessRepository(root: Folder): RepositoryGuess {
  const found = ECOSYSTEMS.flatMap((ecosystem) => guessProjects(root, ecosystem));
  const checking = found.filter(({ verify }) => verify.length > 0);
  // Beside a project that has checks, one without any would only slow `setup` down.
  const used = checking.length > 0 ? checking : [...found, ...fromMakefile(root)];
  return {
    projects: used.map(({ name }) => name),
    steps: distinct(used.flatMap(({ steps }) => steps)),
    setup: used.flatMap(({ setup }) => setup),
    verify: used.flatMap(({ verify }) => verify),
    leaves: used.flatMap(({ leaves }) => leaves),
    notes: found.flatMap(({ notes }) => notes),
  };
}

function guessProjects(root: Folder, ecosystem: Ecosystem): Guess[] {
  const folders = root.files
    .filter((file) => ecosystem.markers.includes(posix.basename(file)))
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
